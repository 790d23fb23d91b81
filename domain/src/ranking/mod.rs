//! Which capabilities a message is most likely about, by its words and by its meaning.
//!
//! Vectors arrive as arguments. Without them, ranking is by words alone.

mod lexical;
mod meaning;
#[cfg(test)]
mod tests;

use std::sync::Arc;

pub use lexical::{Index, stem, terms};
pub use meaning::{Meaning, Passages, PassagesDigest, Similarity};

use crate::capability::Capability;
use crate::text::humanise;
use crate::turn::{MAX_CANDIDATES, Turn};

impl Turn<'_> {
    /// What an engine may choose from, in catalogue order.
    pub fn candidates(&self, similarity: Option<&Similarity>) -> Vec<Arc<Capability>> {
        let eligible = self.catalog.eligible();
        if !self.catalog.needs_ranking() {
            return eligible.to_vec();
        }
        let just_used = self
            .conversation
            .capabilities_used()
            .filter_map(|name| self.catalog.position(name));
        let words = self.catalog.index().scores(self.message);
        let ranked = best_first(&relevance(&words, similarity));

        let mut kept = Vec::with_capacity(MAX_CANDIDATES);
        for position in just_used.chain(ranked) {
            if kept.len() < MAX_CANDIDATES && !kept.contains(&position) {
                kept.push(position);
            }
        }
        kept.sort_unstable();
        kept.iter().map(|&at| Arc::clone(&eligible[at])).collect()
    }
}

/// For each eligible capability, BM25 as a share of the best one's, mixed with the cosine.
pub(crate) fn relevance(words: &[f32], similarity: Option<&Similarity>) -> Vec<f32> {
    const WORDS_WEIGHT: f32 = 0.3;

    let best = words.iter().copied().fold(f32::MIN_POSITIVE, f32::max);
    let mixed = |(position, words): (usize, &f32)| {
        let meaning = similarity.map_or(0.0, |it| it.to(position));
        WORDS_WEIGHT * words / best + (1.0 - WORDS_WEIGHT) * meaning
    };
    words.iter().enumerate().map(mixed).collect()
}

/// The positions of `scores`. Ties keep their order.
pub(crate) fn best_first(scores: &[f32]) -> Vec<usize> {
    let mut positions: Vec<usize> = (0..scores.len()).collect();
    positions.sort_by(|&a, &b| scores[b].total_cmp(&scores[a]));
    positions
}

/// What a capability says that it is for. Exclusion clauses are left out, or they would attract
/// the very messages that they forbid.
pub(crate) fn purpose(capability: &Capability) -> String {
    let definition = &capability.definition;
    let mut purpose = format!("{}.", humanise(&definition.name));
    let sentences = [&definition.description, &definition.when_to_use]
        .into_iter()
        .flat_map(|text| text.split_inclusive(". "))
        .map(str::trim);
    for sentence in sentences {
        if !purpose.contains(sentence) && !capability.exclusions().exclude(sentence) {
            purpose.push(' ');
            purpose.push_str(sentence);
        }
    }
    purpose
}
