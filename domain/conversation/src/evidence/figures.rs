//! The numbers that a source states, and the counts that a result implies.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};
use std::sync::LazyLock;

use forgium_text::Lexicon;
use forgium_text::numbers::{self, Number};
use forgium_text::tokens::tokens;
use forgium_text::{currency, fold, pattern, starts_with_digit, words};
use regex::{Captures, Regex};
use serde_json::Value;

/// Words that give a number without being one, by that number.
const IMPLIED: [(&str, &str); 13] = [
    ("0.5", "half medio media mitad"),
    ("1", "first primer primero primera"),
    (
        "2",
        "second segundo segunda couple pair twice double par doble",
    ),
    ("3", "third tercer tercero tercera triple"),
    ("4", "fourth cuarto cuarta"),
    ("5", "fifth quinto quinta"),
    ("6", "sixth sexto sexta"),
    ("7", "seventh septimo septima"),
    ("8", "eighth octavo octava"),
    ("9", "ninth noveno novena"),
    ("10", "tenth decimo decima decade decada"),
    ("12", "dozen docena"),
    ("15", "quincena"),
];

static CURRENCIES: Lexicon =
    Lexicon::new("pesos dolares euros dollars pounds libras cents centavos usd eur ars mxn gbp");

/// A word that is a number sign or a currency and then a number, or a number and then a currency.
static TOUCHING: LazyLock<Regex> = LazyLock::new(|| {
    let codes = currency::CODES.join("|");
    let opening = r#"(?<opening>^|[\s(\[*"“«|])"#;
    let number_sign = r"(?i:n\.?[º°]|nro\.?|n[úu]m\.?|no\.)";
    let before =
        format!(r"(?<label>{number_sign}|U\$S|{codes})(?<number>[0-9](?:[[:word:].@+-]|,[0-9])*)");
    let after = format!(r"(?<amount>[0-9][0-9.,]*)(?<code>{codes})(?-u:\b)");
    pattern(&format!("{opening}(?:{before}|{after})"))
});

/// The reading of every number, without its sign.
#[derive(Default)]
pub struct Figures {
    all: HashSet<String>,
    /// The readings that are not a piece of something longer, such as a date or an identifier.
    whole: HashSet<String>,
}

impl Figures {
    pub fn of(text: &str, json_numbers: &[String]) -> Self {
        let mut figures = Self::default();
        let mut all_tokens = tokens(text).peekable();
        for number in numbers::find(text) {
            while all_tokens
                .next_if(|it| it.end() <= number.span.start)
                .is_some()
            {}
            let fills_token = all_tokens
                .peek()
                .is_some_and(|it| it.start == number.span.start && it.end() <= number.span.end);
            let is_whole = fills_token && !is_zero_padded(&text[number.span.clone()]);
            for reading in likely_readings(text, &number) {
                if is_percentage(&text[number.span.end..]) {
                    figures.add(numbers::shifted(reading, -2), is_whole);
                }
                figures.add(reading.to_owned(), is_whole);
            }
        }
        for written in json_numbers.iter().map(|it| it.trim_start_matches('-')) {
            figures.add(numbers::canonical(written), true);
            figures.add(written.to_owned(), true);
        }
        figures.add_implied(text);
        figures
    }

    pub fn contain(&self, reading: &str) -> bool {
        self.all.contains(reading)
    }

    pub fn contain_whole(&self, reading: &str) -> bool {
        self.whole.contains(reading)
    }

    fn add(&mut self, reading: String, is_whole: bool) {
        if is_whole {
            self.whole.insert(reading.clone());
        }
        self.all.insert(reading);
    }

    fn add_implied(&mut self, text: &str) {
        let folded = fold(text);
        let said: HashSet<&str> = words(&folded).collect();
        for (reading, spellings) in IMPLIED {
            if spellings.split(' ').any(|word| said.contains(word)) {
                self.add(reading.to_owned(), true);
            }
        }
    }
}

/// Puts a space into `Nº5` and `ARS45.000`, which would otherwise be read as identifiers.
pub fn set_apart(text: &str) -> Cow<'_, str> {
    TOUCHING.replace_all(text, |parts: &Captures| {
        let is_address = tokens(&parts[0]).any(|token| token.is_address);
        // `COP28` is as likely a name as an amount. Only a separator settles it.
        let is_code = parts
            .name("label")
            .is_some_and(|it| currency::CODES.contains(&it.as_str()))
            && !parts["number"].trim_end_matches('.').contains(['.', ',']);
        let form = match is_address || is_code {
            true => "$0",
            false => "${opening}${label}${amount} ${number}${code}",
        };
        let mut replacement = String::new();
        parts.expand(form, &mut replacement);
        replacement
    })
}

/// The readings without their sign. `45.000` is not read as 45, which nobody writes that way.
pub fn likely_readings<'a>(text: &str, number: &'a Number) -> impl Iterator<Item = &'a str> {
    let is_round = text[number.span.clone()].ends_with("000");
    let likely = number.readings.iter().take(if is_round { 1 } else { 2 });
    likely.map(|reading| reading.trim_start_matches('-'))
}

/// `007` is an identifier rather than seven.
pub fn is_zero_padded(written: &str) -> bool {
    written.strip_prefix('0').is_some_and(starts_with_digit)
}

pub fn is_percentage(after: &str) -> bool {
    let after = after.trim_start_matches([' ', '\u{a0}']);
    ["%", "percent", "per cent", "por ciento"]
        .iter()
        .any(|sign| after.starts_with(sign))
}

/// Whether the number between these texts is money or a percentage, and so cannot be a count.
pub fn is_amount(before: &str, after: &str) -> bool {
    let is_currency = |word: &str| CURRENCIES.has(word) || currency::CODES.contains(&word);
    let (previous, next) = (before.trim_end(), after.trim_start());
    previous.ends_with(currency::SIGNS)
        || previous.ends_with("U$S")
        || next.starts_with(currency::SIGNS)
        || is_percentage(after)
        || words(next).next().is_some_and(is_currency)
        || words(previous).next_back().is_some_and(is_currency)
}

/// The length of each list, and how many rows share a field or a value ("two are overdue").
pub fn counts(result: &Value) -> HashSet<usize> {
    let mut counts = HashSet::from([1]);
    let mut tallies = HashMap::new();
    tally("", result, &mut counts, &mut tallies);
    counts.extend(tallies.into_values());
    counts
}

fn tally<'a>(
    field: &'a str,
    value: &'a Value,
    lengths: &mut HashSet<usize>,
    tallies: &mut HashMap<(&'a str, Option<&'a Value>), usize>,
) {
    match value {
        Value::Array(items) => {
            lengths.insert(items.len());
            for item in items {
                tally(field, item, lengths, tallies);
            }
        }
        Value::Object(members) => {
            for (name, member) in members {
                tally(name, member, lengths, tallies);
            }
        }
        scalar => {
            *tallies.entry((field, None)).or_default() += 1;
            *tallies.entry((field, Some(scalar))).or_default() += 1;
        }
    }
}
