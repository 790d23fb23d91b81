//! Whether a message points at one row of an earlier list while the call takes a value of another.

use std::collections::HashSet;

use forgium_text::asking::is_generic;
use forgium_text::moment::Moment;
use forgium_text::names::is_common;
use forgium_text::ordinals::Ordinal;
use forgium_text::periods::Mention;
use forgium_text::{
    content_words, fold, has_digit, is_negation, is_stop_word, singular, stem, words,
};
use rust_decimal::Decimal;

use super::dates::is_exact;
use super::figures::Figure;
use super::leftovers::Leftovers;
use super::slips::is_slip;
use super::{Known, abbreviations, subject};
use crate::hidden::is_hidden_memory;
use crate::{Memory, Reference, Rows};

/// With one of these, a row may be named in order to rule it out.
const EXCLUDING: [&str; 2] = ["besides", "than"];
/// What comes before one of these is about the row that is not wanted.
const OTHER: [&str; 3] = ["other", "otro", "otra"];
/// "El benja" picks Benjamín, while fewer letters begin too many words.
const MIN_CLIPPED: usize = 5;
const ARTICLES: [&str; 7] = ["the", "el", "la", "los", "las", "al", "del"];

/// The rows that have a value, in the last list that the user was shown.
pub struct Listed<'a> {
    memory: &'a Memory,
    own: &'a Rows,
    /// The folded words of the message that may point at a row.
    said: Vec<String>,
    /// The amounts of the message that have decimals or an article, and so are seldom a row's by chance.
    amounts: Vec<String>,
    /// The place that the message gives as "number 2" or "#2".
    number: Option<Ordinal>,
    has_pronoun: bool,
}

