//! An account's settings.

use axum::Json;
use axum::extract::State;
use forgium_api::{Admin, Document, Result};
use forgium_core::account::{DiagnosticMode, Settings, SettingsChange};
use forgium_core::document::Node;
use forgium_log::Grant;
use forgium_projections::settings::{DiagnosticSettingsView, SettingsView};
use utoipa::ToSchema;

use crate::Commands;

/// Change the account's settings.
#[utoipa::path(
    put, path = "/v1/settings", operation_id = "change_settings",
    request_body = SettingsChange, responses((status = 200, body = SettingsView)),
)]
pub async fn configure(
    State(commands): State<Commands>,
    Admin(grant): Admin,
    body: Document,
) -> Result<Json<SettingsView>> {
    let wanted = body.read(SettingsChange::read)?;
    Ok(Json(apply(&commands, grant, wanted).await?.into()))
}

#[derive(ToSchema)]
#[serde(deny_unknown_fields)]
struct NewDiagnosticSettings {
    diagnostic_message_mode: DiagnosticMode,
}

impl NewDiagnosticSettings {
    fn read(root: Node<'_>) -> Option<Self> {
        let fields = root.closed_object(&["diagnostic_message_mode"])?;
        let diagnostic_message_mode = fields.required("diagnostic_message_mode")?.choice()?;
        Some(Self {
            diagnostic_message_mode,
        })
    }
}

/// Choose what gap reports show, for past gaps too.
#[utoipa::path(
    put, path = "/v1/diagnostics/settings", operation_id = "change_diagnostic_settings",
    request_body = NewDiagnosticSettings,
    responses((status = 200, body = DiagnosticSettingsView)),
)]
pub async fn configure_diagnostics(
    State(commands): State<Commands>,
    Admin(grant): Admin,
    body: Document,
) -> Result<Json<DiagnosticSettingsView>> {
    let new = body.read(NewDiagnosticSettings::read)?;
    let wanted = SettingsChange {
        diagnostic_message_mode: Some(new.diagnostic_message_mode),
        ..SettingsChange::default()
    };
    Ok(Json(apply(&commands, grant, wanted).await?.into()))
}

async fn apply(commands: &Commands, grant: Grant, wanted: SettingsChange) -> Result<Settings> {
    let mut change = commands.change(grant).await?;
    change.record(change.account().configure(wanted));
    let settings = change.account().settings.clone();
    change.commit().await?;
    Ok(settings)
}
