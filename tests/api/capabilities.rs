//! The lifecycle of a capability.

use futures_util::future::join_all;
use reqwest::Method;
use serde_json::{Value, json};

use crate::support::*;

const CREATE: &str = "/v1/capabilities";
const IMPORT: &str = "/v1/capabilities/import";
const NO_BODY: Value = Value::Null;

fn path(view: &Value) -> String {
    format!("{CREATE}/{}", view["id"].as_str().unwrap())
}

fn manifest(world: &World, names: &[&str]) -> Value {
    let capabilities: Vec<_> = names
        .iter()
        .map(|name| world.capability(json!({"name": name})))
        .collect();
    json!({"domain": "people", "capabilities": capabilities})
}

async fn create_once(api: &Api, key: &str, body: &Value) -> Reply {
    Reply::to(
        api.request(Method::POST, CREATE)
            .header("idempotency-key", key)
            .json(body),
    )
    .await
}

#[tokio::test]
async fn a_created_capability_reads_back_unchanged() {
    let world = World::start().await;
    let body = world.creation(json!({"description": "weight > 20 & age < 3 <script>"}));
    let created = world.api.post(CREATE, &body).await;
    assert_eq!(created.headers["etag"], "\"1\"");
    let view = created.expect(201);
    let expected = json!({
        "id": view["id"], "revision": 1, "lifecycle_status": "active", "domain": "people", "name": "lookup_person",
        "capability": body["capability"], "created_at": view["created_at"], "updated_at": view["created_at"],
    });
    assert_eq!(view, expected);

    let read = world.api.get(&path(&view)).await;
    assert_eq!(
        (&read.body, read.headers["etag"].to_str().unwrap()),
        (&view, "\"1\"")
    );
    assert_eq!(
        world.api.get(CREATE).await.expect(200),
        json!({"capabilities": [view]})
    );
}

#[tokio::test]
async fn an_import_is_all_or_nothing_and_keeps_its_order() {
    let (world, _) = World::with_lookup(&[]).await;
    world
        .api
        .post(IMPORT, &manifest(&world, &["zeta", "lookup_person"]))
        .await
        .problem(409, "capability_exists");
    let mut unprovisioned = manifest(&world, &["zeta", "alpha"]);
    unprovisioned["capabilities"][1]["auth"]["credential_ref"] = json!("cred_other");
    world
        .api
        .post(IMPORT, &unprovisioned)
        .await
        .problem(422, "credential_missing");
    assert_eq!(world.api.events_of("capability.published").await.len(), 1);

    let as_saved_on_windows =
        format!("\u{feff}{:#}\n", manifest(&world, &["zeta", "alpha"])).replace('\n', "\r\n");
    let imported = world
        .api
        .post_raw(IMPORT, as_saved_on_windows)
        .await
        .expect(201);
    assert_eq!(
        pluck(&imported["capabilities"], "name"),
        json!(["zeta", "alpha"])
    );
}

#[tokio::test]
async fn validation_lists_every_fault_and_stores_nothing() {
    const VALIDATE: &str = "/v1/capabilities/validate";
    let world = World::start().await;
    let before = world.db.count("events").await;
    let mut body = manifest(&world, &["one", "two"]);
    body["capabilities"][0]["business_rules"] = json!(["Do not use for salaries or debts."]);
    let valid = world.api.post(VALIDATE, &body).await.expect(200);
    assert_eq!(
        valid["capabilities"][0]["exclusion_terms"],
        json!(["salaries", "debts"])
    );

    body["capabilities"][0]["side_effect"] = json!("write");
    body["capabilities"][1]["url"] = json!("https://api.example.com/people");
    for route in [VALIDATE, IMPORT] {
        let problem = world
            .api
            .post(route, &body)
            .await
            .problem(422, "manifest_invalid");
        assert_eq!(
            pluck(&problem["errors"], "pointer"),
            json!(["/capabilities/0/side_effect", "/capabilities/1/url"])
        );
    }
    world
        .api
        .post_raw(IMPORT, vec![b' '; (4 << 20) + 1])
        .await
        .problem(413, "too_large");
    assert_eq!(world.db.count("events").await, before);
}

