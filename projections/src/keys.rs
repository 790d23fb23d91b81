//! The API keys that have not been revoked. They are read from the key table itself, which alone knows
//! when each was last used.

use chrono::{DateTime, Utc};
use forgium_core::account::Scope;
use forgium_core::id::{AccountId, KeyId};
use forgium_core::time::Timestamp;
use serde::Serialize;
use sqlx::postgres::PgRow;
use sqlx::{PgExecutor, Row};
use utoipa::ToSchema;
use uuid::Uuid;

use crate::undecodable;

#[derive(Serialize, ToSchema)]
pub struct KeyView {
    pub key_id: KeyId,
    pub account_id: AccountId,
    pub scope: Scope,
    pub label: Option<String>,
    pub created_at: Option<Timestamp>,
    pub expires_at: Option<Timestamp>,
    /// To the minute. Its sessions count as its use.
    pub last_used_at: Option<Timestamp>,
}

/// Of one account or of all, oldest first.
pub async fn list(
    db: impl PgExecutor<'_>,
    account_id: Option<AccountId>,
) -> sqlx::Result<Vec<KeyView>> {
    let sql = "SELECT key_id, account_id, scope, label, expires_at, last_used_at FROM api_keys
               WHERE $1::uuid IS NULL OR account_id = $1 ORDER BY key_id";
    let rows = sqlx::query(sql)
        .bind(account_id.map(Uuid::from))
        .fetch_all(db)
        .await?;
    rows.iter().map(view).collect()
}

fn view(row: &PgRow) -> sqlx::Result<KeyView> {
    let time = |column| {
        row.try_get::<Option<DateTime<Utc>>, _>(column)
            .map(|it| it.map(Timestamp::from))
    };
    let key_id: Uuid = row.try_get("key_id")?;
    Ok(KeyView {
        key_id: key_id.into(),
        account_id: row.try_get::<Uuid, _>("account_id")?.into(),
        scope: row
            .try_get::<&str, _>("scope")?
            .parse()
            .map_err(undecodable)?,
        label: row.try_get("label")?,
        created_at: made_at(key_id),
        expires_at: time("expires_at")?,
        last_used_at: time("last_used_at")?,
    })
}

/// An id begins with the time at which it was made.
pub(crate) fn made_at(id: Uuid) -> Option<Timestamp> {
    let (seconds, nanoseconds) = id.get_timestamp()?.to_unix();
    DateTime::from_timestamp(seconds.cast_signed(), nanoseconds).map(Timestamp::from)
}
