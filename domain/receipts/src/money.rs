//! A sum that may be sent: one whose sign and whose first digits are beyond doubt.

use super::amounts::{self, Amount, Role};
use super::finding::Finding;
use super::grouping::{Cents, Grouping};
use super::page::Page;
use super::sign::Sign;
use super::total;

/// Such a document pays money back, though it often prints its total with no sign.
const CREDIT_NOTE: &str = "credit note, credit memo, nota de credito, factura rectificativa";

pub fn total(pages: &[Page], readings: &[Vec<Amount>]) -> Finding<Cents> {
    let hints: Vec<_> = pages.iter().flat_map(amounts::unpointed).collect();
    let Some(cents) = total::total(readings, &hints) else {
        return Finding::Absent;
    };
    let all = readings.concat();
    // Change was given for it, so any dash beside it is a speck.
    if total::paid_less_change(&all).contains(&cents) && is_whole(cents, &all) {
        return Finding::Found(cents);
    }
    let is_it = |it: &Amount| it.cents == cents && it.role != Role::Aside;
    let is_labelled = |it: &Amount| is_it(it) && total::is_total(it.role);
    let found = match all.iter().any(is_labelled) {
        true => signed(cents, &all, is_labelled),
        false => signed(cents, &all, is_it),
    };
    found.and_then(
        |cents| match cents > 0 && looks_like_a_refund(pages, &all) {
            true => Finding::Ambiguous,
            false => Finding::Found(cents),
        },
    )
}

/// The one amount that has this role, such as the tax.
pub fn only(readings: &[Vec<Amount>], role: Role) -> Finding<Cents> {
    Finding::from(total::only(readings, role)).and_then(|cents| {
        let is_it = |it: &Amount| it.cents == cents && it.role == role;
        signed(cents, &readings.concat(), is_it)
    })
}

fn signed(cents: Cents, all: &[Amount], is_it: impl Fn(&Amount) -> bool) -> Finding<Cents> {
    if !is_whole(cents, all) {
        return Finding::Ambiguous;
    }
    let signs = all.iter().filter(|it| is_it(it)).map(|it| it.sign);
    Sign::agreed(signs).map(|factor| factor * cents)
}

/// Whether these are all of the figure's digits, and none of a neighbour's.
fn is_whole(cents: Cents, all: &[Amount]) -> bool {
    let groupings = all.iter().filter(|it| it.cents == cents);
    let groupings: Vec<_> = groupings.map(|it| it.grouping).collect();
    let spaces_other_sums = |it: &Amount| {
        it.grouping == Grouping::Spaced && it.cents != cents && it.role != Role::Other
    };
    groupings.is_empty()
        || groupings.contains(&Grouping::Clear)
        || (groupings.contains(&Grouping::Spaced) && all.iter().any(spaces_other_sums))
}

fn looks_like_a_refund(pages: &[Page], all: &[Amount]) -> bool {
    let lines = pages.iter().flat_map(|page| &page.lines);
    let mut columns = lines.flat_map(|line| line.columns());
    let subtotals = all.iter().filter(|it| it.role == Role::Subtotal);
    columns.any(|column| column.terms().opens_with(CREDIT_NOTE))
        || Sign::agreed(subtotals.map(|it| it.sign)) == Finding::Found(-1)
}
