//! The one place where text is cut into pieces.
//!
//! A token keeps an identifier, an amount, an e-mail address or a URL whole. A word is a run of
//! letters and digits, so a token such as `INV-2024` has several.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;
use unicode_normalization::char::is_combining_mark;

use crate::{ends_with_digit, fold, pattern, starts_with_digit};

/// The length is bounded, or a text full of opening marks would take quadratic time.
static QUOTATION: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r#""[^"\n]{1,200}"|“[^”\n]{1,200}”|«[^»\n]{1,200}»|\B'[^'\n]{1,200}'\B"#)
});

#[derive(Clone, Copy)]
pub struct Token<'a> {
    pub text: &'a str,
    pub start: usize,
    /// An e-mail address, a URL, a domain or a file name.
    pub is_address: bool,
}

impl Token<'_> {
    pub fn end(&self) -> usize {
        self.start + self.text.len()
    }

    pub fn span(&self) -> Range<usize> {
        self.start..self.end()
    }

    /// Where its words stand in the text that it was cut from.
    pub fn word_spans(&self) -> impl Iterator<Item = Range<usize>> {
        word_spans(self.text).map(|word| self.start + word.start..self.start + word.end)
    }
}

pub fn tokens(text: &str) -> impl Iterator<Item = Token<'_>> {
    let mut at = 0;
    std::iter::from_fn(move || {
        let start = at + text[at..].find(char::is_alphanumeric)?;
        let (length, is_address) = measure(&text[start..]);
        at = start + length;
        Some(Token {
            text: &text[start..at],
            start,
            is_address,
        })
    })
}

/// Where the runs of letters and digits stand.
pub fn word_spans(text: &str) -> impl DoubleEndedIterator<Item = Range<usize>> {
    runs(text, |it| it.is_alphanumeric() || is_combining_mark(it))
}

/// Where the runs of letters stand. OCR often joins a label to its figure, as in `TOTAL12.50`.
pub fn letter_spans(text: &str) -> impl Iterator<Item = Range<usize>> {
    runs(text, char::is_alphabetic)
}

/// Where the quotations stand, with their marks.
pub fn quotation_spans(text: &str) -> impl Iterator<Item = Range<usize>> {
    QUOTATION.find_iter(text).map(|found| found.range())
}

fn runs(
    text: &str,
    belongs: impl Fn(char) -> bool,
) -> impl DoubleEndedIterator<Item = Range<usize>> {
    let pieces = text.split(move |character| !belongs(character));
    pieces.filter(|run| !run.is_empty()).map(|run| {
        let start = run.as_ptr().addr() - text.as_ptr().addr();
        start..start + run.len()
    })
}

/// Whether `gap` may stand between the digit groups of one number, as in `(11) 4555 1234`.
pub fn is_group_gap(gap: &str) -> bool {
    let is_spacing = |it: char| it != '\n' && (it.is_whitespace() || "()-‑".contains(it));
    gap.chars().all(is_spacing)
}

/// What two spellings of one address share.
pub fn address_key(address: &str) -> String {
    let folded = fold(address);
    let bare = ["https://", "http://", "www."]
        .into_iter()
        .fold(folded.as_str(), |rest, it| {
            rest.strip_prefix(it).unwrap_or(rest)
        });
    bare.trim_end_matches('/').to_owned()
}

/// The host of an address without a scheme.
pub fn host(address: &str) -> &str {
    let authority = address.split(['/', '?', '#']).next().unwrap_or(address);
    authority.rsplit('@').next().unwrap_or(authority)
}

/// The length of the token that opens `text`, and whether it is an address.
fn measure(text: &str) -> (usize, bool) {
    let (token, rest) = text.split_at(joined_length(text));
    if rest.starts_with("://") {
        return (url_length(text), true);
    }
    if !token.contains(['.', '@']) {
        return (token.len(), false);
    }
    if token.contains('@') {
        return (token.strip_suffix("'s").unwrap_or(token).len(), true);
    }
    let is_top_level =
        |label: &str| label.len() > 1 && label.bytes().all(|it| it.is_ascii_lowercase());
    match host(token).rsplit_once('.') {
        Some((_, label)) if is_top_level(label) => (url_length(text), true),
        _ => (token.len(), false),
    }
}

/// The length of the letters and digits that open `text`, with any single marks between them.
fn joined_length(text: &str) -> usize {
    let mut end = 0;
    let mut is_numeric = true;
    for (at, character) in text.char_indices() {
        let after = at + character.len_utf8();
        if character.is_alphanumeric() || (!character.is_ascii() && is_combining_mark(character)) {
            is_numeric &= character.is_ascii_digit();
            end = after;
            continue;
        }
        let joins = match character {
            '-' | '‑' | '_' | '.' | '/' | '@' | '+' | '\'' | '’' => true,
            ',' => is_numeric && starts_with_digit(&text[after..]),
            ':' => ends_with_digit(&text[..at]) && starts_with_digit(&text[after..]),
            _ => false,
        };
        if !joins || at != end {
            break;
        }
    }
    end
}

fn url_length(text: &str) -> usize {
    let stops = |it: char| it.is_whitespace() || "<>\"`|()[]“”«»".contains(it);
    let url = text.split(stops).next().unwrap_or(text);
    url.trim_end_matches(['.', ',', ';', ':', '!', '?', '*', '_', '\'', '’', '…'])
        .len()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn identifiers_amounts_and_addresses_stay_whole() {
        let text = "UF-01,UF-02: $1.234,50 (a.b@c.com). [Ver](https://c.com/a?b=1). S.A. x.io/y?z";
        let show = |it: Token| format!("{}{}", if it.is_address { "!" } else { "" }, it.text);
        assert_eq!(
            tokens(text).map(show).collect::<Vec<_>>().join(" "),
            "UF-01 UF-02 1.234,50 !a.b@c.com Ver !https://c.com/a?b=1 S.A !x.io/y?z"
        );
    }
}
