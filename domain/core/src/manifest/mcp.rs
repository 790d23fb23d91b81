//! The rules for a capability that is a tool of an MCP server.

use serde_json::Value;

use crate::capability::Method;
use crate::document::{Fields, Node};
use crate::mcp::{MAX_TOOL_NAME_CHARACTERS, is_header_token};
use crate::schema;

const MAX_HEADERS: usize = 32;

pub(super) fn check(capability: &Fields<'_>, method: Option<Method>, input: Option<&Value>) {
    let headers = capability.optional("mcp_headers");
    let assumption = capability.optional("mcp_assume_read_only");
    headers.as_ref().inspect(|it| check_headers(it, input));
    assumption.as_ref().and_then(Node::boolean);
    let Some(tool) = capability.optional("mcp_tool") else {
        let is_set = |node: &&Node<'_>| node.value == true || !node.children().is_empty();
        for node in headers.iter().chain(&assumption).filter(is_set) {
            node.fault("is only for a capability with \"mcp_tool\"");
        }
        return;
    };
    tool.text(MAX_TOOL_NAME_CHARACTERS);
    if method == Some(Method::Get) {
        capability
            .node
            .fault_below("/method", "must be \"POST\" for an MCP tool");
    }
    let url = capability.node.value["url"].as_str().unwrap_or_default();
    if url.contains('{') {
        let why = "must have no {field} for an MCP tool, whose inputs all travel as arguments";
        capability.node.fault_below("/url", why);
    }
    let own_headers = ["safe_headers", "bound_headers"].map(|it| capability.optional(it));
    for headers in own_headers
        .iter()
        .flatten()
        .filter(|it| it.value.is_object())
    {
        headers.object().inspect(check_none_is_the_protocols);
    }
}

fn check_headers(node: &Node<'_>, input: Option<&Value>) {
    let Some(headers) = node.object() else {
        return;
    };
    if headers.members().count() > MAX_HEADERS {
        return node.fault(format!("must have at most {MAX_HEADERS} headers"));
    }
    for (name, pointer) in headers.members() {
        let leads_to_a_scalar = |input| {
            let written = pointer.value.as_str().filter(|it| it.starts_with('/'));
            let found = written.and_then(|it| schema::property_at(input, it));
            found.is_some_and(schema::is_scalar)
        };
        if !is_header_token(name) {
            pointer.fault("is not a header name; use letters, digits and \"-\"");
        } else if !input.is_none_or(leads_to_a_scalar) {
            pointer.fault("must point to a string, number or boolean input, as in \"/region\"");
        }
    }
}

/// A fixed `Mcp-Session-Id` would put every user in one session.
fn check_none_is_the_protocols(headers: &Fields<'_>) {
    for (name, node) in headers.members() {
        if name.to_ascii_lowercase().starts_with("mcp-") {
            node.fault("is a header that Forgium sets for an MCP tool; remove it");
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use crate::capability::Destinations;
    use crate::fixtures::document;
    use crate::manifest::Manifest;

    #[test]
    fn a_tool_is_posted_to_one_url_with_the_protocols_own_headers() {
        for (changes, expected) in [
            (
                json!({"mcp_tool": "a.b-c", "mcp_headers": {"Name": "/name"}}),
                None,
            ),
            (json!({"mcp_tool": "a", "method": "GET"}), Some("/method")),
            (
                json!({"mcp_tool": "a", "url": "https://a.io/{name}"}),
                Some("/url"),
            ),
            (
                json!({"mcp_tool": "a", "mcp_headers": {"A": "/other"}}),
                Some("/mcp_headers/A"),
            ),
            (
                json!({"mcp_tool": "a", "bound_headers": {"Mcp-Name": "user_id"}}),
                Some("/bound_headers/Mcp-Name"),
            ),
            (
                json!({"mcp_assume_read_only": true}),
                Some("/mcp_assume_read_only"),
            ),
        ] {
            let single = json!({"domain": "d", "capability": document(changes)});
            let invalid = Manifest::read_single(&single, &Destinations::default()).err();
            let found = invalid.map(|it| it.faults[0].pointer.replace("/capability", ""));
            assert_eq!(found.as_deref(), expected, "{single}");
        }
    }
}
