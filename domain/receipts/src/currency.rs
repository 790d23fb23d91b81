//! The codes and signs that name a currency.

use forgium_text::{currency, has_digit};

use super::ballot::Ballot;
use super::page::Page;

const SIGNS: [(&str, &str); 8] = [
    ("U$S", "USD"),
    ("US$", "USD"),
    ("dólares", "USD"),
    ("pesos argentinos", "ARS"),
    ("€", "EUR"),
    ("£", "GBP"),
    ("R$", "BRL"),
    ("RM", "MYR"),
];
/// Met by two mentions.
const FLOOR: f32 = 1.1;

/// Each way to name a currency, with its code.
fn marks() -> impl Iterator<Item = (&'static str, &'static str)> {
    let codes = currency::CODES.into_iter().map(|code| (code, code));
    codes.chain(SIGNS)
}

/// The ISO 4217 code, if the document names one currency. A bare `$` could be any of twenty.
pub fn named(pages: &[Page]) -> Option<&'static str> {
    let lines = pages.iter().flat_map(|page| &page.lines);
    let votes = lines.flat_map(|line| {
        marks().filter_map(|(mark, code)| {
            let start = line.text.find(mark)?;
            let span = start..start + mark.len();
            let in_word = line.text[..start].ends_with(char::is_alphabetic)
                || line.text[span.end..].starts_with(char::is_alphabetic);
            let is_about_money =
                has_digit(&line.text) || line.terms.has("currency, moneda, importes, amounts");
            let weight = (1.0 + line.excerpt(span).confidence()) / 2.0;
            (!in_word && is_about_money).then_some((code, weight))
        })
    });
    votes.collect::<Ballot<_>>().winner(FLOOR, FLOOR)
}

/// What comes before the currency, if `text` ends with one.
pub fn strip_from_end(text: &str) -> Option<&str> {
    let text = text.trim_end();
    let mut rests = marks().filter_map(|(mark, _)| text.strip_suffix(mark));
    rests
        .find(|rest| !rest.ends_with(char::is_alphabetic))
        .or_else(|| text.strip_suffix(currency::SIGNS))
}
