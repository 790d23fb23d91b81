//! The model client, against the ways that providers differ and fail.

mod apis;
mod dialect;
mod outages;
mod quirks;

use serde_json::{Value, json};

use crate::support::*;

const NO_SELECTION: &str = "runtime_failed:selection_inference_failed safe_fallback";
const QUESTION: &str = "el email de Ana";

fn looks_up_ana() -> Line {
    Line::calls("lookup_person", json!({"name": "Ana"}))
}

/// An event is named by its `type`, and a string is sent as it is.
fn event_stream(events: &[Value]) -> Line {
    let written = |event: &Value| match (event, event["type"].as_str()) {
        (Value::String(data), _) => format!("data: {data}\n\n"),
        (_, Some(name)) => format!("event: {name}\ndata: {event}\n\n"),
        (_, None) => format!("data: {event}\n\n"),
    };
    let body: String = events.iter().map(written).collect();
    Line::raw(200, body).header("content-type", "text/event-stream")
}

async fn ask_for_stream(world: &World) -> Reply {
    let request = world.api.message("c1", "u1", QUESTION);
    Reply::to(request.header("accept", "text/event-stream")).await
}

fn done(streamed: &Reply) -> Value {
    streamed.server_sent_events().pop().unwrap().1
}

#[tokio::test]
async fn requests_hold_only_what_every_provider_accepts() {
    let world = World::with(&[("FORGIUM_MODEL_API_KEY", "provider-key")]).await;
    let named =
        json!({"title": text(4000), "type": text(99), "pattern": text(99), "properties": text(99)});
    let input = with(
        object(named, &[]),
        json!({"oneOf": [{"required": ["title"]}, {"required": ["type"]}]}),
    );
    world
        .publish(json!({"input_schema": input, "description": "Larga. ".repeat(280)}))
        .await;
    let arguments = json!({"title": "uno", "type": null, "pattern": "dos", "properties": "tres"});
    world
        .model
        .script([Line::calls("lookup_person", arguments)]);

    world.api.say("uno dos tres").await.answered();

    assert_eq!(
        world.host.last().json(),
        json!({"title": "uno", "pattern": "dos", "properties": "tres"})
    );
    let [selection, answer] = <[Seen; 2]>::try_from(world.model.seen()).unwrap();
    assert_eq!(selection.uri, "/v1/chat/completions");
    assert_eq!(selection.headers["authorization"], "Bearer provider-key");
    let keys = |value: &Value| {
        value
            .as_object()
            .unwrap()
            .keys()
            .cloned()
            .collect::<Vec<_>>()
    };
    assert_eq!(keys(&selection.json()), ["messages", "tools", "model"]);
    assert_eq!(keys(&answer.json()), ["messages", "model"]);
    let function = &selection.json()["tools"][0]["function"];
    assert_eq!(
        keys(&function["parameters"]["properties"]),
        ["title", "type", "pattern", "properties"]
    );
    assert!(function["description"].as_str().unwrap().len() <= 1_024);
    assert!(function.to_string().contains("exactly one of: title; type"));
    for refused in [
        "oneOf",
        "maxLength",
        "additionalProperties",
        "tool_calls",
        "null",
    ] {
        assert!(
            !selection.body.contains(refused) && !answer.body.contains(refused),
            "{refused}"
        );
    }
}

