//! Which rows and fields of a result the message asks about, and which matter when it names none.

use std::cell::OnceCell;
use std::collections::HashSet;

use chrono::Datelike;
use forgium_core::document::any_scalar;
use forgium_text::dates::month_named;
use forgium_text::moment::Moment;
use forgium_text::{Lexicon, fold, has_digit, is_negation, is_stop_word, singular, words};

use crate::facts::{FactId, Facts, Field, FieldId, Kind, Lookup, Typed};
use crate::glossary;
use crate::labels::name_in_words;

/// The words of asking, which say nothing about what is asked for.
static ASKING: Lexicon = Lexicon::new(
    "show give tell get find look up list need want know please whats dame decime dime pasame mostrame \
     muestrame quiero necesito saber ver tiene tengo favor porfa",
);
static ASKS_TOTAL: Lexicon =
    Lexicon::new("total sum suma altogether combined much many cuanto cuanta");
static ASKS_DAYS: Lexicon = Lexicon::new("days dias faltan long");

/// How much a field says, with the most telling first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Weight {
    Asked,
    Name,
    State,
    Money,
    Ordinary,
    FreeText,
    /// A URL or an internal identifier.
    Technical,
    /// Shown as part of another value, as a currency is.
    Redundant,
}

pub struct Focus<'a> {
    facts: &'a Facts<'a>,
    /// The stems of the message's words that no argument accounts for.
    wanted: HashSet<String>,
    words: Vec<String>,
    is_negated: bool,
    pub asks_total: bool,
    pub asks_days: bool,
    asked_fields: Vec<OnceCell<bool>>,
}

impl<'a> Focus<'a> {
    pub fn new(facts: &'a Facts<'a>, lookups: &[Lookup], message: &str) -> Self {
        let mut passed = HashSet::new();
        for lookup in lookups {
            any_scalar(lookup.arguments, &mut |value| {
                passed.extend(stems(&value.to_string()));
                false
            });
        }
        let folded = fold(message);
        let wanted = words(&folded).filter(|word| !is_stop_word(word) && !ASKING.has_exactly(word));
        Self {
            facts,
            wanted: wanted.map(stem).filter(|it| !passed.contains(it)).collect(),
            words: words(&folded).map(str::to_owned).collect(),
            is_negated: words(&folded).any(is_negation),
            asks_total: words(&folded).any(|word| ASKS_TOTAL.has(word)),
            asks_days: words(&folded).any(|word| ASKS_DAYS.has_exactly(word)),
            asked_fields: facts.fields().map(|_| OnceCell::new()).collect(),
        }
    }

    pub fn is_asked(&self, id: FactId) -> bool {
        self.asks_for(self.facts[id].field)
    }

    pub fn asks_for(&self, id: FieldId) -> bool {
        let field = self.facts.field(id);
        *self.asked_fields[id].get_or_init(|| {
            // "Order" names what is being asked about, and does not ask for `order_id`.
            let mut names = label_stems(field).into_iter();
            match field.holds_identifier() {
                true => names.all(|it| !it.is_disjoint(&self.wanted)),
                false => names.any(|it| !it.is_disjoint(&self.wanted)),
            }
        })
    }

    /// Whether the message asks for these fields and says nothing else.
    pub fn asks_only_for(&self, fields: &[FactId]) -> bool {
        let named: HashSet<_> = fields
            .iter()
            .flat_map(|&id| label_stems(self.facts.field_of(id)))
            .flatten()
            .collect();
        !fields.is_empty() && self.wanted.is_subset(&named)
    }

    pub fn weight(&self, id: FactId) -> Weight {
        let field = self.facts.field_of(id);
        match self.facts[id].value {
            Typed::Text(_) if field.holds_currency() => Weight::Redundant,
            _ if self.is_asked(id) => Weight::Asked,
            Typed::Text(_) if field.holds_name() => Weight::Name,
            Typed::Text(text) if is_technical(field, text) => Weight::Technical,
            Typed::Text(_) if field.holds_free_text() => Weight::FreeText,
            Typed::Choice(_) => Weight::State,
            Typed::Number(amount) if matches!(amount.kind, Kind::Money(_)) => Weight::Money,
            Typed::Number(_) if field.name == "id" => Weight::Technical,
            _ => Weight::Ordinary,
        }
    }

