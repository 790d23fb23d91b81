//! Postgres's notifications. Those sent while a listener reconnects are lost.

use std::time::Duration;

use sqlx::postgres::{PgListener, PgPoolOptions};
use sqlx::{Executor, PgExecutor};
use tokio::time::timeout;

use crate::Database;

const RELISTEN_DELAY: Duration = Duration::from_secs(1);
/// After this long with no news, the listener checks that its connection still answers.
const QUIET: Duration = Duration::from_secs(5);
const ANSWER_TIMEOUT: Duration = Duration::from_secs(5);

pub(crate) async fn send(
    db: impl PgExecutor<'_>,
    channel: &str,
    payload: &str,
) -> sqlx::Result<()> {
    let query = sqlx::query("SELECT pg_notify($1, $2)")
        .bind(channel)
        .bind(payload);
    query.execute(db).await.map(drop)
}

/// Runs until it is dropped. Each time that it connects, `hear` also gets an empty payload.
pub(crate) async fn listen(db: &Database, channel: &str, hear: impl Fn(&str)) {
    loop {
        let Err(error) = forward(db, channel, &hear).await;
        tracing::debug!(%error, channel, "not listening");
        tokio::time::sleep(RELISTEN_DELAY).await;
    }
}

async fn forward(
    db: &Database,
    channel: &str,
    hear: &impl Fn(&str),
) -> std::io::Result<std::convert::Infallible> {
    let subscribed = timeout(ANSWER_TIMEOUT, subscribe(db, channel)).await?;
    let mut listener = subscribed.map_err(std::io::Error::other)?;
    hear("");
    loop {
        let heard = match timeout(QUIET, listener.recv()).await {
            Ok(notification) => notification.map(|it| hear(it.payload())),
            Err(_) => timeout(ANSWER_TIMEOUT, listener.execute("SELECT"))
                .await?
                .map(drop),
        };
        heard.map_err(std::io::Error::other)?;
    }
}

/// sqlx's listener takes its connection only from a pool of sqlx's own.
async fn subscribe(db: &Database, channel: &str) -> sqlx::Result<PgListener> {
    let pool = PgPoolOptions::new()
        .max_connections(1)
        .idle_timeout(None)
        .max_lifetime(None)
        .connect_lazy_with(db.pool().target().options.clone());
    let mut listener = PgListener::connect_with(&pool).await?;
    listener.listen(channel).await?;
    Ok(listener)
}
