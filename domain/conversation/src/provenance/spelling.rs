//! The ways in which a name may differ from what the user typed, and still be theirs.
//!
//! Each is narrow, because names that are close are often other people's: "Juan" is not "Juana", nor
//! "Mario" "María".

use std::ops::Range;

use forgium_text::asking::is_generic;
use forgium_text::names::is_common;
use forgium_text::plain::plain;
use forgium_text::tokens::{Token, tokens, word_spans};
use forgium_text::units::Unit;
use forgium_text::{has_digit, is_stop_word, singular, words};

use super::figures::opens_with_a_noun;
use super::slips::{is_consonant, is_slip};
use super::source::Source;

/// "Cardiólogo" and "cardiología" share this much, while "carta" and "cartel" do not.
const MIN_SHARED_ROOT: usize = 7;
/// Names share long roots too, as "Alejandro" and "Alejandra" do, so a capital asks for more.
const MIN_SHARED_ROOT_OF_A_NAME: usize = 9;
pub const TITLES: [&str; 9] = [
    "dr", "dra", "doctor", "doctora", "sr", "sra", "mr", "mrs", "ms",
];
const MIN_INITIALS: usize = 3;
/// These are stop words, but they stand between two names and never inside one.
const CONJUNCTIONS: [&str; 4] = ["y", "and", "o", "or"];

/// Whether the source has the text with one slip, as initials, or in another grammatical form.
pub fn is_respelled(source: &Source, text: &str) -> bool {
    let wanted = plain(text);
    // A code is never respelled, or `INV-2024` would pass for `INV-2024-001`.
    let is_unsaid_code = |token: Token| has_digit(token.text) && !source.has_digits(token.text);
    if tokens(&wanted).any(is_unsaid_code) {
        return is_initials_of(source, text, &wanted);
    }
    has_nearly(source, &wanted)
        || is_initials_of(source, text, &wanted)
        || is_abbreviated_in(source, &wanted)
        || is_contracted_in(source, &wanted)
        || is_owner_in(source, &wanted)
        || match text.starts_with(char::is_uppercase) {
            true => source.has_word(|said| is_form_of_name(said, &wanted)),
            false => has_every_root(source, &wanted),
        }
}

/// Whether the words of `wanted` stand together, apart from stop words, with one slip at most.
/// Beside a word that is whole, others may be abbreviated.
pub fn has_nearly(source: &Source, wanted: &str) -> bool {
    let wanted = significant(wanted);
    let is_close = |said: &[&str]| {
        let has_whole_word = said.iter().zip(&wanted).any(|(a, b)| a == b);
        let differs = |(a, b): &(&&str, &&str)| a != b && !(has_whole_word && is_short_for(a, b));
        let mut differing = said.iter().zip(&wanted).filter(differs);
        match (differing.next(), differing.next()) {
            (Some((said, meant)), None) => is_slip(said, meant) && !has_digit(meant),
            (first, _) => first.is_none(),
        }
    };
    let in_line = |line| significant(line).windows(wanted.len()).any(is_close);
    !wanted.is_empty()
        && !wanted.iter().all(|it| has_digit(it))
        && source.plain().lines().any(in_line)
}

fn significant(text: &str) -> Vec<&str> {
    // The "a" of "4 A" is no article.
    let is_short_code = |word: &str| word.len() == 1 && has_digit(text);
    let matters = |word: &&str| {
        let is_minor = (is_stop_word(word) && !is_short_code(word)) || TITLES.contains(word);
        !is_minor || CONJUNCTIONS.contains(word)
    };
    words(text).filter(matters).map(as_on_an_envelope).collect()
}

/// One spelling for the words of an address that people abbreviate.
fn as_on_an_envelope(word: &str) -> &str {
    match word {
        "avenue" | "avenida" | "ave" | "avda" => "av",
        "street" => "st",
        "road" => "rd",
        "boulevard" | "bulevar" => "blvd",
        "north" => "n",
        "west" => "w",
        "south" => "s",
        "east" => "e",
        other => other,
    }
}

/// "Parq" for "parque" and "fco" for "Francisco". What begins and ends as words do is no abbreviation,
/// so "Martín" is not short for "Martínez".
fn is_short_for(said: &str, meant: &str) -> bool {
    let ends_as_a_word = said.ends_with(|last| "aeiouylnrszdt".contains(last));
    let is_cut = said.len() >= 4 && meant.starts_with(said) && !ends_as_a_word;
    !has_digit(meant) && (is_cut || (is_unpronounceable(said) && is_contraction(said, meant)))
}

/// Whether the letters can only be an abbreviation, and not one that has a meaning of its own.
fn is_unpronounceable(said: &str) -> bool {
    let consonants = said
        .chars()
        .take_while(|&it| is_consonant(it) && it != 'y')
        .count();
    let opens_as_a_word = consonants < 2
        || said.starts_with('s')
        || said[1..].starts_with(['l', 'r', 'h', 'w', 'j', 's']);
    let has_meaning = is_common(said) || is_generic(said) || Unit::spelled(said).is_some();
    let is_odd = consonants == said.len() || (said.len() <= 4 && !opens_as_a_word);
    said.len() >= MIN_INITIALS && is_odd && !has_meaning
}

