//! The retention sweep. What it deletes is already hidden from every reader, so it can stop at any
//! point and the next one finishes the job.

use forgium_core::event::{Actor, Position, RetentionSwept};
use forgium_core::id::AccountId;
use forgium_log::{Follower, Result};
use forgium_store::Store;
use serde::Serialize;

/// One sweep at a time, so that an account gets one `swept` event for what it lost.
const LOCK: &str = "SELECT pg_advisory_lock(hashtext('forgium sweep'))";

#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct Swept {
    /// How many accounts had events deleted.
    pub accounts: u64,
    pub events: u64,
    pub messages: u64,
}

pub async fn sweep(store: &Store, on_progress: impl Fn(Swept)) -> Result<Swept> {
    let mut lock_holder = store.database().connect().await?;
    sqlx::query(LOCK).execute(&mut lock_holder).await?;

    let mut total = Swept::default();
    while let deleted @ 1.. = store.expiry().delete_messages().await? {
        total.messages += deleted;
        on_progress(total);
    }
    store.expiry().delete_bookkeeping().await?;

    // A failure in one account is reported, but the other accounts are still swept.
    let mut outcome = Ok(());
    for account in store.provisioning().accounts().await? {
        let swept = sweep_account(store, account.account_id, &mut total, &on_progress).await;
        outcome = outcome.and(swept);
    }
    outcome.map(|()| total)
}

async fn sweep_account(
    store: &Store,
    id: AccountId,
    total: &mut Swept,
    on_progress: &impl Fn(Swept),
) -> Result<()> {
    let Some(swept) = store.expiry().expired_events(id).await? else {
        return Ok(());
    };
    trim_views(store, id, &swept).await?;
    let mut change = store.accounts().change(id, Actor::System).await?;
    change.record([swept.clone().into()]);
    change.commit().await?;

    total.accounts += 1;
    let mut after = Position::default();
    while let deleted @ [_, ..] = store
        .expiry()
        .delete_events(id, after, &swept)
        .await?
        .as_slice()
    {
        after = deleted.iter().copied().fold(after, Position::max);
        total.events += deleted.len() as u64;
        on_progress(*total);
    }
    Ok(())
}

/// The projector would delete these rows when it meets the event, but all in one transaction, and
/// every reader would wait for it.
async fn trim_views(store: &Store, account_id: AccountId, swept: &RetentionSwept) -> Result<()> {
    loop {
        let mut transaction = store.database().pool().begin().await?;
        Follower::ACTIVITY.hold(&mut transaction).await?;
        let deleted = forgium_projections::forget(&mut transaction, account_id, swept).await?;
        transaction.commit().await?;
        if deleted == 0 {
            return Ok(());
        }
    }
}
