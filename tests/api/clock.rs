//! A machine whose clock is wrong.

use forgium_core::time::Timestamp;
use serde_json::json;

use crate::support::*;

#[tokio::test]
async fn a_node_with_a_wrong_clock_dates_nothing_by_it_and_is_not_ready() {
    let world = World::start().await;
    let fast = world.env.with_clock("+1d").serve("command").await;
    let api = world.api.at(&fast.url);

    let problem = api.get("/readyz").await.problem(503, "unavailable");
    assert!(problem["detail"].as_str().unwrap().contains("clock is 86"));
    assert_eq!(fast.logged("ahead of the database").await["level"], "ERROR");

    let creation = world.creation(json!({}));
    api.post("/v1/capabilities", &creation).await.expect(201);
    api.say("el email de Ana").await.answered();
    let soon = forgium_log::now() + PATIENCE;
    for event in world.api.events().await {
        let time: Timestamp = event["time"].as_str().unwrap().parse().unwrap();
        assert!(time < soon, "{event}");
    }
}

#[tokio::test]
async fn a_wrong_clock_sweeps_nothing() {
    let world = World::start().await;
    world.api.say("hola").await.expect(200);
    let fast = world.env.with_clock("+100d");
    let run = fast.run(&["retention", "sweep"]).await.exits(1);
    assert!(run.stderr.contains("clock"), "{run:?}");

    let reader = fast.serve("query").await;
    let runs = world.api.at(&reader.url).events_of("run.completed").await;
    assert_eq!((runs.len(), world.db.count("messages").await), (1, 1));
}
