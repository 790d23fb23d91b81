//! The lists of a result that are only part of a longer one.

use forgium_core::capability::is_sum_of_rows;
use forgium_core::document::pointer_steps;
use forgium_text::humanise;
use rust_decimal::Decimal;
use rust_decimal::prelude::ToPrimitive;

use super::{FactId, Facts, Kind, Lookup, Typed};

#[derive(Clone, Copy)]
pub struct Part {
    pub list: FactId,
    pub rows: usize,
    /// The rows of the pages that came before it in this conversation.
    pub rows_before: usize,
    pub total: Option<usize>,
    /// "Show more" would fetch another page.
    pub goes_on: bool,
}

impl Part {
    /// Whether `count` is the size of the whole list, or of what is left of it.
    pub fn is_of_the_whole(&self, count: usize) -> bool {
        let seen = self.rows_before + self.rows;
        self.total
            .is_some_and(|total| count == total || count + seen == total)
    }
}

/// The pages that the host announced, and the lists that a larger total stands beside.
pub(super) fn find(facts: &Facts, lookups: &[Lookup]) -> Vec<Part> {
    let announced = |(lookup, &root): (&Lookup, &FactId)| {
        let page = lookup.page?;
        let member = |record, name: String| {
            facts
                .children(record)
                .find(|&it| facts.field_of(it).name == name)
        };
        Some(Part {
            list: pointer_steps(&page.list).try_fold(root, member)?,
            rows: page.rows.to_usize()?,
            rows_before: page.rows_before.to_usize()?,
            total: page.total.and_then(|it| it.to_usize()),
            goes_on: page.next.is_some(),
        })
    };
    let mut parts = Vec::from_iter(lookups.iter().zip(facts.roots()).filter_map(announced));
    let lists = facts
        .all()
        .filter(|(_, it)| it.value == Typed::List && it.row.is_none());
    let others = lists.filter(|(id, _)| parts.iter().all(|it| it.list != *id));
    let others = Vec::from_iter(others.filter_map(|(list, _)| facts.beside_a_larger_total(list)));
    parts.extend(others);
    parts
}

impl Facts<'_> {
    pub fn parts(&self) -> &[Part] {
        &self.parts
    }

    pub fn part(&self, list: FactId) -> Option<&Part> {
        self.parts.iter().find(|it| it.list == list)
    }

    fn beside_a_larger_total(&self, list: FactId) -> Option<Part> {
        let rows = self.children(list).count();
        let siblings = self.children(self[list].parent?);
        let mut totals = siblings.filter_map(|id| self.as_row_total(id)?.to_usize());
        let lines = self[list].raw.as_array().map_or(&[][..], Vec::as_slice);
        let counts_rows = |&total: &usize| total > rows && !is_sum_of_rows(total as f64, lines);
        Some(Part {
            list,
            rows,
            rows_before: 0,
            total: Some(totals.find(counts_rows)?),
            goes_on: false,
        })
    }

    /// Whether it is a total of rows, and the list beside it has them all.
    pub fn repeats_length(&self, id: FactId) -> bool {
        let Some((total, record)) = self.as_row_total(id).zip(self[id].parent) else {
            return false;
        };
        let mut lists = self
            .children(record)
            .filter(|&it| self[it].value == Typed::List);
        lists.any(|list| total == self.children(list).count().into())
    }

    fn as_row_total(&self, id: FactId) -> Option<Decimal> {
        const NAMES: [&str; 5] = [
            "total",
            "count",
            "total count",
            "total results",
            "total items",
        ];

        let amount = self[id]
            .amount()
            .filter(|it| matches!(it.kind, Kind::Count | Kind::Unknown))?;
        let is_total = NAMES.contains(&humanise(self.field_of(id).name).as_str());
        // Beside a price or a date, a total is a bill's and not a page's.
        let is_of_a_bill = |it: FactId| {
            let is_money = it != id && self.field_of(it).is_named_as_money();
            is_money || matches!(self[it].value, Typed::Moment(_))
        };
        let is_billed = || {
            let mut siblings = self[id].parent.into_iter().flat_map(|it| self.children(it));
            self.field_of(id).name == "total" && siblings.any(is_of_a_bill)
        };
        (is_total && amount.value.is_integer() && !is_billed()).then_some(amount.value)
    }
}
