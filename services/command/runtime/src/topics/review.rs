//! Finding out which topics a changed catalogue serves, by replaying their newest messages.
//!
//! A replay may cost a model call. So a message is replayed once for each catalogue, and a topic
//! whose newest message is not served costs no more than that one.

use std::cmp::Reverse;
use std::sync::Arc;

use forgium_log::{Error, Result};
use forgium_projections::gap_topics::{Member, Placement};
use forgium_routing::gap::{SAMPLE_SIZE, members_by_topic};
use forgium_routing::rehearsal::Decision;
use forgium_store::{Snapshot, Store};

use super::{REVIEW, Work, reporting, turn_of};
use crate::Rehearsals;

/// Only this many of the largest are replayed, besides those that were served and may no longer be.
const MAX_TOPICS: usize = 100;
/// After this many the model is taken to be down, and the rest waits for the next round.
const MAX_FAILURES: usize = 3;

pub(super) struct Reviewer {
    store: Store,
    rehearsals: Arc<Rehearsals>,
}

impl Reviewer {
    pub fn new(store: Store, rehearsals: Arc<Rehearsals>) -> Self {
        Self { store, rehearsals }
    }

    /// `members` are newest first.
    pub async fn review(&self, account: &Snapshot, members: &[Member]) -> Result<Work> {
        let mut failures = 0;
        for sample in samples(members) {
            for (rank, (member, placement)) in sample.into_iter().enumerate() {
                let known_for = placement.replayed_for.unwrap_or(member.gap.created_at);
                let is_served = match known_for >= account.catalog_changed_at {
                    true => Some(placement.served_by.is_some()),
                    false if self.may_go_on(account).await? => self.replay(account, member).await?,
                    false => return Ok(Work::Left),
                };
                failures += usize::from(is_served.is_none());
                if failures == MAX_FAILURES {
                    return Err(Error::Unavailable("the model gave no usable answer".into()));
                }
                if rank == 0 && is_served != Some(true) {
                    break;
                }
            }
        }
        Ok(Work::Done)
    }

    async fn may_go_on(&self, account: &Snapshot) -> Result<bool> {
        let now = reporting(&self.store, account.id).await?;
        let is_current = now.is_some_and(|it| it.catalog_changed_at == account.catalog_changed_at);
        Ok(is_current && self.store.topics().lease(account.id, REVIEW).await?)
    }

    /// Says whether the message reaches a capability, unless the model failed.
    async fn replay(&self, account: &Snapshot, member: &Member) -> Result<Option<bool>> {
        let turn = turn_of(member);
        let Some(routing) = self
            .rehearsals
            .replay(account, &account.index, &turn)
            .await?
        else {
            return Ok(Some(false));
        };
        if routing.outcome == Decision::Failed {
            return Ok(None);
        }
        let (changed_at, reached) = (account.catalog_changed_at, routing.capability.as_deref());
        self.store
            .topics()
            .record_replay(&turn, changed_at, reached)
            .await?;
        Ok(Some(reached.is_some()))
    }
}

/// The newest gaps of each topic that is worth replaying, the largest topic first.
fn samples(members: &[Member]) -> Vec<Vec<(&Member, &Placement)>> {
    let placed = members
        .iter()
        .filter_map(|it| Some((it, it.placement.as_ref()?)));
    let placed = Vec::from_iter(placed.filter(|(_, it)| !it.is_dismissed));
    let mut topics = members_by_topic(placed.iter().map(|(_, it)| it.topic));
    topics.sort_by_key(|(_, positions)| Reverse(positions.len()));

    let mut samples = Vec::new();
    for (rank, (_, positions)) in topics.iter().enumerate() {
        let (_, newest) = placed[positions[0]];
        if rank < MAX_TOPICS || newest.served_by.is_some() {
            samples.push(
                positions
                    .iter()
                    .take(SAMPLE_SIZE)
                    .map(|&at| placed[at])
                    .collect(),
            );
        }
    }
    samples
}
