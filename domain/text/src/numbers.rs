//! Numbers as people write them, read exactly: `45.000,50`, `$45,000.50`, `2 mil`, `twenty-one`.
//!
//! A reading is canonical decimal text: no grouping, no leading or trailing zeros, a point before
//! the fraction. Equal numbers have equal readings, and each reading is a JSON number.

use std::ops::Range;

use super::{currency, fold, has_digit, number_words};
pub use number_words::scale_of;

/// Beyond this, a power of ten is left as it was written.
const MAX_EXPONENT: i32 = 64;
/// Marks that only ever separate thousands.
const GROUP_MARKS: [char; 4] = ['\u{a0}', '\u{202f}', '\u{2009}', '\''];

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Number {
    /// Bytes of the text, without any sign or currency.
    pub span: Range<usize>,
    /// One, or two for a form like `45.000`: first as thousands, then as a decimal.
    pub readings: Vec<String>,
    pub in_words: bool,
}

/// Every number, in order. Digits inside an identifier (`A17`, `19b7`) and the articles "un" and
/// "una" are not numbers; digits before a unit (`10km`) are.
pub fn find(text: &str) -> Vec<Number> {
    let mut numbers = in_digits(text);
    // The "mil" of "2 mil" is already counted.
    let mut rest = text.to_owned();
    for Number { span, .. } in &numbers {
        rest.replace_range(span.clone(), &"x".repeat(span.len()));
    }
    numbers.extend(number_words::find(&rest));
    numbers.sort_by_key(|number| number.span.start);
    numbers.dedup_by(|rest, head| {
        let whole = continued(text, head, rest);
        whole.map(|whole| *head = whole).is_some()
    });
    numbers
}

/// The one number that "15 mil" and "quinientos" make, or "2 millones" and "300 mil".
fn continued(text: &str, head: &Number, rest: &Number) -> Option<Number> {
    /// A smaller number after an amount more likely counts something else: "15 mil 3 veces".
    const LEAST_REST: u64 = 100;

    let (_, last_word) = text[head.span.clone()].rsplit_once(' ')?;
    let room = 10_u64.pow(number_words::scale(&fold(last_word))?);
    let [start, more] = [head, rest].map(|it| it.readings[0].parse::<u64>().ok());
    let (start, more) = (start?, more?);
    let fits = start % room == 0 && (LEAST_REST..room).contains(&more);
    let total = start.checked_add(more)?;
    (fits && &text[head.span.end..rest.span.start] == " ").then(|| Number {
        span: head.span.start..rest.span.end,
        readings: vec![total.to_string()],
        in_words: head.in_words && rest.in_words,
    })
}

/// The numbers that are written with digits, in order.
pub fn in_digits(text: &str) -> Vec<Number> {
    let mut numbers = Vec::new();
    let mut at = 0;
    while let Some(offset) = text[at..].bytes().position(|byte| byte.is_ascii_digit()) {
        let start = at + offset;
        at = run_end(text, start);
        let suffix = leading(&text[at..], char::is_alphanumeric);
        let is_code = has_digit(suffix) && !matches!(suffix, "m2" | "m3");
        let in_identifier = text[..start].ends_with(char::is_alphabetic) || is_code;
        if !in_identifier {
            read_run(text, start..at, &mut numbers);
        }
        at += suffix.len();
    }
    numbers
}

/// The reading of a JSON number: `1.10` gives `1.1`, and `-4.5e3` gives `-4500`.
pub fn canonical(number: &str) -> String {
    let unsigned = number.trim_start_matches('-');
    let (digits, exponent) = unsigned.split_once(['e', 'E']).unwrap_or((unsigned, "0"));
    match exponent.parse() {
        Ok(exponent) if (-MAX_EXPONENT..=MAX_EXPONENT).contains(&exponent) => {
            signed(shifted(digits, exponent), number.starts_with('-'))
        }
        _ => number.to_owned(),
    }
}

/// The reading of an unsigned `decimal` times ten to the `exponent`.
pub fn shifted(decimal: &str, exponent: i32) -> String {
    let (whole, fraction) = decimal.split_once('.').unwrap_or((decimal, ""));
    if exponent == 0 {
        return reading(whole, fraction);
    }
    let places = exponent.unsigned_abs() as usize;
    let zeros = "0".repeat(places);
    let (digits, point) = if exponent > 0 {
        ([whole, fraction, &zeros].concat(), whole.len() + places)
    } else {
        ([&zeros, whole, fraction].concat(), whole.len())
    };
    reading(&digits[..point], &digits[point..])
}

fn reading(whole: &str, fraction: &str) -> String {
    let whole = match whole.trim_start_matches('0') {
        "" => "0",
        significant => significant,
    };
    match fraction.trim_end_matches('0') {
        "" => whole.to_owned(),
        fraction => [whole, ".", fraction].concat(),
    }
}

fn signed(mut reading: String, negative: bool) -> String {
    if negative && reading != "0" {
        reading.insert(0, '-');
    }
    reading
}

fn leading(text: &str, belongs: impl Fn(char) -> bool) -> &str {
    &text[..text.len() - text.trim_start_matches(belongs).len()]
}

/// Where the digits that begin at `start`, and the marks between them, end.
fn run_end(text: &str, start: usize) -> usize {
    let digits = |text: &str| text.bytes().take_while(u8::is_ascii_digit).count();
    let mut end = start + digits(&text[start..]);
    while let Some(mark) = text[end..].chars().next() {
        let after = end + mark.len_utf8();
        match digits(&text[after..]) {
            3 if GROUP_MARKS.contains(&mark) => end = after + 3,
            count @ 1.. if matches!(mark, '.' | ',') => end = after + count,
            _ => break,
        }
    }
    end
}

