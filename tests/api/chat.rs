//! The turn: its reply, its record, and what it refuses.

use reqwest::Method;
use serde_json::{Value, json};

use crate::support::*;

#[tokio::test]
async fn a_message_becomes_a_signed_call_and_a_grounded_answer() {
    let (world, capability) = World::with_lookup(&[]).await;
    world.host.script([Line::json(
        json!({"name": "Juan Pérez", "email": "juan@acme.com", "salary": 9}),
    )]);

    let body = json!({
        "data": {"user_id": "u1", "text": "el email de Juan Pérez"},
        "account_id": "acc_other",
    });
    let reply = world.api.post(MESSAGES, &body).await.answered();

    let step = |ordinal, status| {
        json!({
            "ordinal": ordinal,
            "status": status,
            "capability": "lookup_person",
            "revision": 1,
        })
    };
    let expected = json!({
        "text": "Es juan@acme.com.",
        "model": "scripted",
        "capability_trace": {"events": [step(1, "selected"), step(2, "result_received"), step(3, "final_response")]},
        "benchmark_observation":
            {"outcome": "answered", "capability": "lookup_person", "endpoint_called": true, "model_calls": 2},
    });
    assert_eq!(with(reply.clone(), expected), reply);
    for (field, prefix) in [
        ("conversation_id", "conv_"),
        ("message_id", "msg_"),
        ("run_id", "run_"),
    ] {
        assert!(reply[field].as_str().unwrap().starts_with(prefix));
    }
    assert!(reply.get("interaction").is_none() && reply["timing"]["total_ms"].is_u64());

    let call = world.host.last();
    assert_eq!(call.body, r#"{"name":"Juan Pérez"}"#);
    assert_eq!(call.headers["authorization"], format!("Bearer {TOKEN}"));
    assert_eq!(
        [&call.headers["accept"], &call.headers["content-type"]],
        ["application/json"; 2]
    );
    let (header, claims) = call.context();
    assert_eq!(
        header,
        json!({"alg": "EdDSA", "kid": header["kid"], "typ": "forgium-context+jwt"})
    );
    let expected = json!({
        "iss": world.node.url,
        "aud": world.host.url,
        "iat": claims["iat"],
        "exp": claims["iat"].as_i64().unwrap() + 300,
        "jti": claims["jti"],
        "account_id": world.account_id,
        "subject_id": "u1",
        "conversation_id": reply["conversation_id"],
        "capability_id": capability["id"],
        "revision": 1,
        "method": "POST",
        "url": capability["capability"]["url"],
        "body_sha256": hex::encode(<sha2::Sha256 as sha2::Digest>::digest(&call.body)),
    });
    assert_eq!(claims, expected);
    assert!(!world.model.has_been_told("salary"));
}

#[tokio::test]
async fn a_run_is_recorded_without_text_or_raw_ids() {
    let (world, capability) = World::with_lookup(&[]).await;
    let reply = world
        .api
        .say_as("CONVERSATION", "USER", "el email de MARKER")
        .await
        .answered();

    let event = world.api.events_of("run.completed").await.remove(0);
    let run = world
        .api
        .get(&format!("/v1/runs/{}", reply["run_id"].as_str().unwrap()))
        .await
        .expect(200);
    for record in [&event["data"], &run] {
        assert_eq!(
            [&record["run_id"], &record["capability_id"]],
            [&reply["run_id"], &capability["id"]]
        );
        assert_eq!(
            json!([record["outcome"], record["revision"], record["model"]]),
            json!(["answered", 1, "scripted"])
        );
        assert_eq!(
            record["usage"],
            json!({"model_calls": 2, "input_tokens": 200, "output_tokens": 20})
        );
    }
    assert_eq!(run["capability_trace"], reply["capability_trace"]);
    let log = world.db.contents(&["events"]).await.join("\n");
    for marker in [
        "MARKER",
        "USER",
        "CONVERSATION",
        "contacto@",
        TOKEN,
        &world.api.key,
    ] {
        assert!(
            !log.contains(marker) && !run.to_string().contains(marker),
            "{marker}"
        );
    }
}

#[tokio::test]
async fn bad_input_gets_a_problem_and_writes_nothing() {
    let (world, _) = World::with_lookup(&[]).await;
    let before = world.db.count("events").await;
    let message = |user: Value, text: Value| json!({"data": {"user_id": user, "text": text}});
    for (body, pointers) in [
        (json!([]), json!([""])),
        (json!({}), json!(["/data"])),
        (json!({"data": {}}), json!(["/data/user_id", "/data/text"])),
        (
            message(json!(7), json!(" \0")),
            json!(["/data/user_id", "/data/text"]),
        ),
        (
            message(json!("a\0b"), json!("hola")),
            json!(["/data/user_id"]),
        ),
        (
            message(json!("ñ".repeat(257)), json!("hola")),
            json!(["/data/user_id"]),
        ),
        (
            with(
                message(json!("u"), json!("hola")),
                json!({"conversationId": "c"}),
            ),
            json!(["/conversationId"]),
        ),
    ] {
        let problem = world
            .api
            .post(MESSAGES, &body)
            .await
            .problem(400, "invalid_request");
        assert_eq!(pluck(&problem["errors"], "pointer"), pointers);
    }
    for body in ["", "{", r#"{"data":{"user_id":"u","text":"\ud800"}}"#] {
        world
            .api
            .post_raw(MESSAGES, body)
            .await
            .problem(400, "invalid_request");
    }
    world
        .api
        .say(&"ñ".repeat(16_001))
        .await
        .problem(413, "too_large");
    world
        .api
        .post_raw(MESSAGES, vec![b' '; 16 << 20])
        .await
        .problem(413, "too_large");
    world
        .api
        .post_raw(MESSAGES, format!("[{}0]", "0,".repeat(1 << 20)))
        .await
        .problem(413, "too_large");
    Reply::to(world.api.request(Method::POST, MESSAGES).body("{}"))
        .await
        .problem(415, "unsupported_media_type");
    world
        .api
        .get(MESSAGES)
        .await
        .problem(405, "method_not_allowed");
    world.api.get("/v1/nothing").await.problem(404, "not_found");
    world
        .api
        .get("/v1/capabilities/nonsense")
        .await
        .problem(404, "not_found");
    world
        .api
        .delete("/v1/subjects/a%00b")
        .await
        .problem(400, "invalid_request");

    assert_eq!(world.db.count("events").await, before);
    assert!(world.model.seen().is_empty());
}

#[tokio::test]
async fn the_limits_themselves_pass_and_nul_is_dropped_everywhere() {
    let (world, _) = World::with_lookup(&[]).await;
    let longest_id = "ñ".repeat(256);
    world
        .api
        .say_as(&longest_id, &longest_id, &"ñ".repeat(16_000))
        .await
        .expect(200);

    world.host.script([Line::json(
        json!({"name": "Ana", "email": "an\0a@acme.com"}),
    )]);
    world.model.script([
        Line::calls("lookup_person", json!({"name": "A\0na"})),
        Line::says("Es ana@acme\0.com."),
    ]);
    assert_eq!(
        world.api.say("el email de An\0a").await.answered()["text"],
        "Es ana@acme.com."
    );
    assert_eq!(world.host.last().json(), json!({"name": "Ana"}));
}

#[tokio::test]
async fn numbers_keep_their_digits_and_escapes_become_letters() {
    const NUMBERS: &str = r#""id":8123456789012345679,"price":1.10"#;
    let world = World::start().await;
    let numbers = json!({"id": {"type": "integer"}, "price": {"type": "number"}});
    let output = object(with(numbers.clone(), json!({"name": text(20)})), &[]);
    world
        .publish(json!({"input_schema": object(numbers, &[]), "output_schema": output}))
        .await;
    let arguments = serde_json::from_str(&format!("{{{NUMBERS}}}")).unwrap();
    world
        .model
        .script([Line::calls("lookup_person", arguments)]);
    world.host.script([Line::raw(
        200,
        format!(r#"{{{NUMBERS},"name":"M\u00fcller"}}"#),
    )]);

    world
        .api
        .say("el 8123456789012345679 a 1.10")
        .await
        .answered();

    assert_eq!(world.host.last().body, format!("{{{NUMBERS}}}"));
    let messages = world.model.last().json()["messages"].clone();
    let request = &messages.as_array().unwrap().last().unwrap()["content"];
    let result = request.as_str().unwrap().lines().last().unwrap();
    for value in ["8123456789012345679", "Müller"] {
        assert!(result.contains(value), "{result}");
    }
    assert!(result.contains("1.10") || result.contains("1,10"));
}

#[tokio::test]
async fn fixed_texts_follow_the_locale_then_the_message_and_then_the_account() {
    let (world, _) = World::with_lookup(&[]).await;
    world.host.otherwise(|_| Line::raw(204, ""));
    let text_for = async |text: &str, locale: Value| {
        let lookup = Line::calls("lookup_person", json!({"name": "Ana"}));
        world.model.script([lookup]);
        let body = json!({"data": {"user_id": "u", "text": text, "locale": locale}});
        let reply = world
            .api
            .post(MESSAGES, &body)
            .await
            .turn("empty", "selected empty_result final_response");
        assert_eq!(reply["benchmark_observation"]["model_calls"], 1);
        reply["text"].as_str().unwrap().to_owned()
    };
    let spanish = text_for("Ana", Value::Null).await;
    let english = text_for("el email de Ana", json!("en-US")).await;
    assert_eq!(
        text_for("What is the email of Ana?", Value::Null).await,
        english
    );
    assert!(spanish.starts_with("No se encontr") && english != spanish);

    world
        .api
        .put("/v1/settings", &json!({"language": "en"}))
        .await
        .expect(200);
    assert_eq!(
        [
            text_for("Ana", json!("pt-BR")).await,
            text_for("Ana", json!("es_AR")).await
        ],
        [english, spanish]
    );
}

#[tokio::test]
async fn a_client_that_hangs_up_still_has_its_run_recorded() {
    let (world, _) = World::with_lookup(&[]).await;
    let (slow, cue) = Line::json(json!({"name": "Ana"})).on_cue();
    world.host.script([slow]);
    let impatient = tokio::spawn(world.api.message("c1", "u1", "el email de Ana").send());
    world.host.has_seen(1).await;
    impatient.abort();

    world.api.say("el email de Eva").await.answered();
    cue.cancel();
    eventually("both runs", async || {
        (world.api.events_of("run.completed").await.len() == 2).then_some(())
    })
    .await;
}

#[tokio::test]
async fn a_conversation_takes_120_turns_a_minute_across_nodes() {
    let world = World::start().await;
    let second = world.env.serve("command").await;
    let nodes = [world.api.clone(), world.api.at(&second.url)];
    for wave in 0..6 {
        let turns = (0..20).map(async |_| nodes[wave % 2].say("hola").await.expect(200));
        futures_util::future::join_all(turns).await;
    }
    world.api.say("hola").await.problem(429, "rate_limited");
    world.api.say_as("c2", "u1", "hola").await.expect(200);
}
