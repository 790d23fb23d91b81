//! Which capitalised words are proper names, and which of them belong together.

use std::collections::HashSet;

use super::sentences::is_abbreviation;
use super::tokens::{Token, has_digit, tokens};
use super::{Evidence, Lexicon};
use crate::text::dates::month_named;
use crate::text::{fold, is_stop_word, words};

/// Words that labels, headings and statuses capitalise.
static COMMON: Lexicon = Lexicon::new(include_str!("common_words.txt"));
/// Endings of ordinary words, such as "Shipping" and "Actualmente", that names seldom have.
const COMMON_ENDINGS: [&str; 9] = [
    "mente", "cion", "tion", "ing", "ment", "ity", "ance", "ally", "tly",
];
/// A word that opens a sentence is its subject if one of these follows.
const AFTER_A_SUBJECT: [&str; 19] = [
    " es ",
    " era ",
    " fue ",
    " está ",
    " tiene ",
    " debe ",
    " vive ",
    " trabaja ",
    " figura ",
    " is ",
    " was ",
    " has ",
    " owes ",
    " owns ",
    " lives ",
    " works ",
    " manages ",
    "'s ",
    "’s ",
];
/// Longer runs of capitals are titles or shouting.
const MAX_NAME_WORDS: usize = 6;

/// Whether every proper name in the sentence is known. A `fragment` is not a sentence, so its first
/// capital means as much as any other.
pub fn are_known(evidence: &Evidence, sentence: &str, is_fragment: bool) -> bool {
    let is_known = |word: &str| {
        evidence.has_word(word)
            || month_named(word).is_some_and(|it| evidence.any(|by| by.moments().have_month(it)))
    };
    let mut previous: Option<Token> = None;
    tokens(sentence).all(|token| {
        let before = previous.replace(token);
        if !token.text.contains(char::is_uppercase) {
            return true;
        }
        let given_name = before.filter(|it| &sentence[it.end()..token.start] == " ");
        proper_words(sentence, token, is_fragment).all(is_known)
            && given_name.is_none_or(|it| go_together(evidence, it.text, token.text))
    })
}

/// The words of `text` that look like proper names or identifiers.
pub fn names_in(text: &str) -> impl Iterator<Item = &str> {
    tokens(text).flat_map(move |token| {
        let is_code = token.is_address || has_digit(token.text);
        let code = words(token.text).filter(move |_| is_code);
        code.chain(proper_words(text, token, false))
    })
}

fn proper_words<'a>(
    sentence: &'a str,
    token: Token<'a>,
    is_fragment: bool,
) -> impl Iterator<Item = &'a str> {
    let is_plain_opening = move |word: &str| {
        let (before, after) = (
            &sentence[..token.start],
            &sentence[token.start + word.len()..],
        );
        !is_fragment && opens_sentence(before) && !stands_out(before, word, after)
    };
    let is_proper = move |&(index, word): &(usize, &str)| {
        is_capitalised(word) && !is_common(word) && !(index == 0 && is_plain_opening(word))
    };
    words(token.text)
        .enumerate()
        .filter(is_proper)
        .map(|(_, word)| word)
}

fn is_capitalised(word: &str) -> bool {
    word.contains(char::is_uppercase) && word.chars().nth(1).is_some() && !has_digit(word)
}

fn is_common(word: &str) -> bool {
    is_stop_word(&fold(word)) || COMMON.has(word) || is_abbreviation(word)
}

fn is_decoration(character: char) -> bool {
    " \t*_`\"'“”«»([".contains(character)
}

fn opens_sentence(before: &str) -> bool {
    let before = before.trim_end_matches(is_decoration);
    match before.chars().next_back() {
        Some('.') => !words(before).next_back().is_some_and(is_abbreviation),
        // A list's bullet or number, but not a dash or a bracket in mid-sentence.
        Some('-' | '–' | '—' | '+' | ')') => is_list_mark(before),
        None | Some('\n' | '!' | '?' | '¡' | '¿' | '…' | '#' | '>' | '•') => true,
        Some(other) => is_pictograph(other),
    }
}

fn is_pictograph(character: char) -> bool {
    matches!(character, '\u{2600}'..='\u{27bf}' | '\u{fe0f}' | '\u{1f000}'..)
}

fn is_list_mark(before: &str) -> bool {
    let is_mark = |it: char| it.is_ascii_digit() || " \t-–—+*•.)".contains(it);
    // Only the end is looked at, so that a long line is not read once for each word.
    let mut line = before.chars().rev().take_while(|&it| it != '\n').take(16);
    before.contains(|it: char| !it.is_whitespace()) && line.all(is_mark)
}

/// Whether something besides its capital marks the first word of a sentence as a name.
fn stands_out(before: &str, word: &str, after: &str) -> bool {
    let has_inner_capital = word.chars().skip(1).any(char::is_uppercase);
    let next = after.trim_start_matches(['*', '_', '`']);
    let folded = fold(word);
    let is_subject = AFTER_A_SUBJECT.iter().any(|verb| next.starts_with(verb))
        && !COMMON_ENDINGS.iter().any(|ending| folded.ends_with(ending));
    let fills_item = is_list_mark(before.trim_end_matches(['*', '_', '`']))
        && (next.trim_matches([' ', '.']).is_empty() || next.starts_with(" ("));
    has_inner_capital || is_subject || fills_item
}

/// False for "Ana Gómez" or "Pedro Gómez" where the only Gómez is Juan.
pub fn go_together(evidence: &Evidence, first: &str, second: &str) -> bool {
    let is_name = |word: &str| {
        is_capitalised(word) && word.chars().all(char::is_alphabetic) && !is_common(word)
    };
    if !is_name(first) || !is_name(second) || evidence.has_phrase(&[first, " ", second].concat()) {
        return true;
    }
    let pair = (fold(first), fold(second));
    let only_follows = evidence.any(|source| source.full_names().following.contains(&pair.1))
        && !evidence.any(|source| source.full_names().leading.contains(&pair.1));
    !only_follows || evidence.any(|source| source.full_names().pairs.contains(&pair))
}

/// The runs of capitalised words in a text, folded.
#[derive(Default)]
pub struct FullNames {
    leading: HashSet<String>,
    following: HashSet<String>,
    /// Words of one run, in either order.
    pairs: HashSet<(String, String)>,
}

impl FullNames {
    pub fn of(text: &str) -> Self {
        let mut names = Self::default();
        let mut run: Vec<String> = Vec::new();
        let mut previous_end = 0;
        for token in tokens(text).filter(|it| is_capitalised(it.text) && !is_common(it.text)) {
            if &text[previous_end..token.start] != " " || run.len() == MAX_NAME_WORDS {
                run.clear();
            }
            let word = fold(token.text);
            for earlier in &run {
                names.pairs.insert((earlier.clone(), word.clone()));
                names.pairs.insert((word.clone(), earlier.clone()));
            }
            match run.is_empty() {
                true => names.leading.insert(word.clone()),
                false => names.following.insert(word.clone()),
            };
            run.push(word);
            previous_end = token.end();
        }
        names
    }
}
