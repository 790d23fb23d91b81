//! A turn's results as typed facts.
//!
//! Each value is read once, through its schema: 1799 under `amount_cents` beside `"USD"` is 17.99
//! dollars from here on. The model's view, the check and the plain answer all start from these, so
//! they cannot disagree about what a value means.

mod field;
mod parts;
mod read;

use forgium_core::capability::{Capability, Page, Reader};
use forgium_core::document::{member_pointer, plain};
use forgium_text::currency::Currency;
use forgium_text::moment::Moment;
use forgium_text::units::Unit;
use forgium_text::{Language, format};
use rust_decimal::Decimal;
use serde_json::Value;

pub use field::{Field, FieldId, Role, holds_free_text};
pub use parts::Part;

use crate::labels::{field_label, option_label};

/// One call that returned data.
#[derive(Clone, Copy)]
pub struct Lookup<'a> {
    /// Its place among the turn's calls, from 0.
    pub call: usize,
    pub capability: &'a Capability,
    pub arguments: &'a Value,
    /// Already screened.
    pub result: &'a Value,
    /// What screening took out because it addressed the assistant.
    pub planted: &'a [String],
    pub page: Option<&'a Page>,
    /// The names of the properties that the host sent in a form that could not be read.
    pub unavailable: &'a [String],
}

impl<'a> Lookup<'a> {
    /// A turn's only call, with a whole result.
    pub fn new(capability: &'a Capability, arguments: &'a Value, result: &'a Value) -> Self {
        Self {
            call: 0,
            capability,
            arguments,
            result,
            planted: &[],
            page: None,
            unavailable: &[],
        }
    }
}

pub type FactId = usize;

/// Every value of some documents, each before its descendants.
pub struct Facts<'a> {
    pub reader: Reader,
    facts: Vec<Fact<'a>>,
    fields: Vec<Field<'a>>,
    roots: Vec<FactId>,
    /// Every currency that the documents name.
    currencies: Vec<Currency>,
    parts: Vec<Part>,
    /// The fields whose value was dropped, from some rows or from all.
    unavailable: Vec<FieldId>,
}

