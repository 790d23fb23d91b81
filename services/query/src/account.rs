//! The account itself: who the key is, its settings, and which credentials it has.

use axum::Json;
use axum::extract::State;
use forgium_api::{Reader, Result};
use forgium_domain::account::Scope;
use forgium_domain::id::{AccountId, KeyId};
use forgium_projections::credentials::{self, CredentialView};
use forgium_projections::settings::{self, SettingsView};
use serde::Serialize;

use crate::Queries;

#[derive(Serialize)]
pub struct Identity {
    account_id: AccountId,
    name: String,
    key_id: KeyId,
    scope: Scope,
}

pub async fn show(State(queries): State<Queries>, Reader(grant): Reader) -> Result<Json<Identity>> {
    let account = settings::find(queries.catalog(grant).await?, grant.account_id).await?;
    Ok(Json(Identity {
        account_id: grant.account_id,
        name: account.name,
        key_id: grant.key_id,
        scope: grant.scope,
    }))
}

pub async fn settings(
    State(queries): State<Queries>,
    Reader(grant): Reader,
) -> Result<Json<SettingsView>> {
    let account = settings::find(queries.catalog(grant).await?, grant.account_id).await?;
    Ok(Json(account.settings.into()))
}

#[derive(Serialize)]
pub struct CredentialList {
    credentials: Vec<CredentialView>,
}

pub async fn credentials(
    State(queries): State<Queries>,
    Reader(grant): Reader,
) -> Result<Json<CredentialList>> {
    let credentials = credentials::list(queries.catalog(grant).await?, grant.account_id).await?;
    Ok(Json(CredentialList { credentials }))
}
