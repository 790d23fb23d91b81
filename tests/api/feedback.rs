//! Ratings, and requests for a person.

use serde_json::json;

use crate::support::*;
use crate::views::views;

const HANDED_OFF: &str = "not_selected:handoff_requested final_response";

#[tokio::test]
async fn the_last_rating_counts_and_its_comment_is_erasable() {
    let (world, _) = World::with_lookup(&[]).await;
    world.configure(json!({"transcripts": true})).await;
    let reply = world.api.say("email de Ana").await.answered();
    let path = format!("/v1/runs/{}/feedback", reply["run_id"].as_str().unwrap());
    world
        .api
        .post(&path, &json!({"rating": "up"}))
        .await
        .problem(400, "invalid_request");
    world
        .api
        .post(&path, &json!({"rating": "up", "user_id": "u1"}))
        .await
        .expect(200);
    let session = world.session(json!({"user_id": "u1"})).await;
    session
        .post(&path, &json!({"rating": "down", "comment": "MARKER"}))
        .await
        .expect(200);

    let usage = world.api.get("/v1/usage").await.expect(200);
    assert_eq!(usage["usage"][0]["ratings"], json!({"up": 0, "down": 1}));
    assert_eq!(usage["total"]["ratings"], usage["usage"][0]["ratings"]);
    let events = json!(world.api.events_of("feedback.given").await);
    assert_eq!(pluck(&pluck(&events, "data"), "revision"), json!([1, 1]));
    assert!(!events.to_string().contains("MARKER"));
    let transcript = session
        .get("/v1/conversations/c1/messages")
        .await
        .expect(200);
    assert_eq!(transcript["messages"][0]["comment"], "MARKER");

    world.api.delete("/v1/subjects/u1").await.expect(204);
    assert!(!world.db.holds("MARKER").await);
    let live = views(&world).await;
    world.env.json(&["projections", "rebuild"]).await;
    assert_eq!(views(&world).await, live);
    assert_eq!(world.api.get("/v1/usage").await.expect(200), usage);
}

#[tokio::test]
async fn a_request_for_a_person_is_a_handoff_only_where_that_is_on() {
    let (world, _) = World::with_lookup(&[]).await;
    let hands_off = || Line::calls("forgium_handoff", json!({}));
    world.model.script([hands_off()]);
    assert_eq!(
        world
            .api
            .say("quiero hablar con una persona")
            .await
            .expect(200)["outcome"],
        "unresolved"
    );
    assert!(!world.model.has_been_told("forgium_handoff"));

    world.configure(json!({"handoff": true})).await;
    world.model.script([hands_off()]);
    let reply = world
        .api
        .say("basta de robots, ¿no hay nadie ahí?")
        .await
        .turn("handoff", HANDED_OFF);
    assert_eq!(
        world.api.events_of("handoff.requested").await[0]["data"]["run_id"],
        reply["run_id"]
    );
}

#[tokio::test]
async fn a_plain_request_for_a_person_needs_no_model() {
    let (world, _) = World::with_lookup(&[("FORGIUM_MODEL", "builtin")]).await;
    world.configure(json!({"handoff": true})).await;
    for text in [
        "Quiero hablar con una persona",
        "Can I talk to a real person, please?",
        "agent",
        "un humano por favor",
    ] {
        world
            .api
            .say_as(text, "u1", text)
            .await
            .turn("handoff", HANDED_OFF);
    }
    for text in [
        "No quiero hablar con una persona",
        "Who is my agent?",
        "Are you a human?",
        "¿Hablo con una persona?",
        "find a person",
        "quiero hablar con Ana",
    ] {
        assert_ne!(
            world.api.say_as(text, "u1", text).await.expect(200)["outcome"],
            "handoff",
            "{text}"
        );
    }
}
