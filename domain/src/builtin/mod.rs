//! The built-in engine: a guided form that needs no language model.

use serde_json::Map;

use crate::ranking::{Similarity, best_first, relevance};
use crate::turn::{Choice, Turn};

/// Plan the choice with all of [`Catalog::eligible`](crate::turn::Catalog::eligible) on offer.
pub fn choose(turn: &Turn, similarity: Option<&Similarity>) -> Choice {
    let scores = relevance(turn.catalog, turn.message, similarity);
    match best_first(&scores).first() {
        Some(&best) if scores[best] > 0.0 => Choice::Form {
            name: turn.catalog.eligible()[best].name().to_owned(),
            arguments: Map::new(),
        },
        _ => Choice::Gap,
    }
}
