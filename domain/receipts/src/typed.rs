//! Values in the form that a schema declares.

use forgium_core::schema::{self, Validator};
use forgium_text::humanise;
use serde_json::{Map, Value};

use super::ballot::Spelling;

/// `text` as a value that `schema` accepts.
pub fn typed(text: &str, schema: &Value) -> Option<Value> {
    let mut choices = schema["enum"]
        .as_array()
        .into_iter()
        .flatten()
        .filter_map(Value::as_str);
    let choice = choices.find(|choice| Spelling(humanise(choice)) == Spelling(text.to_owned()));
    let value = match schema::type_of(schema) {
        Some("number" | "integer") => Value::Number(text.parse().ok()?),
        _ => choice.unwrap_or(text).into(),
    };
    accepts(schema, &value).then_some(value)
}

fn accepts(schema: &Value, value: &Value) -> bool {
    Validator::for_input(schema).is_ok_and(|validator| validator.is_valid(value))
}

/// Of what a model says it read, the values that `schema` declares and accepts.
pub fn declared_only(schema: &Value, read: &Value) -> Map<String, Value> {
    let member = |(name, property): (&str, &Value)| {
        let value = match read.get(name)? {
            Value::Null => None,
            Value::String(text) if text.trim().is_empty() || text.contains('\0') => None,
            nested @ Value::Object(_) => {
                let members = declared_only(property, nested);
                (!members.is_empty()).then_some(members.into())
            }
            value => accepts(property, value).then(|| value.clone()),
        };
        Some((name.to_owned(), value?))
    };
    schema::properties(schema).filter_map(member).collect()
}
