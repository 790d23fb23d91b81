//! What the gaps of one topic add up to. It is worked out for each report and never kept, so a topic
//! forgets a message at the moment that the database does.

use std::collections::{BTreeMap, HashSet};
use std::time::Duration;

use forgium_core::id::TopicId;
use forgium_core::pseudonym::Pseudonym;
use forgium_core::run::GapCause;
use forgium_core::time::Timestamp;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::Profile;
use super::profile::{Sum, vectors};

const WEEK: Duration = Duration::from_secs(7 * 24 * 60 * 60);
/// This many of a topic's newest messages decide whether it is closed.
pub const SAMPLE_SIZE: usize = 5;

/// One gap.
pub struct Report<'a> {
    pub at: Timestamp,
    pub subject: Pseudonym,
    pub cause: GapCause,
    pub nearest_capability: Option<&'a str>,
    pub profile: &'a Profile,
    pub is_dismissed: bool,
    /// The capability that its message reached when it was last replayed.
    pub served_by: Option<&'a str>,
}

pub struct Topic<'a> {
    pub status: TopicStatus,
    /// What closed it.
    pub served: Option<Sample>,
    /// The position of the gap whose message is most like the others.
    pub typical: usize,
    pub users: usize,
    pub trend: Trend,
    /// The cause that most of its gaps have.
    pub cause: GapCause,
    pub nearest_capability: Option<&'a str>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum TopicStatus {
    Open,
    /// Its newest messages now reach a capability.
    Closed,
    Dismissed,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, ToSchema)]
pub struct Trend {
    /// Gaps in the last 7 days.
    pub recent: usize,
    /// Gaps in the 7 days before those.
    pub previous: usize,
}

/// How a closed topic's newest messages fared when they were replayed.
#[derive(Debug, PartialEq, Eq, Serialize, ToSchema)]
#[schema(as = TopicSample)]
pub struct Sample {
    /// The one that most of them reach.
    pub capability: String,
    /// How many reach a capability.
    pub count: usize,
    pub of: usize,
}

/// The positions of each topic's gaps, in ascending order. Topics come in the order of their first gaps.
pub fn members_by_topic(topics: impl Iterator<Item = TopicId>) -> Vec<(TopicId, Vec<usize>)> {
    let mut members = BTreeMap::<_, Vec<_>>::new();
    for (position, topic) in topics.enumerate() {
        members.entry(topic).or_default().push(position);
    }
    let mut members = Vec::from_iter(members);
    members.sort_by_key(|(_, positions)| positions[0]);
    members
}

impl<'a> Topic<'a> {
    /// `gaps` are newest first, and there is at least one.
    pub fn of(gaps: &[Report<'a>], now: Timestamp) -> Self {
        let within = |span| gaps.iter().filter(|gap| now.since(gap.at) < span).count();
        let cause = commonest(gaps.iter().map(|gap| gap.cause));
        let of_that_cause = gaps.iter().filter(|gap| gap.cause == cause);
        let served = Sample::if_served(gaps);
        Self {
            status: match served {
                _ if gaps[0].is_dismissed => TopicStatus::Dismissed,
                Some(_) => TopicStatus::Closed,
                None => TopicStatus::Open,
            },
            served,
            typical: most_central(gaps),
            users: HashSet::<_>::from_iter(gaps.iter().map(|gap| gap.subject)).len(),
            trend: Trend {
                recent: within(WEEK),
                previous: within(2 * WEEK) - within(WEEK),
            },
            cause,
            nearest_capability: commonest(of_that_cause.map(|gap| gap.nearest_capability)),
        }
    }
}

impl Sample {
    /// The newest must be served, so a new gap reopens a topic. A full sample may hold one that is not,
    /// since a large topic usually has a stray.
    fn if_served(gaps: &[Report<'_>]) -> Option<Self> {
        gaps[0].served_by?;
        let sample = &gaps[..gaps.len().min(SAMPLE_SIZE)];
        let reached = sample.iter().filter_map(|gap| gap.served_by);
        let (count, of) = (reached.clone().count(), sample.len());
        (count >= of.min(SAMPLE_SIZE - 1)).then(|| Self {
            capability: commonest(reached).to_owned(),
            count,
            of,
        })
    }
}

fn commonest<T: Ord>(values: impl Iterator<Item = T>) -> T {
    let mut counts = BTreeMap::<T, usize>::new();
    for value in values {
        *counts.entry(value).or_default() += 1;
    }
    let commonest = counts.into_iter().max_by_key(|(_, count)| *count);
    commonest.expect("a topic has a member").0
}

fn most_central(gaps: &[Report<'_>]) -> usize {
    let is_comparable = |at: &usize| gaps[*at].profile.model == gaps[0].profile.model;
    let comparable = (0..gaps.len()).filter(is_comparable);
    let (vectors, dimensions) = vectors(comparable.clone().map(|at| gaps[at].profile));
    let mut sum = Sum::zero(dimensions);
    vectors.iter().for_each(|it| sum.add(it));
    let scored = comparable.zip(vectors.iter().map(|it| sum.dot(it)));
    let best = scored.max_by(|a, b| a.1.total_cmp(&b.1));
    best.expect("a topic has a member").0
}
