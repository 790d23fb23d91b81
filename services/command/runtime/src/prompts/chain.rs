//! The request after a result, when the model may either answer or call again.

use std::fmt::Write;

use forgium_conversation::{Answering, Run, Turn, chain, hidden};
use forgium_core::account::Settings;
use forgium_models::Prompt;
use serde_json::json;

const CHAIN: &str = include_str!("../../prompts/chain.txt");
const MAX_PLACEHOLDERS: usize = 48;

/// The request for an answer, with leave to call again. The caller adds the tools.
pub(crate) fn chained<'a>(turn: &Turn<'a>, settings: &Settings, run: &Run) -> Prompt<'a> {
    let answering = Answering::new(turn, run);
    let mut prompt = super::answer(turn, settings, &answering, None);
    let called: Vec<_> = run.selections().map(|it| it.capability.name()).collect();
    let _ = write!(
        prompt.system,
        "\n\nThe data is from {}. {CHAIN}",
        called.join(", ")
    );
    if answering.is_hidden {
        let values = chain::looked_up(turn, run);
        let shown = values.iter().take(MAX_PLACEHOLDERS).enumerate();
        let named = shown.map(|(at, it)| (&it.field, hidden::placeholder_in_turn(at)));
        let named = json!(named.collect::<Vec<_>>());
        let _ = write!(
            prompt.system,
            "To pass a field's value, write its placeholder: {named}"
        );
    }
    prompt
}
