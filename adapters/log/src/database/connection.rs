//! One connection, on which every statement has a deadline.
//!
//! Postgres cancels a statement that is slow. But after a failover a connection can simply go silent,
//! and sqlx would wait on it for ever, so this side keeps a slightly longer deadline of its own.

use std::io;
use std::time::Duration;

use futures_util::future::BoxFuture;
use futures_util::stream::{self, BoxStream};
use futures_util::{StreamExt, TryStreamExt};
use sqlx::postgres::{PgDatabaseError, PgQueryResult, PgRow, PgSeverity, PgStatement, PgTypeInfo};
use sqlx::{
    AssertSqlSafe, ConnectOptions, Describe, Either, Execute, Executor, PgConnection, Postgres,
    Row, SqlStr,
};
use tokio::time::{Instant, timeout, timeout_at};

use super::Target;

/// How much longer than Postgres this side waits, so that a slow statement fails with its real cause.
const GRACE: Duration = Duration::from_secs(2);
/// After this long unused, a connection is tested first, since Postgres may have gone meanwhile.
const TRUSTED_IDLE: Duration = Duration::from_millis(100);
const PING_TIMEOUT: Duration = Duration::from_secs(2);
const READ_ONLY: &str = "25006";

/// The server's defaults must not weaken the log: it needs durable commits and a new snapshot for
/// each statement. Time-outs and keepalive free the locks of a node that is frozen or cut off.
///
/// A session that already has our mark is one that a pooler shares between its clients.
const SESSION: &str = "
    SELECT coalesce(current_setting('forgium.session', true) = 'taken', false) AS is_shared,
           current_setting('transaction_read_only')::boolean AS is_read_only,
           pg_is_in_recovery() AS is_standby;
    SET forgium.session = 'taken';
    SET default_transaction_isolation = 'read committed';
    SET idle_in_transaction_session_timeout = '15s';
    SET tcp_keepalives_idle = '10s';
    SET tcp_keepalives_interval = '2s';
    SET tcp_keepalives_count = 3;
    SET tcp_user_timeout = '15s';
    SET client_min_messages = warning;
    SET jit = off;
    SELECT set_config('synchronous_commit', 'on', false)
    WHERE current_setting('synchronous_commit') = 'off'";

const SHARED_SESSION: &str = "the pooler shares one Postgres session between its clients, and \
    Forgium needs a session for each connection; in PgBouncer, set pool_mode = session";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Workload {
    Serving,
    /// A migration or a rebuild, whose statements may be long.
    Maintenance,
}

impl Workload {
    fn statement_timeout(self) -> Duration {
        match self {
            Self::Serving => Duration::from_secs(10),
            Self::Maintenance => Duration::from_secs(30 * 60),
        }
    }

    fn settings(self) -> String {
        let statement = self.statement_timeout().as_secs();
        let idle = match self {
            Self::Serving => 0,
            // It holds a lock for its whole session, which must end if its process freezes.
            Self::Maintenance => 30,
        };
        format!("SET statement_timeout = '{statement}s'; SET idle_session_timeout = '{idle}s'")
    }
}

#[derive(Debug)]
pub struct Connection {
    raw: PgConnection,
    condition: Condition,
    patience: Duration,
    opened_at: Instant,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Condition {
    IdleSince(Instant),
    /// A statement was sent, and its caller has not read the whole answer.
    Busy,
    Broken,
}

impl Connection {
    pub(super) async fn open(target: &Target, workload: Workload) -> sqlx::Result<Self> {
        let opening = async {
            let mut raw = target.options.connect().await?;
            let set_up = AssertSqlSafe(format!("{SESSION}; {}", workload.settings()));
            let rows = sqlx::raw_sql(set_up).fetch_all(&mut raw).await?;
            let session = rows.first().ok_or(sqlx::Error::RowNotFound)?;
            if session.try_get("is_shared")? {
                return Err(sqlx::Error::Configuration(SHARED_SESSION.into()));
            }
            target.check_session(
                session.try_get("is_read_only")?,
                session.try_get("is_standby")?,
            )?;
            Ok(raw)
        };
        let opened = timeout(target.connect_timeout, opening).await;
        Ok(Self {
            raw: opened.map_err(|_| no_answer())??,
            condition: Condition::IdleSince(Instant::now()),
            patience: workload.statement_timeout() + GRACE,
            opened_at: Instant::now(),
        })
    }

