//! Which capitalised words are proper names.

use crate::sentences::is_abbreviation;
use crate::tokens::{Token, tokens};
use crate::{Lexicon, fold, has_digit, is_stop_word, words};

/// Words that labels, headings and greetings capitalise.
pub static COMMON: Lexicon = Lexicon::new(include_str!("common_words.txt"));
/// Endings of ordinary words, such as "Shipping" and "Actualmente", that names seldom have.
const COMMON_ENDINGS: [&str; 9] = [
    "mente", "cion", "tion", "ing", "ment", "ity", "ance", "ally", "tly",
];
/// A word that opens a sentence is its subject if one of these follows.
pub static AFTER_A_SUBJECT: Lexicon = Lexicon::new(
    "es era fue esta tiene debe vive trabaja figura is was has owes owns lives works manages s",
);

/// The words of a user's message that look like proper names or identifiers.
pub fn names_in(text: &str) -> impl Iterator<Item = &str> {
    tokens(text).flat_map(move |token| {
        let is_code = token.is_address || has_digit(token.text);
        let code = words(token.text).filter(move |_| is_code);
        code.chain(proper_words(text, token))
    })
}

/// Whether a folded word is one that people capitalise without its being a name.
pub fn is_common(word: &str) -> bool {
    is_stop_word(word) || COMMON.has(word) || is_abbreviation(word)
}

pub fn has_common_ending(word: &str) -> bool {
    COMMON_ENDINGS.iter().any(|ending| word.ends_with(ending))
}

fn proper_words<'a>(text: &'a str, token: Token<'a>) -> impl Iterator<Item = &'a str> {
    let is_plain_opening = move |word: &str| {
        let after = &text[token.start + word.len()..];
        opens_sentence(&text[..token.start]) && !stands_out(word, after)
    };
    let is_proper = move |&(index, word): &(usize, &str)| {
        is_name_word(word) && !(index == 0 && is_plain_opening(word))
    };
    words(token.text)
        .enumerate()
        .filter(is_proper)
        .map(|(_, word)| word)
}

/// Whether a word would be a name in mid-sentence.
fn is_name_word(word: &str) -> bool {
    let is_capitalised = word.contains(char::is_uppercase) && word.chars().nth(1).is_some();
    is_capitalised && !has_digit(word) && !is_common(&fold(word))
}

fn opens_sentence(before: &str) -> bool {
    let before = before.trim_end_matches(|it| " \t*_`\"'“”«»([".contains(it));
    match before.chars().next_back() {
        Some('.') => !words(before).next_back().is_some_and(is_abbreviation),
        None | Some('\n' | '!' | '?' | '¡' | '¿' | '…' | '•') => true,
        Some(other) => other >= '\u{2600}',
    }
}

/// Whether something besides its capital marks the first word of a sentence as a name.
fn stands_out(word: &str, after: &str) -> bool {
    let has_inner_capital = word.chars().skip(1).any(char::is_uppercase);
    let is_subject = !after.starts_with([',', ':', '.'])
        && words(after)
            .next()
            .is_some_and(|next| AFTER_A_SUBJECT.has_exactly(&fold(next)));
    has_inner_capital || (is_subject && !has_common_ending(&fold(word)))
}
