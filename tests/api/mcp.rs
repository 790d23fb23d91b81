//! MCP servers as sources: real ones from the official SDKs, and scripted ones for what those never do.

use forgium_dev::free_port;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::hosts::SampleHost;
use crate::support::*;

const ASK: &str = "email de Ana";
const SHOP: [&str; 2] = ["target/venv/bin/python", "tests/hosts/mcp/shop.py"];
const DESK: [&str; 2] = ["node", "tests/hosts/mcp/desk.mjs"];

async fn start(server: [&str; 2]) -> (World, SampleHost) {
    let server = SampleHost::start(server, "", free_port().unwrap());
    tokio::join!(World::start(), server)
}

/// Imports the server's tools and applies them. Gives the manifest and the notes.
async fn import(world: &World, server: &SampleHost, flags: &[&str]) -> (String, String) {
    let env = world.env.with(&[("FORGIUM_MCP_TOKEN", "token-of-admin")]);
    let url = format!("{}/mcp", server.origin);
    let imported = env
        .run(&[&["import-mcp", &url], flags].concat())
        .await
        .exits(0);
    env.pipe(&imported.stdout, &["apply", "-"]).await.exits(0);
    (imported.stdout, imported.stderr)
}

/// A world whose `lookup_person` is the scripted host's tool `people.find`.
async fn with_tool(changes: Value) -> (World, Value) {
    let world = World::start().await;
    let view = world
        .publish(with(json!({"mcp_tool": "people.find"}), changes))
        .await;
    (world, view)
}

fn result(result: Value) -> Line {
    Line::json(json!({"jsonrpc": "2.0", "id": 1, "result": result}))
}

fn person(email: Value) -> Line {
    result(json!({"content": [], "structuredContent": {"name": "Ana", "email": email}}))
}

fn ana() -> Line {
    person(json!("ana@acme.com"))
}

fn events(body: String) -> Line {
    Line::raw(200, body).header("content-type", "text/event-stream")
}

fn assert_signed(request: &Seen) {
    let (_, claims) = request.context();
    assert_eq!(claims["method"], request.method.as_str());
    assert_eq!(
        claims["body_sha256"],
        hex::encode(Sha256::digest(&request.body))
    );
    assert_eq!(request.headers["authorization"], format!("Bearer {TOKEN}"));
}

#[tokio::test]
async fn a_python_server_goes_from_import_to_each_users_own_answer() {
    let (world, shop) = start(SHOP).await;
    let flags = ["--credential-ref", CREDENTIAL, "--bind", "customer=user_id"];
    let (manifest, notes) = import(&world, &shop, &flags).await;
    assert!(
        notes.contains("--read-only-tool\n    cancel_order"),
        "{notes}"
    );
    assert!(
        notes.ends_with("Converted 4 tools and skipped 1.\n"),
        "{notes}"
    );

    let test = "test - --user alice --argument number=1042 --argument city=Córdoba --json";
    let tested = world
        .env
        .pipe(&manifest, &Vec::from_iter(test.split(' ')))
        .await;
    assert_eq!(tested.exits(0).report()["summary"]["proved"], 4);

    for (tool, arguments, message, expected) in [
        (
            "orders_get",
            json!({"number": 1042}),
            "pedido 1042",
            "shipped",
        ),
        (
            "store_manager",
            json!({"city": "Córdoba"}),
            "jefa en Córdoba",
            "Marta",
        ),
        ("opening_hours", json!({}), "horario", "Open on weekdays"),
    ] {
        let answer = Line::says(&format!("Es {expected}."));
        world.model.script([Line::calls(tool, arguments), answer]);
        let reply = world.api.say_as(tool, "alice", message).await.answered();
        assert!(reply.to_string().contains(expected), "{reply}");
    }
    world
        .model
        .script([Line::calls("orders_get", json!({"number": 1042}))]);
    let reply = world.api.say_as("c2", "bob", "pedido 1042").await;
    reply.execution_failed("endpoint_rejected");
    assert!(!world.model.has_been_told("hush-hush"));
}

#[tokio::test]
async fn an_older_typescript_server_gives_each_call_its_own_session() {
    let (world, desk) = start(DESK).await;
    let url = format!("{}/mcp", desk.origin);
    let refused = world.env.run(&["import-mcp", &url, "--user-token"]).await;
    assert!(refused.exits(1).stderr.contains("FORGIUM_MCP_TOKEN"));

    import(&world, &desk, &["--user-token"]).await;
    for user in ["alice", "bob", "alice"] {
        world.model.script([Line::calls("my_ticket", json!({}))]);
        let token = format!("token-of-{user}");
        let message = json!({"user_id": user, "text": "mi ticket", "user_token": token});
        let reply = world.api.send(message).await.answered();
        assert!(
            reply.to_string().contains(&format!("Es {user}.")),
            "{reply}"
        );
    }
    eventually("every session to be closed", async || {
        let sessions = Api::new(&desk.origin, "any").get("/sessions").await.body;
        (sessions == json!({"opened": 4, "open": 0})).then_some(())
    })
    .await;
}

