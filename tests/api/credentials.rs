//! The vault, and the rotation of every kind of key.

use serde_json::{Value, json};

use crate::support::*;

const JWKS: &str = "/.well-known/forgium/capability-context/v1/jwks.json";

fn path(credential_ref: &str) -> String {
    format!("/v1/capability-credentials/{credential_ref}")
}

#[tokio::test]
async fn a_secret_goes_only_to_its_endpoint_and_a_rotation_applies_at_once() {
    let (world, _) = World::with_lookup(&[("RUST_LOG", "trace")]).await;
    world.api.say("el email de Ana").await.answered();
    let stored = world
        .api
        .put(
            &path(CREDENTIAL),
            &json!({"auth_type": "bearer", "secret": "MARKER\n"}),
        )
        .await
        .expect(200);
    assert_eq!(
        stored,
        json!({"credential_ref": CREDENTIAL, "auth_type": "bearer", "updated_at": stored["updated_at"]})
    );
    assert_eq!(
        world
            .api
            .get("/v1/capability-credentials")
            .await
            .expect(200),
        json!({"credentials": [stored]})
    );

    world.api.say("el email de Ana").await.answered();
    assert_eq!(world.host.last().headers["authorization"], "Bearer MARKER");
    assert!(
        !world.db.holds("MARKER").await
            && !world.node.log().contains("MARKER")
            && !world.model.has_been_told("MARKER")
    );
}

#[tokio::test]
async fn a_secret_that_no_header_could_carry_is_refused_without_being_echoed() {
    let world = World::start().await;
    for secret in [json!("MARKER\r\nHost: a"), json!(["MARKER"]), json!("")] {
        let reply = world
            .api
            .put(
                &path("c"),
                &json!({"auth_type": "bearer", "secret": secret}),
            )
            .await;
        assert!(
            !reply
                .problem(400, "invalid_request")
                .to_string()
                .contains("MARKER")
        );
    }
    let valid = json!({"auth_type": "bearer", "secret": "s"});
    for credential_ref in ["a%20b", "sk-live-0123456789"] {
        world
            .api
            .put(&path(credential_ref), &valid)
            .await
            .problem(400, "invalid_request");
    }
}

#[tokio::test]
async fn a_credential_can_be_deleted_only_while_nothing_active_uses_it() {
    let (world, view) = World::with_lookup(&[]).await;
    world
        .api
        .delete(&path(CREDENTIAL))
        .await
        .problem(409, "credential_in_use");
    world
        .api
        .act(&view, "disable", 1, Value::Null)
        .await
        .expect(200);
    world.api.delete(&path(CREDENTIAL)).await.expect(204);
    world
        .api
        .delete(&path(CREDENTIAL))
        .await
        .problem(404, "not_found");
    world
        .api
        .act(&view, "enable", 2, Value::Null)
        .await
        .problem(422, "credential_missing");
    assert_eq!(
        world
            .db
            .count("vault.secrets WHERE name LIKE 'credential:%'")
            .await,
        0
    );
}

#[tokio::test]
async fn a_ciphertext_copied_from_another_account_does_not_open() {
    let (world, _) = World::with_lookup(&[]).await;
    world.other_account().await;
    let theirs =
        "SELECT ciphertext FROM vault.secrets WHERE name = ours.name AND owner <> ours.owner";
    let swap = format!(
        "UPDATE vault.secrets AS ours SET ciphertext = ({theirs}) WHERE name LIKE 'credential:%'"
    );
    world.db.execute(&swap).await;

    let fresh = world.env.serve("command").await;
    world
        .api
        .at(&fresh.url)
        .say("el email de Ana")
        .await
        .execution_failed("credential_unavailable");
    assert!(world.host.seen().is_empty());
}

#[tokio::test]
async fn a_new_signing_key_is_published_before_it_signs_and_the_old_one_lingers() {
    let (world, _) = World::with_lookup(&[]).await;
    let published = async || pluck(&world.api.get(JWKS).await.expect(200)["keys"], "kid");
    let signing = async || {
        world
            .api
            .say_as(
                &format!("c{}", world.host.seen().len()),
                "u1",
                "el email de Ana",
            )
            .await
            .answered();
        world.host.last().context().0["kid"].clone()
    };
    let let_pass = async |time: &str| {
        world
            .db
            .execute(&format!(
                "UPDATE public_keys SET signs_from = signs_from - interval '{time}'"
            ))
            .await;
    };
    let old = signing().await;
    assert_eq!(
        world.api.get(JWKS).await.headers["cache-control"],
        "public, max-age=300"
    );

    let new = world.env.json(&["signing-key", "rotate"]).await["kid"].clone();
    let_pass("5 minutes").await;
    assert_eq!(
        (published().await, signing().await),
        (json!([old, new]), old.clone())
    );

    let_pass("1 minute").await;
    eventually("the new key to sign", async || {
        (signing().await == new).then_some(())
    })
    .await;
    let_pass("5 minutes").await;
    assert_eq!(published().await, json!([old, new]));
    let_pass("2 minutes").await;
    assert_eq!(published().await, json!([new]));
}

#[tokio::test]
async fn the_master_key_rotates_under_a_running_node() {
    const NEW_KEY: &str = "ZmVkY2JhOTg3NjU0MzIxMGZlZGNiYTk4NzY1NDMyMTA=";
    let (world, _) = World::with_lookup(&[]).await;
    world.api.say("el email de Ana").await.answered();

    world
        .env
        .with(&[("FORGIUM_NEW_MASTER_KEY", NEW_KEY)])
        .json(&["master-key", "rotate"])
        .await;

    world
        .api
        .put(
            &path(CREDENTIAL),
            &json!({"auth_type": "bearer", "secret": "later"}),
        )
        .await
        .expect(200);
    let restarted = world
        .env
        .with(&[("FORGIUM_MASTER_KEY", NEW_KEY)])
        .serve("command")
        .await;
    for url in [&world.node.url, &restarted.url] {
        world.api.at(url).say("el email de Eva").await.answered();
        assert_eq!(world.host.last().headers["authorization"], "Bearer later");
    }
    let mut subjects: Vec<_> = world
        .api
        .events_of("run.completed")
        .await
        .iter()
        .map(|run| run["data"]["subject"].clone())
        .collect();
    subjects.dedup();
    assert_eq!(subjects.len(), 1);
    let with_old_key = world.env.run(&["serve"]).await;
    assert!(
        with_old_key.code == Some(1)
            && with_old_key
                .stderr
                .contains("FORGIUM_MASTER_KEY is not the key")
    );
}

#[tokio::test]
async fn a_pasted_header_is_sent_once_and_a_new_secret_can_refuse_to_replace_it() {
    let (world, _) = World::with_lookup(&[]).await;
    let path = format!("/v1/capability-credentials/{CREDENTIAL}");
    for pasted in ["Bearer first", "authorization: bearer  first"] {
        let body = json!({"auth_type": "bearer", "secret": pasted});
        world.api.put(&path, &body).await.expect(200);
        let request = world.api.request(reqwest::Method::PUT, &path);
        let request = request.header("if-none-match", "*");
        let second = request.json(&json!({"auth_type": "bearer", "secret": "second"}));
        Reply::to(second).await.problem(412, "credential_exists");

        world.api.say("email de Ana").await.answered();
        assert_eq!(world.host.last().headers["authorization"], "Bearer first");
    }
}
