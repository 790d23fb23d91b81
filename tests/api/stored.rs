//! What an earlier version stored must open, whole, in this one.
//!
//! Each folder of `tests/fixtures` is a database and an audit export of one stored format, and is
//! never changed. To add the current format, run the first test with `NEW_FIXTURE=name`.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use forgium_core::event::Event;
use serde_json::{Value, json};
use tokio::process::Command;

use crate::audit::Auditor;
use crate::gaps::GAPS;
use crate::interactions::{confirmation, prepare, report, with_preparation};
use crate::support::*;
use crate::topics::{path_of, sorted};

const AUDIT_KEYS: &str = "/.well-known/forgium/audit/v1/jwks.json";
/// Their replies are kept in the fixture, and later versions may only add to them.
const READS: [&str; 5] = [
    "/v1/capabilities",
    "/v1/capability-credentials",
    "/v1/settings",
    "/v1/events?limit=1000",
    GAPS,
];
const NOTHING_EXPIRES: [(&str, &str); 2] = [
    ("FORGIUM_AUDIT_RETENTION", "200y"),
    ("FORGIUM_MESSAGE_RETENTION", "200y"),
];

async fn live_through_everything() -> World {
    let (world, view) = with_preparation(&[]).await;
    world.api.say_as("c0", "gone", "algo").await.expect(200);
    world.api.delete("/v1/subjects/gone").await.expect(204);
    world
        .env
        .json(&["retention", "sweep", "--audit-retention", "1ms"])
        .await;
    let usual = ["retention", "sweep", "--audit-retention", "90d"];
    world.env.json(&usual).await;
    eventually("the node to follow", async || {
        world.api.say_as("c0", "u0", "hola").await.expect(200);
        world.api.say_as("c0", "u0", "otra").await.expect(200);
        world.model.last().body.contains("hola").then_some(())
    })
    .await;

    prepare(&world, &confirmation(3)).await;
    report(
        &world.api,
        "c1",
        "u1",
        &prepare(&world, &confirmation(600)).await,
    )
    .await
    .expect(200);
    eventually("the expiry", async || {
        world.api.events_of("interaction.expired").await.pop()
    })
    .await;
    for (revision, (action, body)) in (1..).zip([
        ("patch", json!({"capability": world.capability(json!({}))})),
        ("disable", Value::Null),
        ("enable", Value::Null),
        ("test", json!({"arguments": {"name": "Ana"}})),
    ]) {
        world
            .api
            .act(&view, action, revision, body)
            .await
            .expect(200);
    }
    world
        .api
        .act(
            &world.publish(json!({"name": "deleted"})).await,
            "delete",
            1,
            Value::Null,
        )
        .await
        .expect(204);
    world
        .api
        .put(
            "/v1/capability-credentials/old",
            &json!({"auth_type": "api_key", "secret": "s"}),
        )
        .await
        .expect(200);
    world
        .api
        .delete("/v1/capability-credentials/old")
        .await
        .expect(204);
    world
        .env
        .json(&["key", "revoke", &world.key("chat").await.1])
        .await;
    world.show_text_in_gaps().await;
    serve_an_end_user(&world).await;
    world.api.say("el email de Iñaki").await.answered();
    world.api.say("¿y los propietarios?").await.expect(200);
    let dismissal = path_of(&sorted(&world).await[0]) + "/dismissal";
    world.api.put(&dismissal, &json!({})).await.expect(204);
    world.api.delete(&dismissal).await.expect(204);
    world
}

async fn serve_an_end_user(world: &World) {
    world
        .configure(json!({"transcripts": true, "handoff": true}))
        .await;
    let session = world.session(json!({"user_id": "u3"})).await;
    let handed_off = session.send(json!({"text": "un humano"})).await.expect(200);
    let feedback = format!(
        "/v1/runs/{}/feedback",
        handed_off["run_id"].as_str().unwrap()
    );
    session
        .post(&feedback, &json!({"rating": "down", "comment": "Lento"}))
        .await
        .expect(200);
    world
        .api
        .get("/v1/conversations/c1/messages?user_id=u3")
        .await
        .expect(200);
}

