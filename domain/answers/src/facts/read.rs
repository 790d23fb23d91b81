//! Reads documents into [`Facts`], in one pass. Each field is classified once, however many rows
//! have it.

use std::collections::HashMap;

use forgium_core::capability::{Definition, Reader};
use forgium_core::schema::annotations::{self, Quantity};
use forgium_core::schema::{self, type_of};
use forgium_text::currency::{self, Currency};
use forgium_text::moment::Moment;
use forgium_text::{humanise, words};
use rust_decimal::Decimal;
use rust_decimal::prelude::ToPrimitive;
use serde_json::{Map, Value};

use super::field::{Numbers, says_minor_units};
use super::{Amount, Fact, FactId, Facts, Field, FieldId, Kind, Lookup, Role, Typed};
use crate::glossary;

/// A key is what its row is known by, as a name is.
const KEY: &str = "name";
/// 2001 to 2096, as Unix seconds.
const PLAUSIBLE_SECONDS: std::ops::Range<i64> = 1_000_000_000..4_000_000_000;

pub(super) fn read<'a>(
    lookups: &[Lookup<'a>],
    reader: Reader,
    document: impl Fn(&Lookup<'a>) -> (&'a Value, &'a Value),
) -> Facts<'a> {
    let mut facts = Facts {
        reader,
        facts: Vec::new(),
        fields: Vec::new(),
        roots: Vec::new(),
        currencies: Vec::new(),
        parts: Vec::new(),
        unavailable: Vec::new(),
    };
    for lookup in lookups {
        let (schema, value) = document(lookup);
        facts.roots.push(facts.facts.len());
        let mut walk = Walk {
            facts: &mut facts,
            call: lookup.call,
            definition: &lookup.capability.definition,
            unavailable: lookup.unavailable,
            known_fields: HashMap::new(),
            meanings: HashMap::new(),
            currencies_in_scope: Vec::new(),
        };
        let field = walk.field("", schema, None);
        walk.add(value, field, Place::default());
    }
    facts
}

