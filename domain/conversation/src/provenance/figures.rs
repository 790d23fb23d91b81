//! The numbers that a text states, each with what it counts.

use std::ops::Range;

use chrono::TimeDelta;
use forgium_text::asking::is_generic;
use forgium_text::currency::CENTS;
use forgium_text::numbers::{self, Number};
use forgium_text::plain::counted_by;
use forgium_text::tokens::{tokens, word_spans};
use forgium_text::units::Unit;
use forgium_text::{Lexicon, fold, has_digit, is_stop_word, starts_with_digit, words};
use rust_decimal::Decimal;

/// Enough to see a number's unit and an "and a half" after that.
const BYTES_AFTER: usize = 40;

static HALF: Lexicon = Lexicon::new("half medio media mitad");

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Counts {
    Anything,
    Cents,
    Percent,
    Unit(&'static Unit),
    /// One part of a measure, as either number of "5 lb 8 oz" is.
    PartIn(&'static Unit),
    /// The sum of several counts, as 4 is of "2 adults and 2 kids".
    Together,
}

pub struct Figure {
    /// Without a sign, since a balance of -500 is a debt of 500. `1.500` has two.
    pub readings: Vec<String>,
    /// A reading that the words around it rule out, as those of "2-3k" rule out 2.
    pub misreading: Option<String>,
    pub counts: Counts,
    pub span: Range<usize>,
    /// A word such as "second" or "dozen" gives it, which often is no value at all.
    pub is_implied: bool,
    /// `007` is an identifier rather than seven.
    pub is_zero_padded: bool,
}

impl Figure {
    /// A figure that is worked out from the words in `span`.
    pub fn made(value: Decimal, counts: Counts, span: Range<usize>) -> Self {
        Self {
            readings: vec![value.normalize().to_string()],
            misreading: None,
            counts,
            span,
            is_implied: true,
            is_zero_padded: false,
        }
    }

    /// The likeliest reading.
    pub fn value(&self) -> Option<Decimal> {
        self.readings[0].parse().ok()
    }

    /// How long it is, if it is a duration of less than a day.
    pub fn within_a_day(&self) -> Option<TimeDelta> {
        let Counts::Unit(unit) = self.counts else {
            return None;
        };
        let minutes = unit.convert(self.value()?, Unit::named("minutes")?);
        let duration = TimeDelta::try_minutes(i64::try_from(*minutes.first()?).ok()?);
        duration.filter(|it| it.num_days() == 0)
    }
}

/// The numbers that are written in digits or in words, in order.
pub fn stated_in(text: &str) -> Vec<Figure> {
    let mut compounds = tokens(text).filter(|it| is_compound(it.text)).peekable();
    let mut all = Vec::new();
    for number in numbers::find(text) {
        while compounds
            .next_if(|it| it.end() <= number.span.start)
            .is_some()
        {}
        let is_piece = compounds
            .peek()
            .is_some_and(|it| it.start <= number.span.start);
        if !is_piece {
            all.push(stated(text, &number));
        }
    }
    all
}

/// The numbers that other words give, apart from the units of the `stated` ones.
pub fn implied_in(text: &str, stated: &[Figure]) -> Vec<Figure> {
    let follows_number = |start: usize| {
        let joined = text[..start].trim_end_matches([' ', '-']).len();
        stated
            .binary_search_by_key(&joined, |it| it.span.end)
            .is_ok()
    };
    let unnumbered = word_spans(text).filter(|word| !follows_number(word.start));
    unnumbered.filter_map(|word| implied(text, word)).collect()
}

/// Whether the token is a date, a time or a code of several numbers, none of which is a quantity.
fn is_compound(token: &str) -> bool {
    let numbers = token.split(['-', '/']).filter(|it| starts_with_digit(it));
    token.contains(':') || numbers.count() > 2
}

fn stated(text: &str, number: &Number) -> Figure {
    let (written, after) = (&text[number.span.clone()], &text[number.span.end..]);
    // `45.000` is not read as 45, which nobody writes that way.
    let likely = if written.ends_with("000") { 1 } else { 2 };
    let unsigned = |it: &String| it.trim_start_matches('-').to_owned();
    let mut readings: Vec<String> = number.readings.iter().take(likely).map(unsigned).collect();
    let after = fold(&after[..after.floor_char_boundary(BYTES_AFTER)]);
    let previous = words(&text[..number.span.start]).next_back();
    if let Ok(whole) = readings[0].parse::<Decimal>() {
        let half = half_of_scale(written, whole);
        if adds_a_half(&after) {
            readings.insert(0, whole.saturating_add(half).normalize().to_string());
        } else if previous.is_some_and(|word| HALF.has(word)) && whole == half * Decimal::TWO {
            readings = vec![half.normalize().to_string()];
        }
    }
    Figure {
        readings,
        misreading: None,
        counts: counted(&after),
        span: number.span.clone(),
        is_implied: number.in_words && written.eq_ignore_ascii_case("one"),
        is_zero_padded: written.strip_prefix('0').is_some_and(starts_with_digit),
    }
}

/// What a half stands for beside this number: 500,000 in "2 palos y medio" and "medio millón".
fn half_of_scale(written: &str, number: Decimal) -> Decimal {
    let is_scaled = |scale: &Decimal| written.contains(char::is_alphabetic) && number >= *scale;
    let scale = [1_000_000, 1_000]
        .map(Decimal::from)
        .into_iter()
        .find(is_scaled);
    scale.unwrap_or(Decimal::ONE) / Decimal::TWO
}

/// "Third" gives 3, "half an hour" gives 0.5, and "next month" gives one month.
fn implied(text: &str, span: Range<usize>) -> Option<Figure> {
    let (word, after) = (&fold(&text[span.clone()]), &text[span.end..]);
    let after = || fold(&after[..after.floor_char_boundary(BYTES_AFTER)]);
    let is_halved = || {
        words(&text[..span.start])
            .rev()
            .take(2)
            .any(|it| HALF.has(it))
    };
    let unit = Unit::spelled(word).filter(|_| word.len() > 2 && !is_halved());
    let (reading, counts) = match (counted_by(word), unit) {
        (Some(number), _) => (number.to_string(), Counts::Anything),
        (_, Some(unit)) if adds_a_half(&after()) => ("1.5".to_owned(), Counts::Unit(unit)),
        (_, Some(unit)) => ("1".to_owned(), Counts::Unit(unit)),
        _ if HALF.has(word) => {
            let without_article = after().replace(" an ", " ").replace(" a ", " ");
            ("0.5".to_owned(), counted(&without_article))
        }
        _ if word == "grand" && text[..span.start].ends_with(" a ") => {
            ("1000".to_owned(), Counts::Anything)
        }
        _ => return None,
    };
    Some(Figure {
        readings: vec![reading],
        misreading: None,
        counts,
        span,
        is_implied: true,
        is_zero_padded: false,
    })
}

/// What a number counts, by the folded text that follows it.
fn counted(after: &str) -> Counts {
    let next = after.trim_start_matches([' ', '-', '\u{a0}']);
    let word = words(next).next().filter(|word| next.starts_with(word));
    let is_percent = ["%", "percent", "per cent", "por ciento"].map(|it| next.starts_with(it));
    match word {
        _ if is_percent.contains(&true) => Counts::Percent,
        Some(word) if CENTS.has(word) => Counts::Cents,
        Some(word) => Unit::after_a_number(word).map_or(Counts::Anything, Counts::Unit),
        None => Counts::Anything,
    }
}

/// Whether a number right before `text` would count what its first word names.
pub fn opens_with_a_noun(text: &str) -> bool {
    let first = words(text)
        .next()
        .filter(|it| text.trim_start().starts_with(it));
    first.is_some_and(|it| !is_stop_word(&fold(it)) && !is_generic(it) && !has_digit(it))
}

/// "Two and a half years", "dos años y medio".
fn adds_a_half(after: &str) -> bool {
    let next: Vec<&str> = words(after).take(4).collect();
    let is_half = |rest: &[&str]| {
        matches!(
            rest,
            ["y", "medio" | "media", ..] | ["and", "a", "half", ..]
        )
    };
    is_half(&next) || next.split_first().is_some_and(|(_, rest)| is_half(rest))
}
