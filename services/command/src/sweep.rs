//! The retention sweep. What it deletes is already hidden from every reader, so it can stop at any
//! point and the next one finishes the job.

use std::time::Duration;

use forgium_core::event::{Actor, Position, RetentionSwept};
use forgium_core::id::AccountId;
use forgium_log::{Error, Follower, Result};
use forgium_store::{MAX_EVENTS_SWEPT_AT_ONCE, Store, SweepLease};
use serde::Serialize;

const LEASE_POLL: Duration = Duration::from_millis(200);
/// It is longer than a lease's term, so only a sweep that is making progress outlasts it.
const LONGEST_WAIT_FOR_THE_LEASE: Duration = Duration::from_secs(60);

const UNKNOWN_RETENTION: &str = "this database holds data older than the default retention, and \
    no retention is stored, so nothing is swept; set FORGIUM_AUDIT_RETENTION and \
    FORGIUM_MESSAGE_RETENTION once";

#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct Swept {
    /// How many accounts had events deleted.
    pub accounts: u64,
    pub events: u64,
    pub messages: u64,
}

/// Sweeps as soon as no other process is sweeping.
pub async fn sweep_now(store: &Store, on_progress: impl Fn(Swept)) -> Result<Swept> {
    check_safe_to_sweep(store).await?;
    let waiting = async {
        loop {
            match SweepLease::take(store.database(), Duration::ZERO).await? {
                Some(lease) => return Ok::<_, Error>(lease),
                None => tokio::time::sleep(LEASE_POLL).await,
            }
        }
    };
    let busy = |_| Error::Unavailable("another process is still sweeping".into());
    let lease = tokio::time::timeout(LONGEST_WAIT_FOR_THE_LEASE, waiting).await;
    sweep(store, lease.map_err(busy)??, on_progress).await
}

/// Sweeps if a sweep is due and no other process has begun it.
pub(crate) async fn sweep_if_due(store: &Store) -> Result<Swept> {
    check_safe_to_sweep(store).await?;
    let db = store.database();
    match SweepLease::take(db, db.retention().sweep_interval()).await? {
        Some(lease) => sweep(store, lease, |_| {}).await,
        None => Ok(Swept::default()),
    }
}

/// A deletion cannot be undone, so none is made while the retention or the time is in doubt.
async fn check_safe_to_sweep(store: &Store) -> Result<()> {
    if !store.database().refresh().await?.retention.is_known() {
        return Err(Error::Unusable(UNKNOWN_RETENTION));
    }
    forgium_log::check_clock().map_err(|skew| Error::Unavailable(skew.to_string()))
}

async fn sweep(store: &Store, lease: SweepLease, on_progress: impl Fn(Swept)) -> Result<Swept> {
    let mut sweep = Sweep {
        store,
        lease,
        total: Swept::default(),
        on_progress,
    };
    let outcome = sweep.everything().await;
    let finished = sweep.lease.finish().await;
    outcome.and(finished).map(|()| sweep.total)
}

struct Sweep<'a, Report> {
    store: &'a Store,
    lease: SweepLease,
    total: Swept,
    on_progress: Report,
}

impl<Report: Fn(Swept)> Sweep<'_, Report> {
    async fn everything(&mut self) -> Result<()> {
        self.messages().await?;
        while self.store.expiry().delete_users().await? > 0 {
            self.lease.renew().await?;
        }
        while self.store.expiry().delete_topics().await? > 0 {
            self.lease.renew().await?;
        }
        self.store.expiry().delete_bookkeeping().await?;

        // A failure in one account is reported, but the other accounts are still swept.
        let mut outcome = Ok(());
        for account in self.store.provisioning().accounts().await? {
            self.lease.renew().await?;
            outcome = outcome.and(self.account(account.account_id).await);
        }
        outcome
    }

    async fn messages(&mut self) -> Result<()> {
        loop {
            check_safe_to_sweep(self.store).await?;
            let deleted = self.store.expiry().delete_messages().await?;
            if deleted == 0 {
                return Ok(());
            }
            self.total.messages += deleted;
            self.report_progress().await?;
        }
    }

    async fn account(&mut self, id: AccountId) -> Result<()> {
        let before = self.total.events;
        while self.oldest_events(id).await? >= MAX_EVENTS_SWEPT_AT_ONCE {}
        self.total.accounts += u64::from(self.total.events > before);
        Ok(())
    }

    /// Records one `swept` event, deletes what it names, and says how many events that was.
    async fn oldest_events(&mut self, id: AccountId) -> Result<u64> {
        check_safe_to_sweep(self.store).await?;
        let expiry = self.store.expiry();
        let Some(swept) = expiry.expired_events(id).await? else {
            return Ok(0);
        };
        self.trim_views(id, &swept).await?;
        let mut change = self.store.accounts().change(id, Actor::System).await?;
        change.record([swept.clone().into()]);
        change.commit().await?;

        let (mut after, before) = (Position::default(), self.total.events);
        while let deleted @ [_, ..] = expiry.delete_events(id, after, &swept).await?.as_slice() {
            after = deleted.iter().copied().fold(after, Position::max);
            self.total.events += deleted.len() as u64;
            self.report_progress().await?;
        }
        Ok(self.total.events - before)
    }

    /// The projector would delete these rows when it meets the event, but all in one transaction,
    /// and every reader would wait for it.
    async fn trim_views(&mut self, id: AccountId, swept: &RetentionSwept) -> Result<()> {
        loop {
            let mut transaction = Follower::ACTIVITY.pause(self.store.database()).await?;
            let deleted = forgium_projections::forget(&mut transaction, id, swept).await?;
            transaction.commit().await?;
            self.lease.renew().await?;
            if deleted == 0 {
                return Ok(());
            }
        }
    }

    async fn report_progress(&mut self) -> Result<()> {
        (self.on_progress)(self.total);
        self.lease.renew().await
    }
}
