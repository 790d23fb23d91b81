//! The loop that every follower runs.

use std::convert::Infallible;
use std::time::Duration;

use forgium_core::event::Position;
use forgium_log::{Claim, Database, Follower, Result, Wakeups};
use opentelemetry::KeyValue;
use opentelemetry::metrics::Gauge;

use crate::Health;

/// A turn does not wake the followers, so this also decides how large a busy one's batches grow.
const POLL_INTERVAL: Duration = Duration::from_millis(100);
const RETRY_DELAY: Duration = Duration::from_millis(500);
/// A shorter page means that the follower has nearly caught up, and may as well let events gather.
const BACKLOG: usize = 2_000;

pub(crate) trait Handler {
    /// Called at the start, and again after every failure.
    async fn prepare(&mut self) -> Result<()>;

    /// Called before each look at the log, even when there is nothing to handle.
    async fn maintain(&mut self) -> Result<()> {
        Ok(())
    }

    async fn handle(&mut self, claim: &mut Claim) -> Result<()>;
}

/// Runs until it is dropped.
pub(crate) async fn follow(
    db: &Database,
    follower: Follower,
    wakeups: Wakeups,
    health: &Health,
    handler: impl Handler,
) {
    let meter = opentelemetry::global::meter("forgium");
    let lag_gauge = meter.i64_gauge("forgium.follower.lag").with_unit("{event}");
    let mut supervisor = Supervisor {
        db,
        follower,
        wakeups,
        health,
        handler,
        lag_gauge: lag_gauge.build(),
        last_failure: None,
        seen_checkpoint: None,
    };
    loop {
        let Err(error) = supervisor.follow_until_failure().await;
        health.record_failure(&error);
        let failure = Some(error.to_string());
        if failure != supervisor.last_failure {
            tracing::error!(follower = follower.name, %error, "stopped following the log; retrying");
            supervisor.last_failure = failure;
        }
        tokio::time::sleep(RETRY_DELAY).await;
    }
}

struct Supervisor<'a, H> {
    db: &'a Database,
    follower: Follower,
    wakeups: Wakeups,
    health: &'a Health,
    handler: H,
    lag_gauge: Gauge<i64>,
    last_failure: Option<String>,
    /// Where the checkpoint was when another copy last had the claim.
    seen_checkpoint: Option<Position>,
}

impl<H: Handler> Supervisor<'_, H> {
    async fn follow_until_failure(&mut self) -> Result<Infallible> {
        self.db.refresh().await?;
        self.measure_lag().await?;
        self.handler.prepare().await?;
        loop {
            self.handler.maintain().await?;
            // Claiming writes to the checkpoint's row, which an idle follower should not do.
            let lag = self.measure_lag().await?;
            let handled = if lag > 0 { self.step().await? } else { 0 };
            if lag <= 0 || handled > 0 || self.another_copy_has_advanced().await? {
                self.record_progress();
            }
            if handled == 0 || (handled < BACKLOG && handled as i64 >= lag) {
                self.wakeups.wait(POLL_INTERVAL).await;
            }
        }
    }

    async fn step(&mut self) -> Result<usize> {
        let Some(mut claim) = self.follower.claim(self.db).await? else {
            return Ok(0);
        };
        self.handler.handle(&mut claim).await?;
        let handled = claim.events.len();
        claim.complete().await?;
        Ok(handled)
    }

    async fn measure_lag(&mut self) -> Result<i64> {
        let lag = self.follower.lag(self.db).await?;
        let name = KeyValue::new("forgium.follower", self.follower.name);
        self.lag_gauge.record(lag, &[name]);
        Ok(lag)
    }

    async fn another_copy_has_advanced(&mut self) -> Result<bool> {
        let checkpoint = self.follower.checkpoint(self.db.pool()).await?;
        Ok(self.seen_checkpoint.replace(checkpoint) != Some(checkpoint))
    }

    fn record_progress(&mut self) {
        self.health.record_progress();
        if self.last_failure.take().is_some() {
            tracing::info!(follower = self.follower.name, "following the log again");
        }
    }
}
