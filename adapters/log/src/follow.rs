//! Following the log from a checkpoint.
//!
//! Any number of copies of a follower may run: the one that locks the checkpoint row does the work.
//! It keeps the row only while it keeps talking to Postgres.

use std::time::{Duration, Instant};

use forgium_core::event::Position;
use forgium_core::id::AccountId;
use sqlx::PgExecutor;
use uuid::Uuid;

use crate::wakeups::wake_followers;
use crate::{Connection, Database, Error, Recorded, Result, Selection, Transaction};

const READ_YOUR_WRITES_TIMEOUT: Duration = Duration::from_secs(2);
const LONGEST_PAUSE: Duration = Duration::from_millis(25);

/// Postgres ends the session of a copy that freezes with the views' checkpoint, and another takes over.
const BEGIN_FOR_VIEWS: &str = "BEGIN; SET LOCAL idle_in_transaction_session_timeout = '5s'";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Follower {
    pub name: &'static str,
    pub selection: Selection,
}

/// The sole right to handle `events`. Dropping it leaves them for the next try.
pub struct Claim {
    pub events: Vec<Recorded>,
    pub transaction: Transaction,
    follower: Follower,
}

impl Follower {
    pub const CATALOG: Self = Self::new("catalog", Selection::Permanent);
    pub const ACTIVITY: Self = Self::new("activity", Selection::Everything);
    pub const RELAY: Self = Self::new("relay", Selection::Everything);

    const fn new(name: &'static str, selection: Selection) -> Self {
        Self { name, selection }
    }

    pub async fn checkpoint(self, db: impl PgExecutor<'_>) -> Result<Position> {
        let query = sqlx::query_scalar("SELECT position FROM checkpoints WHERE follower = $1");
        Ok(Position(query.bind(self.name).fetch_one(db).await?))
    }

    /// How many events it has yet to handle. Sweeps leave holes, so this can overstate.
    pub async fn lag(self, db: &Database) -> Result<i64> {
        let sql = match self.selection {
            Selection::Everything => {
                "SELECT coalesce((SELECT max(position) FROM events), 0) - position
                 FROM checkpoints WHERE follower = $1"
            }
            Selection::Permanent => {
                "SELECT count(*) FROM events WHERE stream = account_id
                 AND position > (SELECT position FROM checkpoints WHERE follower = $1)"
            }
        };
        Ok(sqlx::query_scalar(sql)
            .bind(self.name)
            .fetch_one(db.pool())
            .await?)
    }

    /// The next page of events, unless there is none or another copy has it.
    pub async fn claim(self, db: &Database) -> Result<Option<Claim>> {
        let mut transaction = self.begin(db).await?;
        let query = sqlx::query_scalar(
            "SELECT position FROM checkpoints WHERE follower = $1 FOR UPDATE SKIP LOCKED",
        );
        let Some(checkpoint) = query
            .bind(self.name)
            .fetch_optional(&mut *transaction)
            .await?
        else {
            return Ok(None);
        };
        let events = self
            .selection
            .page(&mut *transaction, Position(checkpoint))
            .await?;
        Ok((!events.is_empty()).then_some(Claim {
            events,
            transaction,
            follower: self,
        }))
    }

    /// Begins a transaction that keeps every copy waiting until it ends.
    pub async fn pause(self, db: &Database) -> Result<Transaction> {
        let mut transaction = self.begin(db).await?;
        self.hold(&mut transaction).await?;
        Ok(transaction)
    }

    /// The relay waits on NATS inside its transaction, so it keeps the session's longer time-out.
    async fn begin(self, db: &Database) -> sqlx::Result<Transaction> {
        match self {
            Self::RELAY => db.pool().begin().await,
            _ => db.pool().begin_with(BEGIN_FOR_VIEWS).await,
        }
    }

    /// Keeps every copy waiting until the caller's transaction ends.
    pub async fn hold(self, transaction: &mut Connection) -> Result<()> {
        let query = sqlx::query("SELECT FROM checkpoints WHERE follower = $1 FOR UPDATE");
        query.bind(self.name).execute(transaction).await?;
        Ok(())
    }

    pub async fn save(self, transaction: &mut Connection, position: Position) -> Result<()> {
        let query = sqlx::query("UPDATE checkpoints SET position = $2 WHERE follower = $1");
        query
            .bind(self.name)
            .bind(position.0)
            .execute(transaction)
            .await?;
        Ok(())
    }

    /// Waits until it has handled every event that the account had when this was called.
    pub async fn wait_for(self, db: &Database, account_id: AccountId) -> Result<()> {
        let sql = match self.selection {
            // The row comparison makes the planner walk the account's index and not the log's.
            Selection::Everything => {
                "SELECT position, (SELECT position FROM checkpoints WHERE follower = $2) AS reached FROM events
                 WHERE (account_id, position) > ($1, 0) AND account_id <= $1
                 ORDER BY account_id DESC, position DESC LIMIT 1"
            }
            Selection::Permanent => {
                "SELECT position, (SELECT position FROM checkpoints WHERE follower = $2) AS reached FROM events
                 WHERE stream = $1 ORDER BY version DESC LIMIT 1"
            }
        };
        let query = sqlx::query_as(sql)
            .bind(Uuid::from(account_id))
            .bind(self.name);
        let (target, mut reached): (i64, i64) =
            query.fetch_optional(db.pool()).await?.unwrap_or_default();
        if reached < target {
            wake_followers(db.pool()).await?;
        }
        let started = Instant::now();
        while reached < target {
            if started.elapsed() > READ_YOUR_WRITES_TIMEOUT {
                let cause = format!(
                    "the {} views are behind the log; is a projector running?",
                    self.name
                );
                return Err(Error::Unavailable(cause));
            }
            tokio::time::sleep((started.elapsed() / 4).min(LONGEST_PAUSE)).await;
            reached = self.checkpoint(db.pool()).await?.0;
        }
        Ok(())
    }
}

impl Claim {
    /// Commits the checkpoint together with whatever was done in the transaction.
    pub async fn complete(mut self) -> Result<()> {
        if let Some(last) = self.events.last() {
            self.follower
                .save(&mut self.transaction, last.position)
                .await?;
        }
        // Losing this commit in a crash only means handling the same events again.
        let commit = "SET LOCAL synchronous_commit = off; COMMIT";
        Ok(self.transaction.commit_with(commit).await?)
    }
}
