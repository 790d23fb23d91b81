//! The prefix of a code, which users leave out: "invoice 123" for `INV-00123`.

use std::sync::Arc;

use forgium_core::capability::Capability;
use forgium_core::catalog::MAX_CANDIDATES;
use forgium_text::fold;
use forgium_text::tokens::tokens;
use serde_json::Value;

use super::Known;
use super::field::Field;

/// A larger catalogue would take too long to read.
const MAX_CAPABILITIES_READ: usize = 4 * MAX_CANDIDATES;

/// `123` for `INV-123`, if the catalogue shows that prefix or the conversation has had a code of the
/// same form. The 123 of `CRN-123` names something else.
pub fn without_prefix<'a>(known: &Known, field: &Field, code: &'a str) -> Option<&'a str> {
    let (prefix, rest) = split(code);
    if prefix.is_empty() || !rest.contains(|digit| ('1'..='9').contains(&digit)) {
        return None;
    }
    let own = form(code);
    let is_in_use = || tokens(known.earlier().text()).any(|it| form(it.text) == own);
    let has_another_prefix = |said: &str| {
        let (other, digits) = split(said);
        digits == rest && !form(other).is_empty() && form(other) != form(prefix)
    };
    let is_known = is_shown(known, field, prefix) || (!form(prefix).is_empty() && is_in_use());
    let is_said_otherwise = tokens(known.message.text()).any(|it| has_another_prefix(it.text));
    (is_known && !is_said_otherwise).then_some(rest)
}

/// What comes before the first digit, and the rest.
fn split(code: &str) -> (&str, &str) {
    let first_digit = code.find(|it: char| it.is_ascii_digit());
    code.split_at(first_digit.unwrap_or(code.len()))
}

/// `INV-123` and `inv456` are both "inv000".
fn form(code: &str) -> String {
    let mut folded = fold(code);
    folded.retain(char::is_alphanumeric);
    folded.replace(|it: char| it.is_ascii_digit(), "0")
}

/// Whether the catalogue shows the prefix for a field of this name.
fn is_shown(known: &Known, field: &Field, prefix: &str) -> bool {
    let shows_it = |schema: &Value| {
        let texts = ["pattern", "description"].map(|it| schema[it].as_str());
        texts.into_iter().flatten().any(|it| it.contains(prefix))
    };
    let shows_namesake = |other: &Arc<Capability>| {
        shows_it(&other.definition.input_schema.peek()["properties"][field.name])
    };
    let mut others = known
        .turn
        .catalog
        .eligible()
        .iter()
        .take(MAX_CAPABILITIES_READ);
    prefix.len() > 1 && (shows_it(field.schema) || others.any(shows_namesake))
}
