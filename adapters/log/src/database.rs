//! Connections to Postgres, all set up the same way.

use std::time::Duration;

use sqlx::postgres::{PgConnectOptions, PgPoolOptions};
use sqlx::{ConnectOptions, PgConnection, PgPool};

const POOL_SIZE: u32 = 12;
const CONNECT_TIMEOUT: Duration = Duration::from_secs(3);

/// The server's defaults must not weaken the log: it needs durable commits and a new snapshot for
/// each statement, and a frozen node must not hold its lock for long.
const SESSION: &str = "
    SET default_transaction_isolation = 'read committed';
    SET idle_in_transaction_session_timeout = '15s';
    SET client_min_messages = warning;
    SET jit = off;
    SELECT set_config('synchronous_commit', 'on', false)
    WHERE current_setting('synchronous_commit') = 'off'";

#[derive(Clone)]
pub struct Database {
    pool: PgPool,
}

impl Database {
    /// Connects on first use, so that a service can start before the database does.
    pub fn new(url: &str) -> sqlx::Result<Self> {
        let options: PgConnectOptions = url.parse()?;
        let pool = PgPoolOptions::new()
            .max_connections(POOL_SIZE)
            .acquire_timeout(CONNECT_TIMEOUT)
            .after_connect(|connection, _| Box::pin(set_up(connection)))
            .connect_lazy_with(
                options
                    .application_name("forgium")
                    .disable_statement_logging(),
            );
        Ok(Self { pool })
    }

    pub fn pool(&self) -> &PgPool {
        &self.pool
    }

    /// A connection outside the pool, for work that keeps one or changes its settings.
    pub async fn connect(&self) -> sqlx::Result<PgConnection> {
        let options = self.pool.connect_options();
        let connecting = tokio::time::timeout(CONNECT_TIMEOUT, options.connect());
        let mut connection = connecting.await.map_err(std::io::Error::from)??;
        set_up(&mut connection).await?;
        Ok(connection)
    }

    /// Whether the database answers and has been migrated.
    pub async fn check(&self) -> sqlx::Result<()> {
        sqlx::query("SELECT FROM public_keys LIMIT 1")
            .fetch_one(&self.pool)
            .await?;
        Ok(())
    }
}

async fn set_up(connection: &mut PgConnection) -> sqlx::Result<()> {
    sqlx::raw_sql(SESSION).execute(connection).await?;
    Ok(())
}
