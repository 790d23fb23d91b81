//! What it means when a server gives no result.

use crate::capability::{Failure, FailureReason};
use crate::document;

const METHOD_NOT_FOUND: i64 = -32601;
const INVALID_PARAMS: i64 = -32602;
const INTERNAL_ERROR: i64 = -32603;
const HEADER_MISMATCH: i64 = -32020;
const MISSING_CAPABILITY: i64 = -32021;
const UNSUPPORTED_VERSION: i64 = -32022;

/// Whether the refusal of a stateless request calls for `initialize`. Older servers refuse it in many
/// ways, so this looks for the errors that only a server which understood it would give.
pub fn is_older_server(status: u16, body: &[u8]) -> bool {
    let was_understood = matches!(
        error_code(body),
        Some(METHOD_NOT_FOUND | INVALID_PARAMS | HEADER_MISMATCH | MISSING_CAPABILITY)
    );
    matches!(status, 400 | 404 | 405 | 422) && !was_understood
}

/// Whether a refusal of the request's version lists that very version as one to use, as a server may
/// while it is being upgraded.
pub fn invites_version(body: &[u8], version: &str) -> bool {
    let error = &document::parse(body).unwrap_or_default()["error"];
    let supported = error["data"]["supported"].as_array();
    error["code"] == UNSUPPORTED_VERSION && supported.is_some_and(|it| it.contains(&version.into()))
}

/// What a status other than 2xx means.
pub fn of_status(status: u16, body: &[u8]) -> Failure {
    match (status, error_code(body)) {
        (400 | 404, Some(code)) => of_error(code),
        (404 | 405, _) => Failure::of_status(
            status,
            " Check that the URL is the server's Streamable HTTP endpoint, such as /mcp.",
        ),
        _ => Failure::of_status(status, ""),
    }
}

fn error_code(body: &[u8]) -> Option<i64> {
    document::parse(body).ok()?["error"]["code"].as_i64()
}

/// The error's own message is left out, because it may quote the user's values.
pub fn of_error(code: i64) -> Failure {
    let (reason, advice) = match code {
        MISSING_CAPABILITY => return asks_for_input(),
        INTERNAL_ERROR => (FailureReason::EndpointError, ""),
        METHOD_NOT_FOUND => (FailureReason::EndpointRejected, " It may have no tools."),
        INVALID_PARAMS | HEADER_MISMATCH => (
            FailureReason::EndpointRejected,
            " The tool may be gone, or take other inputs now.",
        ),
        _ => (FailureReason::EndpointRejected, ""),
    };
    let detail = format!("The server answered with the MCP error {code}.{advice}");
    Failure::new(reason, detail)
}

pub fn asks_for_input() -> Failure {
    let detail = "The tool asks for more input during a call, which Forgium does not give.";
    Failure::new(FailureReason::EndpointRejected, detail)
}

pub fn unreadable() -> Failure {
    let detail = "The reply is not an MCP result. Check the URL.";
    Failure::new(FailureReason::ResponseInvalid, detail)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn only_a_refusal_that_shows_no_understanding_leads_to_initialize() {
        for (status, code, expected) in [
            (400, json!(-32000), true),
            (400, json!(-32022), true),
            (422, json!(null), true),
            (400, json!(INVALID_PARAMS), false),
            (400, json!(HEADER_MISMATCH), false),
            (401, json!(null), false),
            (503, json!(null), false),
        ] {
            let body = json!({"error": {"code": code}}).to_string();
            assert_eq!(is_older_server(status, body.as_bytes()), expected, "{body}");
        }
    }
}
