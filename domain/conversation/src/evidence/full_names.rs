//! Which names belong together, so that one person's first name never joins another's surname.

use std::collections::HashSet;

use forgium_text::sentences::is_abbreviation;
use forgium_text::tokens::{Token, tokens};
use forgium_text::{fold, words};

use super::Evidence;
use super::names::is_name_word;

/// Longer runs of capitals are titles or shouting.
const MAX_NAME_WORDS: usize = 6;

/// The runs of capitalised words in a text, folded.
#[derive(Default)]
pub struct FullNames {
    leading: HashSet<String>,
    following: HashSet<String>,
    /// The last word of each run of two or more.
    closing: HashSet<String>,
    /// The pairs of words that share a run, in either order.
    pairs: HashSet<(String, String)>,
}

impl FullNames {
    pub fn of(text: &str) -> Self {
        let mut names = Self::default();
        let name_words: Vec<_> = tokens(text).filter(|it| is_name_word(it.text)).collect();
        for run in runs(text, &name_words).flat_map(|run| run.chunks(MAX_NAME_WORDS)) {
            let run: Vec<_> = run.iter().map(|word| fold(word.text)).collect();
            for (at, word) in run.iter().enumerate() {
                for earlier in &run[..at] {
                    names.pairs.insert((earlier.clone(), word.clone()));
                    names.pairs.insert((word.clone(), earlier.clone()));
                }
            }
            names.leading.insert(run[0].clone());
            names.following.extend(run[1..].iter().cloned());
            names.closing.extend(run[1..].last().cloned());
        }
        names
    }
}

/// False for "Ana Gómez", "Gómez Ana" or "Gómez, Ana" where the only Gómez is Juan.
pub fn are_unmixed(evidence: &Evidence, sentence: &str) -> bool {
    let name_words: Vec<_> = tokens(sentence).filter(|it| is_plain(it.text)).collect();
    let runs: Vec<_> = runs(sentence, &name_words).collect();
    let is_sound = |run: &&[Token]| {
        let (first, rest) = run.split_at(1);
        let mut neighbours = run.iter().zip(rest);
        neighbours.all(|(left, right)| go_together(evidence, left.text, right.text))
            && !mixes_surname_first(evidence, first, rest)
    };
    let mixes_across_comma = |(left, right): (&&[Token], &&[Token])| {
        let gap = &sentence[left[left.len() - 1].end()..right[0].start];
        // "Dr. Gómez, Ana" is a doctor, and then someone else.
        let has_title = words(&sentence[..left[0].start])
            .next_back()
            .is_some_and(is_abbreviation);
        gap.trim_matches(['*', '_', ' ']) == ","
            && !has_title
            && mixes_surname_first(evidence, left, right)
    };
    runs.iter().all(is_sound) && !runs.iter().zip(runs.iter().skip(1)).any(mixes_across_comma)
}

/// Whether `second` may follow `first` in one name.
pub fn go_together(evidence: &Evidence, first: &str, second: &str) -> bool {
    let are_names = is_plain(first) && is_plain(second);
    if !are_names || evidence.has_phrase(&[first, " ", second].concat()) {
        return true;
    }
    let pair = (fold(first), fold(second));
    !only_follows(evidence, second)
        || evidence.any(|source| source.full_names().pairs.contains(&pair))
}

/// Whether `left` is a surname alone, and `right` a first name that does not go with it.
fn mixes_surname_first(evidence: &Evidence, left: &[Token], right: &[Token]) -> bool {
    let (Some(surname), Some(last)) = (left.last(), right.last()) else {
        return false;
    };
    // "Gómez, Paz" and "Gómez, Ana Paz" each name two people.
    let has_own_surname = || {
        let last = fold(last.text);
        evidence.any(|source| source.full_names().closing.contains(&last))
    };
    only_follows(evidence, left[0].text)
        && !has_own_surname()
        && !go_together(evidence, right[0].text, surname.text)
}

/// Whether the evidence has the word only after another name, as it has a surname.
fn only_follows(evidence: &Evidence, word: &str) -> bool {
    let folded = fold(word);
    evidence.any(|source| source.full_names().following.contains(&folded))
        && !evidence.any(|source| source.full_names().leading.contains(&folded))
}

fn is_plain(word: &str) -> bool {
    is_name_word(word) && word.chars().all(char::is_alphabetic)
}

fn runs<'w, 't>(text: &str, words: &'w [Token<'t>]) -> impl Iterator<Item = &'w [Token<'t>]> {
    words.chunk_by(|left, right| &text[left.end()..right.start] == " ")
}
