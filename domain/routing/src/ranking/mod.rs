//! Which capabilities a message is most likely about, by its words and by its meaning.
//!
//! Vectors arrive as arguments. Without them, ranking is by words alone.

mod embedding;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use forgium_conversation::Turn;
use forgium_core::capability::{Capability, DocumentKind};
use forgium_core::catalog::MAX_CANDIDATES;

pub use embedding::{Embedding, Passages, PassagesDigest, Similarity};

use crate::CatalogIndex;

/// What an engine may choose from, in catalogue order.
pub fn candidates(
    turn: &Turn,
    index: &CatalogIndex,
    similarity: Option<&Similarity>,
) -> Vec<Arc<Capability>> {
    let eligible = turn.catalog.eligible();
    if !turn.catalog.needs_ranking() {
        return eligible.to_vec();
    }
    let just_used = turn
        .conversation
        .capabilities_used()
        .filter_map(|name| turn.catalog.position(name));
    let ranked = ranked(turn, index, turn.message, similarity);

    let mut kept = Vec::with_capacity(MAX_CANDIDATES);
    for position in just_used.chain(ranked) {
        if kept.len() < MAX_CANDIDATES && !kept.contains(&position) {
            kept.push(position);
        }
    }
    kept.sort_unstable();
    kept.iter().map(|&at| Arc::clone(&eligible[at])).collect()
}

/// What a further call of the same turn may choose from. A result may have given the values that the
/// message lacks, so no path counts against a capability.
pub fn chain_candidates(
    turn: &Turn,
    index: &CatalogIndex,
    similarity: Option<&Similarity>,
) -> Vec<Arc<Capability>> {
    let words = index.words().scores(turn.message);
    the_best(index, best_first(&relevance(&words, similarity)))
}

/// The first of `ranked`, in catalogue order.
fn the_best(index: &CatalogIndex, mut ranked: Vec<usize>) -> Vec<Arc<Capability>> {
    ranked.truncate(MAX_CANDIDATES);
    ranked.sort_unstable();
    let eligible = index.catalog().eligible();
    ranked.iter().map(|&at| Arc::clone(&eligible[at])).collect()
}

/// The best matches for a model's `need` among the capabilities that it has not `seen`.
pub fn other_candidates(
    turn: &Turn,
    index: &CatalogIndex,
    need: &str,
    similarity: Option<&Similarity>,
    seen: &[Arc<Capability>],
) -> Vec<Arc<Capability>> {
    let eligible = index.catalog().eligible();
    let mut ranked = ranked(turn, index, need, similarity);
    ranked.retain(|&at| seen.iter().all(|it| it.id != eligible[at].id));
    the_best(index, ranked)
}

/// The positions of the eligible capabilities, with the best match for `text` first.
fn ranked(
    turn: &Turn,
    index: &CatalogIndex,
    text: &str,
    similarity: Option<&Similarity>,
) -> Vec<usize> {
    let mut scores = relevance(&index.words().scores(text), similarity);
    for (score, prior) in scores.iter_mut().zip(index.paths().priors(turn.message)) {
        *score += prior;
    }
    best_first(&scores)
}

/// The capabilities that take one of these kinds of document. One that is waiting for an answer
/// comes first, then the best match for the message, then the one for the likelier kind.
pub fn image_candidates(
    turn: &Turn,
    index: &CatalogIndex,
    kinds: &[DocumentKind],
) -> Vec<Arc<Capability>> {
    let scores = index.words().scores(turn.message);
    let mut fitting = Vec::new();
    for (capability, score) in turn.catalog.eligible().iter().zip(scores) {
        let Some(image) = &capability.definition.image_interpretation else {
            continue;
        };
        let is_taken = |kind| image.document_kinds.contains(kind);
        let score = turn
            .conversation
            .gathered(capability)
            .map_or(score, |_| f32::INFINITY);
        fitting.extend(
            kinds
                .iter()
                .position(is_taken)
                .map(|rank| (capability, score, rank)),
        );
    }
    fitting.sort_by_key(|&(_, _, rank)| rank);
    let scores: Vec<_> = fitting.iter().map(|&(_, score, _)| score).collect();
    let best = best_first(&scores).into_iter().take(MAX_CANDIDATES);
    best.map(|at| Arc::clone(fitting[at].0)).collect()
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
