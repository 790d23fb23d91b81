//! Turns of several reads.

use serde_json::{Value, json};

use crate::support::*;

const TWO_CALLS: &str = "selected result_received selected result_received final_response";

/// `find_team` gives an ID, which `list_members` takes.
async fn with_teams(max_calls: u8, visibility: &str) -> World {
    let world = World::start().await;
    let id = json!({"type": "integer"});
    let find_team = json!({
        "name": "find_team",
        "result_visibility": visibility,
        "output_schema": object(json!({"id": id, "note": text(200)}), &[]),
    });
    world.publish(find_team).await;
    let input = object(json!({"team_id": id}), &["team_id"]);
    world
        .publish(json!({"name": "list_members", "input_schema": input}))
        .await;
    let settings = json!({"max_calls": max_calls});
    world.api.put("/v1/settings", &settings).await.expect(200);

    world.model.script([finds_team()]);
    world
        .host
        .script([Line::json(json!({"id": 7719, "note": "4402"}))]);
    world
}

fn finds_team() -> Line {
    Line::calls("find_team", json!({"name": "backend"}))
}

fn members_of(team_id: Value) -> Line {
    Line::calls("list_members", json!({"team_id": team_id}))
}

fn capabilities(entries: &Value) -> Vec<&str> {
    let entries = entries.as_array().unwrap().iter();
    entries
        .map(|it| it["capability"].as_str().unwrap())
        .collect()
}

#[tokio::test]
async fn each_call_of_a_chain_is_signed_traced_and_counted() {
    let world = with_teams(2, "model").await;
    world
        .model
        .script([members_of(json!(7719)), Line::says("Ana.")]);
    let reply = world
        .api
        .say("¿Quién está en backend?")
        .await
        .turn("answered", TWO_CALLS);
    assert_eq!(reply["citations"][0]["call"], 1);
    let traced = capabilities(&reply["capability_trace"]["events"]);
    assert_eq!(traced[1..3], ["find_team", "list_members"]);

    let offers_tools = world
        .model
        .seen()
        .into_iter()
        .map(|it| !it.tools().is_empty());
    assert_eq!(Vec::from_iter(offers_tools), [true, true, false]);
    let signed = |call: usize| world.host.seen()[call].context().1["capability_id"].clone();
    assert_ne!(signed(0), signed(1));

    let path = format!("/v1/runs/{}", reply["run_id"].as_str().unwrap());
    let run = world.api.get(&path).await.expect(200);
    assert_eq!(capabilities(&run["calls"]), ["find_team", "list_members"]);
    assert_eq!(run["capability_trace"], reply["capability_trace"]);
    let usage = world.api.get("/v1/usage").await.expect(200);
    assert_eq!(
        usage["total"]["outcomes"],
        json!({"answered": 1, "chained": 1})
    );
    assert_eq!(
        usage["total"]["tokens"]["input"],
        run["usage"]["input_tokens"]
    );
}

#[tokio::test]
async fn a_value_in_free_text_leads_nowhere() {
    let world = with_teams(3, "model").await;
    world
        .model
        .script([members_of(json!(4402)), members_of(json!(4402))]);
    world.api.say("backend").await.turn(
        "clarification",
        "selected result_received selected arguments_invalid:ungrounded_value final_response",
    );
    assert_eq!(world.host.seen().len(), 1);
}

#[tokio::test]
async fn words_are_the_answer_and_a_repeated_call_is_not_made() {
    let world = with_teams(3, "model").await;
    world.model.script([Line::says("Es el 7719.")]);
    let reply = world.api.say("backend").await.answered();
    assert_eq!(reply["benchmark_observation"]["model_calls"], 2);

    world
        .model
        .script([finds_team(), finds_team(), Line::says("Es el 7719.")]);
    world.host.script([Line::json(json!({"id": 7719}))]);
    world.api.say("backend").await.answered();
    assert_eq!(world.host.seen().len(), 2);
}

#[tokio::test]
async fn a_hidden_result_reaches_the_next_call_and_no_model() {
    let world = with_teams(2, "hidden").await;
    world
        .model
        .script([members_of(json!("ref:now:0")), Line::says("{{ name }}.")]);
    world.api.say("backend").await.turn("answered", TWO_CALLS);
    assert_eq!(world.host.last().json(), json!({"team_id": 7719}));

    world.api.say("gracias").await.expect(200);
    for hidden in ["7719", "4402", "contacto@acme.com"] {
        assert!(
            world
                .model
                .seen()
                .iter()
                .all(|it| !it.body.contains(hidden))
        );
    }
}

#[tokio::test]
async fn a_guess_at_a_hidden_value_leads_nowhere() {
    let world = with_teams(2, "hidden").await;
    world
        .model
        .script([members_of(json!(7719)), members_of(json!(7719))]);
    world.api.say("backend").await.turn(
        "clarification",
        "selected result_received selected arguments_invalid:ungrounded_value final_response",
    );
    assert_eq!(world.host.seen().len(), 1);
}

#[tokio::test]
async fn an_empty_result_says_what_was_looked_up() {
    let (world, _) = World::with_lookup(&[]).await;
    world.host.script([Line::raw(204, "")]);
    let reply = world.api.say("email de Ana").await.expect(200);
    let text = reply["text"].as_str().unwrap();
    assert!(
        text.contains("al buscar person") && text.ends_with(": Ana)."),
        "{text}"
    );
}
