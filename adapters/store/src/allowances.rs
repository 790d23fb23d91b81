//! What has been used of an account's limits. It is counted in Postgres, so that all nodes agree.

use std::time::Duration;

use forgium_core::event::RunCompleted;
use forgium_core::id::AccountId;
use forgium_core::pseudonym::Pseudonym;
use forgium_log::{Connection, Database, Follower, Result};
use uuid::Uuid;

use crate::batch::{Batcher, Statement};

pub struct Allowances {
    db: Database,
    counter: Batcher<CountTurns>,
}

impl Allowances {
    pub(crate) fn start(db: Database) -> Self {
        let counter = Batcher::start(db.clone(), CountTurns);
        Self { db, counter }
    }

    /// Counts a turn of the user's, unless they have had `most` in the last minute. Then it says how
    /// long they must wait.
    pub async fn count_turn(&self, subject: Pseudonym, most: u64) -> Result<Option<Duration>> {
        let seconds = self.counter.submit((subject.0, most.cast_signed())).await?;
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

struct CountTurns;

impl Statement for CountTurns {
    type Input = (Uuid, i64);
    type Output = Option<i32>;

    async fn run(
        &self,
        connection: &mut Connection,
        turns: Vec<Self::Input>,
    ) -> sqlx::Result<Vec<Option<i32>>> {
        // Every node locks the rows in the same order, so two batches cannot wait for each other.
        let sql = "
            WITH counted AS MATERIALIZED (
                SELECT place, count_turn(subject, most::integer) AS seconds FROM (
                    SELECT * FROM unnest($1::uuid[], $2::bigint[]) WITH ORDINALITY AS turn (subject, most, place)
                    ORDER BY subject, place) AS in_order)
            SELECT seconds FROM counted ORDER BY place";
        let (subjects, limits): (Vec<_>, Vec<_>) = turns.into_iter().unzip();
        sqlx::query_scalar(sql)
            .bind(subjects)
            .bind(limits)
            .fetch_all(connection)
            .await
    }
}
