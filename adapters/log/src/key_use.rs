//! When each API key was last used, to the minute. It is a convenience, so no request fails for it.
//!
//! The query role writes nothing, so it tells the command nodes, and they write.

use std::time::Duration;

use forgium_core::id::KeyId;
use forgium_core::time::Timestamp;
use uuid::Uuid;

use crate::{Database, notifications, now};

pub const KEY_USE_PRECISION: Duration = Duration::from_secs(60);

const CHANNEL: &str = "forgium_key_use";

pub(crate) async fn note(db: &Database, key_id: KeyId, last_used_at: Option<Timestamp>) {
    if last_used_at.is_some_and(|at| now().since(at) < KEY_USE_PRECISION) {
        return;
    }
    let _ = match db.is_writer() {
        true => write(db, key_id).await,
        false => notifications::send(db.pool(), CHANNEL, &key_id.to_string()).await,
    };
}

/// Writes down what query nodes report. Runs until it is dropped.
pub async fn record_key_uses(db: &Database) {
    let (sender, mut reported) = tokio::sync::mpsc::channel(256);
    let hear = |payload: &str| _ = payload.parse().map(|key_id| sender.try_send(key_id));
    let record = async {
        while let Some(key_id) = reported.recv().await {
            let _ = write(db, key_id).await;
        }
    };
    tokio::join!(notifications::listen(db, CHANNEL, hear), record);
}

async fn write(db: &Database, key_id: KeyId) -> sqlx::Result<()> {
    let sql = "
        UPDATE api_keys SET last_used_at = now()
        WHERE key_id = (SELECT key_id FROM api_keys WHERE key_id = $1 FOR UPDATE SKIP LOCKED)";
    sqlx::query(sql)
        .bind(Uuid::from(key_id))
        .execute(db.pool())
        .await?;
    Ok(())
}
