//! What is said about a result.

use serde_json::Value;

use super::{Ending, Selection, Turn, render};

/// Where an answer's words come from.
pub enum Wording {
    /// The capability's `response_template`, or else a plain rendering.
    Ours,
    Model(String),
}

impl Turn<'_> {
    pub fn answer(&self, selection: &Selection, result: Value, wording: Wording) -> Ending {
        let plain = || render::answer(selection, &result, self.language);
        let (text, replaced) = match wording {
            Wording::Ours => {
                let template = selection.capability.template();
                (
                    template
                        .and_then(|template| template.render(&result))
                        .unwrap_or_else(plain),
                    false,
                )
            }
            Wording::Model(text) if text.trim().is_empty() => (plain(), true),
            Wording::Model(text) => (text, false),
        };
        Ending::Answered {
            text,
            replaced,
            result,
        }
    }
}
