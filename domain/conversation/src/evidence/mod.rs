//! What a model may treat as known, and whether a value or a sentence stays within it.
//!
//! Invariant: a source is read only if the ones before it did not settle the question, and each of
//! its indexes is built at most once. The checks compare spellings; they do not understand meaning.

mod figures;
mod full_names;
mod moments;
mod names;
mod prose;
mod source;

use forgium_text::{fold, tokens};

use crate::provenance::phrases;

pub use names::names_in;
pub use prose::Grounding;
pub use source::{Corpus, Source};

/// Sources, with the likeliest first.
pub struct Evidence<'a>(Vec<Source<'a>>);

impl<'a> Evidence<'a> {
    pub fn new(sources: Vec<Source<'a>>) -> Self {
        Self(sources)
    }

    fn any(&self, holds: impl Fn(&Source<'a>) -> bool) -> bool {
        self.0.iter().any(holds)
    }

    /// Whether a source has these words together, whatever their case, accents and punctuation.
    fn has_phrase(&self, text: &str) -> bool {
        let phrase = phrases::Phrase::new(text);
        self.any(|source| source.phrases().contain(&phrase))
    }

    fn has_word(&self, word: &str) -> bool {
        let folded = fold(word);
        self.any(|source| source.words().contains(&folded))
    }

    fn has_address(&self, address: &str) -> bool {
        let key = tokens::address_key(address);
        // A bare domain may be that of a known e-mail address or URL.
        let is_bare = !address.contains(['@', '/']);
        self.any(|source| {
            let known = source.addresses();
            known.contains(&key) || (is_bare && known.contains(&format!("@{key}")))
        })
    }

    /// Signs are ignored: a balance of -500 is a debt of 500.
    fn has_figure(&self, reading: &str) -> bool {
        let unsigned = reading.trim_start_matches('-');
        self.any(|source| source.figures().contain(unsigned))
    }
}
