//! API keys: their scopes, their account, and their end.

use reqwest::Method;
use serde_json::{Value, json};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;

use crate::support::*;

/// Every route that takes a key, with whoever besides an `admin` may use it.
const ROUTES: &[(&str, &str, &str)] = &[
    ("POST", "/v1/channels/http/messages", "chat session"),
    ("POST", "/v1/runs/{run}/feedback", "chat session"),
    ("GET", "/v1/conversations?user_id=u1", "chat session"),
    (
        "GET",
        "/v1/conversations/{conversation}/messages?user_id=u1",
        "chat session",
    ),
    ("POST", "/v1/sessions", "chat"),
    ("POST", "/v1/keys", ""),
    ("GET", "/v1/keys", ""),
    ("DELETE", "/v1/keys/{key}", ""),
    ("GET", "/v1/runs", "audit"),
    ("GET", "/v1/runs?user_id=u1", ""),
    ("GET", "/v1/recall?capability_id={capability}", "audit"),
    ("POST", "/v1/conversations/c1/operation-results", "chat"),
    ("POST", "/v1/capabilities", ""),
    ("POST", "/v1/capabilities/import", ""),
    ("POST", "/v1/capabilities/validate", ""),
    ("POST", "/v1/contract-tests", ""),
    ("POST", "/v1/imports/openapi", ""),
    ("POST", "/v1/imports/mcp", ""),
    ("PATCH", "/v1/capabilities/{capability}", ""),
    ("DELETE", "/v1/capabilities/{capability}", ""),
    ("POST", "/v1/capabilities/{capability}/disable", ""),
    ("POST", "/v1/capabilities/{capability}/enable", ""),
    ("POST", "/v1/capabilities/{capability}/rollback", ""),
    ("POST", "/v1/capabilities/{capability}/test", ""),
    ("PUT", "/v1/capability-credentials/cred_new", ""),
    ("DELETE", "/v1/capability-credentials/cred_new", ""),
    ("PUT", "/v1/diagnostics/settings", ""),
    ("PUT", "/v1/diagnostics/gap-topics/{topic}/dismissal", ""),
    ("DELETE", "/v1/diagnostics/gap-topics/{topic}/dismissal", ""),
    ("PUT", "/v1/settings", ""),
    ("POST", "/v1/backtests", ""),
    ("POST", "/v1/evaluations", ""),
    ("DELETE", "/v1/subjects/u1", ""),
    ("GET", "/v1/account", "audit"),
    ("GET", "/v1/audit/changes", "audit"),
    ("GET", "/v1/audit/export", "audit"),
    ("GET", "/v1/capabilities", "audit"),
    (
        "GET",
        "/v1/capabilities?as_of=2099-01-01T00:00:00Z",
        "audit",
    ),
    ("GET", "/v1/capabilities/{capability}", "audit"),
    ("GET", "/v1/capabilities/{capability}/history", "audit"),
    ("GET", "/v1/capabilities/{capability}/revisions/1", "audit"),
    ("GET", "/v1/capability-credentials", "audit"),
    ("GET", "/v1/diagnostics/capability-gaps", "audit"),
    ("GET", "/v1/diagnostics/gap-topics", "audit"),
    ("GET", "/v1/diagnostics/gap-topics/{topic}", "audit"),
    ("GET", "/v1/diagnostics/settings", "audit"),
    ("GET", "/v1/events", "audit"),
    ("GET", "/v1/events?after=1", "audit"),
    ("GET", "/v1/runs/{run}", "audit"),
    ("GET", "/v1/settings", "audit"),
    ("GET", "/v1/usage", "audit"),
    ("GET", "/v1/usage?capability_id={capability}", "audit"),
];

/// The routes that take a session token, and no key.
const FOR_SESSIONS_ALONE: [(&str, &str); 3] = [
    ("GET", "/v1/session"),
    ("POST", "/v1/channels/ag-ui"),
    ("POST", "/mcp"),
];

struct Owned {
    world: World,
    capability: Value,
    run_id: String,
    key_id: String,
    topic: Value,
}

impl Owned {
    async fn start() -> Self {
        let world = World::start().await;
        let capability = world.publish(json!({"description": "OURS"})).await;
        world.api.say("el email de OURS").await.answered();
        let gap = world.api.say("OURS").await.expect(200);
        let run_id = gap["run_id"].as_str().unwrap().to_owned();
        world.configure(json!({"transcripts": true})).await;
        let (_, key_id) = world.key("chat").await;
        Self {
            topic: crate::topics::sorted(&world).await[0].take(),
            key_id,
            world,
            capability,
            run_id,
        }
    }

