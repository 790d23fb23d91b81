//! A message as a row of tokens. A date, a number, a quotation, an e-mail or a code is one token.

use std::ops::Range;

use forgium_text::dates::{WrittenDate, find_dates};
use forgium_text::tokens::{quotation_spans, tokens};
use forgium_text::{fold, has_digit, is_stop_word, numbers, singular, words};

use super::small_words::is_courtesy;
use forgium_text::stem;

#[derive(Clone, Debug, PartialEq)]
pub enum Kind {
    /// A stop word or a courtesy.
    Filler,
    Word,
    /// Capitalised, and not because it opens a sentence.
    Name,
    /// An identifier, an e-mail or a URL.
    Code,
    Quoted,
    /// Its possible readings, likeliest first.
    Number(Vec<String>),
    Date(WrittenDate),
}

#[derive(Debug)]
pub struct Token {
    pub span: Range<usize>,
    pub kind: Kind,
    pub folded: String,
    /// The stem that the word shares with its inflections.
    pub key: String,
    pub capitalised: bool,
    /// Whether it follows the token before with no punctuation between them.
    pub attached: bool,
}

impl Token {
    pub fn is_prose(&self) -> bool {
        matches!(self.kind, Kind::Filler | Kind::Word | Kind::Name)
    }
}

pub struct Sentence<'a> {
    pub text: &'a str,
    pub tokens: Vec<Token>,
}

impl<'a> Sentence<'a> {
    pub fn new(text: &'a str) -> Self {
        let shouted = !text.contains(char::is_lowercase);
        let mut tokens: Vec<Token> = Vec::new();
        for (span, typed) in spans(text) {
            let gap = &text[tokens.last().map_or(0, |last| last.span.end)..span.start];
            let opens = tokens.is_empty() || gap.contains(['.', '?', '!', '¿', '¡', '\n']);
            let written = &text[span.clone()];
            let folded = fold(written);
            let capitalised = !shouted && written.starts_with(char::is_uppercase);
            let is_name = capitalised && !opens && written != "I";
            tokens.push(Token {
                span,
                kind: typed.unwrap_or_else(|| kind(&folded, is_name)),
                key: key(&folded),
                folded,
                capitalised,
                attached: !opens && gap.chars().all(|it| " -'’&".contains(it)),
            });
        }
        Self { text, tokens }
    }

    /// These tokens as they were written, without the marks of a quotation.
    pub fn written(&self, range: &Range<usize>) -> &'a str {
        let tokens = &self.tokens[range.clone()];
        let (Some(first), Some(last)) = (tokens.first(), tokens.last()) else {
            return "";
        };
        let mut characters = self.text[first.span.start..last.span.end].chars();
        if tokens.len() == 1 && first.kind == Kind::Quoted {
            characters.next();
            characters.next_back();
        }
        characters.as_str()
    }

    pub fn keys(&self) -> Vec<String> {
        self.tokens.iter().map(|token| token.key.clone()).collect()
    }

    /// The keys of the tokens that are not fillers.
    pub fn content_keys(&self) -> impl Iterator<Item = String> {
        let content = self.tokens.iter().filter(|it| it.kind != Kind::Filler);
        content.map(|token| token.key.clone())
    }
}

/// Where the tokens are, with the kind of those that are dates or numbers.
fn spans(text: &str) -> Vec<(Range<usize>, Option<Kind>)> {
    let dates = find_dates(text).into_iter();
    let numbers = numbers::find(text).into_iter();
    let untyped = quotation_spans(text).chain(codes_and_words(text));
    let mut spans: Vec<_> = dates
        .map(|date| (date.span.clone(), Some(Kind::Date(date))))
        .chain(numbers.map(|number| (number.span, Some(Kind::Number(number.readings)))))
        .chain(untyped.map(|span| (span, None)))
        .collect();
    // Of those that overlap, the earliest wins, and then the longest.
    spans.sort_by_key(|(span, _)| (span.start, usize::MAX - span.end));
    spans.dedup_by(|(later, _), (earlier, _)| later.start < earlier.end);
    spans
}

/// An address, a path or an identifier stays whole. Any other token gives its words, as "Ana's" does.
fn codes_and_words(text: &str) -> impl Iterator<Item = Range<usize>> {
    tokens(text).flat_map(|token| {
        // "And/or" is no path.
        let is_path = token.text.contains('/') && !words(&fold(token.text)).all(is_filler);
        match token.is_address || is_path || has_digit(token.text) || token.text.contains('_') {
            true => vec![token.span()],
            false => token.word_spans().collect(),
        }
    })
}

fn kind(folded: &str, is_name: bool) -> Kind {
    if folded.starts_with(['"', '“', '«', '\'']) {
        Kind::Quoted
    } else if !folded.chars().all(char::is_alphabetic) {
        Kind::Code
    } else if is_name {
        Kind::Name
    } else if is_filler(folded) {
        Kind::Filler
    } else {
        Kind::Word
    }
}

pub fn is_filler(folded: &str) -> bool {
    is_stop_word(folded) || is_courtesy(folded)
}

fn key(folded: &str) -> String {
    match folded {
        "del" => "de".to_owned(),
        "al" => "a".to_owned(),
        word if is_stop_word(word) => word.to_owned(),
        word => stem(&singular(word)),
    }
}
