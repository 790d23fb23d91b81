//! Erasing a user.

use axum::extract::State;
use axum::http::StatusCode;
use forgium_api::{Admin, Id, Result};

use crate::Commands;

/// The same for a user who never wrote, so that the reply says nothing about who did.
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
