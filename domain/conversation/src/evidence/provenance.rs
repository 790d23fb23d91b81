//! Whether the values of an argument come from somewhere, or were made up.

use std::sync::LazyLock;

use forgium_core::document::is_same_value;
use forgium_core::schema;
use forgium_text::dates::find_dates;
use forgium_text::tokens::tokens;
use forgium_text::{FieldLabel, fold, has_digit, is_stop_word, numbers, pattern, singular, words};
use regex::Regex;
use serde_json::Value;

use super::fields::{self, Role};
use super::phrases::Phrase;
use super::{Evidence, figures, full_names, prose};

/// A greater number cannot be a day, a month or a year.
const MAX_CALENDAR_NUMBER: u64 = 2200;
/// A Unix time has this many digits, in seconds and in milliseconds.
const TIMESTAMP_DIGITS: [usize; 2] = [10, 13];

const REGION_FORMS: [&str; 4] = ["city, ", "city and ", "ciudad, ", "ciudad y "];

static CLOCK: LazyLock<Regex> = LazyLock::new(|| {
    whole(r"(?i)[T ]?[0-9]{1,2}(:[0-9]{2}){1,2}(\.[0-9]+)? ?([AP]M|Z|[+-][0-9:]{2,5})?")
});
/// A year, a month, a quarter, a week, an ISO 8601 duration or a time zone.
static PERIOD: LazyLock<Regex> = LazyLock::new(|| {
    whole(
        r"(?x)((19|20)[0-9]{2}([-/]?[QW]?[0-9]{1,2}){0,2} | [0-9]{1,2}([-/][0-9]{4})?
        | P[0-9YMWDTHS]+ | UTC | [A-Z][a-z]+(/[A-Za-z_]+){1,2})",
    )
});
static STANDARD_CODE: LazyLock<Regex> =
    LazyLock::new(|| whole("[A-Z]{2,3}|[a-z]{2,3}([-_][A-Z]{2})?"));

fn whole(source: &str) -> Regex {
    pattern(&format!("^(?:{source})$"))
}

/// The fields under `name` whose values trace to nothing. A path stops at a list.
pub fn untraced(
    evidence: &Evidence,
    name: &str,
    schema: &Value,
    value: &Value,
) -> Vec<Vec<String>> {
    let field = Field {
        evidence,
        name,
        schema,
    };
    let is_traced = match value {
        _ if is_declared(schema, value) => true,
        Value::Null | Value::Bool(_) => true,
        Value::Number(number) => field.traces_number(number.as_str()),
        Value::String(text) => field.traces_text(text.trim()),
        Value::Array(items) => {
            let each = |item| untraced(evidence, name, &schema["items"], item).is_empty();
            items.iter().all(each)
        }
        Value::Object(members) => {
            let inner = members.iter().flat_map(|(name, member)| {
                untraced(evidence, name, &schema["properties"][name], member)
            });
            return inner
                .map(|path| [vec![name.to_owned()], path].concat())
                .collect();
        }
    };
    match is_traced {
        true => Vec::new(),
        false => vec![vec![name.to_owned()]],
    }
}

/// Whether the schema itself offers the value.
fn is_declared(schema: &Value, value: &Value) -> bool {
    let is_offered = |(keyword, rule): (&String, &Value)| match keyword.as_str() {
        "const" | "default" => is_same_value(rule, value),
        "enum" => rule
            .as_array()
            .is_some_and(|options| options.iter().any(|it| is_same_value(it, value))),
        "oneOf" | "anyOf" => schema::alternatives(schema).any(|it| is_declared(it, value)),
        _ => false,
    };
    schema.as_object().into_iter().flatten().any(is_offered)
}

struct Field<'a> {
    evidence: &'a Evidence<'a>,
    name: &'a str,
    schema: &'a Value,
}

