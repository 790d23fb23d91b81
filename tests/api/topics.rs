//! The cause of each gap, and gaps grouped into topics.

use serde_json::{Value, json};

use crate::gaps::{GAPS, set_mode};
use crate::support::*;

const TOPICS: &str = "/v1/diagnostics/gap-topics";

/// Each user says their message in a conversation of their own.
async fn ask(world: &World, messages: &[(&str, &str)]) {
    for (user, message) in messages {
        let turn = world.api.say_as(user, user, message).await.expect(200);
        assert_eq!(turn["outcome"], "unresolved", "{message}");
    }
}

async fn cause_of(world: &World, message: &str) -> Value {
    ask(world, &[("u1", message)]).await;
    let gap = world.api.get(GAPS).await.expect(200)["events"][0].take();
    let run = world.api.events_of("run.completed").await.pop().unwrap();
    for field in ["cause", "nearest_capability"] {
        assert_eq!(run["data"]["gap"][field], gap[field]);
    }
    json!([gap["cause"], gap["nearest_capability"]])
}

async fn topics(api: &Api) -> Value {
    api.get(TOPICS).await.expect(200)["topics"].take()
}

/// A capability about `subject`, with the top-level fields of `changes` replaced.
fn about(name: &str, subject: &str, changes: Value) -> Value {
    let purpose = json!({
        "name": name,
        "description": format!("Muestra {subject}."),
        "when_to_use": format!("Cuando preguntan por {subject}."),
    });
    with(purpose, changes)
}

#[tokio::test]
async fn a_gap_says_what_kept_the_nearest_capability_from_it() {
    for model in ["scripted", "builtin"] {
        let world = World::with(&[("FORGIUM_MODEL", model)]).await;
        let clause = json!({"business_rules": ["No usar para sueldos."]});
        world.publish(clause).await;
        let invoices = about("invoices", "las facturas vencidas", json!({}));
        let invoices = world.publish(invoices).await;
        let disabled = world.api.act(&invoices, "disable", 1, Value::Null).await;
        disabled.expect(200);
        let by_sms = json!({"allowed_channels": ["sms"]});
        world.publish(about("parcels", "los envíos", by_sms)).await;
        let in_beta = json!({"feature_flag": "beta"});
        world
            .publish(about("rooms", "las salas libres", in_beta))
            .await;

        for (message, expected) in [
            ("mis facturas vencidas", json!(["disabled", "invoices"])),
            ("¿y mi envío?", json!(["other_channel", "parcels"])),
            ("¿hay salas libres?", json!(["behind_flag", "rooms"])),
            ("quiero ver mi sueldo", json!(["excluded", "lookup_person"])),
            (
                "el sueldo y el email de Ana",
                json!(["excluded", "lookup_person"]),
            ),
            ("¿va a llover mañana?", json!(["nothing_fits", null])),
        ] {
            assert_eq!(
                cause_of(&world, message).await,
                expected,
                "{model}: {message}"
            );
        }
    }
}

#[tokio::test]
async fn a_cause_is_that_of_its_moment_and_survives_a_rebuild() {
    let (world, lookup) = World::with_lookup(&[]).await;
    let message = "a person's contact details";
    let declined = json!(["nothing_fits", "lookup_person"]);
    assert_eq!(cause_of(&world, message).await, declined);
    world
        .api
        .act(&lookup, "disable", 1, Value::Null)
        .await
        .expect(200);
    assert_eq!(cause_of(&world, message).await[0], "disabled");
    world
        .api
        .act(&lookup, "delete", 2, Value::Null)
        .await
        .expect(204);

    world.env.json(&["projections", "rebuild"]).await;
    let gaps = world.api.get(GAPS).await.expect(200)["events"].take();
    assert_eq!(pluck(&gaps, "cause"), json!(["disabled", "nothing_fits"]));
}

#[tokio::test]
async fn a_cause_never_asks_for_the_embedding_model() {
    let hub = Stage::start().await;
    hub.otherwise(|_| Line::never());
    let settings = [
        ("FORGIUM_EMBEDDING_MODEL", "acme/absent"),
        ("HF_ENDPOINT", &hub.url),
    ];
    let (world, lookup) = World::with_lookup(&settings).await;
    world
        .api
        .act(&lookup, "disable", 1, Value::Null)
        .await
        .expect(200);
    assert_eq!(cause_of(&world, "a person's email").await[0], "disabled");
    assert!(hub.seen().is_empty());
}