#[tokio::test]
async fn every_fault_comes_in_one_round_and_validation_agrees_with_publishing() {
    let (world, view) = World::with_lookup(&[]).await;
    let conflicts = json!({"auth": {"type": "bearer", "credential_ref": "cred_unknown"}});
    let mut faulty = world.capability(conflicts.clone());
    faulty["input_schema"]["properties"]["name"]["maxLength"] = json!("long");
    faulty["output_schema"]["properties"]["email"]["type"] = json!("text");
    faulty["url"] = json!(format!("{}/{{missing}}", world.host.url));
    faulty["examples"] = json!([{"message": "Hi", "arguments": {"name": 7}}]);
    faulty["response_template"] = json!("{{ email }} {{ absent }}");
    let only_conflicts = ["name", "auth"].as_slice();
    let all = [
        "input_schema",
        "output_schema",
        "url",
        "examples",
        "response_template",
        "name",
        "auth",
    ];

    for (capability, status, code, fields) in [
        (
            world.capability(conflicts),
            409,
            "capability_exists",
            only_conflicts,
        ),
        (faulty, 422, "manifest_invalid", &all),
    ] {
        let body = json!({"domain": "people", "capabilities": [capability]});
        let validated = world
            .api
            .post("/v1/capabilities/validate?as_new=true", &body)
            .await;
        let problem = validated.problem(status, code);
        assert_eq!(world.api.post(IMPORT, &body).await.body, problem);
        let pointers = problem["errors"].as_array().unwrap().iter();
        let found = pointers.map(|it| it["pointer"].as_str().unwrap().split('/').nth(3).unwrap());
        let mut found = Vec::from_iter(found);
        found.dedup();
        assert_eq!(found, fields, "{problem}");
    }

    let own_name = json!({"domain": "people", "capabilities": [view["capability"]]});
    let route = format!(
        "/v1/capabilities/validate?as_revision_of={}",
        view["id"].as_str().unwrap()
    );
    world.api.post(&route, &own_name).await.expect(200);
    let repeated = world
        .api
        .post_raw(IMPORT, r#"{"capabilities": [{"url": 1, "url": 2}]}"#)
        .await;
    assert_eq!(
        repeated.problem(400, "invalid_request")["errors"][0]["pointer"],
        "/capabilities/0/url"
    );
}

#[tokio::test]
async fn every_change_is_the_next_revision_of_that_capability_alone() {
    let (world, first) = World::with_lookup(&[]).await;
    let bystander = world.publish(json!({"name": "bystander"})).await;
    let renamed =
        json!({"domain": "staff", "capability": world.capability(json!({"name": "find_person"}))});
    for (action, if_match, body, expected) in [
        (
            "disable",
            "1",
            NO_BODY,
            json!([2, "disabled", "people", "lookup_person"]),
        ),
        (
            "disable",
            "\"2\"",
            NO_BODY,
            json!([2, "disabled", "people", "lookup_person"]),
        ),
        (
            "patch",
            "W/\"2\"",
            renamed,
            json!([3, "disabled", "staff", "find_person"]),
        ),
        (
            "enable",
            "3",
            NO_BODY,
            json!([4, "active", "staff", "find_person"]),
        ),
        (
            "rollback",
            "4",
            json!({"to_revision": 2}),
            json!([5, "active", "people", "lookup_person"]),
        ),
    ] {
        let view = world
            .api
            .act(&first, action, if_match, body)
            .await
            .expect(200);
        assert_eq!(
            json!([
                view["revision"],
                view["lifecycle_status"],
                view["domain"],
                view["name"]
            ]),
            expected
        );
        assert_eq!(world.api.get(&path(&first)).await.expect(200), view);
    }
    world
        .api
        .act(&first, "rollback", 5, json!({"to_revision": 9}))
        .await
        .problem(404, "not_found");
    assert_eq!(
        world.api.get(&path(&bystander)).await.expect(200),
        bystander
    );
    world.api.say("el email de Ana").await.answered();
    assert_eq!(world.host.last().context().1["revision"], 5);
}

#[tokio::test]
async fn every_change_needs_the_current_revision() {
    let (world, view) = World::with_lookup(&[]).await;
    let replacement = json!({"capability": view["capability"]});
    for (action, body) in [
        ("patch", replacement),
        ("disable", NO_BODY),
        ("enable", NO_BODY),
        ("delete", NO_BODY),
        ("rollback", json!({"to_revision": 1})),
        ("test", json!({"arguments": {"name": "Ana"}})),
    ] {
        let stale = world
            .api
            .act(&view, action, 7, body.clone())
            .await
            .problem(412, "revision_mismatch");
        assert_eq!(stale["current_revision"], 1);
        world
            .api
            .act(&view, action, "*", body)
            .await
            .problem(400, "invalid_request");
    }
    world
        .api
        .delete(&path(&view))
        .await
        .problem(428, "revision_required");
    assert_eq!(world.api.get(&path(&view)).await.expect(200), view);
}

#[tokio::test]
async fn deleting_frees_the_name_and_keeps_the_history() {
    let (world, view) = World::with_lookup(&[]).await;
    world.api.act(&view, "delete", 1, NO_BODY).await.expect(204);
    world.api.get(&path(&view)).await.problem(404, "not_found");
    world
        .api
        .act(&view, "enable", 2, NO_BODY)
        .await
        .problem(404, "not_found");
    assert_eq!(
        world
            .api
            .get(&format!("{}/revisions/1", path(&view)))
            .await
            .expect(200),
        view
    );
    assert_ne!(world.publish(json!({})).await["id"], view["id"]);
}

#[tokio::test]
async fn an_idempotency_key_gives_the_first_reply_again() {
    let world = World::start().await;
    let second = world.env.serve("command").await;
    let nodes = [world.api.clone(), world.api.at(&second.url)];
    let body = world.creation(json!({}));
    let replies =
        join_all((0..10).map(async |n| create_once(&nodes[n % 2], "k", &body).await.expect(201)))
            .await;
    assert!(replies.iter().all(|reply| *reply == replies[0]));
    assert_eq!(world.api.events_of("capability.published").await.len(), 1);

    world
        .api
        .act(&replies[0], "delete", 1, NO_BODY)
        .await
        .expect(204);
    assert_eq!(
        create_once(&world.api, "k", &body).await.expect(201),
        replies[0]
    );
    let another = world.creation(json!({"name": "another"}));
    create_once(&world.api, "k", &another)
        .await
        .problem(409, "idempotency_conflict");
    create_once(&world.other_account().await, "k", &another)
        .await
        .expect(201);
}

#[tokio::test]
async fn racing_writers_on_two_nodes_get_exactly_one_winner() {
    let (world, view) = World::with_lookup(&[]).await;
    let second = world.env.serve("command").await;
    let nodes = [world.api.clone(), world.api.at(&second.url)];
    let statuses = |replies: Vec<Reply>| {
        let mut statuses: Vec<_> = replies.iter().map(|reply| reply.status).collect();
        statuses.sort_unstable();
        statuses
    };
    let patch = async |n: usize| {
        let body = json!({"capability": world.capability(json!({"description": format!("Version {n}.")}))});
        nodes[n % 2].act(&view, "patch", 1, body).await
    };
    assert_eq!(
        statuses(join_all((0..6).map(patch)).await),
        [200, 412, 412, 412, 412, 412]
    );
    let create = async |n: usize| {
        nodes[n % 2]
            .post(CREATE, &world.creation(json!({"name": "wanted"})))
            .await
    };
    assert_eq!(
        statuses(join_all((0..4).map(create)).await),
        [201, 409, 409, 409]
    );
}

#[tokio::test]
async fn a_change_that_has_returned_binds_every_node_at_once() {
    let (world, view) = World::with_lookup(&[]).await;
    let second = world.env.serve("command").await;
    let elsewhere = world.api.at(&second.url);
    for revision in (1..30).step_by(3) {
        elsewhere.say("el email de Ana").await.answered();
        assert_eq!(world.host.last().context().1["revision"], revision);
        world
            .api
            .act(&view, "disable", revision, NO_BODY)
            .await
            .expect(200);
        assert_eq!(
            elsewhere.say("el email de Ana").await.expect(200)["outcome"],
            "unresolved"
        );
        world
            .api
            .act(&view, "enable", revision + 1, NO_BODY)
            .await
            .expect(200);
        world
            .api
            .act(
                &view,
                "patch",
                revision + 2,
                json!({"capability": view["capability"]}),
            )
            .await
            .expect(200);
    }
}

#[tokio::test]
async fn an_account_holds_a_thousand_capabilities() {
    let world = World::start().await;
    let names: Vec<_> = (0..1_000).map(|n| format!("lookup_{n}")).collect();
    let names: Vec<_> = names.iter().map(String::as_str).collect();
    world
        .api
        .post(IMPORT, &manifest(&world, &names))
        .await
        .expect(201);
    world
        .api
        .post(CREATE, &world.creation(json!({})))
        .await
        .problem(413, "too_large");
    let listed = eventually("the list", async || {
        Some(world.api.get(CREATE).await).filter(|list| list.status == 200)
    })
    .await;
    assert_eq!(pluck(&listed.body["capabilities"], "name"), json!(names));
}
