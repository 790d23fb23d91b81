//! What the engine says: suggestions, and what it can do.

use std::fmt::Write;

use forgium_answers::{describe_arguments, language_of};
use forgium_conversation::{Suggestion, Turn};
use forgium_core::capability::Capability;
use forgium_text::{Language, humanise};
use serde_json::Value;

use super::proposal::Proposal;
use super::remark::Remark;

const MAX_SUGGESTIONS: usize = 3;
const MAX_INTRODUCED: usize = 5;
const MAX_SUMMARY_CHARACTERS: usize = 120;

/// No two suggestions have the same text, because the text is what picks one.
pub fn suggestions<'a>(
    turn: &Turn,
    proposals: impl IntoIterator<Item = Proposal<'a>>,
) -> Vec<Suggestion> {
    let mut suggestions: Vec<Suggestion> = Vec::new();
    for proposal in proposals.into_iter().take(MAX_SUGGESTIONS) {
        let (capability, arguments) = (proposal.capability, proposal.arguments);
        let mut text = summary(capability, turn.locale.language);
        if !arguments.is_empty() {
            let shown =
                describe_arguments(capability, &Value::Object(arguments.clone()), turn.reader());
            let _ = write!(text, " ({shown})");
        }
        if suggestions.iter().any(|earlier| earlier.text == text) {
            text = format!("{}: {text}", humanise(capability.name()));
        }
        suggestions.push(Suggestion {
            text,
            capability: capability.name().to_owned(),
            arguments,
        });
    }
    suggestions
}

/// "The same" has no reply of its own: with nothing to repeat, it is a gap.
pub fn reply_to(remark: Remark, turn: &Turn) -> Option<String> {
    match remark {
        Remark::Greeting => Some(introduction(turn)),
        Remark::Parting => Some(parting(turn)),
        Remark::Wait | Remark::DontKnow | Remark::Refusal | Remark::Assent => Some(agreed(turn)),
        Remark::Likewise => None,
    }
}

fn introduction(turn: &Turn) -> String {
    let eligible = turn.catalog.eligible();
    let (spanish, english) = match eligible.len() {
        0 => (
            "¡Hola! Todavía no hay nada que pueda consultar.",
            "Hello! There is nothing that I can look up yet.",
        ),
        1..=MAX_INTRODUCED => (
            "¡Hola! Puedo ayudar con esto:",
            "Hello! I can help with this:",
        ),
        _ => (
            "¡Hola! Puedo ayudar con esto, entre otras cosas:",
            "Hello! I can help with this, among other things:",
        ),
    };
    let mut text = turn.locale.language.pick(spanish, english).to_owned();
    for capability in eligible.iter().take(MAX_INTRODUCED) {
        let _ = write!(text, "\n- {}", summary(capability, turn.locale.language));
    }
    text
}

pub fn agreed(turn: &Turn) -> String {
    turn.locale
        .language
        .pick("De acuerdo.", "All right.")
        .to_owned()
}

fn parting(turn: &Turn) -> String {
    turn.locale
        .language
        .pick("¡Con gusto!", "Any time!")
        .to_owned()
}

pub fn cannot_confirm(turn: &Turn) -> String {
    let text = turn.locale.language.pick(
        "Por acá no puedo confirmar nada. Eso se hace en la aplicación.",
        "I cannot confirm anything here. That is done in the application.",
    );
    text.to_owned()
}

pub fn cannot_pick(turn: &Turn) -> String {
    let text = turn.locale.language.pick(
        "Las opciones se eligen en la aplicación. Por acá puedo buscar de nuevo con más detalles.",
        "Options are chosen in the application. Here I can search again with more details.",
    );
    text.to_owned()
}

/// The description's first sentence, or its first in `language` if it is written in both.
fn summary(capability: &Capability, language: Language) -> String {
    let line = capability.definition.description.trim().lines().next();
    let mut sentences = line.unwrap_or_default().split(". ");
    let is_readable = |sentence: &&str| language_of(sentence) != Some(language.other());
    let sentence = sentences.clone().find(is_readable).or(sentences.next());
    let sentence = sentence.unwrap_or_default().trim_end_matches('.');
    match sentence.char_indices().nth(MAX_SUMMARY_CHARACTERS) {
        Some((end, _)) => format!("{}…", sentence[..end].trim_end()),
        None => sentence.to_owned(),
    }
}