    /// A request that would be valid from the owner, as far as the routes with ids go.
    async fn send(&self, api: &Api, method: &str, route: &str) -> Reply {
        let body = match route.rsplit('/').next() {
            Some("rollback") => json!({"to_revision": 1}),
            Some("feedback") => json!({"rating": "up", "user_id": "u1"}),
            Some("test") => json!({"arguments": {"name": "Ana"}}),
            _ => json!({"capability": self.world.capability(json!({}))}),
        };
        let path = route
            .replace("{capability}", self.capability["id"].as_str().unwrap())
            .replace("{conversation}", "c1")
            .replace("{key}", &self.key_id)
            .replace("{topic}", self.topic["id"].as_str().unwrap())
            .replace("{run}", &self.run_id);
        let request = api
            .request(method.parse::<Method>().unwrap(), &path)
            .header("if-match", "1");
        Reply::to(request.json(&body)).await
    }
}

#[tokio::test]
async fn every_route_needs_a_key_of_the_right_scope() {
    let owned = Owned::start().await;
    let changes = "events WHERE type NOT IN ('forgium.key.created', 'forgium.feedback.given')";
    let before = owned.world.db.count(changes).await;
    let stranger = Api::new(&owned.world.node.url, "fgk_unknown");
    for &(method, route, _) in ROUTES {
        owned
            .send(&stranger, method, route)
            .await
            .problem(401, "unauthorized");
    }
    for scope in ["chat", "audit", "session"] {
        let api = match scope {
            "session" => owned.world.session(json!({"user_id": "u1"})).await,
            _ => owned.world.key(scope).await.0,
        };
        for &(method, route, allowed) in ROUTES {
            let reply = owned.send(&api, method, route).await;
            if allowed.split(' ').any(|it| it == scope) {
                assert!(
                    matches!(reply.status, 200 | 400),
                    "{scope} {method} {route}: {}",
                    reply.text
                );
            } else {
                reply.problem(403, "forbidden");
            }
        }
    }
    assert_eq!(owned.world.db.count(changes).await, before);
}

#[tokio::test]
async fn the_routes_of_a_session_take_no_key_and_no_token_that_has_ended() {
    let world = World::start().await;
    world.configure(json!({"mcp": true})).await;
    let send = async |api: &Api, (method, route): (&str, &str)| {
        let resume = json!({"threadId": "c1", "runId": "r1", "messages": [], "resume": []});
        let ping = json!({"jsonrpc": "2.0", "id": 1, "method": "ping"});
        let request = api.request(method.parse().unwrap(), route);
        let request = request.header("accept", "application/json, text/event-stream");
        Reply::to(request.json(if route == "/mcp" { &ping } else { &resume })).await
    };
    let session = world.session(json!({"user_id": "u1"})).await;
    let keys = [
        world.api.clone(),
        world.key("chat").await.0,
        world.key("audit").await.0,
    ];
    for route in FOR_SESSIONS_ALONE {
        send(&session, route).await.expect(200);
        for key in &keys {
            send(key, route).await.problem(403, "forbidden");
        }
    }
    world.api.delete("/v1/subjects/u1").await.expect(204);
    for route in FOR_SESSIONS_ALONE {
        for api in [&session, &Api::new(&world.node.url, "fgs_unknown")] {
            send(api, route).await.problem(401, "unauthorized");
        }
    }
}

#[tokio::test]
async fn the_routes_above_are_all_that_take_a_key() {
    let document = World::start().await.api.get("/openapi.json").await.body;
    for (path, methods) in document["paths"].as_object().unwrap() {
        let fits = |route: &str| {
            let steps = route.split('?').next().unwrap().split('/');
            steps.clone().count() == path.split('/').count()
                && steps
                    .zip(path.split('/'))
                    .all(|(a, b)| a == b || b.starts_with('{'))
        };
        let guarded = methods
            .as_object()
            .unwrap()
            .iter()
            .filter(|(_, it)| it["security"].is_array());
        for method in guarded.map(|(method, _)| method.to_uppercase()) {
            let is_listed = ROUTES
                .iter()
                .any(|(listed, route, _)| *listed == method && fits(route));
            assert!(
                is_listed || FOR_SESSIONS_ALONE.contains(&(&method, path)),
                "{method} {path}"
            );
        }
    }
}

