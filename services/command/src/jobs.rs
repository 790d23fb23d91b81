//! The events that time alone causes. Every command node runs these jobs, and they are safe to race.

use std::time::Duration;

use forgium_core::event::Actor;
use forgium_core::interaction::State;
use forgium_log::Retention;
use forgium_projections::interactions;
use forgium_store::Store;

use crate::sweep;

const EXPIRY_INTERVAL: Duration = Duration::from_secs(1);
const EXPIRIES_AT_ONCE: i64 = 1_000;
const LONGEST_WAIT_FOR_THE_FIRST_SWEEP: Duration = Duration::from_secs(5 * 60);

/// Runs until it is dropped.
pub async fn run_jobs(store: Store) {
    let expiring = async {
        loop {
            tokio::time::sleep(EXPIRY_INTERVAL).await;
            if let Err(error) = expire_interactions(&store).await {
                tracing::warn!(%error, "interactions were not expired");
            }
        }
    };
    let sweeping = async {
        let interval = sweep_interval(store.retention());
        // The first sweep comes soon, or a node that is restarted often would never sweep.
        tokio::time::sleep(interval.min(LONGEST_WAIT_FOR_THE_FIRST_SWEEP)).await;
        loop {
            match sweep(&store, |_| {}).await {
                Ok(swept) if swept.events + swept.messages == 0 => {}
                Ok(swept) => {
                    tracing::info!(swept.events, swept.messages, "the retention sweep ran")
                }
                Err(error) => tracing::error!(%error, "the retention sweep failed"),
            }
            tokio::time::sleep(interval).await;
        }
    };
    tokio::join!(expiring, sweeping);
}

fn sweep_interval(retention: Retention) -> Duration {
    let shortest = retention.events.min(retention.messages);
    shortest.clamp(Duration::from_secs(1), Duration::from_secs(60 * 60))
}

async fn expire_interactions(store: &Store) -> forgium_log::Result<()> {
    let (now, oldest) = (forgium_log::now(), store.retention().oldest_event());
    for overdue in
        interactions::overdue(store.database().pool(), now, oldest, EXPIRIES_AT_ONCE).await?
    {
        let decide = |state: &State, now| state.expire(now).ok_or("it has already ended");
        let _ = store
            .interactions()
            .end(
                overdue.account_id,
                Actor::System,
                overdue.interaction_id,
                decide,
            )
            .await?;
    }
    Ok(())
}
