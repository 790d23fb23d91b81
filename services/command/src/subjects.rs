//! Erasing a user.

use axum::extract::State;
use axum::http::StatusCode;
use forgium_api::{Admin, Id, Result};

use crate::Commands;

/// Erase a user's messages and conversation state, turns in flight included.
///
/// The reply is the same for a user who never wrote, so it says nothing about who did.
#[utoipa::path(
    delete, path = "/v1/subjects/{user_id}", operation_id = "erase_subject",
    params(("user_id" = String, Path)), responses((status = 204)),
)]
pub async fn erase(
    State(commands): State<Commands>,
    Admin(grant): Admin,
    Id(user_id): Id<String>,
) -> Result<StatusCode> {
    let mut change = commands.change(grant).await?;
    change.erase(&user_id).await?;
    change.commit().await?;
    Ok(StatusCode::NO_CONTENT)
}
