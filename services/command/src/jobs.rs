//! The events that time alone causes. Every command node runs these jobs, and they are safe to race.

use std::time::Duration;

use forgium_core::event::Actor;
use forgium_core::interaction::State;
use forgium_projections::interactions;
use forgium_store::Store;

use crate::sweep::sweep_if_due;

const EXPIRY_INTERVAL: Duration = Duration::from_secs(1);
const EXPIRIES_AT_ONCE: i64 = 1_000;
/// How often a node asks whether a sweep is due, unless sweeps are more frequent than this.
const SWEEP_POLL: Duration = Duration::from_secs(5);

/// Runs until it is dropped.
pub async fn run_jobs(store: Store) {
    tokio::join!(
        keep_expiring(&store),
        keep_sweeping(&store),
        forgium_log::record_key_uses(store.database())
    );
}

async fn keep_expiring(store: &Store) {
    loop {
        tokio::time::sleep(EXPIRY_INTERVAL).await;
        if let Err(error) = expire_interactions(store).await {
            tracing::warn!(%error, "interactions were not expired");
        }
    }
}

async fn keep_sweeping(store: &Store) {
    let mut last_failure = None;
    loop {
        let interval = store.database().retention().sweep_interval();
        tokio::time::sleep(interval.min(SWEEP_POLL)).await;
        let outcome = sweep_if_due(store).await;
        let failure = outcome.as_ref().err().map(ToString::to_string);
        match outcome {
            Ok(swept) if swept.events + swept.messages > 0 => {
                tracing::info!(swept.events, swept.messages, "the retention sweep ran");
            }
            Err(error) if failure != last_failure => {
                tracing::error!(%error, "the retention sweep failed");
            }
            _ => {}
        }
        last_failure = failure;
    }
}

async fn expire_interactions(store: &Store) -> forgium_log::Result<()> {
    let db = store.database();
    let (now, oldest) = (forgium_log::now(), db.cutoffs().events);
    for overdue in interactions::overdue(db.pool(), now, oldest, EXPIRIES_AT_ONCE).await? {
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
