//! What every process must know of its installation, read in one statement.

use std::time::Instant;

use chrono::{DateTime, Utc};
use forgium_core::retention::Retention;
use forgium_migrations::latest_version;

use crate::retention::period;
use crate::{Error, Pool, Result, clock};

const UNDEFINED_TABLE_OR_FUNCTION: [&str; 2] = ["42P01", "42883"];

#[derive(Clone, Copy, Debug)]
pub struct Status {
    pub retention: Retention,
    pub is_read_only: bool,
    /// A later version of Forgium has migrated the database, so this process is due for an upgrade.
    pub has_newer_schema: bool,
}

#[derive(sqlx::FromRow)]
struct Row {
    time: DateTime<Utc>,
    is_read_only: bool,
    schema_version: i64,
    has_keys: bool,
    events_ms: Option<i64>,
    messages_ms: Option<i64>,
}

impl Status {
    pub(crate) async fn read(pool: &Pool) -> Result<Self> {
        let sql = "
            SELECT clock_timestamp() AS time,
                   current_setting('transaction_read_only')::boolean AS is_read_only,
                   (SELECT coalesce(max(version), 0) FROM _sqlx_migrations) AS schema_version,
                   EXISTS (SELECT FROM public_keys) AS has_keys,
                   retention_in_force('audit') AS events_ms,
                   retention_in_force('message') AS messages_ms";
        let mut connection = pool.acquire().await?;
        let asked = Instant::now();
        let row = sqlx::query_as(sql).fetch_one(&mut *connection).await;
        let row: Row = row.map_err(explain)?;
        clock::correct(row.time, asked);
        if row.schema_version < latest_version() || !row.has_keys {
            return Err(Error::NotMigrated);
        }
        Ok(Self {
            retention: Retention {
                events: row.events_ms.map(period),
                messages: row.messages_ms.map(period),
            },
            is_read_only: row.is_read_only,
            has_newer_schema: row.schema_version > latest_version(),
        })
    }
}

fn explain(error: sqlx::Error) -> Error {
    let code = error.as_database_error().and_then(|error| error.code());
    if code.is_some_and(|code| UNDEFINED_TABLE_OR_FUNCTION.contains(&&*code)) {
        return Error::NotMigrated;
    }
    error.into()
}
