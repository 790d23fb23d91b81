//! The commands of `docs/improving.md`, run as they are written.

use std::path::Path;

use serde_json::{Value, json};

use crate::support::*;

fn shell_blocks(page: &str) -> String {
    let blocks = page.split("```sh\n").skip(1);
    blocks.filter_map(|rest| rest.split("```").next()).collect()
}

fn operation(id: &str, tag: &str, parameters: Value) -> Value {
    let schema = object(json!({"status": text(40)}), &[]);
    let reply = json!({"description": "OK", "content": {"application/json": {"schema": schema}}});
    json!({
        "get": {"operationId": id, "tags": [tag], "parameters": parameters, "responses": {"200": reply}},
    })
}

fn shop(seen: &Seen) -> Line {
    if seen.uri.path() != "/openapi.json" {
        return Line::json(json!({"status": "shipped"}));
    }
    let id = json!({"name": "id", "in": "path", "required": true, "schema": text(20)});
    let paths = json!({
        "/orders/{id}": operation("getOrder", "orders", json!([id])),
        "/invoices": operation("listInvoices", "billing", json!([])),
    });
    let info = json!({"title": "Shop", "version": "1"});
    Line::json(json!({"openapi": "3.1.0", "info": info, "paths": paths}))
}

fn model(seen: &Seen) -> Line {
    let (request, tools) = (seen.json(), seen.tools());
    let last = request["messages"].as_array().unwrap().last().unwrap();
    match last["content"].as_str().unwrap().split_once("order ") {
        _ if tools.is_empty() => Line::says("It has shipped."),
        Some((_, id)) => Line::calls("get_order", json!({"id": id.trim_end_matches('?')})),
        None if tools.contains(&"list_invoices".into()) => Line::calls("list_invoices", json!({})),
        None => Line::reports_gap(),
    }
}

#[tokio::test]
async fn the_guide_to_improving_works_as_written() {
    let world = World::start().await;
    world.host.otherwise(shop);
    world.model.otherwise(model);
    let page = std::fs::read_to_string(project_file("docs/improving.md")).unwrap();
    let programs = Path::new(env!("CARGO_BIN_EXE_forgium")).parent().unwrap();
    let path = format!("{}:{}", programs.display(), std::env::var("PATH").unwrap());
    let folder = tempfile::tempdir().unwrap();

    let mut shell = tokio::process::Command::new("bash");
    shell.args(["-euo", "pipefail", "-c", &shell_blocks(&page)]);
    shell.current_dir(&folder).env_clear().envs([
        ("PATH", path.as_str()),
        ("FORGIUM_AGENT_BASE_URL", &world.api.url),
        ("FORGIUM_AGENT_API_KEY", &world.api.key),
        ("FORGIUM_ALLOW_ENDPOINTS", "loopback"),
        ("SHOP_URL", &world.host.url),
        ("SHOP_TOKEN", TOKEN),
    ]);
    let output = shell.output().await.unwrap();
    assert!(output.status.success(), "{output:?}");

    let shown = String::from_utf8(output.stdout).unwrap();
    for words in [
        "It has shipped.",
        r#""users":2,"cause":"nothing_fits""#,
        "Replayed 3 messages: 2 gaps closed, 0 moved, 0 broken",
        "Applied: 1 created, 1 revised",
        r#""revision": 2"#,
    ] {
        assert!(shown.contains(words), "{words} is not in {shown}");
    }
    assert!(shown.ends_with("\n3\n"), "{shown}");
}
