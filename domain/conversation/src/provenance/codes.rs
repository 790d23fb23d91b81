//! The parts of a code that users leave out: "invoice 123" for `INV-00123`.
//!
//! A prefix or a row of zeros may be added only if the catalogue or the conversation has shown it.

use forgium_core::catalog::MAX_CANDIDATES;
use forgium_core::schema;
use forgium_text::tokens::tokens;
use forgium_text::{ends_with_digit, fold, has_digit, starts_with_digit, words};
use serde_json::Value;

use super::Known;
use super::field::Field;
use super::source::Source;

/// A larger catalogue would take too long to read.
const MAX_CAPABILITIES_READ: usize = 4 * MAX_CANDIDATES;
/// No code has more runs of digits, or none that a user would shorten.
const MAX_NUMBERS: usize = 4;

/// What is left of `code` without each prefix that may go unsaid, such as `123` for `INV-123`.
pub fn short_forms<'a>(known: &Known, field: &Field, code: &'a str) -> Vec<&'a str> {
    let opens_a_number = |&at: &usize| !ends_with_digit(&code[..at]);
    let digits = code.match_indices(|it: char| it.is_ascii_digit());
    let starts = digits.map(|(at, _)| at).filter(opens_a_number);
    let splits: Vec<_> = starts
        .take(MAX_NUMBERS)
        .map(|it| code.split_at(it))
        .collect();
    if splits.is_empty() {
        return Vec::new();
    }
    let shown = Shown::of(known, field);
    let may_go_unsaid = |(prefix, rest): &(&str, &str)| {
        let is_known = match *prefix {
            "" => shown.has_width_of(code),
            _ => shown.has_prefix(prefix, code),
        };
        is_known
            && rest.contains(|digit| ('1'..='9').contains(&digit))
            && !has_another_prefix(&known.message, prefix, rest)
    };
    let splits = splits.into_iter().filter(may_go_unsaid);
    splits.map(|(_, rest)| rest).collect()
}

/// Whether the source has a short form, with the zeros that open its numbers or without them.
pub fn is_said(source: &Source, short: &str) -> bool {
    let unpadded = |text: &str| -> Vec<String> {
        let parts = text.split(['-', '/']);
        parts.map(|it| fold(it.trim_start_matches('0'))).collect()
    };
    let wanted = unpadded(short);
    source.has_phrase(short)
        || source.has_digits(short.trim_start_matches('0'))
        || source.has_phrase(short.trim_start_matches('0'))
        || tokens(source.text()).any(|it| unpadded(it.text) == wanted)
}

/// The 123 of `CRN-123` names something else than that of `INV-123`.
fn has_another_prefix(message: &Source, prefix: &str, rest: &str) -> bool {
    tokens(message.text()).any(|said| {
        let digits = said
            .text
            .trim_start_matches(|it: char| !it.is_ascii_digit());
        let other = form(&said.text[..said.text.len() - digits.len()]);
        digits.trim_start_matches('0') == rest.trim_start_matches('0')
            && !other.is_empty()
            && other != form(prefix).trim_end_matches('0')
    })
}

/// `INV-123` and `inv456` are both "inv000".
fn form(code: &str) -> String {
    let mut folded = fold(code);
    folded.retain(char::is_alphanumeric);
    folded.replace(|it: char| it.is_ascii_digit(), "0")
}

/// What is known of the form of a field's codes.
struct Shown<'a> {
    /// The field's own, and those of the other fields of the same name.
    schemas: Vec<Value>,
    /// The codes in their descriptions and the capability's, and in the catalogue's examples for the field.
    samples: Vec<String>,
    earlier: &'a Source,
}

impl<'a> Shown<'a> {
    fn of(known: &'a Known, field: &Field) -> Self {
        let (mut schemas, mut samples) = (vec![field.schema.clone()], Vec::new());
        let eligible = known.turn.catalog.eligible().iter();
        for capability in eligible.take(MAX_CAPABILITIES_READ) {
            let definition = &capability.definition;
            schemas.extend(schema::property(&definition.input_schema.peek(), field.name).cloned());
            let examples = definition.examples.iter();
            samples.extend(examples.filter_map(|it| it.arguments.get(field.name)?.as_str()));
        }
        let definition = &known.capability.definition;
        schemas.extend(schema::property(&definition.output_schema, field.name).cloned());
        let descriptions = schemas.iter().filter_map(|it| it["description"].as_str());
        let prose = descriptions.chain([&*definition.description, &*definition.when_to_use]);
        samples.extend(prose.flat_map(tokens).map(|it| it.text));
        samples.retain(|it| has_digit(it));
        Self {
            samples: samples.into_iter().map(str::to_owned).collect(),
            schemas,
            earlier: known.earlier(),
        }
    }

    fn texts(&self, keyword: &str) -> impl Iterator<Item = &str> {
        self.schemas
            .iter()
            .filter_map(move |it| it[keyword].as_str())
    }

    /// A code of the conversation may be of another field, so it must have the whole form of this one.
    fn used_like(&self, code: &str) -> impl Iterator<Item = &'a str> {
        let own = form(code);
        let used = tokens(self.earlier.text()).map(|it| it.text);
        used.filter(move |it| form(it) == own)
    }

    fn has_prefix(&self, prefix: &str, code: &str) -> bool {
        let opens = |sample: &str| sample.strip_prefix(prefix).is_some_and(starts_with_digit);
        let has_letters = prefix.contains(char::is_alphabetic);
        // The year in `INV-2026-` must be the one that was shown, while case and marks may differ.
        let is_in_use = |used: &str| !has_digit(prefix) || opens(used);
        let is_named = |text: &str| prefix.len() > 1 && has_letters && text.contains(prefix);
        self.samples.iter().any(|it| opens(it) && has_letters)
            || self.texts("pattern").any(|it| fixed_opening(it) == prefix)
            || self.texts("description").any(is_named)
            || (has_letters && self.used_like(code).any(is_in_use))
    }

    /// Whether codes are known to be as long as this one, so that zeros fill them up.
    fn has_width_of(&self, code: &str) -> bool {
        let width = format!("{{{}}}", code.len());
        let is_padded = |sample: &str| sample.starts_with('0') && form(sample) == form(code);
        let speaks_of_zeros = |text| words(text).any(|it| matches!(it, "zero" | "zeros" | "ceros"));
        self.samples.iter().any(|it| is_padded(it))
            || self.used_like(code).any(is_padded)
            || self.texts("pattern").any(|it| it.contains(&width))
            || self.texts("description").any(speaks_of_zeros)
    }
}

/// The characters with which every match of a pattern opens: `ORD-` for `^ORD\-[0-9]+$`.
fn fixed_opening(pattern: &str) -> String {
    let mut opening = String::new();
    // Another branch may open in another way.
    if pattern.split('(').next().is_some_and(|it| it.contains('|')) {
        return opening;
    }
    let mut rest = pattern.trim_start_matches('^').chars();
    while let Some(character) = rest.next() {
        match character {
            '\\' => match rest.next() {
                Some(mark) if !mark.is_alphanumeric() => opening.push(mark),
                _ => break,
            },
            // The mark before it is optional, so the code may have it or not.
            '?' if opening.ends_with(|it: char| !it.is_alphanumeric()) => break,
            '?' | '*' | '{' => return String::new(),
            '[' | '(' | '.' | '+' | '$' => break,
            other => opening.push(other),
        }
    }
    opening
}
