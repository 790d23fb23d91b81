//! Putting a result into words.

use forgium_conversation::{Ending, Selection, Turn, Wording};
use forgium_core::run::RuntimeFailure;
use serde_json::Value;

use crate::meter::Meter;
use crate::model::{Fragment, prompt};
use crate::reply::Audience;
use crate::{Runtime, in_proportion};

impl Runtime {
    pub(crate) async fn answer(
        &self,
        turn: &Turn<'_>,
        selection: &Selection,
        result: Value,
        meter: &mut Meter,
        audience: &mut Audience<'_>,
    ) -> Ending {
        let json = result.to_string();
        let has_template = selection.capability.definition.response_template.is_some();
        let Some(model) = self.0.model.as_ref().filter(|_| !has_template) else {
            return in_proportion(json.len(), || turn.answer(selection, result, Wording::Ours));
        };
        let request = prompt::answer(turn, selection, &json);
        let completion = if audience.is_listening() {
            let mut gate = turn.sentence_gate(selection, &result);
            let on_fragment = |fragment: Fragment<'_>| match fragment {
                Fragment::Text(text) => {
                    let sentences = in_proportion(json.len(), || gate.push(text));
                    audience.say(sentences.unwrap_or_default());
                }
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
        let Some(completion) = completion else {
            return Ending::RuntimeFailed(RuntimeFailure::GroundedInferenceFailed);
        };
        let wording = Wording::Model(completion.into_answer());
        in_proportion(json.len(), || turn.answer(selection, result, wording))
    }
}