#[tokio::test]
async fn no_route_shows_or_changes_another_account() {
    let owned = Owned::start().await;
    let (ours, messages) = (
        owned.world.api.events().await,
        owned.world.db.count("messages").await,
    );
    let other = owned.world.other_account().await;
    other
        .put("/v1/settings", &json!({"transcripts": true}))
        .await
        .expect(200);
    other
        .put(
            "/v1/diagnostics/settings",
            &json!({"diagnostic_message_mode": "text"}),
        )
        .await
        .expect(200);
    for &(method, route, _) in ROUTES {
        let reply = owned.send(&other, method, route).await;
        for marker in [
            "OURS",
            &owned.world.account_id,
            &owned.run_id,
            owned.capability["id"].as_str().unwrap(),
        ] {
            assert!(
                !reply.text.contains(marker),
                "{method} {route}: {}",
                reply.text
            );
        }
        if route.contains("/{") {
            reply.problem(404, "not_found");
        }
    }
    assert_eq!(
        (
            owned.world.api.events().await,
            owned.world.db.count("messages").await
        ),
        (ours, messages)
    );
}

#[tokio::test]
async fn a_revoked_key_stops_working_on_every_node_at_once() {
    let world = World::start().await;
    let second = world.env.serve("command").await;
    let (key, key_id) = world.key("admin").await;
    let elsewhere = key.at(&second.url);
    elsewhere.say("hola").await.expect(200);

    world.env.json(&["key", "revoke", &key_id]).await;

    elsewhere.say("hola").await.problem(401, "unauthorized");
    for invalid_body in ["{".to_owned(), " ".repeat(100_000)] {
        let reply = elsewhere.post_raw(MESSAGES, invalid_body).await;
        reply.problem(401, "unauthorized");
    }
    key.get("/v1/settings").await.problem(401, "unauthorized");
    let listed = world.env.json(&["key", "list", &world.account_id]).await;
    assert_eq!(pluck(&listed["keys"], "scope"), json!(["admin"]));
    assert_eq!(
        world.env.run(&["key", "revoke", &key_id]).await.code,
        Some(1)
    );
    assert!(!world.db.holds(&world.api.key).await && !world.db.holds(&world.api.key[4..]).await);
}

#[tokio::test]
async fn a_key_revoked_while_its_body_is_arriving_writes_nothing() {
    let world = World::start().await;
    let (key, key_id) = world.key("admin").await;
    let body = r#"{"language":"en"}"#;
    let head = format!(
        "PUT /v1/settings HTTP/1.1\r\nHost: forgium\r\nAuthorization: Bearer {}\r\n\
         Content-Type: application/json\r\nContent-Length: {}\r\n\
         Expect: 100-continue\r\nConnection: close\r\n\r\n",
        key.key,
        body.len()
    );
    let address = world.node.url.trim_start_matches("http://");
    let mut socket = TcpStream::connect(address).await.unwrap();
    socket.write_all(head.as_bytes()).await.unwrap();
    // The node asks for the body only once it has accepted the key.
    socket.read_u8().await.unwrap();

    world.env.json(&["key", "revoke", &key_id]).await;
    socket.write_all(body.as_bytes()).await.unwrap();

    let mut replies = String::new();
    socket.read_to_string(&mut replies).await.unwrap();
    assert!(
        replies.contains("100 Continue\r\n\r\nHTTP/1.1 401"),
        "{replies}"
    );
    assert!(world.api.events_of("settings.changed").await.is_empty());
}

#[tokio::test]
async fn an_account_has_a_name_a_language_and_flags() {
    let world = World::start().await;
    let created = world
        .env
        .json(&["account", "create", "Añejo S.A.", "--language", "en"])
        .await;
    let api = Api::new(&world.node.url, created["api_key"].as_str().unwrap());
    assert_eq!(
        pluck(
            &world.env.json(&["account", "list"]).await["accounts"],
            "name"
        ),
        json!(["Acme", "Añejo S.A."])
    );
    assert_eq!(
        api.get("/v1/account").await.expect(200)["account_id"],
        created["account_id"]
    );

    let flags = json!({"feature_flags": ["beta"]});
    let expected = api.put("/v1/settings", &flags).await.expect(200);
    assert_eq!(expected["language"], "en");
    assert_eq!(expected["feature_flags"], flags["feature_flags"]);
    api.put("/v1/settings", &json!({"language": "fr"}))
        .await
        .problem(400, "invalid_request");
    assert_eq!(api.get("/v1/settings").await.expect(200), expected);
}