    /// The rows that the message singles out by a value of theirs, or none if it singles out none.
    pub fn named_rows(&self, list: FactId) -> Vec<FactId> {
        if self.wanted.is_empty() || self.is_negated {
            return Vec::new();
        }
        let scored: Vec<_> = self
            .facts
            .children(list)
            .map(|row| (row, self.matches(row)))
            .collect();
        let best = scored.iter().map(|(_, score)| *score).max().unwrap_or(0);
        let named: Vec<_> = scored
            .iter()
            .filter(|(_, score)| *score == best)
            .map(|(row, _)| *row)
            .collect();
        if named.len() < scored.len() {
            named
        } else {
            Vec::new()
        }
    }

    /// How many of the message's words are among a row's names, codes and states.
    fn matches(&self, row: FactId) -> usize {
        const LONGEST_NAME: usize = 120;

        let mut found = HashSet::new();
        for id in self.facts.subtree(row) {
            let text = match self.facts[id].value {
                Typed::Text(text)
                    if text.len() <= LONGEST_NAME && !self.facts.field_of(id).holds_free_text() =>
                {
                    // The "day" of "how many days" does not name an account called Rainy Day.
                    words(text)
                        .filter(|word| !glossary::knows(word))
                        .collect::<Vec<_>>()
                        .join(" ")
                }
                Typed::Choice(code) => format!("{code} {}", self.facts.show(id)),
                Typed::Number(amount) if amount.kind == Kind::Identifier => {
                    amount.value.to_string()
                }
                Typed::Moment(moment) => {
                    found.extend(self.word_for(moment));
                    continue;
                }
                _ => continue,
            };
            found.extend(
                stems(&text)
                    .into_iter()
                    .filter(|it| self.wanted.contains(it)),
            );
        }
        found.len()
    }

    /// The word of the message that a moment falls on, such as "tomorrow" or a month's name.
    fn word_for(&self, moment: Moment) -> Option<String> {
        let reader = &self.facts.reader;
        let day = match moment {
            Moment::Month(first) => first,
            _ => moment.date(&reader.locale)?,
        };
        let falls_on = |word: &&String| match word.as_str() {
            "today" | "hoy" => day == reader.today(),
            "tomorrow" | "manana" => day.pred_opt() == Some(reader.today()),
            "yesterday" | "ayer" => day.succ_opt() == Some(reader.today()),
            month => month.len() > 3 && month_named(month) == Some(day.month()),
        };
        self.words.iter().find(falls_on).cloned()
    }
}

/// For each word of a field's name, the stems that say it in either language. Its title and its
/// declared labels count as ways to say every word.
pub(crate) fn label_stems(field: &Field) -> Vec<HashSet<String>> {
    let name = fold(&name_in_words(field.name));
    let declared = field.schema["x-labels"]
        .as_object()
        .into_iter()
        .flat_map(|it| it.values());
    let titles = declared
        .chain([&field.schema["title"]])
        .filter_map(|it| it.as_str());
    let of_whole: Vec<String> = titles
        .chain(
            glossary::synonyms(&name)
                .skip(1)
                .filter(|_| name.contains(' ')),
        )
        .flat_map(stems)
        .collect();
    let ways = |word: &str| {
        let synonyms = glossary::synonyms(word)
            .filter(|it| !it.contains(' '))
            .flat_map(stems);
        synonyms.chain(of_whole.iter().cloned()).collect()
    };
    words(&name)
        .filter(|word| !is_stop_word(word))
        .map(ways)
        .collect()
}

pub(crate) fn stem(folded_word: &str) -> String {
    forgium_text::stem(&singular(folded_word))
}

pub(crate) fn stems(text: &str) -> Vec<String> {
    words(&fold(text))
        .filter(|word| !is_stop_word(word))
        .map(stem)
        .collect()
}

/// A URL, or an identifier that only a program would use, such as a UUID or `con_81`.
fn is_technical(field: &Field, text: &str) -> bool {
    const LONGEST_SPOKEN_CODE: usize = 24;

    let is_opaque = has_digit(text) && (text.contains('_') || text.len() > LONGEST_SPOKEN_CODE);
    text.contains("://") || (field.holds_identifier() && is_opaque)
}
