//! The event log under concurrency and faults.

use forgium_dev::Postgres;
use futures_util::future::join_all;
use serde_json::{Value, json};
use sqlx::Connection;

use crate::support::*;

const BLOCKED: &str =
    "pg_stat_activity WHERE datname = current_database() AND wait_event = 'advisory'";

async fn one_is_blocked(db: &Database) {
    eventually("a writer to wait for the log", async || {
        (db.count(BLOCKED).await == 1).then_some(())
    })
    .await;
}

#[tokio::test]
async fn two_writers_leave_no_gap_and_the_follower_misses_nothing() {
    let (world, _) = World::with_lookup(&[]).await;
    let second = world.env.serve("command,projector").await;
    let nodes = [world.api.clone(), world.api.at(&second.url)];
    let converse = async |n: usize| {
        for _ in 0..10 {
            nodes[n % 2]
                .say_as(&format!("c{n}"), "u1", "el email de Ana")
                .await
                .answered();
        }
    };
    join_all((0..20).map(converse)).await;

    assert_eq!(
        world.api.get("/v1/usage").await.expect(200)["total"]["calls"],
        200
    );
    assert_eq!(
        world
            .db
            .column("SELECT max(position) = count(*) FROM events")
            .await,
        ["t"]
    );
    assert_eq!(
        world.db.count("messages JOIN runs USING (position)").await,
        200
    );
}

#[tokio::test]
async fn nothing_is_acknowledged_before_its_commit_and_waiting_turns_share_one() {
    let world = World::start().await;
    let mut connection = world.db.connect().await;
    let mut holder = connection.begin().await.unwrap();
    sqlx::query("SELECT lock_log()")
        .execute(&mut *holder)
        .await
        .unwrap();

    let turns: Vec<_> = (0..30)
        .map(|n| tokio::spawn(Reply::to(world.api.message(&format!("c{n}"), "u1", "hola"))))
        .collect();
    world.model.has_seen(30).await;
    one_is_blocked(&world.db).await;
    assert!(turns.iter().all(|turn| !turn.is_finished()));

    holder.commit().await.unwrap();
    for turn in turns {
        turn.await.unwrap().expect(200);
    }
    assert!(
        world
            .db
            .count("(SELECT DISTINCT xmin::text FROM messages) AS commits")
            .await
            < 30
    );
}

#[tokio::test]
async fn a_connection_cut_during_the_commit_is_a_503_and_the_next_turn_works() {
    let world = World::start().await;
    let mut connection = world.db.connect().await;
    let mut holder = connection.begin().await.unwrap();
    sqlx::query("SELECT lock_log()")
        .execute(&mut *holder)
        .await
        .unwrap();
    let turn = tokio::spawn(Reply::to(world.api.message("c1", "u1", "hola")));
    one_is_blocked(&world.db).await;

    world
        .db
        .execute(&format!("SELECT pg_terminate_backend(pid) FROM {BLOCKED}"))
        .await;
    turn.await.unwrap().problem(503, "unavailable");
    holder.commit().await.unwrap();

    world.api.say("hola").await.expect(200);
    assert_eq!(world.api.events_of("run.completed").await.len(), 1);
}

#[tokio::test]
async fn acknowledged_writes_survive_a_crash_of_postgres_whatever_its_defaults() {
    let folder = tempfile::tempdir().unwrap();
    let mut postgres = Postgres::start(folder.path()).await.unwrap();
    let db = Database::create_in(&postgres).await;
    db.execute("ALTER ROLE postgres SET synchronous_commit = off")
        .await;
    let world = World::on(db, "command,query,projector", &[]).await;
    let view = world.publish(json!({})).await;
    let run_id = world.api.say("el email de Ana").await.answered()["run_id"].take();

    postgres.crash().await;
    world.api.say("hola").await.problem(503, "unavailable");
    world.api.get("/readyz").await.problem(503, "unavailable");
    world.api.get("/healthz").await.expect(200);
    postgres.restart().await.unwrap();

    let path = format!("/v1/runs/{}", run_id.as_str().unwrap());
    eventually("the run", async || {
        (world.api.get(&path).await.status == 200).then_some(())
    })
    .await;
    world.api.say("el email de Eva").await.answered();
    world
        .api
        .act(&view, "disable", 1, Value::Null)
        .await
        .expect(200);
}

#[tokio::test]
async fn a_follower_stops_loudly_at_an_event_that_it_cannot_read() {
    let world = World::start().await;
    let account = &world.account_id["acc_".len()..];
    let event = format!(
        "(now(), gen_random_uuid(), '{account}', null, null, 'forgium.future', 'system', '{{}}', null)"
    );
    world
        .db
        .execute(&format!("SELECT append_events(ARRAY[{event}::new_event])"))
        .await;

    assert_eq!(world.node.logged("forgium.future").await["level"], "ERROR");
    world.api.say("hola").await.expect(200);
    world.api.get("/v1/usage").await.problem(503, "unavailable");
    let health = world.api.get("/readyz").await.expect(200);
    assert_eq!(health["followers"]["activity"], "failing");
    assert!(
        health["detail"]
            .as_str()
            .unwrap()
            .contains("upgrade this node")
    );
    world.api.get("/v1/capabilities").await.expect(200);
}
