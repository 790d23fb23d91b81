//! The routes that the application's own interface calls once the user has decided. They change
//! things, and Forgium never learns of them.

use std::sync::Arc;

use axum::extract::{Query, Request, State};
use axum::http::{Method, StatusCode};
use axum::middleware::{Next, from_fn_with_state};
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use axum::{Json, Router};
use serde::Deserialize;
use serde_json::{Value, json};

use super::expenses::Ledger;
use super::forgium::send;
use super::operations::Settled;
use super::refusals::{bears, problem, unauthorized};
use super::{Demo, Host};

pub fn router(demo: &Arc<Demo>) -> Router {
    Router::new()
        .route("/expenses", get(list_expenses))
        .route("/select", post(select))
        .route("/confirm", post(confirm))
        .route("/cancel", post(cancel))
        .route_layer(from_fn_with_state(demo.clone(), require_api_key))
        .with_state(demo.clone())
}

/// A real application would take the user from its own session, and not from the request.
async fn require_api_key(State(demo): Host, request: Request, next: Next) -> Response {
    if !bears(request.headers(), &demo.forgium.api_key) {
        return unauthorized("send the API key that `forgium dev` printed");
    }
    next.run(request).await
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

fn no_such_offer() -> Response {
    let detail = "this user has no open operation with that reference; it may have expired";
    problem(StatusCode::NOT_FOUND, "not_found", detail)
}
