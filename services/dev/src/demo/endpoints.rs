//! The read-only endpoints that Forgium calls. Each call is verified first.

use std::sync::Arc;

use axum::body::{Body, to_bytes};
use axum::extract::{Request, State};
use axum::http::StatusCode;
use axum::middleware::{Next, from_fn_with_state};
use axum::response::{IntoResponse, Response};
use axum::routing::post;
use axum::{Extension, Json, Router};
use serde::Deserialize;
use serde_json::Value;

use super::expenses::{Invoice, LedgerEdit};
use super::refusals::{bears, unauthorized};
use super::verify::Caller;
use super::{Demo, Host, directory};

const MAX_BODY_BYTES: usize = 64 << 10;

type Verified = Extension<Caller>;

pub fn router(demo: &Arc<Demo>) -> Router {
    Router::new()
        .route("/v1/people/lookup", post(find_person))
        .route("/v1/consorcios/list", post(list_buildings))
        .route("/v1/unidades/list", post(list_units))
        .route("/v1/expenses/prepare-cancellation", post(offer_to_cancel))
        .route("/v1/expenses/prepare-from-invoice", post(offer_to_register))
        .route_layer(from_fn_with_state(demo.clone(), require_forgium))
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
    let candidates = vec![LedgerEdit::Register(invoice)];
    Json(demo.operations().prepare(&caller, candidates))
}

fn found_or_empty(result: Option<Value>) -> Response {
    match result {
        Some(result) => Json(result).into_response(),
        None => StatusCode::NO_CONTENT.into_response(),
    }
}
