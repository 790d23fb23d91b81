//! "Show more": the last call again, for its next page.

use std::sync::Arc;

use forgium_core::capability::Capability;
use forgium_text::asking::is_generic;
use forgium_text::{Lexicon, fold, is_negation, is_stop_word, singular, words};
use serde_json::Value;

use crate::{Ending, Memory, Plan, Selection, Turn, wording};

/// The tool that a model is offered while there is a next page.
pub const SHOW_MORE: &str = "forgium_show_more";

static MORE: Lexicon = Lexicon::new("more next rest continue mas siguiente resto demas continuar");
static PAGE: Lexicon = Lexicon::new("page pagina one some load");

pub fn has_next_page(turn: &Turn) -> bool {
    last_call(turn).is_some_and(|(_, memory)| memory.next_page.is_some())
}

/// The call for the next page, if the message asks for that and says nothing else. Replies tell users
/// these words, so they must work with any engine.
pub fn plainly_asked(turn: &Turn) -> Option<Plan> {
    let (capability, memory) = last_call(turn)?;
    if memory.next_page.is_none() && !memory.ends_list {
        return None;
    }
    let is_listed = |word: &str| {
        capability
            .name()
            .split('_')
            .any(|it| singular(it) == singular(word))
    };
    let adds_nothing = |word: &str| {
        let is_idle = is_stop_word(word) || is_generic(word) || PAGE.has(word);
        MORE.has(word) || is_listed(word) || (is_idle && !is_negation(word))
    };
    let folded = fold(turn.message);
    let asks = words(&folded).any(|word| MORE.has(word)) && words(&folded).all(adds_nothing);
    if asks && memory.ends_list {
        let text = wording::end_of_list(turn.locale.language).to_owned();
        return Some(Plan::End(None, Ending::Reply(text)));
    }
    asks.then(|| next_page(turn))?
}

pub(crate) fn next_page(turn: &Turn) -> Option<Plan> {
    let (capability, memory) = last_call(turn)?;
    let page = memory.next_page.as_ref()?;
    let arguments = Value::Object(memory.arguments.clone());
    let checked = capability.check(&arguments).ok()?.for_page(page.clone());
    let selection = Selection {
        capability: Arc::clone(capability),
        arguments,
        recovered: false,
        left_out: Box::default(),
    };
    Some(Plan::Call(selection, checked))
}

/// A page that failed to load leaves the list where it was.
fn last_call<'a>(turn: &Turn<'a>) -> Option<(&'a Arc<Capability>, &'a Memory)> {
    let mut memories = turn.conversation.0.iter().rev().map(|it| &it.memory);
    let memory = memories.find(|it| !it.is_aside && !it.is_notice)?;
    Some((turn.catalog.find(memory.capability.as_ref()?)?, memory))
}
