//! Gap reports. The privacy mode applies when a report is read, so changing it changes the past too.

use axum::Json;
use axum::extract::State;
use forgium_api::{Code, Limit, Problem, Query, Reader, Result};
use forgium_core::account::DiagnosticMode;
use forgium_core::id::GapId;
use forgium_core::time::Timestamp;
use forgium_log::Grant;
use forgium_projections::gaps::{self, GapView};
use forgium_projections::settings::DiagnosticSettingsView;
use serde::{Deserialize, Serialize};
use utoipa::IntoParams;
use utoipa::ToSchema;

use crate::Queries;

/// Show the privacy mode of gap reports.
#[utoipa::path(
    get, path = "/v1/diagnostics/settings", operation_id = "show_diagnostic_settings",
    responses((status = 200, body = DiagnosticSettingsView)),
)]
pub async fn settings(
    State(queries): State<Queries>,
    Reader(grant): Reader,
) -> Result<Json<DiagnosticSettingsView>> {
    Ok(Json(queries.settings(grant).await?.into()))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct GapPage {
    /// The `created_at` of the last gap of the page before.
    before: Option<Timestamp>,
    /// That gap's `id`. It needs `before`.
    before_id: Option<GapId>,
    #[serde(default)]
    #[param(value_type = i64, minimum = 1, maximum = 200, default = 50)]
    limit: Limit<50, 200>,
}

#[derive(Serialize, ToSchema)]
pub struct GapReport {
    message_mode: DiagnosticMode,
    has_more: bool,
    events: Vec<GapView>,
}

/// List the turns that went unresolved, newest first.
///
/// A gap has its redacted message only in `text` mode, and only for an `admin` key.
#[utoipa::path(
    get, path = "/v1/diagnostics/capability-gaps", operation_id = "list_gaps",
    params(GapPage), responses((status = 200, body = GapReport)),
)]
pub async fn gaps(
    State(queries): State<Queries>,
    Reader(grant): Reader,
    Query(wanted): Query<GapPage>,
) -> Result<Json<GapReport>> {
    if wanted.before.is_none() && wanted.before_id.is_some() {
        return Err(Problem::new(
            Code::InvalidRequest,
            "before_id needs before, that event's created_at.",
        ));
    }
    let mut report = GapReport {
        message_mode: message_mode(&queries, grant).await?,
        has_more: false,
        events: Vec::new(),
    };
    if report.message_mode != DiagnosticMode::Disabled {
        let db = queries.activity(grant).await?;
        let shows_text = report.message_mode == DiagnosticMode::Text;
        let cutoffs = queries.cutoffs().await?;
        let filter = gaps::Filter {
            before: wanted.before.map(|time| (time, wanted.before_id)),
            limit: wanted.limit.0,
            oldest: cutoffs.events,
            oldest_message: shows_text.then_some(cutoffs.messages),
        };
        let page = gaps::page(db, grant.account_id, filter).await?;
        (report.events, report.has_more) = (page.items, page.has_more);
    }
    Ok(Json(report))
}

pub async fn message_mode(queries: &Queries, grant: Grant) -> Result<DiagnosticMode> {
    let mode = queries.settings(grant).await?.diagnostic_message_mode;
    Ok(mode.seen_by(grant.scope))
}
