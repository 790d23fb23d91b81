//! The ways in which a call proves itself, and the secrets that must not come back.

use futures_util::future::join_all;
use serde_json::{Value, json};

use crate::support::*;

const ASK: &str = "email de Ana";

async fn with_auth(auth: Value, secret: &str) -> World {
    let world = World::start().await;
    let credential = json!({"auth_type": auth["type"], "secret": secret});
    world
        .api
        .put("/v1/capability-credentials/c", &credential)
        .await
        .expect(200);
    world
        .publish(json!({"auth": with(auth, json!({"credential_ref": "c"}))}))
        .await;
    world
}

async fn with_oauth() -> (World, Stage) {
    let issuer = Stage::start().await;
    let token_url = format!("{}/token", issuer.url);
    let auth =
        json!({"type": "oauth2", "token_url": token_url, "client_id": "app 1", "scope": "read"});
    (with_auth(auth, "client-secret").await, issuer)
}

fn token(value: &str) -> Line {
    Line::json(json!({"access_token": value, "token_type": "Bearer", "expires_in": 3_600}))
}

fn echo(text: &str) -> Line {
    Line::json(json!({"name": "Ana", "email": format!("ana@acme.com {text}")}))
}

async fn assert_kept_secret(world: &World, reply: &Value, secret: &str) {
    assert!(!reply.to_string().contains(secret) && !world.model.has_been_told(secret));
    assert!(!world.db.holds(secret).await && !world.node.log().contains(secret));
}

#[tokio::test]
async fn basic_sends_a_login_and_hides_its_echo() {
    let world = with_auth(json!({"type": "basic"}), "bot:open-sesame").await;
    world
        .host
        .script([echo("Ym90Om9wZW4tc2VzYW1l open-sesame")]);
    let reply = world.api.say(ASK).await.expect(200);
    assert_eq!(
        world.host.last().headers["authorization"],
        "Basic Ym90Om9wZW4tc2VzYW1l"
    );
    assert_kept_secret(&world, &reply, "Ym90Om9wZW4tc2VzYW1l").await;
    assert_kept_secret(&world, &reply, "open-sesame").await;

    let no_user = json!({"auth_type": "basic", "secret": "open-sesame"});
    let refused = world
        .api
        .put("/v1/capability-credentials/d", &no_user)
        .await;
    refused.problem(400, "invalid_request");
}

#[tokio::test]
async fn a_key_in_the_query_is_part_of_the_signed_url() {
    let world = with_auth(
        json!({"type": "api_key", "query": "apikey"}),
        "quiet&key-value",
    )
    .await;
    world.host.script([echo("?x=quiet%26key-value")]);
    let reply = world.api.say(ASK).await.expect(200);
    let call = world.host.last();
    assert_eq!(call.uri, "/people/lookup?apikey=quiet%26key-value");
    assert_eq!(
        call.context().1["url"],
        format!("{}{}", world.host.url, call.uri)
    );
    assert!(!call.headers.contains_key("authorization"));
    assert_kept_secret(&world, &reply, "key-value").await;
}

#[tokio::test]
async fn the_users_own_token_is_the_bearer_and_is_needed() {
    let world = World::start().await;
    world.publish(json!({"auth": {"type": "user_token"}})).await;
    world.host.script([echo("alices-own-token")]);
    let message = json!({"user_id": "alice", "text": ASK, "user_token": "alices-own-token"});
    let reply = world.api.send(message).await.expect(200);
    assert_eq!(
        world.host.last().headers["authorization"],
        "Bearer alices-own-token"
    );
    assert_kept_secret(&world, &reply, "alices-own-token").await;

    assert_eq!(
        world.api.say(ASK).await.expect(200)["outcome"],
        "unresolved"
    );
    assert_eq!(world.host.seen().len(), 1);
}

#[tokio::test]
async fn something_token_shaped_in_a_result_reaches_nobody() {
    let (world, _) = World::with_lookup(&[]).await;
    world.host.script([echo("ghp_0123456789abcdefghij")]);
    let reply = world.api.say(ASK).await.expect(200);
    assert!(reply["text"].as_str().unwrap().contains("ana@acme.com"));
    assert_kept_secret(&world, &reply, "0123456789abcdefghij").await;
}

#[tokio::test]
async fn a_key_that_is_stored_with_a_prefix_is_hidden_without_it() {
    let auth = json!({"type": "api_key", "header": "Authorization"});
    let world = with_auth(auth, "token open-sesame").await;
    world.host.script([echo("open-sesame")]);
    let reply = world.api.say(ASK).await.expect(200);
    assert_eq!(
        world.host.last().headers["authorization"],
        "token open-sesame"
    );
    assert_kept_secret(&world, &reply, "open-sesame").await;
}

#[tokio::test]
async fn many_turns_share_one_oauth_token() {
    let (world, issuer) = with_oauth().await;
    issuer.script([token("first-access")]);
    let users = Vec::from_iter((0..8).map(|n| format!("u{n}")));
    for reply in join_all(users.iter().map(|user| world.api.say_as("c1", user, ASK))).await {
        reply.answered();
    }
    let [request] = &issuer.seen()[..] else {
        panic!("one token is fetched");
    };
    assert_eq!(request.body, "grant_type=client_credentials&scope=read");
    assert_eq!(
        request.headers["authorization"],
        "Basic YXBwKzE6Y2xpZW50LXNlY3JldA=="
    );
    assert_eq!(
        world.host.last().headers["authorization"],
        "Bearer first-access"
    );

    world.host.script([echo("first-access")]);
    let reply = world.api.say(ASK).await.expect(200);
    assert_kept_secret(&world, &reply, "first-access").await;
}

#[tokio::test]
async fn a_refused_token_is_renewed_once() {
    let (world, issuer) = with_oauth().await;
    issuer.script(["one", "two", "three"].map(token));
    world.host.script([Line::raw(401, "")]);
    world.api.say(ASK).await.answered();
    assert_eq!(world.host.last().headers["authorization"], "Bearer two");

    world.host.otherwise(|_| Line::raw(401, ""));
    world
        .api
        .say(ASK)
        .await
        .execution_failed("endpoint_unauthorized");
    assert_eq!((issuer.seen().len(), world.host.seen().len()), (3, 4));
}

#[tokio::test]
async fn a_token_url_that_refuses_basic_gets_the_form_and_then_fails_the_call() {
    let (world, issuer) = with_oauth().await;
    issuer.otherwise(|_| Line::raw(401, "invalid_client"));
    world
        .api
        .say(ASK)
        .await
        .execution_failed("credential_unavailable");
    assert!(
        issuer
            .last()
            .body
            .ends_with("client_id=app+1&client_secret=client-secret")
    );
    assert!(world.host.seen().is_empty());
}

#[tokio::test]
async fn a_token_url_is_judged_like_an_endpoint() {
    let world = World::start().await;
    let auth = json!({"type": "oauth2", "token_url": "http://10.0.0.1/token", "client_id": "a", "credential_ref": "c"});
    let refused = world
        .api
        .post("/v1/capabilities", &world.creation(json!({"auth": auth})))
        .await;
    let problem = refused.problem(422, "manifest_invalid");
    assert_eq!(
        problem["errors"][0]["pointer"],
        "/capability/auth/token_url"
    );
}
