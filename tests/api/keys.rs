//! Keys that an account makes for itself.

use std::time::Duration;

use serde_json::{Value, json};

use crate::support::*;

async fn create(world: &World, key: Value) -> Api {
    let created = world.api.post("/v1/keys", &key).await.expect(201);
    Api::new(&world.node.url, created["api_key"].as_str().unwrap())
}

async fn newest(world: &World) -> Value {
    let mut listed = world.api.get("/v1/keys").await.expect(200);
    listed["keys"].as_array_mut().unwrap().pop().unwrap()
}

#[tokio::test]
async fn a_key_has_a_label_and_a_last_use_until_it_is_revoked() {
    let world = World::start().await;
    let key = create(&world, json!({"scope": "chat", "label": "Shop"})).await;
    let listed = newest(&world).await;
    assert_eq!(
        (&listed["label"], &listed["last_used_at"]),
        (&json!("Shop"), &Value::Null)
    );
    key.say("hola").await.expect(200);
    assert!(newest(&world).await["last_used_at"].is_string());

    let path = format!("/v1/keys/{}", listed["key_id"].as_str().unwrap());
    world.api.delete(&path).await.expect(204);
    key.say("hola").await.problem(401, "unauthorized");
    world.api.delete(&path).await.problem(404, "not_found");
}

#[tokio::test]
async fn a_use_that_only_a_read_only_node_saw_is_noted_too() {
    let world = World::start().await;
    let read_only = world.db.read_only_url().await;
    let query = world
        .env
        .with(&[("FORGIUM_DATABASE_URL", &read_only)])
        .serve("query")
        .await;
    let key = create(&world, json!({"scope": "audit"}))
        .await
        .at(&query.url);
    eventually("the last use", async || {
        key.get("/v1/settings").await.expect(200);
        newest(&world).await["last_used_at"]
            .is_string()
            .then_some(())
    })
    .await;
}

#[tokio::test]
async fn a_key_ends_at_its_time_and_takes_its_sessions_along() {
    let world = World::start().await;
    let past = json!({"scope": "chat", "expires_at": "2020-01-01T00:00:00Z"});
    world
        .api
        .post("/v1/keys", &past)
        .await
        .problem(400, "invalid_request");
    let end = forgium_log::now() + Duration::from_secs(5);
    let key = create(&world, json!({"scope": "chat", "expires_at": end})).await;
    let session = key
        .post("/v1/sessions", &json!({"user_id": "u1"}))
        .await
        .expect(201);
    assert_eq!(session["expires_at"], json!(end));
    key.say("hola").await.expect(200);
    eventually("the expiry", async || {
        (key.get("/v1/settings").await.status == 401).then_some(())
    })
    .await;
    key.say("hola").await.problem(401, "unauthorized");
}
