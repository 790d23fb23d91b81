//! The one read that a turn makes: its history, and whether its account has changed.

use std::time::Duration;

use chrono::{DateTime, Utc};
use forgium_conversation::{Conversation, Exchange, MAX_REMEMBERED_TURNS};
use forgium_core::event::Version;
use forgium_core::id::AccountId;
use forgium_core::pseudonym::Pseudonym;
use forgium_core::time::Timestamp;
use forgium_log::{Connection, Database, Error, Result};
use sqlx::Row;
use uuid::Uuid;

use crate::batch::{Batcher, Statement};

const MINUTE: Duration = Duration::from_secs(60);

/// One user in one conversation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Thread {
    pub account_id: AccountId,
    pub subject: Pseudonym,
    pub conversation: Pseudonym,
}

pub struct Recall {
    /// Read in the same snapshot as the conversation.
    pub account_version: Version,
    pub conversation: Conversation,
    pub turns_in_last_minute: usize,
}

/// Reads conversations. Reads that arrive together share one statement.
pub struct Conversations {
    db: Database,
    reader: Batcher<ReadThreads>,
}

impl Conversations {
    pub(crate) fn start(db: Database) -> Self {
        let reader = Batcher::start(db.clone(), ReadThreads(db.clone()));
        Self { db, reader }
    }

    pub async fn recall(&self, thread: Thread) -> Result<Recall> {
        let stored = self.reader.submit(thread).await?;
        let a_minute_ago = forgium_log::now() - MINUTE;
        let recent = stored
            .rows
            .iter()
            .filter(|row| row.at > a_minute_ago)
            .count();
        let oldest_first = stored.rows.into_iter().rev();
        let exchanges = oldest_first.map(|row| exchange(row.message, &row.memory));
        Ok(Recall {
            account_version: stored.account_version,
            conversation: Conversation(exchanges.collect::<Result<_>>()?),
            turns_in_last_minute: match recent {
                MAX_REMEMBERED_TURNS => self.count_turns(thread, a_minute_ago).await?,
                fewer => fewer,
            },
        })
    }

    /// Counting stops at the rate limit, so that a long conversation costs no more than a short one.
    async fn count_turns(&self, thread: Thread, since: Timestamp) -> Result<usize> {
        let sql = "
            SELECT count(*) FROM (
                SELECT at FROM messages WHERE subject = $1 AND conversation = $2 AND account_id = $3
                ORDER BY position DESC LIMIT $5
            ) AS latest WHERE at > $4";
        let count: i64 = sqlx::query_scalar(sql)
            .bind(thread.subject.0)
            .bind(thread.conversation.0)
            .bind(Uuid::from(thread.account_id))
            .bind(since.utc())
            .bind(forgium_conversation::MAX_TURNS_PER_MINUTE as i64)
            .fetch_one(self.db.pool())
            .await?;
        Ok(count as usize)
    }
}

#[derive(Default)]
struct StoredThread {
    account_version: Version,
    /// Newest first.
    rows: Vec<StoredExchange>,
}

struct StoredExchange {
    at: Timestamp,
    message: String,
    memory: String,
}

pub(crate) fn exchange(message: String, stored_memory: &str) -> Result<Exchange> {
    let unreadable = |_| Error::Unusable("a stored conversation cannot be read");
    let memory = serde_json::from_str(stored_memory).map_err(unreadable)?;
    Ok(Exchange { message, memory })
}

struct ReadThreads(Database);

impl Statement for ReadThreads {
    type Input = Thread;
    type Output = StoredThread;

    async fn run(
        &self,
        connection: &mut Connection,
        threads: Vec<Thread>,
    ) -> sqlx::Result<Vec<StoredThread>> {
        let sql = "
            SELECT wanted.ordinality, head.version, latest.at, latest.message, latest.memory,
                   (SELECT current_setting('transaction_read_only')::boolean)
            FROM unnest($1::uuid[], $2::uuid[], $3::uuid[]) WITH ORDINALITY
                 AS wanted (account_id, subject, conversation)
            JOIN account_heads AS head USING (account_id)
            LEFT JOIN LATERAL (
                SELECT position, at, message, memory FROM messages
                WHERE subject = wanted.subject AND conversation = wanted.conversation
                  AND account_id = wanted.account_id
                ORDER BY position DESC LIMIT $5
            ) AS latest ON latest.at >= $4
            ORDER BY latest.position DESC";
        let column = |of: fn(&Thread) -> Uuid| threads.iter().map(of).collect::<Vec<_>>();
        let rows = sqlx::query(sql)
            .bind(column(|thread| thread.account_id.into()))
            .bind(column(|thread| thread.subject.0))
            .bind(column(|thread| thread.conversation.0))
            .bind(self.0.cutoffs().messages.utc())
            .bind(MAX_REMEMBERED_TURNS as i64)
            .fetch_all(connection)
            .await?;

        // A turn that could not be committed must not start. Failing also replaces the connection.
        if rows.first().map(|row| row.try_get(5)).transpose()? == Some(true) {
            self.0.writes().record_failure();
            return Err(std::io::Error::other("it is read-only").into());
        }
        let mut stored: Vec<_> = threads.iter().map(|_| StoredThread::default()).collect();
        for row in rows {
            let thread = &mut stored[row.try_get::<i64, _>(0)? as usize - 1];
            thread.account_version = Version(row.try_get(1)?);
            if let Some(at) = row.try_get::<Option<DateTime<Utc>>, _>(2)? {
                thread.rows.push(StoredExchange {
                    at: at.into(),
                    message: row.try_get(3)?,
                    memory: row.try_get(4)?,
                });
            }
        }
        Ok(stored)
    }
}
