//! From what an engine proposes to what the turn may do.

use std::sync::Arc;

use forgium_core::capability::{Arguments, Capability};
use forgium_core::run::GapCategory;
use forgium_receipts::Extraction;
use serde_json::{Map, Value};

use super::arguments::{self, Path};
use super::{
    Ending, Reference, Suggestion, Turn, answer, handoff, image, paging, pending, recovery,
};
use crate::draft::{Draft, Proposer};
use crate::provenance::Refused;

/// What an engine made of the message.
#[cfg_attr(test, derive(Debug, PartialEq))]
pub enum Choice {
    Call {
        name: String,
        arguments: Map<String, Value>,
    },
    /// Like `Call`, but fields that are missing are asked for one at a time.
    Form {
        name: String,
        arguments: Map<String, Value>,
    },
    Suggest(Vec<Suggestion>),
    /// Nothing on offer fits.
    Gap,
    /// A model's words and no call. They may be empty.
    Say(String),
    /// Fixed sentences and the manifest's own, which need no check.
    Recite(String),
}

pub struct Selection {
    pub capability: Arc<Capability>,
    /// An object.
    pub arguments: Value,
    /// No engine chose it: it follows from the conversation.
    pub recovered: bool,
    /// The optional fields that the call goes without, though the user may have implied them.
    pub left_out: Box<[Path]>,
}

pub enum Plan {
    Call(Selection, Arguments),
    End(Option<Selection>, Ending),
}

/// What the turn may do with a choice, and what the engine could do better.
pub struct Ruling {
    pub plan: Plan,
    pub objection: Option<RefusedCall>,
}

/// What was wrong with a call. A model is told once, before the user is troubled.
pub struct RefusedCall {
    pub capability: Arc<Capability>,
    pub refused: Vec<Refused>,
}

impl From<Plan> for Ruling {
    fn from(plan: Plan) -> Self {
        let objection = None;
        Self { plan, objection }
    }
}

impl Plan {
    pub fn is_dead_end(&self) -> bool {
        matches!(
            self,
            Self::End(_, Ending::Unresolved(GapCategory::AgentDeadEnd))
        )
    }
}

const DEAD_END: Ending = Ending::Unresolved(GapCategory::AgentDeadEnd);

/// For an engine that chooses once, and gets no second try.
pub fn plan(turn: &Turn, offered: &[Arc<Capability>], choice: Choice) -> Plan {
    review(turn, offered, &[], choice).plan
}

/// `offered` is what the engine was allowed to choose from, and `looked_up` holds the values that
/// this turn's earlier calls returned.
pub fn review(
    turn: &Turn,
    offered: &[Arc<Capability>],
    looked_up: &[Reference],
    choice: Choice,
) -> Ruling {
    let end = |ending| Plan::End(None, ending);
    let (name, proposed, proposer) = match choice {
        Choice::Call { name, .. } if name == paging::SHOW_MORE => {
            return paging::next_page(turn).unwrap_or(end(DEAD_END)).into();
        }
        Choice::Call { name, .. } if name == handoff::HANDOFF => {
            return handoff::plan(turn).unwrap_or(end(DEAD_END)).into();
        }
        Choice::Call { name, arguments } => (name, arguments, Proposer::Model),
        Choice::Form { name, arguments } => (name, arguments, Proposer::Form),
        Choice::Suggest(suggestions) => return end(Ending::Suggestions(suggestions)).into(),
        // Reporting a gap is a decision, not an omitted call, so nothing is recovered.
        Choice::Gap => return end(Ending::Unresolved(GapCategory::CoverageGap)).into(),
        Choice::Recite(text) => return end(Ending::Reply(text)).into(),
        Choice::Say(text) => {
            let recovered = recovery::recover(turn, offered);
            return Ruling::from(recovered.unwrap_or_else(|| end(reply(turn, offered, text))));
        }
    };
    let Some(capability) = offered.iter().find(|capability| capability.name() == name) else {
        return end(DEAD_END).into();
    };
    let read = pending::gathered_from_image(turn, capability);
    let mut draft = Draft::new(turn, capability, looked_up, &read, proposed, proposer);
    pending::add_gathered(turn, capability, &mut draft.arguments);
    match proposer {
        Proposer::Form => fill_form(turn, capability, draft).into(),
        Proposer::Model => draft.review(usize::MAX),
    }
}

/// Values `read` from the user's image are trusted; a `typed` one wins if it has provenance.
pub fn plan_from_image(
    turn: &Turn,
    capability: &Arc<Capability>,
    extraction: Extraction,
    typed: Map<String, Value>,
) -> Plan {
    let read = arguments::tidied(&capability.definition.input_schema, extraction.values);
    // An image with a field that was gathered already is another document: the two must not mix.
    let gathered = turn.conversation.gathered(capability);
    let continued = gathered.filter(|it| read.keys().all(|name| !it.contains_key(name)));
    let mut draft = Draft::new(turn, capability, &[], &read, typed, Proposer::Model);
    arguments::fill_in(&mut draft.arguments, continued.into_iter().flatten());
    image::asking_about(extraction.ambiguous, draft.review(usize::MAX).plan)
}

/// A form may take a value from the manifest's examples, which no model is shown.
fn fill_form(turn: &Turn, capability: &Arc<Capability>, mut draft: Draft) -> Plan {
    let examples = &capability.definition.examples;
    let is_exemplified = |field: &String| {
        let value = draft.arguments.get(field);
        examples.iter().any(|it| it.arguments.get(field) == value)
    };
    draft.refused.retain(|it| !is_exemplified(&it.path[0]));
    let given = draft.refused.is_empty().then_some(&draft.arguments);
    let recovered = given.and_then(|given| recovery::recover_argument(turn, capability, given));
    recovered.unwrap_or_else(|| draft.review(1).plan)
}

fn reply(turn: &Turn, offered: &[Arc<Capability>], text: String) -> Ending {
    answer::checked_reply(turn, offered, &text).map_or(DEAD_END, Ending::Reply)
}
