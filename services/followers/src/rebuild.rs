//! Rebuilds a group of views beside the live ones, which keep answering until the swap.

use std::time::Duration;

use forgium_core::event::Position;
use forgium_log::{Connection, Database, Result, Workload};
use forgium_projections::{Group, Table};
use sqlx::{AssertSqlSafe, Executor};

use crate::projector::{fold, follower_of, install_views};

const PAUSE_BETWEEN_TAKEOVERS: Duration = Duration::from_secs(1);

/// The folds name no schema, so with this search path they write to the new tables.
const PREPARE: &str = "
    SELECT pg_advisory_lock(hashtext('forgium rebuild'));
    DROP SCHEMA IF EXISTS rebuild CASCADE;
    CREATE SCHEMA rebuild;
    SELECT set_config('search_path', 'rebuild, ' || current_setting('search_path'), false);
    SET synchronous_commit = off";

/// Calls `on_progress` with the position reached, and returns the number of events folded.
pub async fn rebuild(db: &Database, group: Group, on_progress: impl Fn(Position)) -> Result<u64> {
    install_views(db, group).await?;
    let mut connection = db.connect(Workload::Maintenance).await?;
    let schema = sqlx::query_scalar("SELECT quote_ident(current_schema())");
    let schema: String = schema.fetch_one(&mut connection).await?;
    sqlx::raw_sql(PREPARE).execute(&mut connection).await?;
    for table in group.tables() {
        sqlx::raw_sql(table.definition)
            .execute(&mut connection)
            .await?;
    }
    let mut progress = Progress {
        db,
        group,
        position: Position::default(),
        events: 0,
        on_progress,
    };
    progress.catch_up(&mut connection).await?;
    for table in group.tables() {
        sqlx::raw_sql(AssertSqlSafe(format!("ANALYZE {}", table.name)))
            .execute(&mut connection)
            .await?;
    }

    // After any failure the connection is dropped, which rolls the transaction back.
    loop {
        progress.catch_up(&mut connection).await?;
        connection.execute("BEGIN").await?;
        if take_over(&mut connection, &schema, group).await? {
            break;
        }
        connection.execute("ROLLBACK").await?;
        tokio::time::sleep(PAUSE_BETWEEN_TAKEOVERS).await;
    }
    progress.catch_up(&mut connection).await?;
    for table in group.tables() {
        swap_in(&mut connection, &schema, table).await?;
    }
    follower_of(group)
        .save(&mut connection, progress.position)
        .await?;
    let commit = "DROP SCHEMA rebuild; SET LOCAL synchronous_commit = on; COMMIT";
    connection.execute(commit).await?;
    Ok(progress.events)
}

struct Progress<'a, Report> {
    db: &'a Database,
    group: Group,
    position: Position,
    events: u64,
    on_progress: Report,
}

impl<Report: Fn(Position)> Progress<'_, Report> {
    /// Reaches at least the head as it is now. Each page is read while the one before is written.
    async fn catch_up(&mut self, connection: &mut Connection) -> Result<()> {
        let (selection, pool) = (follower_of(self.group).selection, self.db.pool());
        let head = selection.head(pool).await?;
        let mut page = selection.page(pool, self.position).await?;
        while let Some(last) = page.last().map(|recorded| recorded.position) {
            let next = async {
                if last < head {
                    selection.page(pool, last).await
                } else {
                    Ok(Vec::new())
                }
            };
            let (next, ()) = tokio::try_join!(next, fold(self.group, connection, &page))?;
            self.events += page.len() as u64;
            (self.position, page) = (last, next);
            (self.on_progress)(last);
        }
        Ok(())
    }
}

/// Stops the projector and the readers, if that can be done at once. Readers queue behind a lock
/// that is being waited for, so waiting behind a backup would stop them for as long as it runs.
async fn take_over(transaction: &mut Connection, schema: &str, group: Group) -> Result<bool> {
    const LOCK_NOT_AVAILABLE: &str = "55P03";

    follower_of(group).hold(transaction).await?;
    let tables: Vec<_> = group
        .tables()
        .iter()
        .map(|table| format!("{schema}.{}", table.name))
        .collect();
    let sql = format!(
        "SET LOCAL lock_timeout = '100ms'; LOCK TABLE {}",
        tables.join(", ")
    );
    match sqlx::raw_sql(AssertSqlSafe(sql)).execute(transaction).await {
        Ok(_) => Ok(true),
        Err(sqlx::Error::Database(error))
            if error.code().as_deref() == Some(LOCK_NOT_AVAILABLE) =>
        {
            Ok(false)
        }
        Err(error) => Err(error.into()),
    }
}

/// The new table takes over the old one's readers, such as the query service's role.
async fn swap_in(transaction: &mut Connection, schema: &str, table: &Table) -> Result<()> {
    let readers = "
        SELECT CASE grantee WHEN 0 THEN 'PUBLIC' ELSE grantee::regrole::text END
        FROM pg_class, aclexplode(relacl)
        WHERE oid = $1::text::regclass AND privilege_type = 'SELECT'";
    let readers: Vec<String> = sqlx::query_scalar(readers)
        .bind(format!("{schema}.{}", table.name))
        .fetch_all(&mut *transaction)
        .await?;
    let name = table.name;
    let mut sql =
        format!("DROP TABLE {schema}.{name}; ALTER TABLE rebuild.{name} SET SCHEMA {schema};");
    if !readers.is_empty() {
        // `regrole` has already quoted the names.
        sql += &format!("GRANT SELECT ON {schema}.{name} TO {}", readers.join(", "));
    }
    sqlx::raw_sql(AssertSqlSafe(sql))
        .execute(transaction)
        .await?;
    Ok(())
}
