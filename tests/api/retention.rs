//! Retention and erasure.

use serde_json::json;

use crate::audit::Auditor;
use crate::gaps::GAPS;
use crate::support::*;
use crate::views::{busy_world, views};

/// Makes everything that has happened so far, and can expire, this much older.
async fn age(world: &World, days: u32) {
    let older = format!("SET at = at - interval '{days} days'");
    world
        .db
        .execute(&format!(
            "UPDATE events {older} WHERE seal IS NULL; UPDATE messages {older}"
        ))
        .await;
    world.env.json(&["projections", "rebuild"]).await;
}

#[tokio::test]
async fn text_expires_before_its_gap_and_is_hidden_before_the_sweep() {
    let world = World::start().await;
    world.show_text_in_gaps().await;
    world.api.say("MARKER").await.expect(200);
    age(&world, 31).await;

    let gap = world.api.get(GAPS).await.expect(200)["events"][0].take();
    assert!(
        gap["id"].is_string()
            && gap.get("message").is_none()
            && gap.get("conversation_id").is_none()
    );
    world.api.say("hola").await.expect(200);
    assert!(!world.model.last().body.contains("MARKER") && world.db.holds("MARKER").await);

    assert_eq!(
        world.env.json(&["retention", "sweep"]).await,
        json!({"accounts": 0, "events": 0, "messages": 1})
    );
    assert!(!world.db.holds("MARKER").await);
}

#[tokio::test]
async fn runs_expire_from_the_log_and_the_views_and_capability_history_stays() {
    let world = busy_world().await;
    let quiet = world.other_account().await;
    let old_run = world.api.events_of("run.completed").await[0]["data"]["run_id"]
        .as_str()
        .unwrap()
        .to_owned();
    age(&world, 91).await;
    let recent = world.api.say("reciente").await.expect(200);
    let served = async || {
        world
            .api
            .get(&format!("/v1/runs/{old_run}"))
            .await
            .problem(404, "not_found");
        let gaps = pluck(
            &world.api.get(GAPS).await.expect(200)["events"],
            "agent_run_id",
        );
        let usage = world.api.get("/v1/usage?from=2000-01-01").await.expect(200);
        json!([
            gaps,
            usage["total"]["calls"],
            world.api.events_of("run.completed").await.len()
        ])
    };
    assert_eq!(served().await, json!([[recent["run_id"]], 1, 1]));

    assert_eq!(
        world.env.json(&["retention", "sweep"]).await,
        json!({"accounts": 1, "events": 5, "messages": 4})
    );
    assert_eq!(world.env.json(&["retention", "sweep"]).await["accounts"], 0);

    assert_eq!(served().await, json!([[recent["run_id"]], 1, 1]));
    let live = views(&world).await;
    assert!(!world.db.holds(&old_run).await);
    assert_eq!(
        [
            world.db.count("runs").await,
            world.db.count("usage").await,
            world.db.count("pending_interactions").await
        ],
        [1, 1, 0]
    );
    assert_eq!(
        [
            world.api.events_of("retention.swept").await.len(),
            quiet.events_of("retention.swept").await.len()
        ],
        [1, 0]
    );
    world.env.json(&["projections", "rebuild"]).await;
    assert_eq!(views(&world).await, live);
    let auditor = Auditor::of(&world);
    let (code, report) = auditor.verify(&[&auditor.export("after").await]).await;
    assert_eq!(
        (code, &report["capabilities"][0]["revision"]),
        (Some(0), &json!(2))
    );
}

#[tokio::test]
async fn an_idempotency_key_outlasts_a_day_and_not_a_week() {
    let world = World::start().await;
    let create = world
        .api
        .request(reqwest::Method::POST, "/v1/capabilities")
        .header("idempotency-key", "k");
    Reply::to(create.json(&world.creation(json!({}))))
        .await
        .expect(201);
    for (older, kept) in [("25 hours", 1), ("6 days", 0)] {
        world
            .db
            .execute(&format!(
                "UPDATE idempotency_keys SET at = at - interval '{older}'"
            ))
            .await;
        world.env.json(&["retention", "sweep"]).await;
        assert_eq!(world.db.count("idempotency_keys").await, kept);
    }
}

#[tokio::test]
async fn one_damaged_account_does_not_keep_the_others_from_being_swept() {
    let world = World::start().await;
    let other = world.other_account().await;
    for api in [&world.api, &other] {
        api.say("hola").await.expect(200);
    }
    age(&world, 91).await;
    let damaged = &world.account_id["acc_".len()..];
    world
        .db
        .execute(&format!(
            "UPDATE account_heads SET checkpoint = '?' WHERE account_id = '{damaged}'"
        ))
        .await;
    world.env.run(&["retention", "sweep"]).await.exits(1);
    assert_eq!(other.events_of("retention.swept").await.len(), 1);
}

