//! The installation's retention, and the record of how it changed.

use std::time::Duration;

use chrono::{DateTime, Utc};
use forgium_core::retention::Retention;
use forgium_core::time::Timestamp;

use crate::{Database, Result, now};

pub struct RetentionChange {
    pub at: Timestamp,
    /// Either `audit` or `message`.
    pub setting: String,
    pub period: Duration,
    pub is_default: bool,
    /// The database login of the process that stored it.
    pub login: String,
}

/// Makes each value that `chosen` has the installation's own. One that it lacks is left as it is.
pub async fn store_retention(db: &Database, chosen: Retention) -> Result<()> {
    let sql = "INSERT INTO retention_changes (setting, milliseconds, is_default)
               SELECT $1, $2, false WHERE retention_in_force($1) IS DISTINCT FROM $2";
    for (setting, milliseconds) in known_settings(chosen) {
        let query = sqlx::query(sql).bind(setting).bind(milliseconds);
        if query.execute(db.pool()).await?.rows_affected() > 0 {
            tracing::info!(setting, milliseconds, "the retention was changed");
        }
    }
    Ok(())
}

/// Gives a retention that was never stored its default, where that is safe.
pub async fn store_default_retention(db: &Database) -> Result<()> {
    if db.refresh().await?.retention.is_known() {
        return Ok(());
    }
    let sql = "
        SELECT (SELECT at FROM events WHERE stream IS DISTINCT FROM account_id ORDER BY position LIMIT 1),
               (SELECT min(at) FROM messages)";
    let (oldest_event, oldest_message) = sqlx::query_as(sql).fetch_one(db.pool()).await?;
    let age = |at: Option<DateTime<Utc>>| at.map_or(Duration::ZERO, |at| now().since(at.into()));
    let defaults = Retention::defaults_for(age(oldest_event), age(oldest_message));

    let sql = "INSERT INTO retention_changes (setting, milliseconds, is_default)
               SELECT $1, $2, true WHERE retention_in_force($1) IS NULL";
    for (setting, milliseconds) in known_settings(defaults) {
        let query = sqlx::query(sql).bind(setting).bind(milliseconds);
        query.execute(db.pool()).await?;
    }
    db.refresh().await?;
    Ok(())
}

/// Oldest first.
pub async fn retention_changes(db: &Database) -> Result<Vec<RetentionChange>> {
    let sql =
        "SELECT at, setting, milliseconds, is_default, login FROM retention_changes ORDER BY id";
    let rows: Vec<(DateTime<Utc>, _, _, _, _)> = sqlx::query_as(sql).fetch_all(db.pool()).await?;
    let changes = rows
        .into_iter()
        .map(|(at, setting, ms, is_default, login)| RetentionChange {
            at: at.into(),
            setting,
            period: period(ms),
            is_default,
            login,
        });
    Ok(changes.collect())
}

fn known_settings(retention: Retention) -> Vec<(&'static str, i64)> {
    let settings = [("audit", retention.events), ("message", retention.messages)];
    let known = |(name, period): (_, Option<Duration>)| Some((name, milliseconds(period?)));
    settings.into_iter().filter_map(known).collect()
}

fn milliseconds(period: Duration) -> i64 {
    period.as_millis().max(1).try_into().unwrap_or(i64::MAX)
}

pub(crate) fn period(milliseconds: i64) -> Duration {
    Duration::from_millis(milliseconds.unsigned_abs())
}
