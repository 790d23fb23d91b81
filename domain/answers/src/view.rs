//! What a model is shown of a result: its facts, formatted and bounded, or only its shape.

use std::collections::HashMap;

use forgium_core::schema;
use forgium_text::moment::Moment;
use forgium_text::{clipped, format};
use serde_json::{Map, Value, json};

use crate::facts::{Amount, FactId, Facts, Kind, Lookup, Role, Typed};
use crate::focus::{Focus, Weight};

/// About 1,500 tokens, which leaves a 4,096-token context room for the rest and for the answer.
pub const MAX_VIEW_BYTES: usize = 5_000;
/// The key under which a record says what it left out.
const LEFT_OUT: &str = "…";

#[derive(Clone, Copy)]
struct Limits {
    rows: usize,
    fields: usize,
    characters: usize,
}

const fn limits(rows: usize, fields: usize, characters: usize) -> Limits {
    Limits {
        rows,
        fields,
        characters,
    }
}

/// Tried in turn until the view fits. Long texts give way first, then the least telling fields, then rows.
const ATTEMPTS: [Limits; 9] = [
    limits(usize::MAX, usize::MAX, usize::MAX),
    limits(usize::MAX, 24, 600),
    limits(50, 10, 200),
    limits(30, 6, 100),
    limits(20, 6, 100),
    limits(10, 6, 100),
    limits(5, 6, 100),
    limits(2, 4, 60),
    limits(1, 1, 40),
];

/// The last result as JSON with the host's own keys, which a template needs, and values that are
/// ready to be copied. What does not fit is left out, and a note in its place says how much.
pub fn visible_view(lookups: &[Lookup], facts: &Facts, root: FactId, message: &str) -> String {
    let mut view = View {
        facts,
        focus: None,
        named_rows: HashMap::new(),
        limits: ATTEMPTS[0],
        bytes_left: 0,
    };
    for limits in ATTEMPTS {
        (view.limits, view.bytes_left) = (limits, MAX_VIEW_BYTES);
        if let Some(value) = view.value(root) {
            return value.to_string();
        }
        view.focus
            .get_or_insert_with(|| Focus::new(facts, lookups, message));
    }
    json!({LEFT_OUT: "the result is too large to show"}).to_string()
}

struct View<'a> {
    facts: &'a Facts<'a>,
    /// Needed only once something has to be left out.
    focus: Option<Focus<'a>>,
    /// By list. Finding them reads every row, so the attempts share the work.
    named_rows: HashMap<FactId, Vec<FactId>>,
    limits: Limits,
    bytes_left: usize,
}

impl View<'_> {
    /// `None` as soon as the view is too large.
    fn value(&mut self, id: FactId) -> Option<Value> {
        let (facts, locale) = (self.facts, &self.facts.reader.locale);
        let value = match facts[id].value {
            Typed::Record => match facts.pair(id) {
                Some((_, value)) => return self.value(value),
                None => return self.record(id),
            },
            Typed::List => return self.list(id),
            Typed::Absent | Typed::Flag(_) => facts[id].raw.clone(),
            Typed::Number(Amount {
                kind: Kind::Identifier | Kind::Count | Kind::Unknown,
                ..
            }) => facts[id].raw.clone(),
            Typed::Text(text) if text.len() <= self.limits.characters.min(self.bytes_left) => {
                facts[id].raw.clone()
            }
            Typed::Text(text) => {
                let head = &text[..text.floor_char_boundary(MAX_VIEW_BYTES + 1)];
                clipped(head.to_owned(), self.limits.characters).into()
            }
            // Models get weekdays wrong, so they are given.
            Typed::Moment(moment @ (Moment::Day(_) | Moment::Floating(_) | Moment::Instant(_))) => {
                format!(
                    "{}, {}",
                    format::weekday(locale, moment.date(locale)?),
                    facts.show(id)
                )
                .into()
            }
            _ => facts.show(id).into(),
        };
        self.spend(value.as_str().map_or(8, str::len) + 3)?;
        Some(value)
    }

    fn record(&mut self, id: FactId) -> Option<Value> {
        let is_member = |id: &FactId| self.facts.field_of(*id).role != Role::Key;
        let mut members: Vec<_> = self.facts.children(id).filter(is_member).collect();
        let left_out = members.len().saturating_sub(self.limits.fields);
        if let Some(focus) = self.focus.as_ref().filter(|_| left_out > 0) {
            let is_list = |id| self.facts[id].value == Typed::List && self.facts[id].row.is_none();
            let weight = |id| {
                if is_list(id) {
                    Weight::Name
                } else {
                    focus.weight(id)
                }
            };
            members.sort_by_cached_key(|&id| (self.facts[id].value == Typed::Absent, weight(id)));
            members.truncate(self.limits.fields);
            members.sort_unstable();
        }
        let mut shown = Map::new();
        for member in members {
            let name = self.facts.field_of(member).name;
            self.spend(name.len() + 3)?;
            shown.insert(name.to_owned(), self.value(member)?);
        }
        if left_out > 0 {
            let note = format!("{left_out} more fields left out");
            self.spend(note.len() + 8)?;
            shown.insert(LEFT_OUT.to_owned(), note.into());
        }
        self.spend(2)?;
        Some(shown.into())
    }

    fn list(&mut self, id: FactId) -> Option<Value> {
        let count = self.facts.children(id).count();
        let left_out = count.saturating_sub(self.limits.rows);
        let rows = self.rows_to_show(id, left_out);
        let mut shown = rows
            .iter()
            .map(|&row| self.value(row))
            .collect::<Option<Vec<_>>>()?;
        let note = match self.facts.part(id).map(|part| part.total) {
            Some(Some(total)) => Some(format!(
                "… these are only {} of {total} in all",
                shown.len()
            )),
            Some(None) => Some(format!(
                "… these are only {}, and there are more",
                shown.len()
            )),
            None if left_out > 0 => Some(format!(
                "… {left_out} more rows left out, of {count} in all"
            )),
            None => None,
        };
        self.spend(note.as_ref().map_or(0, String::len) + 5)?;
        shown.extend(note.map(Value::from));
        if !self.facts[id].raw.is_object() {
            return Some(shown.into());
        }
        let keys: Vec<_> = rows.iter().filter_map(|&row| self.facts[row].key).collect();
        self.spend(keys.iter().map(|key| key.len() + 3).sum())?;
        Some(keys.into_iter().chain([LEFT_OUT]).zip(shown).collect())
    }

    /// When some must be left out, those that the message names are kept first.
    fn rows_to_show(&mut self, list: FactId, left_out: usize) -> Vec<FactId> {
        let all = self.facts.children(list);
        let Some(focus) = self.focus.as_ref().filter(|_| left_out > 0) else {
            return all.take(self.limits.rows).collect();
        };
        let known = self.named_rows.entry(list);
        let named = known.or_insert_with(|| focus.named_rows(list));
        let others = all.filter(|row| named.binary_search(row).is_err());
        let by_priority = named.iter().copied().chain(others);
        let mut rows: Vec<_> = by_priority.take(self.limits.rows).collect();
        rows.sort_unstable();
        rows
    }

    fn spend(&mut self, bytes: usize) -> Option<()> {
        self.bytes_left = self.bytes_left.checked_sub(bytes)?;
        Some(())
    }
}

