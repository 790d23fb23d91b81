//! The installation's Postgres.
//!
//! Invariant: no wait on the database is unbounded. SQL runs only through a [`Pool`] or a
//! [`Connection`], and both give every statement a deadline.

mod connection;
mod pool;
mod target;

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, RwLock};

use forgium_core::retention::{Cutoffs, Retention};

pub use connection::{Connection, Workload};
pub use pool::{Pool, Pooled, Transaction};
pub use target::InvalidUrl;
pub(crate) use target::Target;

use crate::{Result, Status, Writes, now};

/// Clones share their connections, and what was last read of the installation.
#[derive(Clone)]
pub struct Database {
    pool: Pool,
    retention: Arc<RwLock<Retention>>,
    writes: Arc<Writes>,
    is_writer: Arc<AtomicBool>,
}

impl Database {
    /// Connects on first use, so that a service can start before the database does.
    pub fn new(url: &str) -> Result<Self, InvalidUrl> {
        let pool = Pool::new(url.parse()?);
        Ok(Self {
            retention: Arc::default(),
            is_writer: Arc::default(),
            writes: Arc::new(Writes::new(pool.clone())),
            pool,
        })
    }

    pub fn pool(&self) -> &Pool {
        &self.pool
    }

    /// A connection outside the pool, for work that keeps one or changes its settings.
    pub async fn connect(&self, workload: Workload) -> sqlx::Result<Connection> {
        Connection::open(self.pool.target(), workload).await
    }

    /// Says that this process has the write side, so its reads may note a key's use themselves.
    pub fn become_writer(&self) {
        self.is_writer.store(true, Ordering::Relaxed);
    }

    pub(crate) fn is_writer(&self) -> bool {
        self.is_writer.load(Ordering::Relaxed)
    }

    pub fn writes(&self) -> &Writes {
        &self.writes
    }

    /// Reads the installation's state, which also sets [`now`] and [`Self::retention`].
    pub async fn refresh(&self) -> Result<Status> {
        let status = Status::read(&self.pool).await?;
        *self.retention.write().expect("no holder can panic") = status.retention;
        Ok(status)
    }

    /// The retention as of the last [`Self::refresh`], which a node calls every second.
    pub fn retention(&self) -> Retention {
        *self.retention.read().expect("no holder can panic")
    }

    pub fn cutoffs(&self) -> Cutoffs {
        self.retention().cutoffs(now())
    }
}