impl Field<'_> {
    fn traces_number(&self, written: &str) -> bool {
        let reading = numbers::canonical(written.trim_start_matches('-'));
        if self.evidence.has_figure(&reading) || self.has_digits(&reading) {
            return true;
        }
        let is_at_most = |most| reading.parse::<u64>().is_ok_and(|number| number <= most);
        let is_chosen = match fields::role(self.name, self.schema) {
            Role::Exact => false,
            Role::Setting => is_at_most(u16::MAX.into()),
            Role::Temporal => {
                is_at_most(MAX_CALENDAR_NUMBER) || TIMESTAMP_DIGITS.contains(&reading.len())
            }
            // Users say 1 and 0 without a number, as in "a room" and "no children".
            _ => is_at_most(1),
        };
        is_chosen
            || (FieldLabel::of(self.name, self.schema).is_in_cents()
                && self.evidence.has_figure(&numbers::shifted(&reading, -2)))
    }

    fn traces_text(&self, text: &str) -> bool {
        let mut addresses = tokens(text).filter(|token| token.is_address).peekable();
        let is_address = addresses
            .peek()
            .is_some_and(|it| it.text == text.trim_end_matches('/') || it.text == text);
        if !addresses.all(|address| self.evidence.has_address(address.text)) {
            return false;
        }
        let role = fields::role(self.name, self.schema);
        // Punctuation is not compared, so a wildcard such as `*` would pass for anything.
        if role == Role::Exact && words(text).next().is_none() {
            return self.evidence.any(|source| source.text().contains(text));
        }
        if is_address || self.is_said(text) {
            return true;
        }
        let is_prose = || prose::adds_nothing(self.evidence, text);
        let mixes_names =
            |(surname, given)| !full_names::go_together(self.evidence, given, surname);
        match role {
            Role::Exact if text.split_once(", ").is_some_and(mixes_names) => false,
            // A model may write "Pérez, Ana" where the user said "Ana Pérez".
            _ if text.contains(", ") && text.split(", ").all(|part| self.is_said(part)) => true,
            Role::Exact => false,
            _ if is_moment(text) => true,
            Role::Temporal if PERIOD.is_match(text) => true,
            Role::Temporal if has_digit(text) => is_prose(),
            // A model may supply one word of its own. Two could be an invented name.
            Role::Temporal | Role::Class if self.unsaid_words(text) <= 1 => is_prose(),
            Role::Wording => is_prose(),
            Role::Standard if STANDARD_CODE.is_match(text) => true,
            Role::Place if self.adds_region(text) => true,
            _ => self.is_inflected(text),
        }
    }

    fn is_said(&self, text: &str) -> bool {
        self.evidence.has_phrase(text)
            || (has_digit(text)
                && (self.has_digits(text) || self.is_figure(text) || self.is_prefixed(text)))
    }

    /// Whether the text only adds a region to a place that was said, as "Lyon, France" does to
    /// "Lyon". The schema must ask for that form, and the user must have given no region.
    fn adds_region(&self, text: &str) -> bool {
        let Some((place, region)) = text.split_once(", ") else {
            return false;
        };
        let description = fold(self.schema["description"].as_str().unwrap_or_default());
        let with_region = format!("{place}, ");
        REGION_FORMS.iter().any(|form| description.contains(form))
            && !has_digit(region)
            && self.is_said(place)
            && !self
                .evidence
                .any(|source| source.text().contains(&with_region))
    }

    /// Whether it was said in groups of digits, or with its numbers in words.
    fn has_digits(&self, text: &str) -> bool {
        let phrase = Phrase::new(text);
        // Phrases are compared without punctuation, which would let 1234 pass for 1.234.
        !text.contains('.')
            && self
                .evidence
                .any(|source| source.phrases_in_digits().contain(&phrase))
    }

    /// Whether the text is one number, which was given in some other format.
    fn is_figure(&self, text: &str) -> bool {
        let digits = text.trim_matches(|it: char| "$€£%- ".contains(it));
        let found = numbers::in_digits(digits);
        let is_all = |number: &&numbers::Number| {
            number.span.len() == digits.len() && !figures::is_zero_padded(digits)
        };
        let mut readings = found
            .iter()
            .filter(is_all)
            .flat_map(|it| figures::likely_readings(digits, it));
        readings.any(|reading| {
            // Two digits are a quantity, as in "3-bedroom", rather than a clipped identifier.
            (reading.len() <= 2 && self.evidence.has_figure(reading))
                || self
                    .evidence
                    .any(|source| source.figures().contain_whole(reading))
        })
    }

    /// Whether the text only adds a prefix that the schema shows: `INV-123` for "invoice 123".
    fn is_prefixed(&self, text: &str) -> bool {
        let rest = text.trim_start_matches(|it: char| !it.is_ascii_digit());
        let prefix = &text[..text.len() - rest.len()];
        let shows_prefix = |keyword: &str| {
            self.schema[keyword]
                .as_str()
                .is_some_and(|it| it.contains(prefix))
        };
        prefix.len() > 1
            && (shows_prefix("pattern") || shows_prefix("description"))
            && self.evidence.has_phrase(rest)
    }

    /// Whether the text is ordinary words that were said, in any order or number.
    fn is_inflected(&self, text: &str) -> bool {
        !text.contains(|it: char| it.is_uppercase() || it.is_numeric())
            && self.unsaid_words(text) == 0
    }

    fn unsaid_words(&self, text: &str) -> usize {
        let is_said = |word: &str| {
            let stem = singular(word);
            let forms = ["", "s", "e", "es"].map(|ending| [&stem, ending].concat());
            self.evidence.has_word(word) || forms.iter().any(|form| self.evidence.has_word(form))
        };
        words(&fold(text))
            .filter(|word| !is_stop_word(word) && !is_said(word))
            .count()
    }
}

/// Whether the whole text is a date, a time of day, or both.
fn is_moment(text: &str) -> bool {
    match find_dates(text).first() {
        Some(date) if date.span.start == 0 => {
            date.span.end == text.len() || CLOCK.is_match(&text[date.span.end..])
        }
        _ => CLOCK.is_match(text),
    }
}
