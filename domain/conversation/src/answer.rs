//! What is said about a result.

use forgium_text::sentences::Sentences;
use serde_json::Value;

use super::{Ending, Selection, Turn, render, sources};
use crate::evidence::Grounding;

/// Where an answer's words come from.
pub enum Wording {
    /// The capability's `response_template`, or else a plain rendering.
    Ours,
    Model(String),
}

/// A model's wording gives way to a plain rendering unless all its facts are grounded.
pub fn answer(turn: &Turn, selection: &Selection, result: &Value, wording: Wording) -> Ending {
    let from_model = matches!(wording, Wording::Model(_));
    let worded = match wording {
        Wording::Ours => selection
            .capability
            .template()
            .and_then(|it| it.render(result, turn.reader())),
        Wording::Model(text) => checked(text, sources::answer_grounding(*turn, selection, result)),
    };
    Ending::Answered {
        replaced: from_model && worded.is_none(),
        text: worded.unwrap_or_else(|| render::answer(selection, result, turn.locale.language)),
    }
}

/// A model's text, if it says something and makes nothing up.
pub(super) fn checked(mut text: String, grounding: Grounding) -> Option<String> {
    text.retain(|character| character != '\0');
    let said = text.trim();
    (!said.is_empty() && grounding.supports(said)).then_some(text)
}

/// Lets an answer through a checked sentence at a time.
///
/// It judges as [`answer`] does, so what it releases is a prefix of any reply that is not
/// replaced. The last sentence is never released, because only the end of the text completes it.
pub struct SentenceGate<'a> {
    /// `None` once a sentence has failed.
    grounding: Option<Grounding<'a>>,
    text: String,
    sentences: Sentences,
    released: usize,
}

impl<'a> SentenceGate<'a> {
    pub fn new(turn: &Turn<'a>, selection: &'a Selection, result: &'a Value) -> Self {
        Self {
            grounding: Some(sources::answer_grounding(*turn, selection, result)),
            text: String::new(),
            sentences: Sentences::default(),
            released: 0,
        }
    }

    /// The sentences that `fragment` completes.
    pub fn push(&mut self, fragment: &str) -> Option<String> {
        let grounding = self.grounding.as_mut()?;
        let is_blank = |character: char| character == '\0' || character.is_whitespace();
        let fragment = match self.text.is_empty() {
            true => fragment.trim_start_matches(is_blank),
            false => fragment,
        };
        self.text.extend(fragment.split('\0'));

        let start = self.released;
        while let Some(span) = self.sentences.next_complete(&self.text) {
            let sentence = &self.text[span.clone()];
            if !grounding.supports_sentence(sentence) {
                self.grounding = None;
                break;
            }
            // White space waits for what follows it, since the reply is trimmed.
            if !sentence.trim_end().is_empty() {
                self.released = span.start + sentence.trim_end().len();
            }
        }
        (self.released > start).then(|| self.text[start..self.released].to_owned())
    }
}
