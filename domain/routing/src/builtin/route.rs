//! How sure the engine may be that a message asks for a capability.

use std::sync::Arc;

use forgium_conversation::Turn;
use forgium_core::capability::Capability;

use super::interpretation::Interpretation;
use super::sentence::Sentence;
use crate::CatalogIndex;
use crate::ranking::{Similarity, best_first, relevance};

/// How many of the best ranked are read closely.
const SHORTLIST: usize = 6;
/// A capability this far behind the best is not worth suggesting.
const SUGGESTION_RANGE: f32 = 0.25;

/// The weights of a score from 0 to 1, and what the best score must reach.
struct Scale {
    meaning: f32,
    words: f32,
    coverage: f32,
    likeness: f32,
    /// Below it, a capability has nothing to do with the message.
    near: f32,
    /// Below it, the message is a gap.
    plausible: f32,
    /// From here, and with this lead over the second, the route is settled.
    convincing: f32,
    lead: f32,
}

const WITH_EMBEDDINGS: Scale = Scale {
    meaning: 0.69,
    words: 0.09,
    coverage: 0.11,
    likeness: 0.11,
    near: 0.42,
    plausible: 0.46,
    convincing: 0.46,
    lead: 0.14,
};

const BY_WORDS_ALONE: Scale = Scale {
    meaning: 0.0,
    words: 0.5,
    coverage: 0.4,
    likeness: 0.1,
    near: 0.33,
    plausible: 0.42,
    convincing: 0.5,
    lead: 0.22,
};

pub struct Route<'a> {
    pub capability: &'a Arc<Capability>,
    pub interpretation: Interpretation,
    score: f32,
}

pub struct Routes<'a> {
    /// Best first.
    pub plausible: Vec<Route<'a>>,
    /// Whether the best route is clearly the right one.
    pub settled: bool,
}

pub fn routes<'a>(
    turn: &Turn,
    index: &'a CatalogIndex,
    sentence: &Sentence,
    similarity: Option<&Similarity>,
) -> Routes<'a> {
    let scale = Scale::given(similarity);
    let mut plausible = shortlist(turn, index, sentence, similarity);
    let score = |rank: usize| plausible.get(rank).map_or(0.0, |route| route.score);
    let (best, second) = (score(0), score(1));

    let lead = match alone_knows_every_word(&plausible) {
        true => scale.lead / 2.0,
        false => scale.lead,
    };

    let is_excluded = |route: &Route| route.capability.exclusions().exclude(turn.message);
    // When the best match forbids the request, a weaker one is no answer to it.
    let forbidden = plausible.first().is_some_and(is_excluded);
    let least = match forbidden {
        true => scale.plausible.max(best - scale.lead),
        false => best - SUGGESTION_RANGE,
    };
    let is_offered = |route: &Route| route.score >= least && !is_excluded(route);
    plausible.retain(|route| best >= scale.plausible && is_offered(route));
    Routes {
        plausible,
        settled: !forbidden && best >= scale.convincing && best - second >= lead,
    }
}

/// The eligible capability that is closest to the message, if any is close.
pub fn nearest<'a>(
    turn: &Turn,
    index: &'a CatalogIndex,
    similarity: Option<&Similarity>,
) -> Option<&'a Arc<Capability>> {
    let routes = shortlist(turn, index, &Sentence::new(turn.message), similarity);
    let best = routes.first()?;
    (best.score >= Scale::given(similarity).near).then_some(best.capability)
}

fn shortlist<'a>(
    turn: &Turn,
    index: &'a CatalogIndex,
    sentence: &Sentence,
    similarity: Option<&Similarity>,
) -> Vec<Route<'a>> {
    let (catalog, scale) = (index.catalog(), Scale::given(similarity));
    let words = index.words().scores(turn.message);
    let route = |position: usize| {
        let interpretation = Interpretation::of(sentence, index.phrasebook(position), turn.now);
        let meaning = similarity.map_or(0.0, |it| it.to(position));
        Route {
            capability: &catalog.eligible()[position],
            score: scale.score(&interpretation, words[position], meaning),
            interpretation,
        }
    };
    let ranked = best_first(&relevance(&words, similarity));
    let mut routes: Vec<_> = ranked.into_iter().take(SHORTLIST).map(route).collect();
    routes.sort_by(|a, b| b.score.total_cmp(&a.score));
    routes
}

/// Sibling capabilities, such as one to pause and one to resume, are close in meaning and are told
/// apart by a word.
fn alone_knows_every_word(routes: &[Route]) -> bool {
    let knows_all = |route: &Route| route.interpretation.unknown_words == 0;
    routes.split_first().is_some_and(|(best, others)| {
        knows_all(best) && best.interpretation.known_words > 1 && !others.iter().any(knows_all)
    })
}

/// The share of the message that the capability accounts for. A value counts for half a word, since
/// it fits many capabilities, and the added 1 keeps a single word from being conclusive.
fn coverage(interpretation: &Interpretation) -> f32 {
    let explained = interpretation.known_words as f32 + interpretation.arguments.len() as f32 / 2.0;
    explained / (explained + interpretation.unknown_words as f32 + 1.0)
}

impl Scale {
    fn given(similarity: Option<&Similarity>) -> &'static Self {
        similarity.map_or(&BY_WORDS_ALONE, |_| &WITH_EMBEDDINGS)
    }

    fn score(&self, interpretation: &Interpretation, words: f32, meaning: f32) -> f32 {
        // An integrator can always fix a route by adding the message as an example.
        let is_an_example = interpretation.likeness >= 1.0 && interpretation.known_words > 0;
        if is_an_example {
            return 1.0;
        }
        self.meaning * meaning
            + self.words * words
            + self.coverage * coverage(interpretation)
            + self.likeness * interpretation.likeness
    }
}
