//! A message read as a request for one capability: its arguments, and how sure they are.

use std::cmp::Reverse;
use std::collections::HashSet;

use forgium_core::capability::Reader;
use forgium_text::is_negation;
use serde_json::{Map, Value};

use super::field::{CONVINCING, Field, Takes};
use super::mention::{Mention, Shape};
use super::phrasebook::{Phrasebook, frame};
use super::sentence::{Kind, Sentence, Token};

pub struct Interpretation {
    pub arguments: Map<String, Value>,
    /// Every value has one clear place, and nothing that was passed over looks like a value.
    pub certain: bool,
    /// How many of the words that are not values the capability uses, and how many it does not.
    pub known_words: usize,
    pub unknown_words: usize,
    /// From 0 to 1: how nearly the message is one of the examples, values apart.
    pub likeness: f32,
}

/// One way to use a mention as the value of a field. Both are given by their positions.
struct Placement {
    mention: usize,
    field: usize,
    value: Value,
    unambiguous: bool,
    /// The field takes only its own segment of a path, and leaves the rest to others.
    is_segment: bool,
    evidence: i32,
}

impl Interpretation {
    pub fn of(sentence: &Sentence, book: &Phrasebook, reader: Reader) -> Self {
        let mentions = book.mentions(sentence);
        let mut filling = Filling::of(sentence, &mentions, book, reader);
        filling.add_months_to_search(&mentions, book);
        let Filling {
            arguments,
            is_value,
            is_clear,
        } = filling;

        let tokens = sentence.tokens.iter().zip(&is_value);
        let rest: Vec<_> = tokens.filter(|it| !*it.1).map(|it| it.0).collect();
        let words = rest.iter().filter(|token| token.kind == Kind::Word);
        let known_words = words.clone().filter(|token| book.knows(token)).count();
        let said = frame(sentence, &is_value);
        let overlaps = book.frames.iter().map(|example| overlap(example, &said));
        let mut left_out = mentions.iter().filter(|it| !is_value[it.range.start]);
        let unknown_words = words.count() - known_words;
        // A familiar kind of value does not make up for an unfamiliar question about it.
        let asks_something_else = known_words == 0 && unknown_words > 0 && !arguments.is_empty();
        Self {
            certain: is_clear
                && !asks_something_else
                && !left_out.any(|it| matters(it, book, &arguments) && !book.knows_all(it))
                && !rest
                    .iter()
                    .any(|it| is_new_negation(it, book) || may_be_a_name(it, book, &arguments)),
            arguments,
            known_words,
            unknown_words,
            likeness: overlaps.fold(0.0, f32::max),
        }
    }
}

/// The arguments that a message's mentions make.
struct Filling {
    arguments: Map<String, Value>,
    /// Which of the sentence's tokens they took.
    is_value: Vec<bool>,
    /// Whether each value had only one place to go.
    is_clear: bool,
}

impl Filling {
    fn of(sentence: &Sentence, mentions: &[Mention], book: &Phrasebook, reader: Reader) -> Self {
        let mut filling = Self {
            arguments: Map::new(),
            is_value: vec![false; sentence.tokens.len()],
            is_clear: true,
        };
        let placements = placements(mentions, book, reader);
        for placement in &placements {
            let (mention, field) = (&mentions[placement.mention], &book.fields[placement.field]);
            let is_free = placement.is_segment || !filling.is_value[mention.range.start];
            if is_free && field.get(&filling.arguments).is_none() {
                filling.is_clear &= placement.is_clear(&placements)
                    && !runs_on(mention, field, book)
                    && !field.has_seen_end_of(mention)
                    && (field.has_seen_opening(mention) || !shares_its_unit(mention, book));
                field.set(&mut filling.arguments, placement.value.clone());
                filling.is_value[mention.range.clone()].fill(true);
            }
        }
        filling
    }

    /// Where the only input is search text, a month belongs in it wherever it stands. Without it,
    /// "the March elevator expense" would find August's.
    fn add_months_to_search(&mut self, mentions: &[Mention], book: &Phrasebook) {
        let [field] = &book.fields[..] else {
            return;
        };
        for month in mentions.iter().filter(|it| it.is_month()) {
            if field.takes_plain_words()
                && !self.is_value[month.range.start]
                && let Some(Value::String(text)) = field.get(&self.arguments)
            {
                let longer = format!("{text} {}", month.written());
                field.set(&mut self.arguments, longer.into());
                self.is_value[month.range.clone()].fill(true);
            }
        }
    }
}

