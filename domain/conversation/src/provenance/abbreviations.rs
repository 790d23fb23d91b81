//! Initials and abbreviations, in the message or in the value.

use forgium_text::asking::is_generic;
use forgium_text::names::is_common;
use forgium_text::units::Unit;
use forgium_text::{has_digit, is_stop_word, words};

use super::slips::is_consonant;
use super::source::Source;
use super::spelling::{TITLES, significant};

const MIN_INITIALS: usize = 3;

/// Whether one word of the source stands for the whole of the plain text `wanted`.
pub fn is_shortened_in(source: &Source, wanted: &str) -> bool {
    !has_digit(wanted) && (has_its_initials(source, wanted) || has_contraction(source, wanted))
}

/// One spelling for the words of an address that people abbreviate.
pub fn as_on_an_envelope(word: &str) -> &str {
    match word {
        "avenue" | "avenida" | "ave" | "avda" => "av",
        "street" | "saint" => "st",
        "road" => "rd",
        "lane" => "ln",
        "boulevard" | "bulevar" => "blvd",
        "fort" => "ft",
        "mount" => "mt",
        "santa" => "sta",
        "santo" => "sto",
        "general" => "gral",
        "north" => "n",
        "west" => "w",
        "south" => "s",
        "east" => "e",
        other => other,
    }
}

/// "Parq" for "parque" and "fco" for "Francisco". What begins and ends as words do is no abbreviation,
/// so "Martín" is not short for "Martínez".
pub fn is_short_for(said: &str, meant: &str) -> bool {
    let ends_as_a_word = said.ends_with(|last| "aeiouylnrszdt".contains(last));
    let is_cut = said.len() >= 4 && meant.starts_with(said) && !ends_as_a_word;
    let is_contracted = is_unpronounceable(said) && is_contraction(said, meant);
    !has_digit(meant) && (is_cut || is_contracted)
}

/// "Mate" for "Matemática" and "Philly" for "Philadelphia". Names differ by less than is cut here.
pub fn is_clipping(said: &str, meant: &str) -> bool {
    const MIN_KEPT: usize = 4;
    const MIN_CUT: usize = 5;

    let familiar = ["y", "ly"].map(|ending| said.strip_suffix(ending));
    let is_head = |head: &str| {
        let cut = meant.strip_prefix(head);
        head.len() >= MIN_KEPT && cut.is_some_and(|it| it.len() >= MIN_CUT)
    };
    !is_stop_word(said) && familiar.into_iter().flatten().chain([said]).any(is_head)
}

/// A point marks the "Ma." of "Ma. José" as an abbreviation. One letter could be too many names.
pub fn is_marked_as_short_for(source: &Source, said: &str, meant: &str) -> bool {
    (2..=3).contains(&said.len())
        && !has_digit(meant)
        && is_contraction(said, meant)
        && source.plain().contains(&format!("{said}."))
}

/// Whether the letters can only be an abbreviation, and not one that has a meaning of its own.
pub fn is_unpronounceable(said: &str) -> bool {
    let is_closed = |it: &char| is_consonant(*it) && *it != 'y';
    let consonants = said.chars().take_while(is_closed).count();
    let opens_as_a_word = consonants < 2
        || said.starts_with('s')
        || said[1..].starts_with(['l', 'r', 'h', 'w', 'j', 's']);
    let has_meaning = is_common(said) || is_generic(said) || Unit::spelled(said).is_some();
    // "Accts" has a vowel only because its word opens with one.
    let has_no_other_vowel = said.len() > 4 && said.chars().skip(1).all(|it| is_closed(&it));
    let is_odd =
        consonants == said.len() || (said.len() <= 4 && !opens_as_a_word) || has_no_other_vowel;
    said.len() >= MIN_INITIALS && is_odd && !has_meaning
}

/// `SSO` for "single sign on", and `PB2` for "planta baja 2".
pub fn is_initials_of(source: &Source, text: &str, wanted: &str) -> bool {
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

/// "New York City" for "nyc", "Recursos Humanos" for "RRHH", and "Research and Development" for "R&D".
fn has_its_initials(source: &Source, wanted: &str) -> bool {
    let initials: String = words(wanted).map(initial).collect();
    let main: Vec<&str> = words(wanted)
        .filter(|it| !is_stop_word(it))
        .map(initial)
        .collect();
    let is_said =
        |short: &str| source.has_word(|it| it == short && !is_stop_word(it) && !is_generic(it));
    match main[..] {
        _ if initials.len() >= MIN_INITIALS && is_said(&initials) => true,
        [first, second] => {
            let is_joined = |token: &str| token == format!("{first}&{second}");
            let mut pieces = source
                .plain()
                .split(|it: char| it != '&' && !it.is_alphanumeric());
            (initials.len() == 2 && has_two_initials(source, &initials))
                || is_said(&[first, first, second, second].concat())
                || pieces.any(is_joined)
        }
        [_, _, _, ..] => is_said(&main.concat()) && !is_common(&main.concat()),
        _ => false,
    }
}

/// Two letters are initials in capitals, as "LA" is and "la" is not, or if they can be no word.
fn has_two_initials(source: &Source, initials: &str) -> bool {
    // "NYC" is "New York" too.
    let adds_city = |word: &str| word.strip_suffix('c') == Some(initials) && !is_common(word);
    // After a number they are a unit, as in "1 hr".
    let stands_alone = || {
        let said = || words(source.plain());
        let mut pairs = [""].into_iter().chain(said()).zip(said());
        let has_meaning = is_stop_word(initials) || TITLES.contains(&initials);
        !has_meaning && pairs.any(|(before, word)| word == initials && !has_digit(before))
    };
    words(source.text()).any(|word| word == initials.to_uppercase())
        || (initials.chars().all(is_consonant) && (source.has_word(adds_city) || stands_alone()))
}

/// "Guadalajara" for "gdl".
fn has_contraction(source: &Source, wanted: &str) -> bool {
    let is_short_for_it = |said: &str| {
        is_unpronounceable(said)
            && is_contraction(said, wanted)
            && significant(wanted)
                .iter()
                .all(|it| said.contains(initial(it)))
    };
    source.has_word(is_short_for_it)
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
