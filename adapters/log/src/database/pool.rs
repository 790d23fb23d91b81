//! Connections that requests and jobs share.
//!
//! sqlx's pool tests each returned connection with no deadline, so every connection that goes silent
//! would cost it a place for good. This one takes back only what is known to be idle, and closes the
//! rest. That also makes it safe to drop any caller at any `.await`.

use std::ops::{Deref, DerefMut};
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;

use futures_util::future::BoxFuture;
use futures_util::stream::{self, BoxStream};
use futures_util::{StreamExt, TryFutureExt, TryStreamExt};
use sqlx::postgres::{PgQueryResult, PgRow, PgStatement, PgTypeInfo};
use sqlx::{Describe, Either, Execute, Executor, Postgres, SqlStr};
use tokio::runtime::Handle;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use super::{Connection, Target, Workload};

const SIZE: usize = 12;
const LONGEST_WAIT: Duration = Duration::from_secs(3);
/// Connections are replaced now and then, so that the pool shrinks again after a burst.
const LIFETIME: Duration = Duration::from_secs(30 * 60);

/// Clones share the connections.
#[derive(Clone)]
pub struct Pool(Arc<Shared>);

struct Shared {
    target: Target,
    places: Arc<Semaphore>,
    idle: Mutex<Vec<Connection>>,
}

impl Pool {
    pub(super) fn new(target: Target) -> Self {
        Self(Arc::new(Shared {
            target,
            places: Arc::new(Semaphore::new(SIZE)),
            idle: Mutex::default(),
        }))
    }

    pub async fn acquire(&self) -> sqlx::Result<Pooled> {
        let place = Arc::clone(&self.0.places).acquire_owned();
        let Ok(Ok(place)) = tokio::time::timeout(LONGEST_WAIT, place).await else {
            return Err(sqlx::Error::PoolTimedOut);
        };
        let connection = match self.reuse().await {
            Some(connection) => connection,
            None => Connection::open(self.target(), Workload::Serving).await?,
        };
        Ok(Pooled {
            connection: Some(connection),
            is_in_transaction: false,
            pool: self.clone(),
            _place: place,
        })
    }

    pub async fn begin(&self) -> sqlx::Result<Transaction> {
        self.begin_with("BEGIN").await
    }

    /// `begin` is SQL that opens a transaction.
    pub async fn begin_with(&self, begin: &'static str) -> sqlx::Result<Transaction> {
        let mut pooled = self.acquire().await?;
        pooled.is_in_transaction = true;
        pooled.execute(begin).await?;
        Ok(Transaction(Some(pooled)))
    }

    pub(crate) fn target(&self) -> &Target {
        &self.0.target
    }

    async fn reuse(&self) -> Option<Connection> {
        let mut connection = {
            let mut idle = self.idle();
            idle.retain(|connection| connection.age() < LIFETIME);
            idle.pop()?
        };
        if connection.is_alive().await {
            return Some(connection);
        }
        self.distrust_idle_connections();
        None
    }

    /// What broke one connection has usually broken them all, and testing each would take long.
    fn distrust_idle_connections(&self) {
        self.idle().clear();
    }

    fn idle(&self) -> MutexGuard<'_, Vec<Connection>> {
        self.0.idle.lock().expect("no holder can panic")
    }
}

/// It shows no field, because the target holds a password.
impl std::fmt::Debug for Pool {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Pool").finish_non_exhaustive()
    }
}

/// A connection that goes back to its pool when it is dropped.
pub struct Pooled {
    /// It is `None` only during the drop.
    connection: Option<Connection>,
    is_in_transaction: bool,
    pool: Pool,
    _place: OwnedSemaphorePermit,
}

impl Pooled {
    async fn end_transaction(mut self, end: &'static str) -> sqlx::Result<()> {
        self.execute(end).await?;
        self.is_in_transaction = false;
        Ok(())
    }
}

impl Drop for Pooled {
    fn drop(&mut self) {
        match self.connection.take() {
            Some(it) if it.is_broken() => self.pool.distrust_idle_connections(),
            Some(it) if it.is_idle() && !self.is_in_transaction => self.pool.idle().push(it),
            _ => {}
        }
    }
}

impl Deref for Pooled {
    type Target = Connection;

    fn deref(&self) -> &Connection {
        self.connection.as_ref().expect("it is not yet dropped")
    }
}

impl DerefMut for Pooled {
    fn deref_mut(&mut self) -> &mut Connection {
        self.connection.as_mut().expect("it is not yet dropped")
    }
}

/// Dropping it uncommitted rolls it back.
pub struct Transaction(Option<Pooled>);

impl Transaction {
    pub async fn commit(self) -> sqlx::Result<()> {
        self.commit_with("COMMIT").await
    }

    /// `commit` is SQL that ends in `COMMIT`. It is sent as one message, so Postgres releases any lock
    /// that it takes without waiting for this process again.
    pub async fn commit_with(mut self, commit: &'static str) -> sqlx::Result<()> {
        let pooled = self.0.take().expect("it has not yet ended");
        pooled.end_transaction(commit).await
    }
}

impl Drop for Transaction {
    fn drop(&mut self) {
        // Closing the connection would roll back too, but the next request would pay for a new one.
        if let Some(pooled) = self.0.take().filter(|pooled| pooled.is_idle())
            && let Ok(runtime) = Handle::try_current()
        {
            runtime.spawn(pooled.end_transaction("ROLLBACK"));
        }
    }
}

impl Deref for Transaction {
    type Target = Connection;

    fn deref(&self) -> &Connection {
        self.0.as_ref().expect("it has not yet ended")
    }
}

impl DerefMut for Transaction {
    fn deref_mut(&mut self) -> &mut Connection {
        self.0.as_mut().expect("it has not yet ended")
    }
}

impl<'p> Executor<'p> for &'p Pool {
    type Database = Postgres;

    /// Reads the whole answer first. To stop early, [`Pool::acquire`] a connection.
    fn fetch_many<'e, 'q: 'e, E>(
        self,
        query: E,
    ) -> BoxStream<'e, sqlx::Result<Either<PgQueryResult, PgRow>>>
    where
        'p: 'e,
        E: 'q + Execute<'q, Postgres>,
    {
        let answer = async move {
            let mut connection = self.acquire().await?;
            let steps: Vec<_> = connection.fetch_many(query).try_collect().await?;
            Ok(stream::iter(steps).map(Ok))
        };
        answer.try_flatten_stream().boxed()
    }

    fn fetch_optional<'e, 'q: 'e, E>(self, query: E) -> BoxFuture<'e, sqlx::Result<Option<PgRow>>>
    where
        'p: 'e,
        E: 'q + Execute<'q, Postgres>,
    {
        Box::pin(async move { self.acquire().await?.fetch_optional(query).await })
    }

    fn prepare_with<'e>(
        self,
        sql: SqlStr,
        parameters: &'e [PgTypeInfo],
    ) -> BoxFuture<'e, sqlx::Result<PgStatement>>
    where
        'p: 'e,
    {
        Box::pin(async move { self.acquire().await?.prepare_with(sql, parameters).await })
    }

    fn describe<'e>(self, sql: SqlStr) -> BoxFuture<'e, sqlx::Result<Describe<Postgres>>>
    where
        'p: 'e,
    {
        Box::pin(async move { self.acquire().await?.describe(sql).await })
    }
}
