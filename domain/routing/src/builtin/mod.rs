//! The built-in engine: a guided form that needs no language model.
//!
//! It calls at once only when both the capability and its arguments are certain. Otherwise it shows
//! what it would look up, and lets the user pick. All that it knows about a subject comes from the
//! capabilities' own descriptions, schemas and examples.

mod caption;
mod field;
mod follow_up;
mod form;
mod interpretation;
mod mention;
mod phrasebook;
mod proposal;
mod remark;
mod route;
mod row;
mod sentence;
mod small_words;
mod speech;
mod synonyms;
#[cfg(test)]
mod tests;
mod utterance;

use forgium_conversation::{Choice, Suggestion, Turn};
use forgium_text::{fold, words};

pub use caption::typed_arguments;
pub(crate) use phrasebook::Phrasebook;
use proposal::{Proposal, decide, fill};
pub use remark::{Remark, RemarkEmbeddings, Resemblance};
pub(crate) use route::nearest;
use sentence::{Kind, Sentence, Token};
pub use synonyms::Synonyms;
use utterance::{MAX_FOLLOW_UP_TOKENS, Utterance};

use crate::CatalogIndex;
use crate::ranking::Similarity;

/// Plan the choice with all of [`Catalog::eligible`](forgium_core::catalog::Catalog::eligible) on offer.
pub fn choose(
    turn: &Turn,
    index: &CatalogIndex,
    similarity: Option<&Similarity>,
    resemblance: Resemblance,
) -> Choice {
    let said = Utterance::new(turn, index, similarity, resemblance);
    answer_to_suggestions(&said)
        .or_else(|| answer_to_operation(&said))
        .or_else(|| about_a_row(&said))
        .or_else(|| form::continued(&said))
        .or_else(|| followed_up(&said))
        .unwrap_or_else(|| afresh(&said))
}

/// The message without its names and figures, if it may be a follow-up that gives new ones. The
/// embedding of what is left tells "Once more, for Ana" from "Where was Ana born?".
pub fn without_values(turn: &Turn) -> Option<String> {
    let sentence = Sentence::new(turn.message);
    let is_word = |it: &&Token| matches!(it.kind, Kind::Word | Kind::Filler);
    let kept = sentence.tokens.iter().filter(is_word);
    let kept: Vec<_> = kept.map(|it| &turn.message[it.span.clone()]).collect();
    let length = sentence.tokens.len();
    (length <= MAX_FOLLOW_UP_TOKENS && (1..length).contains(&kept.len())).then(|| kept.join(" "))
}

fn answer_to_suggestions(said: &Utterance) -> Option<Choice> {
    let offered = &said.turn.conversation.last()?.suggestions;
    let picked = picked(offered, said)?;
    Some(fill(&picked.capability, picked.arguments.clone()))
}

/// The suggestion that the message picks: by its text, by its place, or by a "yes" to the only one.
fn picked<'a>(offered: &'a [Suggestion], said: &Utterance) -> Option<&'a Suggestion> {
    let message = said.turn.message;
    let exactly = offered.iter().find(|it| it.text == message.trim());
    let folded = fold(message);
    let is_loosely = |it: &&Suggestion| words(&fold(&it.text)).eq(words(&folded));
    let by_place = || {
        let is_alone = said.gist.content_keys().count() == 1 && !said.is_negated();
        let (ordinal, _) = said.ordinal().filter(|_| is_alone).or(said.number())?;
        offered.get(ordinal.index_in(offered.len())?)
    };
    let by_assent = || {
        offered
            .first()
            .filter(|_| offered.len() == 1 && assents(said))
    };
    exactly
        .or_else(|| offered.iter().find(is_loosely))
        .or_else(by_place)
        .or_else(by_assent)
}

/// Only the words count here. A message that merely resembles a "yes" must not lead to a call.
fn assents(said: &Utterance) -> bool {
    said.spelled.contains(&Remark::Assent) && said.spelled_remark() > Some(Remark::Refusal)
}

/// "Sí" or "el segundo", just after an operation was prepared. Only the host can act on either.
fn answer_to_operation(said: &Utterance) -> Option<Choice> {
    said.topic()
        .filter(|(offer, _)| offer.prepares_an_operation())?;
    let picks = said.ordinal().is_some() && said.gist.content_keys().count() == 1;
    if picks || said.number().is_some() {
        Some(Choice::Recite(speech::cannot_pick(said.turn)))
    } else {
        assents(said).then(|| Choice::Recite(speech::cannot_confirm(said.turn)))
    }
}

/// Whether the message could lean on an earlier one at all.
fn may_follow_up(said: &Utterance) -> bool {
    said.sentence.tokens.len() <= MAX_FOLLOW_UP_TOKENS
        && !said.is_negated()
        && said.spelled.iter().all(|it| *it == Remark::Likewise)
        && said.turn.conversation.last().is_some()
}

fn about_a_row(said: &Utterance) -> Option<Choice> {
    let proposals = may_follow_up(said).then(|| row::pointed_at(said))?;
    let stands = proposals.iter().any(|it| it.is_certain) || said.ordinal().is_some();
    let is_taken = !proposals.is_empty() && (stands || !is_complete_request(said));
    is_taken.then(|| decide(said.turn, proposals))
}

fn followed_up(said: &Utterance) -> Option<Choice> {
    if !may_follow_up(said) || is_complete_request(said) {
        return None;
    }
    let with_new_values = || follow_up::with_new_values(said).filter(|_| !asks_for_another(said));
    let proposal = with_new_values().or_else(|| follow_up::about_the_same(said))?;
    Some(proposal.into_choice(said.turn))
}

/// Whether the message says both what it wants and for which values.
fn is_complete_request(said: &Utterance) -> bool {
    said.routes.certain().is_some_and(|route| {
        route.interpretation.known_words > 0 && !route.interpretation.arguments.is_empty()
    })
}

/// Whether the message's own words point to some capability other than the last one.
fn asks_for_another(said: &Utterance) -> bool {
    let (Some(best), Some((topic, _))) = (said.routes.plausible.first(), said.topic()) else {
        return false;
    };
    best.capability.id != topic.capability.id && best.interpretation.known_words > 0
}

fn afresh(said: &Utterance) -> Choice {
    let routes = &said.routes;
    if let Some(route) = routes.certain() {
        return fill(
            route.capability.name(),
            route.interpretation.arguments.clone(),
        );
    }
    // The embedding of a word that the model does not know is close to that of "ok", so only a
    // message that suits nothing else is judged by it.
    let may_be_talk =
        routes.plausible.is_empty() && said.sentence.tokens.iter().all(|it| it.kind != Kind::Name);
    let resembled = said.resemblance.whole.filter(|_| may_be_talk);
    let remark = said.spelled_remark().or(resembled);
    if let Some(reply) = remark.and_then(|remark| speech::reply_to(remark, said.turn)) {
        return Choice::Recite(reply);
    }
    let proposals = routes.plausible.iter().map(|route| Proposal {
        capability: route.capability,
        arguments: route.interpretation.arguments.clone(),
        is_certain: false,
    });
    decide(said.turn, proposals.collect())
}
