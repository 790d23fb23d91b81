//! Finding a name or an identifier whatever its spacing and punctuation, but never a part of one.
//!
//! Text is squeezed to its folded letters and digits, and a match must begin and end where a token
//! did. So `ab 123` gives `AB-123`, while `INV-2024-001` gives neither `INV-2024` nor `INV-2024-00`.

use std::cell::{Cell, OnceCell};
use std::collections::HashSet;

use forgium_text::tokens::{Token, is_group_gap, tokens};
use forgium_text::{
    ends_with_digit, fold, has_digit, is_stop_word, numbers, starts_with_digit, words,
};

/// A text up to this long is simply searched.
const SHORT_BYTES: usize = 4096;
/// A longer one is indexed by token, and searched only this often, which keeps checking linear.
const MAX_LONG_SEARCHES: usize = 512;

pub struct Phrase<'a> {
    written: &'a str,
    squeezed: String,
}

impl<'a> Phrase<'a> {
    pub fn new(written: &'a str) -> Self {
        Self {
            written,
            squeezed: Phrases::of(written).squeezed,
        }
    }

    pub fn squeezed(&self) -> &str {
        &self.squeezed
    }
}

#[derive(Default)]
pub struct Phrases {
    squeezed: String,
    /// Where a match may begin or end, in order.
    edges: Vec<usize>,
    /// Every stretch of one, two or three tokens, for looking a phrase up without a search.
    short_spans: OnceCell<HashSet<String>>,
    searches: Cell<usize>,
}

impl Phrases {
    pub fn of(text: &str) -> Self {
        let mut phrases = Self {
            squeezed: String::with_capacity(text.len()),
            edges: Vec::with_capacity(text.len() / 4 + 2),
            ..Self::default()
        };
        let mut previous_end = 0;
        phrases.mark_edge();
        for token in tokens(text) {
            let digits_meet = ends_with_digit(&phrases.squeezed) && starts_with_digit(token.text);
            if digits_meet && !is_group_gap(&text[previous_end..token.start]) {
                phrases.separate();
            }
            phrases.push_token(token);
            phrases.mark_edge();
            previous_end = token.end();
        }
        phrases
    }

    pub fn contain(&self, phrase: &Phrase) -> bool {
        if self.squeezed.len() > SHORT_BYTES {
            if self.short_spans().contains(&phrase.squeezed) {
                return true;
            }
            if self.searches.replace(self.searches.get() + 1) >= MAX_LONG_SEARCHES {
                return false;
            }
        }
        let length = phrase.squeezed.len();
        let is_match = |(start, _)| self.is_whole(start, start + length, phrase);
        length == 0 || self.squeezed.match_indices(&phrase.squeezed).any(is_match)
    }

    fn is_whole(&self, start: usize, end: usize, phrase: &Phrase) -> bool {
        let edge = |at| self.edges.binary_search(&at);
        let (Ok(first), Ok(last)) = (edge(start), edge(end)) else {
            return false;
        };
        // "Juan a las tres" does not say "Juana", though "4 a" may say "4A".
        let tail = &self.squeezed[self.edges[last - 1]..end];
        let swallows_word = last - first > 1
            && end - start > 3
            && is_stop_word(tail)
            && words(phrase.written).next_back().map(fold).as_deref() != Some(tail);
        !swallows_word
    }

    fn short_spans(&self) -> &HashSet<String> {
        self.short_spans.get_or_init(|| {
            let spans = (2..=4).flat_map(|edges| self.edges.windows(edges));
            // A span that ends in a stop word is left to the search, which can judge it.
            let is_plain = |edges: &&[usize]| match **edges {
                [_, .., tail, end] => !is_stop_word(&self.squeezed[tail..end]),
                _ => true,
            };
            let text = |edges: &[usize]| self.squeezed[edges[0]..edges[edges.len() - 1]].to_owned();
            spans.filter(is_plain).map(text).collect()
        })
    }

    fn push_token(&mut self, token: Token) {
        let text = token.text;
        if text.bytes().all(|byte| byte.is_ascii_alphanumeric()) {
            return self.push_word(text);
        }
        let is_code = token.is_address || has_digit(text) || text.matches('-').count() > 1;
        let is_list = text.contains(',') && numbers::in_digits(text).len() > 1;
        let mut at = 0;
        for (index, word) in words(text).enumerate() {
            let start = at + text[at..].find(word).unwrap_or_default();
            let (before, mark) = (&text[..at], &text[at..start]);
            let digits_meet = ends_with_digit(before) && starts_with_digit(word);
            match mark {
                "," if is_list => self.separate(),
                // 1.5 is not 15, but 1.500 may be 1500.
                "." | "," if digits_meet && word.len() != 3 => self.squeezed.push('.'),
                "'" | "’" if !digits_meet => self.mark_edge(),
                "-" | "/" | "." if !is_code => self.mark_edge(),
                // The 123 of INV-123 names the same thing.
                _ if index == 1 && !has_digit(before) && starts_with_digit(word) => {
                    self.mark_edge()
                }
                _ => {}
            }
            self.push_word(word);
            at = start + word.len();
        }
    }

    fn push_word(&mut self, word: &str) {
        if word.is_ascii() {
            let start = self.squeezed.len();
            self.squeezed.push_str(word);
            self.squeezed[start..].make_ascii_lowercase();
        } else {
            self.squeezed.push_str(&fold(word));
        }
    }

    /// Puts a mark between two numbers, so that "12, 34" does not match 1234.
    fn separate(&mut self) {
        self.mark_edge();
        self.squeezed.push(',');
        self.mark_edge();
    }

    fn mark_edge(&mut self) {
        if self.edges.last() != Some(&self.squeezed.len()) {
            self.edges.push(self.squeezed.len());
        }
    }
}
