//! Hosts whose replies depart from what their manifests say.

use serde_json::{Value, json};

use crate::support::*;

const ASK: &str = "email de Ana";
const DRIFTED: &str = "selected result_received:drift final_response";

async fn with_balance() -> (World, Value) {
    let world = World::start().await;
    let fields = json!({"name": text(80), "email": text(80), "balance": {"type": "number"}});
    let view = world
        .publish(json!({"output_schema": object(fields, &["name"])}))
        .await;
    (world, view)
}

async fn contract_test(world: &World, view: &Value) -> Reply {
    world
        .api
        .act(view, "test", 1, json!({"arguments": {"name": "Ana"}}))
        .await
}

#[tokio::test]
async fn a_turn_reads_what_it_can_and_usage_shows_the_drift() {
    let (world, _) = with_balance().await;
    let ana =
        |email: Value| Line::json(json!({"name": "Ana", "email": email, "balance": "310.50"}));
    world
        .host
        .script([ana(json!("ana@acme.com")), ana(json!({"work": "MARKER"}))]);
    world.api.say(ASK).await.turn("answered", DRIFTED);
    assert!(world.model.has_been_told("310.50"));

    world.model.script([
        Line::calls("lookup_person", json!({"name": "Ana"})),
        Line::says("Ana tiene 310,50."),
    ]);
    world.api.say(ASK).await.turn("answered", DRIFTED);
    assert!(
        world.model.has_been_told("estén vacíos: email") && !world.model.has_been_told("MARKER")
    );
    let usage = world.api.get("/v1/usage").await.expect(200);
    assert_eq!(usage["usage"][0]["failure_reasons"], json!({"drift": 2}));
}

#[tokio::test]
async fn a_broken_required_field_still_fails_the_turn() {
    let (world, _) = with_balance().await;
    world
        .host
        .script([Line::json(json!({"name": ["Ana"], "balance": 3}))]);
    world
        .api
        .say(ASK)
        .await
        .execution_failed("response_invalid");
}

#[tokio::test]
async fn a_contract_test_fails_on_drift_and_gives_the_change_that_mends_it() {
    let (world, view) = with_balance().await;
    world
        .host
        .otherwise(|_| Line::json(json!({"name": "Ana", "balance": "310.50"})));
    let problem = contract_test(&world, &view)
        .await
        .problem(422, "contract_test_failed");
    let path = "/output_schema/properties/balance";
    assert_eq!(
        problem["schema_changes"],
        json!([
            {"op": "replace", "path": format!("{path}/type"), "value": "string"},
            {"op": "add", "path": format!("{path}/maxLength"), "value": 256},
        ])
    );
}

#[tokio::test]
async fn a_reply_is_read_in_its_declared_charset() {
    let (world, view) = with_balance().await;
    world.host.otherwise(|_| {
        let line = Line::raw(200, &b"{\"name\": \"Mu\xf1oz \xa4\"}"[..]);
        line.header("content-type", "application/json; charset=ISO-8859-15")
    });
    assert_eq!(world.api.say(ASK).await.answered()["text"], "Es Muñoz €.");
    contract_test(&world, &view).await.expect(200);
}

#[tokio::test]
async fn only_a_redirect_to_the_other_ending_is_followed_and_only_once() {
    let (world, _) = with_balance().await;
    let to = |status, location| Line::raw(status, "").header("location", location);
    world.host.script([to(307, "/people/lookup/")]);
    world.api.say(ASK).await.answered();
    let call = world.host.last();
    assert_eq!(
        (call.method.as_str(), call.json()),
        ("POST", json!({"name": "Ana"}))
    );
    assert_eq!(
        call.context().1["url"],
        format!("{}/people/lookup/", world.host.url)
    );

    for lines in [
        vec![to(308, "/people/lookup/"), to(308, "/people/lookup")],
        vec![to(307, "/people/other/")],
        vec![to(307, "/people/lookup/?admin=1")],
        vec![to(302, "/people/lookup/")],
    ] {
        let expected = world.host.seen().len() + lines.len();
        world.host.script(lines);
        world
            .api
            .say(ASK)
            .await
            .execution_failed("endpoint_rejected");
        assert_eq!(world.host.seen().len(), expected);
    }
}

