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
    let last: Vec<_> = run.stderr.lines().rev().take(3).collect();
    assert_eq!(
        [last[2], last[0]],
        ["    DELETE /pets", "Converted 1 operation and skipped 1."]
    );
    assert!(last[1].starts_with("warning: one credential shows every user the same data"));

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

const TRACKER: &str = "openapi: 3.0.3
security: [key: []]
components:
  securitySchemes:
    key: {type: apiKey, in: query, name: key}
    sudo: {type: apiKey, in: header, name: Sudo}
paths:
  /issues/{id}.{format}:
    get:
      operationId: readIssue
      parameters: [{name: id, in: path, schema: {type: integer}}]
      responses:
        200: {content: {application/json: {schema: {properties: {subject: {type: string}}}}}}
  /issues/count:
    get:
      operationId: countIssues
      parameters:
        - {name: labels, in: query, explode: false, schema: {type: array, items: {type: string}}}
        - {name: login, in: query, schema: {type: string}}
      responses:
        200: {content: {application/json: {schema: {type: integer}}}}
  /settings:
    get:
      operationId: readSettings
      responses:
        200: {content: {application/json: {schema: {additionalProperties: {type: string}}}}}
";

/// A world that has imported [`TRACKER`] and applied it, as `edit` leaves its last capability.
async fn tracker(edit: impl Fn(&mut Value)) -> World {
    let world = World::start().await;
    let credential = json!({"auth_type": "api_key", "secret": TOKEN});
    let stored = world
        .api
        .put("/v1/capability-credentials/cred_api", &credential);
    stored.await.expect(200);
    let more = [
        "--url-variable",
        "TRACKER",
        "--bind",
        "Sudo=user_id",
        "--bind",
        "login=user_id",
    ];
    let import = arguments("https://api.acme.com", &more);
    let mut manifest = world.env.pipe(TRACKER, &import).await.exits(0).report();
    edit(&mut manifest["capabilities"][2]);
    let staging = world.env.with(&[("TRACKER", &world.host.url)]);
    staging
        .pipe(manifest.to_string(), &["apply", "-"])
        .await
        .exits(0);
    world
}

/// The text of alice's turn, in which the model makes `call` and then says each of `drafts`.
async fn turn(world: &World, message: &str, call: Line, reply: Line, drafts: &[&str]) -> Value {
    world.host.script([reply]);
    world.model.script([call]);
    world
        .model
        .script(drafts.iter().map(|draft| Line::says(draft)));
    world.api.say_as("c1", "alice", message).await.expect(200)
}

#[tokio::test]
async fn an_extension_a_joined_list_and_a_bare_number_each_make_a_turn() {
    let world = tracker(|_| {}).await;
    let call = Line::calls("read_issue", json!({"id": 7}));
    let reply = Line::json(json!({"subject": "Broken login"}));
    let read = turn(
        &world,
        "What is issue 7 about?",
        call,
        reply,
        &["It is about Broken login."],
    )
    .await;
    assert_eq!(read["text"], "It is about Broken login.");
    let sent = world.host.last();
    assert_eq!(sent.uri, *format!("/issues/7.json?key={TOKEN}"));
    assert_eq!(sent.headers["sudo"], "alice");

    let call = Line::calls("count_issues", json!({"labels": ["bug", "urgent"]}));
    let message = "How many of my issues are bug and urgent?";
    let counted = turn(
        &world,
        message,
        call,
        Line::json(json!(12)),
        &["There are 12."],
    )
    .await;
    assert_eq!(counted["text"], "There are 12.");
    assert_eq!(counted["citations"][0]["pointer"], "");
    let expected = format!("/issues/count?labels=bug,urgent&login=alice&key={TOKEN}");
    assert_eq!(world.host.last().uri, *expected);
}

#[tokio::test]
async fn a_map_is_answered_without_its_secret_keys() {
    let world = tracker(|_| {}).await;
    let call = Line::calls("read_settings", json!({}));
    let reply = Line::json(json!({"Theme": "Solar", "SMTP_PASS": "hunter2", "Seats": "Twelve"}));
    let invented = ["The theme is Lunar Blue."; 2];
    let answer = turn(&world, "Show me the settings", call, reply, &invented).await;
    assert_eq!(
        answer["text"],
        "This is what I found:\n- Theme: Solar\n- Seats: Twelve"
    );
    assert!(world.model.has_been_told("Solar") && !world.model.has_been_told("hunter2"));
}

#[tokio::test]
async fn the_keys_of_a_hidden_map_reach_no_model() {
    let world = tracker(|settings| settings["result_visibility"] = "hidden".into()).await;
    for _ in 0..2 {
        let call = Line::calls("read_settings", json!({}));
        let reply = Line::json(json!({"Zaldivar": "Quilmes"}));
        let draft = "{% for key, value in result|items %}{{ key }}: {{ value }}{% endfor %}";
        let answer = turn(&world, "Show me the settings", call, reply, &[draft]).await;
        assert_eq!(answer["text"], "Zaldivar: Quilmes");
    }
    assert!(world.model.has_been_told("ref:0:0") && !world.model.has_been_told("Zaldivar"));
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

#[tokio::test]
async fn a_long_list_of_notes_is_cut_and_a_local_url_is_told_its_flag() {
    let reply = json!({"responses": {"200": {"schema": {"type": "integer"}}}});
    let path = |n| (format!("/p{n}"), json!({"get": reply, "delete": reply}));
    let paths = serde_json::Value::from_iter((0..20).map(path));
    let document = json!({"swagger": "2.0", "paths": paths}).to_string();
    let import = async |url| {
        Environment::default()
            .pipe(&document, &arguments(url, &[]))
            .await
    };
    let notes = import("https://api.acme.com").await.exits(0).stderr;
    assert!(
        notes.contains("DELETE /p4\n    and 15 more, which --json lists"),
        "{notes}"
    );
    let refused = import("http://127.0.0.1:3000").await.exits(2).stderr;
    assert!(refused.contains("--allow-endpoints"), "{refused}");
}
