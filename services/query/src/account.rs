//! The account itself: who the key is, its settings, and which keys and credentials it has.

use axum::Json;
use axum::extract::State;
use forgium_api::{Admin, Reader, Result};
use forgium_core::account::Scope;
use forgium_core::id::{AccountId, KeyId};
use forgium_projections::credentials::{self, CredentialView};
use forgium_projections::keys::{self, KeyView};
use forgium_projections::settings::{self, SettingsView};
use serde::Serialize;
use utoipa::ToSchema;

use crate::Queries;

#[derive(Serialize, ToSchema)]
pub struct Identity {
    account_id: AccountId,
    name: String,
    key_id: KeyId,
    scope: Scope,
}

/// Show the account and scope of the key that asks.
#[utoipa::path(
    get, path = "/v1/account", operation_id = "show_account",
    responses((status = 200, body = Identity)),
)]
pub async fn show(State(queries): State<Queries>, Reader(grant): Reader) -> Result<Json<Identity>> {
    let account = settings::find(queries.catalog(grant).await?, grant.account_id).await?;
    Ok(Json(Identity {
        account_id: grant.account_id,
        name: account.name,
        key_id: grant.key_id,
        scope: grant.scope,
    }))
}

/// Show the account's settings.
#[utoipa::path(
    get, path = "/v1/settings", operation_id = "show_settings",
    responses((status = 200, body = SettingsView)),
)]
pub async fn settings(
    State(queries): State<Queries>,
    Reader(grant): Reader,
) -> Result<Json<SettingsView>> {
    Ok(Json(queries.settings(grant).await?.into()))
}

#[derive(Serialize, ToSchema)]
pub struct KeyList {
    keys: Vec<KeyView>,
}

/// List the API keys that have not been revoked, without the keys themselves.
#[utoipa::path(
    get, path = "/v1/keys", operation_id = "list_keys",
    responses((status = 200, body = KeyList)),
)]
pub async fn keys(State(queries): State<Queries>, Admin(grant): Admin) -> Result<Json<KeyList>> {
    let keys = keys::list(queries.db.pool(), Some(grant.account_id)).await?;
    Ok(Json(KeyList { keys }))
}

#[derive(Serialize, ToSchema)]
pub struct CredentialList {
    credentials: Vec<CredentialView>,
}

/// List the stored credentials, without their secrets.
#[utoipa::path(
    get, path = "/v1/capability-credentials", operation_id = "list_credentials",
    responses((status = 200, body = CredentialList)),
)]
pub async fn credentials(
    State(queries): State<Queries>,
    Reader(grant): Reader,
) -> Result<Json<CredentialList>> {
    let credentials = credentials::list(queries.catalog(grant).await?, grant.account_id).await?;
    Ok(Json(CredentialList { credentials }))
}
