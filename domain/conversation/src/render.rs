//! A result in plain words, with nothing added: one line for each field or row.

use std::fmt::Write;

use forgium_core::schema;
use forgium_text::{Language, humanise, words};
use serde_json::Value;

use super::Selection;

const ACRONYMS: [&str; 8] = ["id", "dni", "cuit", "url", "sku", "iban", "iva", "vat"];
/// A label is repeated on every row, so a longer title gives way to the field's name.
const MAX_LABEL_CHARACTERS: usize = 80;

/// Says what was looked up, and then what was found.
pub fn answer(selection: &Selection, result: &Value, language: Language) -> String {
    let definition = &selection.capability.definition;
    let asked = inline(&definition.input_schema, &selection.arguments, language);
    let mut text = language
        .pick("Esto es lo que encontré", "This is what I found")
        .to_owned();
    if !asked.is_empty() {
        let _ = write!(text, " ({asked})");
    }
    text.push(':');
    block(&mut text, &definition.output_schema, result, 0, language);
    text
}

/// What a user should call the field `name` of an object schema.
pub fn label(parent: &Value, name: &str) -> String {
    let title = schema::property(parent, name).and_then(|property| property["title"].as_str());
    title
        .filter(|title| (1..=MAX_LABEL_CHARACTERS).contains(&title.chars().count()))
        .map_or_else(|| in_words(name), str::to_owned)
}

fn in_words(name: &str) -> String {
    let phrase = humanise(name);
    let shown = |word: &str| match ACRONYMS.contains(&word) {
        true => word.to_ascii_uppercase(),
        false => word.to_owned(),
    };
    words(&phrase).map(shown).collect::<Vec<_>>().join(" ")
}

fn capitalised(label: &str) -> String {
    let mut letters = label.chars();
    let first = letters.next().into_iter().flat_map(char::to_uppercase);
    first.chain(letters).collect()
}

/// A field with nothing in it is not worth a line.
fn has_content((_, member): &(&String, &Value)) -> bool {
    match member {
        Value::Null => false,
        Value::String(text) => !text.trim().is_empty(),
        Value::Object(members) => members.iter().any(|inner| has_content(&inner)),
        _ => true,
    }
}

fn block(text: &mut String, schema: &Value, value: &Value, depth: usize, language: Language) {
    let indent = "  ".repeat(depth);
    match value {
        Value::Array(items) => {
            let rows = items
                .iter()
                .map(|item| inline(&schema["items"], item, language));
            for row in rows.filter(|row| !row.is_empty()) {
                let _ = write!(text, "\n{indent}- {row}");
            }
        }
        Value::Object(members) => {
            for (name, member) in members.iter().filter(has_content) {
                let _ = write!(text, "\n{indent}- {}:", capitalised(&label(schema, name)));
                let declared = &schema["properties"][name];
                let has_rows = member
                    .as_array()
                    .is_some_and(|items| items.iter().any(Value::is_object));
                if has_rows || member.is_object() {
                    block(text, declared, member, depth + 1, language);
                } else {
                    let _ = write!(text, " {}", inline(declared, member, language));
                }
            }
        }
        _ => {}
    }
}

/// A value on one line.
pub fn inline(schema: &Value, value: &Value, language: Language) -> String {
    let nested = |schema: &Value, value: &Value| match value {
        Value::Object(_) | Value::Array(_) => format!("({})", inline(schema, value, language)),
        _ => inline(schema, value, language),
    };
    match value {
        Value::Null => String::new(),
        Value::Bool(true) => language.pick("sí", "yes").to_owned(),
        Value::Bool(false) => "no".to_owned(),
        Value::Number(number) => number.to_string(),
        Value::String(text) => text.clone(),
        Value::Array(items) if items.is_empty() => language.pick("ninguno", "none").to_owned(),
        Value::Array(items) => {
            let items: Vec<_> = items
                .iter()
                .map(|item| nested(&schema["items"], item))
                .collect();
            items.join(", ")
        }
        Value::Object(members) => {
            let present = members.iter().filter(has_content);
            let field = |(name, member): (&String, _)| {
                format!(
                    "{}: {}",
                    label(schema, name),
                    nested(&schema["properties"][name], member)
                )
            };
            present.map(field).collect::<Vec<_>>().join(", ")
        }
    }
}
