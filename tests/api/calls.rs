//! Getting the right call out of a model: a second try, and a second offer.

use serde_json::{Value, json};

use crate::support::*;

fn looks_up(name: &str) -> Line {
    Line::calls("lookup_person", json!({"name": name}))
}

fn needs(need: &str) -> Line {
    Line::calls("forgium_report_gap", json!({"need": need}))
}

#[tokio::test]
async fn a_refused_call_goes_back_to_the_model_once_and_without_its_value() {
    let (world, _) = World::with_lookup(&[]).await;
    world.model.script([looks_up("MARKER"), looks_up("Ana")]);
    let reply = world.api.say("Ana").await.answered();
    assert_eq!(reply["benchmark_observation"]["model_calls"], 3);
    assert_eq!(world.host.last().json(), json!({"name": "Ana"}));

    let second_try = &world.model.seen()[1].json()["messages"];
    let told = second_try[0]["content"].as_str().unwrap();
    assert!(told.contains("- name: nobody gave that value"), "{told}");
    assert_eq!(second_try[1], json!({"role": "user", "content": "Ana"}));
    assert!(!world.model.has_been_told("MARKER"));
}

#[tokio::test]
async fn a_filter_that_nobody_gave_is_left_out_if_the_model_insists() {
    let (world, _) = World::with_lookup(&[]).await;
    let invents = Line::calls("lookup_person", json!({"name": "Ana", "dni": "30123456"}));
    world.model.script([invents.clone(), invents]);
    world.api.say("Ana").await.answered();
    assert_eq!(world.host.last().json(), json!({"name": "Ana"}));
}

/// Forty capabilities about stock, and then `lookup_person`.
async fn with_large_catalogue() -> World {
    let world = World::start().await;
    let stock =
        |n| json!({"name": format!("stock_{n}"), "description": "Stock.", "when_to_use": "Stock."});
    let changes = (0..40).map(stock).chain([json!({})]);
    let capabilities: Value = changes.map(|it| world.capability(it)).collect();
    let manifest = json!({"domain": "d", "capabilities": capabilities});
    let imported = world.api.post("/v1/capabilities/import", &manifest).await;
    imported.expect(201);
    world
}

#[tokio::test]
async fn a_gap_is_ranked_again_on_the_models_need() {
    let world = with_large_catalogue().await;
    let need = needs("look up a person's contact details");
    world.model.script([need, looks_up("Ana")]);
    world.api.say("¿cómo ubico a Ana?").await.answered();

    let (first, second) = (world.model.seen()[0].tools(), world.model.seen()[1].tools());
    assert!(!first.contains(&"lookup_person".into()));
    assert!(second.len() == 17 && second.contains(&"lookup_person".into()));
}

#[tokio::test]
async fn a_gap_that_ranking_caused_says_so() {
    let world = with_large_catalogue().await;
    let need = needs("look up a person's contact details");
    world.model.script([need.clone(), need]);
    world.api.say("¿cómo ubico a Ana?").await.expect(200);
    assert_eq!(world.model.seen().len(), 2);

    let events = world.api.get("/v1/events?limit=200").await.expect(200);
    let gap = &events["events"].as_array().unwrap().last().unwrap()["data"]["gap"];
    assert_eq!(gap["cause"], "ranking_miss");
    assert_eq!(gap["nearest_capability"], "lookup_person");
}
