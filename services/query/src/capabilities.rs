//! Capabilities, now and at any earlier moment.

use axum::Json;
use axum::extract::State;
use forgium_api::{Id, Limit, Problem, Query, Reader, Result, Tagged};
use forgium_domain::capability::Revision;
use forgium_domain::id::CapabilityId;
use forgium_domain::time::Timestamp;
use forgium_projections::capabilities::{self, CapabilityList, HistoryEntry};
use serde::{Deserialize, Serialize};

use crate::Queries;

#[derive(Deserialize)]
pub struct Moment {
    as_of: Option<Timestamp>,
}

pub async fn list(
    State(queries): State<Queries>,
    Reader(grant): Reader,
    Query(moment): Query<Moment>,
) -> Result<Json<CapabilityList>> {
    let db = queries.catalog(grant).await?;
    Ok(Json(
        capabilities::list(db, grant.account_id, moment.as_of).await?,
    ))
}

pub async fn show(
    State(queries): State<Queries>,
    Reader(grant): Reader,
    Id(id): Id<CapabilityId>,
) -> Result<Tagged> {
    let view =
        capabilities::find(queries.catalog(grant).await?, grant.account_id, id, None).await?;
    view.map(Tagged)
        .ok_or_else(|| Problem::not_found("capability"))
}

pub async fn show_revision(
    State(queries): State<Queries>,
    Reader(grant): Reader,
    Id((id, revision)): Id<(CapabilityId, Revision)>,
) -> Result<Tagged> {
    let view = capabilities::find(
        queries.catalog(grant).await?,
        grant.account_id,
        id,
        Some(revision),
    )
    .await?;
    view.map(Tagged)
        .ok_or_else(|| Problem::not_found("revision"))
}

#[derive(Deserialize)]
pub struct HistoryPage {
    /// The last revision of the page before.
    after: Option<Revision>,
    #[serde(default)]
    limit: Limit<100, 200>,
}

#[derive(Serialize)]
pub struct History {
    events: Vec<HistoryEntry>,
    has_more: bool,
}

pub async fn history(
    State(queries): State<Queries>,
    Reader(grant): Reader,
    Id(id): Id<CapabilityId>,
    Query(wanted): Query<HistoryPage>,
) -> Result<Json<History>> {
    let (db, after) = (
        queries.catalog(grant).await?,
        wanted.after.unwrap_or(Revision(0)),
    );
    let page = capabilities::history(db, grant.account_id, id, after, wanted.limit.0).await?;
    let page = page.ok_or_else(|| Problem::not_found("capability"))?;
    Ok(Json(History {
        events: page.items,
        has_more: page.has_more,
    }))
}
