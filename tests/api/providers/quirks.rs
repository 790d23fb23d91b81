//! What single providers do or demand, in stand-ins shaped after their documentation and users' reports.

use super::*;

fn chunk(content: Value) -> Value {
    json!({"choices": [{"delta": {"content": content}}]})
}

async fn streamed_answer(world: &World, events: &[Value]) -> Reply {
    let events = [events, &["[DONE]".into()]].concat();
    world.model.script([looks_up_ana(), event_stream(&events)]);
    ask_for_stream(world).await
}

#[tokio::test]
async fn a_digit_that_is_streamed_as_a_number_stays_in_the_answer() {
    let (world, _) = World::with_lookup(&[]).await;
    let person = json!({"name": "Ana", "email": "ana6@acme.com"});
    world.host.script([Line::json(person)]);
    let chunks = [json!("Es ana"), json!(6), json!("@acme.com.")].map(chunk);
    let streamed = streamed_answer(&world, &chunks).await;
    assert_eq!(done(&streamed)["text"], "Es ana6@acme.com.");
    assert_eq!(world.model.seen().len(), 2);
}

#[tokio::test]
async fn pings_chunks_without_choices_and_reasoning_are_passed_over() {
    let (world, _) = World::with_lookup(&[]).await;
    let events = [
        json!({"type": "ping"}),
        json!({"prompt_filter_results": []}),
        chunk("<reasoning>Lo busco. Ya está. </reas".into()),
        "keep-alive".into(),
        chunk("oning>Es contacto@acme.com.".into()),
        json!({"usage": {"prompt_tokens": 7}}),
    ];
    let streamed = streamed_answer(&world, &events).await;
    assert_eq!(done(&streamed)["text"], "Es contacto@acme.com.");
    assert!(!streamed.text.contains("busco"), "{streamed:?}");
}

#[tokio::test]
async fn an_event_that_may_stand_for_lost_text_fails_the_answer() {
    let (world, _) = World::with_lookup(&[]).await;
    for event in ["upstream closed".into(), json!({"object": "error"})] {
        let events = [chunk("Es contacto@acme.com, salvo que".into()), event];
        let streamed = streamed_answer(&world, &events).await;
        assert_eq!(done(&streamed)["outcome"], "failed");
    }
}

#[tokio::test]
async fn an_answer_that_ended_for_an_unknown_reason_is_not_shown() {
    let (world, _) = World::with_lookup(&[]).await;
    let message = json!({"content": "Es contacto@acme.com, salvo que"});
    let cut_off = Line::completion(message, "insufficient_system_resource");
    world
        .model
        .script([looks_up_ana(), cut_off.clone(), cut_off]);
    let reply = world.api.say(QUESTION).await.expect(200);
    assert_eq!(reply["outcome"], "answered");
    assert!(
        !reply["text"].as_str().unwrap().contains("salvo"),
        "{reply}"
    );
}

#[tokio::test]
async fn names_and_options_that_a_provider_would_refuse_still_reach_the_host() {
    let world = World::start().await;
    let state = json!({"type": "string", "maxLength": 99, "enum": ["", "activo"]});
    let fields = json!({"año": text(4), "filter[name]": text(99), "state": state});
    world
        .publish(json!({"input_schema": object(fields, &["año"])}))
        .await;
    let arguments = json!({"ano": "2025", "filter_name": "Ana", "state": "activo"});
    world
        .model
        .script([Line::calls("lookup_person", arguments)]);

    world.api.say("Ana, activo, 2025").await.answered();

    let sent = json!({"año": "2025", "filter[name]": "Ana", "state": "activo"});
    assert_eq!(world.host.last().json(), sent);
    let shown = json!({
        "type": "object",
        "properties": {
            "ano": {"type": "string", "description": "This is `año`. At most 4 characters."},
            "filter_name": {"type": "string", "description": "This is `filter[name]`."},
            "state": {"type": "string", "description": r#"One of ["","activo"]."#},
        },
        "required": ["ano"],
    });
    let selection = world.model.seen()[0].json();
    assert_eq!(selection["tools"][0]["function"]["parameters"], shown);
}

#[tokio::test]
async fn a_server_that_demands_reasoning_in_the_history_is_given_it_from_then_on() {
    let (world, _) = World::with_lookup(&[]).await;
    world.api.say(QUESTION).await.answered();
    let demand = "The `reasoning_content` in the thinking mode must be passed back to the API.";
    let refusal = json!({"error": {"message": demand, "type": "invalid_request_error"}});
    world.model.script([Line::raw(400, refusal.to_string())]);

    world.api.say("el email de Eva").await.answered();

    let reasoning = |seen: &Seen| pluck(&seen.json()["messages"], "reasoning_content");
    let (bare, padded) = (
        json!([null, null, null, null]),
        json!([null, null, " ", null]),
    );
    let sent: Vec<_> = world.model.seen()[2..].iter().map(reasoning).collect();
    assert_eq!(sent, [bare, padded.clone(), padded]);
}

#[tokio::test]
async fn a_passing_fault_is_retried_however_it_is_reported_and_a_lack_of_credit_is_not() {
    let (world, _) = World::with_lookup(&[]).await;
    let error = json!({"error": {"message": "Provider returned error"}});
    for fault in [
        Line::raw(500, ""),
        Line::raw(498, ""),
        Line::json(error.clone()),
    ] {
        world.model.script([fault]);
        world.api.say(QUESTION).await.answered();
    }
    let streamed = streamed_answer(&world, &[error]).await;
    assert_eq!(done(&streamed)["outcome"], "answered");

    world.model.script([Line::raw(402, "")]);
    world.api.say(QUESTION).await.turn("failed", NO_SELECTION);
    assert_eq!(world.node.logged("quota_exhausted").await["status"], 402);
}

#[tokio::test]
async fn a_stream_that_breaks_before_any_text_is_retried() {
    let (world, _) = World::with_lookup(&[]).await;
    world
        .model
        .script([looks_up_ana(), Line::streams(&[], false)]);
    assert_eq!(done(&ask_for_stream(&world).await)["outcome"], "answered");
    assert_eq!(world.model.seen().len(), 3);
}
