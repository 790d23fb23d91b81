//! The rules for inputs that code fills in from the user's identity.

use serde_json::Value;

use crate::document::{Fields, Node};
use crate::identity::{MAX_ATTRIBUTES, Source};
use crate::schema;

/// Gives the input schema as engines see it, without the bound inputs.
pub(super) fn check(capability: &Fields<'_>, input: Option<&Value>) -> Option<Value> {
    let mut offered = input.cloned();
    let bound = capability.optional("bound_inputs");
    let Some(bound) = bound.and_then(|node| node.object()) else {
        return offered;
    };
    if bound.members().count() > MAX_ATTRIBUTES {
        bound
            .node
            .fault(format!("must have at most {MAX_ATTRIBUTES} inputs"));
    }
    for (name, node) in bound.members() {
        node.parsed::<Source>();
        input.inspect(|input| check_property(&node, name, input));
    }
    schema::take_properties(offered.as_mut()?, bound.members().map(|(name, _)| name));
    offered
}

fn check_property(node: &Node<'_>, name: &str, input: &Value) {
    let type_name = schema::property(input, name).map(schema::type_of);
    match type_name {
        None => node.fault("is not a property of input_schema; declare it there too"),
        Some(Some("string" | "integer" | "number" | "boolean")) => {}
        Some(_) => node.fault("must be a string, a number or a boolean in input_schema"),
    }
    if is_in_a_rule(input, name) {
        node.fault("is always sent, so \"oneOf\", \"anyOf\" and \"not\" must not name it");
    }
}

fn is_in_a_rule(schema: &Value, name: &str) -> bool {
    let mut rules = schema::alternatives(schema).chain(schema.get("not"));
    rules.any(|rule| {
        schema::is_required(rule, name)
            || schema::property(rule, name).is_some()
            || is_in_a_rule(rule, name)
    })
}
