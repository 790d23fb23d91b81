//! The headers that repeat parts of a request's body, so that a gateway need not parse it.

use std::collections::BTreeMap;

use base64::Engine;
use base64::engine::general_purpose::STANDARD as BASE64;
use http::{HeaderMap, HeaderName, HeaderValue};
use serde_json::Value;

use crate::document::{member_pointer, scalar_text};
use crate::schema;

const ANNOTATION: &str = "x-mcp-header";
const ENCODED: (&str, &str) = ("=?base64?", "?=");

/// For each `NAME` of `Mcp-Param-NAME`, the JSON pointer of the input that it repeats.
pub type ParameterHeaders = BTreeMap<String, String>;

/// What a tool's own input schema asks for. The error completes the sentence "it …".
pub fn parameter_headers(input: &Value) -> Result<ParameterHeaders, &'static str> {
    const MISUSED: &str = "misuses x-mcp-header, which takes a distinct header name on a string, \
        integer or boolean property";

    let mut headers = ParameterHeaders::new();
    let mut pending = vec![(String::new(), input)];
    while let Some((pointer, described)) = pending.pop() {
        let inner = schema::properties(described);
        pending.extend(inner.map(|(name, it)| (member_pointer(&pointer, name), it)));
        let Some(name) = described.get(ANNOTATION) else {
            continue;
        };
        let name = name.as_str().filter(|it| is_header_token(it));
        let name = name.ok_or(MISUSED)?;
        let kind = described["type"].as_str();
        if !matches!(kind, Some("string" | "integer" | "boolean"))
            || headers.keys().any(|it| it.eq_ignore_ascii_case(name))
        {
            return Err(MISUSED);
        }
        headers.insert(name.to_owned(), pointer);
    }
    match count_annotations(input) == headers.len() {
        true => Ok(headers),
        false => Err(MISUSED),
    }
}

/// Those that no chain of `properties` reaches count too.
fn count_annotations(value: &Value) -> usize {
    match value {
        Value::Array(items) => items.iter().map(count_annotations).sum(),
        Value::Object(members) => {
            let own = members.get(ANNOTATION).is_some_and(Value::is_string);
            usize::from(own) + members.values().map(count_annotations).sum::<usize>()
        }
        _ => 0,
    }
}

pub fn is_header_token(name: &str) -> bool {
    const MAX_BYTES: usize = 128;

    name.len() <= MAX_BYTES && HeaderName::try_from(name).is_ok()
}

/// `rmcp` derives these headers only from a listing on the same connection, and a turn never lists.
pub fn repeat_in_headers(inputs: &Value, parameters: &ParameterHeaders) -> HeaderMap {
    let header = |(name, pointer): (&String, &String)| {
        let name = HeaderName::try_from(format!("mcp-param-{name}")).ok()?;
        Some((name, encode(&scalar_text(inputs.pointer(pointer)?)?)))
    };
    parameters.iter().filter_map(header).collect()
}

/// Any text as a header's value. What HTTP would refuse or alter travels in Base64.
fn encode(text: &str) -> HeaderValue {
    let (opening, closing) = ENCODED;
    let is_plain = text.bytes().all(|byte| matches!(byte, b' '..=b'~'))
        && text.trim() == text
        && !(text.starts_with(opening) && text.ends_with(closing));
    let written = match is_plain {
        true => text.to_owned(),
        false => [opening, &BASE64.encode(text), closing].concat(),
    };
    let mut value = HeaderValue::try_from(written).expect("it is printable ASCII");
    value.set_sensitive(true);
    value
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_value_cannot_leave_its_header() {
        assert_eq!(encode("eu west"), "eu west");
        assert_eq!(encode("a\r\nb: 1"), "=?base64?YQ0KYjogMQ==?=");
        assert_eq!(encode(" ñ"), "=?base64?IMOx?=");
        assert_ne!(encode("=?base64?YQ==?="), "=?base64?YQ==?=");
    }

    #[test]
    fn only_a_scalar_that_properties_lead_to_may_be_a_header() {
        let marked = |kind: &str, name: &str| json!({"type": kind, "x-mcp-header": name});
        let nested =
            json!({"properties": {"at": {"properties": {"a/b": marked("string", "Zone")}}}});
        let expected = [("Zone".into(), "/at/a~1b".into())];
        assert_eq!(parameter_headers(&nested), Ok(expected.into()));
        for properties in [
            json!({"a": marked("number", "A")}),
            json!({"a": marked("string", "A B")}),
            json!({"a": marked("string", "A"), "b": marked("string", "a")}),
            json!({"a": {"items": marked("string", "A")}}),
        ] {
            let input = json!({"properties": properties});
            assert!(parameter_headers(&input).is_err(), "{input}");
        }
    }
}
