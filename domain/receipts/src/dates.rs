//! The day on which a document was issued, and the day on which it falls due.

use chrono::{Datelike, Days, NaiveDate};
use forgium_core::capability::Reader;
use forgium_text::DateOrder;
use forgium_text::dates::{WrittenDate, find_dates};
use forgium_text::terms::Terms;

use super::ballot::Ballot;
use super::date_order::Shown;
use super::finding::Finding;
use super::page::Page;

const DUE: &str = "due, vencimiento~, vence, vto, venc, pay by";
const ISSUED: &str = "date, dated, fecha~, issued, emision~, emitid*";
/// The dates of a tax authorisation, a billing period, a delivery or an offer.
const UNRELATED: &str = "cae, cai, inicio, actividades~, periodo, period, desde, hasta, until, \
    valid*, expir*, exp, before, since, effective, delivery, entrega, nacimiento, birth";

/// A date has no check digit and no arithmetic, so it must be read twice alike.
const MIN_SIGHTINGS: usize = 2;
const LEAD: f32 = 0.6;
const LABELLED: f32 = 1.5;
const OLDEST_YEAR: i32 = 2000;

/// A date as it is printed. Its day and month may still be the other way round.
#[derive(Clone, Copy, PartialEq)]
pub struct Printed {
    day_first: NaiveDate,
    month_first: NaiveDate,
}

impl Printed {
    pub fn of(written: &WrittenDate) -> Option<Self> {
        Some(Self {
            day_first: written.in_order(DateOrder::DayFirst).complete()?,
            month_first: written.in_order(DateOrder::MonthFirst).complete()?,
        })
    }

    pub fn may_be(self, date: NaiveDate) -> bool {
        date == self.day_first || date == self.month_first
    }

    /// The day that it means, by the document's own order or else by the user's.
    pub fn resolve(self, shown: Shown, reader: Reader) -> Finding<NaiveDate> {
        let order = match shown {
            _ if self.day_first == self.month_first => Some(DateOrder::DayFirst),
            Shown::Order(order) => Some(order),
            Shown::Contradiction => None,
            Shown::Hint(hint) => {
                let usual = reader.locale.date_order();
                usual.filter(|order| hint.is_none_or(|hint| hint == *order))
            }
        };
        match order {
            Some(DateOrder::DayFirst) => Finding::Found(self.day_first),
            Some(DateOrder::MonthFirst) => Finding::Found(self.month_first),
            None => Finding::Ambiguous,
        }
    }
}

/// One reading of a date, with the words that introduce it.
pub struct Sighting {
    pub date: Printed,
    label: Terms,
    weight: f32,
}

pub fn issued(pages: &[Page], shown: Shown, reader: Reader) -> Finding<NaiveDate> {
    let today = reader.locale.today(reader.now.utc());
    // A year after the next is a misread digit.
    let sightings = issue_dates(pages, today.year() + 1);
    let Some(printed) = best_attested(&sightings) else {
        return unsettled(&sightings);
    };
    printed.resolve(shown, reader).and_then(|date| {
        // If the user's order dates the document in the future, it may well use the other.
        let is_to_come = |date| date > today + Days::new(1);
        let other_is_past = !is_to_come(printed.day_first.min(printed.month_first));
        match matches!(shown, Shown::Hint(_)) && is_to_come(date) && other_is_past {
            true => Finding::Ambiguous,
            false => Finding::Found(date),
        }
    })
}

pub fn printed_issue_date(pages: &[Page], latest_year: i32) -> Option<Printed> {
    best_attested(&issue_dates(pages, latest_year))
}

fn issue_dates(pages: &[Page], latest_year: i32) -> Vec<Sighting> {
    let may_be_it = |it: &Sighting| {
        (OLDEST_YEAR..=latest_year).contains(&it.date.day_first.year())
            && !it.label.has(DUE)
            && !it.label.has(UNRELATED)
    };
    sightings(pages).filter(may_be_it).collect()
}

pub fn due(pages: &[Page], shown: Shown, reader: Reader) -> Finding<NaiveDate> {
    let is_it = |it: &Sighting| it.label.has(DUE) && !it.label.has(UNRELATED);
    let sightings: Vec<_> = sightings(pages).filter(is_it).collect();
    match best_attested(&sightings) {
        Some(printed) => printed.resolve(shown, reader),
        None => unsettled(&sightings),
    }
}

/// A date that is on the document but was not read for certain is asked for, and not left out.
fn unsettled(sightings: &[Sighting]) -> Finding<NaiveDate> {
    match sightings {
        [] => Finding::Absent,
        _ => Finding::Ambiguous,
    }
}

fn best_attested(sightings: &[Sighting]) -> Option<Printed> {
    let vote = |it: &Sighting| match it.label.has(ISSUED) {
        true => (it.date, LABELLED * it.weight),
        false => (it.date, it.weight),
    };
    let ballot: Ballot<_> = sightings.iter().map(vote).collect();
    let times_seen = |date: &Printed| sightings.iter().filter(|it| it.date == *date).count();
    let winner = ballot.winner(LEAD, LEAD);
    winner.filter(|date| times_seen(date) >= MIN_SIGHTINGS)
}

/// Each date that has a year, in every reading.
pub fn sightings(pages: &[Page]) -> impl Iterator<Item = Sighting> {
    pages.iter().flat_map(sightings_on)
}

fn sightings_on(page: &Page) -> Vec<Sighting> {
    let mut found = Vec::new();
    for (row, line) in page.lines.iter().enumerate() {
        let mut from = 0;
        for mut written in find_dates(&line.text) {
            let span = written.span.clone();
            written.year = written.year.or_else(|| short_year(&line.text[span.end..]));
            found.extend(Printed::of(&written).map(|date| Sighting {
                date,
                label: page.caption(row, from, &span),
                weight: (1.0 + 2.0 * line.excerpt(span.clone()).confidence()) / 3.0,
            }));
            from = span.end;
        }
    }
    found
}

/// In a sentence the 18 of "15 Jun 18" might count something. On a till roll it is the year.
fn short_year(after: &str) -> Option<i32> {
    let next = after.split_whitespace().next().filter(|it| it.len() == 2)?;
    Some(OLDEST_YEAR + i32::from(next.parse::<u8>().ok()?))
}
