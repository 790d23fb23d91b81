//! The numbers that a text states, each with what it counts.

use forgium_text::numbers::{self, Number};
use forgium_text::plain::counted_by;
use forgium_text::tokens::{tokens, word_spans};
use forgium_text::units::Unit;
use forgium_text::{Lexicon, fold, starts_with_digit, words};
use rust_decimal::Decimal;

/// Enough to see a number's unit and an "and a half" after that.
const BYTES_AFTER: usize = 40;

static CENTS: Lexicon = Lexicon::new("cent centavo centimo pence");
static HALF: Lexicon = Lexicon::new("half medio media mitad");

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Counts {
    Anything,
    Cents,
    Percent,
    Unit(&'static Unit),
}

pub struct Figure {
    /// Without a sign, since a balance of -500 is a debt of 500. `1.500` has two.
    pub readings: Vec<String>,
    pub counts: Counts,
    /// A word such as "second" or "dozen" gives it, which often is no value at all.
    pub is_implied: bool,
    /// `007` is an identifier rather than seven.
    pub is_zero_padded: bool,
}

pub fn figures(text: &str) -> Vec<Figure> {
    let mut compounds = tokens(text).filter(|it| is_compound(it.text)).peekable();
    let (mut all, mut ends) = (Vec::new(), Vec::new());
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
        ends.push(number.span.end);
    }
    // A unit that follows a number is that number's.
    let follows_number = |start: usize| {
        let joined = text[..start].trim_end_matches([' ', '-']).len();
        ends.binary_search(&joined).is_ok()
    };
    let unnumbered = word_spans(text).filter(|word| !follows_number(word.start));
    all.extend(
        unnumbered.filter_map(|word| implied(&fold(&text[word.clone()]), &text[word.end..])),
    );
    all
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
        counts: counted(&after),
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
fn implied(word: &str, after: &str) -> Option<Figure> {
    let after = || fold(&after[..after.floor_char_boundary(BYTES_AFTER)]);
    let unit = Unit::spelled(word).filter(|_| word.len() > 2);
    let (reading, counts) = match (counted_by(word), unit) {
        (Some(number), _) => (number.to_string(), Counts::Anything),
        (_, Some(unit)) if adds_a_half(&after()) => ("1.5".to_owned(), Counts::Unit(unit)),
        (_, Some(unit)) => ("1".to_owned(), Counts::Unit(unit)),
        _ if HALF.has(word) => ("0.5".to_owned(), counted(&after().replace(" an ", " "))),
        _ => return None,
    };
    Some(Figure {
        readings: vec![reading],
        counts,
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
        Some(word) => Unit::spelled(word).map_or(Counts::Anything, Counts::Unit),
        None => Counts::Anything,
    }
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
