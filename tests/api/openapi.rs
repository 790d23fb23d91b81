//! `/openapi.json`, and whether the service does what it says.

use std::collections::HashSet;

use serde_json::{Value, json};
use tokio::process::Command;

use crate::support::{Api, Line, World, project_file, python};

/// The operations that make the service call a URL.
const CALLING: &str = "^(test_capability|send_message|run_agent|speak_mcp|test_draft|import_mcp)$";
/// Those that call only what is published. The others take a URL, so they are never fuzzed.
const CALLING_THE_CATALOGUE: &str = "^(test_capability|send_message|run_agent|speak_mcp)$";

pub fn operations(document: &Value) -> impl Iterator<Item = &Value> {
    let paths = document["paths"].as_object().unwrap().values();
    paths.flat_map(|methods| methods.as_object().unwrap().values())
}

#[tokio::test]
async fn a_node_of_any_role_describes_every_role_without_a_key() {
    let world = World::start().await;
    let whole = world.api.get("/openapi.json").await.expect(200);
    let node = world.env.serve("query").await;
    let served = Api::new(&node.url, "").get("/openapi.json").await;
    assert_eq!(served.expect(200), whole);

    let revise = &whole["paths"]["/v1/capabilities/{id}"]["patch"];
    let responses = &revise["responses"];
    assert_eq!(revise["parameters"][1]["name"], "If-Match");
    assert!(responses["200"]["headers"]["ETag"].is_object());
    assert_eq!(
        responses["422"]["content"]["application/problem+json"]["schema"]["allOf"][1]["properties"],
        json!({"code": {"enum": ["manifest_invalid", "credential_missing"]}})
    );
}

#[tokio::test]
async fn every_operation_has_a_summary_and_its_own_name_and_every_reference_resolves() {
    let world = World::start().await;
    let document = world.api.get("/openapi.json").await;
    let mut names = HashSet::new();
    for operation in operations(&document.body) {
        let name = operation["operationId"].as_str().unwrap();
        assert!(names.insert(name), "{name} names two operations");
        assert!(operation["summary"].is_string(), "{name} has no summary");
    }
    for rest in document.text.split(r##""$ref":"#"##).skip(1) {
        let pointer = rest.split('"').next().unwrap();
        assert!(document.body.pointer(pointer).is_some(), "{pointer}");
    }
}

/// Generated URLs are stored but never called: the operations in [`CALLING`] are left out here.
#[tokio::test]
async fn generated_requests_get_the_documented_replies() {
    let world = World::start().await;
    let view = world.publish(json!({"name": "known"})).await;
    let call = Line::calls("known", json!({"name": "Ana"}));
    world.model.script([call]);
    let run = world.api.say("email de Ana").await.answered();
    world.api.say("¿Lloverá mañana?").await.expect(200);
    world.show_text_in_gaps().await;
    let targets = [
        with_parameters(
            "show_(capability|revision|history)|disable_capability",
            json!({"id": view["id"], "revision": 1, "If-Match": "1"}),
        ),
        with_parameters("show_run", json!({"id": run["run_id"]})),
    ];

    let filter = ["--exclude-operation-id-regex", CALLING];
    schemathesis(&world, &world.api, filter, &targets.concat()).await;
    assert_eq!(world.api.events_of("run.completed").await.len(), 2);
    assert!(world.api.events_of("capability.tested").await.is_empty());
}

/// No operation here can publish, so the scripted host is the only one that the account knows.
#[tokio::test]
async fn generated_messages_and_contract_tests_get_the_documented_replies() {
    let (world, view) = World::with_lookup(&[]).await;
    let target = with_parameters(
        "test_capability",
        json!({"id": view["id"], "If-Match": "1"}),
    );

    let filter = ["--include-operation-id-regex", CALLING_THE_CATALOGUE];
    schemathesis(&world, &world.api, filter, &target).await;
    let catalogue = world.api.get("/v1/capabilities").await.expect(200);
    assert_eq!(catalogue["capabilities"], json!([view]));
    assert!(!world.api.events_of("run.completed").await.is_empty());
}

#[tokio::test]
async fn generated_requests_of_a_session_get_the_documented_replies() {
    let (world, _) = World::with_lookup(&[]).await;
    world.configure(json!({"transcripts": true})).await;
    let run = world.api.say("email de Ana").await.answered();
    let targets = [
        with_parameters("rate_run", json!({"id": run["run_id"]})),
        with_parameters("list_messages", json!({"id": "c1"})),
    ];
    let session = world.session(json!({"user_id": "u1"})).await;
    let own = "^(run_agent|show_session|rate_run|list_conversations|list_messages)$";
    let filter = ["--include-operation-id-regex", own];
    schemathesis(&world, &session, filter, &targets.concat()).await;
}

/// Settings that aim some operations at things that exist, so that their successes are checked too.
fn with_parameters(operations: &str, parameters: Value) -> String {
    let mut table = format!("\n[[operations]]\ninclude-operation-id-regex = '^({operations})$'\n");
    for (name, value) in parameters.as_object().unwrap() {
        table += &format!("parameters.{name} = {value}\n");
    }
    table
}

async fn schemathesis(world: &World, api: &Api, filter: [&str; 2], more_settings: &str) {
    let folder = tempfile::tempdir().unwrap();
    let settings = std::fs::read_to_string(project_file("tests/schemathesis.toml")).unwrap();
    let path = folder.path().join("schemathesis.toml");
    std::fs::write(path, settings + more_settings).unwrap();
    let output = Command::new(python())
        .args(["-m", "schemathesis.cli", "run"])
        .args(filter)
        .arg(format!("{}/openapi.json", world.node.url))
        .current_dir(&folder)
        .env_clear()
        .env("API_KEY", &api.key)
        .kill_on_drop(true)
        .output()
        .await
        .unwrap();
    let report = [output.stdout, output.stderr].concat();
    assert!(
        output.status.success(),
        "{}",
        String::from_utf8_lossy(&report)
    );
    assert!(!world.node.log().contains("\"ERROR\""));
}
