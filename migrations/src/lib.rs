//! The schema of the log and of the tables beside it. The read models bring their own.
//!
//! It is a crate so that the SQL files travel with `cargo package`.

pub static MIGRATOR: sqlx::migrate::Migrator = sqlx::migrate!("./sql");

/// The version of the schema that this build needs.
pub fn latest_version() -> i64 {
    MIGRATOR.iter().fold(0, |latest, it| latest.max(it.version))
}