/// Whether several fields are counted in the mention's unit, as a timer's length and the time to
/// add to it both are in minutes.
fn shares_its_unit(mention: &Mention, book: &Phrasebook) -> bool {
    let counts = |field: &&Field| mention.next().is_some_and(|unit| field.is_counted_in(unit));
    mention.shape() == Shape::Digits && book.fields.iter().filter(counts).count() > 1
}

/// A capital in mid-sentence may make a name of one of the capability's own words.
fn may_be_a_name(token: &Token, book: &Phrasebook, arguments: &Map<String, Value>) -> bool {
    let could_take_it = |field: &Field| {
        field.takes == Takes::Text && field.takes_plain_words() && field.get(arguments).is_none()
    };
    let is_label = book.fields.iter().any(|it| it.label.contains(&token.key));
    token.kind == Kind::Name && !is_label && book.fields.iter().any(could_take_it)
}

impl Placement {
    /// No other field suits the mention as well, and no other mention the field.
    fn is_clear(&self, all: &[Self]) -> bool {
        let is_rival = |other: &Self| {
            let competes = (other.mention == self.mention) != (other.field == self.field);
            let shares = self.is_segment && other.is_segment && other.mention == self.mention;
            competes && !shares && other.evidence >= self.evidence
        };
        self.unambiguous && self.evidence >= CONVINCING && !all.iter().any(is_rival)
    }
}

/// Every plausible placement, best first.
fn placements(mentions: &[Mention], book: &Phrasebook, reader: Reader) -> Vec<Placement> {
    let mut placements = Vec::new();
    for (mention_at, mention) in mentions.iter().enumerate() {
        let least = match mention.shape() {
            Shape::Phrase => CONVINCING,
            _ => 1,
        };
        let counts = |field: &Field| {
            let unit = mention.next().filter(|_| mention.shape() == Shape::Digits);
            unit.is_some_and(|unit| field.is_counted_in(unit))
        };
        let has_unit = book.fields.iter().any(counts);
        for (field_at, field) in book.fields.iter().enumerate() {
            let evidence = field.evidence(mention);
            if evidence < least || (has_unit && !counts(field)) {
                continue;
            }
            // One of the capability's own words may merely resemble an option.
            let value = field.value(mention, reader);
            let value = value.filter(|&(_, exact)| exact || !book.knows_all(mention));
            placements.extend(value.map(|(value, unambiguous)| Placement {
                mention: mention_at,
                field: field_at,
                value,
                unambiguous,
                is_segment: field.segment_of(mention).is_some(),
                evidence,
            }));
        }
    }
    placements.sort_by_key(|placement| Reverse(placement.evidence));
    placements
}

/// Whether a free text may go on past the mention, as in "Juan pérez".
fn runs_on(mention: &Mention, field: &Field, book: &Phrasebook) -> bool {
    let next = mention.sentence.tokens.get(mention.range.end);
    let is_unknown = |it: &Token| it.attached && it.kind == Kind::Word && !book.knows(it);
    field.takes == Takes::Text && next.is_some_and(is_unknown)
}

/// Whether leaving a mention out could change what the call means.
fn matters(mention: &Mention, book: &Phrasebook, arguments: &Map<String, Value>) -> bool {
    let mut unfilled = book.fields.iter().filter(|it| it.get(arguments).is_none());
    match mention.shape() {
        Shape::Phrase => unfilled.any(Field::takes_plain_words),
        Shape::Name => true,
        _ => !book.fields.is_empty(),
    }
}

fn is_new_negation(token: &Token, book: &Phrasebook) -> bool {
    is_negation(&token.folded) && !book.knows(token)
}

/// How much two sets share, from 0 to 1 (Dice's coefficient).
fn overlap(a: &HashSet<String>, b: &HashSet<String>) -> f32 {
    2.0 * a.intersection(b).count() as f32 / (a.len() + b.len()).max(1) as f32
}
