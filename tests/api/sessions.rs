//! Tokens with which one user's browser talks to Forgium directly.

use reqwest::Method;
use serde_json::{Value, json};

use crate::support::*;

const ASK: &str = "email de Ana";
const SHOP: &str = "https://shop.acme.com";

async fn ask(session: &Api) -> Reply {
    session.send(json!({"text": ASK})).await
}

fn alice() -> Value {
    json!({"user_id": "alice"})
}

#[tokio::test]
async fn a_session_carries_what_the_host_said_and_stores_none_of_it_in_the_clear() {
    let world = World::start().await;
    let bound =
        json!({"auth": {"type": "user_token"}, "bound_headers": {"X-Shop": "attributes.shop"}});
    world.publish(bound).await;
    let claims = json!({"attributes": {"shop": "MARKER-shop"}, "user_token": "MARKER-token", "locale": "en-GB"});
    let session = world.session(with(alice(), claims)).await;
    let elsewhere = world.env.serve("command").await;
    ask(&session.at(&elsewhere.url)).await.expect(200);

    let call = world.host.last();
    assert_eq!(call.context().1["subject_id"], "alice");
    let sent = ["x-shop", "authorization", "accept-language"].map(|it| &call.headers[it]);
    assert_eq!(sent, ["MARKER-shop", "Bearer MARKER-token", "en"]);
    assert!(!world.db.holds("MARKER").await && !world.db.holds(&session.key[4..]).await);
}

#[tokio::test]
async fn a_session_cannot_be_anyone_else_or_vouch_for_itself() {
    let (world, _) = World::with_lookup(&[]).await;
    world.configure(json!({"transcripts": true})).await;
    let bobs = world
        .api
        .say_as("c1", "bob", "email de MARKER")
        .await
        .answered();
    let session = world.session(alice()).await;
    for claim in [
        json!({"user_id": "bob"}),
        json!({"attributes": {"role": "admin"}}),
        json!({"user_token": "t"}),
    ] {
        session
            .send(with(claim, json!({"text": ASK})))
            .await
            .problem(403, "forbidden");
    }
    for path in [
        "/v1/conversations?user_id=bob",
        "/v1/conversations/c1/messages?user_id=bob",
    ] {
        session.get(path).await.problem(403, "forbidden");
    }
    session
        .get("/v1/conversations/c1/messages")
        .await
        .problem(404, "not_found");
    let feedback = format!("/v1/runs/{}/feedback", bobs["run_id"].as_str().unwrap());
    session
        .post(&feedback, &json!({"rating": "down"}))
        .await
        .problem(404, "not_found");

    session
        .send(with(alice(), json!({"text": ASK})))
        .await
        .answered();
    assert!(!world.model.last().body.contains("MARKER"));
}

#[tokio::test]
async fn a_session_ends_with_its_time_its_key_and_its_user() {
    let (world, _) = World::with_lookup(&[]).await;
    let (key, key_id) = world.key("chat").await;
    let opened = key
        .post("/v1/sessions", &json!({"user_id": "bob"}))
        .await
        .expect(201);
    let of_the_key = Api::new(&world.node.url, opened["token"].as_str().unwrap());
    let (erased, kept) = (
        world.session(alice()).await,
        world.session(json!({"user_id": "eva"})).await,
    );
    let brief = world
        .session(json!({"user_id": "ivo", "ttl_seconds": 1}))
        .await;
    for session in [&of_the_key, &erased, &kept] {
        ask(session).await.answered();
    }

    world
        .api
        .delete(&format!("/v1/keys/{key_id}"))
        .await
        .expect(204);
    world.api.delete("/v1/subjects/alice").await.expect(204);
    eventually("the expiry", async || {
        (ask(&brief).await.status == 401).then_some(())
    })
    .await;
    for session in [&of_the_key, &erased, &brief] {
        ask(session).await.problem(401, "unauthorized");
        session
            .get("/v1/session")
            .await
            .problem(401, "unauthorized");
    }
    ask(&kept).await.answered();
    assert!(!world.db.holds("alice").await);
}

#[tokio::test]
async fn a_users_sessions_share_twenty_turns_a_minute_and_a_key_has_no_limit() {
    let world = World::start().await;
    let hello = json!({"data": {"text": "hola"}});
    let sessions = [world.session(alice()).await, world.session(alice()).await];
    for session in sessions.iter().cycle().take(20) {
        session.post(MESSAGES, &hello).await.expect(200);
    }
    sessions[0]
        .post(MESSAGES, &hello)
        .await
        .problem(429, "rate_limited");
    world.api.say_as("c1", "alice", "hola").await.expect(200);
    world
        .configure(json!({"limits": {"turns_per_user_minute": 30}}))
        .await;
    sessions[0].post(MESSAGES, &hello).await.expect(200);
}

#[tokio::test]
async fn only_a_page_that_its_own_account_lists_can_use_a_session() {
    let (world, _) = World::with_lookup(&[]).await;
    world
        .configure(json!({"allowed_origins": [format!("{SHOP}/")]}))
        .await;
    let theirs = json!({"allowed_origins": ["https://other.com"]});
    world
        .other_account()
        .await
        .put("/v1/settings", &theirs)
        .await
        .expect(200);
    let from = async |api: &Api, method, origin| {
        let request = api.request(method, MESSAGES).header("origin", origin);
        let request = request.header("access-control-request-method", "POST");
        let reply =
            Reply::to(request.json(&json!({"data": {"user_id": "alice", "text": ASK}}))).await;
        let allowed = reply.headers.get("access-control-allow-origin");
        (reply.status, allowed.is_some_and(|it| it == origin))
    };
    let (session, nobody) = (
        world.session(alice()).await,
        Api::new(&world.node.url, "fgs_ended"),
    );

    assert_eq!(from(&nobody, Method::OPTIONS, SHOP).await, (204, true));
    assert_eq!(
        from(&nobody, Method::OPTIONS, "https://evil.com").await,
        (403, false)
    );
    assert_eq!(from(&session, Method::POST, SHOP).await, (200, true));
    assert_eq!(
        from(&session, Method::POST, "https://other.com").await,
        (403, false)
    );
    assert_eq!(from(&nobody, Method::POST, SHOP).await, (401, true));
    assert_eq!(from(&world.api, Method::POST, SHOP).await, (200, false));
    world.configure(json!({"allowed_origins": []})).await;
    assert_eq!(from(&session, Method::POST, SHOP).await, (403, false));
    for (site, status) in [("same-origin", 200), ("same-site", 403)] {
        let request = session.request(Method::GET, "/v1/session");
        let request = request.header("origin", SHOP);
        let reply = Reply::to(request.header("sec-fetch-site", site)).await;
        assert_eq!(reply.status, status, "{site}");
    }
}

#[tokio::test]
async fn a_session_is_offered_the_examples_that_name_nobody() {
    let world = World::start().await;
    let examples = json!([
        {"message": "¿Cuál es el email de Ana?", "arguments": {"name": "Ana"}},
        {"message": "Find the email of a colleague"},
        {"message": "Buscar el email de un colega"},
    ]);
    world.publish(json!({"examples": examples})).await;
    let shown = world
        .session(alice())
        .await
        .get("/v1/session")
        .await
        .expect(200);
    assert_eq!(
        shown["suggestions"],
        json!(["Buscar el email de un colega"])
    );
    world.api.get("/v1/session").await.problem(403, "forbidden");
}
