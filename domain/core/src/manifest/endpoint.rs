//! The fields that say how a capability is called: URL, authentication, headers, timeout and
//! retries.

use std::collections::HashSet;
use std::ops::RangeInclusive;

use serde_json::Value;
use url::Url;

use super::json_schema::required;
use super::read_label;
use crate::capability::{AuthType, Destinations, Method, Segment};
use crate::document::{Fields, Node, member_pointer};
use crate::redaction::{holds_token, is_secret_name};
use crate::schema;

const MAX_URL_CHARACTERS: usize = 2_048;
const MAX_HEADERS: usize = 32;
const MAX_HEADER_CHARACTERS: usize = 1_024;
const TIMEOUT_MS: RangeInclusive<u64> = 100..=30_000;
const RETRY_COUNT: RangeInclusive<u64> = 0..=3;
const USE_THE_VAULT: &str = "store it with PUT /v1/capability-credentials and name it in \"auth\"";

/// Headers that Forgium sets, or that would change where or how the request travels.
const RESERVED_HEADERS: [&str; 18] = [
    "accept-encoding",
    "connection",
    "content-encoding",
    "content-length",
    "cookie",
    "expect",
    "forwarded",
    "host",
    "keep-alive",
    "set-cookie",
    "te",
    "traceparent",
    "tracestate",
    "trailer",
    "transfer-encoding",
    "upgrade",
    "x-http-method-override",
    "x-method-override",
];
const RESERVED_HEADER_PREFIXES: [&str; 3] = ["forgium-", "proxy-", "x-forwarded-"];

pub fn check(
    capability: &Fields<'_>,
    method: Option<Method>,
    input: Option<&Value>,
    destinations: &Destinations,
) {
    if let Some(url) = required(capability, "url") {
        check_url(&url, input, destinations);
    }
    if let (Some(Method::Get), Some(input)) = (method, input) {
        check_fits_a_query(capability, input);
    }
    let auth_header = required(capability, "auth").and_then(|auth| check_auth(&auth));
    let headers = capability.optional("safe_headers");
    if let Some(headers) = headers.and_then(|node| node.object()) {
        check_headers(&headers, auth_header);
    }
    required(capability, "timeout_ms").and_then(|node| node.integer(TIMEOUT_MS));
    required(capability, "retry_count").and_then(|node| node.integer(RETRY_COUNT));
}

fn check_url(node: &Node<'_>, input: Option<&Value>, destinations: &Destinations) {
    let Some(written) = node.text(MAX_URL_CHARACTERS) else {
        return;
    };
    let is_exact = !written.contains(|c: char| c.is_whitespace() || c.is_control() || c == '\\');
    let parsed = Url::parse(written).ok();
    let Some(url) = parsed.filter(|_| is_exact && written.contains("://")) else {
        return node
            .fault("must be an absolute URL without spaces, such as https://api.acme.com/v1");
    };
    if let Err(objection) = destinations.judge(&url) {
        node.fault(objection);
    }
    if url.fragment().is_some() {
        node.fault("must not have a #fragment, which is never sent");
    }
    let has_login = !url.username().is_empty() || url.password().is_some();
    let has_secret_parameter = url.query_pairs().any(|(name, _)| is_secret_name(&name));
    if has_login || has_secret_parameter || holds_token(written) {
        node.fault(format!("must not hold a secret; {USE_THE_VAULT}"));
    }
    check_placeholders(node, written, input);
}

fn check_placeholders(node: &Node<'_>, written: &str, input: Option<&Value>) {
    // A URL split at "/" starts with the scheme, an empty piece and the host.
    const PIECES_BEFORE_THE_PATH: usize = 3;

    let (path, query) = written.split_once('?').unwrap_or((written, ""));
    let has_brace = |text: &str| text.contains(['{', '}']);
    let mut is_misplaced = has_brace(query);
    for (index, segment) in path.split('/').enumerate() {
        match Segment::parse(segment).filter(|_| index >= PIECES_BEFORE_THE_PATH) {
            _ if matches!(segment, "." | "..") => {
                node.fault("must not have \".\" or \"..\" segments")
            }
            Some(parsed) => {
                for (_, field) in parsed.fields {
                    if input.is_some_and(|input| !is_required_scalar(input, field)) {
                        node.fault(format!(
                            "uses {{{field}}}, which must be a required string, number or \
                             boolean of input_schema"
                        ));
                    }
                }
            }
            None => is_misplaced |= has_brace(segment),
        }
    }
    if is_misplaced {
        node.fault(
            "may use {field} only in its path, and with text between two of them, as in \
             /people/{id}.{format}",
        );
    }
}

