//! The ways in which a name may differ from what the user typed, and still be theirs.
//!
//! Each is narrow, because names that are close are often other people's: "Juan" is not "Juana", nor
//! "Mario" "María".

use std::ops::Range;

use forgium_text::plain::plain;
use forgium_text::tokens::{Token, tokens, word_spans};
use forgium_text::{has_digit, is_stop_word, singular, words};

use super::abbreviations::{
    as_on_an_envelope, is_clipping, is_initials_of, is_marked_as_short_for, is_short_for,
    is_shortened_in,
};
use super::figures::opens_with_a_noun;
use super::slips::is_slip;
use super::source::Source;

/// "Cardiólogo" and "cardiología" share this much, while "carta" and "cartel" do not.
const MIN_SHARED_ROOT: usize = 7;
/// Names share long roots too, as "Alejandro" and "Alejandra" do, so a capital asks for more.
const MIN_SHARED_ROOT_OF_A_NAME: usize = 9;
pub const TITLES: [&str; 9] = [
    "dr", "dra", "doctor", "doctora", "sr", "sra", "mr", "mrs", "ms",
];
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
        || is_shortened_in(source, &wanted)
        || (text.contains('&')
            && ["and", "y"]
                .iter()
                .any(|it| source.has_phrase(&text.replace('&', it))))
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
        // After the last word, a point may only end the sentence.
        let is_short = |a: &str, b: &&str| {
            is_short_for(a, b) || (Some(b) != wanted.last() && is_marked_as_short_for(source, a, b))
        };
        let differs = |(a, b): &(&&str, &&str)| a != b && !(has_whole_word && is_short(a, b));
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

pub fn significant(text: &str) -> Vec<&str> {
    // The "a" of "4 A" is no article.
    let is_short_code = |word: &str| word.len() == 1 && has_digit(text);
    let matters = |word: &&str| {
        let is_minor = (is_stop_word(word) && !is_short_code(word)) || TITLES.contains(word);
        !is_minor || CONJUNCTIONS.contains(word)
    };
    words(text).filter(matters).map(as_on_an_envelope).collect()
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

/// "Dermatología" for "dermatólogo". Names differ by less than that.
fn is_form_of_name(said: &str, meant: &str) -> bool {
    let shares_root = shared(said, meant) >= MIN_SHARED_ROOT_OF_A_NAME && said.len() != meant.len();
    // "Zelled" and "ubered" make a verb of a brand.
    let is_verb = meant.len() > 4 && matches!(said.strip_prefix(meant), Some("d" | "ed" | "ing"));
    meant.chars().all(char::is_alphabetic)
        && (is_clipping(said, meant) || shares_root || is_verb || is_one_science(said, meant))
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
