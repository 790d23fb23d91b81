//! What code adds to an answer, whoever worded it, when the result was not the whole truth.

use std::ops::Range;

use forgium_text::{format, words};

use crate::Answer;
use crate::facts::{FactId, Facts, Lookup, Part};
use crate::focus::Focus;
use crate::labels::field_label;

/// An answer's text, and the spans of it that were cited, in bytes.
#[derive(Default)]
pub(crate) struct Worded {
    pub text: String,
    pub sources: Vec<(Range<usize>, FactId)>,
}

impl Worded {
    /// Says that the last result was only a page, unless the text already gives the whole's size.
    pub fn finish(mut self, facts: &Facts) -> Answer {
        let last_root = facts.roots().last().copied().unwrap_or_default();
        if let Some(part) = facts.parts().iter().find(|it| it.list >= last_root) {
            self.note_page(facts, part);
        }
        Answer::new(self.text, self.sources, facts)
    }

    /// Names the fields that the message asks for and that the host sent unreadable.
    pub fn note_unavailable(&mut self, facts: &Facts, lookups: &[Lookup], message: &str) {
        if facts.unavailable().is_empty() {
            return;
        }
        let (focus, language) = (Focus::new(facts, lookups, message), facts.language());
        let asked = facts.unavailable().iter().filter(|&&id| focus.asks_for(id));
        let fields = asked.map(|&id| facts.field(id));
        let labels = Vec::from_iter(fields.map(|it| field_label(it.name, it.schema, language)));
        if !labels.is_empty() {
            let opening = language.pick("No disponible por ahora", "Not available right now");
            self.text += &format!("\n{opening}: {}.", labels.join(", "));
        }
    }

    fn note_page(&mut self, facts: &Facts, part: &Part) {
        let number = |count: usize| format::number(&facts.reader.locale, count.into());
        let is_told = |total: usize| {
            let digits = self.text.replace([',', '.'], "");
            words(&digits).any(|word| word == total.to_string())
        };
        let tells_rows = self
            .sources
            .iter()
            .any(|(_, id)| *id != part.list && facts.subtree(part.list).contains(id));
        if part.total.is_some_and(is_told) && !tells_rows {
            return;
        }
        let language = facts.language();
        let extent = match part.rows_before {
            0 => number(part.rows),
            before => {
                let (first, last) = (number(before + 1), number(before + part.rows));
                format!("{first} {} {last}", language.pick("a", "to"))
            }
        };
        self.text += &language.pick(
            format!("\n\nEsto abarca {extent}"),
            format!("\n\nThis covers {extent}"),
        );
        match part.total {
            Some(total) => {
                self.text += language.pick(" de ", " of ");
                let start = self.text.len();
                self.text += &number(total);
                self.sources.push((start..self.text.len(), part.list));
                self.text += language.pick(" resultados.", " results.");
            }
            None => self.text += language.pick(" de una lista más larga.", " of a longer list."),
        }
        if part.goes_on {
            self.text += language.pick(
                " Con «ver más» siguen los demás.",
                " Say “show more” for the next ones.",
            );
        }
    }
}
