//! Whether a server's tool is still the one that a capability pinned.
//!
//! Only a contract test asks. A turn goes by the pinned definition, so nothing that a server later
//! says of a tool reaches a model.

use serde_json::Value;

use super::{is_composed, is_read_only, parameter_headers};
use crate::capability::{Definition, Failure, FailureReason};
use crate::document::{Fault, member_pointer};
use crate::schema;

const GONE: &str = "is not among the server's tools";
const MAY_WRITE: &str = "is not marked read-only by the server; if it changes nothing, set \
    \"mcp_assume_read_only\": true";

/// `tool` is the server's entry under the pinned name. The faults point into the capability.
pub fn check_pin(definition: &Definition, tool: Option<&Value>) -> Result<(), Failure> {
    let faults = match tool {
        None => vec![Fault::new("/mcp_tool", GONE)],
        Some(tool) if !is_read_only(tool) && !definition.mcp_assume_read_only => {
            vec![Fault::new("/mcp_tool", MAY_WRITE)]
        }
        Some(tool) => input_faults(definition, &tool["inputSchema"]),
    };
    let Some(first) = faults.first() else {
        return Ok(());
    };
    let detail =
        format!("The server's tool differs from the pinned one, and was not called: {first}.");
    Err(Failure {
        faults,
        ..Failure::new(FailureReason::ToolChanged, detail)
    })
}

/// A server ignores an input that it has dropped, so a filter or a bound user would stop applying
/// without any error.
fn input_faults(definition: &Definition, live: &Value) -> Vec<Fault> {
    let at = |name| member_pointer("/input_schema/properties", name);
    let mut faults = Vec::new();
    for (name, pinned) in definition
        .input_schemas()
        .into_iter()
        .flat_map(schema::properties)
    {
        match schema::property(live, name) {
            None if is_composed(live) => {}
            None => faults.push(Fault::new(at(name), "is not an input of the tool")),
            Some(now) if !takes(now, pinned) => {
                faults.push(Fault::new(at(name), "has another type in the tool"));
            }
            Some(_) => {}
        }
    }
    let is_always_sent = |name: &&str| {
        schema::is_required(&definition.input_schema, name)
            || definition.bound_inputs.contains_key(*name)
    };
    for name in schema::required(live).filter(|name| !is_always_sent(name)) {
        faults.push(Fault::new(at(name), "is required by the tool"));
    }
    let schemas = definition.input_schemas();
    let is_pinned = |pointer| {
        schemas
            .iter()
            .any(|it| schema::property_at(it, pointer).is_some())
    };
    let wanted = parameter_headers(live).unwrap_or_default();
    let mut sendable = wanted
        .iter()
        .filter(|(_, pointer)| is_pinned(pointer.as_str()));
    if sendable.any(|(name, pointer)| definition.mcp_headers.get(name) != Some(pointer)) {
        faults.push(Fault::new(
            "/mcp_headers",
            "lacks a header that the tool asks for",
        ));
    }
    faults
}

/// Only types that both state plainly are compared.
fn takes(live: &Value, pinned: &Value) -> bool {
    match (live["type"].as_str(), schema::type_of(pinned)) {
        (Some("number"), Some("integer")) | (None, _) | (_, None) => true,
        (now, before) => now == before,
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::fixtures::{definition, object};

    #[test]
    fn a_change_that_would_alter_a_call_is_a_fault_and_any_other_is_none() {
        let text = json!({"type": "string", "maxLength": 9});
        let pinned = definition(json!({
            "mcp_tool": "find",
            "input_schema": object(json!({"q": text, "user": text}), &[]),
            "bound_inputs": {"user": "user_id"},
        }));
        let faults = |properties: Value, required: &[&str]| {
            let input = object(properties, required);
            let tool = json!({"inputSchema": input, "annotations": {"readOnlyHint": true}});
            let faults = check_pin(&pinned, Some(&tool)).err().map(|it| it.faults);
            Vec::from_iter(faults.into_iter().flatten().map(|it| it.pointer))
        };
        let [q, user] = ["q", "user"].map(|it| [format!("/input_schema/properties/{it}")]);
        assert!(faults(json!({"q": text, "user": text, "new": text}), &["user"]).is_empty());
        assert_eq!(faults(json!({"q": text}), &[]), user);
        assert_eq!(faults(json!({"q": text, "user": text}), &["q"]), q);
        assert_eq!(
            faults(json!({"q": {"type": "array"}, "user": text}), &[]),
            q
        );
        let routed = json!({"type": "string", "x-mcp-header": "Q"});
        assert_eq!(
            faults(json!({"q": routed, "user": text}), &[]),
            ["/mcp_headers"]
        );
    }
}