#[tokio::test]
async fn the_sweep_runs_by_itself() {
    let world = World::with(&[("FORGIUM_AUDIT_RETENTION", "1s")]).await;
    world.api.say("MARKER").await.expect(200);
    let remains = "(SELECT FROM events WHERE seal IS NULL UNION ALL SELECT FROM messages
                    UNION ALL SELECT FROM gaps) AS all_three";
    eventually("the sweep", async || {
        (world.db.count(remains).await == 0).then_some(())
    })
    .await;
}

#[tokio::test]
async fn a_process_without_the_setting_uses_the_stored_retention_and_changes_are_on_record() {
    let world = World::start().await;
    let longer = world.env.with(&[("FORGIUM_AUDIT_RETENTION", "365d")]);
    let _second = longer.serve("command").await;
    world.api.say("hola").await.expect(200);
    age(&world, 200).await;

    let swept = world.env.json(&["retention", "sweep"]).await;
    assert_eq!(swept, json!({"accounts": 0, "events": 0, "messages": 1}));
    assert_eq!(world.api.events_of("run.completed").await.len(), 1);

    longer.json(&["account", "list"]).await;
    let shown = world.env.json(&["retention", "show"]).await;
    assert_eq!([&shown["audit"], &shown["message"]], ["365d", "30d"]);
    let values = pluck(&shown["changes"], "value");
    assert_eq!(values, json!(["90d", "30d", "365d"]));
}

#[tokio::test]
async fn nothing_is_swept_while_the_retention_is_unknown() {
    let world = World::start().await;
    world.api.say("hola").await.expect(200);
    // This is a database that an earlier version kept under a longer retention.
    world.db.execute("DELETE FROM retention_changes").await;
    age(&world, 200).await;

    let run = world.env.run(&["retention", "sweep"]).await.exits(1);
    assert!(run.stderr.contains("FORGIUM_AUDIT_RETENTION"));
    assert_eq!(world.api.events_of("run.completed").await.len(), 1);
    assert_eq!(world.db.count("messages").await, 1);
}

#[tokio::test]
async fn one_node_sweeps_for_all_and_a_frozen_sweeper_is_replaced() {
    let world = World::start().await;
    let _others = [
        world.env.serve("command").await,
        world.env.serve("command").await,
    ];
    world.api.say("hola").await.expect(200);
    age(&world, 91).await;
    let left_by_a_frozen_sweeper = "UPDATE sweep_lease SET holder = gen_random_uuid(),
        held_until = now() + '1 second', finished_at = now() - interval '2 hours'";
    world.db.execute(left_by_a_frozen_sweeper).await;

    let finished = "sweep_lease WHERE holder IS NULL AND finished_at > now() - interval '1 hour'";
    eventually("the sweep", async || {
        (world.db.count(finished).await == 1).then_some(())
    })
    .await;
    assert_eq!(world.api.events_of("retention.swept").await.len(), 1);
    assert_eq!(world.db.count("messages").await, 0);
}

#[tokio::test]
async fn an_erased_user_leaves_no_words_even_from_a_turn_in_flight_on_another_node() {
    let (world, _) = World::with_lookup(&[]).await;
    let second = world.env.serve("command").await;
    world.show_text_in_gaps().await;
    world
        .api
        .say_as("MARKER-conversation", "ana/ñ@acme.com", "MARKER")
        .await
        .expect(200);
    world
        .api
        .say_as("c1", "u2", "de otra persona")
        .await
        .expect(200);
    let (slow, cue) = Line::json(json!({"name": "MARKER"})).on_cue();
    world.host.script([slow]);
    let in_flight = tokio::spawn(Reply::to(world.api.at(&second.url).message(
        "c2",
        "ana/ñ@acme.com",
        "el email de MARKER",
    )));
    world.host.has_seen(1).await;

    world
        .api
        .delete("/v1/subjects/ana%2F%C3%B1%40acme.com")
        .await
        .expect(204);
    cue.cancel();
    in_flight.await.unwrap().answered();

    world.env.json(&["projections", "rebuild"]).await;
    assert!(!world.db.holds("MARKER").await && !world.db.holds("ana/").await);
    assert_eq!(
        pluck(&world.api.get(GAPS).await.expect(200)["events"], "message"),
        json!(["de otra persona", null])
    );
    world
        .api
        .say_as("c2", "ana/ñ@acme.com", "de nuevo")
        .await
        .expect(200);
    assert!(world.db.holds("de nuevo").await);
}
