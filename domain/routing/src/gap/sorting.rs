//! Giving each new gap a topic.
//!
//! A gap joins the topic that it is most like, or begins one, and two topics merge once they have
//! grown alike. No gap ever leaves its topic, which is what keeps a topic's identity. A new gap is
//! compared with the topics, and never with other gaps.

use std::collections::HashMap;

use forgium_core::id::TopicId;
use forgium_core::run::GapCause;

use super::Profile;
use super::profile::{Sum, Vector, length, vectors};

/// The likeness from which a gap joins a topic, and the one from which two topics merge.
struct Thresholds {
    join: f32,
    merge: f32,
}

const BY_MEANING: Thresholds = Thresholds {
    join: 0.48,
    merge: 0.53,
};
const BY_WORDS: Thresholds = Thresholds {
    join: 0.16,
    merge: 0.16,
};

#[derive(Clone, Copy)]
pub struct Candidate<'a> {
    pub profile: &'a Profile,
    pub cause: GapCause,
    pub nearest_capability: Option<&'a str>,
    /// The topic that it is in or, for a new gap, the one that it would begin.
    pub topic: TopicId,
    pub is_dismissed: bool,
}

#[derive(Debug, Default, PartialEq)]
pub struct Sorting {
    /// The topic of each new gap, before the merges.
    pub topics: Vec<TopicId>,
    /// In the order in which they apply.
    pub merges: Vec<Merge>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Merge {
    pub from: TopicId,
    pub into: TopicId,
}

impl Sorting {
    /// The topic of each new gap, after the merges.
    pub fn merged_topics(&self) -> Vec<TopicId> {
        let mut ends = HashMap::new();
        for Merge { from, into } in self.merges.iter().rev() {
            ends.insert(from, *ends.get(into).unwrap_or(into));
        }
        Vec::from_iter(self.topics.iter().map(|it| *ends.get(it).unwrap_or(it)))
    }
}

/// All the profiles must be comparable. A new gap whose `topic` is taken begins one with a `spare_id`.
pub fn sort<'a>(
    sorted: &[Candidate<'a>],
    new: &[Candidate<'a>],
    mut spare_id: impl FnMut() -> TopicId,
) -> Sorting {
    let (vectors, dimensions) = vectors(sorted.iter().chain(new).map(|it| it.profile));
    let (sorted_vectors, new_vectors) = vectors.split_at(sorted.len());
    let thresholds = match new.iter().any(|it| it.profile.model.is_some()) {
        true => BY_MEANING,
        false => BY_WORDS,
    };
    let mut groups = Groups::of(sorted, sorted_vectors, dimensions);
    let mut sorting = Sorting::default();
    for (gap, vector) in new.iter().zip(new_vectors) {
        let at = groups.home_of(gap, vector, thresholds.join);
        let at = at.unwrap_or_else(|| {
            let is_gone = sorting.merges.iter().any(|it| it.from == gap.topic);
            let mut group = Group::empty(gap, dimensions);
            if is_gone || groups.0.iter().any(|it| it.id == gap.topic) {
                (group.id, group.is_dismissed) = (spare_id(), false);
            }
            groups.0.push(group);
            groups.0.len() - 1
        });
        groups.0[at].add(vector, 1);
        sorting.topics.push(groups.0[at].id);
        groups.merge_around(at, thresholds.merge, &mut sorting.merges);
    }
    sorting
}

/// Gaps that one setting would close are one topic, whatever they say.
type Obstacle<'a> = Option<(GapCause, &'a str)>;

impl<'a> Candidate<'a> {
    fn obstacle(&self) -> Obstacle<'a> {
        let capability = self.nearest_capability?;
        Some((self.cause, capability)).filter(|_| self.cause.is_withholding())
    }
}

struct Group<'a> {
    id: TopicId,
    is_dismissed: bool,
    obstacle: Obstacle<'a>,
    size: usize,
    sum: Sum,
    /// What `sum` is divided by. Its size would give the mean cosine, which splits a varied topic, and
    /// its length the centroid's cosine, which lets one drift. This is their geometric mean.
    scale: f32,
}

impl<'a> Group<'a> {
    fn empty(gap: &Candidate<'a>, dimensions: usize) -> Self {
        Self {
            id: gap.topic,
            is_dismissed: gap.is_dismissed,
            obstacle: gap.obstacle(),
            size: 0,
            sum: Sum::zero(dimensions),
            scale: 1.0,
        }
    }

    fn add(&mut self, sum: &Vector, size: usize) {
        self.sum.add(sum);
        self.size += size;
        self.rescale();
    }

    fn rescale(&mut self) {
        let scale = (self.size as f32 * length(&self.sum.to_vector())).sqrt();
        self.scale = scale.max(f32::MIN_POSITIVE);
    }
}

struct Groups<'a>(Vec<Group<'a>>);

impl<'a> Groups<'a> {
    fn of(gaps: &[Candidate<'a>], vectors: &[Vector], dimensions: usize) -> Self {
        let (mut groups, mut places) = (Vec::new(), HashMap::new());
        for (gap, vector) in gaps.iter().zip(vectors) {
            let at = *places.entry(gap.topic).or_insert_with(|| {
                groups.push(Group::empty(gap, dimensions));
                groups.len() - 1
            });
            groups[at].sum.add(vector);
            groups[at].size += 1;
        }
        groups.iter_mut().for_each(Group::rescale);
        Self(groups)
    }

    fn home_of(&self, gap: &Candidate<'a>, vector: &Vector, least: f32) -> Option<usize> {
        match gap.obstacle() {
            None => self.nearest(vector, least, |_| true),
            obstacle => self.0.iter().position(|it| it.obstacle == obstacle),
        }
    }

    fn nearest(&self, to: &Vector, least: f32, may_be: impl Fn(&Group) -> bool) -> Option<usize> {
        let groups = self.0.iter().enumerate();
        let groups = groups.filter(|(_, it)| it.obstacle.is_none() && may_be(it));
        let likenesses = groups.map(|(at, it)| (at, it.sum.dot(to) / it.scale));
        let (at, likeness) = likenesses.max_by(|a, b| a.1.total_cmp(&b.1))?;
        (likeness >= least).then_some(at)
    }

    /// A dismissed topic merges only with another, so that no merge undoes a dismissal or extends it.
    fn merge_around(&mut self, mut at: usize, least: f32, merges: &mut Vec<Merge>) {
        while self.0[at].obstacle.is_none() {
            let grown = &self.0[at];
            let may_be = |it: &Group| it.id != grown.id && it.is_dismissed == grown.is_dismissed;
            let sum = grown.sum.to_vector();
            let Some(other) = self.nearest(&sum, least * grown.scale, may_be) else {
                return;
            };
            let (kept, lost) = match grown.size > self.0[other].size {
                true => (at, other),
                false => (other, at),
            };
            let absorbed = self.0.remove(lost);
            at = kept - usize::from(kept > lost);
            self.0[at].add(&absorbed.sum.to_vector(), absorbed.size);
            merges.push(Merge {
                from: absorbed.id,
                into: self.0[at].id,
            });
        }
    }
}