pub struct Fact<'a> {
    pub value: Typed<'a>,
    pub raw: &'a Value,
    /// For the row that an entry of a map makes.
    pub key: Option<&'a str>,
    pub field: FieldId,
    pub call: usize,
    pub parent: Option<FactId>,
    /// The innermost list item that it is, or is part of.
    pub row: Option<FactId>,
    /// Its place in its parent.
    position: usize,
    /// The first fact after its descendants.
    end: FactId,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Typed<'a> {
    Record,
    List,
    /// Null, or a blank text.
    Absent,
    Flag(bool),
    Number(Amount),
    Moment(Moment),
    /// One of a closed set, by its code.
    Choice(&'a str),
    Text(&'a str),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Amount {
    /// Money is in whole units, and a percentage is out of 100.
    pub value: Decimal,
    pub kind: Kind,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Money(Option<Currency>),
    Percent,
    Measure(&'static Unit),
    Identifier,
    /// A whole number of things.
    Count,
    /// The schema does not tell, so it may be money too.
    Unknown,
}

/// `None` unless the amounts are all of one kind, and so of one currency.
pub fn sum(amounts: &[Amount]) -> Option<Amount> {
    let (first, others) = amounts.split_first()?;
    others.iter().try_fold(*first, |total, next| {
        let value = total.value.checked_add(next.value)?;
        (next.kind == total.kind).then_some(Amount { value, ..total })
    })
}

impl<'a> Facts<'a> {
    pub fn of_results(lookups: &[Lookup<'a>], reader: Reader) -> Self {
        let mut facts = read::read(lookups, reader, |it| {
            (&it.capability.definition.output_schema, it.result)
        });
        facts.parts = parts::find(&facts, lookups);
        facts
    }

    pub fn of_arguments(lookups: &[Lookup<'a>], reader: Reader) -> Self {
        read::read(lookups, reader, |it| {
            (&it.capability.definition.input_schema, it.arguments)
        })
    }

    /// One for each lookup.
    pub fn roots(&self) -> &[FactId] {
        &self.roots
    }

    pub fn all(&self) -> impl Iterator<Item = (FactId, &Fact<'a>)> + Clone {
        self.facts.iter().enumerate()
    }

    pub fn fields(&self) -> impl Iterator<Item = (FieldId, &Field<'a>)> {
        self.fields.iter().enumerate()
    }

    pub fn field(&self, field: FieldId) -> &Field<'a> {
        &self.fields[field]
    }

    pub fn field_of(&self, id: FactId) -> &Field<'a> {
        &self.fields[self[id].field]
    }

    pub fn currencies(&self) -> &[Currency] {
        &self.currencies
    }

    pub fn unavailable(&self) -> &[FieldId] {
        &self.unavailable
    }

    pub fn language(&self) -> Language {
        self.reader.locale.language
    }

    pub fn children(&self, id: FactId) -> impl Iterator<Item = FactId> + Clone {
        let end = self[id].end;
        let within = move |next: FactId| (next < end).then_some(next);
        std::iter::successors(within(id + 1), move |&child| within(self[child].end))
    }

    /// The fact and everything under it.
    pub fn subtree(&self, id: FactId) -> std::ops::Range<FactId> {
        id..self[id].end
    }

    /// The list that a fact's row is an item of.
    pub fn list_of(&self, id: FactId) -> Option<FactId> {
        self[self[id].row?].parent
    }

    /// The key and the value of a map's entry, unless the value is a record.
    pub fn pair(&self, entry: FactId) -> Option<(FactId, FactId)> {
        self[entry].key?;
        let value = self.children(entry).nth(1)?;
        (self.field_of(value).role == Role::Value).then_some((entry + 1, value))
    }

    /// Whether the list has more than one item.
    pub fn has_several(&self, list: FactId) -> bool {
        self.children(list).nth(1).is_some()
    }

    /// The JSON pointer into the fact's own result.
    pub fn pointer(&self, id: FactId) -> String {
        match self[id].parent {
            None => String::new(),
            Some(list) if self[list].value == Typed::List => match self[id].key {
                Some(key) => member_pointer(&self.pointer(list), key),
                None => format!("{}/{}", self.pointer(list), self[id].position),
            },
            Some(entry) if self.field_of(id).role != Role::Plain => self.pointer(entry),
            Some(record) => member_pointer(&self.pointer(record), self.field_of(id).name),
        }
    }

    pub fn label(&self, id: FactId) -> String {
        let field = self.field_of(id);
        // The value shows its unit, so `weight_kg` is only "weight".
        let is_its_unit = |word: &str| {
            let kind = Unit::spelled(word)
                .filter(|it| it.name != "days")
                .map(Kind::Measure);
            self[id].amount().is_some_and(|it| Some(it.kind) == kind)
        };
        let name = field
            .name
            .rsplit_once('_')
            .filter(|(_, last)| is_its_unit(last));
        let name = name.map_or(field.name, |(head, _)| head);
        field_label(name, field.schema, self.language())
    }

    /// A single value as its reader would write it.
    pub fn show(&self, id: FactId) -> String {
        let (fact, locale) = (&self[id], &self.reader.locale);
        match fact.value {
            Typed::Record | Typed::List | Typed::Absent => String::new(),
            Typed::Flag(true) => locale.language.pick("sí", "yes").to_owned(),
            Typed::Flag(false) => "no".to_owned(),
            Typed::Number(Amount {
                kind: Kind::Identifier,
                ..
            }) => plain(fact.raw),
            Typed::Number(Amount {
                kind: Kind::Unknown,
                value,
            }) if !value.is_integer() && self.field_of(id).is_named_as_money() => {
                format::money(locale, value, None)
            }
            Typed::Number(amount) => self.show_amount(amount),
            Typed::Moment(moment) => format::moment(locale, moment),
            Typed::Choice(code) => option_label(self.field_of(id).schema, code, locale.language),
            Typed::Text(text) => text.split_whitespace().collect::<Vec<_>>().join(" "),
        }
    }

    pub fn show_amount(&self, Amount { value, kind }: Amount) -> String {
        /// A longer whole number that nothing explains is more likely an identifier than a count.
        const LARGEST_GROUPED: i64 = 999_999_999_999;

        let locale = &self.reader.locale;
        match kind {
            Kind::Money(currency) => format::money(locale, value, currency),
            Kind::Percent => format!("{}%", format::number(locale, value)),
            Kind::Measure(unit) => unit.show(locale, value),
            _ if value.abs() > LARGEST_GROUPED.into() => value.to_string(),
            _ => format::number(locale, value),
        }
    }
}

impl<'a> Fact<'a> {
    /// The string that the host wrote, as a value or as a key.
    pub fn written(&self) -> Option<&'a str> {
        match self.value {
            Typed::Text(text) | Typed::Choice(text) => Some(text),
            _ => self.raw.as_str(),
        }
    }

    pub fn amount(&self) -> Option<Amount> {
        match self.value {
            Typed::Number(amount) => Some(amount),
            _ => None,
        }
    }

    pub fn is_scalar(&self) -> bool {
        !matches!(self.value, Typed::Record | Typed::List | Typed::Absent)
    }
}

impl<'a> std::ops::Index<FactId> for Facts<'a> {
    type Output = Fact<'a>;

    fn index(&self, id: FactId) -> &Fact<'a> {
        &self.facts[id]
    }
}
