//! Where sentences end. It looks only backwards, so a text is cut the same whole or in fragments.

use std::ops::Range;

use crate::dates::month_named;

const ABBREVIATIONS: [&str; 17] = [
    "sr", "sra", "srta", "dr", "dra", "lic", "ing", "prof", "mr", "mrs", "ms", "av", "avda", "st",
    "nro", "ej", "vs",
];
/// No abbreviation or list number is longer.
const LONGEST_ABBREVIATION: usize = 4;

/// Whether a full stop after this word leaves the sentence open.
pub fn is_abbreviation(word: &str) -> bool {
    ABBREVIATIONS.iter().any(|it| it.eq_ignore_ascii_case(word))
}

/// A place in a text that may still grow.
#[derive(Default)]
pub struct Sentences {
    start: usize,
    scanned: usize,
}

impl Sentences {
    /// The next sentence that is surely complete, with the white space before it.
    pub fn next_complete(&mut self, text: &str) -> Option<Range<usize>> {
        while let Some(offset) = text.as_bytes()[self.scanned..]
            .iter()
            .position(u8::is_ascii_whitespace)
        {
            let at = self.scanned + offset;
            self.scanned = at + 1;
            let so_far = &text[self.start..at];
            let ends = match text.as_bytes()[at] {
                b'\n' => true,
                _ => is_closed(so_far),
            };
            if ends && !so_far.is_empty() && !so_far.ends_with('\n') {
                let sentence = self.start..at;
                self.start = at;
                return Some(sentence);
            }
        }
        self.scanned = text.len();
        None
    }

    /// Every sentence of a finished text.
    pub fn of(text: &str) -> impl Iterator<Item = &str> {
        let mut sentences = Self::default();
        std::iter::from_fn(move || {
            let span = sentences
                .next_complete(text)
                .unwrap_or_else(|| std::mem::replace(&mut sentences.start, text.len())..text.len());
            (!span.is_empty()).then(|| &text[span])
        })
    }
}

fn is_closed(so_far: &str) -> bool {
    let Some(body) = so_far.strip_suffix('.') else {
        return so_far.ends_with(['!', '?', '…']);
    };
    let (before, word) = body.split_at(body.trim_end_matches(char::is_alphanumeric).len());
    if word.is_empty() || word.len() > LONGEST_ABBREVIATION {
        return true;
    }
    let is_list_number = word.bytes().all(|it| it.is_ascii_digit()) && before.trim_end().is_empty();
    // In "5 p. m." and "Mar. 5", what follows the stop belongs to the time or the date.
    let is_in_moment = matches!(word, "a" | "p") || month_named(word).is_some();
    !(is_list_number || is_in_moment || is_abbreviation(word))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn decimals_titles_and_list_numbers_end_nothing() {
        let text = "El Dr. Paz debe 1.50. ¿Sigo?\n\n1. Sí\n2. No";
        assert_eq!(
            Sentences::of(text).collect::<Vec<_>>(),
            ["El Dr. Paz debe 1.50.", " ¿Sigo?", "\n\n1. Sí", "\n2. No"]
        );
    }
}
