//! Runs, one at a time and added up.

use axum::Json;
use axum::extract::State;
use chrono::{Days, NaiveDate};
use forgium_api::{Id, Problem, Query, Reader, Result};
use forgium_core::id::{CapabilityId, RunId};
use forgium_projections::runs::{self, RunView};
use forgium_projections::usage::{self, UsageReport};
use serde::Deserialize;
use utoipa::IntoParams;

use crate::Queries;

const DEFAULT_DAYS: u64 = 30;

/// Show a run's outcome, trace, timing and tokens.
#[utoipa::path(
    get, path = "/v1/runs/{id}", operation_id = "show_run",
    params(("id" = RunId, Path)), responses((status = 200, body = RunView)),
)]
pub async fn show(
    State(queries): State<Queries>,
    Reader(grant): Reader,
    Id(id): Id<RunId>,
) -> Result<Json<RunView>> {
    let db = queries.activity(grant).await?;
    let oldest = queries.cutoffs().await?.events;
    let run = runs::find(db, grant.account_id, id, oldest).await?;
    run.map(Json).ok_or_else(|| Problem::not_found("run"))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Period {
    capability_id: Option<CapabilityId>,
    /// The first UTC day. By default, the period is 30 days.
    from: Option<NaiveDate>,
    /// The last UTC day. By default, today.
    to: Option<NaiveDate>,
}

/// Add up the retained runs, by capability revision and day.
#[utoipa::path(
    get, path = "/v1/usage", operation_id = "show_usage",
    params(Period), responses((status = 200, body = UsageReport)),
)]
pub async fn usage(
    State(queries): State<Queries>,
    Reader(grant): Reader,
    Query(period): Query<Period>,
) -> Result<Json<UsageReport>> {
    let oldest = queries.cutoffs().await?.events;
    let today = forgium_log::now().utc().date_naive();
    let to = period
        .to
        .unwrap_or(today)
        .clamp(NaiveDate::default() - Days::new(1), today + Days::new(1));
    let filter = usage::Filter {
        capability_id: period.capability_id,
        from: period.from.unwrap_or(to - Days::new(DEFAULT_DAYS - 1)),
        to,
        oldest,
    };
    queries.catalog(grant).await?;
    Ok(Json(
        usage::report(queries.activity(grant).await?, grant.account_id, filter).await?,
    ))
}
