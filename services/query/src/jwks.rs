//! The public keys. They are served from the key table itself, so they need no projector.

use axum::Json;
use axum::extract::State;
use axum::http::header;
use axum::response::IntoResponse;
use forgium_api::{Code, Result};
use forgium_core::context::{JWKS_MAX_AGE, Jwks};
use forgium_log::{Database, KeyPurpose, published_keys};

/// List the public keys that verify `Forgium-Context`.
#[utoipa::path(
    get, path = "/.well-known/forgium/capability-context/v1/jwks.json", operation_id = "list_context_keys",
    responses((status = 200, body = Jwks)), extensions(("x-codes" = json!([Code::Unavailable]))),
)]
pub async fn context(State(db): State<Database>) -> Result<impl IntoResponse> {
    let caching = format!("public, max-age={}", JWKS_MAX_AGE.as_secs());
    Ok((
        [(header::CACHE_CONTROL, caching)],
        Json(published_keys(&db, KeyPurpose::Context).await?),
    ))
}

/// List the public keys that verify an audit export. None is ever withdrawn.
#[utoipa::path(
    get, path = "/.well-known/forgium/audit/v1/jwks.json", operation_id = "list_audit_keys",
    responses((status = 200, body = Jwks)), extensions(("x-codes" = json!([Code::Unavailable]))),
)]
pub async fn audit(State(db): State<Database>) -> Result<impl IntoResponse> {
    Ok((
        [(header::CACHE_CONTROL, "no-cache")],
        Json(published_keys(&db, KeyPurpose::Audit).await?),
    ))
}
