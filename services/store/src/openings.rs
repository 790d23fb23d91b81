//! The messages that opened conversations, for a backtest to replay.

use chrono::{DateTime, Utc};
use forgium_domain::id::{AccountId, RunId};
use forgium_domain::time::Timestamp;
use forgium_log::Result;
use uuid::Uuid;

use crate::Store;

/// Where a message is. It holds none of its words.
pub struct Opening {
    /// `None` once the run's event has been swept.
    pub run_id: Option<RunId>,
    pub at: Timestamp,
    subject: Uuid,
    conversation: Uuid,
    position: i64,
}

impl Store {
    /// The earliest stored message of each user in each conversation, newest first.
    pub async fn openings(&self, account_id: AccountId, limit: u64) -> Result<Vec<Opening>> {
        let sql = "
            SELECT (SELECT data::json ->> 'run_id' FROM events WHERE position = newest.position), * FROM (
                SELECT at, subject, conversation, position FROM messages AS opening
                WHERE account_id = $1 AND at >= $2 AND message <> '' AND NOT EXISTS (
                    SELECT FROM messages
                    WHERE (subject, conversation) = (opening.subject, opening.conversation)
                      AND position < opening.position)
                ORDER BY at DESC, position DESC LIMIT $3
            ) AS newest ORDER BY at DESC, position DESC";
        let rows: Vec<(Option<String>, DateTime<Utc>, _, _, _)> = sqlx::query_as(sql)
            .bind(Uuid::from(account_id))
            .bind(self.0.retention.oldest_message().utc())
            .bind(limit.cast_signed())
            .fetch_all(self.0.db.pool())
            .await?;
        let openings = rows
            .into_iter()
            .map(|(run_id, at, subject, conversation, position)| Opening {
                run_id: run_id.and_then(|id| id.parse().ok()),
                at: at.into(),
                subject,
                conversation,
                position,
            });
        Ok(openings.collect())
    }

    /// `None` if it has expired or been erased since it was listed.
    pub async fn opening_message(&self, opening: &Opening) -> Result<Option<String>> {
        let sql = "SELECT message FROM messages
                   WHERE (subject, conversation, position) = ($1, $2, $3) AND at >= $4";
        let message = sqlx::query_scalar(sql)
            .bind(opening.subject)
            .bind(opening.conversation)
            .bind(opening.position)
            .bind(self.0.retention.oldest_message().utc())
            .fetch_optional(self.0.db.pool());
        Ok(message.await?)
    }
}
