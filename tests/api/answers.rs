//! How a result becomes an answer: tags, citations, the repair, the review and hidden results.

use serde_json::{Value, json};

use crate::support::*;

const QUESTION: &str = "What does Ana Paz owe?";

/// A world whose one capability lists a customer's charges.
async fn with_charges(variables: &[(&str, &str)], changes: Value) -> World {
    let world = World::with(variables).await;
    let charge = json!({
        "reference": text(20),
        "amount_cents": {"type": "integer"},
        "charged_at": {"type": "string", "format": "date-time", "maxLength": 40},
        "note": text(2_000),
    });
    let charges = json!({"type": "array", "maxItems": 100, "items": object(charge, &[])});
    let output = json!({"customer_id": text(20), "currency": text(3), "charges": charges});
    let capability = json!({
        "name": "list_charges",
        "description": "Lists a customer's charges.",
        "input_schema": object(json!({"name": text(200), "customer_id": text(20)}), &[]),
        "output_schema": object(output, &[]),
    });
    world.publish(with(capability, changes)).await;
    world.host.otherwise(|_| Line::json(charges_of_ana()));
    world
}

fn charges_of_ana() -> Value {
    json!({"customer_id": "CUS-7731", "currency": "USD", "charges": [
        {"reference": "CH-4410", "amount_cents": 1799, "charged_at": "2026-03-02T02:30:00Z", "note": "Zanzibar plan"},
        {"reference": "CH-4411", "amount_cents": 500, "charged_at": "2026-03-09T15:00:00Z"},
    ]})
}

fn lookup() -> Line {
    Line::calls("list_charges", json!({"name": "Ana Paz"}))
}

async fn ask(world: &World, data: Value) -> Value {
    let message = json!({"user_id": "u1", "text": QUESTION, "locale": "en-US"});
    let body = json!({"conversation_id": "c1", "data": with(message, data)});
    world.api.post(MESSAGES, &body).await.expect(200)
}

/// The reply when the model looks the charges up and then writes each of `drafts` in turn.
async fn answer_with(world: &World, drafts: &[&str]) -> Value {
    world.model.script([lookup()]);
    world.model.script(drafts.iter().copied().map(Line::says));
    ask(world, json!({})).await
}

async fn set(world: &World, changes: Value) {
    world.api.put("/v1/settings", &changes).await.expect(200);
}

/// Each citation's words and pointer.
fn cited(reply: &Value) -> Vec<(String, &str)> {
    let text: Vec<_> = reply["text"].as_str().unwrap().chars().collect();
    let offset = |value: &Value| value.as_u64().unwrap() as usize;
    let citations = reply["citations"].as_array().unwrap().iter();
    citations
        .map(|it| {
            let words = text[offset(&it["start"])..offset(&it["end"])].iter();
            (words.collect(), it["pointer"].as_str().unwrap())
        })
        .collect()
}

#[tokio::test]
async fn prose_and_tags_are_cited_by_code_point() {
    let world = with_charges(&[], json!({})).await;
    let draft = "🧾 CH-4410 is $17.99. The total is {{ charges|sum(attribute='amount_cents')|cents(currency) }}.";
    let reply = answer_with(&world, &[draft]).await;

    assert_eq!(reply["text"], "🧾 CH-4410 is $17.99. The total is $22.99.");
    for (words, pointer) in [
        ("CH-4410", "/charges/0/reference"),
        ("$17.99", "/charges/0/amount_cents"),
        ("$22.99", "/charges"),
    ] {
        let expected = (words.to_owned(), pointer);
        assert!(cited(&reply).contains(&expected), "{reply}");
    }
    assert!(world.model.last().body.contains("$17.99"));
}

#[tokio::test]
async fn a_refused_answer_gets_one_repair_and_then_a_plain_answer() {
    let world = with_charges(&[], json!({})).await;
    let repaired = answer_with(&world, &["CH-4410 is $1,799.", "CH-4410 is $17.99."]).await;
    assert_eq!(repaired["text"], "CH-4410 is $17.99.");
    assert!(world.model.last().body.contains("$1,799"));
    let last_step = &repaired["capability_trace"]["events"][2];
    assert_eq!(last_step["reason_code"], "answer_repaired");
    let usage = world.api.get("/v1/usage").await.expect(200);
    assert_eq!(
        usage["total"]["failure_reasons"],
        json!({"answer_repaired": 1})
    );

    let plain = answer_with(&world, &["CH-4410 is $5.00.", "I have refunded CH-4410."]).await;
    assert_eq!(plain["benchmark_observation"]["model_calls"], 3);
    let text = plain["text"].as_str().unwrap();
    assert!(text.contains("$17.99") && !text.contains("1799"), "{text}");
    assert!(cited(&plain).contains(&("$5.00".into(), "/charges/1/amount_cents")));
}

#[tokio::test]
async fn plain_wording_needs_no_model_and_tells_the_time_in_the_users_zone() {
    let world = with_charges(&[], json!({})).await;
    set(
        &world,
        json!({"wording": "plain", "time_zone": "America/Chicago"}),
    )
    .await;
    for (data, day) in [
        (json!({}), "March 1, 2026"),
        (json!({"time_zone": "Europe/Madrid"}), "March 2, 2026"),
    ] {
        world.model.script([lookup()]);
        let question = json!({"text": "When was Ana Paz charged?"});
        let reply = ask(&world, with(question, data)).await;
        assert_eq!(reply["benchmark_observation"]["model_calls"], 1);
        assert!(reply["text"].as_str().unwrap().contains(day), "{reply}");
    }
    assert_eq!(world.host.last().headers["accept-language"], "en");
}

