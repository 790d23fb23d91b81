//! A number as a text writes it, with the sign, currency, scale and unit that stand around it.

use std::ops::Range;

use forgium_text::currency::{CODES, Currency};
use forgium_text::numbers::{self, Number};
use forgium_text::tokens::word_spans;
use forgium_text::units::Unit;
use forgium_text::{Lexicon, fold};
use rust_decimal::{Decimal, RoundingStrategy};

pub(super) const DOLLAR_SIGN: &str =
    "USD CAD AUD NZD SGD HKD TWD ARS MXN CLP COP UYU DOP CUP BRL NIO";
const DOLLARS: &str = "USD CAD AUD NZD SGD HKD TWD";
const PESOS: &str = "ARS MXN CLP COP UYU DOP CUP PHP";

/// What marks an amount, and the currencies that it may mean. A longer mark comes before its ending.
#[rustfmt::skip]
const SIGNS: [(&str, &str); 20] = [
    ("US$", "USD"), ("U$S", "USD"), ("U$D", "USD"), ("AR$", "ARS"), ("MX$", "MXN"), ("CA$", "CAD"),
    ("AU$", "AUD"), ("NZ$", "NZD"), ("RD$", "DOP"), ("R$", "BRL"), ("A$", "AUD"), ("C$", "CAD NIO"),
    ("$", DOLLAR_SIGN), ("€", "EUR"), ("£", "GBP"), ("¥", "JPY CNY"), ("₹", "INR"), ("₡", "CRC"),
    ("₩", "KRW"), ("S/", "PEN"),
];
#[rustfmt::skip]
const NAMES: [(&str, &str); 9] = [
    ("dollar dollars dolar dolares bucks", DOLLARS), ("peso pesos", PESOS), ("euro euros", "EUR"),
    ("pounds libras quid", "GBP"), ("yen yenes", "JPY"), ("soles", "PEN"), ("reais reales", "BRL"),
    ("rupees rupias", "INR"), ("francs francos", "CHF"),
];
static MINOR_UNITS: Lexicon = Lexicon::new("cent cents centavo centavos centimo centimos pence p");
static HEDGES: Lexicon = Lexicon::new(
    "about around roughly approximately approx nearly almost over under than unos unas casi aproximadamente \
     aprox alrededor cerca mas menos",
);

/// The currencies that a mark may mean, with spaces between them.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Mark(String);

impl Mark {
    pub fn allows(&self, currency: Currency) -> bool {
        self.0.contains(currency.as_str())
    }

    pub fn overlaps(&self, codes: &str) -> bool {
        codes.split(' ').any(|code| self.0.contains(code))
    }

    pub fn codes(&self) -> &str {
        &self.0
    }

    /// The currency that a word names or is the code of.
    pub fn of_word(word: &str) -> Option<Self> {
        const OTHER_CODES: &str =
            "HKD TWD KRW SEK NOK DKK PLN CZK HUF ZAR TRY AED DOP CRC BOB VES GTQ PHP THB IDR KWD";

        let is_code = word.len() == 3
            && (CODES.contains(&word) || OTHER_CODES.split(' ').any(|it| it == word));
        let folded = fold(word);
        let named = NAMES
            .iter()
            .find(|(names, _)| names.split(' ').any(|it| it == folded));
        is_code
            .then_some(word)
            .or(named.map(|(_, codes)| *codes))
            .map(|codes| Self(codes.to_owned()))
    }

    /// Every currency that a text mentions.
    pub fn all_in(text: &str) -> impl Iterator<Item = Self> {
        let signs = SIGNS.iter().filter(|(sign, _)| text.contains(sign));
        let signs = signs.map(|(_, codes)| Self((*codes).to_owned()));
        signs.chain(word_spans(text).filter_map(|span| Self::of_word(&text[span])))
    }

