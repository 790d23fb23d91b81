//! A model that is down: the circuit breaker, and the fallback model.

use futures_util::future::join_all;

use super::*;

/// More than the breaker takes to open.
const MANY: usize = 10;

fn server_error() -> Line {
    Line::raw(500, "").header("retry-after", "0")
}

async fn with_fallback() -> (World, Stage) {
    let second = Stage::start().await;
    let settings = [
        ("FORGIUM_FALLBACK_MODEL", "second"),
        ("FORGIUM_FALLBACK_MODEL_URL", &second.url),
    ];
    (World::with_lookup(&settings).await.0, second)
}

#[tokio::test]
async fn a_dead_model_is_not_waited_for_and_is_used_again_once_it_is_back() {
    let (world, _) = World::with_lookup(&[("FORGIUM_MODEL_TIMEOUT", "2s")]).await;
    world.model.otherwise(|_| Line::never());
    let ask = async |user: usize| world.api.say_as("c1", &format!("u{user}"), QUESTION).await;
    for reply in join_all((0..MANY).map(ask)).await {
        reply.turn("failed", NO_SELECTION);
    }

    let reply = world.api.say("el email de Eva").await;
    reply.turn("failed", NO_SELECTION);
    assert!(!world.model.has_been_told("Eva"));
    world.node.logged("circuit_open").await;

    world.model.otherwise(|_| Line::says("Hola."));
    let mut user = MANY;
    eventually("the model to be used", async || {
        user += 1;
        (ask(user).await.body["text"] == "Hola.").then_some(())
    })
    .await;
}

#[tokio::test]
async fn calls_that_the_turns_deadline_ends_open_the_breaker_too() {
    let settings = [
        ("FORGIUM_TURN_TIMEOUT", "1s"),
        ("FORGIUM_MODEL_TIMEOUT", "3s"),
    ];
    let (world, _) = World::with_lookup(&settings).await;
    world.model.otherwise(|_| Line::never());
    let ask = async |user: usize| world.api.say_as("c1", &format!("u{user}"), QUESTION).await;
    eventually("the breaker to open", async || {
        join_all((0..MANY).map(ask)).await;
        world.node.log().contains("circuit_open").then_some(())
    })
    .await;
}

#[tokio::test]
async fn prompts_that_always_fail_do_not_open_the_breaker_for_others() {
    let (world, _) = World::with_lookup(&[]).await;
    let other = world.other_account().await;
    let too_long = json!({"error": {"code": "context_length_exceeded"}}).to_string();
    for fault in [server_error(), Line::raw(400, too_long)] {
        world
            .model
            .otherwise(move |seen| match seen.body.contains("veneno") {
                true => fault.clone(),
                false => Line::says("Hola."),
            });
        for user in 0..MANY {
            let reply = other.say_as("c1", &format!("u{user}"), "veneno").await;
            reply.turn("failed", NO_SELECTION);
        }
        assert_eq!(world.api.say("hola").await.expect(200)["text"], "Hola.");
    }
    assert!(!world.node.log().contains("circuit_open"));
}

#[tokio::test]
async fn the_fallback_words_an_answer_that_the_first_model_broke_off() {
    let (world, second) = with_fallback().await;
    let broken = Line::streams(&["Es contacto@acme.com. Y"], false);
    world.model.script([looks_up_ana(), broken]);
    second.script([Line::streams(&["Su email es contacto@acme.com."], true)]);

    let streamed = ask_for_stream(&world).await;

    assert_eq!(done(&streamed)["text"], "Su email es contacto@acme.com.");
    assert_eq!(streamed.text.matches("event: replace").count(), 1);
}

#[tokio::test]
async fn a_model_that_failed_is_not_waited_for_again_in_that_turn() {
    let (world, second) = with_fallback().await;
    world.model.otherwise(|_| Line::raw(401, ""));
    for max_calls in [1, 2] {
        let settings = json!({"max_calls": max_calls});
        world.api.put("/v1/settings", &settings).await.expect(200);
        second.script([looks_up_ana(), Line::says("Es contacto@acme.com.")]);
        let reply = world.api.say(QUESTION).await.answered();
        assert_eq!(reply["text"], "Es contacto@acme.com.");
    }
    assert_eq!((world.model.seen().len(), second.seen().len()), (2, 4));

    second.script([Line::raw(401, "")]);
    world.api.say(QUESTION).await.turn("failed", NO_SELECTION);
    world.node.logged("FORGIUM_FALLBACK_MODEL_API_KEY").await;
}
