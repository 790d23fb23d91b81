//! The read models: as separate services, rebuilt, restored, and added up.

use std::process::Stdio;

use forgium_dev::Postgres;
use forgium_projections::Group;
use serde_json::{Value, json};
use tokio::process::Command;
use tokio_util::sync::CancellationToken;

use crate::gaps::GAPS;
use crate::interactions::{confirmation, prepare, with_preparation};
use crate::support::*;

/// Every row of every view, once they have caught up.
pub async fn views(world: &World) -> Vec<String> {
    eventually("the views", async || {
        (world.api.get("/v1/usage").await.status == 200).then_some(())
    })
    .await;
    let tables: Vec<_> = Group::ALL
        .iter()
        .flat_map(|group| group.tables())
        .map(|table| table.name)
        .collect();
    world.db.contents(&tables).await
}

/// Something in every view.
pub async fn busy_world() -> World {
    let (world, view) = with_preparation(&[]).await;
    prepare(&world, &confirmation(600)).await;
    world
        .api
        .act(
            &view,
            "patch",
            1,
            json!({"capability": world.capability(json!({}))}),
        )
        .await
        .expect(200);
    world.show_text_in_gaps().await;
    for text in ["el email de Ana", "otra cosa", "el email de Eva"] {
        world.api.say(text).await.expect(200);
    }
    world
}

#[tokio::test]
async fn each_role_runs_alone_and_chat_needs_only_the_command_role() {
    let world = World::on(Database::create().await, "command", &[]).await;
    let view = world.publish(json!({})).await;
    world.api.say("el email de Ana").await.answered();
    world.api.say("otra cosa").await.expect(200);
    world.api.get("/v1/events").await.problem(404, "not_found");
    world
        .api
        .get("/.well-known/forgium/capability-context/v1/jwks.json")
        .await
        .expect(200);

    let keyless = world
        .env
        .with(&[("FORGIUM_MASTER_KEY", ""), ("FORGIUM_MODEL", "")]);
    let query = keyless
        .with(&[("FORGIUM_DATABASE_URL", &world.db.read_only_url().await)])
        .serve("query")
        .await;
    let reader = world.api.at(&query.url);
    reader
        .get("/v1/capabilities")
        .await
        .problem(503, "unavailable");
    reader.say("hola").await.problem(404, "not_found");

    let _projectors = [
        keyless.serve("projector").await,
        keyless.serve("projector").await,
    ];
    for round in 1..=10 {
        let action = if round % 2 == 1 { "disable" } else { "enable" };
        let written = world
            .api
            .act(&view, action, round, Value::Null)
            .await
            .expect(200);
        assert_eq!(
            reader.get("/v1/capabilities").await.expect(200)["capabilities"][0],
            written
        );
        let turn = world.api.say("otra cosa").await.expect(200);
        assert_eq!(
            reader.get(GAPS).await.expect(200)["events"][0]["agent_run_id"],
            turn["run_id"]
        );
    }
    world.env.json(&["projections", "rebuild"]).await;
    assert_eq!(
        reader.get(GAPS).await.expect(200)["events"]
            .as_array()
            .unwrap()
            .len(),
        11
    );
    assert_eq!(
        pluck(
            &world.env.json(&["projections", "status"]).await["followers"],
            "lag"
        )[1],
        0
    );
}

#[tokio::test]
async fn a_rebuild_repairs_the_views_while_they_keep_answering() {
    let world = busy_world().await;
    let live = views(&world).await;
    world
        .db
        .execute("UPDATE capability_revisions SET name = 'wrong'; DELETE FROM usage")
        .await;
    world.env.json(&["projections", "rebuild"]).await;
    assert_eq!(views(&world).await, live);

    let rebuilt = CancellationToken::new();
    let traffic = async {
        for n in (0..).take_while(|_| !rebuilt.is_cancelled()) {
            let turn = world
                .api
                .say_as(&format!("c{n}"), "u2", "otra cosa")
                .await
                .expect(200);
            let newest = world.api.get(GAPS).await.expect(200)["events"][0].take();
            assert_eq!(newest["agent_run_id"], turn["run_id"]);
        }
    };
    let rebuilds = async {
        for _ in 0..3 {
            world.env.json(&["projections", "rebuild"]).await;
        }
        rebuilt.cancel();
    };
    tokio::join!(traffic, rebuilds);
    let runs = world.api.events_of("run.completed").await.len();
    assert_eq!(
        world.api.get("/v1/usage").await.expect(200)["total"]["calls"],
        runs
    );
}

