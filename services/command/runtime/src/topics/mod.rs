//! Keeping gap topics up to date in the background. A turn only puts its account on a list.
//!
//! Nothing is derived from an account's messages while its reports are disabled.

mod review;
mod sorter;

use std::sync::Arc;
use std::time::{Duration, Instant};

use forgium_core::account::DiagnosticMode;
use forgium_core::id::{AccountId, TopicId};
use forgium_embedding::Embedder;
use forgium_log::{Follower, Result};
use forgium_projections::gap_topics::{self, Member, Window};
use forgium_store::{PastTurn, Snapshot, Store};
use tokio::time::sleep;

use crate::Rehearsals;
use crate::agenda::Agenda;
use review::Reviewer;
use sorter::Sorter;

/// This finds the work that failed, or that a node left when it stopped.
const ROUND_INTERVAL: Duration = Duration::from_secs(5 * 60);
const SHORTEST_REST: Duration = Duration::from_millis(50);
/// A catalogue must have stood this long, so that a series of changes costs one review.
const SETTLING_TIME: Duration = Duration::from_secs(3);

const SORTING: &str = "sorting";
const REVIEW: &str = "review";

pub struct Topics {
    store: Store,
    sorter: Sorter,
    reviewer: Reviewer,
    to_sort: Agenda,
    to_review: Agenda,
}

#[derive(PartialEq)]
enum Work {
    Done,
    Left,
}

impl Topics {
    pub(crate) fn new(store: Store, embedder: Embedder, rehearsals: Arc<Rehearsals>) -> Self {
        Self {
            sorter: Sorter::new(store.clone(), embedder),
            reviewer: Reviewer::new(store.clone(), rehearsals),
            store,
            to_sort: Agenda::default(),
            to_review: Agenda::default(),
        }
    }

    pub(crate) fn gap_recorded(&self, account_id: AccountId) {
        self.to_sort.add(account_id);
    }

    /// It may be called just before the commit, since the account is looked at only after a pause.
    pub fn account_changing(&self, account_id: AccountId) {
        self.to_review.add(account_id);
    }

    /// The turns of a topic's gaps, newest first.
    pub async fn turns_of(&self, account_id: AccountId, id: TopicId) -> Result<Vec<PastTurn>> {
        let id = gap_topics::current_id(self.store.database().pool(), account_id, id).await?;
        let mut members = members(&self.store, account_id).await?;
        members.retain(|it| id.is_some() && it.placement.as_ref().map(|it| it.topic) == id);
        Ok(members.iter().map(turn_of).collect())
    }

    /// Runs until it is dropped.
    pub async fn keep_up(self: Arc<Self>) {
        tokio::join!(
            self.keep_sorting(),
            self.keep_reviewing(),
            self.make_rounds()
        );
    }

    async fn keep_sorting(&self) {
        loop {
            let accounts = self.to_sort.take().await;
            let mut worked = Duration::ZERO;
            for account_id in accounts {
                if unfinished(self.sort(account_id, &mut worked).await) {
                    self.to_sort.add(account_id);
                }
            }
            // However many gaps there are, they get at most half of one core.
            sleep(worked.max(SHORTEST_REST)).await;
        }
    }

    async fn sort(&self, account_id: AccountId, worked: &mut Duration) -> Result<Work> {
        let Some(account) = reporting(&self.store, account_id).await? else {
            return Ok(Work::Done);
        };
        // The model may have to be downloaded, which no lease should wait for.
        let encoder = self.sorter.encoder().await;
        if !self.store.topics().lease(account_id, SORTING).await? {
            return Ok(Work::Left);
        }
        let started = Instant::now();
        let batch = self.sorter.sort_some(account_id, encoder).await;
        *worked += started.elapsed();
        self.store.topics().release(account_id, SORTING).await?;
        let batch = batch?;
        if batch
            .oldest
            .is_some_and(|at| at < account.catalog_changed_at)
        {
            self.to_review.add(account_id);
        }
        Ok(batch.work)
    }

    async fn keep_reviewing(&self) {
        loop {
            let accounts = self.to_review.take().await;
            sleep(SETTLING_TIME).await;
            for account_id in accounts {
                if unfinished(self.review(account_id).await) {
                    self.to_review.add(account_id);
                }
            }
        }
    }

    async fn review(&self, account_id: AccountId) -> Result<Work> {
        let members = members(&self.store, account_id).await?;
        if members.is_empty() {
            return Ok(Work::Done);
        }
        // Reports may just have been turned on, or the embedding model replaced.
        self.to_sort.add(account_id);
        let Some(account) = reporting(&self.store, account_id).await? else {
            return Ok(Work::Done);
        };
        if forgium_log::now().since(account.catalog_changed_at) < SETTLING_TIME {
            return Ok(Work::Left);
        }
        let work = self.reviewer.review(&account, &members).await;
        self.store.topics().release(account_id, REVIEW).await?;
        work
    }

    async fn make_rounds(&self) {
        let db = self.store.database();
        loop {
            // It fails on a new installation, until the projector has made its tables.
            let accounts = gap_topics::accounts_with_gaps(db.pool(), db.cutoffs().messages).await;
            for account_id in accounts.unwrap_or_default() {
                self.to_review.add(account_id);
            }
            sleep(ROUND_INTERVAL).await;
        }
    }
}

/// After a failure the next gap or the next round tries again.
fn unfinished(outcome: Result<Work>) -> bool {
    let report = |error: &_| tracing::warn!(%error, "gap topics were not brought up to date");
    outcome.inspect_err(report).is_ok_and(|it| it == Work::Left)
}

/// The account as it is now, unless its reports are disabled.
async fn reporting(store: &Store, account_id: AccountId) -> Result<Option<Arc<Snapshot>>> {
    let snapshot = store.accounts().current(account_id).await?;
    let mode = snapshot.account.settings.diagnostic_message_mode;
    Ok((mode != DiagnosticMode::Disabled).then_some(snapshot))
}

/// Newest first.
async fn members(store: &Store, account_id: AccountId) -> Result<Vec<Member>> {
    let db = store.database();
    Follower::ACTIVITY.wait_for(db, account_id).await?;
    let window = Window {
        account_id,
        oldest_message: db.cutoffs().messages,
    };
    Ok(window.without_text(db.pool()).await?)
}

fn turn_of(member: &Member) -> PastTurn {
    PastTurn {
        run_id: Some(member.gap.agent_run_id),
        at: member.gap.created_at,
        cause: Some(member.gap.cause),
        subject: member.gap.subject.0,
        conversation: member.conversation,
        position: member.position,
    }
}
