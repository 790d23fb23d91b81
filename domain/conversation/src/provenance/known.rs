//! What counts as known when a call is checked.
//!
//! Of what the assistant said before, only answers that were checked against a result are known.
//! Anything else would let a value that was made up in one turn vouch for itself in the next.

use std::cell::OnceCell;
use std::collections::HashSet;

use chrono::Datelike;
use forgium_answers::holds_free_text;
use forgium_core::capability::Capability;
use forgium_core::document::plain;
use forgium_text::moment::Moment;
use forgium_text::periods::{Calendar, Mention, Period, find_periods};
use serde_json::{Map, Value};

use super::dates;
use super::field::Field;
use super::source::Source;
use crate::hidden::is_hidden_memory;
use crate::{Memory, Reference, Turn};

pub struct Known<'a> {
    pub(super) turn: Turn<'a>,
    pub(super) capability: &'a Capability,
    /// The values that the user's image showed, or that the previous turn gathered.
    trusted: [Option<&'a Map<String, Value>>; 2],
    /// The values of this turn's results that are not free text.
    pub(super) looked_up: &'a [Reference],
    /// Hidden values, which whoever proposed the call could only have guessed.
    withheld: HashSet<&'a str>,
    pub(super) message: Source,
    earlier: OnceCell<Source>,
    dates_said: OnceCell<Vec<Mention>>,
}

impl<'a> Known<'a> {
    /// `read` is what the user's image showed.
    pub fn new(
        turn: Turn<'a>,
        capability: &'a Capability,
        read: &'a Map<String, Value>,
        looked_up: &'a [Reference],
    ) -> Self {
        Self {
            turn,
            capability,
            trusted: [Some(read), turn.conversation.gathered(capability)],
            looked_up,
            withheld: HashSet::new(),
            message: Source::of([turn.message]),
            earlier: OnceCell::new(),
            dates_said: OnceCell::new(),
        }
    }

    pub fn withhold(&mut self, values: HashSet<&'a str>) {
        self.withheld = values;
    }

    pub(super) fn input_schema(&self) -> &'a Value {
        &self.capability.definition.input_schema
    }

    /// The user's earlier messages, and what the results of those turns held.
    pub(super) fn earlier(&self) -> &Source {
        self.earlier.get_or_init(|| {
            let mut texts = Vec::new();
            for exchange in &self.turn.conversation.0 {
                let memory = &exchange.memory;
                texts.push(exchange.message.as_str());
                // To let a near miss pass would confirm a model's guess at a hidden value.
                if is_hidden_memory(&self.turn, memory) {
                    continue;
                }
                let typed = memory.references.iter().filter(is_typed);
                texts.extend(typed.map(|it| it.value.as_str()));
                texts.extend(memory.is_grounded.then_some(memory.reply.as_str()));
            }
            Source::of(texts)
        })
    }

    pub(super) fn references(&self) -> impl Iterator<Item = &'a Reference> {
        let exchanges = self.turn.conversation.0.iter();
        exchanges.flat_map(|exchange| &exchange.memory.references)
    }

    /// The last turn that made a call, if that call was to this capability.
    pub(super) fn last_call(&self) -> Option<&'a Memory> {
        let mut memories = self.turn.conversation.0.iter().map(|it| &it.memory);
        let last = memories.rfind(|memory| memory.capability.is_some())?;
        let is_ours = last.capability.as_deref() == Some(self.capability.name());
        (is_ours && last.pending.is_none()).then_some(last)
    }

    /// Whether a result of this turn has the whole value in one field.
    pub(super) fn was_looked_up(&self, value: &Value) -> bool {
        !self.looked_up.is_empty() && {
            let value = plain(value);
            self.looked_up.iter().any(|it| it.value == value)
        }
    }

    /// Whether the value passed before, or a result had it in exactly this form.
    pub(super) fn was_given_before(&self, field: &Field) -> bool {
        let value = plain(field.value);
        let mut typed = self.references().filter(is_typed);
        !self.is_withheld(&value)
            && (self.is_trusted(field) || self.repeats(field) || typed.any(|it| it.value == value))
    }

    pub(super) fn is_withheld(&self, value: &str) -> bool {
        self.withheld.contains(value)
    }

    pub(super) fn is_trusted(&self, field: &Field) -> bool {
        self.trusted.iter().flatten().any(|it| field.is_among(it))
    }

    /// Whether the last call had this value in this field.
    pub(super) fn repeats(&self, field: &Field) -> bool {
        self.last_call()
            .is_some_and(|it| field.is_among(&it.arguments))
    }

    pub(super) fn calendar(&self, anchors: Vec<Period>) -> Calendar {
        Calendar {
            today: self.turn.locale.today(self.turn.now.utc()),
            order: self.turn.locale.date_order(),
            is_southern: self.turn.locale.is_southern(),
            anchors,
        }
    }

    /// The days that an ISO 8601 text stands for in the user's zone.
    pub(super) fn period_of(&self, text: &str) -> Option<Period> {
        match Moment::parse(text)? {
            Moment::Month(first) => Period::months(first.year(), first.month(), 1),
            moment => moment.date(&self.turn.locale).map(Period::day),
        }
    }

    /// The dates of the message, with spans in its plain text.
    pub(super) fn dates_said(&self) -> &[Mention] {
        self.dates_said
            .get_or_init(|| find_periods(self.message.plain(), &self.calendar(self.anchors())))
    }

    /// The dates that "the month before" may count from: those of the last call, or else of its
    /// result, where a field that is named like an input says what the lookup covered.
    pub(super) fn anchors(&self) -> Vec<Period> {
        const MAX_ANCHORS: usize = 8;

        let mut memories = self.turn.conversation.0.iter().map(|it| &it.memory);
        let Some(last) = memories.rfind(|memory| memory.capability.is_some()) else {
            return Vec::new();
        };
        let periods = |texts: Vec<&str>| -> Vec<Period> {
            let read = texts.into_iter().filter_map(|it| self.period_of(it));
            read.take(MAX_ANCHORS).collect()
        };
        let is_input = |it: &&Reference| self.input_schema()["properties"].get(&it.field).is_some();
        let references = last.references.iter();
        let covered = references.clone().filter(is_input);
        let likeliest_first = [
            last.arguments.values().filter_map(Value::as_str).collect(),
            covered.map(|it| it.value.as_str()).collect(),
            references.map(|it| it.value.as_str()).collect(),
        ];
        let years = last.arguments.iter().filter_map(dates::year_in).collect();
        let [given, covered, others] = likeliest_first.map(periods);
        let mut found = [given, years, covered, others].into_iter();
        found.find(|it| !it.is_empty()).unwrap_or_default()
    }
}

/// Whoever typed a note or a comment must not be able to choose what is looked up next.
fn is_typed(reference: &&Reference) -> bool {
    !holds_free_text(&reference.field)
}
