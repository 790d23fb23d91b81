//! A message that points at one row of an earlier list: "el segundo", "the July one".
//!
//! The row's value goes to a capability that takes it. Only the start of a long list is remembered,
//! and a reply may show rows in another order, so either of those makes the call a suggestion.

use forgium_conversation::{Memory, Reference, may_fill};
use forgium_core::schema;
use forgium_text::dates::{find_dates, month_named};
use forgium_text::{content_words, singular, words};

use super::proposal::Proposal;
use super::sentence::{Kind, Token};
use super::utterance::{Offer, Utterance};

/// The remembered values of one field of a list.
struct Column<'a> {
    list: &'a str,
    length: usize,
    references: Vec<&'a Reference>,
}

/// A capability that can take a column's values, and the property that takes them.
struct Taker<'a> {
    offer: Offer<'a>,
    property: &'a str,
    column: &'a Column<'a>,
}

/// The calls that the message may ask for, about a row of the latest list that anything can take.
pub fn pointed_at<'a>(said: &Utterance<'a>) -> Vec<Proposal<'a>> {
    let memories = said.turn.conversation.0.iter().rev().map(|it| &it.memory);
    let finished = memories.filter(|it| !it.is_aside && it.pending.is_none());
    for (age, memory) in finished.enumerate() {
        let columns = columns(memory);
        let takers = takers(said, memory, &columns);
        let propose = |taker: &Taker| {
            let mut proposal = proposal(said, taker, &columns, &memory.reply)?;
            proposal.is_certain &= age == 0 || said.continues();
            Some(proposal)
        };
        if !takers.is_empty() {
            return best_explained(takers.iter().filter_map(propose).collect());
        }
    }
    Vec::new()
}

/// A capability that accounts for every word leaves no room for those that do not.
fn best_explained(mut proposals: Vec<Proposal>) -> Vec<Proposal> {
    if proposals.iter().any(|it| it.is_certain) {
        proposals.retain(|it| it.is_certain);
    }
    proposals
}

fn columns(memory: &Memory) -> Vec<Column<'_>> {
    let mut columns: Vec<Column> = Vec::new();
    for reference in &memory.references {
        let Some(rows) = &reference.rows else {
            continue;
        };
        let is_its = |it: &&mut Column| {
            let first = it.references[0];
            (it.list, &first.parent, &first.field)
                == (&rows.list, &reference.parent, &reference.field)
        };
        match columns.iter_mut().find(is_its) {
            Some(column) => column.references.push(reference),
            None => columns.push(Column {
                list: &rows.list,
                length: rows.length,
                references: vec![reference],
            }),
        }
    }
    columns
}

/// While a form is open, only its own capability may take a row.
fn takers<'c>(said: &Utterance<'c>, memory: &Memory, columns: &'c [Column]) -> Vec<Taker<'c>> {
    let producer = memory.capability.as_deref().unwrap_or_default();
    let open = said.turn.conversation.pending().map(|(name, _)| name);
    let eligible = said.index.catalog().eligible().iter();
    let mut takers = Vec::new();
    for capability in eligible.filter(|it| open.is_none_or(|name| name == it.name())) {
        let properties = schema::properties(&capability.definition.input_schema);
        let mut pairs = properties.flat_map(|(name, _)| columns.iter().map(move |it| (name, it)));
        let fits = |(property, column): &(&str, &Column)| {
            may_fill(capability, property, producer, column.references[0])
        };
        if let Some((property, column)) = pairs.find(fits)
            && let Some(offer) = said.offer(capability.name())
        {
            takers.push(Taker {
                offer,
                property,
                column,
            });
        }
    }
    takers
}

