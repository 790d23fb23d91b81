//! An account's settings.

use axum::Json;
use axum::extract::State;
use forgium_api::{Admin, Document, Result};
use forgium_core::account::{Settings, SettingsChange};
use forgium_log::Grant;
use forgium_projections::settings::{DiagnosticSettingsView, SettingsView};

use crate::{Commands, bodies};

/// Change the account's language or feature flags.
#[utoipa::path(
    put, path = "/v1/settings", operation_id = "change_settings",
    request_body = bodies::NewSettings, responses((status = 200, body = SettingsView)),
)]
pub async fn configure(
    State(commands): State<Commands>,
    Admin(grant): Admin,
    body: Document,
) -> Result<Json<SettingsView>> {
    let wanted = body.read(SettingsChange::read)?;
    Ok(Json(apply(&commands, grant, wanted).await?.into()))
}

/// Choose what gap reports show, for past gaps too.
#[utoipa::path(
    put, path = "/v1/diagnostics/settings", operation_id = "change_diagnostic_settings",
    request_body = bodies::NewDiagnosticSettings,
    responses((status = 200, body = DiagnosticSettingsView)),
)]
pub async fn configure_diagnostics(
    State(commands): State<Commands>,
    Admin(grant): Admin,
    body: Document,
) -> Result<Json<DiagnosticSettingsView>> {
    let wanted = body.read(SettingsChange::read_diagnostics)?;
    Ok(Json(apply(&commands, grant, wanted).await?.into()))
}

async fn apply(commands: &Commands, grant: Grant, wanted: SettingsChange) -> Result<Settings> {
    let mut change = commands.change(grant).await?;
    change.record(change.account().configure(wanted));
    let settings = change.account().settings.clone();
    change.commit().await?;
    Ok(settings)
}