async fn save(world: &World, folder: &Path) {
    fs::create_dir(folder).unwrap();
    let mut replies = json!({});
    for path in READS {
        replies[path] = world.api.get(path).await.expect(200);
    }
    let mut dump = Command::new(Database::server().await.bin_dir().join("pg_dump"));
    let dump = dump
        .args(["--inserts", "--no-owner", &world.db.url])
        .output()
        .await
        .unwrap()
        .stdout;
    // Without comments and psql's own commands, any client can run it.
    let is_sql = |line: &&str| !line.is_empty() && !line.starts_with(['\\', '-']);
    let sql: String = str::from_utf8(&dump)
        .unwrap()
        .lines()
        .filter(is_sql)
        .flat_map(|line| [line, "\n"])
        .collect();
    for (name, contents) in [
        ("database.sql", sql),
        ("replies.json", format!("{replies}\n")),
        ("audit.jsonl", world.api.get("/v1/audit/export").await.text),
        ("jwks.json", world.api.get(AUDIT_KEYS).await.text),
    ] {
        fs::write(folder.join(name), contents).unwrap();
    }
}

#[tokio::test]
async fn a_new_fixture_would_hold_every_type_of_event() {
    let world = live_through_everything().await;
    let types: BTreeSet<String> = world
        .db
        .column("SELECT type FROM events")
        .await
        .into_iter()
        .collect();
    assert_eq!(
        types,
        Event::TYPES.iter().map(ToString::to_string).collect()
    );
    if let Ok(name) = std::env::var("NEW_FIXTURE") {
        save(&world, &project_file("tests/fixtures").join(name)).await;
    }
}

fn is_within(old: &Value, new: &Value) -> bool {
    match (old, new) {
        (Value::Object(old), _) => old
            .iter()
            .all(|(name, member)| is_within(member, &new[name])),
        (Value::Array(old), Value::Array(new)) => {
            old.len() == new.len() && old.iter().zip(new).all(|(a, b)| is_within(a, b))
        }
        _ => old == new,
    }
}

async fn open(fixture: &Path) {
    let file = |name: &str| fixture.join(name).to_str().unwrap().to_owned();
    let export = file("audit.jsonl");
    Environment::default()
        .json(&["audit", "verify", &export, "--jwks", &file("jwks.json")])
        .await;

    let db = Database::create().await;
    db.execute(&fs::read_to_string(file("database.sql")).unwrap())
        .await;
    let mut world = World::on(db, "command,query,projector", &NOTHING_EXPIRES).await;
    let accounts = world.env.json(&["account", "list"]).await;
    world.account_id = accounts["accounts"][0]["account_id"]
        .as_str()
        .unwrap()
        .to_owned();
    world.api = world.key("admin").await.0;
    world.env = world.env.with(&[("FORGIUM_AGENT_API_KEY", &world.api.key)]);

    let replies: Value = fs::read_to_string(file("replies.json"))
        .unwrap()
        .parse()
        .unwrap();
    for _as_restored_and_as_rebuilt in 0..2 {
        for (path, then) in replies.as_object().unwrap() {
            let mut now = world.api.get(path).await.expect(200);
            if now.get("next").is_some() {
                // The feed has gained the key that was just created.
                now["events"].as_array_mut().unwrap().pop();
                now["next"] = then["next"].clone();
            }
            assert!(is_within(then, &now), "{path}\n{then}\n{now}");
        }
        world.env.json(&["projections", "rebuild"]).await;
    }

    world.configure(json!({"transcripts": true})).await;
    let transcript = world
        .api
        .get("/v1/conversations/c1/messages?user_id=u1")
        .await
        .expect(200);
    let mut turns = transcript["messages"].as_array().unwrap().iter();
    let answered = turns.find(|it| it["text"] == "el email de Iñaki").unwrap();
    assert_eq!(answered["reply"], "Es contacto@acme.com.");

    let view = &replies["/v1/capabilities"]["capabilities"][0];
    let at_todays_host = json!({"capability": world.capability(json!({}))});
    world
        .api
        .act(view, "patch", &view["revision"], at_todays_host)
        .await
        .expect(200);
    world.api.say("el email de Eva").await.answered();
    assert!(world.host.has_been_told(TOKEN) && world.model.has_been_told("Iñaki"));
    let auditor = Auditor::of(&world);
    assert_eq!(
        auditor
            .verify(&[&auditor.export("now").await, "--extends", &export])
            .await
            .0,
        Some(0)
    );
}

#[tokio::test]
async fn every_stored_format_opens_and_carries_on() {
    let fixtures: Vec<_> = fs::read_dir(project_file("tests/fixtures"))
        .unwrap()
        .flatten()
        .collect();
    assert!(!fixtures.is_empty());
    for fixture in fixtures {
        open(&fixture.path()).await;
    }
}
