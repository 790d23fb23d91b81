//! The widget: how it is served, and its flows in headless Chromium, which `tests/widget` drives.

use std::io::Read;

use flate2::read::GzDecoder;
use reqwest::{Client, Response};

use crate::support::*;

const MAX_GZIPPED_BYTES: usize = 40_000;

/// Asks with no key, and leaves the body as it was sent.
async fn fetch(base_url: &str, header: &str, value: &str) -> Response {
    let client = Client::builder().no_proxy().no_gzip().build().unwrap();
    let request = client.get(format!("{base_url}/widget.js"));
    request.header(header, value).send().await.unwrap()
}

#[tokio::test]
async fn the_script_is_under_40_kb_gzipped() {
    let world = World::start().await;
    let reply = fetch(&world.api.url, "accept-encoding", "br, gzip;q=0.8").await;
    assert_eq!(reply.headers()["content-encoding"], "gzip");
    let gzipped = reply.bytes().await.unwrap();
    assert!(gzipped.len() < MAX_GZIPPED_BYTES, "{}", gzipped.len());

    let mut script = String::new();
    GzDecoder::new(&*gzipped)
        .read_to_string(&mut script)
        .unwrap();
    for refusal in ["identity", "gzip;q=0"] {
        let plain = fetch(&world.api.url, "accept-encoding", refusal).await;
        assert_eq!(plain.text().await.unwrap(), script);
    }
}

#[tokio::test]
async fn either_api_role_serves_it_to_any_origin_and_lets_it_be_cached() {
    let world = World::start().await;
    for role in ["command", "query"] {
        let node = world.env.serve(role).await;
        let reply = fetch(&node.url, "origin", "https://shop.example").await;
        assert_eq!(reply.status(), 200);
        let headers = reply.headers();
        assert_eq!(headers["content-type"], "text/javascript; charset=utf-8");
        assert_eq!(headers["access-control-allow-origin"], "*");
        assert_eq!(headers["cache-control"], "public, max-age=300");
        assert_eq!(headers["vary"], "accept-encoding");

        let tag = headers["etag"].to_str().unwrap();
        for (known, status) in [(tag, 304), ("W/\"older\"", 200)] {
            let again = fetch(&node.url, "if-none-match", known).await;
            assert_eq!(again.status(), status);
        }
    }
}

#[tokio::test]
async fn answers_and_their_failures() {
    check_in_browser("widget/answers").await;
}

#[tokio::test]
async fn cards_photos_and_the_readme() {
    check_in_browser("widget/demo").await;
}

#[tokio::test]
async fn sessions_and_the_element() {
    check_in_browser("widget/element").await;
}
