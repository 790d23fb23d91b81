//! The few values of a validated result that later turns may refer to.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};
use serde_json::Value;

const MAX_REFERENCES: usize = 32;
/// A longer value is prose, not a reference. It is left out rather than cut.
const MAX_VALUE_BYTES: usize = 256;
const MAX_TOTAL_BYTES: usize = 2048;

#[derive(Clone, Default, Serialize, Deserialize)]
#[cfg_attr(test, derive(Debug, PartialEq))]
#[serde(default)]
pub struct Reference {
    pub field: String,
    /// A string, or a number's digits as the host wrote them.
    pub value: String,
    /// The field that holds this one; empty at the top of the result.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub parent: String,
    /// The result had other values for this field, whether or not they were remembered.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub has_rivals: bool,
}

struct Leaf<'a> {
    /// The parent and the field.
    place: (&'a str, &'a str),
    value: &'a str,
}

/// In the result's order. Each field gets its first value in before any field gets a second.
pub fn references_in(result: &Value) -> Vec<Reference> {
    let mut leaves = Vec::new();
    collect(("", ""), result, &mut leaves);

    // For each place, its first leaf and whether another differs from it.
    let mut places: HashMap<_, (usize, bool)> = HashMap::new();
    for (index, leaf) in leaves.iter().enumerate() {
        let (first, has_rivals) = places.entry(leaf.place).or_insert((index, false));
        *has_rivals |= leaves[*first].value != leaf.value;
    }
    let mut firsts: Vec<usize> = places.values().map(|(first, _)| *first).collect();
    firsts.sort_unstable();

    let mut kept: Vec<usize> = Vec::new();
    let mut room = MAX_TOTAL_BYTES;
    for index in firsts.into_iter().chain(0..leaves.len()) {
        let Leaf { place, value } = leaves[index];
        let size = place.0.len() + place.1.len() + value.len();
        let is_new = || {
            kept.iter()
                .all(|&it| (leaves[it].value, leaves[it].place) != (value, place))
        };
        let fits = kept.len() < MAX_REFERENCES && value.len() <= MAX_VALUE_BYTES && size <= room;
        if fits && is_new() {
            kept.push(index);
            room -= size;
        }
    }
    kept.sort_unstable();
    let reference = |index: usize| {
        let Leaf { place, value } = leaves[index];
        Reference {
            field: place.1.to_owned(),
            value: value.to_owned(),
            parent: place.0.to_owned(),
            has_rivals: places[&place].1,
        }
    };
    kept.into_iter().map(reference).collect()
}

fn collect<'a>(place: (&'a str, &'a str), value: &'a Value, leaves: &mut Vec<Leaf<'a>>) {
    let mut keep = |value| leaves.push(Leaf { place, value });
    match value {
        Value::String(text) if !text.trim().is_empty() => keep(text.as_str()),
        Value::Number(number) => keep(number.as_str()),
        Value::Array(items) => items.iter().for_each(|item| collect(place, item, leaves)),
        Value::Object(members) => {
            for (name, member) in members {
                collect((place.1, name), member, leaves);
            }
        }
        _ => {}
    }
}
