//! Whether the two ends of a range or of a route have changed places.

use forgium_core::document::plain;
use forgium_text::{Language, Lexicon, humanise, words};

use super::abbreviations::is_contraction;
use super::field::Field;
use super::phrases::Phrase;
use super::{Known, Traced};

/// The words in which the names of a pair of fields differ.
static LOWER: Lexicon = Lexicon::new("min minimum minimo minima");
static UPPER: Lexicon = Lexicon::new("max maximum maximo maxima");
static ORIGIN: Lexicon = Lexicon::new("from origin origen source desde");
static DESTINATION: Lexicon = Lexicon::new("to destination destino hasta");

/// No place or account that follows a preposition has more words.
const MAX_WORDS_OF_AN_END: usize = 5;

pub fn are_swapped(known: &Known, field: &Field, all: &[Traced]) -> bool {
    let is_above = |low: &Field, high: &Field| {
        let numbers = low.value.as_f64().zip(high.value.as_f64());
        numbers.is_some_and(|(low, high)| low > high)
    };
    let is_reversed = |origin: &Field, destination: &Field| {
        let is_spanish = known.turn.locale.language == Language::Es;
        let leads_to =
            |it: &str| matches!(it, "to" | "hacia" | "hasta") || (is_spanish && it == "a");
        let leads_from = |it: &str| matches!(it, "from" | "desde");
        let only_follows = |field, other, leads: &dyn Fn(&str) -> bool| {
            follows(known, field, leads) && !follows(known, other, leads)
        };
        only_follows(origin, destination, &leads_to)
            || only_follows(destination, origin, &leads_from)
    };
    let mut others = all.iter().map(|it| &it.field);
    others.any(|other| {
        [(field, other), (other, field)]
            .into_iter()
            .any(|(first, last)| {
                (are_a_pair(first, last, [&LOWER, &UPPER]) && is_above(first, last))
                    || (are_a_pair(first, last, [&ORIGIN, &DESTINATION])
                        && is_reversed(first, last))
            })
    })
}

/// `min_price` and `max_price` are, while `min_rooms` and `max_price` are not.
fn are_a_pair(first: &Field, last: &Field, [opens, closes]: [&Lexicon; 2]) -> bool {
    let rest = |field: &Field, end: &Lexicon| {
        let name = humanise(field.name);
        let rest: Vec<&str> = words(&name).filter(|it| !end.has_exactly(it)).collect();
        (rest.len() < words(&name).count()).then(|| rest.concat())
    };
    rest(first, opens).is_some_and(|it| Some(it) == rest(last, closes))
}

/// Whether the message has the whole value right after such a preposition.
fn follows(known: &Known, field: &Field, leads: &dyn Fn(&str) -> bool) -> bool {
    let value = plain(field.value);
    let wanted = Phrase::new(&value);
    let is_code = value.len() == 3 && value.bytes().all(|it| it.is_ascii_uppercase());
    let said: Vec<&str> = words(known.message.plain()).collect();
    let opens_with_it = |rest: &[&str]| {
        let mut lengths = 1..=rest.len().min(MAX_WORDS_OF_AN_END);
        let is_its_code = |word: &&str| is_code && is_contraction(wanted.squeezed(), word);
        lengths.any(|length| rest[..length].concat() == wanted.squeezed())
            || rest.first().is_some_and(is_its_code)
    };
    (0..said.len()).any(|at| leads(said[at]) && opens_with_it(&said[at + 1..]))
}
