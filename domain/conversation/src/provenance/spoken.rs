//! Quantities that several words make together: "two dozen", "half a million", "three point five".

use std::ops::Range;
use std::sync::LazyLock;

use forgium_text::numbers::{self, scale_of};
use forgium_text::tokens::word_spans;
use forgium_text::units::Unit;
use forgium_text::{fold, pattern, words};
use regex::{Captures, Regex};
use rust_decimal::Decimal;

use super::figures::{Counts, Figure, opens_with_a_noun};

/// Each is compared with every figure of the text, so a long text has only this many read.
const MAX_SPOKEN: usize = 64;

static POINT: LazyLock<Regex> = LazyLock::new(|| pattern("(?i)^ (?:point|coma|punto) $"));
static BEFORE_CENTS: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?i)^ (?:\p{L}+ )?(?:(?:and|y|con) )?$"));
static FRACTION: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"(?:^|[\s(])(?:(?<whole>[0-9]{1,3}) )?(?<over>[1-7])/(?<under>[248])(?:\s|$)")
});

/// A quantity, and the words that make it.
struct Spoken {
    figure: Figure,
    /// The words can mean nothing else, so no number among them counts on its own.
    is_sure: bool,
}

/// Adds the quantities that the `figures` of `text` make with the words around them.
pub fn read_together(text: &str, figures: &mut Vec<Figure>) {
    let stated: Vec<&Figure> = figures.iter().filter(|it| !it.is_implied).collect();
    let multiplied = stated.iter().filter_map(|it| multiplied(text, it));
    let pairs = figures.windows(2);
    let joined = pairs.filter_map(|pair| with_decimals(text, &pair[0], &pair[1]));
    let shares = word_spans(text).filter_map(|word| share(text, word));
    let fractions = FRACTION.captures_iter(text);
    let fractions = fractions.filter_map(|parts| fraction(text, &parts));
    let all = multiplied.chain(joined).chain(shares).chain(fractions);
    for Spoken { figure, is_sure } in all.take(MAX_SPOKEN).collect::<Vec<_>>() {
        let is_part = |it: &&mut Figure| is_sure && figure.span.contains(&it.span.start);
        for part in figures.iter_mut().filter(is_part) {
            let own = std::mem::replace(&mut part.readings, figure.readings.clone());
            (part.misreading, part.counts) = (own.into_iter().next(), figure.counts);
        }
        figures.push(figure);
    }
}

fn spoken(value: Decimal, counts: Counts, span: Range<usize>, is_sure: bool) -> Option<Spoken> {
    let figure = Figure::made(value, counts, span);
    Some(Spoken { figure, is_sure })
}

/// The few words that follow `at` with no punctuation between them, folded, each with its end.
fn words_after(text: &str, at: usize) -> Vec<(String, usize)> {
    let mut end = at;
    let adjoining = word_spans(&text[at..]).take(4).map_while(|word| {
        let gap = &text[end..at + word.start];
        end = at + word.end;
        matches!(gap, "" | " " | "-").then(|| (fold(&text[at + word.start..end]), end))
    });
    adjoining.collect()
}

/// What a word multiplies by, when it follows a number or a share.
fn factor(word: &str) -> Option<Decimal> {
    match word {
        "dozen" | "docena" | "docenas" => Some(12.into()),
        _ => Some(10_u64.pow(scale_of(word)?).into()),
    }
}

