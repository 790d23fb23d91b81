//! `/widget.js`: the script that defines `<forgium-chat>` in a host's page.
//!
//! It is the same for everyone, so it needs no key and any origin may load it. `make widget` builds
//! it from `assets/`.

use std::io::Write;
use std::sync::LazyLock;

use axum::Router;
use axum::http::{HeaderMap, HeaderName, StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use flate2::Compression;
use flate2::write::GzEncoder;
use sha2::{Digest, Sha256};

const SCRIPT: &str = include_str!("../dist/widget.js");

const HEADERS: [(&str, &str); 6] = [
    // A module script, or one with `integrity`, is fetched with CORS.
    ("access-control-allow-origin", "*"),
    // The URL has no version, so an upgrade reaches browsers within these five minutes.
    ("cache-control", "public, max-age=300"),
    ("content-type", "text/javascript; charset=utf-8"),
    ("cross-origin-resource-policy", "cross-origin"),
    ("vary", "accept-encoding"),
    ("x-content-type-options", "nosniff"),
];

static GZIPPED: LazyLock<Vec<u8>> = LazyLock::new(|| {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::best());
    let written = encoder.write_all(SCRIPT.as_bytes());
    written
        .and_then(|()| encoder.finish())
        .expect("a vector takes every write")
});

/// It is weak because both encodings share it.
static TAG: LazyLock<String> =
    LazyLock::new(|| format!("W/\"{}\"", hex::encode(&Sha256::digest(SCRIPT)[..16])));

pub fn router() -> Router {
    Router::new().route("/widget.js", get(script))
}

async fn script(request: HeaderMap) -> Response {
    let tag = [(header::ETAG, TAG.as_str())];
    if listed(&request, header::IF_NONE_MATCH).any(|known| known == *TAG) {
        return (StatusCode::NOT_MODIFIED, HEADERS, tag).into_response();
    }
    if listed(&request, header::ACCEPT_ENCODING).any(allows_gzip) {
        let encoding = [(header::CONTENT_ENCODING, "gzip")];
        return (HEADERS, tag, encoding, GZIPPED.as_slice()).into_response();
    }
    (HEADERS, tag, SCRIPT).into_response()
}

/// The members of a header that is a comma-separated list.
fn listed(request: &HeaderMap, name: HeaderName) -> impl Iterator<Item = &str> {
    let lines = request.get_all(name).into_iter();
    let lines = lines.filter_map(|line| line.to_str().ok());
    lines.flat_map(|line| line.split(',')).map(str::trim)
}

fn allows_gzip(member: &str) -> bool {
    let (coding, weight) = member.split_once(';').unwrap_or((member, "q=1"));
    let weight = weight.trim().trim_start_matches("q=").parse::<f32>();
    coding.trim().eq_ignore_ascii_case("gzip") && weight.is_ok_and(|weight| weight > 0.0)
}
