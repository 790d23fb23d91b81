//! More than a node will take, and clients that never finish.

use futures_util::future::join_all;
use nix::sys::resource::{Resource, getrlimit, setrlimit};
use serde_json::json;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;

use crate::support::*;

async fn connect(world: &World, sent: &[u8]) -> TcpStream {
    let mut socket = TcpStream::connect(world.node.url.trim_start_matches("http://"))
        .await
        .unwrap();
    socket.write_all(sent).await.unwrap();
    socket
}

fn head(world: &World, content_length: usize) -> Vec<u8> {
    let headers = format!(
        "host: a\r\nauthorization: Bearer {}\r\ncontent-type: application/json",
        world.api.key
    );
    format!("POST {MESSAGES} HTTP/1.1\r\n{headers}\r\ncontent-length: {content_length}\r\n\r\n")
        .into_bytes()
}

async fn status_line(socket: &mut TcpStream) -> String {
    let mut line = [0; 12];
    let read = socket.read(&mut line).await.unwrap();
    String::from_utf8_lossy(&line[..read]).into_owned()
}

#[tokio::test]
async fn a_body_that_is_declared_too_large_is_refused_before_it_is_sent() {
    let world = World::start().await;
    assert_eq!(
        status_line(&mut connect(&world, &head(&world, 1 << 30)).await).await,
        "HTTP/1.1 413"
    );
}

#[tokio::test]
async fn one_keys_large_bodies_cannot_use_up_the_memory_of_all() {
    const LARGE: usize = 14 << 20;
    let world = World::start().await;
    let unfinished = [head(&world, LARGE + 1), vec![b' '; LARGE]].concat();
    let mut holders = Vec::new();
    for _ in 0..6 {
        holders.push(connect(&world, &unfinished).await);
    }
    let one_more = async || world.api.post_raw(MESSAGES, vec![b' '; LARGE]).await;
    eventually("the budget to fill", async || {
        Some(one_more().await).filter(|reply| reply.status == 503)
    })
    .await;
    world.api.say("hola").await.expect(200);

    let other = world.other_account().await;
    other
        .post_raw(MESSAGES, vec![b' '; LARGE])
        .await
        .problem(400, "invalid_request");

    drop(holders);
    eventually("the budget to free", async || {
        Some(one_more().await).filter(|reply| reply.status == 400)
    })
    .await;
}

#[tokio::test]
async fn bodies_of_tiny_values_are_not_all_parsed_at_once() {
    let world = World::start().await;
    // Each takes some 40 MB once it is parsed, so together they would pass the node's memory cap.
    let zeros = format!("[{}0]", "0,".repeat(500_000));
    let validate = |_| {
        world
            .api
            .post_raw("/v1/capabilities/validate", zeros.clone())
    };
    for reply in join_all((0..16).map(validate)).await {
        // On a slow machine, the last ones give up waiting.
        assert!(matches!(reply.status, 422 | 503), "{}", reply.text);
    }
}

#[tokio::test]
async fn one_accounts_large_results_wait_their_turn_and_hold_up_no_others() {
    const TURNS: usize = 24;
    const FIT: usize = 12;
    let (world, _) = World::with_lookup(&[]).await;
    let other = world.other_account().await;
    let lookup = world.creation(json!({}));
    other.post("/v1/capabilities", &lookup).await.expect(201);

    let large = Line::json(json!({"name": "Ana", "undeclared": "x".repeat(1_000_000)}));
    world.host.script(vec![large; TURNS + 1]);
    let (selection, selected) = Line::calls("lookup_person", json!({"name": "Ana"})).on_cue();
    let (answer, answered) = Line::says("Es Ana.").on_cue();
    world.model.script(vec![selection; TURNS]);
    world.model.script(vec![answer; FIT]);
    let ask = |n| world.api.message(&format!("c{n}"), "u1", "el email de Ana");
    let turns = tokio::spawn(join_all((0..TURNS).map(ask).map(Reply::to)));
    world.model.has_seen(TURNS).await;
    selected.cancel();
    world.host.has_seen(TURNS).await;
    world.model.has_seen(TURNS + FIT).await;

    other.say("el email de Ana").await.answered();
    world.api.say("el email de Eva").await.answered();
    assert_eq!(world.model.seen().len(), TURNS + FIT + 4);

    answered.cancel();
    for reply in turns.await.unwrap() {
        reply.answered();
    }
}

#[tokio::test]
async fn clients_that_never_finish_their_request_or_read_their_reply_are_dropped() {
    let world = World::start().await;
    let mut in_headers = connect(&world, b"POST /v1/capabilities HTTP/1.1\r\nhost:").await;
    let mut in_body = connect(&world, &head(&world, 100)).await;
    world.api.say("hola").await.expect(200);
    let mut deaf = connect(&world, b"").await;
    let requests = b"GET /openapi.json HTTP/1.1\r\nhost: a\r\n\r\n".repeat(1_000);
    let until_dropped = async { while deaf.write_all(&requests).await.is_ok() {} };
    tokio::time::timeout(PATIENCE, until_dropped).await.unwrap();
    assert_eq!(status_line(&mut in_body).await, "HTTP/1.1 408");
    assert_eq!(status_line(&mut in_headers).await, "");
}

#[tokio::test]
async fn an_account_with_2048_turns_in_flight_is_refused_and_others_are_not() {
    let (_, most_files) = getrlimit(Resource::RLIMIT_NOFILE).unwrap();
    let _ = setrlimit(Resource::RLIMIT_NOFILE, most_files.min(10_240), most_files);
    let world = World::start().await;
    let other = world.other_account().await;
    let (slow, cue) = Line::reports_gap().on_cue();
    world.model.script(vec![slow; 2_048]);
    let mut turns = Vec::new();
    for wave in 1..=32 {
        turns.extend((0..64).map(|n| {
            tokio::spawn(Reply::to(world.api.message(
                &format!("c{wave}-{n}"),
                "u1",
                "hola",
            )))
        }));
        world.model.has_seen(turns.len()).await;
    }
    world.api.say("hola").await.problem(429, "rate_limited");
    other.say("hola").await.expect(200);

    cue.cancel();
    for turn in turns {
        turn.await.unwrap().expect(200);
    }
}
