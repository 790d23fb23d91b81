//! Putting a result into words.

use forgium_domain::turn::{Ending, RuntimeFailure, Selection, Turn, Wording};
use serde_json::Value;

use crate::Runtime;
use crate::meter::Meter;
use crate::model::{Fragment, prompt};
use crate::reply::Audience;

impl Runtime {
    pub(crate) async fn answer(
        &self,
        turn: &Turn<'_>,
        selection: &Selection,
        result: Value,
        meter: &mut Meter,
        audience: &mut Audience<'_>,
    ) -> Ending {
        let has_template = selection.capability.definition.response_template.is_some();
        let Some(model) = self.0.model.as_ref().filter(|_| !has_template) else {
            return turn.answer(selection, result, Wording::Ours);
        };
        let request = prompt::answer(turn, selection, &result);
        let completion = if audience.is_listening() {
            let mut gate = turn.sentence_gate(selection, &result);
            let on_fragment = |fragment: Fragment<'_>| match fragment {
                Fragment::Text(text) => audience.say(gate.push(text).unwrap_or_default()),
                Fragment::Restart => {
                    gate = turn.sentence_gate(selection, &result);
                    audience.withdraw();
                }
            };
            // Boxed, so that the turns that do not stream carry no room for it.
            Box::pin(model.stream(request, meter, on_fragment)).await
        } else {
            model.complete(request, meter).await
        };
        match completion {
            Some(completion) => {
                turn.answer(selection, result, Wording::Model(completion.into_answer()))
            }
            None => Ending::RuntimeFailed(RuntimeFailure::GroundedInferenceFailed),
        }
    }
}