struct Walk<'f, 'a> {
    facts: &'f mut Facts<'a>,
    call: usize,
    definition: &'a Definition,
    unavailable: &'a [String],
    known_fields: HashMap<(Option<FieldId>, &'a str, Role), FieldId>,
    meanings: HashMap<FieldId, (Numbers, Option<Currency>)>,
    /// For each enclosing object, outermost first, the currencies that it gives and their fields.
    currencies_in_scope: Vec<Vec<(&'a str, Currency)>>,
}

#[derive(Clone, Copy, Default)]
struct Place {
    parent: Option<FactId>,
    row: Option<FactId>,
    position: usize,
}

impl<'a> Walk<'_, 'a> {
    fn field(&mut self, name: &'a str, schema: &'a Value, parent: Option<FieldId>) -> FieldId {
        self.field_as(Role::Plain, name, schema, parent)
    }

    fn field_as(
        &mut self,
        role: Role,
        name: &'a str,
        schema: &'a Value,
        parent: Option<FieldId>,
    ) -> FieldId {
        let fields = &mut self.facts.fields;
        let known = self.known_fields.entry((parent, name, role));
        *known.or_insert_with(|| {
            fields.push_mut(Field::new(name, schema, parent)).role = role;
            fields.len() - 1
        })
    }

    fn add(&mut self, raw: &'a Value, field: FieldId, place: Place) {
        let value = self.typed(raw, field);
        let id = self.push(value, raw, field, place);
        let inside = Place {
            parent: Some(id),
            ..place
        };
        match raw {
            Value::Object(entries) if value == Typed::List => self.add_entries(entries, field, id),
            Value::Object(members) => self.add_members(members, field, inside),
            Value::Array(items) => self.add_items(items, field, id),
            _ => {}
        }
        self.facts.facts[id].end = self.facts.facts.len();
    }

    fn push(&mut self, value: Typed<'a>, raw: &'a Value, field: FieldId, place: Place) -> FactId {
        let id = self.facts.facts.len();
        self.facts.facts.push(Fact {
            value,
            raw,
            key: None,
            field,
            call: self.call,
            parent: place.parent,
            row: place.row,
            position: place.position,
            end: id + 1,
        });
        id
    }

    fn add_entries(&mut self, entries: &'a Map<String, Value>, field: FieldId, map: FactId) {
        let Field { name, schema, .. } = self.facts.fields[field];
        let values = &schema["additionalProperties"];
        let entry_field = self.field_as(Role::Entry, name, values, Some(field));
        for (position, (key, value)) in entries.iter().enumerate() {
            let place = Place {
                parent: Some(map),
                row: Some(self.facts.facts.len()),
                position,
            };
            let entry = self.push(Typed::Record, value, entry_field, place);
            self.facts.facts[entry].key = Some(key);
            self.fill_entry(entry, key, place);
            self.facts.facts[entry].end = self.facts.facts.len();
        }
    }

    fn fill_entry(&mut self, entry: FactId, key: &'a str, place: Place) {
        let Fact { raw, field, .. } = self.facts.facts[entry];
        let Field { name, schema, .. } = self.facts.fields[field];
        let inside = Place {
            parent: Some(entry),
            ..place
        };
        let key_field = self.field_as(Role::Key, KEY, &Value::Null, Some(field));
        let typed_key = match glossary::is_state(key) {
            true => Typed::Choice(key),
            false => self.text(key, key_field),
        };
        self.push(typed_key, &Value::Null, key_field, inside);

        // `"balances": {"USD": 5}`
        let currency = Currency::parse(key).filter(|_| currency::CODES.contains(&key));
        currency.inspect(|&currency| self.note_currency(currency));
        let named = currency.map(|currency| (KEY, currency));
        self.currencies_in_scope.push(Vec::from_iter(named));
        match raw {
            Value::Object(members) if schema::map_values(schema).is_none() => {
                self.add_members(members, field, inside);
            }
            _ => {
                let value_field = self.field_as(Role::Value, measured(name), schema, Some(field));
                self.add(raw, value_field, inside);
            }
        }
        self.currencies_in_scope.pop();
    }

    fn add_members(&mut self, members: &'a Map<String, Value>, field: FieldId, place: Place) {
        let described = self.facts.fields[field].schema;
        let currencies = self.currencies_among(members, field);
        self.currencies_in_scope.push(currencies);
        for (position, (name, member)) in members.iter().enumerate() {
            let schema = schema::member(described, name).unwrap_or(&Value::Null);
            let member_field = self.field(name, schema, Some(field));
            self.add(member, member_field, Place { position, ..place });
        }
        self.currencies_in_scope.pop();
        self.note_unavailable(members, field);
    }

    fn note_unavailable(&mut self, members: &Map<String, Value>, field: FieldId) {
        let described = self.facts.fields[field].schema;
        let missing = self
            .unavailable
            .iter()
            .filter(|it| !members.contains_key(*it));
        for name in missing {
            let dropped =
                schema::property(described, name).map(|it| self.field(name, it, Some(field)));
            let is_new = |it: &FieldId| !self.facts.unavailable.contains(it);
            self.facts.unavailable.extend(dropped.filter(is_new));
        }
    }

    fn add_items(&mut self, items: &'a [Value], field: FieldId, list: FactId) {
        let Field { name, schema, .. } = self.facts.fields[field];
        let item_field = self.field(name, schema::item(schema), Some(field));
        for (position, item) in items.iter().enumerate() {
            let (parent, row) = (Some(list), Some(self.facts.facts.len()));
            self.add(
                item,
                item_field,
                Place {
                    parent,
                    row,
                    position,
                },
            );
        }
    }

    fn currencies_among(
        &mut self,
        members: &'a Map<String, Value>,
        field: FieldId,
    ) -> Vec<(&'a str, Currency)> {
        let properties = &self.facts.fields[field].schema["properties"];
        let mut found = Vec::new();
        for (name, member) in members {
            let Some(currency) = member.as_str().and_then(Currency::parse) else {
                continue;
            };
            let holder = self.field(name, &properties[name], Some(field));
            let mut siblings = properties.as_object().into_iter().flat_map(Map::values);
            let is_declared = siblings.any(|it| annotations::currency(it) == Some(name));
            if is_declared || self.facts.fields[holder].holds_currency() {
                found.push((name.as_str(), currency));
                self.note_currency(currency);
            }
        }
        found
    }

    fn note_currency(&mut self, currency: Currency) {
        if !self.facts.currencies.contains(&currency) {
            self.facts.currencies.push(currency);
        }
    }

    fn typed(&mut self, raw: &'a Value, field: FieldId) -> Typed<'a> {
        match raw {
            Value::Null => Typed::Absent,
            Value::Bool(flag) => Typed::Flag(*flag),
            Value::Object(_) if schema::map_values(self.facts.fields[field].schema).is_some() => {
                Typed::List
            }
            Value::Object(_) => Typed::Record,
            Value::Array(_) => Typed::List,
            Value::Number(number) => self.number(number.as_str(), field),
            Value::String(text) if text.trim().is_empty() => Typed::Absent,
            Value::String(text) => self.text(text, field),
        }
    }

    fn text(&mut self, text: &'a str, field: FieldId) -> Typed<'a> {
        let described = &self.facts.fields[field];
        if described.schema.get("enum").is_some() && !described.holds_currency() {
            return Typed::Choice(text);
        }
        if let Some(moment) = Moment::parse(text).filter(|_| !described.holds_identifier()) {
            return Typed::Moment(moment);
        }
        let is_code =
            text.len() <= 40 && text.bytes().all(|it| it.is_ascii_lowercase() || it == b'_');
        let is_state = text.len() <= 40 && described.holds_state();
        let is_known_code = is_code && text.contains('_') && glossary::knows(text);
        if is_known_code || (is_state && (is_code || glossary::is_state(text))) {
            return Typed::Choice(text);
        }
        // Many APIs send an amount as a string, so that no float rounds it.
        let is_decimal = text
            .bytes()
            .all(|it| it.is_ascii_digit() || b".-".contains(&it));
        match is_decimal.then(|| self.number(text, field)) {
            Some(
                money @ Typed::Number(Amount {
                    kind: Kind::Money(_),
                    ..
                }),
            ) => money,
            _ => Typed::Text(text),
        }
    }

    fn number(&mut self, digits: &'a str, field: FieldId) -> Typed<'a> {
        let exact = Decimal::from_str_exact(digits).or_else(|_| Decimal::from_scientific(digits));
        let Ok(value) = exact else {
            return Typed::Text(digits);
        };
        let (numbers, own_currency) = self.meaning(field);
        let currency = own_currency.or_else(|| self.currency_beside(field));
        let has_currency =
            currency.is_some() || self.currencies_in_scope.iter().any(|it| !it.is_empty());
        let amount = |value, kind| Typed::Number(Amount { value, kind });
        let unix = |scale: i64| {
            value
                .to_i64()?
                .checked_mul(scale)
                .and_then(Moment::from_unix_milliseconds)
        };
        let as_time = |scale| unix(scale).map_or(amount(value, Kind::Count), Typed::Moment);
        match numbers {
            Numbers::Known(Quantity::MinorCurrency) => {
                let unit = Decimal::new(1, Currency::minor_digits(currency));
                amount(value * unit, Kind::Money(currency))
            }
            Numbers::Known(Quantity::Currency) => amount(value, Kind::Money(currency)),
            Numbers::NamedAsMoney if has_currency => amount(value, Kind::Money(currency)),
            Numbers::NamedAsMoney | Numbers::Unexplained => amount(value, Kind::Unknown),
            Numbers::Known(Quantity::Percent) => amount(value, Kind::Percent),
            Numbers::Known(Quantity::Fraction) => amount(
                value.saturating_mul(Decimal::ONE_HUNDRED).normalize(),
                Kind::Percent,
            ),
            Numbers::Known(Quantity::Identifier) => amount(value, Kind::Identifier),
            Numbers::Known(Quantity::UnixSeconds) => as_time(1_000),
            Numbers::Known(Quantity::UnixMilliseconds) => as_time(1),
            Numbers::NamedAsTime if is_plausible_time(value, 1) => as_time(1_000),
            Numbers::NamedAsTime if is_plausible_time(value, 1_000) => as_time(1),
            Numbers::Measure(unit) => amount(value, Kind::Measure(unit)),
            Numbers::NamedAsTime | Numbers::Known(Quantity::None) => {
                amount(value, self.plain_kind(value, field))
            }
        }
    }

    fn plain_kind(&self, value: Decimal, field: FieldId) -> Kind {
        let may_have_decimals = type_of(self.facts.fields[field].schema) == Some("number");
        if may_have_decimals || !value.is_integer() {
            Kind::Unknown
        } else {
            Kind::Count
        }
    }

    fn meaning(&mut self, field: FieldId) -> (Numbers, Option<Currency>) {
        if let Some(known) = self.meanings.get(&field) {
            return *known;
        }
        let fields = &self.facts.fields;
        let inherits_minor_units = || {
            let mut ancestors =
                std::iter::successors(fields[field].parent, |&it| fields[it].parent);
            let mut texts = [&self.definition.description]
                .into_iter()
                .chain(&self.definition.business_rules);
            ancestors.any(|it| fields[it].says_minor_units())
                || texts.any(|it| says_minor_units(it))
        };
        let meaning = (
            fields[field].numbers(inherits_minor_units),
            fields[field].own_currency(),
        );
        meaning.1.inspect(|&currency| self.note_currency(currency));
        self.meanings.insert(field, meaning);
        meaning
    }

    /// The currency in the nearest object that has one. Where that has several, it is the one that
    /// the schema names, or whose name shares a word: `to_currency` for `to_amount`.
    fn currency_beside(&self, field: FieldId) -> Option<Currency> {
        let nearest = self.currencies_in_scope.iter().rfind(|it| !it.is_empty())?;
        if nearest
            .iter()
            .all(|(_, currency)| *currency == nearest[0].1)
        {
            return Some(nearest[0].1);
        }
        let field = &self.facts.fields[field];
        let name = humanise(field.name);
        let is_its_own = |holder: &str| match annotations::currency(field.schema) {
            Some(declared) => declared == holder,
            None => words(&humanise(holder)).any(|word| words(&name).any(|it| it == word)),
        };
        nearest
            .iter()
            .find(|(holder, _)| is_its_own(holder))
            .map(|(_, currency)| *currency)
    }
}

/// The `sales` of `sales_by_year`, since the rest describes the keys.
fn measured(map_name: &str) -> &str {
    let in_camel_case = map_name
        .split_once("By")
        .filter(|(_, keys)| keys.starts_with(char::is_uppercase));
    let parts = map_name.split_once("_by_").or(map_name.split_once("_por_"));
    parts.or(in_camel_case).map_or(map_name, |(name, _)| name)
}

fn is_plausible_time(value: Decimal, per_second: i64) -> bool {
    value
        .to_i64()
        .is_some_and(|it| PLAUSIBLE_SECONDS.contains(&(it / per_second)))
}
