//! What an MCP server's tools, results and refusals mean for a capability. The protocol is `rmcp`'s.

mod headers;
mod pin;
pub mod refusal;
mod result;

use serde_json::Value;

pub use headers::{ParameterHeaders, is_header_token, parameter_headers, repeat_in_headers};
pub use pin::check_pin;
pub(crate) use result::value_of;

pub const MAX_TOOL_NAME_CHARACTERS: usize = 128;

/// What a server says of itself and of its tools.
#[derive(Debug, Default)]
pub struct Listing {
    pub server_name: Option<String>,
    pub tools: Vec<Value>,
}

/// A tool that does not say is taken to change data.
pub fn is_read_only(tool: &Value) -> bool {
    tool["annotations"]["readOnlyHint"] == true
}

/// Whether a tool's schema may have properties beyond those that it lists itself.
pub fn is_composed(schema: &Value) -> bool {
    let keywords = ["$ref", "allOf", "anyOf", "oneOf"];
    keywords.iter().any(|it| schema.get(it).is_some())
}
