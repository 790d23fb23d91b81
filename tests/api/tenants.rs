//! What keeps one account, or one of its users, from harming the others.

use futures_util::future::join_all;
use reqwest::Method;
use serde_json::{Value, json};
use tokio::task::JoinHandle;

use crate::support::*;

const MEMORY_CAP_MIB: u32 = 1_024;

/// A capability of about 240 KB whose schema takes over ten times that once it is parsed.
fn dense(world: &World, name: &str) -> Value {
    let codes = json!({"type": "integer", "enum": Value::from_iter(0..40_000)});
    let output = object(json!({"name": text(200), "code": codes}), &[]);
    world.capability(json!({"name": name, "output_schema": output}))
}

async fn set_limits(api: &Api, limits: Value) -> Value {
    let settings = json!({"limits": limits});
    api.put("/v1/settings", &settings).await.expect(200)["limits"].take()
}

#[tokio::test]
async fn a_catalogue_too_large_to_hold_is_refused_and_a_stored_one_still_loads() {
    let capped = Environment::default().with_memory_cap(MEMORY_CAP_MIB);
    let roles = "command,query,projector";
    let world = World::from(capped, Database::create().await, roles, &[]).await;
    let other = world.other_account().await;
    world.publish(json!({})).await;
    let hidden = json!({"feature_flag": "unused"});
    let large = with(dense(&world, "large"), hidden);
    let view = world.publish(large.clone()).await;

    // An earlier version took 165 of them, which is more than the cap once they are parsed.
    let copies = format!(
        "SELECT append_events(array_agg((at, gen_random_uuid(), account_id, stream, version + n, type, actor,
             replace(replace(data, '\"large\"', '\"large_' || n || '\"'), '{id}', 'cap_' || md5(n::text)),
             seal)::new_event ORDER BY n))
         FROM (SELECT * FROM events ORDER BY position DESC LIMIT 1) AS last, generate_series(1, 164) AS n;
         UPDATE account_heads SET version = version + 164,
             checkpoint = jsonb_set(checkpoint::jsonb, '{{sequence}}', to_jsonb(version + 164))
         WHERE account_id = '{account}'",
        id = view["id"].as_str().unwrap(),
        account = &world.account_id["acc_".len()..],
    );
    world.db.execute(&copies).await;
    world.api.say("el email de Ana").await.answered();
    other.say("hola").await.expect(200);

    // The list is 38 MB, and readers who never take theirs must not each keep a copy in the node.
    eventually("the views", async || {
        (world.api.get("/v1/settings").await.status == 200).then_some(())
    })
    .await;
    let list = || world.api.request(Method::GET, "/v1/capabilities").send();
    let unread = list().await.unwrap();
    let queued: Vec<_> = (0..30).map(|_| tokio::spawn(list())).collect();
    other.get("/v1/capabilities").await.expect(200);
    assert!(queued.iter().all(|reader| !reader.is_finished()));
    queued.iter().for_each(JoinHandle::abort);
    drop(unread);

    let one_more = world.creation(json!({"name": "one_more"}));
    let refusal = world.api.post("/v1/capabilities", &one_more).await;
    let problem = refusal.problem(413, "too_large");
    assert!(problem["detail"].as_str().unwrap().contains("128 MiB"));
    let smaller = json!({"capability": world.capability(json!({"name": "large"}))});
    world.api.act(&view, "patch", 1, smaller).await.expect(200);
    let larger = json!({"capability": large});
    let refusal = world.api.act(&view, "patch", 2, larger).await;
    refusal.problem(413, "too_large");
}

#[tokio::test]
async fn a_users_turns_are_limited_across_conversations_and_nodes() {
    let world = World::start().await;
    let second = world.env.serve("command").await;
    let nodes = [world.api.clone(), world.api.at(&second.url)];
    let limits = set_limits(&world.api, json!({"turns_per_user_minute": 3})).await;
    assert_eq!(limits["tokens_per_day"], Value::Null);

    let nameless = json!({"data": {"user_id": "u1", "text": "hola"}});
    let replies = join_all((0..8).map(|n| nodes[n % 2].post(MESSAGES, &nameless))).await;
    let (served, refused): (Vec<_>, Vec<_>) = replies.into_iter().partition(|it| it.status == 200);
    assert_eq!((served.len(), world.model.seen().len()), (3, 3));
    for reply in refused {
        reply.problem(429, "rate_limited");
    }
    world.api.say_as("c1", "u2", "hola").await.expect(200);

    let a_minute_passes = "UPDATE recent_turns
        SET began_at = ARRAY(SELECT at - interval '1 minute' FROM unnest(began_at) AS at)";
    world.db.execute(a_minute_passes).await;
    world.api.say("hola").await.expect(200);
    world.env.json(&["retention", "sweep"]).await;
    assert_eq!(world.db.count("recent_turns").await, 1);
}

#[tokio::test]
async fn a_days_tokens_are_limited_with_or_without_a_projector() {
    let world = World::on(Database::create().await, "command,query", &[]).await;
    let other = world.other_account().await;
    world.api.say("hola").await.expect(200);
    let usage = world.api.events_of("run.completed").await[0]["data"]["usage"].take();
    let one_turn =
        usage["input_tokens"].as_u64().unwrap() + usage["output_tokens"].as_u64().unwrap();
    set_limits(&world.api, json!({"tokens_per_day": one_turn + 1})).await;

    world.api.say("hola").await.expect(200);
    world.api.say("hola").await.problem(429, "rate_limited");
    other.say("hola").await.expect(200);

    let _projector = world.env.serve("projector").await;
    let settings = eventually("the views", async || {
        let (usage, settings) = (world.api.get("/v1/usage"), world.api.get("/v1/settings"));
        (usage.await.status == 200).then_some(settings.await.body)
    })
    .await;
    assert_eq!(settings["limits"]["tokens_per_day"], one_turn + 1);
    world.api.say("hola").await.problem(429, "rate_limited");
    set_limits(&world.api, json!({"tokens_per_day": 2 * one_turn + 1})).await;
    world.api.say("hola").await.expect(200);

    set_limits(&world.api, json!({})).await;
    world.api.say("hola").await.expect(200);
    let zero = json!({"limits": {"tokens_per_day": 0}});
    let refusal = world.api.put("/v1/settings", &zero).await;
    refusal.problem(400, "invalid_request");
}
