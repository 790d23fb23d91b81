//! Whether a follow-up names a new subject, as "lo mismo pero en guemes" does.
//!
//! Names are often typed in lower case, so a name is known by its place in the sentence.

use std::collections::HashSet;
use std::ops::Range;

use forgium_text::{Language, Lexicon, fold, is_stop_word, words};

use super::Known;
use super::leftovers::Leftovers;
use crate::Memory;
use crate::recovery::is_filler;

/// A message with one of these points back at the old subject, whatever else it names.
const PRONOUNS: [&str; 17] = [
    "it", "its", "he", "him", "his", "she", "her", "they", "them", "their", "there", "su", "sus",
    "ella", "ellos", "eso", "ahi",
];
const ARTICLES: [&str; 5] = ["the", "el", "la", "los", "las"];
pub const BEFORE_A_NAME: [&str; 13] = [
    "for", "in", "at", "of", "from", "about", "do", "does", "did", "de", "en", "para", "con",
];
/// The words with which a follow-up opens before it names its subject.
static OPENERS: Lexicon = Lexicon::new(
    "and what how about but or no i meant actually instead sorry then try \
     y e o pero que tal lo mejor perdon digo era ahora ah",
);

pub struct FollowUp<'a> {
    known: &'a Known<'a>,
    said: Vec<&'a str>,
    /// The leftover words that the last result did not show either.
    new: HashSet<&'a str>,
    capitalised: &'a [String],
}

impl<'a> FollowUp<'a> {
    pub fn new(known: &'a Known, last: &Memory, leftovers: &'a Leftovers) -> Self {
        let mut new = leftovers.words.clone();
        let shown = last.references.iter().map(|it| &it.value);
        for text in shown.chain([&last.reply]).map(|it| fold(it)) {
            words(&text).for_each(|word| _ = new.remove(word));
        }
        Self {
            known,
            said: words(known.message.plain()).collect(),
            new,
            capitalised: &leftovers.names,
        }
    }

    /// Each run of new words, by their positions.
    pub fn new_phrases(&self) -> impl Iterator<Item = Range<usize>> {
        let is_new = |word: &&str| self.new.contains(word);
        let mut end = 0;
        let runs = self.said.chunk_by(move |a, b| is_new(a) == is_new(b));
        runs.filter_map(move |run| {
            end += run.len();
            is_new(&run[0]).then(|| end - run.len()..end)
        })
    }

    /// Whether a new phrase stands where the `old` subject would.
    pub fn replaces(&self, old: &str) -> bool {
        let old = fold(old);
        let led_in_by = self.words_before(&old);
        // A product takes an article and a person does not, so "y el vencimiento?" names no person.
        let takes_article = led_in_by.iter().any(|it| ARTICLES.contains(&it.as_str()));
        let is_subject = |phrase: Range<usize>| {
            let before = match &self.said[..phrase.start] {
                [rest @ .., last] if takes_article && ARTICLES.contains(last) => rest,
                before => before,
            };
            let leads_in = |word: &&str| BEFORE_A_NAME.contains(word) || led_in_by.contains(*word);
            self.capitalised
                .iter()
                .any(|it| it == self.said[phrase.start])
                || before.last().is_some_and(leads_in)
                || self.is_all_that_is_asked(before, phrase, &old)
        };
        // In "Tom Reed and his room", the pronoun points at the new name.
        let pronoun = first_pronoun(&self.said);
        let is_free = |phrase: &Range<usize>| {
            let is_name = self
                .capitalised
                .iter()
                .any(|it| it == self.said[phrase.start]);
            pronoun.is_none_or(|at| is_name && phrase.end <= at)
        };
        self.new_phrases().filter(is_free).any(is_subject)
    }

    /// "What about Initech?"
    fn is_all_that_is_asked(&self, before: &[&str], phrase: Range<usize>, old: &str) -> bool {
        let is_spanish = self.known.turn.locale.language == Language::Es;
        // Spanish needs no pronoun, so "¿necesita receta?" is a clause. Its length tells it from a name.
        let is_clause = is_spanish && phrase.len() > words(old).count();
        // In "y debe algo?" the new word is a verb, as what follows it shows.
        let ends_there = |next: &&str| *next == "s" || (!is_stop_word(next) && is_filler(next));
        !is_clause
            && before.iter().all(|it| OPENERS.has(it) || is_filler(it))
            && self.said.get(phrase.end).is_none_or(ends_there)
    }

    /// The words that came right before `old` in the user's earlier messages.
    fn words_before(&self, old: &str) -> HashSet<String> {
        let first = words(old).next();
        let mut before = HashSet::new();
        for exchange in &self.known.turn.conversation.0 {
            let message = fold(&exchange.message);
            let pairs = words(&message).zip(words(&message).skip(1));
            let leading = pairs.filter(|(_, word)| Some(*word) == first);
            before.extend(leading.map(|(word, _)| word.to_owned()));
        }
        before
    }
}

pub fn has_pronoun(known: &Known) -> bool {
    first_pronoun(&words(known.message.plain()).collect::<Vec<_>>()).is_some()
}

/// The "there" of "is there" and the "it" of "make it" point at nothing.
fn first_pronoun(said: &[&str]) -> Option<usize> {
    let is_empty = |at: usize| {
        let pair = (at.checked_sub(1).map(|before| said[before]), said[at]);
        matches!(pair, (Some("is" | "are"), "there") | (Some("make"), "it"))
    };
    (0..said.len()).find(|&at| PRONOUNS.contains(&said[at]) && !is_empty(at))
}
