//! What a turn may say: the material of its answer, and who words it.

use std::sync::Arc;

use forgium_answers::{Answer, Context, Material};
use forgium_core::account::Wording;
use forgium_core::capability::Capability;

use crate::{Correction, Ending, Run, Turn, hidden};

/// A model gets one more try after its answer is refused.
pub const MAX_REPAIRS: usize = 1;

/// A turn whose results are being put into words.
pub struct Answering<'a> {
    pub material: Material<'a>,
    /// No model may see the results, or hear which of their values it got wrong.
    pub is_hidden: bool,
}

impl<'a> Answering<'a> {
    pub fn new(turn: &Turn<'a>, run: &'a Run) -> Self {
        // A catalogue that needs ranking is never shown to a model whole.
        let all = turn.catalog.eligible();
        let offered = if turn.catalog.needs_ranking() {
            &[]
        } else {
            all
        };
        Self {
            material: Material::new(
                run.lookups().collect(),
                context(turn, offered),
                turn.reader(),
            ),
            is_hidden: hidden::is_hidden_run(turn, run),
        }
    }

    /// Whether a model should be asked at all. A capability's own template needs none.
    pub fn wants_model(&self, wording: Wording) -> bool {
        let last = self.material.lookups().last();
        wording == Wording::Model
            && last.is_some_and(|it| it.capability.definition.response_template.is_none())
    }

    pub fn worded_by_model(&self, answer: Answer, was_refused: bool) -> Ending {
        Ending::Answered {
            answer,
            correction: was_refused.then_some(Correction::Repaired),
        }
    }

    pub fn worded_by_code(&self) -> Ending {
        let answer = self.material.without_model();
        Ending::Answered {
            answer,
            correction: None,
        }
    }

    /// The model's wording has been refused for the last time.
    pub fn replaced(&self) -> Ending {
        let answer = self.material.without_model();
        Ending::Answered {
            answer,
            correction: Some(Correction::Replaced),
        }
    }
}

/// A model's words that follow no call, if they state nothing that would need one.
pub(crate) fn checked_reply(
    turn: &Turn,
    offered: &[Arc<Capability>],
    text: &str,
) -> Option<String> {
    let material = Material::new(Vec::new(), context(turn, offered), turn.reader());
    material.check(text).ok().map(|answer| answer.text)
}

/// Of what the assistant said before, only answers that were checked against a result count.
/// Anything else would let a value that was made up in one turn vouch for itself in the next.
fn context<'a>(turn: &Turn<'a>, offered: &'a [Arc<Capability>]) -> Context<'a> {
    let exchanges = turn.conversation.0.iter().rev();
    let memories = exchanges.clone().map(|exchange| &exchange.memory);
    // To let a hidden value pass would confirm a model's guess at it.
    let memories = memories.filter(|it| !hidden::is_hidden_memory(turn, it));
    let references = memories.clone().flat_map(|memory| &memory.references);
    Context {
        message: turn.message,
        earlier_messages: exchanges.map(|it| it.message.as_str()).collect(),
        earlier_answers: memories
            .filter(|it| it.is_grounded)
            .map(|it| it.reply.as_str())
            .collect(),
        earlier_values: references
            .map(|it| (it.field.as_str(), it.value.as_str()))
            .collect(),
        offered,
    }
}
