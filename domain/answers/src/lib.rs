//! From a turn's results to an answer that can be trusted.
//!
//! A result is [`screen`]ed and read into [`Facts`]. A model is shown a view of those, and what it
//! writes is rendered as a template and then checked against the same facts. If that fails, or there
//! is no model, code writes a plain answer. Every value in either kind of answer has a citation.

mod answer;
mod caveats;
mod check;
mod facts;
mod focus;
mod gate;
mod glossary;
mod labels;
mod objection;
mod plain;
mod screen;
mod template;
#[cfg(test)]
mod tests;
mod view;

use forgium_core::capability::Reader;
use forgium_text::sentences::Sentences;

pub use answer::{Answer, Citation};
use caveats::Worded;
use check::Checker;
pub use check::Context;
use facts::Facts;
pub use facts::{Lookup, holds_free_text};
pub use gate::SentenceGate;
pub use glossary::language_of;
pub use labels::{field_label, option_label};
pub use objection::{Flaw, Objection};
pub use screen::screen;
use template::Rendered;
pub use view::shape_view;

/// A chat answer that is longer than this is a dump.
const MAX_ANSWER_BYTES: usize = 32 << 10;

/// A turn's results and their surroundings: all that its answer is made from and checked against.
/// With no lookups, it checks a reply that follows no call.
pub struct Material<'a> {
    lookups: Vec<Lookup<'a>>,
    facts: Facts<'a>,
    context: Context<'a>,
}

impl<'a> Material<'a> {
    pub fn new(lookups: Vec<Lookup<'a>>, context: Context<'a>, reader: Reader) -> Self {
        let facts = Facts::of_results(&lookups, reader);
        Self {
            lookups,
            facts,
            context,
        }
    }

    pub fn lookups(&self) -> &[Lookup<'a>] {
        &self.lookups
    }

    /// What a model may be shown of the lookup at `position`.
    pub fn view(&self, position: usize) -> String {
        let root = self.facts.roots()[position];
        view::visible_view(&self.lookups, &self.facts, root, self.context.message)
    }

    /// Whether there are more figures than a model adds up well. A small model that is told of tags
    /// misuses them, so they are not mentioned for less.
    pub fn invites_tags(&self) -> bool {
        const MANY_FIGURES: usize = 20;

        self.facts
            .all()
            .filter(|(_, fact)| fact.amount().is_some())
            .nth(MANY_FIGURES)
            .is_some()
    }

    /// How the fields that the view formats look inside a tag.
    pub fn raw_forms(&self) -> Vec<String> {
        view::raw_forms(&self.facts)
    }

    /// A model's words as an answer, if nothing in them is objectionable.
    pub fn check(&self, draft: &str) -> Result<Answer, Objection> {
        let rendered = self.render(draft.replace('\0', "").trim())?;
        let mut checker = Checker::new(
            &self.facts,
            &self.lookups,
            &self.context,
            &rendered.computed,
        );
        for span in sentence_spans(&rendered.text) {
            checker.check(&rendered.text, span)?;
        }
        if !checker.is_grounded() {
            return Err(Objection::new(Flaw::CitesNothing, ""));
        }
        let sources = checker.into_sources();
        let text = rendered.text;
        Ok(Worded { text, sources }.finish(&self.facts))
    }

    /// The answer that needs no model: the capability's own template, or else a plain one.
    pub fn without_model(&self) -> Answer {
        let templated = self.lookups.last().and_then(|it| {
            let (template, reader) = (it.capability.template()?, self.facts.reader);
            let text = template.render(it.result, reader)?;
            Some((text, template.render_pieces(it.result, reader)))
        });
        let Some((text, pieces)) = templated else {
            let mut plain = plain::plain_answer(&self.lookups, &self.facts, self.context.message);
            plain.note_unavailable(&self.facts, &self.lookups, self.context.message);
            return plain.finish(&self.facts);
        };
        // An integrator's words are trusted, so the checker only finds their citations.
        let mut checker = Checker::new(&self.facts, &self.lookups, &self.context, &[]);
        for span in sentence_spans(&text).take_while(|span| span.end <= MAX_ANSWER_BYTES) {
            checker.cite(&text, span);
        }
        let sources = checker.into_sources();
        let mut worded = Worded { text, sources };
        worded.cite_printed_texts(&pieces.unwrap_or_default(), &self.facts);
        worded.finish(&self.facts)
    }

    fn render(&self, draft: &str) -> Result<Rendered, Objection> {
        let too_long = || Objection::new(Flaw::TooLong, "");
        let rendered = match self.lookups.last() {
            _ if draft.len() > MAX_ANSWER_BYTES => return Err(too_long()),
            Some(last) if template::has_tags(draft) => {
                template::render(draft, last.result, self.facts.reader)?
            }
            _ => Rendered {
                text: draft.to_owned(),
                computed: Vec::new(),
            },
        };
        match rendered.text.len() {
            0 => Err(Objection::new(Flaw::Empty, "")),
            1..=MAX_ANSWER_BYTES => Ok(rendered),
            _ => Err(too_long()),
        }
    }
}

/// A call's arguments on one line, each with its label and as the reader would write it.
pub fn describe_arguments(
    capability: &forgium_core::capability::Capability,
    arguments: &serde_json::Value,
    reader: Reader,
) -> String {
    let lookup = Lookup::new(capability, arguments, &serde_json::Value::Null);
    plain::describe(&Facts::of_arguments(&[lookup], reader), |_| true)
}

fn sentence_spans(text: &str) -> impl Iterator<Item = std::ops::Range<usize>> {
    Sentences::of(text).scan(0, |start, sentence| {
        *start += sentence.len();
        Some(*start - sentence.len()..*start)
    })
}
