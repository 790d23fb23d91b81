//! Clients that the usual generators make from `/openapi.json`.

use std::path::Path;

use serde_json::{Value, json};
use tokio::process::Command;

use crate::openapi::operations;
use crate::support::*;

const ANSWER: &str = "Es contacto@acme.com.";

/// Saves the document in `folder`, and gives the names of its operations in order.
async fn save_document(world: &World, folder: &Path) -> Vec<String> {
    let document = world.api.get("/openapi.json").await;
    std::fs::write(folder.join("openapi.json"), document.text).unwrap();
    let name = |operation: &Value| operation["operationId"].as_str().unwrap().to_owned();
    let mut names = Vec::from_iter(operations(&document.body).map(name));
    names.sort();
    names
}

#[tokio::test]
async fn the_python_client_has_every_operation_and_chats() {
    let (world, _) = World::with_lookup(&[]).await;
    let folder = tempfile::tempdir().unwrap();
    let names = save_document(&world, folder.path()).await;
    std::fs::write(folder.path().join("config.yaml"), "post_hooks: []").unwrap();
    let generate = "-m openapi_python_client generate --path openapi.json --config config.yaml \
        --meta none --output-path forgium_client --fail-on-warning";
    output_of(
        Command::new(python())
            .args(generate.split(' '))
            .current_dir(&folder),
    )
    .await;

    let mut chat = Command::new(python());
    chat.arg(project_file("tests/clients/generated.py"))
        .args([&world.api.url, &world.api.key])
        .env("PYTHONPATH", folder.path());
    let printed: Value = serde_json::from_str(&output_of(&mut chat).await).unwrap();
    assert_eq!(printed, json!({"operations": names, "text": ANSWER}));
}

#[tokio::test]
async fn the_typescript_client_has_every_operation_compiles_and_chats() {
    let (world, _) = World::with_lookup(&[]).await;
    // Inside the package, whose modules the program imports.
    let package = project_file("tests/clients");
    let folder = tempfile::tempdir_in(&package).unwrap();
    let names = save_document(&world, folder.path()).await;
    std::fs::copy(package.join("generated.ts"), folder.path().join("chat.ts")).unwrap();
    let run = async |program: &str, arguments: &str| {
        let mut command = Command::new(package.join(program));
        output_of(command.args(arguments.split(' ')).current_dir(&folder)).await
    };

    run(
        "node_modules/.bin/openapi-typescript",
        "openapi.json --output forgium.ts",
    )
    .await;
    let types = std::fs::read_to_string(folder.path().join("forgium.ts")).unwrap();
    for name in names {
        assert!(types.contains(&format!("operations[\"{name}\"]")), "{name}");
    }
    let compile = "chat.ts --ignoreConfig --strict --skipLibCheck --module nodenext --types node";
    run("../node_modules/.bin/tsc", compile).await;
    let mut chat = Command::new("node");
    chat.args(["chat.js", &world.api.url, &world.api.key]);
    assert_eq!(output_of(chat.current_dir(&folder)).await.trim(), ANSWER);
}

/// The Python generator knows no JSON Lines, and reads the export as the text that it is.
#[tokio::test]
async fn the_audit_export_is_also_served_as_text() {
    let world = World::start().await;
    let request = world.api.request(reqwest::Method::GET, "/v1/audit/export");
    let export = Reply::to(request.header("accept", "text/plain")).await;
    assert_eq!(export.headers["content-type"], "text/plain; charset=utf-8");
    assert!(export.text.contains("forgium.account.created"));
}
