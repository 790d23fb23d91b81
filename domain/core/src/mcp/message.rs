//! JSON-RPC messages over Streamable HTTP, for the stateless protocol and for the older one.

use http::header::{ACCEPT, CONTENT_TYPE};
use http::{HeaderMap, HeaderName, HeaderValue, Method};
use serde_json::{Value, json};
use url::Url;

use super::headers::{ParameterHeaders, encode};
use crate::capability::{Failure, FailureReason, Request};
use crate::document::{self, scalar_text};

const VERSION: &str = "2026-07-28";
/// The versions that begin with `initialize`, newest first. Some servers of the last one have
/// Streamable HTTP, although it came later.
const OLDER_VERSIONS: [&str; 4] = ["2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05"];

const VERSION_HEADER: HeaderName = HeaderName::from_static("mcp-protocol-version");
const SESSION_HEADER: HeaderName = HeaderName::from_static("mcp-session-id");
const METHOD_HEADER: HeaderName = HeaderName::from_static("mcp-method");
const NAME_HEADER: HeaderName = HeaderName::from_static("mcp-name");

const METHOD_NOT_FOUND: i64 = -32601;
const INVALID_PARAMS: i64 = -32602;
const INTERNAL_ERROR: i64 = -32603;
const HEADER_MISMATCH: i64 = -32020;
const MISSING_CAPABILITY: i64 = -32021;

/// It holds the user's values, so it has no `Debug`.
pub struct Message {
    method: &'static str,
    params: Value,
    /// What the stateless protocol repeats in headers.
    repeated: HeaderMap,
}

/// What `initialize` agreed with an older server.
pub struct Session {
    headers: HeaderMap,
    last_id: u64,
}

impl Message {
    pub fn call(tool: &str, inputs: Value, parameters: &ParameterHeaders) -> Self {
        let parameter = |(name, pointer): (&String, &String)| {
            let name = HeaderName::try_from(format!("mcp-param-{name}")).ok()?;
            Some((name, encode(&scalar_text(inputs.pointer(pointer)?)?)))
        };
        let named = [(NAME_HEADER, encode(tool))];
        Self {
            method: "tools/call",
            repeated: parameters
                .iter()
                .filter_map(parameter)
                .chain(named)
                .collect(),
            params: json!({"name": tool, "arguments": inputs}),
        }
    }

    pub fn list(cursor: Option<&str>) -> Self {
        Self {
            method: "tools/list",
            params: cursor.map_or(json!({}), |cursor| json!({"cursor": cursor})),
            repeated: HeaderMap::new(),
        }
    }

    /// As a request that needs none before it.
    pub fn alone(&self, url: &Url) -> Request {
        let mut params = self.params.clone();
        params["_meta"] = json!({
            "io.modelcontextprotocol/protocolVersion": VERSION,
            "io.modelcontextprotocol/clientCapabilities": {},
            "io.modelcontextprotocol/clientInfo": client(),
        });
        let mut headers = self.repeated.clone();
        headers.insert(VERSION_HEADER, HeaderValue::from_static(VERSION));
        headers.insert(METHOD_HEADER, HeaderValue::from_static(self.method));
        let body = json!({"jsonrpc": "2.0", "id": 1, "method": self.method, "params": params});
        post(url, headers, &body)
    }
}

