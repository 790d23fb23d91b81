//! The one output schema that a `host_interaction` capability may have.

use std::sync::LazyLock;

use serde_json::{Map, Value, json};

use crate::document::{Node, whole_number};

static CANONICAL: LazyLock<Value> = LazyLock::new(|| {
    let text = |max_length: u32| json!({"type": "string", "maxLength": max_length});
    let list = |item: Value| json!({"type": "array", "maxItems": 8, "items": item});
    let field = all_required([("label", text(80)), ("value", text(500))]);
    let preview = all_required([("title", text(120)), ("fields", list(field))]);
    let option = all_required([("option_ref", text(512)), ("label", text(200))]);
    let statuses = ["confirmation_required", "selection_required", "not_found"];
    let mut schema = all_required([
        (
            "status",
            json!({"type": "string", "maxLength": 21, "enum": statuses}),
        ),
        (
            "confirmation",
            all_required([
                ("operation", text(64)),
                ("operation_ref", text(512)),
                ("expires_at", text(35)),
                ("preview", preview),
            ]),
        ),
        (
            "selection",
            all_required([
                ("operation", text(64)),
                ("selection_ref", text(512)),
                ("expires_at", text(35)),
                ("options", list(option)),
            ]),
        ),
    ]);
    schema["required"] = json!(["status"]);
    schema
});

fn all_required<const N: usize>(properties: [(&str, Value); N]) -> Value {
    let required = properties.each_ref().map(|(name, _)| *name).to_vec();
    let properties: Map<_, _> = properties
        .map(|(name, schema)| (name.into(), schema))
        .into_iter()
        .collect();
    json!({
        "type": "object",
        "additionalProperties": false,
        "required": required,
        "properties": properties,
    })
}

pub fn canonical_output_schema() -> &'static Value {
    &CANONICAL
}

/// Records each place where `schema` is wider than, or differs in structure from, the canonical one.
/// Keywords that the canonical schema lacks can only tighten it, so they pass.
pub fn check_output_schema(schema: &Node<'_>) {
    compare(schema, &CANONICAL);
}

fn compare(schema: &Node<'_>, canonical: &Value) -> Option<()> {
    let given = schema.object()?;
    for (keyword, expected) in canonical.as_object()? {
        let Some(rule) = given.optional(keyword) else {
            given.missing(
                keyword,
                format!("is required for \"host_interaction\": {expected}"),
            );
            continue;
        };
        match keyword.as_str() {
            "properties" => _ = compare_properties(&rule, expected),
            "items" => _ = compare(&rule, expected),
            "maxLength" | "maxItems" if whole_number(rule.value) <= expected.as_u64() => {}
            "maxLength" | "maxItems" => {
                rule.fault(format!(
                    "must be at most {expected} for \"host_interaction\""
                ));
            }
            _ if is_same_in_any_order(rule.value, expected) => {}
            _ => rule.fault(format!("must be {expected} for \"host_interaction\"")),
        }
    }
    Some(())
}

fn compare_properties(properties: &Node<'_>, canonical: &Value) -> Option<()> {
    let given = properties.object()?;
    for (name, property) in given.members() {
        match canonical.get(name) {
            Some(expected) => _ = compare(&property, expected),
            None => {
                property.fault("is not part of the canonical host-interaction schema; remove it")
            }
        }
    }
    let expected = canonical.as_object()?.keys();
    for name in expected.filter(|name| given.optional(name).is_none()) {
        given.missing(
            name,
            "is required: copy the canonical host-interaction schema",
        );
    }
    Some(())
}

fn is_same_in_any_order(given: &Value, expected: &Value) -> bool {
    match (given.as_array(), expected.as_array()) {
        (Some(given), Some(expected)) => {
            given.len() == expected.len() && expected.iter().all(|item| given.contains(item))
        }
        _ => given == expected,
    }
}
