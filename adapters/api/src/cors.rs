//! Lets the pages that an account lists use its session tokens, and no others.
//!
//! An API key gets no CORS headers from any page, since it does not belong in one.

use axum::extract::{Request, State};
use axum::http::{HeaderMap, HeaderValue, Method, StatusCode, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use forgium_core::account::SESSION_TOKEN_PREFIX;
use forgium_log::{Database, is_origin_allowed};

use crate::{Code, Problem, Result, bearer_token};

/// By `Date`, a page knows when an interaction expires even if its device's clock is wrong.
const EXPOSED: &str = "Date, Retry-After, Idempotent-Replayed";
const PREFLIGHT_SECONDS: &str = "7200";

pub async fn cors(State(db): State<Database>, request: Request, next: Next) -> Result<Response> {
    let headers = request.headers();
    let token = bearer_token(headers).unwrap_or_default();
    let is_preflight = request.method() == Method::OPTIONS
        && headers.contains_key(header::ACCESS_CONTROL_REQUEST_METHOD);
    let origin = foreign_origin(headers).cloned();
    let Some(origin) = origin.filter(|_| is_preflight || token.starts_with(SESSION_TOKEN_PREFIX))
    else {
        return Ok(next.run(request).await);
    };
    if !is_origin_allowed(&db, origin.to_str().unwrap_or_default(), token).await? {
        let detail = "This page's origin is not among the account's allowed_origins.";
        return Err(Problem::new(Code::Forbidden, detail));
    }
    let mut response = match is_preflight {
        true => preflight(&request),
        false => next.run(request).await,
    };
    let headers = response.headers_mut();
    headers.insert(header::ACCESS_CONTROL_ALLOW_ORIGIN, origin);
    headers.insert(
        header::ACCESS_CONTROL_EXPOSE_HEADERS,
        HeaderValue::from_static(EXPOSED),
    );
    headers.append(header::VARY, header::ORIGIN.into());
    Ok(response)
}

/// The origin of the page that asks, unless that page was served beside the API. Only the
/// browser can set `Sec-Fetch-Site`, and it knows the address that a proxy hides from us.
fn foreign_origin(headers: &HeaderMap) -> Option<&HeaderValue> {
    let site = headers.get("sec-fetch-site");
    let is_own = site.is_some_and(|it| it == "same-origin");
    headers.get(header::ORIGIN).filter(|_| !is_own)
}

/// Any header is allowed, because protocols such as MCP name some after a tool's own inputs.
fn preflight(request: &Request) -> Response {
    let asked = request
        .headers()
        .get(header::ACCESS_CONTROL_REQUEST_HEADERS);
    let asked = asked.map(|it| [(header::ACCESS_CONTROL_ALLOW_HEADERS, it.clone())]);
    let terms = [
        (header::ACCESS_CONTROL_ALLOW_METHODS, "GET, POST"),
        (header::ACCESS_CONTROL_MAX_AGE, PREFLIGHT_SECONDS),
    ];
    (StatusCode::NO_CONTENT, terms, asked, ()).into_response()
}
