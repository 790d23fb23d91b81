//! The figures on a line that may be sums of money, despite OCR's usual slips.

use std::ops::Range;
use std::sync::LazyLock;

use forgium_text::{ends_with_digit, pattern, starts_with_digit};
use regex::Regex;

use super::currency;
use super::grouping::{APOSTROPHES, Cents, Digits, Grouping};
use super::page::Line;
use super::sign::Sign;

/// OCR often puts a space beside a mark, so groups of three digits are joined across one.
static FIGURE: LazyLock<Regex> = LazyLock::new(|| {
    let gap = format!(r"(?: ?[.,{APOSTROPHES}] ?|[ \u{{a0}}\u{{202f}}\u{{2009}}])");
    let grouped = format!(r"[1-9][0-9]{{0,2}}(?:{gap}[0-9]{{3}}(?-u:\b))+");
    let spaced_cents = r"(?: [.,]|[.,] )[0-9]{2}(?-u:\b)";
    pattern(&format!(
        "(?:{grouped}|[0-9]+)(?:[.,][0-9]+)*(?:{spaced_cents})?"
    ))
});

static LETTER_AS_UNITS: LazyLock<Regex> = LazyLock::new(|| pattern("[Oo] ?[.,] ?[0-9]{2}"));

/// Three digits or more at the end of a line, with at most a gap where the decimal mark would be.
static UNPOINTED: LazyLock<Regex> =
    LazyLock::new(|| pattern("(?:^|[^0-9.,])([0-9]{1,7} ?[0-9]{2})[^0-9]*$"));

/// Keeps sums of amounts far from overflow.
const MAX_FIGURE_DIGITS: usize = 14;

pub struct Figure {
    pub span: Range<usize>,
    /// The amount without its sign.
    pub cents: Cents,
    pub sign: Sign,
    pub grouping: Grouping,
    /// The last mark, and how many digits follow it.
    tail: Option<(char, usize)>,
    pub has_currency_sign: bool,
}

pub fn on(line: &Line) -> Vec<Figure> {
    let text = with_zeros(&line.text);
    let read = |found: regex::Match| {
        let (before, after) = (&text[..found.start()], &text[found.end()..]);
        let digits = found.as_str().bytes().filter(u8::is_ascii_digit);
        if digits.count() > MAX_FIGURE_DIGITS || is_code_or_rate(before, after) {
            return None;
        }
        let Digits {
            cents,
            tail,
            grouping,
        } = Digits::read(found.as_str(), before)?;
        let follows_currency = currency::strip_from_end(before.trim_end_matches('-')).is_some();
        // No quantity stands after a currency, and those who write `,50` also space thousands.
        let is_one_number = follows_currency || tail == Some((',', 2));
        Some(Figure {
            span: found.range(),
            cents,
            tail,
            sign: Sign::between(before, after),
            grouping: match grouping {
                Grouping::Spaced if is_one_number => Grouping::Clear,
                other => other,
            },
            has_currency_sign: follows_currency || after.trim_start().starts_with('€'),
        })
    };
    FIGURE.find_iter(&text).filter_map(read).collect()
}

/// The figure that ends a line, if it has no decimal mark, as if it had lost one.
pub fn unpointed(line: &Line) -> Option<Figure> {
    let digits = UNPOINTED.captures(&line.text)?.get(1)?;
    Some(Figure {
        span: digits.range(),
        cents: digits.as_str().replace(' ', "").parse().ok()?,
        sign: Sign::Positive,
        grouping: Grouping::Clear,
        tail: None,
        has_currency_sign: false,
    })
}

/// The letter in "$O.47" or "1O.50" is a zero, but not the one in "No. 47". No byte moves.
fn with_zeros(text: &str) -> String {
    let mut mended = text.to_owned();
    for letter in LETTER_AS_UNITS.find_iter(text).map(|found| found.start()) {
        let before = &text[..letter];
        if !before.ends_with(char::is_alphabetic) || currency::strip_from_end(before).is_some() {
            mended.replace_range(letter..=letter, "0");
        }
    }
    mended
}

fn is_code_or_rate(before: &str, after: &str) -> bool {
    const JOINTS: [char; 3] = ['-', '/', ':'];
    after.trim_start().starts_with('%')
        || before.strip_suffix(JOINTS).is_some_and(ends_with_digit)
        || after.strip_prefix(JOINTS).is_some_and(starts_with_digit)
}

/// How a page writes money. Where it uses cents, `5142` has lost its point and `57.005` has gained
/// a digit; where it does not, both are amounts.
pub enum Style {
    Cents { mark: char },
    Whole,
}

impl Style {
    pub fn of<'a>(figures: impl Iterator<Item = &'a Figure>) -> Self {
        let tails: Vec<_> = figures.filter_map(|figure| figure.tail).collect();
        let count = |mark| tails.iter().filter(|&&tail| tail == (mark, 2)).count();
        match (count('.'), count(',')) {
            (points, commas) if points + commas < 2 => Self::Whole,
            (points, commas) if points >= commas => Self::Cents { mark: '.' },
            _ => Self::Cents { mark: ',' },
        }
    }

    pub fn is_money(&self, figure: &Figure) -> bool {
        match (self, figure.tail) {
            (_, Some((_, 2))) | (Self::Whole, Some((_, 3))) => true,
            (Self::Cents { mark }, Some((last, 3))) => last != *mark && figure.has_currency_sign,
            (Self::Whole, None) => figure.has_currency_sign,
            _ => false,
        }
    }
}