fn is_required_scalar(input: &Value, field: &str) -> bool {
    let fits = |property| schema::is_scalar(property) && !schema::allows_null(property);
    schema::is_required(input, field) && schema::property(input, field).is_some_and(fits)
}

fn check_fits_a_query(capability: &Fields<'_>, input: &Value) {
    for (name, property) in schema::properties(input) {
        let sent = match schema::type_of(property) {
            Some("array") => &property["items"],
            _ => property,
        };
        if !schema::is_scalar(sent) {
            capability.node.fault_below(
                &member_pointer("/input_schema/properties", name),
                "cannot travel in a query string; use scalars or arrays of them, or POST",
            );
        }
    }
}

/// Gives the header that will carry an API key.
fn check_auth<'a>(node: &Node<'a>) -> Option<&'a str> {
    let auth = node.closed_object(&["type", "credential_ref", "header"])?;
    if node.value["type"] == "none" {
        node.fault_below(
            "/type",
            "must be \"bearer\" or \"api_key\": every endpoint needs a token",
        );
        return None;
    }
    let kind = auth.required("type").and_then(|kind| kind.choice());
    if let Some(reference) = auth.required("credential_ref")
        && read_label(&reference).is_some_and(holds_token)
    {
        reference.fault(format!(
            "must be a name, not the secret itself; {USE_THE_VAULT}"
        ));
    }
    match kind? {
        AuthType::Bearer if node.value.get("header").is_some_and(|name| !name.is_null()) => {
            node.fault_below("/header", "is only for \"api_key\"; remove it");
            None
        }
        AuthType::Bearer => None,
        AuthType::ApiKey => {
            let header = auth.required("header")?;
            let name = header.string()?;
            check_header_name(&header, name);
            if ["accept", "content-type"].contains(&name.to_ascii_lowercase().as_str()) {
                header.fault("describes the body; use a header such as X-API-Key");
            }
            Some(name)
        }
    }
}

pub const HEADER_VALUE_RULE: &str = "must be printable ASCII on one line";

pub fn is_header_value(text: &str) -> bool {
    text.bytes().all(|byte| matches!(byte, b' '..=b'~'))
}

fn check_headers(headers: &Fields<'_>, auth_header: Option<&str>) {
    if headers.members().count() > MAX_HEADERS {
        return headers
            .node
            .fault(format!("must have at most {MAX_HEADERS} headers"));
    }
    let mut seen = HashSet::new();
    for (name, node) in headers.members() {
        check_header_name(&node, name);
        let value = node.text(MAX_HEADER_CHARACTERS).unwrap_or_default();
        let carries_the_key = auth_header.is_some_and(|header| header.eq_ignore_ascii_case(name));
        if carries_the_key || is_secret_name(name) || holds_token(value) {
            node.fault(format!("must not carry a credential; {USE_THE_VAULT}"));
        } else if !is_header_value(value) {
            node.fault(HEADER_VALUE_RULE);
        } else if !seen.insert(name.to_ascii_lowercase()) {
            node.fault("is set twice; header names ignore case");
        }
    }
}

fn check_header_name(node: &Node<'_>, name: &str) {
    let lower = name.to_ascii_lowercase();
    let mut prefixes = RESERVED_HEADER_PREFIXES.iter();
    let has_reserved_prefix = prefixes.any(|prefix| lower.starts_with(prefix));
    let is_allowed = |byte: u8| byte.is_ascii_alphanumeric() || b"-_.".contains(&byte);
    if name.is_empty() || name.len() > MAX_HEADER_CHARACTERS || !name.bytes().all(is_allowed) {
        node.fault("is not a header name; use letters, digits and \"-\"");
    } else if RESERVED_HEADERS.contains(&lower.as_str()) || has_reserved_prefix {
        node.fault("is a header that a capability may not set; remove it");
    }
}
