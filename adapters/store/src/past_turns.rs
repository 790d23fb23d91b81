//! Stored messages, each with the conversation that led up to it, for replaying.

use chrono::{DateTime, Utc};
use forgium_conversation::{Conversation, MAX_REMEMBERED_TURNS};
use forgium_core::event::RunCompleted;
use forgium_core::id::{AccountId, RunId};
use forgium_core::run::GapCause;
use forgium_core::time::Timestamp;
use forgium_log::{Database, Result};
use uuid::Uuid;

use crate::conversations::exchange;

const MAX_RUNS_SEARCHED: i64 = 100_000;

/// Points to a stored message without holding its text, so that an erasure still takes effect.
#[derive(Clone, Copy)]
pub struct PastTurn {
    pub run_id: Option<RunId>,
    pub at: Timestamp,
    /// Why it was a gap, if it was one.
    pub cause: Option<GapCause>,
    pub subject: Uuid,
    pub conversation: Uuid,
    pub position: i64,
}

pub struct PastTurns {
    db: Database,
}

impl PastTurns {
    pub(crate) fn new(db: Database) -> Self {
        Self { db }
    }

    /// Those that have text, newest first.
    pub async fn list(&self, account_id: AccountId, limit: u64) -> Result<Vec<PastTurn>> {
        type Row = (
            Option<String>,
            DateTime<Utc>,
            Option<String>,
            Uuid,
            Uuid,
            i64,
        );

        // The search goes through the account's runs, since `messages` has no index by account.
        let sql = "
            SELECT run.data ->> 'run_id', at, run.data -> 'gap' ->> 'cause', subject, conversation, position FROM (
                SELECT account_id, position, data::json FROM events
                WHERE (account_id, position) > ($1, 0) AND account_id <= $1 AND type = $5
                ORDER BY account_id DESC, position DESC LIMIT $4
            ) AS run, LATERAL (
                SELECT at, subject, conversation FROM messages
                WHERE subject = (run.data ->> 'subject')::uuid
                  AND conversation = (run.data ->> 'conversation')::uuid AND position = run.position
                  AND account_id = $1 AND at >= $2 AND message <> ''
                LIMIT 1
            ) AS said
            ORDER BY run.account_id DESC, run.position DESC LIMIT $3";
        let rows: Vec<Row> = sqlx::query_as(sql)
            .bind(Uuid::from(account_id))
            .bind(self.db.cutoffs().messages.utc())
            .bind(limit.cast_signed())
            .bind(MAX_RUNS_SEARCHED)
            .bind(RunCompleted::TYPE)
            .fetch_all(self.db.pool())
            .await?;
        let turn = |(run_id, at, cause, subject, conversation, position): Row| PastTurn {
            run_id: run_id.and_then(|id| id.parse().ok()),
            at: at.into(),
            cause: cause.and_then(|it| it.parse().ok()),
            subject,
            conversation,
            position,
        };
        Ok(rows.into_iter().map(turn).collect())
    }

    /// `None` if it has expired or been erased since it was listed.
    pub async fn message(&self, turn: &PastTurn) -> Result<Option<String>> {
        Ok(self.read(turn, 0).await?.map(|(message, _)| message))
    }

    /// The same, with what its turn remembered of the conversation.
    pub async fn in_context(&self, turn: &PastTurn) -> Result<Option<(String, Conversation)>> {
        self.read(turn, MAX_REMEMBERED_TURNS).await
    }

    async fn read(
        &self,
        turn: &PastTurn,
        earlier: usize,
    ) -> Result<Option<(String, Conversation)>> {
        let sql = "SELECT position, message, memory FROM messages
                   WHERE subject = $1 AND conversation = $2 AND position <= $3 AND at >= $4
                   ORDER BY position DESC LIMIT $5 + 1";
        let rows: Vec<(i64, String, String)> = sqlx::query_as(sql)
            .bind(turn.subject)
            .bind(turn.conversation)
            .bind(turn.position)
            .bind(self.db.cutoffs().messages.utc())
            .bind(earlier as i64)
            .fetch_all(self.db.pool())
            .await?;
        let mut rows = rows.into_iter();
        let Some((_, message, _)) = rows.next().filter(|row| row.0 == turn.position) else {
            return Ok(None);
        };
        let before = rows.rev().map(|(_, said, memory)| exchange(said, &memory));
        Ok(Some((
            message,
            Conversation(before.collect::<Result<_>>()?),
        )))
    }
}
