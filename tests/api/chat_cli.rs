//! `forgium chat`

use serde_json::{Value, json};

use crate::interactions::{confirmation, with_preparation};
use crate::support::*;

#[tokio::test]
async fn each_line_is_a_turn_of_one_conversation_shown_with_its_trace() {
    let (world, _) = World::with_lookup(&[]).await;
    let input = "el email de Ana\r\n\n¿va a llover?\nel email de Eva\n";
    let run = world
        .env
        .pipe(input, &["chat", "--user-id", "u7"])
        .await
        .exits(0);
    let answered = "Es contacto@acme.com.\n  \
        · lookup_person, revision 1: selected → result_received → final_response\n";
    assert!(run.stdout.starts_with(answered), "{run:?}");
    assert!(
        run.stdout
            .contains("not_selected → unresolved (coverage_gap) → safe_fallback")
    );
    let claims: Value = world
        .host
        .seen()
        .iter()
        .map(|seen| seen.context().1)
        .collect();
    assert_eq!(pluck(&claims, "subject_id"), json!(["u7", "u7"]));
    assert_eq!(claims[0]["conversation_id"], claims[1]["conversation_id"]);
}

#[tokio::test]
async fn control_characters_in_a_reply_do_not_reach_the_terminal() {
    let world = World::start().await;
    world
        .publish(json!({"response_template": "{{ name }}"}))
        .await;
    let name = "Ana\u{1b}]0;title\u{7}\u{9b}2J";
    world
        .host
        .otherwise(move |_| Line::json(json!({"name": name})));
    let shown = world.env.run(&["chat", "el email de Ana"]).await.exits(0);
    let as_json = world
        .env
        .run(&["chat", "el email de Ana", "--json"])
        .await
        .exits(0);
    for run in [&shown, &as_json] {
        assert!(
            !run.stdout.contains(['\u{1b}', '\u{7}', '\u{9b}']),
            "{run:?}"
        );
    }
    assert!(shown.stdout.starts_with("Ana\\u001b]0;title"), "{shown:?}");
    assert_eq!(as_json.report()["text"], name);
}

#[tokio::test]
async fn an_interaction_shows_its_preview_and_not_its_reference() {
    let (world, _) = with_preparation(&[]).await;
    world.host.script([Line::json(confirmation(600))]);
    let run = world.env.run(&["chat", "el email de Ana"]).await.exits(0);
    assert!(
        run.stdout.contains("confirmation of cancel_expense"),
        "{run:?}"
    );
    assert!(run.stdout.contains("OPAQUE label: OPAQUE value"));
    assert!(!run.stdout.contains("OPAQUE-ref"));
}

#[tokio::test]
async fn a_number_picks_a_suggestion() {
    let service = Stage::start().await;
    service.otherwise(|_| {
        Line::json(json!({
            "conversation_id": "c1", "run_id": "run_1", "outcome": "clarification",
            "text": "Which?\n- Orders\n- Invoices",
            "timing": {"total_ms": 1, "model_ms": 0, "endpoint_ms": 0},
            "capability_trace": {"events": []},
            "suggestions": [{"text": "Orders"}, {"text": "Invoices"}],
        }))
    });
    let env = Environment::default().with(&[
        ("FORGIUM_AGENT_BASE_URL", &service.url),
        ("FORGIUM_AGENT_API_KEY", "k"),
    ]);
    let run = env.pipe("1\n2\n3\n", &["chat"]).await.exits(0);
    assert!(
        run.stdout
            .starts_with("Which?\n  1. Orders\n  2. Invoices\n"),
        "{run:?}"
    );
    let sent: Value = service
        .seen()
        .iter()
        .map(|seen| seen.json()["data"].take())
        .collect();
    assert_eq!(pluck(&sent, "text"), json!(["1", "Invoices", "3"]));
}

#[tokio::test]
async fn a_refusal_stops_a_script() {
    let world = World::start().await;
    let env = world.env.with(&[("FORGIUM_AGENT_API_KEY", "fgk_wrong")]);
    let run = env.pipe("hola\nhola\n", &["chat"]).await.exits(1);
    assert_eq!(run.stderr.matches("unauthorized").count(), 1, "{run:?}");
}
