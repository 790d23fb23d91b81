//! A stretch of a message that may be an argument's value.

use std::ops::Range;

use forgium_core::document::plain;
use forgium_text::dates::month_named;
use forgium_text::{fold, humanise, singular};
use serde_json::Value;

use super::sentence::{Kind, Sentence, Token};

/// How far back the word that leads to a value may be.
const LEAD_TOKENS: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Shape {
    Phrase,
    Name,
    Quoted,
    Digits,
    Code,
    /// Words with slashes between them, such as `acme/shop`.
    Path,
    Email,
    Url,
    Date,
}

pub struct Mention<'a> {
    pub sentence: &'a Sentence<'a>,
    /// The positions of its tokens in the sentence. The range is never empty.
    pub range: Range<usize>,
}

impl Mention<'_> {
    pub fn tokens(&self) -> &[Token] {
        &self.sentence.tokens[self.range.clone()]
    }

    pub fn written(&self) -> &str {
        self.sentence.written(&self.range)
    }

    pub fn folded(&self) -> String {
        fold(self.written())
    }

    /// Its kind, if it is a single token.
    pub fn only_kind(&self) -> Option<&Kind> {
        (self.range.len() == 1).then(|| &self.tokens()[0].kind)
    }

    pub fn shape(&self) -> Shape {
        match self.only_kind() {
            Some(Kind::Quoted) => Shape::Quoted,
            Some(Kind::Number(_)) => Shape::Digits,
            Some(Kind::Date(_)) => Shape::Date,
            Some(Kind::Code) if self.written().contains("://") => Shape::Url,
            Some(Kind::Code) if self.written().contains('@') => Shape::Email,
            Some(Kind::Code) if self.written().contains('/') => Shape::Path,
            Some(Kind::Code) => Shape::Code,
            _ if self.tokens().iter().any(|it| it.kind == Kind::Name) => Shape::Name,
            _ => Shape::Phrase,
        }
    }

    /// The key of the token just before.
    pub fn previous(&self) -> Option<&String> {
        self.before().next().map(|token| &token.key)
    }

    /// The key of the nearest plain word before.
    pub fn lead(&self) -> Option<&String> {
        let mut near = self.before().take(LEAD_TOKENS);
        near.find(|it| it.kind == Kind::Word).map(|it| &it.key)
    }

    /// The key of the token just after, if that is a plain word, such as a unit.
    pub fn next(&self) -> Option<&String> {
        let next = self.sentence.tokens.get(self.range.end)?;
        (next.attached && next.kind == Kind::Word).then_some(&next.key)
    }

    pub fn opening(&self) -> (Option<String>, Option<String>) {
        (self.lead().cloned(), self.previous().cloned())
    }

    pub fn is_month(&self) -> bool {
        month_named(&self.folded()).is_some()
    }

    fn before(&self) -> impl Iterator<Item = &Token> {
        self.sentence.tokens[..self.range.start].iter().rev()
    }

    /// The option that this spells, or else one that it shares a stem with, and whether it spells it.
    pub fn option(&self, options: &[(Vec<String>, Value)]) -> Option<(Value, bool)> {
        let spelling = |text: &str| singular(&fold(&humanise(text)));
        let said = spelling(self.written());
        let keys = || self.tokens().iter().map(|token| &token.key);
        let readings = match self.only_kind() {
            Some(Kind::Number(readings)) => readings.as_slice(),
            _ => &[],
        };
        let spelled = options.iter().find(|(_, option)| {
            let option = plain(option);
            spelling(&option) == said || readings.contains(&option)
        });
        let related = || options.iter().find(|(words, _)| keys().eq(words));
        let (_, option) = spelled.or_else(related)?;
        Some((option.clone(), spelled.is_some()))
    }
}
