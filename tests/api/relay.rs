//! Events on NATS, read by the sample consumer, which is not our client.

use std::time::Duration;

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use forgium_dev::{Nats, Server, free_port};
use nkeys::KeyPair;
use serde_json::{Value, json};
use tempfile::TempDir;
use tokio::process::Command;

use crate::support::*;

pub async fn broker() -> (Nats, TempDir) {
    let folder = tempfile::tempdir().unwrap();
    (
        Nats::start(folder.path())
            .await
            .unwrap()
            .expect("`make test` installs nats-server"),
        folder,
    )
}

async fn configured_broker(folder: &TempDir, config: &Value) -> Server {
    let file = folder.path().join("nats.conf");
    std::fs::write(&file, format!("{config:#}")).unwrap();
    let mut command = Server::command("nats-server");
    let path = std::env::var_os("PATH").unwrap();
    command.env("PATH", path).arg("-c").arg(file);
    let server = Server::spawn(command, &folder.path().join("nats.log")).await;
    server.unwrap().ready("Server is ready").await.unwrap()
}

pub async fn stream(nats: &Nats) -> async_nats::jetstream::stream::Stream {
    let client = async_nats::connect(nats.url()).await.unwrap();
    async_nats::jetstream::new(client)
        .get_stream("FORGIUM")
        .await
        .unwrap()
}

pub async fn has_caught_up(world: &World) {
    let behind =
        "checkpoints WHERE follower = 'relay' AND position < (SELECT max(position) FROM events)";
    eventually("the relay", async || {
        (world.db.count(behind).await == 0).then_some(())
    })
    .await;
}

/// Waits for the relay, and expects the stream to hold the account's feed: each event once, in order.
pub async fn assert_relayed(world: &World, nats: &Nats) {
    has_caught_up(world).await;
    let mut consumer = Command::new(python());
    consumer
        .arg(project_file("tests/hosts/analytics_consumer.py"))
        .args([&nats.url(), &world.account_id, "--drain"]);
    let output = consumer.output().await.unwrap();
    assert!(
        output.status.success(),
        "{}",
        String::from_utf8_lossy(&output.stderr)
    );
    let lines = String::from_utf8(output.stdout).unwrap();
    let received: Vec<Value> = lines
        .lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect();
    assert_eq!(received, world.api.events().await);
    // So that the next check reads from the beginning again.
    stream(nats)
        .await
        .delete_consumer(&world.account_id)
        .await
        .unwrap();
    assert_eq!(
        stream(nats).await.cached_info().state.messages as usize,
        world.db.count("events").await
    );
}

#[tokio::test]
async fn every_event_is_published_under_its_account_and_type() {
    let (nats, _folder) = broker().await;
    let (world, _) = World::with_lookup(&[("FORGIUM_NATS_URL", &nats.url())]).await;
    world.other_account().await.say("hola").await.expect(200);
    world.api.say("el email de Ana").await.answered();
    assert_relayed(&world, &nats).await;

    let subject = format!("forgium.{}.run.completed", world.account_id);
    let message = stream(&nats)
        .await
        .get_last_raw_message_by_subject(&subject)
        .await
        .unwrap();
    let event: Value = serde_json::from_slice(&message.payload).unwrap();
    assert_eq!(
        event["id"],
        message.headers.get("Nats-Msg-Id").unwrap().as_str()
    );
}

#[tokio::test]
async fn nothing_is_lost_across_an_outage_or_repeated_after_a_crash() {
    let (mut nats, _folder) = broker().await;
    let (world, _) = World::with_lookup(&[("FORGIUM_NATS_URL", &nats.url())]).await;
    let mut second = world.env.serve("relay").await;
    let alone = world.api.at(&second.url);
    eventually("the relay", async || {
        (alone.get("/readyz").await.status == 200).then_some(())
    })
    .await;

    nats.stop().await;
    for _ in 0..5 {
        world.api.say("el email de Ana").await.answered();
    }
    eventually("the outage", async || {
        (alone.get("/readyz").await.status == 503).then_some(())
    })
    .await;
    world.api.get("/readyz").await.expect(200);
    nats.restart().await.unwrap();
    assert_relayed(&world, &nats).await;

    // The state that a crash between publishing and saving the checkpoint leaves.
    second.kill().await;
    world
        .db
        .execute("UPDATE checkpoints SET position = 2 WHERE follower = 'relay'")
        .await;
    world.api.say("el email de Eva").await.answered();
    assert_relayed(&world, &nats).await;
}

#[tokio::test]
async fn the_streams_age_limit_follows_the_retention() {
    let (nats, _folder) = broker().await;
    let world = World::with(&[("FORGIUM_NATS_URL", &nats.url())]).await;
    assert_relayed(&world, &nats).await;
    let max_age = async || stream(&nats).await.cached_info().config.max_age;
    assert_eq!(max_age().await, Duration::from_secs(90 * 24 * 60 * 60));

    let _shorter = world
        .env
        .with(&[("FORGIUM_AUDIT_RETENTION", "30s")])
        .serve("relay")
        .await;
    eventually("the new limit", async || {
        (max_age().await == Duration::from_secs(30)).then_some(())
    })
    .await;

    let without_the_setting = world.env.serve("relay").await;
    let probe = world.api.at(&without_the_setting.url);
    eventually("the third relay", async || {
        (probe.get("/readyz").await.status == 200).then_some(())
    })
    .await;
    assert_eq!(max_age().await, Duration::from_secs(30));
}