    /// Both marks at once, as in "$3,498 USD".
    fn and(self, other: &Self) -> Self {
        let shared: Vec<_> = self
            .0
            .split(' ')
            .filter(|code| other.0.contains(code))
            .collect();
        Self(shared.join(" "))
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Sign {
    Plus,
    Minus,
}

#[derive(Clone)]
pub(super) struct Figure {
    /// With its sign, currency and percent sign.
    pub span: Range<usize>,
    /// Unsigned. There are two for a form such as 1.799.
    pub readings: Vec<Reading>,
    pub sign: Option<Sign>,
    pub currency: Option<Mark>,
    /// It was given in cents, so it is money whether or not it has a currency.
    pub is_in_minor_units: bool,
    pub is_percent: bool,
    pub unit: Option<&'static Unit>,
    pub in_words: bool,
}

#[derive(Clone, Copy)]
pub(super) struct Reading {
    pub value: Decimal,
    /// What its last written digit is worth: 0.01 in 17.99, and 100,000 in 4.2M.
    step: Decimal,
}

impl Reading {
    /// Whether an unsigned `exact` is this, once it is rounded as this was.
    pub fn is_rounding_of(self, exact: Decimal) -> bool {
        let steps = exact.checked_div(self.step);
        let rounded = steps.and_then(|it| {
            it.round_dp_with_strategy(0, RoundingStrategy::MidpointAwayFromZero)
                .checked_mul(self.step)
        });
        let is_close = (exact - self.value).abs() <= exact / Decimal::TEN;
        exact == self.value || (rounded == Some(self.value) && is_close)
    }

    /// The values that may round to this.
    pub fn neighbourhood(self) -> std::ops::RangeInclusive<Decimal> {
        self.value - self.step..=self.value.saturating_add(self.step)
    }
}

impl Figure {
    pub fn is_money(&self) -> bool {
        self.currency.is_some() || self.is_in_minor_units
    }

    /// Its value, if it is a whole number with nothing that marks it as something other than a count.
    pub fn as_count(&self) -> Option<usize> {
        let value = self.readings[0].value;
        let is_bare =
            !self.is_money() && !self.is_percent && self.sign.is_none() && value.is_integer();
        is_bare.then(|| value.try_into().ok()).flatten()
    }

    /// An unsigned figure may tell a negative value, as "you owe 17.99" does. A sign must be the value's own.
    pub fn sign_fits(&self, value: Decimal) -> bool {
        match self.sign {
            Some(Sign::Minus) => value <= Decimal::ZERO,
            Some(Sign::Plus) => value >= Decimal::ZERO,
            None => true,
        }
    }

    pub fn tells(&self, value: Decimal) -> bool {
        self.sign_fits(value)
            && self
                .readings
                .iter()
                .any(|it| it.is_rounding_of(value.abs()))
    }
}

/// The numbers of `unsettled`, which is `text` with some spans covered. A number with more digits
/// than a decimal holds is an error, with its span.
pub(super) fn figures(text: &str, unsettled: &str) -> Vec<Result<Figure, Range<usize>>> {
    let read = |number: Number| read(text, &number).ok_or(number.span);
    numbers::find(unsettled).into_iter().map(read).collect()
}

fn read(text: &str, number: &Number) -> Option<Figure> {
    let written = &text[number.span.clone()];
    let (start, sign, prefix) = opening(text, number.span.start);
    let (mut end, mut exponent) = (number.span.end, 0);
    if let Some((power, length)) = abbreviated_scale(&text[end..], prefix.is_some()) {
        (end, exponent) = (end + length, power);
    }
    let scale_end = end;
    let after = text[end..].trim_start_matches([' ', '\u{a0}', '\u{202f}']);
    let is_percent = ["%", "percent", "per cent", "por ciento"]
        .iter()
        .any(|it| after.starts_with(it));
    let suffix = closing(after);
    if let Some(length) = suffix
        .as_ref()
        .map(|(length, _)| *length)
        .or(after.starts_with('%').then_some(1))
    {
        end = text.len() - after.len() + length;
    }
    let next_words = following_words(after);
    let is_in_minor_units = next_words
        .first()
        .is_some_and(|it| MINOR_UNITS.has_exactly(it));
    let currency = match (prefix, suffix) {
        (Some(prefix), Some((_, suffix))) => Some(prefix.and(&suffix)),
        (prefix, suffix) => prefix.or(suffix.map(|(_, mark)| mark)),
    };
    let is_rounded = is_hedged(&text[..start])
        || text[number.span.start..scale_end].ends_with(char::is_alphabetic) && !number.in_words;
    // Nobody writes 45 as 45.000.
    let likely = number
        .readings
        .iter()
        .take(if written.ends_with("000") { 1 } else { 2 });
    let exponent = exponent - 2 * i32::from(is_in_minor_units);
    let readings = likely
        .map(|it| reading(it, written, exponent, is_rounded))
        .collect::<Option<_>>()?;
    let has_no_unit = currency.is_some() || is_percent;
    Some(Figure {
        span: start..end,
        unit: next_words
            .iter()
            .find_map(|it| Unit::spelled(it))
            .filter(|_| !has_no_unit),
        in_words: number.in_words,
        readings,
        sign,
        currency,
        is_in_minor_units,
        is_percent,
    })
}

fn reading(canonical: &str, written: &str, exponent: i32, is_rounded: bool) -> Option<Reading> {
    let value = Decimal::from_str_exact(&numbers::shifted(
        canonical.trim_start_matches('-'),
        exponent,
    ))
    .ok()?;
    // "17.90" is exact to the cent, though its reading is 17.9.
    let written_decimals = written
        .rsplit_once(['.', ','])
        .map_or(0, |(_, tail)| tail.len());
    let has_decimals = written_decimals < 3 && written.ends_with(|it: char| it.is_ascii_digit());
    let decimals = value.scale().max(if has_decimals && exponent == 0 {
        written_decimals as u32
    } else {
        0
    });
    let mut step = Decimal::new(1, decimals);
    while is_rounded
        && decimals == 0
        && step < value
        && (value % step.checked_mul(Decimal::TEN)?).is_zero()
    {
        step *= Decimal::TEN;
    }
    Some(Reading { value, step })
}

/// Where the sign and the currency before a number begin, in either order: `-$5` or `$ -5`.
fn opening(text: &str, digits_start: usize) -> (usize, Option<Sign>, Option<Mark>) {
    let (after_currency, inner_sign) = without_sign(&text[..digits_start]);
    let trimmed = after_currency.trim_end_matches([' ', '\u{a0}']);
    let by_sign = SIGNS.iter().find(|(sign, _)| trimmed.ends_with(sign));
    let by_sign =
        by_sign.map(|(sign, codes)| (trimmed.len() - sign.len(), Mark((*codes).to_owned())));
    let code_before = |end: usize| {
        let head = text[..end].trim_end_matches([' ', '\u{a0}']);
        let start = head.trim_end_matches(char::is_alphabetic).len();
        let follows_amount = head[..start]
            .trim_end()
            .ends_with(|it: char| it.is_ascii_digit());
        let is_code = head[start..].bytes().all(|it| it.is_ascii_uppercase()) && !follows_amount;
        is_code
            .then(|| Mark::of_word(&head[start..]))
            .flatten()
            .map(|mark| (start, mark))
    };
    let marked = match by_sign {
        // "USD $5" has both.
        Some((start, mark)) => Some(
            code_before(start).map_or((start, mark.clone()), |(at, code)| (at, code.and(&mark))),
        ),
        None => code_before(after_currency.len()),
    };
    match marked {
        None => (after_currency.len(), inner_sign, None),
        Some((start, mark)) => {
            let (before, outer_sign) = without_sign(&text[..start]);
            (before.len(), inner_sign.or(outer_sign), Some(mark))
        }
    }
}

/// A hyphen after a word or a number joins, as in `A-17` and `3-5`.
fn without_sign(before: &str) -> (&str, Option<Sign>) {
    let signed = |marks: &[char], sign| Some((before.strip_suffix(marks)?, Some(sign)));
    let found = signed(&['-', '−'], Sign::Minus).or_else(|| signed(&['+'], Sign::Plus));
    found
        .filter(|(rest, _)| !rest.ends_with(|it: char| it.is_alphanumeric() || it == '-'))
        .unwrap_or((before, None))
}

/// The length and the meaning of a currency that opens `after`, as in "€" or "de pesos".
fn closing(after: &str) -> Option<(usize, Mark)> {
    if let Some((sign, codes)) = SIGNS.iter().find(|(sign, _)| after.starts_with(sign)) {
        let opens_next_amount = after[sign.len()..]
            .trim_start()
            .starts_with(|it: char| it.is_ascii_digit());
        return (!opens_next_amount).then(|| (sign.len(), Mark((*codes).to_owned())));
    }
    let rest = after
        .strip_prefix("de ")
        .unwrap_or(after)
        .trim_start_matches('*')
        .trim_start();
    let word = word_spans(rest).next().filter(|span| span.start == 0)?;
    Some((
        after.len() - rest.len() + word.end,
        Mark::of_word(&rest[word])?,
    ))
}

/// The power of ten and the length of an `M` or a `bn` that opens `after`. `4B` is as likely a flat
/// as an amount, so a `B` counts only in money.
fn abbreviated_scale(after: &str, is_money: bool) -> Option<(i32, usize)> {
    let rest = after.strip_prefix(' ').unwrap_or(after);
    let word = &rest[word_spans(rest).next().filter(|span| span.start == 0)?];
    let exponent = match word {
        "K" | "k" => 3,
        "M" | "MM" => 6,
        "m" if is_money => 6,
        "B" if is_money => 9,
        "bn" => 9,
        _ => return None,
    };
    Some((exponent, after.len() - rest.len() + word.len()))
}

/// The two words after a number, which may name its unit: "10 business days".
fn following_words(after: &str) -> Vec<String> {
    let phrase = after
        .trim_start_matches(['-', '*'])
        .split(|it: char| !it.is_alphabetic() && it != ' ')
        .next();
    let mut words: Vec<_> = phrase
        .unwrap_or_default()
        .split_whitespace()
        .take(2)
        .map(fold)
        .collect();
    if words.first().is_some_and(|it| {
        forgium_text::is_stop_word(it) && it.len() > 1
            || ["a", "y", "o", "per"].contains(&it.as_str())
    }) {
        words.clear();
    }
    words
}

fn is_hedged(before: &str) -> bool {
    let tail = &before[before.floor_char_boundary(before.len().saturating_sub(32))..];
    let mut nearest = word_spans(tail).rev().take(2);
    tail.trim_end().ends_with(['~', '≈']) || nearest.any(|span| HEDGES.has_exactly(&tail[span]))
}
