//! The read models. Each module has one: its table, how events fold into it, and how it is queried.
//!
//! Invariant: a fold uses only the events and its own tables, with no clock, network or randomness.
//! A view of permanent events depends on no expiring one, and an expiring stream's later events
//! update rows but never create them. So a rebuild equals the live view, also after a sweep.

pub mod capabilities;
pub mod credentials;
pub mod gap_topics;
pub mod gaps;
pub mod interactions;
pub mod keys;
pub mod ratings;
pub mod run_search;
pub mod runs;
pub mod settings;
pub mod transcripts;
pub mod usage;

/// An event, decoded.
pub struct Fact<'a> {
    pub position: Position,
    pub envelope: &'a Envelope,
    pub event: Event,
}

pub struct Table {
    pub name: &'static str,
    /// The SQL that creates the table. It names no schema, so a rebuild can run it in another one.
    pub definition: &'static str,
}

/// Read models that share a checkpoint.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Group {
    /// These views are built from permanent events alone, so a backlog of runs cannot delay them.
    Catalog,
    Activity,
}

impl Group {
    pub const ALL: [Self; 2] = [Self::Catalog, Self::Activity];

    pub fn tables(self) -> &'static [Table] {
        match self {
            Self::Catalog => &[capabilities::TABLE, credentials::TABLE, settings::TABLE],
            Self::Activity => &[
                runs::TABLE,
                usage::TABLE,
                gaps::TABLE,
                interactions::TABLE,
                ratings::TABLE,
            ],
        }
    }

    pub async fn fold(self, transaction: &mut Connection, facts: &[Fact<'_>]) -> sqlx::Result<()> {
        match self {
            Self::Catalog => {
                for fact in facts {
                    capabilities::fold(transaction, fact).await?;
                    credentials::fold(transaction, fact).await?;
                    settings::fold(transaction, fact).await?;
                }
            }
            // Events are folded a table at a time. Sweeps can go last, since they name only earlier
            // positions.
            Self::Activity => {
                runs::fold(transaction, facts).await?;
                gaps::fold(transaction, facts).await?;
                interactions::fold(transaction, facts).await?;
                ratings::fold(transaction, facts).await?;
                for fact in facts {
                    if let Event::RetentionSwept(swept) = &fact.event {
                        while forget(transaction, fact.envelope.account_id, swept).await? > 0 {}
                    }
                }
            }
        }
        Ok(())
    }
}

/// Deletes a chunk of the rows that `swept` names, and says how many that was.
pub async fn forget(
    transaction: &mut Connection,
    account_id: AccountId,
    swept: &RetentionSwept,
) -> sqlx::Result<u64> {
    const CHUNK: i64 = 5_000;

    let mut deleted = 0;
    for sql in [
        runs::FORGET,
        gaps::FORGET,
        interactions::FORGET,
        ratings::FORGET,
    ] {
        let query = sqlx::query_scalar::<_, i64>(sql).bind(uuid::Uuid::from(account_id));
        let query = query
            .bind(swept.before.utc())
            .bind(swept.through.0)
            .bind(CHUNK);
        deleted += query.fetch_one(&mut *transaction).await?.unsigned_abs();
    }
    // A usage row whose runs are all gone would not exist in a rebuilt view.
    usage::drop_empty(transaction, account_id, swept).await?;
    Ok(deleted)
}

/// The start of a statement that deletes, as `gone`, a chunk of a table's swept rows.
macro_rules! with_swept_rows {
    ($table:literal) => {
        concat!(
            "WITH gone AS (DELETE FROM ",
            $table,
            " WHERE ctid = ANY (ARRAY(SELECT ctid FROM ",
            $table,
            " WHERE account_id = $1 AND at < $2 AND position <= $3 ORDER BY at LIMIT $4)) RETURNING *) ",
        )
    };
}
use forgium_core::event::{Envelope, Event, Position, RetentionSwept};
use forgium_core::id::AccountId;
use forgium_log::Connection;
use with_swept_rows;

/// A page, and whether another follows.
pub struct Page<T> {
    pub items: Vec<T>,
    pub has_more: bool,
}

impl<T> Page<T> {
    /// `rows` were fetched with one more than `limit`.
    pub fn of(mut rows: Vec<T>, limit: i64) -> Self {
        let limit = usize::try_from(limit).unwrap_or_default();
        let has_more = rows.len() > limit;
        rows.truncate(limit);
        Self {
            items: rows,
            has_more,
        }
    }
}

/// One value from each row, as an array for `unnest`.
fn column<'a, Row, Value>(rows: &'a [Row], value: impl FnMut(&'a Row) -> Value) -> Vec<Value> {
    rows.iter().map(value).collect()
}

fn undecodable(error: impl std::error::Error + Send + Sync + 'static) -> sqlx::Error {
    sqlx::Error::Decode(Box::new(error))
}