#[tokio::test]
async fn a_call_is_one_signed_request_with_the_bound_user() {
    let (world, _) = with_tool(json!({
        "bound_inputs": {"dni": "user_id"},
        "bound_headers": {"Sudo": "user_id"},
        "mcp_headers": {"Dni": "/dni"},
    }))
    .await;
    world
        .host
        .script([person(json!(format!("ana@acme.com {TOKEN}")))]);
    world.api.say(ASK).await.answered();
    let [call] = &world.host.seen()[..] else {
        panic!("one request is made");
    };
    assert_signed(call);
    assert_eq!(
        call.json()["params"]["arguments"],
        json!({"name": "Ana", "dni": "u1"})
    );
    let headers = ["mcp-method", "mcp-name", "mcp-param-dni", "sudo"].map(|it| &call.headers[it]);
    assert_eq!(headers, ["tools/call", "people.find", "u1", "u1"]);
    assert!(!world.model.has_been_told(TOKEN));
}

#[tokio::test]
async fn every_request_of_a_session_is_signed_and_the_server_is_probed_once() {
    let (world, _) = with_tool(json!({})).await;
    world.host.otherwise(|request| {
        let message: Value = serde_json::from_str(&request.body).unwrap_or_default();
        let has_session = request.headers.contains_key("mcp-session-id");
        match (message["method"].as_str(), has_session) {
            (Some("initialize"), false) => {
                let info = json!({"name": "people", "version": "1"});
let agreed = json!({"protocolVersion": "2025-06-18", "capabilities": {}, "serverInfo": info});
result(agreed).header("mcp-session-id", "s1")
            }
            (_, false) => Line::raw(400, "no session"),
            (Some("tools/call"), true) => ana(),
            (_, true) => Line::raw(202, ""),
        }
    });
    for requests in [5, 9] {
        world.api.say(ASK).await.answered();
        world.host.has_seen(requests).await;
    }
    let seen = world.host.seen();
    seen.iter().for_each(assert_signed);
    assert_eq!((seen.len(), seen[8].method.as_str()), (9, "DELETE"));
    assert_eq!(seen[7].headers["mcp-protocol-version"], "2025-06-18");
}

#[tokio::test]
async fn a_call_that_gives_no_answer_fails_and_quotes_nothing() {
    let world = World::with(&[("RUST_LOG", "forgium=info,rmcp=trace")]).await;
    world.publish(json!({"mcp_tool": "people.find"})).await;
    let request = json!({"jsonrpc": "2.0", "id": 0, "method": "roots/list"});
    let error = json!({"id": 1, "error": {"code": -32602, "message": "MARKER"}});
    for (line, reason) in [
        (
            result(json!({"isError": true, "content": [{"type": "text", "text": "MARKER"}]})),
            "endpoint_rejected",
        ),
        (
            result(json!({"resultType": "input_required", "requestState": "MARKER"})),
            "endpoint_rejected",
        ),
        (Line::raw(400, error.to_string()), "endpoint_rejected"),
        (Line::raw(401, "MARKER"), "endpoint_unauthorized"),
        (Line::raw(200, "<html>MARKER"), "response_invalid"),
        (
            result(json!({"content": [{"type": "text", "text": "MARKER"}]})),
            "response_invalid",
        ),
        (result(json!({})), "response_invalid"),
        (Line::raw(202, ""), "response_invalid"),
        (events(format!("data: {request}\n\n")), "endpoint_rejected"),
        (events(": MARKER\n\n".into()), "connection_failed"),
        (events(": MARKER\n\n".repeat(110_000)), "response_too_large"),
    ] {
        let before = world.host.seen().len();
        world.host.script([line]);
        let reply = world.api.say(ASK).await.execution_failed(reason);
        assert!(!reply.to_string().contains("MARKER"));
        assert_eq!(world.host.seen().len(), before + 1, "{reason}");
    }
    assert!(!world.model.has_been_told("MARKER") && !world.node.log().contains("MARKER"));
}

#[tokio::test]
async fn a_result_is_found_in_a_stream_and_keeps_its_digits() {
    let output = object(
        json!({"id": {"type": "integer"}, "due": {"type": "number"}}),
        &[],
    );
    let changes = json!({"output_schema": output, "response_template": "{{ id }} {{ due }}"});
    let (world, _) = with_tool(changes).await;
    let stream = r#"data:

data: {"jsonrpc":"2.0","id":0,"method":"ping"}

event: message
data: {"jsonrpc":"2.0","id":1,
data:"result":{"content":[],"structuredContent":{"id":8123456789012345679,"due":1.10}}}

"#;
    for ending in ["\n", "\r\n", "\r"] {
        world.host.script([events(stream.replace('\n', ending))]);
        let reply = world.api.say(ASK).await.answered();
        assert_eq!(reply["text"], "8123456789012345679 1.10");
    }
}

