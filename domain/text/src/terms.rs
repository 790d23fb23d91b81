//! Finds cues in a text, whatever its case, accents and punctuation.
//!
//! Cues are phrases of folded words, parted by commas. A word that ends in `*` is a prefix, and one
//! that ends in `~` may have one letter misread.

use std::ops::Range;

use crate::fold;
use crate::tokens::letter_spans;

/// The runs of letters in a text, folded, each with its bytes.
pub struct Terms(Vec<(Range<usize>, String)>);

impl Terms {
    pub fn of(text: &str) -> Self {
        let term = |span: Range<usize>| (span.clone(), fold(&text[span]));
        Self(letter_spans(text).map(term).collect())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn has(&self, cues: &str) -> bool {
        self.find(cues).is_some()
    }

    pub fn opens_with(&self, cues: &str) -> bool {
        cues.split(',').any(|cue| end_of(cue, &self.0).is_some())
    }

    pub fn find(&self, cues: &str) -> Option<Range<usize>> {
        self.find_all(cues).next()
    }

    /// The bytes of the longest cue that begins at each term.
    pub fn find_all(&self, cues: &str) -> impl Iterator<Item = Range<usize>> {
        (0..self.0.len()).filter_map(move |first| {
            let rest = &self.0[first..];
            let end = cues.split(',').filter_map(|cue| end_of(cue, rest)).max()?;
            Some(rest[0].0.start..end)
        })
    }

    /// The terms that are part of none of these cues.
    pub fn besides(&self, cue_lists: &[&str]) -> Vec<&str> {
        let cued: Vec<_> = cue_lists
            .iter()
            .flat_map(|cues| self.find_all(cues))
            .collect();
        let is_free = |at: &Range<usize>| !cued.iter().any(|cue| cue.contains(&at.start));
        self.0
            .iter()
            .filter(|(at, _)| is_free(at))
            .map(|(_, term)| term.as_str())
            .collect()
    }
}

/// Where `cue` ends, if `terms` begin with it.
fn end_of(cue: &str, terms: &[(Range<usize>, String)]) -> Option<usize> {
    let mut terms = terms.iter();
    let mut end = None;
    for word in cue.split_ascii_whitespace() {
        let (at, _) = terms.next().filter(|(_, term)| fits(word, term))?;
        end = Some(at.end);
    }
    end
}

fn fits(word: &str, term: &str) -> bool {
    if let Some(prefix) = word.strip_suffix('*') {
        term.starts_with(prefix)
    } else if let Some(word) = word.strip_suffix('~') {
        word.len().abs_diff(term.len()) <= 1 && strsim::levenshtein(word, term) <= 1
    } else {
        word == term
    }
}
