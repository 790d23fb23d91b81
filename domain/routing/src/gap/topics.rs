//! Gaps grouped by what they ask for.
//!
//! Grouping is by words and is done afresh for each report, so nothing derived from a message is
//! kept. Time and memory grow with the square of the number of gaps, which the caller bounds.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::time::Duration;

use forgium_core::pseudonym::Pseudonym;
use forgium_core::run::GapCause;
use forgium_core::time::Timestamp;
use serde::Serialize;
use utoipa::ToSchema;

use crate::ranking::terms;

const WEEK: Duration = Duration::from_secs(7 * 24 * 60 * 60);
/// Two groups are one topic while their messages have this cosine, on average.
const MIN_LIKENESS: f32 = 0.07;
/// Only this much of a message is read, since by then it has said what it is about.
const MAX_TERMS: usize = 32;

/// One gap. Its message has been redacted.
pub struct Report<'a> {
    pub at: Timestamp,
    pub subject: Pseudonym,
    pub cause: GapCause,
    pub nearest_capability: Option<&'a str>,
    pub message: &'a str,
}

pub struct Topic<'a> {
    /// The positions of its gaps among the reports, in ascending order.
    pub members: Vec<usize>,
    /// The member whose message is most like the others.
    pub typical: usize,
    pub users: usize,
    pub trend: Trend,
    /// The cause that most of its gaps have.
    pub cause: GapCause,
    pub nearest_capability: Option<&'a str>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, ToSchema)]
pub struct Trend {
    /// Gaps in the last 7 days.
    pub recent: usize,
    /// Gaps in the 7 days before those.
    pub previous: usize,
}

/// Most users first, then most gaps, then in the order of `reports`.
pub fn topics<'a>(reports: &[Report<'a>], now: Timestamp) -> Vec<Topic<'a>> {
    let likeness = Likeness::of(reports);
    let topic = |members| Topic::of(members, reports, &likeness, now);
    let mut topics: Vec<_> = likeness.groups().into_iter().map(topic).collect();
    topics.sort_by_key(|it| (Reverse((it.users, it.members.len())), it.members[0]));
    topics
}

