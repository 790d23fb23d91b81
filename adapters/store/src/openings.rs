//! The messages that opened conversations, for a backtest to replay.

use chrono::{DateTime, Utc};
use forgium_core::event::RunCompleted;
use forgium_core::id::{AccountId, RunId};
use forgium_core::time::Timestamp;
use forgium_log::{Database, Result};
use uuid::Uuid;

const MAX_RUNS_SEARCHED: i64 = 100_000;

/// Points to a stored message without holding its text, so that an erasure still takes effect.
pub struct Opening {
    pub run_id: Option<RunId>,
    pub at: Timestamp,
    subject: Uuid,
    conversation: Uuid,
    position: i64,
}

/// Lists and reads the first messages of conversations.
pub struct Openings {
    db: Database,
}

impl Openings {
    pub(crate) fn new(db: Database) -> Self {
        Self { db }
    }

    /// The earliest stored message of each user in each conversation, newest first.
    pub async fn list(&self, account_id: AccountId, limit: u64) -> Result<Vec<Opening>> {
        // The search goes through the account's runs, since `messages` has no index by account.
        let sql = "
            SELECT run.data ->> 'run_id', at, subject, conversation, opening.position FROM (
                SELECT account_id, position, data::json FROM events
                WHERE (account_id, position) > ($1, 0) AND account_id <= $1 AND type = $5
                ORDER BY account_id DESC, position DESC LIMIT $4
            ) AS run, LATERAL (
                SELECT at, subject, conversation, position, message <> '' AS has_text FROM messages
                WHERE subject = (run.data ->> 'subject')::uuid
                  AND conversation = (run.data ->> 'conversation')::uuid AND account_id = $1
                ORDER BY position LIMIT 1
            ) AS opening
            WHERE opening.position = run.position AND opening.at >= $2 AND has_text
            ORDER BY run.account_id DESC, run.position DESC LIMIT $3";
        let rows: Vec<(Option<String>, DateTime<Utc>, _, _, _)> = sqlx::query_as(sql)
            .bind(Uuid::from(account_id))
            .bind(self.db.cutoffs().messages.utc())
            .bind(limit.cast_signed())
            .bind(MAX_RUNS_SEARCHED)
            .bind(RunCompleted::TYPE)
            .fetch_all(self.db.pool())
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
    pub async fn message(&self, opening: &Opening) -> Result<Option<String>> {
        let sql = "SELECT message FROM messages
                   WHERE (subject, conversation, position) = ($1, $2, $3) AND at >= $4";
        let message = sqlx::query_scalar(sql)
            .bind(opening.subject)
            .bind(opening.conversation)
            .bind(opening.position)
            .bind(self.db.cutoffs().messages.utc())
            .fetch_optional(self.db.pool());
        Ok(message.await?)
    }
}
