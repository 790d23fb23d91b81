//! Putting a result into words.

use forgium_conversation::{Ending, Selection, SentenceGate, Turn, Wording, answer};
use forgium_core::run::RuntimeFailure;
use forgium_models::Fragment;
use forgium_outbound::block_if_large;
use serde_json::Value;

use crate::meter::Meter;
use crate::models::Models;
use crate::progress::ProgressSink;
use crate::prompts;

pub(crate) async fn write_answer(
    models: &Models,
    turn: &Turn<'_>,
    (selection, result): (&Selection, &Value),
    meter: &mut Meter,
    progress: &mut ProgressSink<'_>,
) -> Ending {
    let json = result.to_string();
    let worded = |wording| block_if_large(json.len(), || answer(turn, selection, result, wording));
    let has_template = selection.capability.definition.response_template.is_some();
    let Some(model) = models.primary.as_ref().filter(|_| !has_template) else {
        return worded(Wording::Ours);
    };
    let prompt = prompts::answer(turn, selection, &json);
    let completion = if progress.is_listening() {
        let mut gate = SentenceGate::new(turn, selection, result);
        let on_fragment = |fragment: Fragment<'_>| match fragment {
            Fragment::Text(text) => {
                let sentences = block_if_large(json.len(), || gate.push(text));
                progress.say(sentences.unwrap_or_default());
            }
            Fragment::Restart => {
                gate = SentenceGate::new(turn, selection, result);
                progress.withdraw();
            }
        };
        // Boxed, so that the futures of turns that do not stream stay small.
        Box::pin(model.stream(&prompt, &mut meter.models, on_fragment)).await
    } else {
        model.complete(&prompt, &mut meter.models).await
    };
    match completion {
        Some(completion) => worded(Wording::Model(completion.into_answer())),
        None => Ending::RuntimeFailed(RuntimeFailure::GroundedInferenceFailed),
    }
}
