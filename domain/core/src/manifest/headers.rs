//! The rules for the headers that a capability sets: fixed ones, and those bound to the user.

use std::collections::HashSet;
use std::sync::LazyLock;

use forgium_text::pattern;
use regex::Regex;

use super::endpoint::USE_THE_VAULT;
use crate::document::{Fields, Node};
use crate::identity::Source;
use crate::redaction::{holds_token, is_secret_name};

pub const HEADER_VALUE_RULE: &str = "must be printable ASCII on one line";

const MAX_HEADERS: usize = 32;
const MAX_HEADER_CHARACTERS: usize = 1_024;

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

/// `{user}`, `{{ user }}`, `${USER}`, `<user id>`, `$USER` or `%USER%`.
static PLACEHOLDER: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"\{\s*[A-Za-z_][A-Za-z0-9_.]*\s*\}|^<[A-Za-z_ .-]+>$|^\$[A-Za-z_.]+$|^%[A-Za-z_]+%$")
});

pub fn is_header_value(text: &str) -> bool {
    text.bytes().all(|byte| matches!(byte, b' '..=b'~'))
}

/// `auth_header` is the one that carries an API key.
pub(super) fn check(capability: &Fields<'_>, auth_header: Option<&str>) {
    let mut seen = HashSet::new();
    let mut check_each = |field, check_value: fn(&Node<'_>)| {
        let Some(headers) = capability.optional(field).and_then(|node| node.object()) else {
            return;
        };
        if headers.members().count() > MAX_HEADERS {
            return headers
                .node
                .fault(format!("must have at most {MAX_HEADERS} headers"));
        }
        for (name, node) in headers.members() {
            check_name(&node, name);
            if auth_header.is_some_and(|it| it.eq_ignore_ascii_case(name)) || is_secret_name(name) {
                node.fault(format!("must not carry a credential; {USE_THE_VAULT}"));
            } else if !seen.insert(name.to_ascii_lowercase()) {
                node.fault("is set twice; header names ignore case");
            } else {
                check_value(&node);
            }
        }
    };
    check_each("safe_headers", check_fixed_value);
    check_each("bound_headers", |node| _ = node.parsed::<Source>());
}

fn check_fixed_value(node: &Node<'_>) {
    let value = node.text(MAX_HEADER_CHARACTERS).unwrap_or_default();
    if holds_token(value) {
        node.fault(format!("must not carry a credential; {USE_THE_VAULT}"));
    } else if !is_header_value(value) {
        node.fault(HEADER_VALUE_RULE);
    } else if PLACEHOLDER.is_match(value) {
        node.fault(
            "looks like a placeholder, and would be sent as it is written; to send the user, \
             move it to \"bound_headers\" with the value \"user_id\" or \"attributes.NAME\"",
        );
    }
}

pub(super) fn check_name(node: &Node<'_>, name: &str) {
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