#[tokio::test]
async fn a_rebuild_waits_for_a_backup_without_holding_up_readers() {
    let (world, _) = World::with_lookup(&[]).await;
    let mut backup = world.db.connect().await;
    let share_lock = "BEGIN; LOCK TABLE capability_revisions IN ACCESS SHARE MODE";
    sqlx::raw_sql(share_lock)
        .execute(&mut backup)
        .await
        .unwrap();
    let mut rebuild = world.env.command(&["projections", "rebuild"]);
    let mut rebuild = rebuild
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    let waiting = "pg_locks WHERE NOT granted AND relation = 'capability_revisions'::regclass";
    eventually("the swap", async || {
        (world.db.count(waiting).await > 0).then_some(())
    })
    .await;

    world.api.get("/v1/capabilities").await.expect(200);
    assert!(rebuild.try_wait().unwrap().is_none());
    drop(backup);
    assert!(rebuild.wait().await.unwrap().success());
}

#[tokio::test]
async fn a_dropped_view_comes_back_by_itself() {
    let world = busy_world().await;
    let before = views(&world).await;
    world.db.execute("DROP TABLE gaps, credentials").await;
    let _restarted = world.env.serve("projector").await;
    for path in [GAPS, "/v1/capability-credentials"] {
        eventually("the view", async || {
            (world.api.get(path).await.status == 200).then_some(())
        })
        .await;
    }
    assert_eq!(views(&world).await, before);
}

#[tokio::test]
async fn a_dump_restored_into_another_cluster_rebuilds_to_the_same_views_and_carries_on() {
    let mut world = busy_world().await;
    let live = views(&world).await;
    let folder = tempfile::tempdir().unwrap();
    let cluster = Postgres::start(folder.path()).await.unwrap();
    let (copy, dump) = (
        Database::create_in(&cluster).await,
        folder.path().join("dump"),
    );
    for (program, option, url) in [
        ("pg_dump", "--file", &world.db.url),
        ("pg_restore", "--exit-on-error", &copy.url),
    ] {
        let mut command = Command::new(cluster.bin_dir().join(program));
        assert!(
            command
                .args(["--format=custom", "--dbname", url, option])
                .arg(&dump)
                .status()
                .await
                .unwrap()
                .success()
        );
    }
    world.env = world.env.with(&[("FORGIUM_DATABASE_URL", &copy.url)]);
    world.node = world.env.serve("command,query,projector").await;
    (world.api, world.db) = (world.api.at(&world.node.url), copy);

    world.env.json(&["projections", "rebuild"]).await;
    assert_eq!(views(&world).await, live);
    world.api.say("el email de Leo").await.answered();
    assert!(world.model.last().body.contains("email de Eva"));
    assert_eq!(
        world.api.get("/v1/usage").await.expect(200)["total"]["calls"],
        5
    );
}

#[tokio::test]
async fn usage_shows_that_a_revision_made_things_worse() {
    let (world, view) = World::with_lookup(&[]).await;
    world.api.say("el email de Ana").await.answered();
    world.api.say("otra cosa").await.expect(200);
    let stricter =
        world.capability(json!({"output_schema": object(json!({"name": text(1)}), &[])}));
    world
        .api
        .act(&view, "patch", 1, json!({"capability": stricter}))
        .await
        .expect(200);
    for _ in 0..2 {
        world
            .api
            .say("el email de Ana")
            .await
            .execution_failed("response_invalid");
    }

    let report = world
        .api
        .get(&format!(
            "/v1/usage?capability_id={}",
            view["id"].as_str().unwrap()
        ))
        .await
        .expect(200);
    let rows = &report["usage"];
    assert_eq!(pluck(rows, "revision"), json!([1, 2]));
    assert_eq!(
        pluck(rows, "outcomes"),
        json!([{"answered": 1}, {"failed": 2}])
    );
    assert_eq!(
        pluck(rows, "failure_reasons"),
        json!([{}, {"response_invalid": 2}])
    );
    assert_eq!(
        report["total"]["tokens"],
        json!({"input": 400, "output": 40})
    );
    assert!(rows[0]["capability"] == "lookup_person" && rows[0]["latency_ms"]["p99"].is_u64());
    assert_eq!(
        world.api.get("/v1/usage").await.expect(200)["total"]["calls"],
        4
    );
    assert_eq!(
        world.api.get("/v1/usage?to=2020-01-01").await.expect(200)["usage"],
        json!([])
    );
}
