//! An account's own API keys.

use axum::Json;
use axum::extract::State;
use axum::http::StatusCode;
use axum::response::IntoResponse;
use forgium_api::{Admin, Document, Id, Result};
use forgium_core::account::NewKey;
use forgium_core::id::KeyId;
use secrecy::ExposeSecret;
use serde::Serialize;
use utoipa::ToSchema;

use crate::Commands;
use crate::sessions::UNCACHED;

#[derive(Serialize, ToSchema)]
struct CreatedKey {
    key_id: KeyId,
    /// Only its hash is stored, so it cannot be shown again.
    api_key: String,
}

/// Create an API key.
#[utoipa::path(
    post, path = "/v1/keys", operation_id = "create_key",
    request_body = NewKey, responses((status = 201, body = CreatedKey)),
)]
pub async fn create(
    State(commands): State<Commands>,
    Admin(grant): Admin,
    body: Document,
) -> Result<impl IntoResponse> {
    let new = body.read(|root| NewKey::read(root, forgium_log::now()))?;
    let mut change = commands.change(grant).await?;
    let issued = change.issue_key(new).await?;
    change.commit().await?;
    let created = CreatedKey {
        key_id: issued.key_id,
        api_key: issued.api_key.expose_secret().to_owned(),
    };
    Ok((StatusCode::CREATED, [UNCACHED], Json(created)))
}

/// Revoke a key and the sessions that it opened, on every node at once.
#[utoipa::path(
    delete, path = "/v1/keys/{id}", operation_id = "revoke_key",
    params(("id" = KeyId, Path)), responses((status = 204)),
)]
pub async fn revoke(
    State(commands): State<Commands>,
    Admin(grant): Admin,
    Id(key_id): Id<KeyId>,
) -> Result<StatusCode> {
    let mut change = commands.change(grant).await?;
    change.revoke_key(key_id).await??;
    change.commit().await?;
    Ok(StatusCode::NO_CONTENT)
}
