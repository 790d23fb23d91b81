//! The cause of each gap, and gaps grouped into topics.

use serde_json::{Value, json};

use crate::gaps::{GAPS, set_mode};
use crate::ranking::tiny;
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

/// The topics, once every gap has its own.
pub async fn sorted(world: &World) -> Value {
    eventually("the gaps to be sorted", async || {
        let all = topics(&world.api).await;
        let is_final = |it: &Value| it["is_provisional"] == false;
        all.as_array()?.iter().all(is_final).then_some(all)
    })
    .await
}

pub fn path_of(topic: &Value) -> String {
    format!("{TOPICS}/{}", topic["id"].as_str().unwrap())
}

async fn becomes(world: &World, topic: &Value, status: &str) -> Value {
    eventually(status, async || {
        let now = world.api.get(&path_of(topic)).await.expect(200);
        (now["status"] == status).then_some(now)
    })
    .await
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
async fn neither_a_turn_nor_a_report_waits_for_the_embedding_model() {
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
    ask(&world, &[("u2", "mis expensas"), ("u3", "pagar expensas")]).await;
    let waiting = topics(&world.api).await;
    assert_eq!(pluck(&waiting, "count"), json!([2, 1]));
    assert_eq!(pluck(&waiting, "is_provisional"), json!([true, true]));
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
        "id": metadata["topics"][0]["id"], "status": "open", "is_provisional": false, "users": 3, "count": 3,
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
    let largest = world.api.get(&format!("{TOPICS}?order=gaps")).await;
    assert_eq!(
        pluck(&largest.expect(200)["topics"], "count"),
        json!([7, 3, 1])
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
    let before = sorted(&world).await;
    assert_eq!(pluck(&before, "count"), json!([2, 1]));

    world.api.delete("/v1/subjects/u1").await.expect(204);
    assert_eq!(world.db.count("gap_profiles").await, 2);
    let age = "UPDATE messages SET at = at - interval '31 days' WHERE message = 'la parrilla'";
    world.db.execute(age).await;
    let left = topics(&world.api).await;
    assert_eq!(pluck(&left, "label"), json!(["expensas de Zoe"]));
    assert_eq!([&left[0]["count"], &left[0]["users"]], [1, 1]);
    assert_eq!(left[0]["id"], before[0]["id"]);
    let shown = world.api.get(&path_of(&before[0])).await;
    assert_eq!(shown.expect(200), left[0]);
    let expired = world.api.get(&path_of(&before[1])).await;
    expired.problem(404, "not_found");

    world.env.json(&["retention", "sweep"]).await;
    for table in ["gap_profiles", "gap_topics"] {
        assert_eq!(world.db.count(table).await, 1);
    }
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

#[tokio::test]
async fn an_embedding_model_sorts_words_again_by_meaning_and_without_courtesies() {
    let mut world = World::start().await;
    let messages = [
        ("u1", "factura"),
        ("u2", "Hello! invoice. Thanks"),
        ("u3", "Hola, recibo, muchas gracias"),
    ];
    ask(&world, &messages).await;
    let by_words = sorted(&world).await;
    assert_eq!(pluck(&by_words, "count"), json!([1, 1, 1]));

    // The tiny model knows none of the three words, so it takes them for synonyms.
    let model = tiny::tiny_model();
    let setting = ("FORGIUM_EMBEDDING_MODEL", model.path().to_str().unwrap());
    let roles = "command,query,projector";
    world.node.kill().await;
    let node = world.env.with(&[setting]).serve(roles).await;
    let api = world.api.at(&node.url);
    let topic = eventually("one topic", async || {
        let first = topics(&api).await[0].take();
        (first["count"] == 3).then_some(first)
    })
    .await;
    assert_eq!(topic["id"], by_words[2]["id"]);
    let distinct = "(SELECT DISTINCT profile FROM gap_profiles WHERE model IS NOT NULL) AS it";
    assert_eq!(world.db.count(distinct).await, 1);
}

#[tokio::test]
async fn topics_that_merge_answer_to_both_their_ids() {
    let world = World::start().await;
    ask(&world, &[("u1", "expensas"), ("u2", "alquiler")]).await;
    let apart = sorted(&world).await;
    ask(&world, &[("u3", "expensas y alquiler")]).await;
    let together = sorted(&world).await;
    assert_eq!(pluck(&together, "count"), json!([3]));
    for topic in apart.as_array().unwrap() {
        let shown = world.api.get(&path_of(topic)).await;
        assert_eq!(shown.expect(200), together[0]);
    }
}

#[tokio::test]
async fn a_dismissal_is_an_event_that_outlasts_new_gaps_and_can_be_undone() {
    let world = World::start().await;
    ask(&world, &[("u1", "la parrilla"), ("u2", "mis expensas")]).await;
    let topic = sorted(&world).await[0].take();
    let dismissal = path_of(&topic) + "/dismissal";
    for _repeated in 0..2 {
        world.api.put(&dismissal, &json!({})).await.expect(204);
    }
    ask(&world, &[("u3", "pagar expensas")]).await;
    world.env.json(&["projections", "rebuild"]).await;
    assert_eq!(
        pluck(&sorted(&world).await, "status"),
        json!(["dismissed", "open"])
    );
    let listed = world.api.get(&format!("{TOPICS}?status=dismissed")).await;
    assert_eq!(pluck(&listed.expect(200)["topics"], "count"), json!([2]));

    world.api.delete(&dismissal).await.expect(204);
    assert_eq!(topics(&world.api).await[0]["status"], "open");
    for kind in ["topic.dismissed", "topic.restored"] {
        let events = Value::from(world.api.events_of(kind).await);
        assert_eq!(pluck(&events, "data"), json!([{"topic_id": topic["id"]}]));
    }
}

#[tokio::test]
async fn a_topic_closes_when_it_is_served_and_reopens_when_it_is_not() {
    let world = World::with(&[("FORGIUM_MODEL", "builtin")]).await;
    let message = "mis facturas vencidas";
    ask(
        &world,
        &[("u1", message), ("u2", message), ("u3", "lluvia")],
    )
    .await;
    let topic = sorted(&world).await[0].take();

    let fix = json!({
        "input_schema": object(json!({}), &[]), "examples": [{"message": message, "arguments": {}}],
    });
    let invoices = world.publish(about("invoices", message, fix)).await;
    let served = json!({"capability": "invoices", "count": 2, "of": 2});
    assert_eq!(becomes(&world, &topic, "closed").await["served"], served);
    assert_eq!(topics(&world.api).await[1]["status"], "open");

    let disabled = world.api.act(&invoices, "disable", 1, Value::Null).await;
    disabled.expect(200);
    assert_eq!(becomes(&world, &topic, "open").await["served"], Value::Null);
    assert!(world.host.seen().is_empty());
}
