//! `forgium eval`, and the route behind it.

use reqwest::Method;
use serde_json::{Value, json};

use crate::support::*;

const EVALUATIONS: &str = "/v1/evaluations";

fn call(message: &str, arguments: Value) -> Value {
    let expect = json!({"outcome": "call", "capability": "lookup_person", "arguments": arguments});
    json!({"message": message, "expect": expect})
}

fn gap(message: &str) -> Value {
    json!({"message": message, "expect": {"outcome": "gap", "capability": null, "arguments": {}}})
}

fn suite(cases: &[Value]) -> String {
    cases.iter().map(|case| format!("{case}\n")).collect()
}

fn half_right() -> String {
    suite(&[
        call(
            "el email de Ana Gómez",
            json!({"name": ["ANA GOMEZ."], "dni": ["1", null]}),
        ),
        call("el email de Eva", json!({"name": ["Eva Ruiz"]})),
        call("el correo de Eva", json!({"name": ["Eva"]})),
        gap("¿va a llover?"),
    ])
}

#[tokio::test]
async fn a_suite_is_scored_without_a_call_or_a_record() {
    let (world, _) = World::with_lookup(&[]).await;
    let events = world.db.count("events").await;
    let run = world.env.pipe(half_right(), &["eval", "-", "--json"]).await;
    let report = run.exits(1).report();

    let ratio = |count: u8, of: u8| json!({"count": count, "of": of});
    let summary = json!({
        "passed": ratio(2, 4), "wrong_calls": ratio(1, 4), "exact_calls": ratio(1, 3),
        "capability_reached": ratio(2, 3), "gaps_reported": ratio(1, 1),
        "candidate_recall": ratio(3, 3), "model_failures": ratio(0, 4),
    });
    assert_eq!(report["summary"], summary);
    assert_eq!(
        pluck(&report["cases"], "passed"),
        json!([true, false, false, true])
    );
    let actual = json!({
        "outcome": "call", "capability": "lookup_person", "arguments": {"name": "Eva"},
        "reason_code": null, "suggestions": [], "candidates": ["lookup_person"],
    });
    assert_eq!(report["cases"][1]["actual"], actual);

    assert_eq!(world.model.seen().len(), 4);
    assert!(world.host.seen().is_empty());
    assert_eq!(world.db.count("events").await, events);
    assert_eq!(world.db.count("messages").await, 0);
}

#[tokio::test]
async fn the_table_names_each_failure_and_thresholds_decide_the_exit_status() {
    let (world, _) = World::with_lookup(&[]).await;
    let eval = async |options: &str| {
        let arguments = Vec::from_iter(["eval", "-"].into_iter().chain(options.split(' ')));
        world.env.pipe(half_right(), &arguments).await
    };
    let table = eval("--min-passed 50 --max-wrong-calls 25")
        .await
        .exits(0)
        .stdout;
    let table = Vec::from_iter(table.split_whitespace()).join(" ");
    for row in [
        "2 el email de Eva call lookup_person call lookup_person {\"name\":\"Eva\"}",
        "3 el correo de Eva call lookup_person gap (coverage_gap)",
        "Wrong calls 25.0% 1 of 4",
    ] {
        assert!(table.contains(row), "{table}");
    }
    eval("--min-passed 51").await.exits(1);
    let strict = eval("--min-passed 0 --max-wrong-calls 24").await.exits(1);
    assert!(strict.stdout.contains("(--max-wrong-calls)"));
    eval("--min-passed 101").await.exits(2);
}

