//! `forgium doctor`, with one thing broken at a time.

use forgium_dev::free_port;
use serde_json::{Value, json};

use crate::support::*;

const ZERO_KEY: &str = "AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA=";

async fn with_able_model() -> World {
    let world = World::start().await;
    let calls_a_tool = Line::calls("find_order", json!({"number": "4471"}));
    world
        .model
        .otherwise(move |seen| match seen.body.contains("find_order") {
            true => calls_a_tool.clone(),
            false => Line::says("Yes"),
        });
    world
}

fn statuses(report: &Value) -> String {
    let checks = report["checks"].as_array().unwrap().iter();
    let status = |check: &Value| format!("{}: {}", check["name"], check["status"]);
    Vec::from_iter(checks.map(status))
        .join(", ")
        .replace('"', "")
}

/// Expects exactly one failure, of the check `name`, that mentions `words` and no secret.
async fn fails(env: &Environment, name: &str, words: &str) {
    let env = env.with(&[("PATH", "/nonexistent")]);
    let run = env.run(&["doctor", "--json"]).await.exits(1);
    let report = run.report();
    let checks = report["checks"].as_array().unwrap().iter();
    let failed: Vec<_> = checks.filter(|it| it["status"] == "failed").collect();
    assert!(failed.len() == 1 && failed[0]["name"] == name, "{report}");
    assert!(failed[0].to_string().contains(words), "{report}");
    assert!(!format!("{run:?}").contains("MARKER"), "{run:?}");
}

#[tokio::test]
async fn it_tries_every_part_and_changes_nothing() {
    let (world, (nats, _folder)) = (with_able_model().await, crate::relay::broker().await);
    let empty = Database::create().await;
    let env = world.env.with(&[
        ("FORGIUM_DATABASE_URL", &empty.url),
        ("FORGIUM_NATS_URL", &nats.url()),
    ]);
    assert_eq!(
        statuses(&env.json(&["doctor"]).await),
        "database: ok, master key: ok, clock: ok, NATS: ok, model: ok, OCR: ok"
    );
    assert_eq!(
        empty.count("pg_tables WHERE schemaname = 'public'").await,
        0
    );

    let env = world.env.with(&[
        ("FORGIUM_FALLBACK_MODEL", "second"),
        ("FORGIUM_REVIEW_MODEL", "reviewer"),
        ("FORGIUM_VISION_MODEL", "eyes"),
    ]);
    assert_eq!(
        statuses(&env.json(&["doctor"]).await),
        "database: ok, master key: ok, clock: ok, NATS: skipped, model: ok, fallback model: ok, \
         review model: ok, vision model: ok, OCR: skipped"
    );
    assert!(world.model.last().body.contains("data:image/jpeg"));
}

#[tokio::test]
async fn it_names_the_setting_to_change() {
    let world = with_able_model().await;
    let nowhere = format!("127.0.0.1:{}", free_port().unwrap());
    let mut wrong_password = url::Url::parse(&world.db.url).unwrap();
    wrong_password.set_password(Some("MARKER")).unwrap();
    for (variable, value, name) in [
        ("FORGIUM_DATABASE_URL", "", "database"),
        ("FORGIUM_DATABASE_URL", wrong_password.as_str(), "database"),
        (
            "FORGIUM_DATABASE_URL",
            &format!("{}_absent", world.db.url),
            "database",
        ),
        (
            "FORGIUM_DATABASE_URL",
            &format!("postgres://u:MARKER@{nowhere}/d"),
            "database",
        ),
        (
            "FORGIUM_DATABASE_URL",
            &world.db.read_only_url().await,
            "database",
        ),
        ("FORGIUM_MASTER_KEY", "MARKER", "master key"),
        ("FORGIUM_MASTER_KEY", ZERO_KEY, "master key"),
        (
            "FORGIUM_NATS_URL",
            &format!("nats://u:MARKER@{nowhere}"),
            "NATS",
        ),
        (
            "FORGIUM_MODEL_URL",
            &format!("http://{nowhere}/v1?key=MARKER"),
            "model",
        ),
        ("FORGIUM_MODEL_API", "claude", "model"),
        ("FORGIUM_MODEL_API", "anthropic", "model"),
        ("FORGIUM_MODEL_API_KEY", "MARKER\nMARKER", "model"),
        ("FORGIUM_MODEL_HEADERS", r#""MARKER""#, "model"),
        ("FORGIUM_MODEL_EXTRA_BODY", r#"{"model": 1}"#, "model"),
        ("FORGIUM_MODEL_TIMEOUT", "soon", "model"),
    ] {
        fails(&world.env.with(&[(variable, value)]), name, variable).await;
    }
    fails(
        &world.env.with_clock("+1d"),
        "clock",
        "ahead of the database",
    )
    .await;
}

#[tokio::test]
async fn it_explains_a_model_that_answers_but_cannot_be_used() {
    let world = with_able_model().await;
    let responses_only = json!({"error": {"message": "MARKER. Please use /v1/responses instead."}});
    for (line, words) in [
        (Line::raw(401, "MARKER"), "FORGIUM_MODEL_API_KEY"),
        (
            Line::raw(400, responses_only.to_string()),
            "FORGIUM_MODEL_API to responses",
        ),
        (Line::says("MARKER"), "called no tool"),
        (Line::calls("find_order", json!({})), "wrong call"),
    ] {
        world.model.script([line]);
        fails(&world.env, "model", words).await;
    }
}

#[tokio::test]
async fn it_asks_only_for_what_the_roles_need_and_only_warns_about_ocr() {
    let world = with_able_model().await;
    let reader =
        Environment::default().with(&[("FORGIUM_DATABASE_URL", &world.db.read_only_url().await)]);
    let report = reader.json(&["doctor", "--roles", "query"]).await;
    assert_eq!(statuses(&report), "database: ok, clock: ok");

    let without_tesseract = world.env.with(&[("PATH", "/nonexistent")]);
    let printed = without_tesseract.run(&["doctor"]).await.exits(0).stdout;
    assert!(
        printed.contains("warning  OCR") && printed.contains("install Tesseract"),
        "{printed}"
    );
}

#[tokio::test]
async fn it_finds_a_provider_that_refuses_streams_and_its_advice_mends_that() {
    let world = World::start().await;
    let refusal = json!({"error": {"message": "Unrecognized argument: stream_options"}});
    world.model.otherwise(move |seen| match seen.json() {
        it if it.get("stream_options").is_some() => Line::raw(400, refusal.to_string()),
        it if it["stream"] == true => Line::streams(&["Yes"], true),
        _ => Line::calls("find_order", json!({"number": "4471"})),
    });
    fails(&world.env, "model", r#"stream_options\":null"#).await;

    let advised = ("FORGIUM_MODEL_EXTRA_BODY", r#"{"stream_options":null}"#);
    let env = world.env.with(&[advised, ("PATH", "/nonexistent")]);
    assert_eq!(env.json(&["doctor"]).await["ok"], true);
    assert_eq!(world.model.last().json()["stream"], true);
}
