//! Deleting what has outlived its retention, in chunks that are too small to hold anything up.
//! None of it takes the log's lock.

use std::time::Duration;

use forgium_core::event::{Position, RetentionSwept};
use forgium_core::id::AccountId;
use forgium_log::{Database, Result};
use uuid::Uuid;

/// A larger backlog takes several `swept` events, so that finding its end fits a statement's deadline.
pub const MAX_EVENTS_SWEPT_AT_ONCE: u64 = 250_000;
const CHUNK: i64 = 5_000;
/// For idempotency keys, which are promised for 24 hours, and for erasures, which need only
/// outlast a turn.
const BOOKKEEPING_LIFETIME: Duration = Duration::from_secs(48 * 60 * 60);

/// Finds and deletes what is past retention.
pub struct Expiry {
    db: Database,
}

impl Expiry {
    pub(crate) fn new(db: Database) -> Self {
        Self { db }
    }

    /// The account's oldest expiring events, as far as they are all past retention, if any are.
    pub async fn expired_events(&self, account_id: AccountId) -> Result<Option<RetentionSwept>> {
        let before = self.db.cutoffs().events;
        // Row comparisons make the planner walk the account's index and not the whole log's.
        let sql = "
            SELECT position FROM events
            WHERE account_id >= $1 AND stream IS DISTINCT FROM account_id AND at < $2
              AND (account_id, position) < ($1, coalesce((
                  SELECT position FROM (
                      SELECT account_id, position, at, row_number() OVER (ORDER BY account_id, position)
                      FROM events
                      WHERE (account_id, position) > ($1, 0) AND account_id <= $1
                        AND stream IS DISTINCT FROM account_id
                  ) AS expiring
                  WHERE at >= $2 OR row_number > $3
                  ORDER BY account_id, position LIMIT 1
              ), (SELECT max(position) + 1 FROM events)))
            ORDER BY account_id DESC, position DESC LIMIT 1";
        let query = sqlx::query_scalar(sql)
            .bind(Uuid::from(account_id))
            .bind(before.utc())
            .bind(MAX_EVENTS_SWEPT_AT_ONCE.cast_signed());
        let through = query.fetch_optional(self.db.pool()).await?.map(Position);
        Ok(through.map(|through| RetentionSwept { through, before }))
    }

    /// Deletes the next chunk of what `swept` names, and gives the positions. Record `swept` first:
    /// then the log's latest position is never among them, and so is never given out again.
    pub async fn delete_events(
        &self,
        account_id: AccountId,
        after: Position,
        swept: &RetentionSwept,
    ) -> Result<Vec<Position>> {
        let sql = "
            DELETE FROM events WHERE ctid = ANY (ARRAY(
                SELECT ctid FROM events
                WHERE (account_id, position) > ($1, $2) AND (account_id, position) <= ($1, $3)
                  AND stream IS DISTINCT FROM account_id
                ORDER BY account_id, position LIMIT $4))
            RETURNING position";
        let query = sqlx::query_scalar(sql)
            .bind(Uuid::from(account_id))
            .bind(after.0)
            .bind(swept.through.0);
        let deleted: Vec<i64> = query.bind(CHUNK).fetch_all(self.db.pool()).await?;
        Ok(deleted.into_iter().map(Position).collect())
    }

    /// Deletes the next chunk of expired messages, and says how many that was.
    pub async fn delete_messages(&self) -> Result<u64> {
        // Skipping locked rows avoids a deadlock with an erasure, which deletes in another order.
        let sql = "DELETE FROM messages WHERE ctid = ANY (ARRAY(
                       SELECT ctid FROM messages WHERE at < $1 ORDER BY at LIMIT $2 FOR UPDATE SKIP LOCKED))";
        let query = sqlx::query(sql)
            .bind(self.db.cutoffs().messages.utc())
            .bind(CHUNK);
        Ok(query.execute(self.db.pool()).await?.rows_affected())
    }

    /// Deletes the next chunk of the user IDs that no message is left of, and says how many that was.
    pub async fn delete_users(&self) -> Result<u64> {
        let sql = "
            DELETE FROM users WHERE ctid = ANY (ARRAY(
                SELECT ctid FROM users
                WHERE seen_at < $1 AND NOT EXISTS (SELECT FROM messages WHERE subject = users.subject)
                LIMIT $2 FOR UPDATE SKIP LOCKED))";
        let query = sqlx::query(sql)
            .bind(self.db.cutoffs().messages.utc())
            .bind(CHUNK);
        Ok(query.execute(self.db.pool()).await?.rows_affected())
    }

    /// Deletes the next chunk of the topics that no gap is left of, and says how many that was.
    pub async fn delete_topics(&self) -> Result<u64> {
        let sql = "
            DELETE FROM gap_topics WHERE ctid = ANY (ARRAY(
                SELECT ctid FROM gap_topics AS topic WHERE NOT EXISTS (
                    SELECT FROM gap_topics AS part JOIN gap_profiles ON topic_id = part.id
                    WHERE part.current_id = topic.current_id)
                LIMIT $1 FOR UPDATE SKIP LOCKED))";
        let query = sqlx::query(sql).bind(CHUNK);
        Ok(query.execute(self.db.pool()).await?.rows_affected())
    }

    pub async fn delete_bookkeeping(&self) -> Result<()> {
        let sql = "WITH keys AS (DELETE FROM idempotency_keys WHERE at < $1),
                        message_keys AS (DELETE FROM turn_keys WHERE at < $1),
                        ended AS (DELETE FROM sessions WHERE expires_at < now()),
                        turns AS (DELETE FROM recent_turns WHERE now() - interval '1 minute' > ALL (began_at))
                   DELETE FROM erasures WHERE at < $1";
        let before = forgium_log::now() - BOOKKEEPING_LIFETIME;
        sqlx::query(sql)
            .bind(before.utc())
            .execute(self.db.pool())
            .await?;
        Ok(())
    }
}