    /// Runs what needs sqlx's own connection, under the deadline of one statement.
    pub async fn run<'c, T, Work>(
        &'c mut self,
        work: impl FnOnce(&'c mut PgConnection) -> Work,
    ) -> sqlx::Result<T>
    where
        Work: Future<Output = sqlx::Result<T>>,
    {
        self.condition = Condition::Busy;
        let outcome = timeout(self.patience, work(&mut self.raw)).await;
        let outcome = outcome.unwrap_or_else(|_| Err(no_answer()));
        self.condition = Condition::after(outcome.as_ref().err());
        outcome
    }

    /// Whether it can be used again. One that has been idle for a while is asked.
    pub async fn is_alive(&mut self) -> bool {
        let Condition::IdleSince(since) = self.condition else {
            return false;
        };
        since.elapsed() < TRUSTED_IDLE || {
            let ping = timeout(PING_TIMEOUT, sqlx::Connection::ping(&mut self.raw));
            matches!(ping.await, Ok(Ok(())))
        }
    }

    pub(super) fn is_idle(&self) -> bool {
        matches!(self.condition, Condition::IdleSince(_))
    }

    pub(super) fn is_broken(&self) -> bool {
        self.condition == Condition::Broken
    }

    pub(super) fn age(&self) -> Duration {
        self.opened_at.elapsed()
    }
}

impl Condition {
    fn after(error: Option<&sqlx::Error>) -> Self {
        match error {
            Some(error) if ends_the_session(error) => Self::Broken,
            _ => Self::IdleSince(Instant::now()),
        }
    }
}

/// A session that refuses writes is given up too, since a new one may reach the new primary.
fn ends_the_session(error: &sqlx::Error) -> bool {
    let from_postgres = error.as_database_error();
    let refusal = from_postgres.and_then(|error| error.try_downcast_ref::<PgDatabaseError>());
    refusal.is_none_or(|it| it.severity() != PgSeverity::Error || it.code() == READ_ONLY)
}

fn no_answer() -> sqlx::Error {
    io::Error::new(io::ErrorKind::TimedOut, "no answer came in time").into()
}

impl<'c> Executor<'c> for &'c mut Connection {
    type Database = Postgres;

    fn fetch_many<'e, 'q: 'e, E>(
        self,
        query: E,
    ) -> BoxStream<'e, sqlx::Result<Either<PgQueryResult, PgRow>>>
    where
        'c: 'e,
        E: 'q + Execute<'q, Postgres>,
    {
        self.condition = Condition::Busy;
        let deadline = Instant::now() + self.patience;
        let state = (self.raw.fetch_many(query), &mut self.condition);
        let steps = stream::try_unfold(state, move |(mut answer, condition)| async move {
            let next = timeout_at(deadline, answer.try_next()).await;
            let next = next.unwrap_or_else(|_| Err(no_answer()));
            if !matches!(next, Ok(Some(_))) {
                *condition = Condition::after(next.as_ref().err());
            }
            Ok(next?.map(|step| (step, (answer, condition))))
        });
        steps.boxed()
    }

    fn fetch_optional<'e, 'q: 'e, E>(self, query: E) -> BoxFuture<'e, sqlx::Result<Option<PgRow>>>
    where
        'c: 'e,
        E: 'q + Execute<'q, Postgres>,
    {
        Box::pin(self.run(move |raw| raw.fetch_optional(query)))
    }

    fn prepare_with<'e>(
        self,
        sql: SqlStr,
        parameters: &'e [PgTypeInfo],
    ) -> BoxFuture<'e, sqlx::Result<PgStatement>>
    where
        'c: 'e,
    {
        Box::pin(self.run(move |raw| raw.prepare_with(sql, parameters)))
    }

    fn describe<'e>(self, sql: SqlStr) -> BoxFuture<'e, sqlx::Result<Describe<Postgres>>>
    where
        'c: 'e,
    {
        Box::pin(self.run(move |raw| raw.describe(sql)))
    }
}
