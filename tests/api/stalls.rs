//! A database that goes silent or refuses writes, and a process that freezes.

use nix::sys::signal::Signal;
use serde_json::Value;
use sqlx::{Connection, Executor};

use crate::support::*;

async fn readiness_becomes(api: &Api, status: u16) -> Value {
    eventually("/readyz to change", async || {
        let reply = api.get("/readyz").await;
        (reply.status == status).then_some(reply.body)
    })
    .await
}

async fn node_behind(wire: &Wire, world: &World, roles: &str) -> Node {
    let env = world
        .env
        .with(&[("FORGIUM_DATABASE_URL", &wire.database_url)]);
    env.serve(roles).await
}

#[tokio::test]
async fn a_node_that_freezes_as_it_commits_a_change_holds_up_no_other_account() {
    let world = World::start().await;
    let other = world.other_account().await;
    let wire = Wire::to(&world.db.url).await;
    let node = node_behind(&wire, &world, "command").await;
    let api = world.api.at(&node.url);
    let log_lock = "pg_locks WHERE locktype = 'advisory'
                    AND database = (SELECT oid FROM pg_database WHERE datname = current_database())";

    let erasure = api.request(reqwest::Method::DELETE, "/v1/subjects/u1");
    tokio::select! {
        biased;
        () = wire.silence_after(b"append_staged_change") => {}
        reply = Reply::to(erasure) => panic!("{reply:?}"),
    }
    eventually("the commit", async || {
        world.api.events_of("subject.erased").await.pop()
    })
    .await;
    other.say("hola").await.expect(200);
    assert_eq!(world.db.count(log_lock).await, 0);
}

#[tokio::test]
async fn a_projector_that_freezes_with_the_checkpoint_is_replaced() {
    let world = World::on(Database::create().await, "command,query", &[]).await;
    let wire = Wire::to(&world.db.url).await;
    let frozen = node_behind(&wire, &world, "projector").await;
    let turn = async { world.api.say("hola").await.expect(200) };
    let ((), turn) = tokio::join!(biased; wire.silence_after(b"INSERT INTO runs"), turn);
    frozen.signal(Signal::SIGSTOP);

    let _second = world.env.serve("projector").await;
    let run = format!("/v1/runs/{}", turn["run_id"].as_str().unwrap());
    eventually("the run", async || {
        (world.api.get(&run).await.status == 200).then_some(())
    })
    .await;
}

#[tokio::test]
async fn a_follower_that_gets_nothing_done_is_not_ready() {
    let world = World::on(Database::create().await, "command", &[]).await;
    let projector = world.env.serve("projector").await;
    let probe = world.api.at(&projector.url);
    readiness_becomes(&probe, 200).await;

    let mut connection = world.db.connect().await;
    let mut holder = connection.begin().await.unwrap();
    let hold = "SELECT FROM checkpoints FOR UPDATE";
    holder.execute(hold).await.unwrap();
    world.api.say("hola").await.expect(200);
    let problem = readiness_becomes(&probe, 503).await;
    assert!(problem["detail"].as_str().unwrap().contains("is stuck"));

    holder.commit().await.unwrap();
    readiness_becomes(&probe, 200).await;
}

#[tokio::test]
async fn a_read_only_database_is_not_ready_and_no_model_is_paid() {
    let (world, _) = World::with_lookup(&[]).await;
    let name = world.db.url.rsplit_once('/').unwrap().1;
    let setting = "default_transaction_read_only";
    let mut admin = world.db.connect().await;
    let make_read_only = format!(
        "ALTER DATABASE {name} SET {setting} = on; COMMIT;
         SELECT pg_terminate_backend(pid, 60000) FROM pg_stat_activity
         WHERE datname = '{name}' AND application_name = 'forgium'"
    );
    world.db.execute(&make_read_only).await;

    let say = async || world.api.say("el email de Ana").await;
    for _ in 0..3 {
        say().await.problem(503, "unavailable");
    }
    assert!(world.model.seen().is_empty());
    eventually("the reason", async || {
        let reply = world.api.get("/readyz").await;
        assert_eq!(reply.status, 503);
        reply.text.contains("refuses writes").then_some(())
    })
    .await;

    let reset = sqlx::AssertSqlSafe(format!("ALTER DATABASE {name} RESET {setting}"));
    admin.execute(reset).await.unwrap();
    readiness_becomes(&world.api, 200).await;
    eventually("a turn", async || (say().await.status == 200).then_some(())).await;
}

#[tokio::test]
async fn on_a_full_disk_only_the_turn_that_finds_out_pays_for_a_model() {
    let world = World::start().await;
    let fill = "
        CREATE FUNCTION no_room() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN RAISE disk_full; END $$;
        CREATE TRIGGER no_room BEFORE INSERT ON messages FOR EACH ROW EXECUTE FUNCTION no_room()";
    world.db.execute(fill).await;
    for _ in 0..3 {
        world.api.say("hola").await.problem(503, "unavailable");
    }
    assert_eq!(world.model.seen().len(), 1);
    world.api.get("/readyz").await.problem(503, "unavailable");

    world.db.execute("DROP TRIGGER no_room ON messages").await;
    world.api.say("hola").await.expect(200);
    world.api.get("/readyz").await.expect(200);
    assert_eq!(world.db.count("messages").await, 1);
}
