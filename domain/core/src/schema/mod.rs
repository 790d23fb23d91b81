//! The bounded subset of JSON Schema that capabilities use.

pub mod annotations;
mod bounds;
mod keywords;
pub mod leeway;
mod mend;
mod refit;
mod salvage;
mod sanitise;
pub mod secrets;
#[cfg(test)]
mod tests;
mod validator;

use std::collections::HashSet;

use serde_json::{Map, Value, json};

use crate::document::{member_pointer, pointer_steps};

pub use bounds::{Dialect, MAX_DEPTH, check};
#[cfg(test)]
pub use keywords::KEYWORDS;
pub use mend::{from_text, mend};
pub use refit::refit;
pub use salvage::salvage;
pub use sanitise::{Sanitised, sanitise};
pub use validator::Validator;
use validator::count_patterns;

const FREE_FORM_BOUNDS: [&str; 3] = ["maxLength", "maxItems", "maxProperties"];

/// The declared properties of an object schema, in their order.
pub fn properties(schema: &Value) -> impl Iterator<Item = (&str, &Value)> {
    let declared = schema["properties"].as_object().into_iter().flatten();
    declared.map(|(name, property)| (name.as_str(), property))
}

pub fn property<'a>(schema: &'a Value, name: &str) -> Option<&'a Value> {
    schema["properties"].get(name)
}

/// What describes the value at a JSON pointer that passes through objects alone.
pub fn property_at<'a>(schema: &'a Value, pointer: &str) -> Option<&'a Value> {
    pointer_steps(pointer).try_fold(schema, |outer, name| property(outer, &name))
}

/// What describes the values of a map, whose keys are data.
pub fn map_values(schema: &Value) -> Option<&Value> {
    schema
        .get("additionalProperties")
        .filter(|it| it.is_object())
}

/// Whether it admits any JSON value: it has no type, and has a bound for each kind that needs one.
/// Those bounds hold at every depth.
pub fn is_free_form(schema: &Value) -> bool {
    schema.get("type").is_none() && FREE_FORM_BOUNDS.iter().all(|it| schema.get(it).is_some())
}

/// What describes the member `name` of an output: its property, or else whatever admits any key.
pub fn member<'a>(schema: &'a Value, name: &str) -> Option<&'a Value> {
    let free_form = || is_free_form(schema).then_some(schema);
    property(schema, name)
        .or_else(|| map_values(schema))
        .or_else(free_form)
}

/// What describes each item of an output's array.
pub fn item(schema: &Value) -> &Value {
    match is_free_form(schema) {
        true => schema,
        false => &schema["items"],
    }
}

/// A pointer into a reply, with `*` for each key that is the host's data and not a declared name.
pub fn masked_pointer(mut schema: &Value, pointer: &str) -> String {
    let mut masked = String::new();
    for step in pointer_steps(pointer) {
        let is_list = type_of(schema) == Some("array");
        let is_declared = is_list || property(schema, &step).is_some();
        masked = member_pointer(&masked, if is_declared { &step } else { "*" });
        schema = member(schema, &step).unwrap_or(&schema["items"]);
    }
    masked
}

/// The name of every property, at any depth.
pub fn declared_names(schema: &Value) -> HashSet<&str> {
    let (mut names, mut pending) = (HashSet::new(), vec![schema]);
    while let Some(schema) = pending.pop() {
        pending.extend(schema.get("items").or(map_values(schema)));
        for (name, property) in properties(schema) {
            names.insert(name);
            pending.push(property);
        }
    }
    names
}

pub fn required(schema: &Value) -> impl Iterator<Item = &str> {
    let names = schema["required"].as_array().into_iter().flatten();
    names.filter_map(Value::as_str)
}

pub fn is_required(schema: &Value, name: &str) -> bool {
    required(schema).any(|required| required == name)
}

/// The `T` of `"type": T` or `"type": [T, "null"]`.
pub fn type_of(schema: &Value) -> Option<&str> {
    match &schema["type"] {
        Value::Array(names) => names
            .iter()
            .filter_map(Value::as_str)
            .find(|name| *name != "null"),
        name => name.as_str(),
    }
}

pub fn allows_null(schema: &Value) -> bool {
    match &schema["type"] {
        Value::Array(names) => names.iter().any(|name| name == "null"),
        name => name == "null",
    }
}

pub fn is_scalar(schema: &Value) -> bool {
    match type_of(schema) {
        Some(name) => matches!(name, "string" | "number" | "integer" | "boolean"),
        None => alternatives(schema).all(|branch| is_scalar(branch) || branch["type"] == "null"),
    }
}

/// The branches of `oneOf` and `anyOf`.
pub fn alternatives(schema: &Value) -> impl Iterator<Item = &Value> {
    ["oneOf", "anyOf"]
        .into_iter()
        .filter_map(|keyword| schema[keyword].as_array())
        .flatten()
}

/// Moves some properties out of an object schema, and gives the schema of an object that has them.
pub fn take_properties<'a>(schema: &mut Value, names: impl Iterator<Item = &'a str>) -> Value {
    let mut taken = Map::new();
    for name in names {
        let declared = schema.get_mut("properties").and_then(Value::as_object_mut);
        taken.extend(declared.and_then(|it| it.shift_remove_entry(name)));
        if let Some(Value::Array(required)) = schema.get_mut("required") {
            required.retain(|it| it != name);
        }
    }
    json!({"type": "object", "properties": taken})
}

/// `schema` without the rules that demand a property, for arguments that may be incomplete.
pub fn relaxed(schema: &Value) -> Value {
    let mut kept = Map::new();
    for (keyword, rule) in schema.as_object().into_iter().flatten() {
        let (keyword, rule) = match keyword.as_str() {
            "required" | "minProperties" => continue,
            "items" => ("items", relaxed(rule)),
            "properties" => {
                let each = properties(schema).map(|(name, property)| (name, relaxed(property)));
                ("properties", each.collect())
            }
            // With nothing required, several branches fit at once.
            "oneOf" | "anyOf" => {
                let branches = rule.as_array().into_iter().flatten();
                ("anyOf", branches.map(relaxed).collect())
            }
            // Such a rule may hold only because a property was left out.
            "not" if rule.get("required").is_none() && rule.get("properties").is_some() => continue,
            other => (other, rule.clone()),
        };
        kept.insert(keyword.to_owned(), rule);
    }
    Value::Object(kept)
}
