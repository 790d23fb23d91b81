//! One form for the inflections of a word.

use rust_stemmers::{Algorithm, Stemmer};

/// Cutting here joins many Spanish words to their English cognates.
const MAX_STEM_CHARACTERS: usize = 6;

/// One form for the inflections of a folded word. Manifests mix both languages, and a
/// short message does not tell which it is in, so every word goes through both stemmers.
pub fn stem(word: &str) -> String {
    if !word.chars().all(char::is_alphabetic) {
        return word.to_owned();
    }
    let english = Stemmer::create(Algorithm::English).stem(word);
    let both = Stemmer::create(Algorithm::Spanish).stem(&english);
    both.chars().take(MAX_STEM_CHARACTERS).collect()
}