#[tokio::test]
async fn the_relay_goes_straight_on_after_a_restore() {
    let (nats, _folder) = broker().await;
    let url = nats.url();
    let world = World::on(Database::create().await, "command", &[]).await;
    let env = world.env.with(&[("FORGIUM_NATS_URL", &url)]);
    let mut relay = env.serve("relay").await;
    world.api.say("hola").await.expect(200);
    has_caught_up(&world).await;
    relay.kill().await;

    // The backup lacks the last turn, and its checkpoint is older still.
    let restore = "DELETE FROM events WHERE seal IS NULL; DELETE FROM messages;
                   UPDATE checkpoints SET position = 1 WHERE follower = 'relay'";
    world.db.execute(restore).await;
    world.api.say("otra").await.expect(200);
    let _relay = env.serve("relay").await;
    has_caught_up(&world).await;
    let relayed = stream(&nats).await.cached_info().state.messages as usize;
    assert_eq!(relayed, world.db.count("events").await + 1);
}

#[tokio::test]
async fn an_encoded_password_and_an_account_that_demands_a_size_limit_work() {
    const PASSWORD: &str = "p@ss/w:rd";
    let (folder, port) = (tempfile::tempdir().unwrap(), free_port().unwrap());
    let config = json!({
        "listen": format!("127.0.0.1:{port}"),
        "jetstream": {"store_dir": folder.path()},
        "accounts": {"ACME": {
            "jetstream": {"max_bytes_required": true, "max_file": 8 << 20},
            "users": [{"user": "forgium", "password": PASSWORD}],
        }},
    });
    let _broker = configured_broker(&folder, &config).await;

    let url = format!("nats://forgium:p%40ss%2Fw%3Ard@127.0.0.1:{port}");
    let world = World::with(&[("FORGIUM_NATS_URL", &url)]).await;
    has_caught_up(&world).await;

    let login =
        async_nats::ConnectOptions::with_user_and_password("forgium".into(), PASSWORD.into());
    let client = login.connect(format!("127.0.0.1:{port}")).await.unwrap();
    let jetstream = async_nats::jetstream::new(client);
    let longer = ["migrate", "--audit-retention", "100d"];
    world.env.json(&longer).await;
    let config = eventually("the new age", async || {
        let stream = jetstream.get_stream("FORGIUM").await.unwrap();
        let config = stream.cached_info().config.clone();
        (config.max_age.as_secs() == 100 * 24 * 60 * 60).then_some(config)
    })
    .await;
    assert_eq!(config.max_bytes, 4 << 20);
}

/// What `nsc` would issue.
fn nats_jwt(issuer: &KeyPair, subject: &KeyPair, nats: Value) -> String {
    let encode = |part: Value| URL_SAFE_NO_PAD.encode(part.to_string());
    let header = encode(json!({"typ": "JWT", "alg": "ed25519-nkey"}));
    let nats = with(nats, json!({"version": 2}));
    let claims =
        encode(json!({"iss": issuer.public_key(), "sub": subject.public_key(), "nats": nats}));
    let signature = issuer
        .sign(format!("{header}.{claims}").as_bytes())
        .unwrap();
    format!("{header}.{claims}.{}", URL_SAFE_NO_PAD.encode(signature))
}

#[tokio::test]
async fn the_relay_logs_in_with_a_creds_file() {
    let (folder, port) = (tempfile::tempdir().unwrap(), free_port().unwrap());
    let (operator, user) = (KeyPair::new_operator(), KeyPair::new_user());
    let (system, account) = (KeyPair::new_account(), KeyPair::new_account());
    let unlimited = json!({"subs": -1, "data": -1, "payload": -1});
    let more = json!({"conn": -1, "disk_storage": -1, "streams": -1});
    let tenant = json!({"type": "account", "limits": with(unlimited.clone(), more)});
    let config = json!({
        "listen": format!("127.0.0.1:{port}"),
        "jetstream": {"store_dir": folder.path()},
        "operator": nats_jwt(&operator, &operator, json!({"type": "operator"})),
        "system_account": system.public_key(),
        "resolver": "MEMORY",
        "resolver_preload": {
            system.public_key(): nats_jwt(&operator, &system, json!({"type": "account"})),
            account.public_key(): nats_jwt(&operator, &account, tenant),
        },
    });
    let _broker = configured_broker(&folder, &config).await;

    let jwt = nats_jwt(&account, &user, with(unlimited, json!({"type": "user"})));
    let block = |name, text| format!("-----BEGIN {name}-----\n{text}\n------END {name}------\n");
    let creds = block("NATS USER JWT", jwt) + &block("USER NKEY SEED", user.seed().unwrap());
    let file = folder.path().join("relay.creds");
    std::fs::write(&file, creds).unwrap();
    let settings = [
        ("FORGIUM_NATS_URL", &*format!("nats://127.0.0.1:{port}")),
        ("FORGIUM_NATS_CREDS", file.to_str().unwrap()),
    ];
    has_caught_up(&World::with(&settings).await).await;
}
