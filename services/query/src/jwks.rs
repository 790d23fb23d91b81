//! The public keys. They are served from the key table itself, so they need no projector.

use axum::Json;
use axum::extract::State;
use axum::http::header;
use axum::response::IntoResponse;
use forgium_api::Result;
use forgium_domain::context::JWKS_MAX_AGE;
use forgium_log::{Database, KeyPurpose, published_keys};

pub async fn context(State(db): State<Database>) -> Result<impl IntoResponse> {
    let caching = format!("public, max-age={}", JWKS_MAX_AGE.as_secs());
    Ok((
        [(header::CACHE_CONTROL, caching)],
        Json(published_keys(&db, KeyPurpose::Context).await?),
    ))
}

pub async fn audit(State(db): State<Database>) -> Result<impl IntoResponse> {
    Ok((
        [(header::CACHE_CONTROL, "no-cache")],
        Json(published_keys(&db, KeyPurpose::Audit).await?),
    ))
}