/// "Murphy" for "the murphys job", which lacks its apostrophe.
fn is_owner_in(source: &Source, wanted: &str) -> bool {
    let owns = |span: Range<usize>| {
        let (said, after) = (&source.plain()[span.clone()], &source.plain()[span.end..]);
        said.strip_suffix('s') == Some(wanted) && opens_with_a_noun(after)
    };
    // Spanish has no such ending, and many of its names end in "es", "as" or "os".
    !wanted.ends_with(['a', 'e', 'o']) && !has_digit(wanted) && word_spans(source.plain()).any(owns)
}

/// `SSO` for "single sign on", and `PB2` for "planta baja 2".
fn is_initials_of(source: &Source, text: &str, wanted: &str) -> bool {
    let wanted: String = words(wanted).collect();
    let letters = wanted.chars().filter(char::is_ascii_alphabetic).count();
    // Initials in lower case are told from a word, which a sentence may spell by chance, by their vowels.
    let is_no_word =
        !text.contains(char::is_lowercase) || !wanted.contains(['a', 'e', 'i', 'o', 'u']);
    let is_code = is_no_word && wanted.len() >= MIN_INITIALS && letters > 1;
    let said: Vec<&str> = words(source.plain()).collect();
    let spells_it = |start: usize| {
        let mut rest = wanted.as_str();
        for word in &said[start..] {
            match rest.strip_prefix(initial(word)) {
                Some("") => return true,
                Some(shorter) => rest = shorter,
                None => break,
            }
        }
        false
    };
    is_code && (0..said.len()).any(spells_it)
}

/// "New York City" for "nyc". Two letters are initials only in capitals, as "LA" is and "la" is not.
fn is_abbreviated_in(source: &Source, wanted: &str) -> bool {
    let initials: String = words(wanted).map(initial).collect();
    match initials.len() {
        _ if has_digit(wanted) => false,
        2 => {
            // "NYC" is "New York" too.
            let adds_city =
                |word: &str| word.strip_suffix('c') == Some(&initials) && !is_common(word);
            words(source.text()).any(|word| word == initials.to_uppercase())
                || (initials.chars().all(is_consonant) && source.has_word(adds_city))
        }
        MIN_INITIALS.. => {
            source.has_word(|word| word == initials && !is_stop_word(word) && !is_generic(word))
        }
        _ => false,
    }
}

/// "Guadalajara" for "gdl".
fn is_contracted_in(source: &Source, wanted: &str) -> bool {
    let is_short_for_it = |said: &str| {
        is_unpronounceable(said)
            && is_contraction(said, wanted)
            && significant(wanted)
                .iter()
                .all(|it| said.contains(initial(it)))
    };
    !has_digit(wanted) && source.has_word(is_short_for_it)
}

/// Whether `short` has the first letter of `full`, and then some of the others in their order.
pub fn is_contraction(short: &str, full: &str) -> bool {
    let mut letters = full.chars();
    initial(short) == initial(full) && short.chars().all(|it| letters.any(|letter| letter == it))
}

/// A number has no initial, and is kept whole.
fn initial(word: &str) -> &str {
    match has_digit(word) {
        true => word,
        false => &word[..word.ceil_char_boundary(1)],
    }
}

/// Whether each word was said in some form, in any order.
fn has_every_root(source: &Source, wanted: &str) -> bool {
    let mut content = significant(wanted);
    content.retain(|word| !CONJUNCTIONS.contains(word));
    let is_said = |word: &&str| {
        source.has_word(|said| have_one_root(said, word) || is_diminutive(said, word))
    };
    !content.is_empty() && content.iter().all(is_said)
}

/// "Perrita" is a "perro", and "gatitos" are "gatos".
fn is_diminutive(said: &str, meant: &str) -> bool {
    let stem = meant
        .trim_end_matches('s')
        .trim_end_matches(['o', 'a', 'e']);
    let ending = said.strip_prefix(stem).map(|it| it.trim_end_matches('s'));
    stem.len() >= 3 && matches!(ending, Some("ito" | "ita"))
}

/// "Dermatología" for "dermatólogo", and "Matemática" for "mate". Names differ by less than that.
fn is_form_of_name(said: &str, meant: &str) -> bool {
    const MIN_LETTERS_CLIPPED: usize = 5;

    let is_clipped = said.len() >= 4
        && !is_stop_word(said)
        && meant
            .strip_prefix(said)
            .is_some_and(|rest| rest.len() >= MIN_LETTERS_CLIPPED);
    let shares_root = shared(said, meant) >= MIN_SHARED_ROOT_OF_A_NAME && said.len() != meant.len();
    // "Zelled" and "ubered" make a verb of a brand.
    let is_verb = meant.len() > 4 && matches!(said.strip_prefix(meant), Some("d" | "ed" | "ing"));
    meant.chars().all(char::is_alphabetic)
        && (is_clipped || shares_root || is_verb || is_one_science(said, meant))
}

/// "Urólogo" and "urología", "urologist" and "urology".
fn is_one_science(one: &str, other: &str) -> bool {
    let subjects = one.split_once("olog").zip(other.split_once("olog"));
    subjects.is_some_and(|((one, _), (other, _))| one == other)
}

fn shared(one: &str, other: &str) -> usize {
    let pairs = one.chars().zip(other.chars());
    pairs.take_while(|(a, b)| a == b).count()
}

pub fn have_one_root(one: &str, other: &str) -> bool {
    match has_digit(one) {
        true => one == other,
        false => {
            shared(one, other) >= MIN_SHARED_ROOT
                || singular(one) == singular(other)
                || is_one_science(one, other)
        }
    }
}
