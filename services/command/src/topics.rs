//! Setting a topic of gaps aside, and taking that back.

use axum::extract::State;
use axum::http::StatusCode;
use forgium_api::{Admin, Id, Problem, Result};
use forgium_core::id::TopicId;
use forgium_log::Grant;
use forgium_projections::gap_topics;

use crate::Commands;

/// Dismiss a topic. Later gaps like its own join it, and it stays dismissed.
#[utoipa::path(
    put, path = "/v1/diagnostics/gap-topics/{id}/dismissal", operation_id = "dismiss_gap_topic",
    params(("id" = TopicId, Path)), responses((status = 204)),
)]
pub async fn dismiss(
    State(commands): State<Commands>,
    Admin(grant): Admin,
    Id(id): Id<TopicId>,
) -> Result<StatusCode> {
    set_dismissed(&commands, grant, id, true).await
}

/// Undo a topic's dismissal.
#[utoipa::path(
    delete, path = "/v1/diagnostics/gap-topics/{id}/dismissal", operation_id = "restore_gap_topic",
    params(("id" = TopicId, Path)), responses((status = 204)),
)]
pub async fn restore(
    State(commands): State<Commands>,
    Admin(grant): Admin,
    Id(id): Id<TopicId>,
) -> Result<StatusCode> {
    // A dismissed topic is not replayed, so what is known of this one may be out of date.
    commands.runtime.topics.account_changing(grant.account_id);
    set_dismissed(&commands, grant, id, false).await
}

async fn set_dismissed(
    Commands { store, .. }: &Commands,
    grant: Grant,
    id: TopicId,
    wanted: bool,
) -> Result<StatusCode> {
    let id = gap_topics::current_id(store.database().pool(), grant.account_id, id).await;
    let id = id?.ok_or_else(|| Problem::not_found("topic"))?;
    store.topics().set_dismissed(grant, id, wanted).await?;
    Ok(StatusCode::NO_CONTENT)
}