/// A word of a value of the list.
struct Mark {
    word: String,
    is_own: bool,
    /// Any other word, such as a status, may be what is asked about.
    is_name: bool,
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
        let mut said: Vec<String> = words(&fold(known.turn.message))
            .map(str::to_owned)
            .collect();
        let other = said.iter().rposition(|it| OTHER.contains(&it.as_str()));
        said.drain(..other.unwrap_or(0));
        let picks = |it: &&Figure| {
            let before = words(&known.message.text()[..it.span.start]).next_back();
            let is_introduced = before.is_some_and(|it| ARTICLES.contains(&it) || it == "de");
            it.readings
                .iter()
                .any(|it| it.contains('.') || (is_introduced && it.len() > 2))
        };
        let figures = known.message.figures().iter().filter(picks);
        is_open.then_some(Self {
            memory,
            own,
            said,
            amounts: figures.flat_map(|it| it.readings.clone()).collect(),
            number: numbered(known),
            has_pronoun: subject::has_pronoun(known),
        })
    }

    /// "The second one" is the second of the result, or of those rows that the answer showed.
    pub fn is_another_place_meant(&self) -> bool {
        let said: Vec<&str> = self.said.iter().map(String::as_str).collect();
        // In "la segunda cuota" and "the 2nd of May" the ordinal is about something else.
        let stands_alone = |at: usize| match said.get(at + 1) {
            Some(&"one") | None => true,
            Some(next) => is_stop_word(next) && !matches!(*next, "de" | "del" | "of"),
        };
        let mut places = (0..said.len()).filter_map(|at| Some((at, Ordinal::named(said[at])?)));
        let (at, ordinal) = match (places.next(), places.next(), self.number) {
            (Some(only), None, _) => only,
            (None, _, Some(number)) if !said.iter().any(|it| self.has_word(it)) => {
                (said.len() - 1, number)
            }
            _ => return false,
        };
        let shown = self.in_order_shown();
        let as_shown = ordinal.index_in(shown.len()).map(|place| shown[place]);
        let mut meant = Vec::from_iter(as_shown);
        meant.extend(ordinal.index_in(self.own.length));
        if ordinal == Ordinal::FromLast(0) {
            meant.extend(self.latest());
        }
        // "When did she pay last?" picks no row.
        let has_article = at > 0 && ARTICLES.contains(&said[at - 1]);
        let picks = stands_alone(at) && (has_article || matches!(ordinal, Ordinal::FromFirst(_)));
        picks && as_shown.is_some() && !meant.iter().any(|it| self.own.indexes.contains(it))
    }

    /// The last one may also be the most recent. These are the rows with the latest date of a field.
    fn latest(&self) -> Vec<usize> {
        let dated = || {
            self.values()
                .filter(|(it, _)| Moment::parse(&it.value).is_some())
        };
        let is_latest =
            |one: &Reference| dated().all(|(it, _)| it.field != one.field || it.value <= one.value);
        let latest = dated().filter(|(it, _)| is_latest(it));
        latest.flat_map(|(_, rows)| rows.indexes.clone()).collect()
    }

    /// Whether the message has a word that only other rows have, and none that is only this one's.
    pub fn is_another_row_named(&self) -> bool {
        let named = self.named();
        named.contains(&false) && !named.contains(&true)
    }

    /// "The December one" and "la del 3 de marzo" pick a row by a date that the call has no use for.
    pub fn is_another_date_meant(&self, known: &Known, leftovers: &Leftovers) -> bool {
        let text = known.message.plain();
        let picks = |it: &&&Mention| {
            let before: Vec<&str> = words(&text[..it.span.start]).rev().take(2).collect();
            let is_spanish = matches!(before[..], ["de" | "del", "el" | "la"]);
            is_exact(it) && (is_spanish || text[it.span.end..].starts_with(" one"))
        };
        let Some(said) = leftovers.dates.iter().find(picks) else {
            return false;
        };
        let is_then = |it: &Reference| {
            let period = known.period_of(&it.value);
            period.is_some_and(|own| said.readings.iter().any(|it| it.overlaps(own)))
        };
        let dated = self.values().filter(|(it, _)| is_then(it));
        let is_own: Vec<bool> = dated.map(|(_, rows)| self.is_among(rows)).collect();
        is_own.contains(&false) && !is_own.contains(&true) && !self.is_named()
    }

    pub fn has_value(&self, value: &str) -> bool {
        self.values()
            .any(|(it, rows)| it.value == value && self.is_among(rows))
    }

    /// Whether any row has the number, which is then no place in the list.
    fn has_word(&self, number: &str) -> bool {
        let has_it = |text: &str| words(text).any(|it| it.trim_start_matches('0') == number);
        let mut named = self
            .values()
            .filter(|(it, _)| Moment::parse(&it.value).is_none());
        has_digit(number) && named.any(|(it, _)| has_it(&it.value))
    }

    pub fn is_named(&self) -> bool {
        self.named().contains(&true)
    }

    /// Whether a word may be short for a name of this row, as "Liz" is for "Elizabeth".
    pub fn may_be_called(&self, word: &str) -> bool {
        let shortens =
            |it: &Mark| it.word.contains(word) || abbreviations::is_contraction(word, &it.word);
        word.len() > 2
            && self
                .marks()
                .iter()
                .any(|it| it.is_own && it.is_name && shortens(it))
    }

    /// For each word or amount that tells this row from the others, whether it is this row's.
    fn named(&self) -> Vec<bool> {
        let marks = self.marks();
        let is_own = |at: usize| {
            let word = singular(&self.said[at]);
            // After an article, any word of a row picks it, in any form: "the suite", "the leak".
            let picks =
                at > 0 && ARTICLES.contains(&self.said[at - 1].as_str()) && !self.has_pronoun;
            let is_it = |it: &&Mark| it.word == word && (it.is_name || picks);
            let mut having: Vec<&Mark> = marks.iter().filter(is_it).collect();
            if having.is_empty() && picks {
                let root = stem(&word);
                let is_clipped =
                    |it: &Mark| word.len() >= MIN_CLIPPED && it.word.starts_with(&word);
                having.extend(
                    marks
                        .iter()
                        .filter(|it| stem(&it.word) == root || is_clipped(it)),
                );
            }
            if having.is_empty() {
                let is_mistyped = |it: &&Mark| it.is_name && is_slip(&word, &it.word);
                having.extend(marks.iter().filter(is_mistyped));
            }
            let is_own = having.first()?.is_own;
            having
                .iter()
                .all(|it| it.is_own == is_own)
                .then_some(is_own)
        };
        let by_word = (0..self.said.len()).filter_map(is_own);
        let is_said = |it: &Reference| {
            let amount = it.value.parse::<Decimal>();
            amount.is_ok_and(|it| self.amounts.contains(&it.abs().normalize().to_string()))
        };
        let by_amount = self.values().filter(|(it, _)| is_said(it));
        by_word
            .chain(by_amount.map(|(_, rows)| self.is_among(rows)))
            .collect()
    }

    fn is_among(&self, rows: &Rows) -> bool {
        rows.indexes.iter().any(|it| self.own.indexes.contains(it))
    }

    fn marks(&self) -> Vec<Mark> {
        // A long list is remembered in part, and a field that the row lacks may have had the same word.
        let own = self.values().filter(|(_, rows)| self.is_among(rows));
        let fields: HashSet<&String> = own.map(|(it, _)| &it.field).collect();
        let comparable = self.values().filter(|(it, _)| fields.contains(&it.field));
        comparable
            .flat_map(|(it, rows)| marks_in(&it.value, self.is_among(rows)))
            .collect()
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

/// The place with which the message ends, as "open number 2" and "#2" do.
fn numbered(known: &Known) -> Option<Ordinal> {
    let text = known
        .message
        .plain()
        .trim_end_matches(|it: char| !it.is_alphanumeric());
    let before = text.trim_end_matches(|it: char| it.is_ascii_digit());
    let is_introduced =
        ["#", "number ", "numero ", "option ", "opcion "].map(|it| before.ends_with(it));
    Ordinal::numbered(&text[before.len()..]).filter(|_| is_introduced.contains(&true))
}

fn marks_in(value: &str, is_own: bool) -> impl Iterator<Item = Mark> + use<> {
    let is_name = value.contains(char::is_uppercase)
        && value.contains(char::is_lowercase)
        && !is_common(&fold(value));
    let mut words = content_words(value);
    words.retain(|word| word.len() > 2 && !has_digit(word) && !is_generic(word));
    words.into_iter().map(move |word| Mark {
        word,
        is_own,
        is_name,
    })
}
