//! Bringing the database's schema up to date.

use forgium_log::{Database, Error, Result, Workload};
use forgium_migrations::MIGRATOR;
use sqlx::migrate::MigrateError;

const NEWER_SCHEMA: &str = "a newer version of Forgium has migrated this database, so this version \
    must not write to it; upgrade this node";

pub(crate) async fn migrate(db: &Database) -> Result<()> {
    require_utf8(db).await?;
    let mut connection = db.connect(Workload::Maintenance).await?;
    let migrating = connection.run(async |raw| Ok(MIGRATOR.run(raw).await));
    match migrating.await? {
        Ok(()) => Ok(()),
        Err(MigrateError::VersionMissing(_)) => Err(Error::Unusable(NEWER_SCHEMA)),
        Err(error) => Err(sqlx::Error::from(error).into()),
    }
}

/// In a narrower encoding, one emoji would fail every turn that shares its commit. `SQL_ASCII`
/// stores any bytes.
pub async fn require_utf8(db: &Database) -> Result<()> {
    let sql = "SELECT current_setting('server_encoding') IN ('UTF8', 'SQL_ASCII')";
    // The simple protocol leaves no prepared statement behind in a pooler that shares sessions.
    let row = sqlx::raw_sql(sql).fetch_one(db.pool()).await?;
    let is_utf8: bool = sqlx::Row::try_get(&row, 0)?;
    is_utf8
        .then_some(())
        .ok_or(Error::Unusable("the database's encoding must be UTF8"))
}
