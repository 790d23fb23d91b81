//! Whether the database takes writes. One that is read-only or out of disk still answers reads.

use std::sync::{Mutex, MutexGuard};
use std::time::{Duration, Instant};

use crate::{Pool, Result};

/// A probe leaves dead rows, and anyone may ask `/readyz`, so its result is kept for a moment.
const TRUSTED_FOR: Duration = Duration::from_secs(1);
/// More than fit in a page, so that a full disk cannot pass on the room left in the last one.
const TURNS_TO_DISPEL_DOUBT: i32 = 32;

pub struct Writes {
    pool: Pool,
    evidence: Mutex<Evidence>,
}

#[derive(Clone, Copy)]
enum Evidence {
    None,
    ProbePassed(Instant),
    WriteFailed,
}

impl Writes {
    pub(crate) fn new(pool: Pool) -> Self {
        let evidence = Mutex::new(Evidence::None);
        Self { pool, evidence }
    }

    pub fn record_failure(&self) {
        *self.evidence() = Evidence::WriteFailed;
    }

    /// Fails if the database still refuses writes. It costs nothing unless the last write failed.
    pub async fn check_after_failure(&self) -> Result<()> {
        let evidence = *self.evidence();
        match evidence {
            Evidence::WriteFailed => self.probe(TURNS_TO_DISPEL_DOUBT).await,
            Evidence::None | Evidence::ProbePassed(_) => Ok(()),
        }
    }

    /// Fails if the database refuses writes now.
    pub async fn check(&self) -> Result<()> {
        let evidence = *self.evidence();
        match evidence {
            Evidence::WriteFailed => self.probe(TURNS_TO_DISPEL_DOUBT).await,
            Evidence::ProbePassed(at) if at.elapsed() < TRUSTED_FOR => Ok(()),
            Evidence::None | Evidence::ProbePassed(_) => self.probe(1).await,
        }
    }

    async fn probe(&self, turns: i32) -> Result<()> {
        let query = sqlx::query("SELECT probe_writes($1)").bind(turns);
        let probed = query.execute(&self.pool).await;
        probed.inspect_err(|_| self.record_failure())?;
        *self.evidence() = Evidence::ProbePassed(Instant::now());
        Ok(())
    }

    fn evidence(&self) -> MutexGuard<'_, Evidence> {
        self.evidence.lock().expect("no holder can panic")
    }
}