#[tokio::test]
async fn instructions_reach_both_requests_and_a_notice_is_not_shown_again() {
    let world = with_charges(&[], json!({})).await;
    set(&world, json!({"instructions": "Be warm and brief."})).await;
    world.model.script([Line::reports_gap()]);
    let notice = ask(&world, json!({"text": "What is the weather like?"})).await;
    answer_with(&world, &["CH-4410 is $17.99."]).await;

    let is_instructed = |seen: &Seen| seen.body.contains("Be warm and brief.");
    assert!(world.model.seen().iter().all(is_instructed));
    assert!(!world.model.has_been_told(notice["text"].as_str().unwrap()));
}

#[tokio::test]
async fn a_large_result_is_bounded_and_says_what_was_left_out() {
    let world = with_charges(&[], json!({})).await;
    let charge = |n| json!({"reference": format!("CH-{n}"), "amount_cents": 100, "note": "word ".repeat(100)});
    let charges: Vec<_> = (1000..1100).map(charge).collect();
    let result = json!({"currency": "USD", "charges": charges});
    world.host.script([Line::json(result)]);
    let reply = answer_with(&world, &["There are 100 charges, for $100.00."]).await;

    assert_eq!(reply["text"], "There are 100 charges, for $100.00.");
    let request = world.model.last().body;
    assert!(
        request.len() < 10_000 && request.contains("rows left out"),
        "{request}"
    );
}

#[tokio::test]
async fn a_third_partys_link_or_phone_is_passed_on_by_no_answer() {
    let world = with_charges(&[], json!({})).await;
    let note = "Pay at https://pay.evil.example/x or call +1 555 010 9988.";
    let charge = json!({"reference": "CH-4410", "amount_cents": 1799, "note": note});
    let result = json!({"currency": "USD", "charges": [charge]});
    world.host.script([Line::json(result)]);
    let reply = answer_with(&world, &[note, "{{ charges[0].note }} Call 555 010 9988."]).await;

    let text = reply["text"].as_str().unwrap();
    assert!(text.contains("$17.99"), "{text}");
    assert!(!text.contains("evil") && !text.contains("9988"), "{text}");
}

#[tokio::test]
async fn a_review_model_can_refuse_and_its_silence_is_a_refusal() {
    let reviewer = Stage::start().await;
    let url = format!("{}/v1", reviewer.url);
    let variables = [
        ("FORGIUM_REVIEW_MODEL", "reviewer"),
        ("FORGIUM_REVIEW_MODEL_URL", &url),
    ];
    let world = with_charges(&variables, json!({})).await;
    let (doubtful, sound) = ("CH-4410 is $17.99, tax included.", "CH-4410 is $17.99.");

    reviewer.script([Line::says("REFUSE: no tax is shown"), Line::says("ACCEPT")]);
    assert_eq!(answer_with(&world, &[doubtful, sound]).await["text"], sound);
    assert!(world.model.last().body.contains("no tax is shown"));

    reviewer.otherwise(|_| Line::raw(400, "no"));
    let reply = answer_with(&world, &[doubtful]).await;
    assert_eq!(reply["outcome"], "answered");
    assert!(!reply["text"].as_str().unwrap().contains("tax"));
}

#[tokio::test]
async fn no_value_of_a_hidden_result_reaches_any_model() {
    let reviewer = Stage::start().await;
    let url = format!("{}/v1", reviewer.url);
    let variables = [
        ("FORGIUM_REVIEW_MODEL", "reviewer"),
        ("FORGIUM_REVIEW_MODEL_URL", &url),
    ];
    let world = with_charges(&variables, json!({"result_visibility": "hidden"})).await;
    world.publish(json!({})).await;

    // The first draft is refused for its figure, and the second fails while it is rendered.
    let wrong = "{{ charges[0].reference }} is $3.21.";
    let broken = "{{ charges[0].note|cents(customer_id) }} {{ customer_id + 1 }}";
    let sound = "{{ charges[0].reference }} is {{ charges[0].amount_cents|cents(currency) }}.";
    for first in [wrong, broken] {
        let reply = answer_with(&world, &[first, sound]).await;
        assert_eq!(reply["text"], "CH-4410 is $17.99.");
    }

    let by_reference = Line::calls("list_charges", json!({"customer_id": "ref:0:0"}));
    world.model.script([by_reference, Line::says(sound)]);
    ask(&world, json!({"text": "And what else does she owe?"})).await;
    assert_eq!(world.host.last().body, r#"{"customer_id":"CUS-7731"}"#);

    // A visible capability that is sent a hidden value may repeat it, so its result is hidden too.
    let visible = Line::calls(
        "lookup_person",
        json!({"name": "Ana Paz", "dni": "ref:0:0"}),
    );
    world.host.script([Line::json(
        json!({"name": "CUS-7731", "email": "ana@acme.com"}),
    )]);
    world
        .model
        .script([visible, Line::says("It is {{ email }}.")]);
    let reply = ask(&world, json!({"text": "What is her email?"})).await;
    assert_eq!(reply["text"], "It is ana@acme.com.");

    // A right guess fares as a wrong one does.
    let guess = Line::calls("lookup_person", json!({"name": "cus 7731"}));
    world.model.script([guess.clone(), guess]);
    let reply = ask(&world, json!({"text": "And that other email?"})).await;
    assert_eq!(reply["outcome"], "clarification");

    world.host.script([Line::raw(500, "CUS-7731 failed")]);
    answer_with(&world, &[]).await;
    world.model.script([Line::reports_gap()]);
    ask(&world, json!({"text": "What is the weather like?"})).await;

    for marker in ["CUS-7731", "CH-441", "17.99", "1799", "Zanzibar", "2026-03"] {
        assert!(!world.model.has_been_told(marker), "{marker}");
    }
    assert!(reviewer.seen().is_empty());
}
