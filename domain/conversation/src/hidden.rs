//! Keeps the results of a `"result_visibility": "hidden"` capability from every model.
//!
//! A later turn's model is shown a placeholder for each reference, and code puts the value back into
//! the call. A call that carries such a value is hidden in turn, since its result may repeat it.

use std::collections::HashSet;

use forgium_core::capability::{Capability, ResultVisibility};
use forgium_core::document::{any_scalar, scalar_text};
use forgium_core::schema;
use forgium_text::tokens::tokens;
use serde_json::{Map, Value};

use crate::{Memory, Reference, Run, Selection, Turn};

const IN_THIS_TURN: &str = "ref:now:";
const UNNAMED: &str = "value";

/// What a model is shown in place of a reference, by its exchange and its place there.
pub fn placeholder(exchange: usize, reference: usize) -> String {
    format!("ref:{exchange}:{reference}")
}

/// The same for a value that this turn has looked up, by its place among those.
pub fn placeholder_in_turn(value: usize) -> String {
    format!("{IN_THIS_TURN}{value}")
}

/// Whether an earlier turn's reply and references must be kept from models. A capability that has
/// been hidden since then counts too.
pub fn is_hidden_memory(turn: &Turn, memory: &Memory) -> bool {
    let is_hidden_now = |name: &String| {
        turn.catalog
            .find_any(name)
            .is_some_and(|it| is_hidden_capability(it))
    };
    memory.is_hidden || memory.capability.as_ref().is_some_and(is_hidden_now)
}

pub fn is_hidden_run(turn: &Turn, run: &Run) -> bool {
    run.selections()
        .any(|selection| is_hidden_call(turn, selection))
}

fn is_hidden_call(turn: &Turn, selection: &Selection) -> bool {
    let is_hidden_value = |value: &Value| {
        let is_unsaid = |text: &String| !tokens(turn.message).any(|it| it.text == text);
        let text = scalar_text(value)
            .filter(|_| !value.is_boolean())
            .filter(is_unsaid);
        text.is_some_and(|text| hidden_references(turn).any(|(_, it)| it.value == text))
    };
    let continues_hidden_call = turn.conversation.gathered(&selection.capability).is_some()
        && turn
            .conversation
            .last()
            .is_some_and(|memory| memory.is_hidden);
    is_hidden_capability(&selection.capability)
        || continues_hidden_call
        || any_scalar(&selection.arguments, &mut { is_hidden_value })
}

fn is_hidden_capability(capability: &Capability) -> bool {
    capability.definition.result_visibility == ResultVisibility::Hidden
}

/// A model is shown the field of each hidden reference, but the key of a map is part of the result.
/// So the references of a hidden run keep only the names that their schema declares.
pub(crate) fn without_keys(
    turn: &Turn,
    run: &Run,
    capability: &Capability,
    mut references: Vec<Reference>,
) -> Vec<Reference> {
    if is_hidden_run(turn, run) {
        let declared = schema::declared_names(&capability.definition.output_schema);
        let is_a_key = |it: &&mut Reference| !declared.contains(it.field.as_str());
        for reference in references.iter_mut().filter(is_a_key) {
            reference.field = UNNAMED.to_owned();
        }
    }
    references
}

/// Puts this turn's values in place of their placeholders, and gives those that were named.
pub(crate) fn resolve_in_turn(
    looked_up: &[Reference],
    input_schema: &Value,
    arguments: &mut Map<String, Value>,
) -> Vec<Reference> {
    let mut named = Vec::new();
    let mut find = |text: &str| {
        let place: usize = text.strip_prefix(IN_THIS_TURN)?.parse().ok()?;
        looked_up.get(place).inspect(|&it| named.push(it.clone()))
    };
    resolve_members(&mut find, input_schema, arguments);
    named
}

/// Puts the hidden values of earlier turns in place of their placeholders, and gives those that were
/// not named. A model can only have guessed one of these, and to let it pass would confirm the guess.
pub(crate) fn resolve_earlier<'a>(
    turn: &'a Turn,
    input_schema: &Value,
    arguments: &mut Map<String, Value>,
) -> HashSet<&'a str> {
    let mut unnamed: HashSet<&str> = hidden_references(turn).map(|(_, it)| &*it.value).collect();
    let mut find = |text: &str| {
        let (_, reference) = hidden_references(turn)
            .find(|((exchange, at), _)| placeholder(*exchange, *at) == text)?;
        unnamed.remove(&*reference.value);
        Some(reference)
    };
    resolve_members(&mut find, input_schema, arguments);
    unnamed
}

fn resolve_members<'a>(
    find: &mut impl FnMut(&str) -> Option<&'a Reference>,
    described: &Value,
    members: &mut Map<String, Value>,
) {
    for (name, member) in members {
        resolve(find, &described["properties"][name], member);
    }
}

fn resolve<'a>(
    find: &mut impl FnMut(&str) -> Option<&'a Reference>,
    described: &Value,
    value: &mut Value,
) {
    match value {
        Value::Object(members) => resolve_members(find, described, members),
        Value::Array(items) => {
            for item in items {
                resolve(find, &described["items"], item);
            }
        }
        Value::String(text) if text.starts_with("ref:") => {
            let Some(found) = find(text) else {
                return;
            };
            let is_numeric = matches!(schema::type_of(described), Some("integer" | "number"));
            let number = found.value.parse().ok().filter(|_| is_numeric);
            *value = number.map_or_else(|| found.value.clone().into(), Value::Number);
        }
        _ => {}
    }
}

fn hidden_references<'a>(turn: &'a Turn) -> impl Iterator<Item = ((usize, usize), &'a Reference)> {
    let memories = turn
        .conversation
        .0
        .iter()
        .map(|exchange| &exchange.memory)
        .enumerate();
    memories
        .filter(|(_, memory)| is_hidden_memory(turn, memory))
        .flat_map(|(exchange, memory)| {
            memory
                .references
                .iter()
                .enumerate()
                .map(move |(at, reference)| ((exchange, at), reference))
        })
}
