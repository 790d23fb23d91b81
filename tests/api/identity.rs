//! Calls that are made as the user who is asking.

use serde_json::{Value, json};

use crate::support::*;

/// `my_orders` puts the user in its path and a header, and their shop in its query.
async fn with_orders() -> (World, Value) {
    let world = World::start().await;
    let inputs = json!({"customer": text(50), "shop": {"type": "integer"}, "state": text(20)});
    let orders = json!({
        "name": "my_orders",
        "description": "Lists the user's orders.",
        "when_to_use": "Use when the user asks for their orders.",
        "method": "GET",
        "url": format!("{}/customers/{{customer}}/orders", world.host.url),
        "input_schema": object(inputs, &["customer"]),
        "bound_inputs": {"customer": "user_id", "shop": "attributes.shop"},
        "bound_headers": {"Sudo": "user_id"},
    });
    let view = world.publish(orders).await;
    (world, view)
}

fn asking(user_id: &str, shop: &str) -> Value {
    json!({"user_id": user_id, "text": "my orders", "locale": "es", "attributes": {"shop": shop}})
}

#[tokio::test]
async fn code_fills_in_the_user_and_no_model_or_table_sees_an_attribute() {
    let (world, _) = with_orders().await;
    world.model.script([Line::calls("my_orders", json!({}))]);
    world.api.send(asking("alice", "70411")).await.answered();

    let call = world.host.last();
    assert_eq!(call.uri, "/customers/alice/orders?shop=70411");
    assert_eq!(call.headers["sudo"], "alice");
    let offered = &world.model.seen()[0].json()["tools"][0]["function"]["parameters"];
    assert_eq!(offered["properties"], json!({"state": {"type": "string"}}));
    assert!(!world.model.has_been_told("70411") && !world.model.has_been_told("alice"));
    assert!(!world.db.holds("70411").await && !world.node.log().contains("70411"));
}

#[tokio::test]
async fn forgium_chat_takes_a_users_attributes() {
    let (world, _) = with_orders().await;
    world.model.script([Line::calls("my_orders", json!({}))]);
    let chat = [
        "chat",
        "my orders",
        "--user",
        "alice",
        "--attribute",
        "shop=7",
    ];
    world.env.run(&chat).await.exits(0);
    assert_eq!(world.host.last().uri, "/customers/alice/orders?shop=7");
}

#[tokio::test]
async fn a_model_cannot_name_someone_else() {
    let (world, _) = with_orders().await;
    let as_bob = || Line::calls("my_orders", json!({"customer": "bob"}));
    world.model.script([as_bob(), as_bob()]);
    let message = with(asking("alice", "7"), json!({"text": "the orders of bob"}));
    assert_eq!(
        world.api.send(message).await.expect(200)["outcome"],
        "clarification"
    );
    assert!(world.host.seen().is_empty());
}

#[tokio::test]
async fn a_bound_value_that_would_leave_its_place_stops_the_call() {
    let (world, _) = with_orders().await;
    for (user_id, shop) in [
        ("..", "7"),
        ("alice\r\nX-Admin: 1", "7"),
        ("alice", "7&admin=1"),
    ] {
        world.model.script([Line::calls("my_orders", json!({}))]);
        let reply = world.api.send(asking(user_id, shop)).await;
        reply.execution_failed("identity_invalid");
    }
    assert!(world.host.seen().is_empty());
}

#[tokio::test]
async fn a_capability_is_not_offered_to_a_user_who_lacks_its_source() {
    let (world, _) = with_orders().await;
    world.publish(json!({})).await;
    for message in [
        json!({"user_id": "alice", "text": "my orders"}),
        asking("alice", ""),
    ] {
        assert_eq!(
            world.api.send(message).await.expect(200)["outcome"],
            "unresolved"
        );
        assert_eq!(
            world.model.last().tools(),
            ["lookup_person", "forgium_report_gap"]
        );
    }
    let run = &world.api.events_of("run.completed").await[0];
    assert_eq!(run["data"]["gap"]["cause"], "identity_missing");
}

#[tokio::test]
async fn a_contract_test_is_made_as_a_named_user() {
    let (world, view) = with_orders().await;
    let test = async |body| world.api.act(&view, "test", 1, body).await;
    let refused = test(json!({"arguments": {}, "user_id": "alice"})).await;
    let problem = refused.problem(422, "arguments_invalid");
    assert_eq!(problem["errors"][0]["pointer"], "/attributes/shop");

    let body = json!({"arguments": {}, "user_id": "alice", "attributes": {"shop": "7"}});
    assert_eq!(test(body).await.expect(200)["proved"], true);
    assert_eq!(world.host.last().context().1["subject_id"], "alice");
}

#[tokio::test]
async fn a_binding_that_could_not_work_is_a_fault() {
    let world = World::start().await;
    for (changes, pointer) in [
        (
            json!({"safe_headers": {"Sudo": "{subject_id}"}}),
            "/safe_headers/Sudo",
        ),
        (
            json!({"safe_headers": {"X-User": "${USER}"}}),
            "/safe_headers/X-User",
        ),
        (
            json!({"bound_headers": {"Authorization": "user_id"}}),
            "/bound_headers/Authorization",
        ),
        (
            json!({"bound_headers": {"Host": "user_id"}}),
            "/bound_headers/Host",
        ),
        (
            json!({"bound_inputs": {"nobody": "user_id"}}),
            "/bound_inputs/nobody",
        ),
        (
            json!({"bound_inputs": {"name": "subject"}}),
            "/bound_inputs/name",
        ),
    ] {
        let refused = world
            .api
            .post("/v1/capabilities", &world.creation(changes))
            .await;
        let problem = refused.problem(422, "manifest_invalid");
        assert_eq!(
            pluck(&problem["errors"], "pointer"),
            json!([format!("/capability{pointer}")])
        );
    }
}
