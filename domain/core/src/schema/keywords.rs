//! What each supported keyword may hold, and what to write in place of the others.

use std::collections::HashSet;

use serde_json::Value;

use super::Validator;
use crate::document::{Fields, Node, nearest};

const MAX_DESCRIPTION_CHARACTERS: usize = 2_000;
const TYPES: [&str; 7] = [
    "string", "number", "integer", "boolean", "object", "array", "null",
];
pub const KEYWORDS: [&str; 32] = [
    "type",
    "properties",
    "required",
    "additionalProperties",
    "items",
    "enum",
    "const",
    "format",
    "title",
    "description",
    "default",
    "minLength",
    "maxLength",
    "minItems",
    "maxItems",
    "minProperties",
    "maxProperties",
    "minimum",
    "maximum",
    "exclusiveMinimum",
    "exclusiveMaximum",
    "oneOf",
    "anyOf",
    "not",
    "pattern",
    "x-unit",
    "x-currency",
    "x-labels",
    "x-enum-labels",
    "x-model-chooses",
    "x-own-text",
    "x-separator",
];
const BOUND_PAIRS: [(&str, &str); 4] = [
    ("minLength", "maxLength"),
    ("minItems", "maxItems"),
    ("minProperties", "maxProperties"),
    ("minimum", "maximum"),
];

/// The keywords that hold no schema and depend on no other keyword.
pub fn check_plain_keyword(keyword: &str, rule: &Node<'_>) {
    match keyword {
        "additionalProperties" if rule.value == false => {}
        "additionalProperties" => rule.fault("must be false; declare each property"),
        "enum" => _ = rule.list(1..=usize::MAX),
        "format" | "title" | "description" => {
            if rule.value != "" {
                rule.text(MAX_DESCRIPTION_CHARACTERS);
            }
        }
        "minLength" | "maxLength" | "minItems" | "maxItems" | "minProperties" | "maxProperties" => {
            rule.integer(0..=u64::from(u32::MAX));
        }
        "minimum" | "maximum" | "exclusiveMinimum" | "exclusiveMaximum" => {
            rule.or_fault(rule.value.as_number(), "must be a number");
        }
        "$ref" | "$defs" | "definitions" => {
            rule.fault("is not supported; write the referenced schema in place");
        }
        "allOf" => rule.fault("is not supported; merge its parts into one schema"),
        "nullable" => rule.fault("is not supported; write \"type\": [\"string\", \"null\"]"),
        unknown => rule.fault(match nearest(unknown, &KEYWORDS) {
            Some(meant) => format!("is not a supported keyword; did you mean \"{meant}\"?"),
            None => "is not a supported keyword; remove it".to_owned(),
        }),
    }
}

pub fn check_type(rule: &Node<'_>) {
    let is_type = |name: &Value| name.as_str().is_some_and(|name| TYPES.contains(&name));
    let is_valid = match rule.value.as_array().map(Vec::as_slice) {
        Some([only]) => is_type(only),
        Some([a, b]) => is_type(a) && is_type(b) && (a == "null") != (b == "null"),
        Some(_) => false,
        None => is_type(rule.value),
    };
    if !is_valid {
        rule.fault(format!(
            "must be one of {}, or [that, \"null\"]",
            TYPES.join(", ")
        ));
    }
}

pub fn check_required(rule: &Node<'_>, declaring: &Value) {
    if rule.value.is_boolean() {
        return rule.fault("must be an array of names, on the object that holds the property");
    }
    let mut seen = HashSet::new();
    for item in rule.list(0..=usize::MAX).unwrap_or_default() {
        match item.string() {
            Some(name) if super::property(declaring, name).is_none() => {
                item.fault("names a property that \"properties\" does not declare");
            }
            Some(name) if !seen.insert(name) => item.fault("is listed twice"),
            _ => {}
        }
    }
}

pub fn check_pattern(rule: &Node<'_>, among: usize) {
    if rule.string().is_some() && !Validator::runs_pattern(rule.value, among) {
        rule.fault("must be a short regular expression with no look-around or back-reference");
    }
}

pub fn check_bound_order(schema: &Fields<'_>) {
    for (lower, upper) in BOUND_PAIRS {
        let bound = |keyword| schema.node.value[keyword].as_f64();
        let pair = bound(lower).zip(bound(upper));
        if pair.is_some_and(|(least, most)| least > most) {
            schema.missing(lower, format!("must not be greater than \"{upper}\""));
        }
    }
}
