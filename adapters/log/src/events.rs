//! Reading events, always a bounded page at a time.

use forgium_core::event::{Cursor, Envelope, Event, Position, Undecodable, Version};
use forgium_core::id::AccountId;
use forgium_core::time::Timestamp;
use futures_util::TryStreamExt;
use sqlx::postgres::PgRow;
use sqlx::{FromRow, PgExecutor, Row};
use uuid::Uuid;

use crate::{Error, Pool, Result};

/// Permanent events reach 256 KiB, so their pages are short.
const PERMANENT_PAGE: i64 = 200;
const MIXED_PAGE: i64 = 4_000;
/// A page of one account ends once it has this much.
const PAGE_BYTES: usize = 4 << 20;

macro_rules! select_events {
    ($rest:literal) => {
        concat!(
            "SELECT position, version, seal, id, account_id, actor, at, type, data FROM events ",
            $rest
        )
    };
}

pub struct Recorded {
    pub position: Position,
    /// Zero for an event that is in no stream.
    pub version: Version,
    pub seal: Option<String>,
    pub envelope: Envelope,
}

impl Recorded {
    pub fn decode(&self) -> Result<Event> {
        self.envelope
            .decode()
            .map_err(|cause| self.undecodable(cause))
    }

    /// The error for when this event, or a document inside it, cannot be read.
    pub fn undecodable(&self, cause: Undecodable) -> Error {
        Error::Undecodable {
            position: self.position,
            cause,
        }
    }

    pub fn is_permanent(&self) -> bool {
        self.seal.is_some()
    }
}

impl FromRow<'_, PgRow> for Recorded {
    fn from_row(row: &PgRow) -> sqlx::Result<Self> {
        Ok(Self {
            position: Position(row.try_get(0)?),
            version: Version(row.try_get::<Option<i64>, _>(1)?.unwrap_or_default()),
            seal: row.try_get(2)?,
            envelope: Envelope {
                id: row.try_get::<Uuid, _>(3)?.into(),
                account_id: row.try_get::<Uuid, _>(4)?.into(),
                actor: row.try_get(5)?,
                at: row.try_get::<chrono::DateTime<chrono::Utc>, _>(6)?.into(),
                type_name: row.try_get(7)?,
                data: row.try_get(8)?,
            },
        })
    }
}

/// The part of the log that a follower reads.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Selection {
    Everything,
    /// Only the permanent events, so that a backlog of runs cannot delay them.
    Permanent,
}

impl Selection {
    pub async fn page(self, db: impl PgExecutor<'_>, after: Position) -> Result<Vec<Recorded>> {
        let sql = match self {
            // The page ends early at the last permanent event that it has room for.
            Self::Everything => select_events!(
                "WHERE position > $1 AND position <= coalesce(
                     (SELECT position FROM events WHERE position > $1 AND stream = account_id
                      ORDER BY position OFFSET $3 LIMIT 1),
                     (SELECT max(position) FROM events))
                 ORDER BY position LIMIT $2"
            ),
            Self::Permanent => {
                select_events!(
                    "WHERE position > $1 AND stream = account_id ORDER BY position LIMIT least($2, $3)"
                )
            }
        };
        let query = sqlx::query_as(sql)
            .bind(after.0)
            .bind(MIXED_PAGE)
            .bind(PERMANENT_PAGE);
        Ok(query.fetch_all(db).await?)
    }

    /// The position of the latest event.
    pub async fn head(self, db: impl PgExecutor<'_>) -> Result<Position> {
        let sql = match self {
            Self::Everything => "SELECT coalesce(max(position), 0) FROM events",
            Self::Permanent => {
                "SELECT coalesce(max(position), 0) FROM events WHERE stream = account_id"
            }
        };
        Ok(Position(sqlx::query_scalar(sql).fetch_one(db).await?))
    }
}

