//! Which capitalised words are proper names.

use forgium_text::Lexicon;
use forgium_text::dates::month_named;
use forgium_text::sentences::is_abbreviation;
use forgium_text::tokens::{Token, tokens};
use forgium_text::{fold, has_digit, is_stop_word, words};

use super::Evidence;

/// Words that labels, headings and statuses capitalise.
static COMMON: Lexicon = Lexicon::new(include_str!("common_words.txt"));
/// Endings of ordinary words, such as "Shipping" and "Actualmente", that names seldom have.
const COMMON_ENDINGS: [&str; 9] = [
    "mente", "cion", "tion", "ing", "ment", "ity", "ance", "ally", "tly",
];
/// Words that open a sentence as a surname could: "Meanwhile, Ana is away".
static OPENERS: Lexicon = Lexicon::new(
    "aparte asimismo bueno che correcto entendido exacto mientras mira mire obvio ojo perdon primero \
     pues recuerda segundo tercero vale \
     again anyway besides correct earlier furthermore hence indeed instead later likewise look \
     meanwhile moreover nevertheless otherwise overall remember right second therefore third thus \
     well yeah yep",
);
/// Endings of adverbs, gerunds, superlatives and imperatives of the voseo ("Recordá").
const OPENER_ENDINGS: [&str; 4] = ["ly", "ndo", "ísimo", "á"];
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

/// Whether every proper name in the sentence is known. A `fragment` is not a sentence, so its first
/// capital means as much as any other.
pub fn are_known(evidence: &Evidence, sentence: &str, is_fragment: bool) -> bool {
    let is_known = |word: &str| {
        evidence.has_word(word)
            || month_named(word).is_some_and(|it| evidence.any(|by| by.moments().have_month(it)))
    };
    tokens(sentence)
        .filter(|token| token.text.contains(char::is_uppercase))
        .flat_map(|token| proper_words(sentence, token, is_fragment))
        .all(is_known)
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
        is_name_word(word) && !(index == 0 && is_plain_opening(word))
    };
    words(token.text)
        .enumerate()
        .filter(is_proper)
        .map(|(_, word)| word)
}

/// Whether a word would be a name in mid-sentence.
pub fn is_name_word(word: &str) -> bool {
    let is_capitalised = word.contains(char::is_uppercase) && word.chars().nth(1).is_some();
    is_capitalised && !has_digit(word) && !is_common(word)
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
    let is_ordinary = COMMON_ENDINGS.iter().any(|ending| folded.ends_with(ending));
    let is_subject = AFTER_A_SUBJECT.iter().any(|verb| next.starts_with(verb));
    let is_item = is_list_mark(before.trim_end_matches(['*', '_', '`']));
    let fills_item =
        is_item && (next.trim_matches([' ', '.']).is_empty() || next.starts_with(" ("));
    let is_name = is_subject || is_surname(word, next, is_item);
    has_inner_capital || fills_item || (is_name && !is_ordinary)
}

/// Whether `word` stands as the surname does in "Gómez, Ana debe…". In "Awesome, Ana!" it could be
/// anything, so it must also head a list item, a label or a subject, or end as patronymics do.
fn is_surname(word: &str, after: &str, is_item: bool) -> bool {
    let Some(rest) = after.strip_prefix(", ") else {
        return false;
    };
    let Some(first_name) = words(rest).next().filter(|it| is_name_word(it)) else {
        return false;
    };
    let beyond = rest.strip_prefix(first_name).unwrap_or_default();
    let beyond = beyond.trim_start_matches(['*', '_', '`']);
    let goes_on_as_a_name = [":", " ("]
        .iter()
        .chain(&AFTER_A_SUBJECT)
        .any(|it| beyond.starts_with(it));
    let is_opener = OPENERS.has(word) || OPENER_ENDINGS.iter().any(|it| word.ends_with(it));
    !is_opener && (is_item || goes_on_as_a_name || word.ends_with("ez"))
}
