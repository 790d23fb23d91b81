//! Importing over HTTP, and testing a definition before it is published.

use serde_json::{Value, json};

use crate::support::*;

const OPENAPI: &str = "/v1/imports/openapi";
const MCP: &str = "/v1/imports/mcp";
const DOCUMENT: &str = "
openapi: 3.0.3
info: {title: People}
security: [{key: []}]
components: {securitySchemes: {key: {type: apiKey, in: header, name: X-Key}}}
paths:
  /people/{owner}:
    get:
      operationId: findPerson
      summary: Find a person
      parameters: [{name: owner, in: path, required: true, schema: {type: string}}]
      responses: &person
        '200':
          content:
            application/json:
              schema: {type: object, properties: {email: {type: string}}}
    post: {operationId: renamePerson, responses: *person}
    delete: {responses: *person}
";

fn choices(operation: &str) -> Value {
    json!({
        "operations": [operation],
        "auth": {"type": "bearer", "credential_ref": CREDENTIAL},
        "bindings": ["owner=user_id"],
    })
}

#[tokio::test]
async fn a_document_is_listed_converted_and_tested_before_anything_is_published() {
    let world = World::start().await;
    let mut body = json!({"document": DOCUMENT, "base_url": world.host.url});
    let listed = world.api.post(OPENAPI, &body).await.expect(200);
    assert_eq!(
        pluck(&listed["candidates"], "id"),
        json!(["GET /people/{owner}", "POST /people/{owner}"])
    );
    assert_eq!(
        pluck(&listed["candidates"], "may_write"),
        json!([false, true])
    );
    assert_eq!(
        listed["suggested_auth"],
        json!({"type": "api_key", "header": "X-Key"})
    );
    assert_eq!(listed["manifest"], Value::Null);

    body["choices"] = choices("GET /people/{owner}");
    let manifest = &world.api.post(OPENAPI, &body).await.expect(200)["manifest"];
    assert_eq!(
        pluck(&manifest["capabilities"], "name"),
        json!(["find_person"])
    );

    let mut draft = json!({"capability": manifest["capabilities"][0], "test": {"arguments": {}}});
    let unbound = world.api.post("/v1/contract-tests", &draft).await;
    assert_eq!(
        unbound.problem(422, "arguments_invalid")["errors"][0]["pointer"],
        "/test/user_id"
    );
    draft["test"]["user_id"] = json!("ana");
    world
        .host
        .script([Line::json(json!({"email": "ana@acme.com"}))]);
    let passed = world.api.post("/v1/contract-tests", &draft).await;
    assert_eq!(passed.expect(200)["proved"], true);

    let tested = world.api.events_of("capability.tested").await;
    let sent_to = json!({"url": draft["capability"]["url"], "credential_ref": CREDENTIAL});
    assert!(tested[0].to_string().contains(&sent_to.to_string()));
    assert!(world.api.events_of("capability.published").await.is_empty());
}

#[tokio::test]
async fn a_bad_document_or_choice_is_refused_in_words() {
    let world = World::start().await;
    for (changes, words) in [
        (
            json!({"document": "hello"}),
            "neither OpenAPI 3 nor Swagger",
        ),
        (json!({"choices": choices("GET /pets")}), "no operation"),
    ] {
        let body = with(
            json!({"document": DOCUMENT, "base_url": world.host.url}),
            changes,
        );
        let problem = world.api.post(OPENAPI, &body).await;
        assert!(problem.text.contains(words), "{}", problem.text);
        problem.problem(422, "import_failed");
    }
    let large = world.api.post_raw(OPENAPI, vec![b' '; (8 << 20) + 1]).await;
    large.problem(413, "too_large");
}

#[tokio::test]
async fn a_server_is_listed_through_the_guard_and_never_with_a_stored_secret() {
    let world = World::start().await;
    world.host.otherwise(|_| Line::raw(401, ""));
    let body =
        json!({"url": world.host.url, "headers": {"X-Key": "given"}, "choices": choices("a")});
    let refused = world
        .api
        .post(MCP, &body)
        .await
        .problem(422, "import_failed");
    assert_eq!(refused["reason_code"], "endpoint_unauthorized");
    assert_eq!(world.host.last().headers["x-key"], "given");
    assert!(!world.host.last().headers.contains_key("authorization"));

    let seen = world.host.seen().len();
    let env = world.env.with(&[("FORGIUM_ALLOW_ENDPOINTS", "")]);
    let guarded = env.serve("command").await;
    let blocked = world.api.at(&guarded.url).post(MCP, &body).await;
    assert_eq!(
        blocked.problem(422, "import_failed")["reason_code"],
        "destination_blocked"
    );
    assert_eq!(world.host.seen().len(), seen);
}
