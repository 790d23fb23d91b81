//! How sure the engine may be that a message asks for a capability.

use std::sync::Arc;

use forgium_conversation::Turn;
use forgium_core::capability::Capability;

use super::interpretation::Interpretation;
use super::sentence::{Kind, Sentence, Token};
use crate::CatalogIndex;
use crate::ranking::{Similarity, best_first, relevance};

/// How many of the best ranked are read closely.
const SHORTLIST: usize = 6;
/// A capability this far behind the best is not worth suggesting.
const SUGGESTION_RANGE: f32 = 0.25;

/// A word that more capabilities use, such as "reserve" or "ticket", does not name a subject.
const MAX_USERS_OF_A_SUBJECT: usize = 4;

/// The weights of a score from 0 to 1, and what the best score must reach.
struct Scale {
    meaning: f32,
    words: f32,
    coverage: f32,
    likeness: f32,
    /// Below it, a capability has nothing to do with the message.
    related: f32,
    /// From here, a capability is named as the nearest to a gap.
    near: f32,
    /// Below it, the message is a gap.
    plausible: f32,
    /// The same, for a message that shares only common words with the catalogue.
    plausible_by_common_words: f32,
    /// From here, and with this lead over the second, the route is settled.
    convincing: f32,
    lead: f32,
}

const WITH_EMBEDDINGS: Scale = Scale {
    meaning: 0.69,
    words: 0.09,
    coverage: 0.11,
    likeness: 0.11,
    related: 0.28,
    near: 0.42,
    plausible: 0.46,
    plausible_by_common_words: 0.55,
    convincing: 0.46,
    lead: 0.14,
};

const BY_WORDS_ALONE: Scale = Scale {
    meaning: 0.0,
    words: 0.5,
    coverage: 0.4,
    likeness: 0.1,
    related: 0.33,
    near: 0.33,
    plausible: 0.42,
    plausible_by_common_words: 0.42,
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
    /// The best match even if it is not plausible, for when the conversation speaks for it too.
    pub closest: Option<&'a Arc<Capability>>,
    /// Whether the best route is clearly the right one.
    pub settled: bool,
}

impl<'a> Routes<'a> {
    /// The best route, if neither it nor its arguments are in doubt.
    pub fn certain(&self) -> Option<&Route<'a>> {
        let best = self.plausible.first();
        best.filter(|route| self.settled && route.interpretation.certain)
    }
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
    let closest = plausible
        .first()
        .filter(|_| !forbidden && best >= scale.related);
    let closest = closest.map(|route| route.capability);
    let needed = match shares_only_common_words(sentence, index, &plausible) {
        true => scale.plausible_by_common_words,
        false => scale.plausible,
    };
    plausible.retain(|route| best >= needed && is_offered(route));
    Routes {
        plausible,
        closest,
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
        let interpretation =
            Interpretation::of(sentence, index.phrasebook(position), turn.reader());
        let meaning = similarity.map_or(0.0, |it| it.to(position));
        Route {
            capability: &catalog.eligible()[position],
            score: scale.score(&interpretation, words[position], meaning),
            interpretation,
        }
    };
    let ranked = best_first(&relevance(&words, similarity));
    // Among hundreds that use the same words, even an example may rank low.
    let is_read = |&(rank, position): &(usize, usize)| {
        let mut examples = catalog.eligible()[position].definition.examples.iter();
        rank < SHORTLIST || examples.any(|it| it.message.eq_ignore_ascii_case(turn.message.trim()))
    };
    let read = ranked.into_iter().enumerate().filter(is_read);
    let mut routes: Vec<_> = read.map(|(_, position)| route(position)).collect();
    routes.sort_by(|a, b| b.score.total_cmp(&a.score));
    routes
}

/// "Find me a train" is worded just like a request for a bus, and scores nearly as well. What gives
/// it away is that its one telling word is unknown. A message that shares no word at all may only
/// be in another language.
fn shares_only_common_words(sentence: &Sentence, index: &CatalogIndex, routes: &[Route]) -> bool {
    let users = |token: &Token| index.words().users_of(&token.key);
    let words = || sentence.tokens.iter().filter(|it| it.kind == Kind::Word);
    let names_its_subject = |route: &Route| {
        let book = index.phrasebook_of(route.capability.name());
        let is_telling = |word: &&Token| users(word) <= MAX_USERS_OF_A_SUBJECT;
        // A brand, such as "Tesco", may be the very subject of a capability.
        let names = sentence.tokens.iter().filter(|it| it.kind == Kind::Name);
        words()
            .chain(names)
            .filter(is_telling)
            .any(|word| book.is_some_and(|it| it.knows(word)))
    };
    words().any(|word| users(word) == 0)
        && sentence
            .tokens
            .iter()
            .any(|it| users(it) > MAX_USERS_OF_A_SUBJECT)
        && !routes.iter().take(2).any(names_its_subject)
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
