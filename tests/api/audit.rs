//! What auditors get: history, the catalogue at any moment, the feed, and the signed export.

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::support::*;

/// A capability that was published, revised and disabled, and its view after each.
async fn with_history() -> (World, [Value; 3]) {
    let (world, first) = World::with_lookup(&[]).await;
    let revised =
        json!({"capability": world.capability(json!({"description": "Second wording."}))});
    let second = world.api.act(&first, "patch", 1, revised).await.expect(200);
    let third = world
        .api
        .act(&first, "disable", 2, Value::Null)
        .await
        .expect(200);
    (world, [first, second, third])
}

pub struct Auditor<'a> {
    world: &'a World,
    folder: TempDir,
}

impl<'a> Auditor<'a> {
    pub fn of(world: &'a World) -> Self {
        let folder = tempfile::tempdir().unwrap();
        Self { world, folder }
    }

    pub async fn export(&self, name: &str) -> String {
        let path = self.folder.path().join(name).to_str().unwrap().to_owned();
        self.world
            .env
            .json(&["audit", "export", "--out", &path])
            .await;
        path
    }

    /// The exit status and the report. It runs with no database and no server.
    pub async fn verify(&self, arguments: &[&str]) -> (Option<i32>, Value) {
        let jwks = self.folder.path().join("jwks.json");
        std::fs::write(
            &jwks,
            self.world
                .api
                .get("/.well-known/forgium/audit/v1/jwks.json")
                .await
                .text,
        )
        .unwrap();
        let command = [
            &[
                "audit",
                "verify",
                "--json",
                "--jwks",
                jwks.to_str().unwrap(),
            ],
            arguments,
        ]
        .concat();
        let run = Environment::default().run(&command).await;
        (run.code, serde_json::from_str(&run.stdout).unwrap())
    }
}

#[tokio::test]
async fn history_says_who_changed_what_and_when() {
    let (world, views) = with_history().await;
    let path = format!("/v1/capabilities/{}", views[0]["id"].as_str().unwrap());
    let (other_admin, key_id) = world.key("admin").await;
    other_admin
        .act(&views[0], "delete", 3, Value::Null)
        .await
        .expect(204);

    let history = world.api.get(&format!("{path}/history")).await.expect(200);
    let events = &history["events"];
    let types = ["published", "revised", "disabled", "deleted"]
        .map(|kind| format!("forgium.capability.{kind}"));
    assert_eq!(pluck(events, "type"), json!(types));
    assert!(events[3]["actor"] == key_id && events[0]["actor"] != key_id);
    assert_eq!(
        events[1]["changes"],
        json!([{"op": "replace", "path": "/capability/description", "value": "Second wording."}])
    );

    let mut replayed = json!({});
    for (event, view) in events.as_array().unwrap().iter().zip(&views) {
        let changes: json_patch::Patch = serde_json::from_value(event["changes"].clone()).unwrap();
        json_patch::patch(&mut replayed, &changes).unwrap();
        assert_eq!(
            (&with(view.clone(), replayed.clone()), &event["at"]),
            (view, &view["updated_at"])
        );
        assert_eq!(
            &world
                .api
                .get(&format!("{path}/revisions/{}", view["revision"]))
                .await
                .expect(200),
            view
        );
    }
    let page = world
        .api
        .get(&format!("{path}/history?after=1&limit=2"))
        .await
        .expect(200);
    assert_eq!(
        page,
        json!({"events": [events[1], events[2]], "has_more": true})
    );
}

#[tokio::test]
async fn changes_come_newest_first_with_names_and_without_definitions_or_runs() {
    let (world, [view, ..]) = with_history().await;
    let renamed = json!({"capability": world.capability(json!({"name": "renamed"}))});
    world.api.act(&view, "patch", 3, renamed).await.expect(200);
    let deleted = world.api.act(&view, "delete", 4, Value::Null).await;
    deleted.expect(204);
    world.api.say("hola").await.expect(200);
    let page = async |query: &str| world.api.get(&format!("/v1/audit/changes?{query}")).await;

    let newest = page("limit=3").await.expect(200);
    let events = &newest["events"];
    assert_eq!(newest["has_more"], true);
    assert_eq!(pluck(events, "version"), json!([8, 7, 6]));
    let names = json!(["renamed", "renamed", view["name"]]);
    assert_eq!(pluck(events, "capability_name"), names);
    assert_eq!(events[1]["type"], "forgium.capability.revised");
    let data = json!({"capability_id": view["id"], "revision": 4, "domain": view["domain"]});
    assert_eq!(events[1]["data"], data);
    assert_eq!(events[1]["changed"], json!(["name", "description"]));
    assert_eq!(events[1]["capability_url"], view["capability"]["url"]);

    let oldest = page("before=4&limit=3").await.expect(200);
    assert_eq!(oldest["has_more"], false);
    assert_eq!(pluck(&oldest["events"], "version"), json!([3, 2, 1]));
    assert_eq!(oldest["events"][2]["actor"], "operator");
    page("before=last").await.problem(400, "invalid_request");
}

