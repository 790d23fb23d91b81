//! The output schema that a live reply calls for. It takes names, types and sizes from the reply,
//! and never a value.

use serde_json::{Map, Value, json};

use super::secrets::{Holds, is_secret_field};
use super::{MAX_DEPTH, Validator, allows_null, is_free_form, map_values, type_of};
use crate::document::whole_number;
use crate::redaction::holds_token;

const SMALLEST_BOUND: u64 = 256;
/// A reply of another shape is described only this far, since it may be a map of the host's data.
const MAX_NEW_PROPERTIES: usize = 50;
const ANNOTATIONS: [&str; 3] = ["title", "description", "x-labels"];
const RULES_ON_VALUES: [&str; 7] = [
    "enum",
    "const",
    "minLength",
    "minimum",
    "maximum",
    "exclusiveMinimum",
    "exclusiveMaximum",
];

/// `schema`, changed as little as it must be for `reply` to fit.
pub fn refit(schema: &Value, reply: &Value) -> Value {
    let mut schema = schema.clone();
    widen(&mut schema, &[reply], MAX_DEPTH);
    schema
}

/// `found` has the value at this place from every row.
fn widen(schema: &mut Value, found: &[&Value], levels: usize) {
    if is_free_form(schema) {
        return;
    }
    let mut present = Vec::from_iter(found.iter().copied().filter(|it| !it.is_null()));
    let is_nullable = allows_null(schema) || present.len() < found.len();
    let name = common_type(type_of(schema), &present);
    if type_of(schema) != Some(name) {
        *schema = blank(name, schema);
    }
    if is_nullable && !allows_null(schema) {
        schema["type"] = json!([name, "null"]);
    }
    present.retain(|it| is_of_type(it, name));
    match name {
        "object" if map_values(schema).is_some() => {
            let maps = present.iter().filter_map(|it| it.as_object());
            raise(schema, "maxProperties", maps.clone().map(Map::len));
            let values = Vec::from_iter(maps.flat_map(Map::values).filter(|it| !it.is_null()));
            widen(
                &mut schema["additionalProperties"],
                &values,
                levels.saturating_sub(1),
            );
        }
        "object" => widen_object(schema, &present, levels),
        "array" => {
            let lists = present.iter().filter_map(|it| it.as_array());
            raise(schema, "maxItems", lists.clone().map(Vec::len));
            let items = Vec::from_iter(lists.flatten());
            widen(&mut schema["items"], &items, levels.saturating_sub(1));
        }
        _ => widen_scalar(schema, &present),
    }
}

fn widen_object(schema: &mut Value, objects: &[&Value], levels: usize) {
    if let Some(Value::Array(required)) = schema.get_mut("required") {
        let has =
            |object: &Value, name: &Value| name.as_str().is_some_and(|it| !object[it].is_null());
        required.retain(|name| objects.iter().all(|object| has(object, name)));
    }
    let Some(Value::Object(declared)) = schema.get_mut("properties") else {
        return;
    };
    let names = objects
        .iter()
        .filter_map(|it| it.as_object())
        .flat_map(Map::keys);
    if levels > 1 && !names.clone().any(|name| declared.contains_key(name)) {
        let harmless =
            names.filter(|name| !is_secret_field(name, Holds::Text) && !holds_token(name));
        for name in harmless.take(MAX_NEW_PROPERTIES) {
            declared.insert(name.clone(), json!({}));
        }
    }
    for (name, property) in declared {
        // A null in an optional property is dropped from a reply, so it calls for no change.
        let members = objects
            .iter()
            .map(|it| &it[name])
            .filter(|it| !it.is_null());
        widen(property, &Vec::from_iter(members), levels.saturating_sub(1));
    }
}

fn widen_scalar(schema: &mut Value, values: &[&Value]) {
    let lengths = values.iter().filter_map(|it| it.as_str());
    raise(schema, "maxLength", lengths.map(|it| it.chars().count()));
    let Some(keywords) = schema.as_object_mut() else {
        return;
    };
    keywords.retain(|keyword, rule| {
        let is_kept_by_all = || {
            let validator = Validator::for_output(&json!({keyword.as_str(): rule}));
            validator.is_ok_and(|it| values.iter().all(|value| it.is_valid(value)))
        };
        !RULES_ON_VALUES.contains(&keyword.as_str()) || is_kept_by_all()
    });
}

/// Leaves room to grow, which also keeps the exact size to itself.
fn raise(schema: &mut Value, bound: &str, sizes: impl Iterator<Item = usize>) {
    let largest = sizes.max().unwrap_or_default() as u64;
    if whole_number(&schema[bound]).is_some_and(|most| most < largest) {
        schema[bound] = (2 * largest).next_power_of_two().max(SMALLEST_BOUND).into();
    }
}

/// The declared type if every value has it, and otherwise the one that most of them have.
fn common_type(declared: Option<&str>, values: &[&Value]) -> &'static str {
    const TYPES: [&str; 6] = ["object", "array", "boolean", "number", "integer", "string"];

    let share = |name| values.iter().filter(|it| is_of_type(it, name)).count();
    let best = TYPES
        .into_iter()
        .max_by_key(|&it| (share(it), Some(it) == declared));
    best.unwrap_or("string")
}

fn is_of_type(value: &Value, name: &str) -> bool {
    match value {
        Value::Null => false,
        Value::Bool(_) => name == "boolean",
        Value::Number(number) => {
            let is_whole = || number.as_f64().is_some_and(|it| it.fract() == 0.0);
            name == "number" || (name == "integer" && is_whole())
        }
        Value::String(_) => name == "string",
        Value::Array(_) => name == "array",
        Value::Object(_) => name == "object",
    }
}

/// The least schema of a type, with what `old` said of the field's meaning.
fn blank(name: &str, old: &Value) -> Value {
    let mut schema = match name {
        "object" => json!({"type": name, "additionalProperties": false, "properties": {}}),
        "array" => json!({"type": name, "maxItems": SMALLEST_BOUND, "items": {}}),
        "string" => json!({"type": name, "maxLength": SMALLEST_BOUND}),
        _ => json!({"type": name}),
    };
    for keyword in ANNOTATIONS.into_iter().filter(|it| old.get(it).is_some()) {
        schema[keyword] = old[keyword].clone();
    }
    schema
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixtures::object;

    fn schema() -> Value {
        let properties = json!({
            "id": {"type": "integer"},
            "price": {"type": "number", "title": "Price"},
            "state": {"type": "string", "maxLength": 9, "enum": ["open"]},
        });
        object(properties, &["id"])
    }

    #[test]
    fn a_reply_that_fits_changes_nothing() {
        let reply = json!({"id": 1, "price": 3, "state": null, "other": "x"});
        assert_eq!(refit(&schema(), &reply), schema());
    }

    #[test]
    fn only_the_broken_rules_change_and_no_value_is_copied() {
        let reply = json!({"price": "310.50", "state": "MARKER-MARKER"});
        let mut expected = schema();
        expected["required"] = json!([]);
        expected["properties"]["price"] =
            json!({"type": "string", "maxLength": 256, "title": "Price"});
        expected["properties"]["state"] = json!({"type": "string", "maxLength": 256});
        assert_eq!(refit(&schema(), &reply), expected);
    }

    #[test]
    fn a_reply_of_another_shape_is_described_without_its_secrets() {
        let refitted = refit(&schema(), &json!([{"n": 1.5, "api_key": "x"}]));
        let row = object(json!({"n": {"type": "number"}}), &[]);
        assert_eq!(
            refitted,
            json!({"type": "array", "maxItems": 256, "items": row})
        );
    }
}
