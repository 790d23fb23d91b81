//! Telling the followers that there are new events, so that they need not wait for their next poll.

use std::time::Duration;

use sqlx::PgExecutor;
use tokio::sync::watch;
use tokio::time::timeout;

use crate::{Database, Result, notifications};

/// The SQL function `append_staged_change` notifies it too.
const CHANNEL: &str = "forgium_log";

/// Asks the followers to look now. Turns do not, because a notification costs a busy log more than
/// it gains; a reader that is waiting does.
pub(crate) async fn wake_followers(db: impl PgExecutor<'_>) -> Result<()> {
    Ok(notifications::send(db, CHANNEL, "").await?)
}

/// Hears of new events. News is lost while it reconnects, so followers poll as well.
#[derive(Clone)]
pub struct Wakeups(watch::Receiver<()>);

impl Wakeups {
    pub fn listen(db: Database) -> Self {
        let (sender, receiver) = watch::channel(());
        tokio::spawn(async move {
            tokio::select! {
                () = notifications::listen(&db, CHANNEL, |_| _ = sender.send(())) => {}
                () = sender.closed() => {}
            }
        });
        Self(receiver)
    }

    pub async fn wait(&mut self, at_most: Duration) {
        let _ = timeout(at_most, self.0.changed()).await;
    }
}
