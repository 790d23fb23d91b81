//! The built-in engine: a guided form that needs no language model.
//!
//! It calls at once only when both the capability and its arguments are certain. Otherwise it shows
//! what it would look up, and lets the user pick. All that it knows about a subject comes from the
//! capabilities' own descriptions, schemas and examples.

mod caption;
mod field;
mod form;
mod interpretation;
mod mention;
mod phrasebook;
mod route;
mod sentence;
mod small_words;
mod speech;
#[cfg(test)]
mod tests;

use forgium_conversation::{Choice, Suggestion, Turn};
use forgium_core::capability::ResultHandling;
use forgium_text::{fold, words};
use serde_json::{Map, Value};

pub use caption::typed_arguments;
use interpretation::Interpretation;
pub(crate) use phrasebook::Phrasebook;
use route::Routes;
pub(crate) use route::nearest;
use sentence::{Kind, Sentence, Token};
use small_words::{
    is_ability, is_assent, is_giving_up, is_greeting, is_parting, is_time_of_day, yes_or_no,
};

use crate::CatalogIndex;
use crate::ranking::Similarity;

/// Plan the choice with all of [`Catalog::eligible`](forgium_core::catalog::Catalog::eligible) on offer.
pub fn choose(turn: &Turn, index: &CatalogIndex, similarity: Option<&Similarity>) -> Choice {
    let sentence = Sentence::new(turn.message);
    let offered = turn.conversation.last().map(|last| &last.suggestions[..]);
    let offered = offered.unwrap_or_default();
    if let Some(picked) = picked(offered, &sentence) {
        return fill(&picked.capability, picked.arguments.clone());
    }
    if !offered.is_empty() && gives_up(&sentence) {
        return Choice::Say(speech::agreed(turn));
    }
    if confirms_an_operation(turn, &sentence) {
        return Choice::Say(speech::cannot_confirm(turn));
    }
    let routes = route::routes(turn, index, &sentence, similarity);
    continued(turn, index, &sentence, &routes)
        .or_else(|| repeated(turn, index, &sentence))
        .unwrap_or_else(|| afresh(turn, &sentence, routes))
}

/// The suggestion that the message picks: by its text, by its number, or by a "yes" to the only one.
fn picked<'a>(offered: &'a [Suggestion], sentence: &Sentence) -> Option<&'a Suggestion> {
    let exactly = offered.iter().find(|it| it.text == sentence.text.trim());
    let said = fold(sentence.text);
    let loosely = || {
        offered
            .iter()
            .find(|it| words(&fold(&it.text)).eq(words(&said)))
    };
    let briefly = || match (&sentence.tokens[..], offered) {
        ([only], [suggestion]) if yes_or_no(&only.folded) == Some(true) => Some(suggestion),
        ([only], _) => offered.get(only.folded.parse::<usize>().ok()?.checked_sub(1)?),
        _ => None,
    };
    exactly.or_else(loosely).or_else(briefly)
}

/// The next step of the form that is open, unless the message leaves it.
fn continued(
    turn: &Turn,
    index: &CatalogIndex,
    sentence: &Sentence,
    routes: &Routes,
) -> Option<Choice> {
    let (name, pending) = turn.conversation.pending()?;
    let book = index.phrasebook_of(name)?;
    let answer = form::answered(sentence, book, pending, turn.now);

    let says_no = answer.as_ref().is_some_and(|arguments| {
        let is_false = |name| arguments.get(name) == Some(&Value::Bool(false));
        pending.asked.iter().any(is_false)
    });
    if gives_up(sentence) && !says_no {
        return Some(Choice::Say(speech::agreed(turn)));
    }
    let known_here = Interpretation::of(sentence, book, turn.now).known_words;
    let asks_for_another = routes.plausible.first().is_some_and(|best| {
        let is_request = sentence.tokens.len() > 1 && !form::is_bare_name(sentence);
        is_request && routes.settled && best.interpretation.known_words > known_here
    });
    if asks_for_another || is_small_talk(sentence) {
        return None;
    }
    match answer {
        Some(arguments) => Some(fill(name, arguments)),
        // Asking again suits a failed answer, and not a change of subject.
        None if sentence.content_keys().count() <= 1 && !sentence.text.contains('?') => {
            Some(fill(name, pending.arguments.clone()))
        }
        None => None,
    }
}

/// "¿Y de Ana Gómez?": the last request again, with other values.
fn repeated(turn: &Turn, index: &CatalogIndex, sentence: &Sentence) -> Option<Choice> {
    let name = turn.conversation.last()?.capability.as_deref()?;
    let book = index.phrasebook_of(name)?;
    let interpretation = Interpretation::of(sentence, book, turn.now);
    let only_values = interpretation.known_words + interpretation.unknown_words == 0;
    (only_values && interpretation.certain && !interpretation.arguments.is_empty())
        .then(|| fill(name, interpretation.arguments))
}

fn afresh(turn: &Turn, sentence: &Sentence, mut routes: Routes) -> Choice {
    let is_certain = routes.settled && routes.plausible[0].interpretation.certain;
    if is_certain {
        let best = routes.plausible.swap_remove(0);
        fill(best.capability.name(), best.interpretation.arguments)
    } else if is_small_talk(sentence) {
        let is_leaving = sentence.tokens.iter().any(|it| is_parting(&it.folded));
        Choice::Say(match is_leaving {
            true => speech::parting(turn),
            false => speech::introduction(turn),
        })
    } else if routes.plausible.is_empty() {
        Choice::Gap
    } else {
        Choice::Suggest(speech::suggestions(turn, routes.plausible))
    }
}

fn fill(name: &str, arguments: Map<String, Value>) -> Choice {
    let name = name.to_owned();
    Choice::Form { name, arguments }
}

/// A greeting or "what can you do?", and nothing more.
fn is_small_talk(sentence: &Sentence) -> bool {
    let opens = |it: &Token| is_greeting(&it.folded) || is_ability(&it.folded);
    let is_empty = |it: &Token| it.kind == Kind::Filler || is_time_of_day(&it.folded);
    let wishes_good_day = sentence.tokens.len() > 1 && sentence.tokens[0].folded == "good";
    sentence.tokens.iter().all(is_empty) && (wishes_good_day || sentence.tokens.iter().any(opens))
}

/// "Sí" or "confirmo", just after an operation was prepared.
fn confirms_an_operation(turn: &Turn, sentence: &Sentence) -> bool {
    let finished = turn.conversation.last().filter(|it| it.pending.is_none());
    let used = finished.and_then(|it| turn.catalog.find(it.capability.as_deref()?));
    used.is_some_and(|it| it.definition.result_handling == ResultHandling::HostInteraction)
        && says_only(sentence, is_assent)
}

fn gives_up(sentence: &Sentence) -> bool {
    says_only(sentence, is_giving_up)
}

fn says_only(sentence: &Sentence, is_meant: fn(&str) -> bool) -> bool {
    let tokens = &sentence.tokens;
    let adds_nothing = |it: &Token| is_meant(&it.folded) || it.kind == Kind::Filler;
    tokens.iter().any(|it| is_meant(&it.folded)) && tokens.iter().all(adds_nothing)
}
