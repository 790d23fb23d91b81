//! Operations that the host prepares, and its reports of them.

use std::time::Duration;

use forgium_core::interaction::canonical_output_schema;
use futures_util::future::join_all;
use serde_json::{Value, json};

use crate::support::*;

const RETURNED: &str = "selected result_received interaction_returned";

pub async fn with_preparation(variables: &[(&str, &str)]) -> (World, Value) {
    let world = World::with(variables).await;
    let mut schema = canonical_output_schema().clone();
    schema["properties"]["confirmation"]["properties"]["operation_ref"]["maxLength"] = json!(20);
    let view = world
        .publish(json!({"result_handling": "host_interaction", "output_schema": schema}))
        .await;
    (world, view)
}

pub fn confirmation(seconds: u64) -> Value {
    json!({"status": "confirmation_required", "confirmation": {
        "operation": "cancel_expense",
        "operation_ref": "OPAQUE-ref",
        "expires_at": forgium_log::now() + Duration::from_secs(seconds),
        "preview": {"title": "OPAQUE title", "fields": [{"label": "OPAQUE label", "value": "OPAQUE value"}]},
    }})
}

pub fn selection() -> Value {
    json!({"status": "selection_required", "selection": {
        "operation": "cancel_expense",
        "selection_ref": "OPAQUE-selection",
        "expires_at": forgium_log::now() + Duration::from_secs(600),
        "options": [{"option_ref": "OPAQUE-1", "label": "OPAQUE one"}, {"option_ref": "OPAQUE-2", "label": "OPAQUE two"}],
    }})
}

pub async fn prepare(world: &World, prepared: &Value) -> Value {
    world.host.script([Line::json(prepared.clone())]);
    world
        .api
        .say("el email de Ana")
        .await
        .turn("interaction", RETURNED)["interaction"]
        .take()
}

pub async fn report(api: &Api, conversation: &str, user: &str, interaction: &Value) -> Reply {
    let body = json!({
        "interaction_id": interaction["interaction_id"],
        "user_id": user,
        "status": "completed",
    });
    api.post(
        &format!("/v1/conversations/{conversation}/operation-results"),
        &body,
    )
    .await
}

#[tokio::test]
async fn the_hosts_object_goes_to_the_caller_once_and_nowhere_else() {
    let (world, _) = with_preparation(&[("RUST_LOG", "trace")]).await;
    for (kind, prepared) in [
        ("confirmation", confirmation(600)),
        ("selection", selection()),
    ] {
        let interaction = prepare(&world, &prepared).await;
        let id = interaction["interaction_id"].as_str().unwrap();
        assert!(id.starts_with("int_"));
        assert_eq!(
            interaction,
            json!({"owner": "host", "interaction_id": id, "type": kind, kind: prepared[kind]})
        );
    }
    assert_eq!(world.model.seen().len(), 2);

    world
        .model
        .script([Line::says("Hay que confirmarlo en la aplicación.")]);
    let after_yes = world
        .api
        .say("sí, confirmo")
        .await
        .turn("reply", "not_selected final_response");
    assert!(after_yes.get("interaction").is_none());
    assert_eq!(
        (
            world.host.seen().len(),
            world.api.events_of("interaction.reported").await.len()
        ),
        (2, 0)
    );
    assert!(!world.model.has_been_told("OPAQUE") && !world.db.holds("OPAQUE").await);
    assert!(!world.node.log().contains("OPAQUE"));
}

#[tokio::test]
async fn not_found_is_one_fixed_sentence() {
    let (world, _) = with_preparation(&[]).await;
    world
        .host
        .script([Line::json(json!({"status": "not_found"}))]);
    let reply = world
        .api
        .say("el email de Ana")
        .await
        .turn("empty", "selected empty_result final_response");
    assert_eq!(
        reply["text"],
        "No hay una operación disponible para esta consulta."
    );
    assert!(reply.get("interaction").is_none() && world.model.seen().len() == 1);
}

#[tokio::test]
async fn the_contract_test_and_the_turn_judge_a_reply_alike() {
    let (world, view) = with_preparation(&[]).await;
    let mut beyond_the_tightened_bound = confirmation(600);
    beyond_the_tightened_bound["confirmation"]["operation_ref"] = json!("x".repeat(21));
    for (line, is_valid) in [
        (Line::json(confirmation(600)), true),
        (Line::json(selection()), true),
        (Line::json(json!({"status": "not_found"})), true),
        (
            Line::json(json!({"status": "not_found", "message": "Ya pagado"})),
            false,
        ),
        (Line::json(confirmation(31 * 60)), false),
        (Line::json(beyond_the_tightened_bound), false),
        (Line::json(json!({})), false),
        (Line::raw(204, ""), false),
    ] {
        world.host.script([line.clone(), line]);
        let tested = world
            .api
            .act(&view, "test", 1, json!({"arguments": {"name": "Ana"}}))
            .await;
        let turn = world.api.say("el email de Ana").await.expect(200);
        assert_eq!(
            (tested.status == 200, turn["outcome"] != "failed"),
            (is_valid, is_valid),
            "{}",
            tested.text
        );
    }
    assert_eq!(world.api.events_of("interaction.opened").await.len(), 2);
}

#[tokio::test]
async fn a_result_is_accepted_once_and_only_in_its_own_scope() {
    let (world, _) = with_preparation(&[]).await;
    let second = world.env.serve("command").await;
    let interaction = prepare(&world, &confirmation(600)).await;
    report(&world.api, "c2", "u1", &interaction)
        .await
        .problem(404, "not_found");
    report(&world.api, "c1", "u2", &interaction)
        .await
        .problem(404, "not_found");
    report(&world.other_account().await, "c1", "u1", &interaction)
        .await
        .problem(404, "not_found");

    let nodes = [world.api.clone(), world.api.at(&second.url)];
    let mut replies =
        join_all((0..8).map(|n| report(&nodes[n % 2], "c1", "u1", &interaction))).await;
    replies.sort_by_key(|reply| reply.status);
    assert_eq!(replies.remove(0).expect(200)["status"], "completed");
    for late in replies {
        late.problem(409, "interaction_not_pending");
    }
    assert_eq!(world.api.events_of("interaction.reported").await.len(), 1);
}

#[tokio::test]
async fn an_unreported_interaction_expires_once_with_two_nodes_watching() {
    let (world, _) = with_preparation(&[]).await;
    let _second = world.env.serve("command").await;
    let interaction = prepare(&world, &confirmation(4)).await;
    eventually("the expiry", async || {
        world.api.events_of("interaction.expired").await.pop()
    })
    .await;

    report(&world.api, "c1", "u1", &interaction)
        .await
        .problem(409, "interaction_expired");
    let expired = world.api.events_of("interaction.expired").await;
    assert_eq!(
        pluck(&json!(expired), "data"),
        json!([{"interaction_id": interaction["interaction_id"], "operation": "cancel_expense"}])
    );
}
