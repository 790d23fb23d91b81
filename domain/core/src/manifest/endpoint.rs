//! The fields that say how a capability is called: URL, authentication, headers, timeout and
//! retries.

use std::ops::RangeInclusive;

use serde_json::Value;
use url::Url;

use super::json_schema::required;
use super::{auth, headers};
use crate::capability::{Destinations, Method, Segment};
use crate::document::{Fields, Node, member_pointer};
use crate::redaction::{holds_token, is_secret_name};
use crate::schema;

const MAX_URL_CHARACTERS: usize = 2_048;
const TIMEOUT_MS: RangeInclusive<u64> = 100..=30_000;
const RETRY_COUNT: RangeInclusive<u64> = 0..=3;
pub(super) const USE_THE_VAULT: &str =
    "store it with PUT /v1/capability-credentials and name it in \"auth\"";

pub fn check(
    capability: &Fields<'_>,
    method: Option<Method>,
    input: Option<&Value>,
    destinations: &Destinations,
) {
    if let Some(url) = required(capability, "url") {
        check_url(&url, destinations).inspect(|written| check_placeholders(&url, written, input));
    }
    if let (Some(Method::Get), Some(input)) = (method, input) {
        check_fits_a_query(capability, input);
    }
    let auth = required(capability, "auth");
    let auth_header = auth.and_then(|node| auth::check(&node, input, destinations));
    headers::check(capability, auth_header);
    required(capability, "timeout_ms").and_then(|node| node.integer(TIMEOUT_MS));
    required(capability, "retry_count").and_then(|node| node.integer(RETRY_COUNT));
}

/// Gives the URL as it is written, if it is one at all.
pub(super) fn check_url<'a>(node: &Node<'a>, destinations: &Destinations) -> Option<&'a str> {
    let written = node.text(MAX_URL_CHARACTERS)?;
    let is_exact = !written.contains(|c: char| c.is_whitespace() || c.is_control() || c == '\\');
    let parsed = Url::parse(written).ok();
    let Some(url) = parsed.filter(|_| is_exact && written.contains("://")) else {
        node.fault("must be an absolute URL without spaces, such as https://api.acme.com/v1");
        return None;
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
    Some(written)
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