#[tokio::test]
async fn topics_put_most_users_first_and_show_words_only_in_text_mode() {
    let (world, _) = World::with_lookup(&[]).await;
    ask(&world, &[("u1", "reservar la parrilla"); 7]).await;
    let about_fees = [
        ("u2", "¿Cuánto debo de expensas?"),
        ("u3", "pagar las expensas"),
        ("u4", "quiero pagar la expensa que debo"),
    ];
    ask(&world, &about_fees).await;
    ask(&world, &[("u5", "cambiar token=hunter2hunter2")]).await;

    let metadata = world.api.get(TOPICS).await;
    for word in ["expensa", "parrill", "label", "conversation_id", "subject"] {
        assert!(!metadata.text.contains(word), "{word}");
    }
    let metadata = metadata.expect(200);
    assert_eq!(pluck(&metadata["topics"], "users"), json!([3, 1, 1]));
    assert_eq!(pluck(&metadata["topics"], "count"), json!([3, 7, 1]));
    assert_eq!(
        pluck(&metadata["topics"][1]["gaps"], "cause"),
        json!(vec!["nothing_fits"; 5])
    );
    let gaps = world.api.get(GAPS).await.expect(200)["events"].take();
    let expected = json!({
        "id": metadata["topics"][0]["id"], "users": 3, "count": 3,
        "trend": {"recent": 3, "previous": 0}, "cause": "nothing_fits", "nearest_capability": null,
        "first_seen": gaps[3]["created_at"], "last_seen": gaps[1]["created_at"],
        "gaps": [gaps[1], gaps[2], gaps[3]],
    });
    assert_eq!(metadata["topics"][0], expected);

    set_mode(&world, "text").await;
    let text = topics(&world.api).await;
    let labels = [
        about_fees[2].1,
        "reservar la parrilla",
        "cambiar token=[REDACTED]",
    ];
    assert_eq!(pluck(&text, "label"), json!(labels));
    assert_eq!(text[0]["gaps"][1]["message"], "pagar las expensas");
    assert!(!text.to_string().contains("hunter2"));
    let auditor = world.key("audit").await.0;
    assert_eq!(auditor.get(TOPICS).await.expect(200), metadata);

    let first = world
        .api
        .get(&format!("{TOPICS}?limit=1"))
        .await
        .expect(200);
    assert_eq!(
        [&first["topics"], &first["has_more"]],
        [&json!([text[0]]), &json!(true)]
    );
    let none = world.api.get(&format!("{TOPICS}?limit=0")).await;
    none.problem(400, "invalid_request");

    set_mode(&world, "disabled").await;
    let disabled = world.api.get(TOPICS).await.expect(200);
    assert_eq!(
        [&disabled["message_mode"], &disabled["topics"]],
        [&json!("disabled"), &json!([])]
    );
}

#[tokio::test]
async fn a_topic_forgets_what_is_erased_or_expired_at_once() {
    let world = World::start().await;
    world.show_text_in_gaps().await;
    let messages = [
        ("u1", "mis expensas"),
        ("u2", "expensas de Zoe"),
        ("u3", "la parrilla"),
    ];
    ask(&world, &messages).await;
    assert_eq!(pluck(&topics(&world.api).await, "count"), json!([2, 1]));

    world.api.delete("/v1/subjects/u2").await.expect(204);
    let age = "UPDATE messages SET at = at - interval '31 days' WHERE message = 'la parrilla'";
    world.db.execute(age).await;
    let left = topics(&world.api).await;
    assert_eq!(pluck(&left, "label"), json!(["mis expensas"]));
    assert_eq!([&left[0]["count"], &left[0]["users"]], [1, 1]);
}

#[tokio::test]
async fn the_trend_compares_two_weeks() {
    let world = World::start().await;
    for _ in 0..2 {
        ask(&world, &[("u1", "mis expensas"), ("u2", "mis expensas")]).await;
        topics(&world.api).await;
        let age = "UPDATE gaps SET at = at - interval '8 days'";
        world.db.execute(age).await;
    }
    ask(&world, &[("u1", "mis expensas")]).await;
    let topic = topics(&world.api).await[0].take();
    assert_eq!(topic["count"], 5);
    assert_eq!(topic["trend"], json!({"recent": 1, "previous": 2}));
}

#[tokio::test]
async fn only_the_newest_two_thousand_gaps_are_grouped() {
    let world = World::start().await;
    ask(&world, &[("u1", "mis expensas")]).await;
    topics(&world.api).await;
    let copy = "INSERT INTO gaps
        SELECT position, at, gen_random_uuid(), account_id, run_id, message_id, subject, conversation,
               revision, capability, category, available, cause
        FROM gaps, generate_series(1, 2000)";
    world.db.execute(copy).await;
    let report = world.api.get(TOPICS).await.expect(200);
    assert_eq!(
        [&report["gaps_grouped"], &report["topics"][0]["count"]],
        [2000, 2000]
    );
    assert_eq!(report["has_older_gaps"], true);
}