impl Session {
    pub fn opening(url: &Url) -> Request {
        let params = json!({
            "protocolVersion": OLDER_VERSIONS[0],
            "capabilities": {},
            "clientInfo": client(),
        });
        let body = json!({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": params});
        post(url, HeaderMap::new(), &body)
    }

    /// From the headers and the result that answered [`Session::opening`].
    pub fn new(replied: &HeaderMap, result: &Value) -> Result<Self, Failure> {
        let mut known = OLDER_VERSIONS.into_iter();
        let Some(version) = known.find(|it| result["protocolVersion"] == *it) else {
            let detail = "The server speaks no version of MCP that Forgium knows.";
            return Err(Failure::new(FailureReason::EndpointRejected, detail));
        };
        let mut headers = HeaderMap::new();
        headers.insert(VERSION_HEADER, HeaderValue::from_static(version));
        if let Some(mut id) = replied.get(SESSION_HEADER).cloned() {
            id.set_sensitive(true);
            headers.insert(SESSION_HEADER, id);
        }
        Ok(Self {
            headers,
            last_id: 1,
        })
    }

    pub fn confirmation(&self, url: &Url) -> Request {
        let body = json!({"jsonrpc": "2.0", "method": "notifications/initialized"});
        post(url, self.headers.clone(), &body)
    }

    pub fn request(&mut self, url: &Url, Message { method, params, .. }: &Message) -> Request {
        self.last_id += 1;
        let body =
            json!({"jsonrpc": "2.0", "id": self.last_id, "method": method, "params": params});
        post(url, self.headers.clone(), &body)
    }

    /// `None` if the server keeps no session.
    pub fn closing(&self, url: &Url) -> Option<Request> {
        self.headers.get(SESSION_HEADER).map(|_| Request {
            method: Method::DELETE,
            url: url.clone(),
            headers: self.headers.clone(),
            body: String::new(),
            names_resource: false,
        })
    }
}

fn client() -> Value {
    json!({"name": "forgium", "version": env!("CARGO_PKG_VERSION")})
}

fn post(url: &Url, mut headers: HeaderMap, body: &Value) -> Request {
    let accepted = HeaderValue::from_static("application/json, text/event-stream");
    headers.insert(ACCEPT, accepted);
    headers.insert(CONTENT_TYPE, HeaderValue::from_static("application/json"));
    Request {
        method: Method::POST,
        url: url.clone(),
        headers,
        body: body.to_string(),
        names_resource: false,
    }
}

/// Whether the refusal of a stateless request calls for `initialize`. Older servers refuse it in many
/// ways, so this looks for the errors that only a server which understood it would give.
pub fn is_older_server(status: u16, body: &[u8]) -> bool {
    let was_understood = matches!(
        error_code(body),
        Some(METHOD_NOT_FOUND | INVALID_PARAMS | HEADER_MISMATCH | MISSING_CAPABILITY)
    );
    matches!(status, 400 | 404 | 405 | 422) && !was_understood
}

/// What a status other than 2xx means.
pub fn refusal(status: u16, body: &[u8]) -> Failure {
    match (status, error_code(body)) {
        (400 | 404, Some(code)) => error(code),
        (404 | 405, _) => Failure::of_status(
            status,
            " Check that the URL is the server's Streamable HTTP endpoint, such as /mcp.",
        ),
        _ => Failure::of_status(status, ""),
    }
}

/// The `result` of a JSON-RPC response, if it is complete.
pub fn result_of(body: &[u8]) -> Result<Value, Failure> {
    let mut response = document::parse(body).unwrap_or_default();
    if let Some(code) = response["error"]["code"].as_i64() {
        return Err(error(code));
    }
    let result = response.get_mut("result").filter(|it| it.is_object());
    match result.map(|it| (it["resultType"].take(), it.take())) {
        Some((kind, result)) if kind.is_null() || kind == "complete" => Ok(result),
        Some((kind, _)) if kind == "input_required" => Err(asks_for_input()),
        _ => {
            let detail = "The reply is not an MCP result. Check the URL.";
            Err(Failure::new(FailureReason::ResponseInvalid, detail))
        }
    }
}

fn error_code(body: &[u8]) -> Option<i64> {
    document::parse(body).ok()?["error"]["code"].as_i64()
}

/// The error's own message is left out, because it may quote the user's values.
fn error(code: i64) -> Failure {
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

pub(super) fn asks_for_input() -> Failure {
    let detail = "The tool asks for more input during a call, which Forgium does not give.";
    Failure::new(FailureReason::EndpointRejected, detail)
}

#[cfg(test)]
mod tests {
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