/// The next events of an account's own stream, or of one of its interactions.
pub async fn stream_page(
    db: impl PgExecutor<'_>,
    account_id: AccountId,
    stream: impl Into<Uuid>,
    after: Version,
) -> Result<Vec<Recorded>> {
    let sql = "
        SELECT position, version, seal, id, account_id, actor, at, type, data FROM (
            SELECT *, sum(octet_length(data)) OVER (ORDER BY version) - octet_length(data) AS bytes_before
            FROM events WHERE stream = $1 AND version > $2 AND account_id = $3 ORDER BY version LIMIT $4
        ) AS page WHERE bytes_before < $5 ORDER BY version";
    let query = sqlx::query_as(sql)
        .bind(stream.into())
        .bind(after.0)
        .bind(Uuid::from(account_id))
        .bind(PERMANENT_PAGE);
    Ok(query.bind(PAGE_BYTES as i64).fetch_all(db).await?)
}

/// An account's permanent events, newest first.
pub async fn permanent_before(
    db: impl PgExecutor<'_>,
    account_id: AccountId,
    before: Version,
    limit: i64,
) -> Result<Vec<Recorded>> {
    let sql = select_events!("WHERE stream = $1 AND version < $2 ORDER BY version DESC LIMIT $3");
    let query = sqlx::query_as(sql).bind(Uuid::from(account_id));
    Ok(query.bind(before.0).bind(limit).fetch_all(db).await?)
}

/// Like [`permanent_before`], for only some types.
pub async fn permanent_of_types(
    db: impl PgExecutor<'_>,
    account_id: AccountId,
    types: &[&str],
    before: Version,
    limit: i64,
) -> Result<Vec<Recorded>> {
    let sql = select_events!(
        "WHERE stream = $1 AND version < $2 AND type = ANY ($4) ORDER BY version DESC LIMIT $3"
    );
    let query = sqlx::query_as(sql).bind(Uuid::from(account_id));
    let query = query.bind(before.0).bind(limit).bind(types);
    Ok(query.fetch_all(db).await?)
}

/// An account's events in order, without those that have expired, and whether more follow.
pub async fn account_feed(
    pool: &Pool,
    account_id: AccountId,
    after: Position,
    oldest: Timestamp,
    limit: i64,
) -> Result<(Vec<Recorded>, bool)> {
    // Row comparisons make the planner walk the account's index and not the whole log's.
    let sql = select_events!(
        "WHERE (account_id, position) > ($1, $2) AND account_id <= $1
           AND (stream = account_id OR at >= $3)
         ORDER BY account_id, position LIMIT $4"
    );
    let query = sqlx::query_as::<_, Recorded>(sql)
        .bind(Uuid::from(account_id))
        .bind(after.0);
    let query = query.bind(oldest.utc()).bind(limit + 1);
    let mut connection = pool.acquire().await?;
    let mut rows = query.fetch(&mut *connection);
    let (mut page, mut bytes) = (Vec::new(), 0);
    while let Some(recorded) = rows.try_next().await? {
        if bytes > PAGE_BYTES {
            return Ok((page, true));
        }
        bytes += recorded.envelope.data.len();
        page.push(recorded);
    }
    let has_more = page.len() as i64 > limit;
    page.truncate(limit as usize);
    Ok((page, has_more))
}

/// Whether the cursor is from a part of the log that a restore or a failover has lost.
pub async fn is_lost(db: impl PgExecutor<'_>, cursor: Cursor) -> Result<bool> {
    let sql = "SELECT (SELECT coalesce(max(position), 0) FROM events),
                      (SELECT id FROM events WHERE position = $1)";
    let query = sqlx::query_as(sql).bind(cursor.position.0);
    let (head, found): (i64, Option<Uuid>) = query.fetch_one(db).await?;
    Ok(cursor.is_lost(Position(head), found.map(Into::into)))
}

/// Where an export ends. The two parts are read apart, so that a verifier sees any disagreement.
pub struct AuditHead {
    pub last_event: Version,
    pub checkpoint: String,
}

pub async fn audit_head(db: impl PgExecutor<'_>, account_id: AccountId) -> Result<AuditHead> {
    let sql = "SELECT (SELECT coalesce(max(version), 0) FROM events WHERE stream = $1),
                      coalesce((SELECT checkpoint FROM account_heads WHERE account_id = $1), 'null')";
    let (last_event, checkpoint) = sqlx::query_as(sql)
        .bind(Uuid::from(account_id))
        .fetch_one(db)
        .await?;
    Ok(AuditHead {
        last_event: Version(last_event),
        checkpoint,
    })
}