#[tokio::test]
async fn a_tool_has_the_retries_the_drift_and_the_time_out_of_any_endpoint() {
    let (world, _) = with_tool(json!({"retry_count": 1})).await;
    world
        .host
        .script([Line::raw(503, ""), person(json!(["broken"]))]);
    let drifted = "selected result_received:drift final_response";
    world.api.say(ASK).await.turn("answered", drifted);

    let (world, _) = with_tool(json!({"timeout_ms": 100})).await;
    world.host.script([Line::never()]);
    world.api.say(ASK).await.execution_failed("timeout");
}

#[tokio::test]
async fn a_version_that_the_refusal_itself_offers_is_tried_once_more() {
    let (world, _) = with_tool(json!({})).await;
    let error = json!({"error": {"code": -32022, "data": {"supported": ["2026-07-28"]}}});
    let refusal = || Line::raw(400, error.to_string());
    world.host.script([refusal(), ana(), refusal(), refusal()]);
    world.api.say(ASK).await.answered();
    world
        .api
        .say(ASK)
        .await
        .execution_failed("endpoint_rejected");
    assert_eq!(world.host.seen().len(), 4);
}

#[tokio::test]
async fn a_refused_oauth_token_is_renewed_once() {
    let (world, issuer) = (World::start().await, Stage::start().await);
    let secret = json!({"auth_type": "oauth2", "secret": "client-secret"});
    world
        .api
        .put("/v1/capability-credentials/c", &secret)
        .await
        .expect(200);
    let auth =
        json!({"type": "oauth2", "credential_ref": "c", "client_id": "a", "token_url": issuer.url});
    world
        .publish(json!({"mcp_tool": "people.find", "auth": auth}))
        .await;
    issuer.script(["stale-token", "fresh-token"].map(|it| Line::json(json!({"access_token": it}))));
    world.host.script([Line::raw(401, ""), ana()]);
    world.api.say(ASK).await.answered();
    assert_eq!(
        world.host.last().headers["authorization"],
        "Bearer fresh-token"
    );
}

#[tokio::test]
async fn a_contract_test_calls_only_a_tool_that_is_still_the_pinned_one() {
    let (world, view) = with_tool(json!({})).await;
    let pinned = json!({
        "name": "people.find",
        "inputSchema": view["capability"]["input_schema"],
        "annotations": {"readOnlyHint": true},
    });
    let test = async |changes: Value| {
        world.host.script([
            result(json!({"tools": [{"name": "other", "inputSchema": {}}], "nextCursor": "2"})),
            result(json!({"tools": [with(pinned.clone(), changes)]})),
        ]);
        let arguments = json!({"arguments": {"name": "Ana"}});
        world.api.act(&view, "test", 1, arguments).await
    };
    for (changes, words) in [
        (json!({"annotations": {}}), "not marked read-only"),
        (
            json!({"name": "people.search"}),
            "not among the server's tools",
        ),
        (
            json!({"inputSchema": object(json!({"name": text(9)}), &[])}),
            "dni",
        ),
    ] {
        let failed = test(changes).await.text;
        assert!(
            failed.contains("tool_changed") && failed.contains(words),
            "{failed}"
        );
        assert_eq!(world.host.last().json()["params"]["cursor"], "2");
    }
    world.host.otherwise(|_| ana());
    let reworded = test(json!({"description": "MARKER"})).await;
    assert_eq!(reworded.expect(200)["proved"], true);
    world.api.say(ASK).await.answered();
    assert!(!world.model.has_been_told("MARKER"));
}

#[tokio::test]
async fn an_import_is_guarded_and_ends_on_an_endless_list() {
    let server = Stage::start().await;
    server.otherwise(|_| result(json!({"tools": [], "nextCursor": "again"})));
    let arguments = ["import-mcp", &server.url, "--credential-ref", CREDENTIAL];
    let blocked = Environment::default().run(&arguments).await.exits(1);
    assert!(
        blocked.stderr.contains("FORGIUM_ALLOW_ENDPOINTS"),
        "{}",
        blocked.stderr
    );
    assert!(server.seen().is_empty());

    let allowed = Environment::default().with(&[("FORGIUM_ALLOW_ENDPOINTS", "loopback")]);
    assert!(
        allowed
            .run(&arguments)
            .await
            .exits(1)
            .stderr
            .contains("200 pages")
    );
}
