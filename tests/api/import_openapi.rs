//! `forgium import-openapi`

use std::process::Stdio;

use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::process::{Child, Command};

use crate::support::*;

const DOCUMENT: &str = "openapi: 3.0.3
paths:
  /pets:
    get:
      operationId: listPets
      tags: [pets]
      responses:
        200: {content: {'*/*': {schema: {properties: {name: {type: string}, token: {type: string}}}}}}
    delete: {tags: [admin]}
";

fn arguments<'a>(base_url: &'a str, more: &[&'a str]) -> Vec<&'a str> {
    let usual = [
        "import-openapi",
        "-",
        "--base-url",
        base_url,
        "--credential-ref",
        "cred_api",
    ];
    [&usual, more].concat()
}

#[tokio::test]
async fn the_manifest_goes_to_standard_output_and_the_notes_to_standard_error() {
    let env = Environment::default();
    let run = env
        .pipe(DOCUMENT, &arguments("https://api.acme.com", &[]))
        .await
        .exits(0);
    env.pipe(&run.stdout, &["validate", "-"]).await.exits(0);
    assert!(
        run.stderr
            .contains("looks like a secret\n    GET /pets: reply.token\n"),
        "{run:?}"
    );
    assert!(
        run.stderr
            .ends_with("DELETE /pets\nConverted 1 operation and skipped 1.\n")
    );

    let as_json = env
        .pipe(DOCUMENT, &arguments("https://api.acme.com", &["--json"]))
        .await
        .exits(0)
        .report();
    assert_eq!(as_json["manifest"], run.report());
    assert_eq!(as_json["notes"][0]["operation"], "DELETE /pets");
}

#[tokio::test]
async fn a_wrong_option_exits_2_and_a_fruitless_document_1() {
    for (document, base_url, more, code, words) in [
        (
            DOCUMENT,
            "https://api.acme.com",
            &["--tag", "pet"][..],
            2,
            "did you mean \"pets\"?",
        ),
        (
            DOCUMENT,
            "http://api.acme.com",
            &[],
            2,
            "FORGIUM_ALLOW_ENDPOINTS",
        ),
        (
            DOCUMENT,
            "https://api.acme.com",
            &["--header", "Cookie:a"],
            2,
            "--header",
        ),
        (
            DOCUMENT,
            "https://api.acme.com",
            &["--tag", "admin"],
            1,
            "Converted 0 operations",
        ),
        (
            "title: x",
            "https://api.acme.com",
            &[],
            1,
            "neither OpenAPI 3 nor Swagger",
        ),
    ] {
        let run = Environment::default()
            .pipe(document, &arguments(base_url, more))
            .await
            .exits(code);
        assert!(
            run.stdout.is_empty() && run.stderr.contains(words),
            "{run:?}"
        );
    }
}

/// The process, which is killed when dropped, and its URL.
async fn start_fastapi() -> (Child, String) {
    let mut command = Command::new(python());
    command
        .arg(project_file("tests/hosts/fastapi_app.py"))
        .env("HOST_TOKEN", TOKEN);
    let mut app = command
        .stdout(Stdio::piped())
        .kill_on_drop(true)
        .spawn()
        .unwrap();
    let mut lines = BufReader::new(app.stdout.take().unwrap()).lines();
    let url = lines
        .next_line()
        .await
        .unwrap()
        .expect("the application starts");
    (app, url)
}

#[tokio::test]
async fn a_fastapi_application_becomes_an_assistant() {
    let ((_app, url), world) = tokio::join!(start_fastapi(), World::start());
    let document = Api::new(&url, "none").get("/openapi.json").await.text;
    let import = arguments(&url, &["--read-only-post", "POST /books/search"]);
    let manifest = world.env.pipe(document, &import).await.exits(0).stdout;
    let credential = json!({"auth_type": "api_key", "secret": TOKEN});
    world
        .api
        .put("/v1/capability-credentials/cred_api", &credential)
        .await
        .expect(200);
    let applied = world
        .env
        .pipe(manifest, &["apply", "-", "--json"])
        .await
        .exits(0)
        .report();
    let capabilities = &applied["capabilities"];
    assert_eq!(
        pluck(capabilities, "name"),
        json!(["list_books", "read_book", "search_books"])
    );

    for (index, arguments, is_empty) in [
        (0, json!({"genre": ["novel", "poetry"]}), false),
        (1, json!({"book_id": 41}), false),
        (1, json!({"book_id": 7}), true),
        (2, json!({"text": "Árbol"}), false),
        (2, json!({"text": "Ulysses"}), true),
    ] {
        let body = json!({"arguments": arguments});
        let tested: Value = world
            .api
            .act(&capabilities[index], "test", 1, body)
            .await
            .expect(200);
        assert_eq!(tested["empty"], is_empty, "{arguments}");
    }

    world.model.script([
        Line::calls("read_book", json!({"book_id": 42})),
        Line::says("Cuesta 9.10."),
    ]);
    let turn = world
        .env
        .json(&["chat", "¿Cuánto cuesta el libro 42?"])
        .await;
    assert_eq!(turn["text"], "Cuesta 9.10.");
    assert!(world.model.has_been_told("B-7") && !world.model.has_been_told("open-sesame"));
}
