//! The demo's two HTTP surfaces: read-only endpoints that Forgium calls, and the routes that change
//! things, which Forgium never learns of.

use std::sync::Arc;

use axum::body::{Body, to_bytes};
use axum::extract::{Query, Request, State};
use axum::http::header::{AUTHORIZATION, CONTENT_TYPE};
use axum::http::{HeaderMap, Method, StatusCode};
use axum::middleware::{Next, from_fn_with_state};
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use axum::{Extension, Json, Router};
use serde::Deserialize;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::expenses::{Change, Invoice, Ledger};
use super::forgium::send;
use super::operations::Settled;
use super::verify::Caller;
use super::{Demo, directory};

const MAX_BODY_BYTES: usize = 64 << 10;

type Host = State<Arc<Demo>>;
type Verified = Extension<Caller>;

pub fn for_forgium(demo: &Arc<Demo>) -> Router {
    Router::new()
        .route("/v1/people/lookup", post(find_person))
        .route("/v1/consorcios/list", post(list_buildings))
        .route("/v1/unidades/list", post(list_units))
        .route("/v1/expenses/prepare-cancellation", post(offer_to_cancel))
        .route("/v1/expenses/prepare-from-invoice", post(offer_to_register))
        .route_layer(from_fn_with_state(demo.clone(), require_forgium))
        .with_state(demo.clone())
}

pub fn for_users(demo: &Arc<Demo>) -> Router {
    Router::new()
        .route("/expenses", get(list_expenses))
        .route("/select", post(select))
        .route("/confirm", post(confirm))
        .route("/cancel", post(cancel))
        .route_layer(from_fn_with_state(demo.clone(), require_api_key))
        .with_state(demo.clone())
}

async fn require_forgium(State(demo): Host, request: Request, next: Next) -> Response {
    let (mut parts, body) = request.into_parts();
    if !bears(&parts.headers, &demo.token) {
        return unauthorized("wrong bearer token");
    }
    let Ok(body) = to_bytes(body, MAX_BODY_BYTES).await else {
        return StatusCode::PAYLOAD_TOO_LARGE.into_response();
    };
    match demo.verifier.verify(&demo.forgium, &parts, &body).await {
        Ok(caller) => {
            parts.extensions.insert(caller);
            next.run(Request::from_parts(parts, Body::from(body))).await
        }
        Err(reason) => unauthorized(&reason.to_string()),
    }
}

/// A real application would take the user from its own session, and not from the request.
async fn require_api_key(State(demo): Host, request: Request, next: Next) -> Response {
    if !bears(request.headers(), &demo.forgium.api_key) {
        return unauthorized("send the API key that `forgium dev` printed");
    }
    next.run(request).await
}

/// Compares digests, so that the time taken says nothing about the secret.
fn bears(headers: &HeaderMap, secret: &str) -> bool {
    let expected = Sha256::digest(format!("Bearer {secret}"));
    let given = headers.get(AUTHORIZATION);
    given.is_some_and(|given| Sha256::digest(given) == expected)
}

#[derive(Deserialize)]
struct PersonQuery {
    name: String,
    dni: Option<String>,
}

async fn find_person(Json(query): Json<PersonQuery>) -> Response {
    found_or_empty(directory::person(&query.name, query.dni.as_deref()))
}

async fn list_buildings(Extension(caller): Verified) -> Json<Value> {
    Json(directory::buildings(&caller.subject_id))
}

#[derive(Deserialize)]
struct BuildingQuery {
    consorcio_nombre: String,
}

async fn list_units(Json(query): Json<BuildingQuery>) -> Response {
    found_or_empty(directory::units(&query.consorcio_nombre))
}

#[derive(Deserialize)]
struct ExpenseQuery {
    query: String,
}

async fn offer_to_cancel(
    State(demo): Host,
    Extension(caller): Verified,
    Json(asked): Json<ExpenseQuery>,
) -> Json<Value> {
    let mut operations = demo.operations();
    let ledger = operations.ledger(&caller.subject_id);
    let candidates = ledger.cancellations(&asked.query);
    Json(operations.prepare(&caller, candidates))
}

async fn offer_to_register(
    State(demo): Host,
    Extension(caller): Verified,
    Json(invoice): Json<Invoice>,
) -> Json<Value> {
    let candidates = vec![Change::Register(invoice)];
    Json(demo.operations().prepare(&caller, candidates))
}

#[derive(Deserialize)]
struct User {
    user_id: String,
}

async fn list_expenses(State(demo): Host, Query(user): Query<User>) -> Json<Ledger> {
    Json(demo.operations().ledger(&user.user_id).clone())
}

#[derive(Deserialize)]
struct Choice {
    user_id: String,
    selection_ref: String,
    option_ref: String,
}

async fn select(State(demo): Host, Json(choice): Json<Choice>) -> Response {
    let mut operations = demo.operations();
    let reply = operations.select(&choice.user_id, &choice.selection_ref, &choice.option_ref);
    reply.map_or_else(no_such_offer, |reply| Json(reply).into_response())
}

#[derive(Deserialize)]
struct Decision {
    user_id: String,
    interaction_id: String,
    #[serde(alias = "selection_ref")]
    operation_ref: String,
}

async fn confirm(State(demo): Host, Json(decision): Json<Decision>) -> Response {
    let (user_id, reference) = (&decision.user_id, &decision.operation_ref);
    let settled = demo.operations().confirm(user_id, reference);
    report(&demo, &decision, settled).await
}

async fn cancel(State(demo): Host, Json(decision): Json<Decision>) -> Response {
    let (user_id, reference) = (&decision.user_id, &decision.operation_ref);
    let settled = demo.operations().cancel(user_id, reference);
    report(&demo, &decision, settled).await
}

/// Tells Forgium the outcome, which stands whether or not Forgium takes the report. It takes only
/// the first, so `reported` is false for a repeat.
async fn report(demo: &Demo, decision: &Decision, settled: Option<Settled>) -> Response {
    let Some(settled) = settled else {
        return no_such_offer();
    };
    let conversation_id = &settled.conversation_id;
    let path = ["v1", "conversations", conversation_id, "operation-results"];
    let request = demo.forgium.request(Method::POST, &path).json(&json!({
        "interaction_id": decision.interaction_id,
        "user_id": decision.user_id,
        "status": settled.status,
    }));
    let reported = send::<Value>(request).await.is_ok();
    Json(json!({"status": settled.status, "reported": reported})).into_response()
}

fn found_or_empty(result: Option<Value>) -> Response {
    match result {
        Some(result) => Json(result).into_response(),
        None => StatusCode::NO_CONTENT.into_response(),
    }
}

fn unauthorized(detail: &str) -> Response {
    problem(StatusCode::UNAUTHORIZED, "unauthorized", detail)
}

fn no_such_offer() -> Response {
    let detail = "this user has no open operation with that reference; it may have expired";
    problem(StatusCode::NOT_FOUND, "not_found", detail)
}

fn problem(status: StatusCode, code: &str, detail: &str) -> Response {
    let title = status.canonical_reason();
    let body = json!({"status": status.as_u16(), "title": title, "detail": detail, "code": code});
    let headers = [(CONTENT_TYPE, "application/problem+json")];
    (status, headers, Json(body)).into_response()
}