fn read_run(text: &str, mut span: Range<usize>, numbers: &mut Vec<Number>) {
    let run = &text[span.clone()];
    let mut readings = readings(run);
    if readings.is_empty() {
        // A list or a version: "1,2,3", "1.5,2.5", "10.0.1".
        let separator = if run.contains(',') { ',' } else { '.' };
        if run.contains(separator) {
            for part in run.split(separator) {
                read_run(text, span.start..span.start + part.len(), numbers);
                span.start += part.len() + 1;
            }
        }
        return;
    }
    if let Some((exponent, length)) = number_words::scale_at(&text[span.end..]) {
        span.end += length;
        for reading in &mut readings {
            *reading = shifted(reading, exponent);
        }
    }
    let negative = has_minus(&text[..span.start]);
    numbers.push(Number {
        span,
        readings: readings
            .into_iter()
            .map(|it| signed(it, negative))
            .collect(),
        in_words: false,
    });
}

/// A hyphen after a word or a number joins, as in `A-17` and `3-5`.
fn has_minus(before: &str) -> bool {
    let before = before.strip_suffix(currency::SIGNS).unwrap_or(before);
    let rest = before.strip_suffix(['-', '−']);
    rest.is_some_and(|rest| !rest.ends_with(|it: char| it.is_alphanumeric() || it == '-'))
}

fn readings(run: &str) -> Vec<String> {
    let as_integer = ungrouped(run).map(|whole| reading(&whole, ""));
    let as_decimal = run.rfind(['.', ',']).and_then(|point| {
        let (whole, mark, fraction) = (&run[..point], &run[point..=point], &run[point + 1..]);
        let is_plain = !whole.contains(mark) && fraction.bytes().all(|it| it.is_ascii_digit());
        let whole = ungrouped(whole).filter(|_| is_plain)?;
        Some(reading(&whole, fraction))
    });
    as_integer.into_iter().chain(as_decimal).collect()
}

/// The digits of a whole number, if it has no marks or one mark between groups of three.
fn ungrouped(whole: &str) -> Option<String> {
    let Some(mark) = whole.chars().find(|character| !character.is_ascii_digit()) else {
        return Some(whole.to_owned());
    };
    let mut groups = whole.split(mark);
    let first = groups.next()?;
    let is_group = |group: &str| group.len() == 3 && group.bytes().all(|it| it.is_ascii_digit());
    let is_grouped = first.len() <= 3 && !first.starts_with('0') && groups.all(is_group);
    is_grouped.then(|| whole.replace(mark, ""))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    /// Each number as `written=reading|reading`.
    fn found(text: &str) -> String {
        let show = |it: Number| format!("{}={}", &text[it.span], it.readings.join("|"));
        let numbers: Vec<_> = find(text).into_iter().map(show).collect();
        numbers.join(" ")
    }

    #[test]
    fn either_convention_is_read_and_doubt_gives_both() {
        assert_eq!(found("45.000,50"), "45.000,50=45000.5");
        assert_eq!(found("45,000.50."), "45,000.50=45000.5");
        assert_eq!(found("$45.000"), "45.000=45000|45");
        assert_eq!(found("1.234.567 y 0,125"), "1.234.567=1234567 0,125=0.125");
        assert_eq!(found("45\u{a0}000"), "45\u{a0}000=45000");
        assert_eq!(found("1,2,3"), "1=1 2=2 3=3");
    }

    #[test]
    fn signs_units_and_scales_are_understood() {
        assert_eq!(found("-$3.5, 3-5, 10km"), "3.5=-3.5 3=3 5=5 10=10");
        assert_eq!(found("1,5 millones"), "1,5 millones=1500000");
        assert_eq!(found("20k o 2 mil"), "20k=20000 2 mil=2000");
        assert_eq!(found("A17 19b7c3 70m2"), "70=70");
        assert_eq!(found("15 mil quinientos"), "15 mil quinientos=15500");
        assert_eq!(found("2 millones 300 mil"), "2 millones 300 mil=2300000");
        assert_eq!(found("15 mil 3 veces"), "15 mil=15000 3=3");
    }

    #[test]
    fn words_are_read_in_both_languages() {
        for (text, reading) in [
            ("cuarenta y cinco mil quinientos", "45500"),
            ("un millón doscientos mil", "1200000"),
            ("Veintitrés", "23"),
            ("treinta y un", "31"),
            ("dos mil millones", "2000000000"),
            ("one thousand two hundred and thirty-four", "1234"),
            ("nineteen hundred", "1900"),
            ("zero", "0"),
        ] {
            assert_eq!(found(text), format!("{text}={reading}"));
        }
        assert_eq!(found("una entre dos y tres"), "dos=2 tres=3");
        assert_eq!(found("twenty, one two"), "twenty=20 one=1 two=2");
    }

    #[test]
    fn json_numbers_keep_every_digit() {
        assert_eq!(canonical("8123456789012345679"), "8123456789012345679");
        assert_eq!(canonical("1.10"), "1.1");
        assert_eq!(canonical("-4.5e3"), "-4500");
        assert_eq!(canonical("15E-3"), "0.015");
        assert_eq!(canonical("-0.0"), "0");
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn spans_are_ordered_and_readings_are_canonical(
            text in "([0-9.,' ñk\u{a0}-]|mil |dos |y |hundred ){0,24}",
        ) {
            let mut end = 0;
            for number in find(&text) {
                prop_assert!(end <= number.span.start && text.get(number.span.clone()).is_some());
                end = number.span.end;
                for reading in number.readings {
                    prop_assert_eq!(canonical(&reading), reading);
                }
            }
        }
    }
}
