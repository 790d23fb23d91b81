//! `Accept: text/event-stream`.

use serde_json::{Value, json};

use crate::support::*;

/// The names of the events, the text that a client ends up showing, and the final body.
async fn stream(world: &World, answer: Line) -> (String, String, Value) {
    world.host.script([Line::json(
        json!({"name": "Añatuya 🚚", "email": "ana@acme.com"}),
    )]);
    world
        .model
        .script([Line::calls("lookup_person", json!({"name": "Ana"})), answer]);
    let reply = Reply::to(
        world
            .api
            .message("c1", "u1", "el email de Ana")
            .header("accept", "text/event-stream"),
    )
    .await;
    assert_eq!(reply.headers["content-type"], "text/event-stream");
    assert!(!reply.text.contains("HUSH"), "{}", reply.text);

    let events = reply.server_sent_events();
    let (mut shown, mut trace) = (String::new(), Vec::new());
    for (name, data) in &events {
        match name.as_str() {
            "text" => shown.push_str(data["text"].as_str().unwrap()),
            "replace" => shown.clear(),
            "trace" => trace.push(data),
            _ => {}
        }
    }
    let done = events.last().unwrap().1.clone();
    assert_eq!(
        (&json!(shown), &json!(trace)),
        (&done["text"], &done["capability_trace"]["events"])
    );
    let mut names: Vec<_> = events.iter().map(|(name, _)| name.as_str()).collect();
    names.dedup();
    (names.join(" "), shown, done)
}

#[tokio::test]
async fn text_arrives_a_sentence_at_a_time_and_adds_up_to_the_reply() {
    let (world, _) = World::with_lookup(&[]).await;
    let answer = Line::streams(
        &[
            "<think>HUSH</think>\nEs Aña",
            "tuya 🚚. Su email es ana@",
            "acme.com.",
        ],
        true,
    );
    let (names, shown, _) = stream(&world, answer).await;
    assert_eq!(
        (names.as_str(), shown.as_str()),
        (
            "trace text trace done",
            "Es Añatuya 🚚. Su email es ana@acme.com."
        )
    );
    assert_eq!(world.model.last().json()["stream"], true);
    assert_eq!(
        world.api.events_of("run.completed").await[0]["data"]["usage"]["input_tokens"],
        200
    );
}

#[tokio::test]
async fn an_invented_figure_is_never_sent_and_the_text_before_it_is_withdrawn() {
    let (world, _) = World::with_lookup(&[]).await;
    let (names, shown, _) = stream(
        &world,
        Line::streams(&["Es ana@acme.com. ", "Debe 7", "40 pesos. Fin."], true),
    )
    .await;
    assert_eq!(names, "trace text replace text trace done");
    assert!(shown.contains("ana@acme.com"));
}

#[tokio::test]
async fn a_stream_that_breaks_off_is_a_failure_and_one_that_never_starts_is_read_whole() {
    let (world, _) = World::with_lookup(&[]).await;
    let (.., done) = stream(&world, Line::streams(&["Es ana@acme.com. Y"], false)).await;
    assert_eq!(done["outcome"], "failed");
    assert_eq!(
        stream(&world, Line::says("Es ana@acme.com.")).await.1,
        "Es ana@acme.com."
    );
}

#[tokio::test]
async fn the_trace_is_sent_as_it_happens() {
    let (world, _) = World::with_lookup(&[]).await;
    world.host.script([Line::never()]);
    let request = world
        .api
        .message("c1", "u1", "el email de Ana")
        .header("accept", "text/event-stream");
    let first = request
        .send()
        .await
        .unwrap()
        .chunk()
        .await
        .unwrap()
        .unwrap();
    assert!(first.starts_with(b"event: trace\ndata: {\"ordinal\":1,\"status\":\"selected\""));
}
