//! Nodes of two versions on one database.
//!
//! `make test-upgrade` names the last release's binary in `RELEASED_FORGIUM`. Without it, the old nodes
//! are of this version too, and the same steps are a rolling restart.

use serde_json::json;

use crate::audit::Auditor;
use crate::relay;
use crate::support::*;
use crate::views::views;

async fn is_ready(api: &Api) {
    eventually("/readyz", async || {
        (api.get("/readyz").await.status == 200).then_some(())
    })
    .await;
}

/// Whatever is written through any of the `writers` can be read through each of the `readers`.
async fn all_serve(writers: &[&Api], readers: &[&Api]) {
    for writer in writers {
        let answered = writer.say("el email de Ana").await.answered();
        let unresolved = writer.say_as("c2", "u2", "otra cosa").await.expect(200);
        writer.delete("/v1/subjects/u2").await.expect(204);
        let flags = json!({"feature_flags": [answered["run_id"]]});
        writer.put("/v1/settings", &flags).await.expect(200);
        for reader in readers {
            for turn in [&answered, &unresolved] {
                let run = format!("/v1/runs/{}", turn["run_id"].as_str().unwrap());
                reader.get(&run).await.expect(200);
            }
            let settings = reader.get("/v1/settings").await.expect(200);
            assert_eq!(settings["feature_flags"], flags["feature_flags"]);
        }
    }
}

#[tokio::test]
async fn a_rolling_upgrade_in_the_manuals_order_stops_nothing() {
    let released = std::env::var("RELEASED_FORGIUM").ok();
    let old = Environment::default().with_binary(released.as_deref().unwrap_or(BINARY));
    let (nats, _folder) = relay::broker().await;
    let settings = [
        ("FORGIUM_AUDIT_RETENTION", "365d"),
        ("FORGIUM_NATS_URL", &nats.url()),
    ];
    let mut world = World::from(old, Database::create().await, "command", &settings).await;
    world.publish(json!({})).await;
    let mut old_reader = world.env.serve("query,projector,relay").await;
    let (old_command, old_query) = (world.api.clone(), world.api.at(&old_reader.url));
    all_serve(&[&old_command], &[&old_query]).await;

    let new = world.env.with_binary(BINARY);
    let new_reader = new.serve("query,projector,relay").await;
    let new_query = world.api.at(&new_reader.url);
    if released.is_some() {
        let too_early = new_query.get("/readyz").await;
        assert!(too_early.text.contains("forgium migrate"), "{too_early:?}");
        all_serve(&[&old_command], &[&old_query]).await;
    }
    new.json(&["migrate"]).await;
    is_ready(&new_query).await;
    all_serve(&[&old_command], &[&old_query, &new_query]).await;
    old_reader.kill().await;

    let new_writer = new.serve("command").await;
    let new_command = world.api.at(&new_writer.url);
    all_serve(&[&old_command, &new_command], &[&new_query]).await;
    world.node.kill().await;
    all_serve(&[&new_command], &[&new_query]).await;

    world.env = new.with(&[("FORGIUM_AGENT_BASE_URL", &new_reader.url)]);
    world.api = new_query;
    let retention = world.env.json(&["retention", "show"]).await;
    assert_eq!(retention["audit"], "365d");
    let live = views(&world).await;
    world.env.json(&["projections", "rebuild"]).await;
    assert_eq!(views(&world).await, live);
    let auditor = Auditor::of(&world);
    let (code, _) = auditor.verify(&[&auditor.export("export").await]).await;
    assert_eq!(code, Some(0));
    relay::assert_relayed(&world, &nats).await;
}

#[tokio::test]
async fn a_node_that_is_older_or_newer_than_the_database_says_so() {
    let db = Database::create().await;
    let settings = [
        ("FORGIUM_DATABASE_URL", db.url.as_str()),
        ("FORGIUM_LISTEN", "127.0.0.1:0"),
    ];
    let early = Environment::default().with(&settings).serve("query").await;
    let probe = Api::new(&early.url, "no key");
    let not_ready = probe.get("/readyz").await;
    assert!(not_ready.text.contains("forgium migrate"), "{not_ready:?}");

    let world = World::on(db, "command", &[]).await;
    is_ready(&probe).await;
    let from_the_future = "INSERT INTO _sqlx_migrations VALUES (9999, '', now(), true, '', 0)";
    world.db.execute(from_the_future).await;
    assert_eq!(early.logged("upgrade this node").await["level"], "WARN");
    let ready = probe.get("/readyz").await.expect(200);
    assert!(ready["detail"].as_str().unwrap().contains("upgrade"));
    world.api.say("hola").await.expect(200);
    let restart = world.env.run(&["serve"]).await.exits(1);
    assert!(restart.stderr.contains("upgrade this node"), "{restart:?}");
}
