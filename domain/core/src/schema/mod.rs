//! The bounded subset of JSON Schema that capabilities use.

pub mod annotations;
mod bounds;
mod keywords;
pub mod leeway;
mod sanitise;
#[cfg(test)]
mod tests;
mod validator;

use serde_json::{Map, Value};

pub use bounds::{Dialect, MAX_DEPTH, check};
#[cfg(test)]
pub use keywords::KEYWORDS;
pub use sanitise::{Sanitised, sanitise};
pub use validator::Validator;
use validator::count_patterns;

/// The declared properties of an object schema, in their order.
pub fn properties(schema: &Value) -> impl Iterator<Item = (&str, &Value)> {
    let declared = schema["properties"].as_object().into_iter().flatten();
    declared.map(|(name, property)| (name.as_str(), property))
}

pub fn property<'a>(schema: &'a Value, name: &str) -> Option<&'a Value> {
    schema["properties"].get(name)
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
