//! A message, with everything that the engine works out about it before it decides.

use forgium_conversation::{Memory, Turn};
use forgium_core::capability::{Capability, ResultHandling};
use forgium_text::is_negation;
use forgium_text::ordinals::Ordinal;

use super::interpretation::Interpretation;
use super::phrasebook::Phrasebook;
use super::remark::{Remark, Resemblance};
use super::route::{self, Routes};
use super::sentence::{Kind, Sentence, Token};
use super::small_words::{is_definite_article, is_indefinite_article};
use crate::CatalogIndex;
use crate::ranking::Similarity;

/// A longer message is a request of its own, and does not lean on the one before.
pub const MAX_FOLLOW_UP_TOKENS: usize = 12;

pub struct Utterance<'a> {
    pub turn: &'a Turn<'a>,
    pub index: &'a CatalogIndex,
    pub sentence: Sentence<'a>,
    /// The sentence with the words that only refer back, such as "same" and "one", as fillers.
    pub gist: Sentence<'a>,
    pub routes: Routes<'a>,
    /// The remarks that make up the whole message, word for word.
    pub spelled: Vec<Remark>,
    pub resemblance: Resemblance,
}

/// A capability on offer, with its phrasebook.
#[derive(Clone, Copy)]
pub struct Offer<'a> {
    pub capability: &'a Capability,
    pub book: &'a Phrasebook,
}

impl Offer<'_> {
    pub fn prepares_an_operation(&self) -> bool {
        self.capability.definition.result_handling == ResultHandling::HostInteraction
    }
}

impl<'a> Utterance<'a> {
    pub fn new(
        turn: &'a Turn<'a>,
        index: &'a CatalogIndex,
        similarity: Option<&Similarity>,
        resemblance: Resemblance,
    ) -> Self {
        let sentence = Sentence::new(turn.message);
        Self {
            turn,
            index,
            routes: route::routes(turn, index, &sentence, similarity),
            spelled: Remark::spelled_in(&sentence),
            gist: gist(turn.message),
            sentence,
            resemblance,
        }
    }

    pub fn offer(&self, name: &str) -> Option<Offer<'a>> {
        let catalog = self.index.catalog();
        let position = catalog.position(name)?;
        Some(Offer {
            capability: &catalog.eligible()[position],
            book: self.index.phrasebook(position),
        })
    }

    /// The call that the conversation is about: the last one, if only small talk has followed it.
    pub fn topic(&self) -> Option<(Offer<'a>, &'a Memory)> {
        let mut memories = self.turn.conversation.0.iter().rev().map(|it| &it.memory);
        let memory = memories.find(|it| !it.is_aside)?;
        let offer = self.offer(memory.capability.as_deref()?)?;
        memory.pending.is_none().then_some((offer, memory))
    }

    pub fn gist_for(&self, offer: Offer) -> Interpretation {
        Interpretation::of(&self.gist, offer.book, self.turn.reader())
    }

    pub fn spelled_remark(&self) -> Option<Remark> {
        self.spelled.iter().copied().min()
    }

    /// Whether it says that it goes on from the last request, as "and…" and "the same for…" do.
    pub fn continues(&self) -> bool {
        let words: Vec<_> = self.sentence.tokens.iter().map(|it| &*it.folded).collect();
        matches!(
            words[..],
            ["y" | "e" | "and" | "ahora" | "now", ..] | [_, "about", ..]
        ) || self.sentence.tokens.iter().any(refers_back)
            || self.resemblance.without_values == Some(Remark::Likewise)
    }

    pub fn is_negated(&self) -> bool {
        let mut tokens = self.sentence.tokens.iter();
        tokens.any(|token| is_negation(&token.folded))
    }

    /// The place in a list that it names, and the position of the token that names it.
    pub fn ordinal(&self) -> Option<(Ordinal, usize)> {
        let tokens = &self.gist.tokens;
        let named = |at: usize| {
            // "Un segundo" is a length of time, and "Segundo Sombra" a name.
            let is_noun = at > 0 && is_indefinite_article(&tokens[at - 1].folded);
            let in_name = tokens[at..].iter().take(2).any(|it| it.kind == Kind::Name);
            let ordinal = Ordinal::named(&tokens[at].folded)?;
            (!is_noun && !in_name).then_some((ordinal, at))
        };
        (0..tokens.len()).find_map(named)
    }

    /// The place that it gives as a plain number and nothing more: "2", "el 2", "number 2".
    pub fn number(&self) -> Option<(Ordinal, usize)> {
        let (last, before) = self.gist.tokens.split_last()?;
        let is_lead_in = |it: &Token| it.kind == Kind::Filler || it.folded.starts_with("num");
        match &last.kind {
            Kind::Number(readings) if before.iter().all(is_lead_in) => {
                Some((Ordinal::numbered(readings.first()?)?, before.len()))
            }
            _ => None,
        }
    }
}

fn refers_back(token: &Token) -> bool {
    token.kind == Kind::Word && Remark::Likewise.is_said_with(&token.folded)
}

fn gist(message: &str) -> Sentence<'_> {
    let mut sentence = Sentence::new(message);
    let mut follows_article = false;
    for token in &mut sentence.tokens {
        // In "the July one", the last word is not a number.
        if refers_back(token) || (follows_article && token.folded == "one") {
            token.kind = Kind::Filler;
            token.capitalised = false;
        }
        follows_article |= is_definite_article(&token.folded);
    }
    sentence
}
