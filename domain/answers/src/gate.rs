//! Lets a streamed answer through a checked sentence at a time.

use forgium_text::sentences::Sentences;

use crate::check::Checker;
use crate::{MAX_ANSWER_BYTES, Material, template};

/// It judges as [`Material::check`] does, so what it releases is a prefix of any answer that passes.
/// It holds back the last sentence, which only the end of the text completes; everything from the
/// first tag on, which needs the whole template; and all of a text that has cited nothing yet.
pub struct SentenceGate<'a> {
    /// `None` once nothing more can be released.
    checker: Option<Checker<'a>>,
    text: String,
    sentences: Sentences,
    released: usize,
}

impl<'a> SentenceGate<'a> {
    pub fn new(material: &'a Material<'a>) -> Self {
        Self {
            checker: Some(Checker::new(
                &material.facts,
                &material.lookups,
                &material.context,
                &[],
            )),
            text: String::new(),
            sentences: Sentences::default(),
            released: 0,
        }
    }

    /// The text that `fragment` lets through.
    pub fn push(&mut self, fragment: &str) -> Option<String> {
        let checker = self.checker.as_mut()?;
        let is_blank = |character: char| character == '\0' || character.is_whitespace();
        let fragment = match self.text.is_empty() {
            true => fragment.trim_start_matches(is_blank),
            false => fragment,
        };
        self.text.extend(fragment.split('\0'));

        let start = self.released;
        while let Some(span) = self.sentences.next_complete(&self.text) {
            let sentence = &self.text[span.clone()];
            if span.end > MAX_ANSWER_BYTES
                || template::has_tags(sentence)
                || checker.check(&self.text, span.clone()).is_err()
            {
                self.checker = None;
                break;
            }
            // White space waits for what follows it, since the answer is trimmed.
            if checker.is_grounded() && !sentence.trim_end().is_empty() {
                self.released = span.start + sentence.trim_end().len();
            }
        }
        (self.released > start).then(|| self.text[start..self.released].to_owned())
    }
}