/// A result's keys, each with its type in place of a value. It is made from the schema alone, so
/// it cannot hold anything that the host returned.
pub fn shape_view(output_schema: &Value) -> String {
    let mut bytes_left = MAX_VIEW_BYTES;
    shape(output_schema, true, &mut bytes_left).to_string()
}

fn shape(described: &Value, is_required: bool, bytes_left: &mut usize) -> Value {
    const MAX_DESCRIPTION_CHARACTERS: usize = 120;

    if let Some(values) = schema::map_values(described) {
        return json!({"<each key>": shape(values, true, bytes_left)});
    }
    match schema::type_of(described) {
        Some("array") => json!([shape(&described["items"], true, bytes_left)]),
        Some("object") => {
            let mut members = Map::new();
            for (name, property) in schema::properties(described) {
                let Some(left) = bytes_left.checked_sub(name.len() + 4) else {
                    members.insert(LEFT_OUT.to_owned(), "more fields left out".into());
                    break;
                };
                *bytes_left = left;
                members.insert(
                    name.to_owned(),
                    shape(property, schema::is_required(described, name), bytes_left),
                );
            }
            members.into()
        }
        name => {
            let kind = described["format"].as_str().or(name).unwrap_or("any");
            let options = described
                .get("enum")
                .map(|options| format!("one of {options}").replace('"', "'"));
            let may_be_absent = !is_required || schema::allows_null(described);
            let notes = ["x-unit", "x-currency", "description"].map(|it| described[it].as_str());
            let notes = notes
                .into_iter()
                .flatten()
                .map(|it| clipped(it.to_owned(), MAX_DESCRIPTION_CHARACTERS));
            let parts = [options.unwrap_or_else(|| kind.to_owned())]
                .into_iter()
                .chain(may_be_absent.then(|| "optional".to_owned()));
            let text = format!("<{}>", parts.chain(notes).collect::<Vec<_>>().join("; "));
            *bytes_left = bytes_left.saturating_sub(text.len());
            text.into()
        }
    }
}

/// The fields whose values a template sees in another form than the model was shown, with that form.
pub fn raw_forms(facts: &Facts) -> Vec<String> {
    const MAX_NOTES: usize = 12;

    let mut noted = vec![false; facts.fields().count()];
    let mut notes = Vec::new();
    for (id, fact) in facts.all().filter(|(_, fact)| fact.is_scalar()) {
        if std::mem::replace(&mut noted[fact.field], true) || notes.len() == MAX_NOTES {
            continue;
        }
        let field = facts.field_of(id);
        match fact.value {
            Typed::Number(Amount {
                kind: Kind::Money(_),
                value,
            }) if fact.raw.to_string().trim_matches('"').parse() != Ok(value) => {
                notes.push(format!("{}: minor units", field.name));
            }
            Typed::Choice(_) => notes.extend(
                field
                    .schema
                    .get("enum")
                    .map(|it| clipped(format!("{}: {it}", field.name), 200)),
            ),
            _ => {}
        }
    }
    notes
}