#[tokio::test]
async fn the_prompt_prefix_is_stable_and_extra_fields_are_added() {
    let (world, _) =
        World::with_lookup(&[("FORGIUM_MODEL_EXTRA_BODY", r#"{"reasoning_effort":"none"}"#)]).await;
    world.api.say_as("c1", "u1", "uno").await.expect(200);
    world.api.say_as("c2", "u2", "dos").await.expect(200);
    let [first, second] = <[Seen; 2]>::try_from(world.model.seen())
        .unwrap()
        .map(|seen| seen.json());
    let before_the_date = |request: &Value| {
        request["messages"][0]
            .to_string()
            .split("Today")
            .next()
            .unwrap()
            .to_owned()
    };
    assert_eq!(
        (before_the_date(&first), &first["tools"]),
        (before_the_date(&second), &second["tools"])
    );
    assert_eq!(first["reasoning_effort"], "none");
}

#[tokio::test]
async fn a_call_that_was_cut_off_is_never_made() {
    let (world, _) = World::with_lookup(&[]).await;
    for (arguments, finish_reason) in [
        (r#"{"name": "Ana""#, "tool_calls"),
        (r#"{"name": "Ana"}"#, "length"),
    ] {
        let call = json!({"function": {"name": "lookup_person", "arguments": arguments}});
        world.model.script([Line::completion(
            json!({"tool_calls": [call]}),
            finish_reason,
        )]);
        world
            .api
            .say("el email de Ana")
            .await
            .turn("failed", NO_SELECTION);
    }
    assert!(world.host.seen().is_empty());
}

#[tokio::test]
async fn overload_is_retried_twice_and_a_refusal_is_logged_without_its_message() {
    let (world, _) = World::with_lookup(&[]).await;
    let busy = || Line::raw(503, "").header("retry-after", "0");
    world.model.script([busy(), busy()]);
    world.api.say("el email de Ana").await.answered();
    world.model.script([busy(), busy(), busy()]);
    world
        .api
        .say("el email de Ana")
        .await
        .turn("failed", NO_SELECTION);
    assert_eq!(world.model.seen().len(), 7);

    let refusal =
        json!({"error": {"type": "insufficient_quota", "message": "for the prompt MARKER"}});
    world.model.script([Line::raw(429, refusal.to_string())]);
    world
        .api
        .say("el email de MARKER")
        .await
        .turn("failed", NO_SELECTION);
    assert_eq!(world.model.seen().len(), 8);
    assert_eq!(world.node.logged("quota_exhausted").await["status"], 429);
    assert!(!world.node.log().contains("MARKER"));
}

#[tokio::test]
async fn a_model_that_hangs_or_fails_late_gives_a_safe_reply() {
    let (world, _) = World::with_lookup(&[("FORGIUM_MODEL_TIMEOUT", "2s")]).await;
    world.model.script([Line::never()]);
    world
        .api
        .say("el email de Ana")
        .await
        .turn("failed", NO_SELECTION);

    world.model.script([
        Line::calls("lookup_person", json!({"name": "Ana"})),
        Line::raw(400, ""),
    ]);
    let reply = world.api.say("el email de Ana").await;
    reply.turn(
        "failed",
        "selected result_received runtime_failed:grounded_inference_failed safe_fallback",
    );
}

#[tokio::test]
async fn the_second_model_is_asked_only_when_the_first_fails_or_calls_nothing() {
    let second = Stage::start().await;
    second.otherwise(|seen| match seen.tools().is_empty() {
        true => Line::says("Es contacto@acme.com."),
        false => looks_up_ana(),
    });
    let settings = [
        ("FORGIUM_MODEL_API_KEY", "first-key"),
        ("FORGIUM_FALLBACK_MODEL", "second"),
        ("FORGIUM_FALLBACK_MODEL_URL", &second.url),
    ];
    let (world, _) = World::with_lookup(&settings).await;
    assert_eq!(
        world.api.say("el email de Ana").await.answered()["model"],
        "scripted"
    );
    world.api.say("otra cosa").await.expect(200);
    assert!(second.seen().is_empty());

    for first_does in [Line::raw(400, ""), Line::says("¿Quién?")] {
        world.model.script([first_does]);
        let reply = world.api.say("el email de Ana").await.answered();
        assert_eq!(
            json!([
                reply["model"],
                reply["benchmark_observation"]["model_calls"]
            ]),
            json!(["second", 3])
        );
    }
    assert!(!second.has_been_told("first-key"));
}
