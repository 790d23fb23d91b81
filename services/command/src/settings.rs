//! An account's settings.

use axum::Json;
use axum::extract::State;
use forgium_api::{Admin, Document, Result};
use forgium_domain::account::{Settings, SettingsChange};
use forgium_domain::manifest::read_label;
use forgium_log::Grant;
use forgium_projections::settings::{DiagnosticSettingsView, SettingsView};

use crate::{Commands, bodies};

const MAX_FEATURE_FLAGS: usize = 200;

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
    let wanted = body.read(|root| {
        let fields = root.closed_object(&["language", "feature_flags"])?;
        let flags = fields.optional("feature_flags").and_then(|list| {
            list.list_of(0..=MAX_FEATURE_FLAGS, |flag| {
                read_label(&flag).map(str::to_owned)
            })
        });
        Some(SettingsChange {
            language: fields.optional("language").and_then(|node| node.choice()),
            feature_flags: flags.map(FromIterator::from_iter),
            ..SettingsChange::default()
        })
    })?;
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
    let wanted = body.read(|root| {
        let fields = root.closed_object(&["diagnostic_message_mode"])?;
        Some(SettingsChange {
            diagnostic_message_mode: Some(fields.required("diagnostic_message_mode")?.choice()?),
            ..SettingsChange::default()
        })
    })?;
    Ok(Json(apply(&commands, grant, wanted).await?.into()))
}

async fn apply(commands: &Commands, grant: Grant, wanted: SettingsChange) -> Result<Settings> {
    let mut change = commands.change(grant).await?;
    change.record(change.account().configure(wanted));
    let settings = change.account().settings.clone();
    change.commit().await?;
    Ok(settings)
}
