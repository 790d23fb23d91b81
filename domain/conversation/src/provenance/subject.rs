//! Whether a follow-up names a new subject, as "lo mismo pero en guemes" does.
//!
//! Names are often typed in lower case, so a name is known by its place in the sentence.

use std::collections::HashSet;
use std::ops::Range;

use forgium_text::asking::is_generic;
use forgium_text::names::{AFTER_A_SUBJECT, is_common};
use forgium_text::{
    Language, Lexicon, content_words, fold, has_digit, humanise, is_stop_word, singular, words,
};

use super::Known;
use super::field::Field;
use super::leftovers::{BEFORE_A_NAME, Leftovers};
use super::rows::Listed;
use crate::Memory;

/// A message with one of these points back at the old subject, whatever else it names.
const PRONOUNS: [&str; 17] = [
    "it", "its", "he", "him", "his", "she", "her", "they", "them", "their", "there", "su", "sus",
    "ella", "ellos", "eso", "ahi",
];
const QUESTION_WORDS: [&str; 6] = ["cuanto", "cuantos", "cuanta", "cuantas", "cuando", "donde"];
const ARTICLES: [&str; 5] = ["the", "el", "la", "los", "las"];
/// The words with which a follow-up opens before it names its subject.
static OPENERS: Lexicon = Lexicon::new(
    "and what how about but or no i meant actually instead sorry then try vs versus \
     y e o pero que tal lo mejor perdon digo era ahora ah",
);

/// A bare word after one of these is what is to be looked up.
static SEEKING: Lexicon =
    Lexicon::new("check try find search show have busca buscame fijate proba prueba revisa tienen");

pub static RELATIVES: Lexicon = Lexicon::new(
    "hijo hija mama papa madre padre esposo esposa marido mujer senora hermano hermana abuelo abuela \
     nene nena son daughter mom mum dad mother father wife husband partner brother sister kid",
);

pub struct FollowUp<'a> {
    known: &'a Known<'a>,
    said: Vec<&'a str>,
    /// The leftover words that the last result did not show either.
    new: HashSet<&'a str>,
    names: &'a [String],
    /// The call changes nothing, so no other value accounts for the message.
    is_repeated: bool,
}

