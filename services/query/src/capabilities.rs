//! Capabilities, now and at any earlier moment.

use axum::extract::State;
use axum::response::Response;
use forgium_api::{Id, Limit, Problem, Query, Reader, Result, Tagged};
use forgium_core::capability::Revision;
use forgium_core::id::CapabilityId;
use forgium_core::time::Timestamp;
use forgium_projections::capabilities::{self, CapabilityList, CapabilityView, HistoryEntry};
use serde::{Deserialize, Serialize};
use utoipa::IntoParams;
use utoipa::ToSchema;

use crate::Queries;
use crate::reply_memory::ReplyMemory;

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Moment {
    /// Shows the catalogue as it was at this moment.
    as_of: Option<Timestamp>,
}

/// List the capabilities, in order of creation.
#[utoipa::path(
    get, path = "/v1/capabilities", operation_id = "list_capabilities",
    params(Moment), responses((status = 200, body = CapabilityList)),
)]
pub async fn list(
    State(queries): State<Queries>,
    Reader(grant): Reader,
    Query(moment): Query<Moment>,
) -> Result<Response> {
    let db = queries.catalog(grant).await?;
    let bytes = capabilities::list_bytes(db, grant.account_id, moment.as_of).await?;
    let memory = ReplyMemory::reserve(grant.account_id, bytes).await?;
    let list = capabilities::list(db, grant.account_id, moment.as_of).await?;
    Ok(memory.reply(&list))
}

/// Show a capability at its current revision.
#[utoipa::path(
    get, path = "/v1/capabilities/{id}", operation_id = "show_capability",
    params(("id" = CapabilityId, Path)), responses((status = 200, body = CapabilityView)),
)]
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

/// Show one revision, even of a deleted capability.
#[utoipa::path(
    get, path = "/v1/capabilities/{id}/revisions/{revision}", operation_id = "show_revision",
    params(("id" = CapabilityId, Path), ("revision" = Revision, Path)),
    responses((status = 200, body = CapabilityView)),
)]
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

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct HistoryPage {
    /// The last revision of the page before.
    #[param(value_type = Option<i32>)]
    after: Option<Revision>,
    #[serde(default)]
    #[param(value_type = i64, minimum = 1, maximum = 200, default = 100)]
    limit: Limit<100, 200>,
}

#[derive(Serialize, ToSchema)]
pub struct History {
    events: Vec<HistoryEntry>,
    has_more: bool,
}

/// List a capability's changes, oldest first.
#[utoipa::path(
    get, path = "/v1/capabilities/{id}/history", operation_id = "show_history",
    params(("id" = CapabilityId, Path), HistoryPage), responses((status = 200, body = History)),
)]
pub async fn history(
    State(queries): State<Queries>,
    Reader(grant): Reader,
    Id(id): Id<CapabilityId>,
    Query(wanted): Query<HistoryPage>,
) -> Result<Response> {
    let (db, after) = (
        queries.catalog(grant).await?,
        wanted.after.unwrap_or(Revision(0)),
    );
    let limit = wanted.limit.0;
    let bytes = capabilities::history_bytes(db, grant.account_id, id, after, limit).await?;
    let memory = ReplyMemory::reserve(grant.account_id, bytes).await?;
    let page = capabilities::history(db, grant.account_id, id, after, limit).await?;
    let page = page.ok_or_else(|| Problem::not_found("capability"))?;
    Ok(memory.reply(&History {
        events: page.items,
        has_more: page.has_more,
    }))
}
