//! The loop that every follower runs.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use forgium_log::{Claim, Database, Follower, Result, Wakeups};
use opentelemetry::KeyValue;

/// A turn does not wake the followers, so this also decides how large a busy one's batches grow.
const POLL_INTERVAL: Duration = Duration::from_millis(100);
const RETRY_DELAY: Duration = Duration::from_millis(500);
/// A shorter page means that the follower has nearly caught up, and may as well let events gather.
const BACKLOG: usize = 2_000;

/// Whether a follower's last attempt succeeded.
#[derive(Clone, Default)]
pub struct Health(Arc<AtomicBool>);

impl Health {
    pub fn is_ok(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }

    fn set(&self, is_ok: bool) {
        self.0.store(is_ok, Ordering::Relaxed);
    }
}

pub(crate) trait Handler {
    /// Called at the start, and again after every failure.
    async fn prepare(&mut self) -> Result<()>;

    /// Fails if there is trouble even though there is nothing to handle.
    fn check(&self) -> Result<()> {
        Ok(())
    }

    async fn handle(&mut self, claim: &mut Claim) -> Result<()>;
}

/// Runs until it is dropped.
pub(crate) async fn follow(
    db: &Database,
    follower: Follower,
    mut wakeups: Wakeups,
    health: &Health,
    mut handler: impl Handler,
) {
    let meter = opentelemetry::global::meter("forgium");
    let gauge = meter
        .i64_gauge("forgium.follower.lag")
        .with_unit("{event}")
        .build();
    let measure_lag = async || {
        let lag = follower.lag(db).await?;
        gauge.record(lag, &[KeyValue::new("forgium.follower", follower.name)]);
        Ok::<_, forgium_log::Error>(lag)
    };
    let mut last_failure = None;
    loop {
        let attempt = async {
            measure_lag().await?;
            handler.prepare().await?;
            loop {
                handler.check()?;
                // Claiming writes to the checkpoint's row, which an idle follower should not do.
                let lag = measure_lag().await?;
                let handled = if lag > 0 {
                    step(db, follower, &mut handler).await?
                } else {
                    0
                };
                health.set(true);
                if last_failure.take().is_some() {
                    tracing::info!(follower = follower.name, "following the log again");
                }
                if handled == 0 || (handled < BACKLOG && handled as i64 >= lag) {
                    wakeups.wait(POLL_INTERVAL).await;
                }
            }
        };
        let Err(error): Result<std::convert::Infallible> = attempt.await;
        health.set(false);
        let failure = Some(error.to_string());
        if failure != last_failure {
            tracing::error!(follower = follower.name, %error, "stopped following the log; retrying");
            last_failure = failure;
        }
        tokio::time::sleep(RETRY_DELAY).await;
    }
}

async fn step(db: &Database, follower: Follower, handler: &mut impl Handler) -> Result<usize> {
    let Some(mut claim) = follower.claim(db).await? else {
        return Ok(0);
    };
    handler.handle(&mut claim).await?;
    let handled = claim.events.len();
    claim.complete().await?;
    Ok(handled)
}