impl<'a> FollowUp<'a> {
    pub fn new(
        known: &'a Known,
        last: &Memory,
        leftovers: &'a Leftovers,
        is_repeated: bool,
    ) -> Self {
        let mut new = leftovers.words.clone();
        new.retain(|word| !OPENERS.has_exactly(word));
        let shown = last.references.iter().map(|it| &it.value);
        for text in shown.chain([&last.reply]).map(|it| fold(it)) {
            words(&text).for_each(|word| _ = new.remove(word));
        }
        Self {
            known,
            said: words(known.message.plain()).collect(),
            new,
            names: &leftovers.names,
            is_repeated,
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
        // In "Tom Reed and his room", the pronoun points at the new name.
        let pronoun = first_pronoun(&self.said);
        let is_free = |phrase: &Range<usize>| {
            pronoun.is_none_or(|at| self.is_name(phrase) && phrase.end <= at)
        };
        let mut free = self.new_phrases().filter(is_free);
        free.any(|phrase| self.is_subject(phrase, &old, &led_in_by))
    }

    fn is_name(&self, phrase: &Range<usize>) -> bool {
        self.names.iter().any(|it| it == self.said[phrase.start])
    }

    /// `led_in_by` holds the words that came before the `old` subject.
    fn is_subject(&self, phrase: Range<usize>, old: &str, led_in_by: &HashSet<String>) -> bool {
        // A product takes an article and a person does not, so "y el vencimiento?" names no person.
        let takes_article = led_in_by.iter().any(|it| ARTICLES.contains(&it.as_str()));
        let before = match &self.said[..phrase.start] {
            [rest @ .., last] if takes_article && ARTICLES.contains(last) => rest,
            before => before,
        };
        let opens = before
            .split_last()
            .is_some_and(|(_, rest)| only_opens(rest));
        // "¿Y con Visa?" and "¿sirve para Chile?" add a detail to the same order.
        let is_detail = match before.last() {
            Some(&("con" | "with")) => has_digit(old) || !(opens || self.is_name(&phrase)),
            Some(&("para" | "en" | "in" | "to")) => has_digit(old) && !opens,
            _ => false,
        };
        let led_old_in = before.last().is_some_and(|it| led_in_by.contains(*it));
        if is_detail && !led_old_in {
            return false;
        }
        // "Same dates but orlando".
        let is_the_exception = matches!(before, [.., "but" | "pero"])
            && phrase.end == self.said.len()
            && phrase.len() <= words(old).count();
        // "Change of plans" and "estoy de viaje" only say why another value has changed.
        let is_a_reason = !self.is_repeated
            && matches!(before, [.., head, "of" | "de"] if self.new.contains(head) || *head == "estoy");
        let is_sought =
            matches!(before, [.., verb, "me"] | [.., verb] if SEEKING.has_exactly(verb));
        self.is_name(&phrase)
            || led_old_in
            || (!is_a_reason && before.last().is_some_and(|it| BEFORE_A_NAME.contains(it)))
            || (is_sought && self.is_repeated && !has_digit(old))
            || is_the_exception
            || self.is_all_that_is_asked(before, phrase, old)
    }

    /// "What about Initech?"
    fn is_all_that_is_asked(&self, before: &[&str], phrase: Range<usize>, old: &str) -> bool {
        let is_spanish = self.known.turn.locale.language == Language::Es;
        // Spanish needs no pronoun, so "¿necesita receta?" is a clause. Its length tells it from a name.
        let is_clause = is_spanish && phrase.len() > old.split(' ').count();
        // In "y debe algo?" the new word is a verb, as what follows it shows.
        let ends_there = |next: &&str| *next == "s" || (!is_stop_word(next) && is_generic(next));
        let next = self.said.get(phrase.end);
        // "Y marta gomez cuanto debe" and "y gomez es socia?" put their subject first.
        let is_put_first = next.is_some_and(|it| {
            QUESTION_WORDS.contains(it) || (*it != "s" && AFTER_A_SUBJECT.has_exactly(it))
        });
        only_opens(before) && (is_put_first || (!is_clause && next.is_none_or(ends_there)))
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

/// Whether the message asks about something of someone whom the conversation has not met, as "and
/// Tom Reed's bill?" and "¿y la cuenta de Marta?" do.
pub fn names_a_new_owner(known: &Known, leftovers: &Leftovers, row: Option<&Listed>) -> bool {
    let said: Vec<&str> = words(known.message.plain()).collect();
    let is_new = |word: &str| {
        leftovers.words.contains(word)
            && !known.earlier().has_word(|it| it == word)
            && !row.is_some_and(|it| it.may_be_called(word))
    };
    let is_name = |word: &str| leftovers.names.iter().any(|it| it == word);
    let owns = |at: usize| match (&said[..at], &said[at + 1..]) {
        ([.., "de" | "for" | "of"] | [.., "mi" | "my", _], _) if is_name(said[at]) => true,
        ([.., "de" | "of", "mi" | "my"], _) => RELATIVES.has(said[at]),
        ([.., "the" | "a"], _) => false,
        (_, ["s", ..]) => !is_common(said[at]),
        _ => false,
    };
    let before_pronoun = 0..first_pronoun(&said).unwrap_or(said.len());
    before_pronoun
        .into_iter()
        .any(|at| owns(at) && is_new(said[at]))
}

/// "My other shipment" is not the one that was just looked up, though "the other day" may be about it.
pub fn asks_for_the_other(known: &Known) -> bool {
    const IDIOMS: [&str; 6] = ["day", "way", "dia", "semana", "vez", "cosa"];

    let said: Vec<&str> = words(known.message.plain()).chain([""]).collect();
    let is_it = |words: &[&str]| matches!(words, ["my" | "the" | "mi" | "el" | "la", "other" | "otro" | "otra", next] if !IDIOMS.contains(next));
    said.windows(3).any(is_it) && first_pronoun(&said).is_none()
}

/// "¿Y en el otro centro?" asks for another value of the field that it names.
pub fn asks_for_another(known: &Known, field: &Field) -> bool {
    let name = content_words(&humanise(field.name));
    let said = || words(known.message.plain());
    let is_it = |(other, noun): (&str, &str)| {
        matches!(other, "other" | "another" | "otro" | "otra") && name == [singular(noun)]
    };
    said().zip(said().skip(1)).any(is_it)
}

fn only_opens(said: &[&str]) -> bool {
    said.iter().all(|it| OPENERS.has(it) || is_generic(it))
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
