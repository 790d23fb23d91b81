//! The keywords of one converted schema, apart from its properties and items.
//!
//! An input keeps the API's rules, so that a bad value is caught before the call. An output keeps
//! only types and bounds: one new enum member or missing field must not fail a whole reply.

use forgium_core::document::{is_unwieldy_number, whole_number};
use forgium_core::schema::Validator;
use serde_json::{Value, json};

use super::note::Notes;
use super::shape::{Kind, Shape};
use super::source::prose;
use super::tree::Form;

struct Bounds {
    characters: u64,
    items: u64,
}

const INPUT_BOUNDS: Bounds = Bounds {
    characters: 1_000,
    items: 100,
};
/// A reply past a bound is refused, not shortened, so these are far above what is usual.
const OUTPUT_BOUNDS: Bounds = Bounds {
    characters: 65_536,
    items: 10_000,
};
const MAX_CHOICES: usize = 500;
pub const MAX_FIELD_DESCRIPTION_CHARACTERS: usize = 300;
/// Formats that mean the same to every API.
const FORMATS: [&str; 5] = ["date", "date-time", "email", "uri", "uuid"];

pub fn assumed_bounds() -> String {
    format!(
        "where the document sets no bound, an input has at most {} characters or {} items, and a \
         reply's field at most {} characters or {} items; no reply field is required",
        INPUT_BOUNDS.characters, INPUT_BOUNDS.items, OUTPUT_BOUNDS.characters, OUTPUT_BOUNDS.items
    )
}

pub fn for_output(shape: &Shape<'_>, form: Form) -> Value {
    let Bounds { characters, items } = OUTPUT_BOUNDS;
    let mut schema = match form {
        Form::Typed(kind) => bounded(shape, kind, &OUTPUT_BOUNDS),
        Form::Map => {
            let entries = count(shape, "maxProperties").unwrap_or(items);
            json!({"type": "object", "maxProperties": entries})
        }
        Form::Free => {
            return json!({"maxLength": characters, "maxItems": items, "maxProperties": items});
        }
    };
    if shape.is_nullable {
        schema["type"] = json!([schema["type"], "null"]);
    }
    schema
}

pub fn for_input(shape: &Shape<'_>, kind: Kind, field: &str, notes: &mut Notes) -> Value {
    let mut schema = bounded(shape, kind, &INPUT_BOUNDS);
    let description = shape.rule("description");
    if let Some(text) = description.and_then(|text| prose(text, MAX_FIELD_DESCRIPTION_CHARACTERS)) {
        schema["description"] = text.into();
    }
    match kind {
        Kind::String => add_text_rules(&mut schema, shape, field, notes),
        Kind::Number | Kind::Integer => add_range(&mut schema, shape, field, notes),
        Kind::Array => add_least(&mut schema, shape, "minItems", "maxItems"),
        Kind::Boolean | Kind::Object => {}
    }
    if kind.is_scalar() {
        add_values(&mut schema, shape, kind, field, notes);
    }
    schema
}

fn bounded(shape: &Shape<'_>, kind: Kind, bounds: &Bounds) -> Value {
    let name: &str = kind.into();
    let bound = |keyword, otherwise| count(shape, keyword).unwrap_or(otherwise);
    match kind {
        Kind::String => json!({"type": name, "maxLength": bound("maxLength", bounds.characters)}),
        Kind::Array => json!({"type": name, "maxItems": bound("maxItems", bounds.items)}),
        Kind::Object => json!({"type": name, "additionalProperties": false}),
        Kind::Number | Kind::Integer | Kind::Boolean => json!({"type": name}),
    }
}

/// Generators write 0, or the largest integer, to mean that there is no bound.
fn count(shape: &Shape<'_>, keyword: &str) -> Option<u64> {
    let stated = whole_number(shape.rule(keyword)?)?;
    (1..i32::MAX as u64).contains(&stated).then_some(stated)
}

fn add_least(schema: &mut Value, shape: &Shape<'_>, lower: &str, upper: &str) {
    if let Some(least) = count(shape, lower) {
        schema[lower] = least.into();
        schema[upper] = schema[upper].as_u64().max(Some(least)).into();
    }
}

fn add_text_rules(schema: &mut Value, shape: &Shape<'_>, field: &str, notes: &mut Notes) {
    add_least(schema, shape, "minLength", "maxLength");
    let is_known = |format: &&Value| FORMATS.iter().any(|known| format == known);
    if let Some(format) = shape.rule("format").filter(is_known) {
        schema["format"] = format.clone();
    }
    match shape.rule("pattern") {
        Some(pattern) if Validator::runs_pattern(pattern, 1) => {
            schema["pattern"] = pattern.clone();
        }
        Some(_) => notes.assumed_of(field, "the API checks a pattern that Forgium cannot run"),
        None => {}
    }
}

fn add_range(schema: &mut Value, shape: &Shape<'_>, field: &str, notes: &mut Notes) {
    let number = |keyword| {
        let rule = shape.rule(keyword);
        rule.filter(|rule| rule.is_number() && !is_unwieldy_number(rule))
    };
    for (inclusive, exclusive) in [
        ("minimum", "exclusiveMinimum"),
        ("maximum", "exclusiveMaximum"),
    ] {
        // Before OpenAPI 3.1, the exclusive keyword is a flag on the inclusive one.
        let is_flagged = shape.rule(exclusive).is_some_and(|rule| rule == true);
        if let Some(limit) = number(inclusive) {
            schema[if is_flagged { exclusive } else { inclusive }] = limit.clone();
        } else if shape.rule(inclusive).is_some_and(|rule| !rule.is_null()) {
            let message = format!("the API checks a {inclusive} that is not a usable number");
            notes.assumed_of(field, &message);
        }
        if let Some(limit) = number(exclusive) {
            schema[exclusive] = limit.clone();
        }
    }
}

fn add_values(schema: &mut Value, shape: &Shape<'_>, kind: Kind, field: &str, notes: &mut Notes) {
    let typed = |value: &Value| match (kind, value) {
        (Kind::String, Value::Number(_) | Value::Bool(_)) => Some(value.to_string().into()),
        (Kind::Integer, Value::Number(_)) => Some(value.clone()),
        _ => (Kind::of(value) == Some(kind)).then(|| value.clone()),
    };
    let choices = shape.choices().take(MAX_CHOICES + 1);
    let choices: Vec<Value> = choices.filter_map(typed).collect();
    if choices.len() > MAX_CHOICES {
        notes.assumed_of(field, "the API checks an enum too long to offer to a model");
    } else if !choices.is_empty() {
        schema["enum"] = choices.into();
    }
    if let Some(default) = shape.rule("default").and_then(typed) {
        schema["default"] = default;
    }
}
