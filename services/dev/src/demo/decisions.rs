//! The routes that the application's own interface calls once the user has decided. They change
//! things, and Forgium never learns of them.

use std::sync::Arc;

use axum::extract::{Query, State};
use axum::http::{Method, StatusCode};
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use axum::{Json, Router};
use serde::Deserialize;
use serde_json::{Value, json};

use super::expenses::Ledger;
use super::forgium::send;
use super::operations::Settled;
use super::refusals::problem;
use super::visitor::Visitor;
use super::{Demo, Forgium, Host};

pub fn router(demo: &Arc<Demo>) -> Router {
    Router::new()
        .route("/expenses", get(list_expenses))
        .route("/select", post(select))
        .route("/confirm", post(confirm))
        .route("/cancel", post(cancel))
        .with_state(demo.clone())
}

#[derive(Deserialize)]
struct User {
    user_id: Option<String>,
}

async fn list_expenses(
    State(demo): Host,
    visitor: Visitor,
    Query(user): Query<User>,
) -> Json<Ledger> {
    Json(
        demo.operations()
            .ledger(&visitor.user_id(user.user_id))
            .clone(),
    )
}

#[derive(Deserialize)]
struct Choice {
    user_id: Option<String>,
    selection_ref: String,
    option_ref: String,
}

async fn select(State(demo): Host, visitor: Visitor, Json(choice): Json<Choice>) -> Response {
    let user_id = visitor.user_id(choice.user_id);
    let mut operations = demo.operations();
    let reply = operations.select(&user_id, &choice.selection_ref, &choice.option_ref);
    reply.map_or_else(no_such_offer, |reply| Json(reply).into_response())
}

#[derive(Deserialize)]
struct Decision {
    user_id: Option<String>,
    interaction_id: String,
    #[serde(alias = "selection_ref")]
    operation_ref: String,
}

async fn confirm(State(demo): Host, visitor: Visitor, Json(decision): Json<Decision>) -> Response {
    let user_id = visitor.user_id(decision.user_id);
    let settled = demo.operations().confirm(&user_id, &decision.operation_ref);
    report(
        &visitor.forgium,
        &user_id,
        &decision.interaction_id,
        settled,
    )
    .await
}

async fn cancel(State(demo): Host, visitor: Visitor, Json(decision): Json<Decision>) -> Response {
    let user_id = visitor.user_id(decision.user_id);
    let settled = demo.operations().cancel(&user_id, &decision.operation_ref);
    report(
        &visitor.forgium,
        &user_id,
        &decision.interaction_id,
        settled,
    )
    .await
}

/// Tells Forgium the outcome, which stands whether or not Forgium takes the report. It takes only
/// the first, so `reported` is false for a repeat.
async fn report(
    forgium: &Forgium,
    user_id: &str,
    interaction_id: &str,
    settled: Option<Settled>,
) -> Response {
    let Some(settled) = settled else {
        return no_such_offer();
    };
    let conversation_id = &settled.conversation_id;
    let path = ["v1", "conversations", conversation_id, "operation-results"];
    let request = forgium.request(Method::POST, &path).json(&json!({
        "interaction_id": interaction_id,
        "user_id": user_id,
        "status": settled.status,
    }));
    let reported = send::<Value>(request).await.is_ok();
    Json(json!({"status": settled.status, "reported": reported})).into_response()
}

fn no_such_offer() -> Response {
    let detail = "this user has no open operation with that reference; it may have expired";
    problem(StatusCode::NOT_FOUND, "not_found", detail)
}