#[tokio::test]
async fn a_404_proves_nothing_and_a_web_page_fails_the_test() {
    let world = World::start().await;
    let view = world
        .publish(json!({"url": format!("{}/people/{{name}}", world.host.url)}))
        .await;
    world.host.script([
        Line::raw(404, "{}"),
        Line::raw(404, "\n<!DOCTYPE html><h1>Not Found</h1>"),
    ]);
    let passed = contract_test(&world, &view).await.expect(200);
    assert_eq!(
        (&passed["passed"], &passed["proved"]),
        (&json!(true), &json!(false))
    );
    contract_test(&world, &view)
        .await
        .problem(422, "contract_test_failed");
}

#[tokio::test]
async fn forgium_test_tells_proved_from_empty_and_prints_the_change() {
    let world = World::start().await;
    let capability = |name: &str, changes| {
        let url = format!("${{HOST}}/{name}");
        with(world.capability(json!({"name": name, "url": url})), changes)
    };
    let example = json!({"examples": [{"message": "Ana", "arguments": {"name": "Ana"}}]});
    let needs_a_code = json!({"input_schema": object(json!({"code": text(9)}), &["code"])});
    let manifest = json!({"domain": "people", "capabilities": [
        capability("mine", json!({"bound_inputs": {"name": "user_id"}})),
        capability("nothing", example.clone()),
        capability("drifted", example),
        capability("by_code", needs_a_code),
    ]});
    world.host.otherwise(|seen| match seen.uri.path() {
        "/nothing" => Line::raw(204, ""),
        "/drifted" => Line::json(json!({"name": 7})),
        _ => Line::json(json!({"name": "Ana"})),
    });
    let env = world.env.with(&[("HOST", &world.host.url)]);
    let run = async |arguments: &[&str]| env.pipe(manifest.to_string(), arguments).await;
    assert!(
        run(&["test", "-"])
            .await
            .exits(1)
            .stdout
            .contains("Run `forgium apply`")
    );
    run(&["apply", "-"]).await.exits(0);

    let report = run(&["test", "-", "--user", "alice", "--json"])
        .await
        .exits(1)
        .report();
    let results = pluck(&report["capabilities"], "result");
    assert_eq!(results, json!(["proved", "empty", "failed", "untested"]));
    assert!(
        world
            .host
            .seen()
            .iter()
            .any(|it| it.json() == json!({"name": "alice"}))
    );

    let printed = run(&["test", "-", "--argument", "code=A1"])
        .await
        .exits(1)
        .stdout;
    for line in [
        "Give --user.",
        "proved   by_code",
        r#"replace /output_schema/properties/name/type: "integer""#,
    ] {
        assert!(printed.contains(line), "{printed}");
    }
}

#[tokio::test]
async fn fix_writes_the_change_into_the_file_and_an_empty_envelope_proves_nothing() {
    let world = World::start().await;
    let rows = json!({"type": "array", "maxItems": 9, "items": text(9)});
    let output = object(json!({"count": text(9), "results": rows}), &[]);
    let listing = json!({"url": "${HOST}/list", "output_schema": output});
    let manifest = json!({"domain": "people", "capabilities": [world.capability(listing)]});
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, manifest.to_string()).unwrap();
    let reply = json!({"count": 0, "results": []});
    world.host.otherwise(move |_| Line::json(reply.clone()));

    let env = world.env.with(&[("HOST", &world.host.url)]);
    let path = file.path().to_str().unwrap();
    let (apply, test) = (
        ["apply", path],
        ["test", path, "--argument", "name=Ana", "--fix"],
    );
    env.run(&apply).await.exits(0);
    env.run(&test).await.exits(1);
    assert!(std::fs::read_to_string(&file).unwrap().contains("${HOST}"));
    env.run(&apply).await.exits(0);
    let printed = env.run(&test).await.exits(0).stdout;
    assert!(printed.contains("0 proved, 1 only empty"), "{printed}");
}
