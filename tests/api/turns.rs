//! A turn always ends, is recorded, and runs once however often it is sent.

use nix::sys::signal::Signal;
use serde_json::json;

use crate::support::*;

const ASK: &str = "email de Ana";

async fn keyed(api: &Api, user: &str, text: &str) -> Reply {
    Reply::to(
        api.message("c1", user, text)
            .header("idempotency-key", "MARKER-1"),
    )
    .await
}

fn in_the_background(api: &Api) -> tokio::task::JoinHandle<Reply> {
    let api = api.clone();
    tokio::spawn(async move { keyed(&api, "u1", ASK).await })
}

#[tokio::test]
async fn a_turn_that_passes_its_deadline_is_recorded_as_failed() {
    let (world, _) = World::with_lookup(&[("FORGIUM_TURN_TIMEOUT", "3s")]).await;
    world.host.script([Line::never()]);
    let reply = world.api.say(ASK).await;
    let reply = reply.turn(
        "failed",
        "selected runtime_failed:turn_timeout safe_fallback",
    );
    assert_eq!(reply["benchmark_observation"]["endpoint_called"], true);
    assert_eq!(world.api.events_of("run.completed").await.len(), 1);
}

#[tokio::test]
async fn a_stopping_node_records_the_turns_that_cannot_finish() {
    let (mut world, _) = World::with_lookup(&[("FORGIUM_DRAIN_TIMEOUT", "3s")]).await;
    world.host.script([Line::never()]);
    let turn = in_the_background(&world.api);
    world.host.has_seen(1).await;
    world.node.signal(Signal::SIGTERM);
    turn.await.unwrap().turn(
        "failed",
        "selected runtime_failed:node_stopped safe_fallback",
    );
    assert!(world.node.exit().await.success());
    assert_eq!(
        world
            .db
            .count("events WHERE type = 'forgium.run.completed'")
            .await,
        1
    );
}

#[tokio::test]
async fn a_retry_gets_the_first_reply_on_any_node_even_while_it_is_being_made() {
    let (world, _) = World::with_lookup(&[]).await;
    let other = world.env.serve("command").await;
    let (held, cue) = Line::json(json!({"name": "Ana", "email": "ana@acme.com"})).on_cue();
    world.host.script([held]);
    let first = in_the_background(&world.api);
    world.host.has_seen(1).await;
    let second = in_the_background(&world.api.at(&other.url));
    keyed(&world.api, "u1", "email de Eva")
        .await
        .problem(409, "idempotency_conflict");
    cue.cancel();

    let (first, second) = (first.await.unwrap().answered(), second.await.unwrap());
    assert_eq!(second.headers["idempotent-replayed"], "true");
    assert_eq!(second.answered(), first);
    let streamed = world
        .api
        .message("c1", "u1", ASK)
        .header("idempotency-key", "MARKER-1");
    let streamed = Reply::to(streamed.header("accept", "text/event-stream")).await;
    assert_eq!(
        streamed.server_sent_events().pop().unwrap(),
        ("done".to_owned(), first)
    );
    assert_eq!(world.api.events_of("run.completed").await.len(), 1);
    assert!(!world.db.holds("MARKER").await);
}

#[tokio::test]
async fn only_so_many_of_a_users_retries_wait() {
    let (world, _) = World::with_lookup(&[]).await;
    let (held, cue) = Line::json(json!({"name": "Ana", "email": "ana@acme.com"})).on_cue();
    world.host.script([held]);
    let first = in_the_background(&world.api);
    world.host.has_seen(1).await;
    let copies = (0..33).map(|_| in_the_background(&world.api));
    let (refused, _, waiting) = futures_util::future::select_all(copies).await;
    refused.unwrap().problem(503, "unavailable");

    cue.cancel();
    let first = first.await.unwrap().answered();
    for copy in waiting {
        assert_eq!(copy.await.unwrap().answered(), first);
    }
}

