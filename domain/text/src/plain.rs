//! One spelling for the many ways in which people write the same value.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::{Captures, Regex};

use crate::dates::month_named;
use crate::tokens::word_spans;
use crate::{ends_with_digit, fold, number_words, numbers, pattern, words};

/// Words that give a number without being one, from 1 upwards.
const COUNTING_WORDS: [&str; 12] = [
    "first primer primero primera",
    "second segundo segunda couple pair twice double par doble",
    "third tercer tercero tercera triple",
    "fourth cuarto cuarta",
    "fifth quinto quinta",
    "sixth sexto sexta",
    "seventh septimo septima",
    "eighth octavo octava",
    "ninth noveno novena",
    "tenth decimo decima",
    "eleventh",
    "twelfth dozen docena",
];
const ORDINAL_ENDINGS: [&str; 15] = [
    "st", "nd", "rd", "th", "o", "ro", "er", "ero", "ra", "do", "da", "to", "ta", "mo", "vo",
];

static COMPOUND_ORDINAL: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?i)(?-u:\b)(?:(?<twenty>twenty)|thirty)[ -](?<unit>first|second|third|[a-z]+th)(?-u:\b)",
    )
});
static DIGIT: LazyLock<Regex> = LazyLock::new(|| pattern(r"\d"));
/// A digit that is not ASCII, or a letter of a script whose words have no spaces between them.
static FOREIGN: LazyLock<Regex> = LazyLock::new(|| {
    let unspaced =
        r"\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}ー";
    pattern(&format!(r"(?<digit>[\d--0-9])|[{unspaced}]\p{{M}}*"))
});

/// The text with ASCII digits, and with a space around each letter of a script that has none. Such a
/// script does not show where a word ends, so a value may begin and end at any letter.
pub fn in_any_script(text: &str) -> Cow<'_, str> {
    /// Every script that needs this comes after Latin, Greek and Cyrillic.
    const FIRST_FOREIGN: char = '\u{600}';

    if text.chars().all(|character| character < FIRST_FOREIGN) {
        return text.into();
    }
    FOREIGN.replace_all(text, |found: &Captures| match found.name("digit") {
        Some(digit) => digit.as_str().chars().map(ascii_digit).collect(),
        None => format!(" {} ", &found[0]),
    })
}

/// Unicode keeps each script's digits together, from zero to nine.
fn ascii_digit(digit: char) -> char {
    let is_digit = |other: &char| DIGIT.is_match(other.encode_utf8(&mut [0; 4]));
    let before = ('\0'..digit).rev().take_while(is_digit).count();
    char::from(b"0123456789"[before % 10])
}

/// The text folded, with every number in digits: "el cuarto B, 40 lucas" is "el 4 b, 40000".
pub fn plain(text: &str) -> String {
    let folded = fold(&with_numbers_in_digits(&with_compound_ordinals(text)));
    let mut plain = String::with_capacity(folded.len());
    let mut copied = 0;
    for span in word_spans(&folded) {
        let (before, word) = (&folded[..span.start], &folded[span.clone()]);
        if let Some(number) = counted_by(word).filter(|_| !is_quarter_hour(before, word)) {
            plain.push_str(&folded[copied..span.start]);
            plain.push_str(&number.to_string());
            copied = span.end;
        }
    }
    plain + &folded[copied..]
}

/// "Twenty-first" is one number.
fn with_compound_ordinals(text: &str) -> Cow<'_, str> {
    COMPOUND_ORDINAL.replace_all(text, |parts: &Captures| {
        let tens = parts.name("twenty").map_or(30, |_| 20);
        match counted_by(&fold(&parts["unit"])) {
            Some(unit @ ..10) => (tens + unit).to_string(),
            _ => parts[0].to_owned(),
        }
    })
}

/// The "cuarto" of "las 5 menos cuarto" is no 4.
fn is_quarter_hour(before: &str, word: &str) -> bool {
    let hour = before
        .strip_suffix(" y ")
        .or(before.strip_suffix(" menos "));
    word == "cuarto" && hour.is_some_and(|it| ends_with_digit(it) || it.ends_with("la una"))
}

/// The number that a folded word such as "third", "3rd" or "dozen" gives.
pub fn counted_by(word: &str) -> Option<usize> {
    let ending = word.trim_start_matches(|character: char| character.is_ascii_digit());
    match &word[..word.len() - ending.len()] {
        "" => {
            let is_it = |spellings: &&str| spellings.split(' ').any(|it| it == word);
            let listed = COUNTING_WORDS.iter().position(is_it).map(|at| at + 1);
            listed.or_else(|| number_words::of_ordinal(word)?.try_into().ok())
        }
        digits if digits.len() <= 2 && ORDINAL_ENDINGS.contains(&ending) => digits.parse().ok(),
        _ => None,
    }
}

/// "The March one" is not the first of March.
fn is_pronoun(before: &str, written: &str) -> bool {
    let mut before = words(before).rev();
    written == "one"
        && before.next().and_then(month_named).is_some()
        && before
            .next()
            .is_some_and(|it| it.eq_ignore_ascii_case("the"))
}

fn with_numbers_in_digits(text: &str) -> String {
    let mut rewritten = String::new();
    let mut copied = 0;
    for number in numbers::find(text) {
        let (before, written) = (&text[..number.span.start], &text[number.span.clone()]);
        if written.contains(char::is_alphabetic) && !is_pronoun(before, written) {
            rewritten.push_str(&text[copied..number.span.start]);
            rewritten.push_str(number.readings[0].trim_start_matches('-'));
            copied = number.span.end;
        }
    }
    rewritten + &text[copied..]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_become_digits() {
        assert_eq!(plain("el Cuarto B, 40 lucas"), "el 4 b, 40000");
        assert_eq!(plain("the 2nd, ten grand, 1º"), "the 2, 10000, 1");
        assert_eq!(plain("the Twenty-first or thirtieth"), "the 21 or 30");
        assert_eq!(plain("Lucas's grand total"), "lucas's grand total");
    }

    #[test]
    fn every_script_has_digits_and_edges() {
        assert_eq!(in_any_script("٤٤٧١ ４２ ९"), "4471 42 9");
        assert_eq!(in_any_script("订单A12"), " 订  单 A12");
    }
}
