//! The day on which a document was issued, and the day on which it falls due.

use chrono::{Datelike, NaiveDate};
use forgium_text::dates::{WrittenDate, find_dates};
use forgium_text::terms::Terms;

use super::ballot::Ballot;
use super::page::Page;

const DUE: &str = "due, vencimiento~, vence, vto, venc, pay by";
const ISSUED: &str = "date, dated, fecha~, issued, emision~, emitid*";
/// The dates of a tax authorisation, a billing period, a delivery or an offer.
const UNRELATED: &str = "cae, cai, inicio, actividades~, periodo, period, desde, hasta, until, \
    valid*, expir*, exp, before, since, effective, delivery, entrega, nacimiento, birth";

const FLOOR: f32 = 0.6;
const LEAD: f32 = 0.3;
const LABELLED: f32 = 1.5;
const OLDEST_YEAR: i32 = 2000;

/// A year after the next is a misread digit.
pub fn issued(pages: &[Page], this_year: i32) -> Option<NaiveDate> {
    let votes = pages
        .iter()
        .flat_map(dated)
        .filter_map(|(date, label, confidence)| {
            let is_plausible = (OLDEST_YEAR..=this_year + 1).contains(&date.year());
            let weight = if label.has(ISSUED) { LABELLED } else { 1.0 };
            (is_plausible && !label.has(DUE) && !label.has(UNRELATED))
                .then_some((date, weight * confidence))
        });
    votes.collect::<Ballot<_>>().winner(FLOOR, LEAD)
}

pub fn due(pages: &[Page]) -> Option<NaiveDate> {
    let votes = pages
        .iter()
        .flat_map(dated)
        .filter_map(|(date, label, confidence)| {
            (label.has(DUE) && !label.has(UNRELATED)).then_some((date, confidence))
        });
    votes.collect::<Ballot<_>>().winner(FLOOR, LEAD)
}

/// Each date that has a year, with its label and its confidence.
fn dated(page: &Page) -> Vec<(NaiveDate, Terms, f32)> {
    let mut found = Vec::new();
    for (row, line) in page.lines.iter().enumerate() {
        let mut from = 0;
        for written in find_dates(&line.text) {
            if let Some(date) = complete(&written, &line.text[written.span.end..]) {
                let confidence = line.excerpt(written.span.clone()).confidence();
                let label = page.caption(row, from, &written.span);
                found.push((date, label, (1.0 + 2.0 * confidence) / 3.0));
            }
            from = written.span.end;
        }
    }
    found
}

/// In a sentence the 18 of "15 Jun 18" might count something. On a till roll it is the year.
fn complete(written: &WrittenDate, after: &str) -> Option<NaiveDate> {
    written.complete().or_else(|| {
        let year = after
            .split_whitespace()
            .next()
            .filter(|next| next.len() == 2)?;
        written.or_in_year(OLDEST_YEAR + i32::from(year.parse::<u8>().ok()?))
    })
}
