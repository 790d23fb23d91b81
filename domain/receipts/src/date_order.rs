//! Whether a document writes the day or the month first in a date such as 03/10/2026.
//!
//! The document's other dates decide, then the signs of where it was printed, and only then the
//! user's locale. When these contradict each other or say nothing, the order is not known.

use std::sync::LazyLock;

use forgium_text::dates::{WrittenDate, find_dates};
use forgium_text::{DateOrder, pattern};
use regex::Regex;

use super::ballot::Ballot;
use super::currency;
use super::page::Page;

/// One misread digit can make a date look month-first, so a proof needs two readings.
const PROVEN: f32 = 1.1;

/// The currencies of countries that write the month or the year first, or use several orders.
const NOT_DAY_FIRST: [&str; 4] = ["USD", "CAD", "JPY", "CNY"];

/// A state and a ZIP code, as in "Austin, TX 78701".
static US_ADDRESS: LazyLock<Regex> = LazyLock::new(|| {
    let states = "A[KLRZ]|C[AOT]|D[CE]|FL|GA|HI|I[ADLN]|K[SY]|LA|M[ADEINOST]|N[CDEHJMVY]|O[HKR]|\
        P[AR]|RI|S[CD]|T[NX]|UT|V[AT]|W[AIVY]";
    pattern(&format!(r"\p{{L}}, ?(?:{states}),? [0-9]{{5}}\b"))
});

/// What a document shows about its order.
#[derive(Clone, Copy)]
pub enum Shown {
    Order(DateOrder),
    Contradiction,
    /// Nothing is certain, but one doubtful reading of a date may point to an order.
    Hint(Option<DateOrder>),
}

impl Shown {
    pub fn by(pages: &[Page]) -> Self {
        let proofs = proofs(pages);
        let ballot: Ballot<_> = proofs.iter().copied().collect();
        if let Some(order) = ballot.winner(PROVEN, PROVEN) {
            return Self::Order(order);
        }
        let of_origin = orders_of_origin(pages);
        let hinted = proofs.iter().map(|(order, _)| *order);
        let mut orders = of_origin.iter().copied().chain(hinted);
        match orders.next() {
            Some(first) if orders.any(|other| other != first) => Self::Contradiction,
            Some(first) if !of_origin.is_empty() => Self::Order(first),
            hint => Self::Hint(hint),
        }
    }
}

/// The order of each date that can be read in only one way, with its weight.
fn proofs(pages: &[Page]) -> Vec<(DateOrder, f32)> {
    let mut dates: Vec<(WrittenDate, f32)> = Vec::new();
    for line in pages.iter().flat_map(|page| &page.lines) {
        let with_year = find_dates(&line.text).into_iter();
        dates.extend(with_year.filter(|it| it.year.is_some()).map(|date| {
            let confidence = line.excerpt(date.span.clone()).confidence();
            (date, (1.0 + confidence) / 2.0)
        }));
    }
    let in_words = dates.iter().filter(|(date, _)| date.order.is_none());
    let spelled_out: Vec<_> = in_words.filter_map(|(date, _)| date.complete()).collect();
    let proof = |(date, weight): &(WrittenDate, f32)| {
        let is_possible = |order: &DateOrder| match date.in_order(*order).complete() {
            Some(day) if date.is_ambiguous() => spelled_out.contains(&day),
            _ => date.order == Some(*order) && date.day != date.month,
        };
        let orders = [DateOrder::DayFirst, DateOrder::MonthFirst].into_iter();
        let [order] = Vec::from_iter(orders.filter(is_possible)).try_into().ok()?;
        Some((order, *weight))
    };
    dates.iter().filter_map(proof).collect()
}

/// The orders that go with the document's language, its currency and its addresses.
fn orders_of_origin(pages: &[Page]) -> Vec<DateOrder> {
    let mut lines = pages.iter().flat_map(|page| &page.lines);
    let is_from_the_us = lines.any(|line| US_ADDRESS.is_match(&line.text));
    let is_day_first = pages.iter().any(Page::is_in_spanish)
        || currency::named(pages).is_some_and(|code| !NOT_DAY_FIRST.contains(&code));
    let orders = [
        is_from_the_us.then_some(DateOrder::MonthFirst),
        is_day_first.then_some(DateOrder::DayFirst),
    ];
    orders.into_iter().flatten().collect()
}