/// "Two dozen", "45 k", "2bn", "six figures", "two and a half grand".
fn multiplied(text: &str, figure: &Figure) -> Option<Spoken> {
    let (value, after) = (figure.value()?, words_after(text, figure.span.end));
    let next: Vec<&str> = after.iter().map(|it| &*it.0).collect();
    let times = |factor: u64| value.checked_mul(factor.into());
    let (product, last, is_sure) = match next[..] {
        // These may be a flat's letter, metres and millimetres.
        ["k", ..] => (times(1_000)?, 0, false),
        ["m" | "mm" | "mn" | "mill" | "mdp", ..] => (times(1_000_000)?, 0, false),
        ["bn", ..] => (times(1_000_000_000)?, 0, true),
        ["dozen" | "docena" | "docenas", ..] => (times(12)?, 0, true),
        ["figure" | "figures" | "cifras", ..] => {
            let zeros = u32::try_from(value).ok()?.checked_sub(1)?;
            (10_u64.checked_pow(zeros)?.into(), 0, false)
        }
        // The figure has its half already.
        ["and", "a", "half", scale] => (value.checked_mul(factor(scale)?)?, 3, true),
        _ => return None,
    };
    let span = figure.span.start..after[last].1;
    let mut made = spoken(product, Counts::Anything, span, is_sure)?;
    // On its own, "dozen" is 12.
    made.figure.misreading = factor(next[last]).map(|it| it.to_string());
    Some(made)
}

/// "Three point five", "120 con 50", "45 dollars and 50 cents".
fn with_decimals(text: &str, first: &Figure, second: &Figure) -> Option<Spoken> {
    let gap = text.get(first.span.end..second.span.start)?;
    let (whole, rest) = (first.value()?, second.value()?);
    let span = first.span.start..second.span.end;
    if POINT.is_match(gap) {
        let zero = if second.is_zero_padded { "0" } else { "" };
        let value = format!("{whole}.{zero}{rest}").parse().ok()?;
        // "Ley 24 punto 3" may be a clause.
        return spoken(value, second.counts, span, !gap.contains("punto"));
    }
    let is_cents = second.counts == Counts::Cents
        || (gap.ends_with(" con ") && !opens_with_a_noun(&text[second.span.end..]));
    let value = whole.checked_add(rest / Decimal::ONE_HUNDRED)?;
    let fits = is_cents && rest < Decimal::ONE_HUNDRED && BEFORE_CENTS.is_match(gap);
    spoken(value, Counts::Anything, span, false).filter(|_| fits)
}

/// "Half a million", "medio palo", "un cuarto de hora", "a couple hundred", "palo y medio".
fn share(text: &str, word: Range<usize>) -> Option<Spoken> {
    let own = fold(&text[word.clone()]);
    let times = match own.as_str() {
        "half" | "medio" | "media" => Decimal::new(5, 1),
        "quarter" | "cuarto" => Decimal::new(25, 2),
        "couple" | "par" => Decimal::TWO,
        // The half of "2 palos y medio" belongs to its number.
        _ if text[word.end..].starts_with(" y medi") && !follows_a_number(text, word.start) => {
            let value = factor(&own)? * Decimal::new(15, 1);
            return spoken(value, Counts::Anything, word, false);
        }
        _ => return None,
    };
    if text[..word.start].ends_with(" and a ") {
        return None;
    }
    let mut after = words_after(text, word.end).into_iter();
    let (counted, end) = after.find(|it| !matches!(&*it.0, "a" | "an" | "of" | "de"))?;
    match factor(&counted) {
        Some(factor) => spoken(times * factor, Counts::Anything, word.start..end, true),
        None => spoken(times, Counts::Unit(Unit::spelled(&counted)?), word, false),
    }
}

fn follows_a_number(text: &str, at: usize) -> bool {
    let before = words(&text[..at]).next_back();
    before.is_some_and(|it| !numbers::find(it).is_empty())
}

/// "1 1/2 hours". Without a unit, it may be a date.
fn fraction(text: &str, parts: &Captures) -> Option<Spoken> {
    let number = |name| parts.name(name).and_then(|it| it.as_str().parse().ok());
    let [whole, over, under]: [Option<Decimal>; 3] = ["whole", "over", "under"].map(number);
    let span = parts.get_match().range();
    let unit = Unit::after_a_number(&words_after(text, span.end).first()?.0)?;
    let value = whole.unwrap_or_default() + over? / under?;
    spoken(value, Counts::Unit(unit), span, false)
}
