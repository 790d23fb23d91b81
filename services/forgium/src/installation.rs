//! Keeps a node in step with its installation: the clock, the retention and the schema.

use std::time::Duration;

use forgium_core::retention::Retention;
use forgium_log::{Database, Error, Result, Status};

const INTERVAL: Duration = Duration::from_secs(1);

pub const NEWER_SCHEMA: &str =
    "a newer version of Forgium has migrated the database; upgrade this node";

/// Runs until it is dropped, and logs each problem once, when it appears.
pub async fn watch(db: Database) {
    let mut last_kind = None;
    loop {
        let problem = problem(db.refresh().await);
        let kind = problem.as_ref().map(std::mem::discriminant);
        match problem.filter(|_| kind != last_kind) {
            Some(Problem::Unread(error)) => tracing::error!(%error, "this node is not ready"),
            Some(Problem::Clock(error)) => tracing::error!(%error, "this node is not ready"),
            Some(Problem::NewerSchema) => tracing::warn!("{NEWER_SCHEMA}"),
            None => {}
        }
        last_kind = kind;
        tokio::time::sleep(INTERVAL).await;
    }
}

enum Problem {
    Unread(Error),
    Clock(forgium_log::ClockSkew),
    NewerSchema,
}

fn problem(status: Result<Status>) -> Option<Problem> {
    match (status, forgium_log::check_clock()) {
        (Err(error), _) => Some(Problem::Unread(error)),
        (_, Err(skew)) => Some(Problem::Clock(skew)),
        (Ok(status), _) => status.has_newer_schema.then_some(Problem::NewerSchema),
    }
}

/// For a node without the command role, which may start before the database is migrated.
pub async fn store_retention_when_possible(db: Database, chosen: Retention) {
    while let Err(error) = forgium_log::store_retention(&db, chosen).await {
        tracing::debug!(%error, "the retention is not yet stored");
        tokio::time::sleep(INTERVAL).await;
    }
}
