//! Whether a message points at one row of an earlier list while the call takes a value of another.

use std::collections::HashSet;

use forgium_text::asking::is_generic;
use forgium_text::names::is_common;
use forgium_text::ordinals::Ordinal;
use forgium_text::{content_words, fold, has_digit, is_negation, is_stop_word, words};

use super::Known;
use crate::hidden::is_hidden_memory;
use crate::{Memory, Reference, Rows};

/// With one of these, a row may be named in order to rule it out.
const EXCLUDING: [&str; 7] = [
    "other", "besides", "except", "otro", "otra", "menos", "salvo",
];

/// The rows that have a value, in the last list that the user was shown.
pub struct Listed<'a> {
    memory: &'a Memory,
    own: &'a Rows,
    /// The message, folded.
    message: String,
}

impl<'a> Listed<'a> {
    pub fn find(known: &Known<'a>, value: &str) -> Option<Self> {
        let mut memories = known.turn.conversation.0.iter().map(|it| &it.memory);
        let memory = memories.rfind(|it| it.references.iter().any(|it| it.rows.is_some()))?;
        let mut same = memory.references.iter().filter(|it| it.value == value);
        let own = same.find_map(|it| it.rows.as_ref())?;
        let rules_out = |word: &str| is_negation(word) || EXCLUDING.contains(&word);
        // A refusal would tell a model which row of a hidden list a name is in.
        let is_open = !is_hidden_memory(&known.turn, memory) && !known.message.has_word(rules_out);
        let message = fold(known.turn.message);
        is_open.then_some(Self {
            memory,
            own,
            message,
        })
    }

    /// "The second one" is the second of the result, or of those rows that the answer showed.
    pub fn is_another_place_meant(&self) -> bool {
        let said: Vec<&str> = words(&self.message).collect();
        // In "la segunda cuota" and "the 2nd of May" the ordinal is about something else.
        let stands_alone = |at: usize| match said.get(at + 1) {
            Some(&"one") | None => true,
            Some(next) => is_stop_word(next) && !matches!(*next, "de" | "del" | "of"),
        };
        let mut places = (0..said.len()).filter_map(|at| Some((at, Ordinal::named(said[at])?)));
        let (Some((at, ordinal @ Ordinal::FromFirst(_))), None) = (places.next(), places.next())
        else {
            return false;
        };
        let shown = self.in_order_shown();
        let as_shown = ordinal.index_in(shown.len()).map(|place| shown[place]);
        let mut meant = as_shown
            .into_iter()
            .chain(ordinal.index_in(self.own.length));
        stands_alone(at) && as_shown.is_some() && !meant.any(|it| self.own.indexes.contains(&it))
    }

    /// Whether the message has a name that only other rows have, and none that is only this one's.
    pub fn is_another_row_named(&self) -> bool {
        let is_own = |rows: &Rows| rows.indexes.iter().any(|it| self.own.indexes.contains(it));
        let (own, others): (Vec<_>, Vec<_>) = self.values().partition(|(_, rows)| is_own(rows));
        // A long list is remembered in part, and a field that the row lacks may have had the same word.
        let is_comparable = |it: &Reference| own.iter().any(|(own, _)| own.field == it.field);
        let others = others.iter().filter(|(it, _)| is_comparable(it));
        let of_others: HashSet<String> = others.flat_map(|(it, _)| names(it)).collect();
        let of_own: HashSet<String> = own.iter().flat_map(|(it, _)| names(it)).collect();
        let said = content_words(&self.message);
        let is_said = |word: &String| said.contains(word);
        of_others.difference(&of_own).any(is_said) && !of_own.difference(&of_others).any(is_said)
    }

    fn values(&self) -> impl Iterator<Item = (&'a Reference, &'a Rows)> {
        let references = self.memory.references.iter();
        let in_lists = references.filter_map(|it| Some((it, it.rows.as_ref()?)));
        in_lists.filter(|(_, rows)| rows.list == self.own.list)
    }

    /// The rows that the answer shows a value of, which no other row has.
    fn in_order_shown(&self) -> Vec<usize> {
        const MIN_BYTES: usize = 3;

        let mut shown = Vec::new();
        for (reference, rows) in self.values().filter(|(it, _)| it.value.len() >= MIN_BYTES) {
            if let ([row], Some(at)) = (&rows.indexes[..], self.memory.reply.find(&reference.value))
            {
                shown.push((at, *row));
            }
        }
        shown.sort_unstable();
        let mut seen = HashSet::new();
        let rows = shown.into_iter().map(|(_, row)| row);
        rows.filter(|row| seen.insert(*row)).collect()
    }
}

/// The words of a value that is written as a name. A status such as "paid" may be what is asked about.
fn names(reference: &Reference) -> Vec<String> {
    let value = &reference.value;
    let is_name = value.contains(char::is_uppercase)
        && value.contains(char::is_lowercase)
        && !is_common(&fold(value));
    let mut words = content_words(value);
    words.retain(|word| is_name && word.len() > 2 && !has_digit(word) && !is_generic(word));
    words
}