#[tokio::test]
async fn a_key_is_its_users_own_and_is_erased_with_them() {
    let (world, _) = World::with_lookup(&[]).await;
    let alices = keyed(&world.api, "alice", ASK).await.answered();
    assert_ne!(
        keyed(&world.api, "bob", ASK).await.answered()["run_id"],
        alices["run_id"]
    );
    for user in ["alice", "bob"] {
        world
            .api
            .delete(&format!("/v1/subjects/{user}"))
            .await
            .expect(204);
    }
    assert!(!world.db.holds("contacto@acme.com").await);
    assert_eq!(world.db.count("turn_keys").await, 0);
}

#[tokio::test]
async fn a_frozen_node_is_replaced_and_then_commits_nothing() {
    let (world, _) = World::with_lookup(&[]).await;
    let other = world.env.serve("command").await;
    let (held, cue) = Line::json(json!({"name": "Ana", "email": "ana@acme.com"})).on_cue();
    world.host.script([held]);
    let frozen = in_the_background(&world.api.at(&other.url));
    world.host.has_seen(1).await;
    other.signal(Signal::SIGSTOP);
    world
        .db
        .execute("UPDATE turn_keys SET held_until = now()")
        .await;
    keyed(&world.api, "u1", ASK).await.answered();

    other.signal(Signal::SIGCONT);
    cue.cancel();
    frozen.await.unwrap().problem(503, "unavailable");
    assert_eq!(world.api.events_of("run.completed").await.len(), 1);
}

#[tokio::test]
async fn a_message_that_was_refused_leaves_its_key_free() {
    let (world, _) = World::with_lookup(&[]).await;
    world
        .configure(json!({"limits": {"turns_per_user_minute": 1}}))
        .await;
    world.api.say(ASK).await.answered();
    keyed(&world.api, "u1", ASK)
        .await
        .problem(429, "rate_limited");
    world.configure(json!({"limits": {}})).await;
    keyed(&world.api, "u1", ASK).await.answered();
}

#[tokio::test]
async fn an_interaction_runs_once_and_its_references_are_not_kept_for_a_retry() {
    let (world, _) = crate::interactions::with_preparation(&[]).await;
    world
        .host
        .script([Line::json(crate::interactions::confirmation(60))]);
    let first = keyed(&world.api, "u1", ASK).await.expect(200);
    let reference = first["interaction"]["confirmation"]["operation_ref"]
        .as_str()
        .unwrap();
    keyed(&world.api, "u1", ASK)
        .await
        .problem(409, "reply_not_kept");
    assert_eq!(world.api.events_of("run.completed").await.len(), 1);
    assert!(!world.db.holds(reference).await);
}

#[tokio::test]
async fn a_dead_endpoint_fails_fast_until_it_is_seen_to_be_back() {
    let (world, view) = World::with_lookup(&[]).await;
    world
        .host
        .script(std::iter::repeat_n(Line::raw(503, ""), 5));
    for _ in 0..5 {
        world.api.say(ASK).await.execution_failed("endpoint_error");
    }
    world.api.say(ASK).await.execution_failed("endpoint_down");
    assert_eq!(world.host.seen().len(), 5);

    let arguments = json!({"arguments": {"name": "Ana"}});
    world.api.act(&view, "test", 1, arguments).await.expect(200);
    world.api.say(ASK).await.answered();
}

#[tokio::test]
async fn a_turn_does_not_wait_for_a_stalled_download_and_its_gap_says_so() {
    let (hub, home) = (Stage::start().await, tempfile::tempdir().unwrap());
    hub.otherwise(|_| Line::never());
    let settings = [
        ("FORGIUM_MODEL", "builtin"),
        ("FORGIUM_EMBEDDING_MODEL", forgium_embedding::DEFAULT_MODEL),
        ("HF_ENDPOINT", &hub.url),
        ("HOME", home.path().to_str().unwrap()),
    ];
    let (world, _) = World::with_lookup(&settings).await;
    assert_eq!(
        world.api.say("¿va a llover?").await.expect(200)["outcome"],
        "unresolved"
    );
    let run = &world.api.events_of("run.completed").await[0];
    assert_eq!(run["data"]["gap"]["cause"], "ranking_incomplete");
}
