//! Telling the followers that there are new events, so that they need not wait for their next poll.

use std::time::Duration;

use sqlx::postgres::{PgListener, PgPoolOptions};
use sqlx::{Executor, PgExecutor};
use tokio::sync::watch;
use tokio::time::timeout;

use crate::{Database, Result};

/// The SQL function `append_staged_change` notifies it too.
const CHANNEL: &str = "forgium_log";
const RELISTEN_DELAY: Duration = Duration::from_secs(1);
/// After this long with no news, the listener checks that its connection still answers.
const QUIET: Duration = Duration::from_secs(5);
const ANSWER_TIMEOUT: Duration = Duration::from_secs(5);

/// Asks the followers to look now. Turns do not, because a notification costs a busy log more than
/// it gains; a reader that is waiting does.
pub(crate) async fn wake_followers(db: impl PgExecutor<'_>) -> Result<()> {
    sqlx::query("SELECT pg_notify($1, '')")
        .bind(CHANNEL)
        .execute(db)
        .await?;
    Ok(())
}

/// Hears of new events. News is lost while it reconnects, so followers poll as well.
#[derive(Clone)]
pub struct Wakeups(watch::Receiver<()>);

impl Wakeups {
    pub fn listen(db: Database) -> Self {
        let (sender, receiver) = watch::channel(());
        tokio::spawn(async move {
            while !sender.is_closed() {
                if let Err(error) = forward(&db, &sender).await {
                    tracing::debug!(%error, "not listening for new events");
                    tokio::time::sleep(RELISTEN_DELAY).await;
                }
            }
        });
        Self(receiver)
    }

    pub async fn wait(&mut self, at_most: Duration) {
        let _ = timeout(at_most, self.0.changed()).await;
    }
}

async fn forward(db: &Database, sender: &watch::Sender<()>) -> std::io::Result<()> {
    let subscribed = timeout(ANSWER_TIMEOUT, subscribe(db)).await?;
    let mut listener = subscribed.map_err(std::io::Error::other)?;
    while sender.send(()).is_ok() {
        let heard = match timeout(QUIET, listener.recv()).await {
            Ok(notification) => notification.map(drop),
            Err(_) => {
                let ping = timeout(ANSWER_TIMEOUT, listener.execute("SELECT"));
                ping.await?.map(drop)
            }
        };
        heard.map_err(std::io::Error::other)?;
    }
    Ok(())
}

/// sqlx's listener takes its connection only from a pool of sqlx's own.
async fn subscribe(db: &Database) -> sqlx::Result<PgListener> {
    let pool = PgPoolOptions::new()
        .max_connections(1)
        .idle_timeout(None)
        .max_lifetime(None)
        .connect_lazy_with(db.pool().target().options.clone());
    let mut listener = PgListener::connect_with(&pool).await?;
    listener.listen(CHANNEL).await?;
    Ok(listener)
}
