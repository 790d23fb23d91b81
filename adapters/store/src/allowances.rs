//! What has been used of an account's limits. It is counted in Postgres, so that all nodes agree.

use std::time::Duration;

use forgium_core::event::RunCompleted;
use forgium_core::id::AccountId;
use forgium_core::pseudonym::Pseudonym;
use forgium_log::{Database, Follower, Result};
use uuid::Uuid;

pub struct Allowances {
    db: Database,
}

impl Allowances {
    pub(crate) fn new(db: Database) -> Self {
        Self { db }
    }

    /// Counts a turn of the user's, unless they have had `most` in the last minute. Then it says how
    /// long they must wait.
    pub async fn count_turn(&self, subject: Pseudonym, most: u64) -> Result<Option<Duration>> {
        let query = sqlx::query_scalar("SELECT count_turn($1, $2::integer)")
            .bind(subject.0)
            .bind(most.cast_signed());
        let seconds: Option<i32> = query.fetch_one(self.db.pool()).await?;
        Ok(seconds.map(|seconds| Duration::from_secs(seconds.unsigned_abs().into())))
    }

    /// The tokens of the turns committed in this UTC day. Those that the usage view does not have yet
    /// are read from the log, so the limit holds while the projector is down.
    pub async fn tokens_spent_today(&self, account_id: AccountId) -> Result<u64> {
        let sql = "
            SELECT coalesce(sum(tokens), 0)::bigint FROM (
                SELECT input_tokens + output_tokens AS tokens FROM usage
                WHERE account_id = $1 AND day = (now() AT TIME ZONE 'UTC')::date
                UNION ALL
                SELECT (data::json #>> '{usage,input_tokens}')::bigint
                     + (data::json #>> '{usage,output_tokens}')::bigint
                FROM events
                WHERE account_id = $1 AND type = $2 AND at >= date_trunc('day', now(), 'UTC')
                  AND position > (SELECT position FROM checkpoints WHERE follower = $3)
            ) AS spent";
        let query = sqlx::query_scalar(sql)
            .bind(Uuid::from(account_id))
            .bind(RunCompleted::TYPE)
            .bind(Follower::ACTIVITY.name);
        let tokens: i64 = query.fetch_one(self.db.pool()).await?;
        Ok(tokens.unsigned_abs())
    }
}
