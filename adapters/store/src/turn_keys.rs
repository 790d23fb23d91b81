//! A message's `Idempotency-Key`: which attempt runs its turn, and where the reply is afterwards.

use std::time::Duration;

use forgium_core::pseudonym::Pseudonym;
use forgium_log::{Database, Result};
use uuid::Uuid;

use crate::{Snapshot, Thread, fresh_id};

const LEASE: Duration = Duration::from_secs(10);
const RENEWAL_INTERVAL: Duration = Duration::from_secs(3);

/// One attempt at a message. A key belongs to its user, so nobody can take or read another's.
#[derive(Clone, Copy)]
pub struct TurnKey {
    pub subject: Pseudonym,
    pub(crate) key: Pseudonym,
    request: Pseudonym,
    pub(crate) attempt: Uuid,
}

impl TurnKey {
    pub fn new(account: &Snapshot, thread: Thread, key: &str, message_digest: &[u8]) -> Self {
        Self {
            subject: thread.subject,
            key: account.pseudonyms.idempotency_key(key),
            request: account.pseudonyms.request(message_digest),
            attempt: fresh_id(),
        }
    }
}

pub enum Claim {
    /// This attempt runs the turn.
    Granted,
    /// Another attempt is running it.
    Held,
    /// The turn has run. Its reply is `None` if it could not be kept, or has expired.
    Answered(Option<String>),
    OtherMessage,
}

pub struct TurnKeys {
    db: Database,
}

impl TurnKeys {
    pub(crate) fn new(db: Database) -> Self {
        Self { db }
    }

    pub async fn claim(&self, key: TurnKey) -> Result<Claim> {
        let sql = "
            INSERT INTO turn_keys AS old (subject, key, holder, held_until, request)
            VALUES ($1, $2, $3, now() + $4, $5)
            ON CONFLICT (subject, key) DO UPDATE SET holder = $3, held_until = now() + $4
            WHERE old.position IS NULL AND old.held_until < now() AND old.request = $5";
        let insert = of_attempt(sql, key).bind(LEASE).bind(key.request.0);
        if insert.execute(self.db.pool()).await?.rows_affected() == 1 {
            return Ok(Claim::Granted);
        }
        let sql = "
            SELECT request = $3, turn_keys.position IS NOT NULL, CASE WHEN messages.at >= $4 THEN reply END
            FROM turn_keys LEFT JOIN messages USING (subject, conversation, position)
            WHERE (subject, key) = ($1, $2)";
        let query = sqlx::query_as(sql)
            .bind(key.subject.0)
            .bind(key.key.0)
            .bind(key.request.0)
            .bind(self.db.cutoffs().messages.utc());
        Ok(match query.fetch_optional(self.db.pool()).await? {
            Some((false, _, _)) => Claim::OtherMessage,
            Some((true, true, reply)) => Claim::Answered(reply),
            Some((true, false, _)) | None => Claim::Held,
        })
    }

    /// Renews the claim until it is dropped. If that fails, the commit finds out who holds it.
    pub async fn keep(&self, key: TurnKey) -> std::convert::Infallible {
        let sql = "UPDATE turn_keys SET held_until = now() + $4 WHERE (subject, key, holder) = ($1, $2, $3)";
        loop {
            tokio::time::sleep(RENEWAL_INTERVAL).await;
            let _ = of_attempt(sql, key)
                .bind(LEASE)
                .execute(self.db.pool())
                .await;
        }
    }

    /// Frees a key whose turn did not run. If that fails, the claim lapses by itself.
    pub async fn release(&self, key: TurnKey) {
        let sql = "DELETE FROM turn_keys WHERE (subject, key, holder) = ($1, $2, $3) AND position IS NULL";
        let _ = of_attempt(sql, key).execute(self.db.pool()).await;
    }
}

fn of_attempt(
    sql: &'static str,
    key: TurnKey,
) -> sqlx::query::Query<'static, sqlx::Postgres, sqlx::postgres::PgArguments> {
    sqlx::query(sql)
        .bind(key.subject.0)
        .bind(key.key.0)
        .bind(key.attempt)
}