fn proposal<'a>(
    said: &Utterance<'a>,
    taker: &Taker,
    columns: &[Column],
    reply: &str,
) -> Option<Proposal<'a>> {
    let offer = said.offer(taker.offer.capability.name())?;
    let of_list: Vec<_> = columns
        .iter()
        .filter(|it| it.list == taker.column.list)
        .collect();
    let is_new = |it: &&Token| it.kind != Kind::Filler && !offer.book.knows(it);
    let new_words: Vec<_> = said.gist.tokens.iter().filter(is_new).collect();
    let (row, is_certain) =
        by_content(&new_words, &of_list).or_else(|| by_place(said, &new_words, &of_list, reply))?;

    let field = offer
        .book
        .fields
        .iter()
        .find(|it| it.path == [taker.property])?;
    let gathered = said.turn.conversation.gathered(offer.capability);
    let mut arguments = gathered.cloned().unwrap_or_default();
    field.set(&mut arguments, field.parse(taker.column.value_in(row)?)?);
    Some(Proposal {
        capability: offer.capability,
        arguments,
        is_certain: is_certain && (gathered.is_some() || !offer.prepares_an_operation()),
    })
}

/// The one row that holds every word, and whether no forgotten row could hold them too.
fn by_content(new_words: &[&Token], columns: &[&Column]) -> Option<(usize, bool)> {
    let holding = |row: usize, word: &Token| {
        let has_it = |it: &&Column| it.value_in(row).is_some_and(|value| holds(value, word));
        columns.iter().copied().find(has_it)
    };
    let remembered = 0..columns.iter().map(|it| it.rows().count()).max()?;
    let mut rows = remembered.filter(|&row| new_words.iter().all(|it| holding(row, it).is_some()));
    let row = rows
        .next()
        .filter(|_| rows.next().is_none() && !new_words.is_empty())?;
    // A bare number may be the row's place as well as one of its values.
    let is_sure = |word: &&Token| {
        let is_another_place = word.folded.parse().is_ok_and(|place: usize| {
            new_words.len() == 1 && place != row + 1 && place <= columns[0].length
        });
        !is_another_place && holding(row, word).is_some_and(|it| it.rows().count() >= it.length)
    };
    Some((row, new_words.iter().all(is_sure)))
}

/// A month is found in either language, and in a date.
fn holds(value: &str, word: &Token) -> bool {
    let has_month = |month| {
        let as_dates = find_dates(value)
            .into_iter()
            .chain(find_dates(&format!("{value}-01")));
        let months = as_dates.map(|date| date.month);
        months
            .chain(words(value).filter_map(month_named))
            .any(|it| it == month)
    };
    value.eq_ignore_ascii_case(&word.folded)
        || (word.is_prose() && content_words(value).contains(&singular(&word.folded)))
        || month_named(&word.folded).is_some_and(has_month)
}

/// The row at the place that the message names, and whether the user saw it at that place.
fn by_place(
    said: &Utterance,
    new_words: &[&Token],
    columns: &[&Column],
    reply: &str,
) -> Option<(usize, bool)> {
    // A number that answers a question is a value.
    let number = said
        .number()
        .filter(|_| said.turn.conversation.pending().is_none());
    let (ordinal, at) = said.ordinal().or(number)?;
    let row = ordinal.index_in(columns.first()?.length)?;
    let is_other = |it: &&Token| number.is_none() && it.span != said.gist.tokens[at].span;
    let other_words = new_words.iter().copied().filter(is_other).count();
    let was_seen_there = columns.iter().any(|it| it.is_shown_in_order(row, reply));
    (other_words <= 1).then_some((row, other_words == 0 && was_seen_there))
}

impl Column<'_> {
    fn rows(&self) -> impl Iterator<Item = &usize> {
        let rows = self.references.iter().filter_map(|it| it.rows.as_ref());
        rows.flat_map(|rows| &rows.indexes)
    }

    /// The row's value, unless it has none or several.
    fn value_in(&self, row: usize) -> Option<&str> {
        let is_in_row = |it: &&Reference| it.rows.iter().any(|it| it.indexes.contains(&row));
        let mut values = self.references.iter().copied().filter(is_in_row);
        let only = values.next().filter(|_| values.next().is_none())?;
        Some(&only.value)
    }

    /// Whether the reply shows the rows up to `last`, each after the one before.
    fn is_shown_in_order(&self, last: usize, reply: &str) -> bool {
        let place = |row| reply.find(self.value_in(row)?);
        let places: Option<Vec<_>> = (0..=last).map(place).collect();
        let is_before_the_rest = |shown: &usize| place(last + 1).is_none_or(|next| *shown < next);
        places.is_some_and(|it| it.is_sorted_by(|a, b| a < b) && it.iter().all(is_before_the_rest))
    }
}