#[tokio::test]
async fn the_catalogue_can_be_read_as_of_any_moment() {
    let (world, views) = with_history().await;
    world.publish(json!({"name": "later"})).await;
    let as_of = async |time: &str| {
        world
            .api
            .get(&format!("/v1/capabilities?as_of={time}"))
            .await
    };
    for view in &views {
        assert_eq!(
            as_of(view["updated_at"].as_str().unwrap())
                .await
                .expect(200),
            json!({"capabilities": [view]})
        );
    }
    assert_eq!(
        as_of("2020-01-01T00:00:00-03:00").await.expect(200),
        json!({"capabilities": []})
    );
    as_of("yesterday").await.problem(400, "invalid_request");
}

#[tokio::test]
async fn the_feed_is_the_accounts_cloud_events_in_order_and_can_be_resumed() {
    let (world, _) = World::with_lookup(&[]).await;
    let first = world.api.get("/v1/events?limit=3").await.expect(200);
    assert_eq!(
        pluck(&first["events"], "type"),
        json!([
            "forgium.account.created",
            "forgium.key.created",
            "forgium.credential.stored"
        ])
    );
    let event = &first["events"][0];
    assert_eq!(
        json!([first["has_more"], event["specversion"], event["actor"]]),
        json!([true, "1.0", "operator"])
    );
    assert_eq!(
        event["source"],
        format!("/forgium/accounts/{}", world.account_id)
    );

    let after = async |page: &Value| {
        world
            .api
            .get(&format!(
                "/v1/events?after={}",
                page["next"].as_str().unwrap()
            ))
            .await
            .expect(200)
    };
    let end = after(&after(&first).await).await;
    assert_eq!(json!([end["events"], end["has_more"]]), json!([[], false]));
    world.api.say("hola").await.expect(200);
    assert_eq!(
        pluck(&after(&end).await["events"], "type"),
        json!(["forgium.run.completed"])
    );
}

#[tokio::test]
async fn a_page_of_large_events_ends_early() {
    let world = World::start().await;
    let rules = vec!["ñ".repeat(2_000); 50];
    for number in 0..25 {
        world
            .publish(json!({"name": format!("large_{number}"), "business_rules": rules}))
            .await;
    }
    assert_eq!(
        world.api.get("/v1/events").await.expect(200)["has_more"],
        true
    );
    assert_eq!(world.api.events_of("capability.published").await.len(), 25);
}

#[tokio::test]
async fn an_export_verifies_offline_and_replays_to_the_live_catalogue() {
    let (world, _) = with_history().await;
    let auditor = Auditor::of(&world);
    let earlier = auditor.export("earlier").await;
    world
        .env
        .json(&["signing-key", "rotate", "--audit", "--after", "0s"])
        .await;
    let restarted = world.env.serve("command").await;
    world
        .api
        .at(&restarted.url)
        .post(
            "/v1/capabilities",
            &world.creation(json!({"name": "later"})),
        )
        .await
        .expect(201);
    world
        .db
        .execute("UPDATE public_keys SET signs_from = signs_from - interval '1 year'")
        .await;
    let later = auditor.export("later").await;

    let (code, report) = auditor.verify(&[&later, "--extends", &earlier]).await;
    assert_eq!(
        (code, &report["capabilities"]),
        (
            Some(0),
            &world.api.get("/v1/capabilities").await.body["capabilities"]
        )
    );
    assert_eq!(
        auditor.verify(&[&earlier, "--extends", &later]).await.0,
        Some(1)
    );

    std::fs::write(
        &later,
        std::fs::read_to_string(&later)
            .unwrap()
            .replace("Second wording", "Other wording"),
    )
    .unwrap();
    let (code, report) = auditor.verify(&[&later]).await;
    assert_eq!((code, &report["line"]), (Some(1), &json!(5)));
}

#[tokio::test]
async fn any_edit_of_the_database_fails_verification_at_its_place() {
    let (world, _) = with_history().await;
    let auditor = Auditor::of(&world);
    world
        .db
        .execute("CREATE TABLE original AS TABLE events")
        .await;
    for (edit, line) in [
        (
            "UPDATE events SET data = replace(data, 'Second', 'Other') WHERE version = 5",
            5,
        ),
        ("UPDATE events SET actor = 'operator' WHERE version = 4", 4),
        (
            "UPDATE events SET at = at - interval '1 day' WHERE version = 3",
            3,
        ),
        ("DELETE FROM events WHERE version = 2", 2),
        ("DELETE FROM events WHERE version = 6", 6),
        (
            "INSERT INTO events SELECT 0, at, id, account_id, stream, 7, type, actor, data, seal FROM events WHERE version = 6",
            7,
        ),
    ] {
        world.db.execute(edit).await;
        let (code, report) = auditor.verify(&[&auditor.export("edited").await]).await;
        assert_eq!((code, &report["line"]), (Some(1), &json!(line)), "{edit}");
        world
            .db
            .execute("DELETE FROM events; INSERT INTO events TABLE original")
            .await;
    }
}

#[tokio::test]
async fn a_later_write_does_not_hide_a_removed_event() {
    let (world, _) = with_history().await;
    world.api.say("hola").await.expect(200);
    world
        .db
        .execute("DELETE FROM events WHERE version = 6")
        .await;
    let restarted = world.env.serve("command").await;
    world
        .api
        .at(&restarted.url)
        .put("/v1/settings", &json!({"language": "en"}))
        .await
        .expect(200);

    let auditor = Auditor::of(&world);
    assert_eq!(
        auditor.verify(&[&auditor.export("edited").await]).await.1["line"],
        6
    );
}
