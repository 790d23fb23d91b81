//! The console: how it is served, and its flows in headless Chromium, which `tests/console` drives.

use reqwest::Method;

use crate::support::*;

#[tokio::test]
async fn signing_in_and_scopes() {
    check_in_browser("console/access").await;
}

#[tokio::test]
async fn managing_capabilities() {
    check_in_browser("console/capabilities").await;
}

#[tokio::test]
async fn the_playground() {
    check_in_browser("console/playground").await;
}

#[tokio::test]
async fn a_streamed_answer() {
    check_in_browser("console/streaming").await;
}

#[tokio::test]
async fn accidents() {
    check_in_browser("console/accidents").await;
}

#[tokio::test]
async fn drafts() {
    check_in_browser("console/drafts").await;
}

#[tokio::test]
async fn conversations() {
    check_in_browser("console/conversations").await;
}

#[tokio::test]
async fn importing() {
    check_in_browser("console/import").await;
}

#[tokio::test]
async fn settings_and_keys() {
    check_in_browser("console/settings").await;
}

#[tokio::test]
async fn reports() {
    check_in_browser("console/reports").await;
}

#[tokio::test]
async fn the_query_role_serves_it_under_a_strict_policy() {
    let world = World::start().await;
    let query = world.env.serve("query").await;
    let api = Api::new(&query.url, "no key is needed");

    for (path, status, media_type) in [
        ("/console", 200, "text/html; charset=utf-8"),
        ("/console/", 200, "text/html; charset=utf-8"),
        ("/console/main.js", 200, "text/javascript; charset=utf-8"),
        ("/console/host.json", 200, "application/json"),
        ("/console/missing.js", 404, "application/problem+json"),
        ("/console/%FF", 404, "application/problem+json"),
    ] {
        let reply = api.get(path).await;
        assert_eq!(reply.status, status, "{path}");
        assert_eq!(reply.headers["content-type"], media_type);
        assert_eq!(reply.headers["x-content-type-options"], "nosniff");
        assert_eq!(reply.headers["x-frame-options"], "DENY");
        assert_eq!(reply.headers["referrer-policy"], "no-referrer");
        assert!(!reply.headers.contains_key("set-cookie"));
        assert!(!reply.headers.contains_key("access-control-allow-origin"));
        let policy = reply.headers["content-security-policy"].to_str().unwrap();
        assert!(policy.starts_with("default-src 'none'; script-src 'self';"));
        assert!(policy.contains("frame-ancestors 'none'") && !policy.contains("unsafe"));
    }
    let host = api.get("/console/host.json").await.expect(200);
    assert_eq!(host, serde_json::json!({"path": null}));
}

#[tokio::test]
async fn a_file_is_sent_again_only_if_it_differs() {
    let world = World::start().await;
    let api = &world.api;
    let tag = api.get("/console/main.js").await.headers["etag"].clone();
    for (path, status) in [("/console/main.js", 304), ("/console/router.js", 200)] {
        let request = api.request(Method::GET, path).header("if-none-match", &tag);
        assert_eq!(Reply::to(request).await.status, status);
    }
}
