//! The right to sweep, which one process has at a time.
//!
//! It is a row with an end time and not a lock, so a holder that freezes loses it without its help.

use std::time::{Duration, Instant};

use forgium_log::{Database, Error, Result};
use uuid::Uuid;

use crate::fresh_id;

const TERM: Duration = Duration::from_secs(15);
const RENEW_AFTER: Duration = Duration::from_secs(2);

pub struct SweepLease {
    db: Database,
    holder: Uuid,
    renewed_at: Instant,
}

impl SweepLease {
    /// `None` if another process is sweeping, or the last sweep ended less than `rest` ago.
    pub async fn take(db: &Database, rest: Duration) -> Result<Option<Self>> {
        let sql = "UPDATE sweep_lease SET holder = $1, held_until = now() + $2
                   WHERE (holder IS NULL OR held_until < now()) AND ($3 = '0' OR finished_at + $3 < now())";
        let lease = Self {
            db: db.clone(),
            holder: fresh_id(),
            renewed_at: Instant::now(),
        };
        let query = sqlx::query(sql).bind(lease.holder).bind(TERM).bind(rest);
        let is_taken = query.execute(db.pool()).await?.rows_affected() > 0;
        Ok(is_taken.then_some(lease))
    }

    /// Call it before each step. It fails if another process has taken over.
    pub async fn renew(&mut self) -> Result<()> {
        if self.renewed_at.elapsed() < RENEW_AFTER {
            return Ok(());
        }
        let asked_at = Instant::now();
        let sql = "UPDATE sweep_lease SET held_until = now() + $2 WHERE holder = $1";
        let query = sqlx::query(sql).bind(self.holder).bind(TERM);
        if query.execute(self.db.pool()).await?.rows_affected() == 0 {
            let cause = "another process has taken over the sweep";
            return Err(Error::Unavailable(cause.into()));
        }
        self.renewed_at = asked_at;
        Ok(())
    }

    pub async fn finish(self) -> Result<()> {
        let sql = "UPDATE sweep_lease SET holder = NULL, finished_at = now() WHERE holder = $1";
        let query = sqlx::query(sql).bind(self.holder);
        query.execute(self.db.pool()).await?;
        Ok(())
    }
}