impl<'a> Topic<'a> {
    fn of(
        members: Vec<usize>,
        reports: &[Report<'a>],
        likeness: &Likeness,
        now: Timestamp,
    ) -> Self {
        let gaps = || members.iter().map(|&member| &reports[member]);
        let within = |span| gaps().filter(|gap| now.since(gap.at) < span).count();
        let cause = commonest(gaps().map(|gap| gap.cause));
        let of_that_cause = gaps().filter(|gap| gap.cause == cause);
        Self {
            typical: likeness.most_central(&members),
            users: HashSet::<_>::from_iter(gaps().map(|gap| gap.subject)).len(),
            trend: Trend {
                recent: within(WEEK),
                previous: within(2 * WEEK) - within(WEEK),
            },
            cause,
            nearest_capability: commonest(of_that_cause.map(|gap| gap.nearest_capability)),
            members,
        }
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

impl Report<'_> {
    fn features(&self) -> BTreeSet<String> {
        // Gaps that one setting would close are one topic, whatever their words.
        if let Some(name) = self.nearest_capability
            && self.cause.is_withholding()
        {
            return [format!("{} {name}", <&str>::from(self.cause))].into();
        }
        match terms(self.message) {
            terms if terms.is_empty() => [self.message.to_lowercase()].into(),
            terms => terms.into_iter().take(MAX_TERMS).collect(),
        }
    }
}

/// The TF-IDF cosine of each pair of reports, as the upper triangle of a matrix.
struct Likeness {
    size: usize,
    pairs: Vec<f32>,
}

impl Likeness {
    fn of(reports: &[Report<'_>]) -> Self {
        let size = reports.len();
        let mut holders = BTreeMap::<String, Vec<usize>>::new();
        for (position, report) in reports.iter().enumerate() {
            for feature in report.features() {
                holders.entry(feature).or_default().push(position);
            }
        }
        let squared_weight = |holders: &[usize]| {
            let rarity = (size as f32 / holders.len() as f32).ln_1p();
            rarity * rarity
        };
        let mut squared_lengths = vec![0.0_f32; size];
        for holders in holders.values() {
            let weight = squared_weight(holders);
            holders.iter().for_each(|&it| squared_lengths[it] += weight);
        }

        let pairs = vec![0.0; size * size.saturating_sub(1) / 2];
        let mut likeness = Self { size, pairs };
        for holders in holders.values() {
            let weight = squared_weight(holders);
            for (rank, &a) in holders.iter().enumerate() {
                for &b in &holders[rank + 1..] {
                    let place = likeness.place(a, b);
                    let lengths = (squared_lengths[a] * squared_lengths[b]).sqrt();
                    likeness.pairs[place] += weight / lengths;
                }
            }
        }
        likeness
    }

    fn place(&self, a: usize, b: usize) -> usize {
        let (row, column) = (a.min(b), a.max(b));
        row * (2 * self.size - row - 1) / 2 + column - row - 1
    }

    /// Groups the reports by average linkage. Each group is in ascending order.
    fn groups(&self) -> Vec<Vec<usize>> {
        let mut distances: Vec<f32> = self.pairs.iter().map(|cosine| 1.0 - cosine).collect();
        let tree = kodama::linkage(&mut distances, self.size, kodama::Method::Average);
        let is_close = |step: &&kodama::Step<f32>| step.dissimilarity <= 1.0 - MIN_LIKENESS;

        // A merged group takes the next number, which is how later steps name it.
        let mut groups: Vec<Vec<usize>> = (0..self.size).map(|alone| vec![alone]).collect();
        for step in tree.steps().iter().take_while(is_close) {
            let parts = [step.cluster1, step.cluster2].map(|it| std::mem::take(&mut groups[it]));
            groups.push(parts.concat());
        }
        groups.retain(|group| !group.is_empty());
        groups.iter_mut().for_each(|group| group.sort_unstable());
        groups
    }

    fn most_central(&self, members: &[usize]) -> usize {
        let with_centrality = |&member: &usize| {
            let others = members.iter().filter(|&&other| other != member);
            let cosines = others.map(|&other| self.pairs[self.place(member, other)]);
            (member, cosines.sum::<f32>())
        };
        let scored = members.iter().map(with_centrality);
        let best = scored.max_by(|a, b| a.1.total_cmp(&b.1));
        best.expect("a topic has a member").0
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use forgium_core::fixtures::now;

    fn groups(gaps: &[(GapCause, &str)]) -> Vec<Vec<usize>> {
        let reports = gaps.iter().map(|&(cause, message)| Report {
            at: now(),
            subject: Pseudonym(uuid::Uuid::nil()),
            cause,
            nearest_capability: Some("invoices"),
            message,
        });
        let topics = topics(&Vec::from_iter(reports), now());
        topics.into_iter().map(|topic| topic.members).collect()
    }

    #[test]
    fn no_gap_and_one_gap_need_no_pair() {
        assert!(groups(&[]).is_empty());
        assert_eq!(groups(&[(GapCause::NothingFits, "algo")]), [[0]]);
    }

    #[test]
    fn messages_without_words_meet_only_their_equals() {
        let gaps = ["??", "🚚", "??"].map(|message| (GapCause::NothingFits, message));
        assert_eq!(groups(&gaps), [vec![0, 2], vec![1]]);
    }

    #[test]
    fn gaps_that_one_setting_would_close_are_one_topic() {
        let gaps = [
            (GapCause::Disabled, "mis facturas"),
            (GapCause::BehindFlag, "mis facturas"),
            (GapCause::Disabled, "what do I owe"),
        ];
        assert_eq!(groups(&gaps), [vec![0, 2], vec![1]]);
    }
}
