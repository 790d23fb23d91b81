//! How the demo turns a request away.

use axum::Json;
use axum::http::header::{AUTHORIZATION, CONTENT_TYPE};
use axum::http::{HeaderMap, StatusCode};
use axum::response::{IntoResponse, Response};
use serde_json::json;
use sha2::{Digest, Sha256};

/// Compares digests, so that the time taken says nothing about the secret.
pub fn bears(headers: &HeaderMap, secret: &str) -> bool {
    let expected = Sha256::digest(format!("Bearer {secret}"));
    let given = headers.get(AUTHORIZATION);
    given.is_some_and(|given| Sha256::digest(given) == expected)
}

pub fn unauthorized(detail: &str) -> Response {
    problem(StatusCode::UNAUTHORIZED, "unauthorized", detail)
}

pub fn problem(status: StatusCode, code: &str, detail: &str) -> Response {
    let title = status.canonical_reason();
    let body = json!({"status": status.as_u16(), "title": title, "detail": detail, "code": code});
    let headers = [(CONTENT_TYPE, "application/problem+json")];
    (status, headers, Json(body)).into_response()
}