#[tokio::test]
async fn the_guards_of_a_turn_apply_and_a_failed_model_passes_nothing() {
    let (world, _) = World::with_lookup(&[]).await;
    let expect = json!({"outcome": "clarify", "capability": "lookup_person"});
    let cases = json!({"cases": [{"message": "un email", "expect": expect}]});
    let invents = Line::calls("lookup_person", json!({"name": "Eva Ruiz"}));
    world
        .model
        .script([invents.clone(), invents, Line::raw(400, "no")]);

    let asked = world.api.post(EVALUATIONS, &cases).await.expect(200);
    assert_eq!(asked["cases"][0]["passed"], true);
    assert_eq!(
        asked["cases"][0]["actual"]["reason_code"],
        "ungrounded_value"
    );
    let failed = world.api.post(EVALUATIONS, &cases).await.expect(200);
    assert_eq!(failed["cases"][0]["passed"], false);
    assert_eq!(failed["summary"]["model_failures"]["count"], 1);
}

#[tokio::test]
async fn a_suite_from_windows_is_the_same_suite_and_a_catalog_picks_part_of_it() {
    let (world, _) = World::with_lookup(&[]).await;
    let of = |catalog: &str, case| with(case, json!({"catalog": catalog}));
    let plain = suite(&[
        of("a", gap("uno")),
        of("b", gap("email de Ana")),
        gap("tres"),
    ]);
    let from_windows = format!("\u{feff}\r\n{}  \r\n", plain.replace('\n', "\r\n\r\n"));
    let picked = ["eval", "-", "--json", "--catalog", "a"];
    for (text, lines) in [(&plain, [1, 3]), (&from_windows, [2, 6])] {
        let report = world.env.pipe(text, &picked).await.exits(0).report();
        assert_eq!(pluck(&report["cases"], "message"), json!(["uno", "tres"]));
        assert_eq!(pluck(&report["cases"], "line"), json!(lines));
    }
    let unknown = world
        .env
        .pipe(plain, &["eval", "-", "--catalog", "c"])
        .await;
    assert!(
        unknown
            .exits(1)
            .stderr
            .contains("no case of the catalog \"c\"")
    );
}

#[tokio::test]
async fn every_bad_line_is_named_before_anything_is_sent() {
    let nameless = json!({"message": "a", "expect": {"outcome": "call"}});
    let bad = suite(&[gap("a"), nameless, call("a", json!({"name": "Ana"}))]) + "\n{oops\n";
    let env = Environment::default();
    let errors = env.pipe(bad, &["eval", "-"]).await.exits(1).stderr;
    for fault in [
        "<stdin>:2: /expect/capability is required",
        "<stdin>:3: /expect/arguments/name must be an array",
        "<stdin>:5: is not valid",
    ] {
        assert!(errors.contains(fault), "{errors}");
    }
    let empty = env.pipe("\n", &["eval", "-"]).await.exits(1);
    assert!(empty.stderr.contains("has no cases"));
}

#[tokio::test]
async fn a_body_with_no_cases_or_too_many_is_refused() {
    let world = World::start().await;
    for cases in [vec![], vec![gap("a"); 5_001], vec![gap(" ")]] {
        let reply = world.api.post(EVALUATIONS, &json!({"cases": cases})).await;
        reply.problem(400, "invalid_request");
    }
}

#[tokio::test]
async fn a_slow_model_is_asked_four_at_a_time_while_progress_flows() {
    let (world, _) = World::with_lookup(&[]).await;
    let (held, cue) = Line::reports_gap().on_cue();
    world.model.script([Line::reports_gap()]);
    world.model.otherwise(move |_| held.clone());
    let request = world.api.request(Method::POST, EVALUATIONS);
    let request = request.header("accept", "text/event-stream");
    let body = json!({"cases": vec![gap("algo"); 20]});
    let mut response = request.json(&body).send().await.unwrap();

    world.model.has_seen(5).await;
    let mut events = String::new();
    while !events.contains("event: progress\ndata: {\"done\":1,\"total\":20}") {
        events += str::from_utf8(&response.chunk().await.unwrap().unwrap()).unwrap();
    }
    assert_eq!(world.model.seen().len(), 5);
    cue.cancel();
    assert!(response.text().await.unwrap().contains("event: done\n"));
    assert_eq!(world.model.seen().len(), 20);
}
