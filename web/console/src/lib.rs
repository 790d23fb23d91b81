//! The web console: static files, built into the binary, that call the public API from the browser.
//!
//! Invariant: nothing here reads a key or an account. The browser sends the key as a bearer token
//! and there is no cookie, so another site has no authority to borrow.

use axum::http::{HeaderMap, HeaderValue, StatusCode, Uri, header};
use axum::middleware::map_response;
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use axum::{Json, Router};
use forgium_api::{Problem, Result};
use include_dir::{Dir, include_dir};
use serde_json::json;
use sha2::{Digest, Sha256};

/// `conversation/` is a link to the widget's own, so that the playground chats through the same code.
static ASSETS: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/assets");

/// With Trusted Types required and no policy allowed, the browser refuses to parse text as markup.
const CONTENT_SECURITY_POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; \
    img-src 'self'; connect-src 'self'; base-uri 'none'; form-action 'none'; \
    frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'";

const HEADERS: [(&str, &str); 7] = [
    // A browser asks each time, so that an upgrade never leaves it with a mix of two versions.
    ("cache-control", "no-cache"),
    ("content-security-policy", CONTENT_SECURITY_POLICY),
    ("cross-origin-opener-policy", "same-origin"),
    ("cross-origin-resource-policy", "same-origin"),
    ("referrer-policy", "no-referrer"),
    ("x-content-type-options", "nosniff"),
    ("x-frame-options", "DENY"),
];

pub fn router() -> Router {
    let page = get(async |headers: HeaderMap| asset("index.html", &headers));
    let file =
        get(async |uri: Uri, headers: HeaderMap| asset(&uri.path()["/console/".len()..], &headers));
    Router::new()
        .route("/console", page.clone())
        .route("/console/", page)
        .route("/console/{*path}", file)
        .route_layer(map_response(protect))
}

/// Tells the playground that the demo host's routes are under `path`. It takes the place of the
/// `host.json` among the assets, which says that there is no such host.
pub fn demo_host_at(path: &'static str) -> Router {
    let host = get(async move || Json(json!({"path": path})));
    Router::new()
        .route("/console/host.json", host)
        .route_layer(map_response(protect))
}

/// Opens the console signed in. A browser never sends the fragment to a server.
pub fn signed_in_link(base_url: &str, api_key: &str) -> String {
    format!("{base_url}/console#key={api_key}")
}

fn asset(path: &str, request: &HeaderMap) -> Result<Response> {
    let file = ASSETS.get_file(path);
    let content = file.ok_or_else(|| Problem::not_found("file"))?.contents();
    let tag = format!("\"{}\"", hex::encode(&Sha256::digest(content)[..16]));
    let known = request.get(header::IF_NONE_MATCH);
    let is_cached = known.is_some_and(|known| *known == tag);
    let tag = [(header::ETAG, tag)];
    if is_cached {
        return Ok((StatusCode::NOT_MODIFIED, tag).into_response());
    }
    Ok((tag, [(header::CONTENT_TYPE, media_type(path))], content).into_response())
}

fn media_type(path: &str) -> &'static str {
    match path.rsplit('.').next() {
        Some("css") => "text/css; charset=utf-8",
        Some("html") => "text/html; charset=utf-8",
        Some("js") => "text/javascript; charset=utf-8",
        Some("json") => "application/json",
        Some("svg") => "image/svg+xml",
        _ => "application/octet-stream",
    }
}

async fn protect(mut response: Response) -> Response {
    for (name, value) in HEADERS {
        let value = HeaderValue::from_static(value);
        response.headers_mut().insert(name, value);
    }
    response
}
