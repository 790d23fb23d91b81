//! The few values of a validated result that later turns may refer to.

use std::collections::HashMap;

use forgium_answers::holds_free_text;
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
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rows: Option<Rows>,
}

/// Where a value stands in a list, so that a user can point at "the second one".
#[derive(Clone, Default, Serialize, Deserialize)]
#[cfg_attr(test, derive(Debug, PartialEq))]
#[serde(default)]
pub struct Rows {
    /// The field that holds the list; empty if the result is the list.
    pub list: String,
    pub length: usize,
    /// The rows that have the value, counted from 0. Only the first rows of a long list are noted.
    pub indexes: Vec<usize>,
}

/// One row of the outermost list.
#[derive(Clone, Copy)]
struct Row<'a> {
    list: &'a str,
    length: usize,
    index: usize,
}

struct Leaf<'a> {
    /// The parent and the field.
    place: (&'a str, &'a str),
    value: &'a str,
    row: Option<Row<'a>>,
}

/// In the result's order. Each field gets its first value in before any field gets a second.
pub fn references_in(result: &Value) -> Vec<Reference> {
    let mut leaves = Vec::new();
    collect(("", ""), None, result, &mut leaves);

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
        let Leaf { place, value, .. } = leaves[index];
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
        let Leaf { place, value, .. } = leaves[index];
        Reference {
            field: place.1.to_owned(),
            value: value.to_owned(),
            parent: place.0.to_owned(),
            has_rivals: places[&place].1,
            rows: rows_of(&leaves[index], &leaves),
        }
    };
    kept.into_iter().map(reference).collect()
}

fn rows_of(leaf: &Leaf, leaves: &[Leaf]) -> Option<Rows> {
    let Row { list, length, .. } = leaf.row?;
    // The value comes first: it seldom matches, while the place does in every row.
    let is_twin = |it: &&Leaf| it.value == leaf.value && it.place == leaf.place;
    let rows = leaves.iter().filter(is_twin).filter_map(|it| it.row);
    let noted = rows.filter(|it| it.list == list && it.index < MAX_REFERENCES);
    let mut indexes: Vec<_> = noted.map(|it| it.index).collect();
    indexes.dedup();
    Some(Rows {
        list: list.to_owned(),
        length,
        indexes,
    })
}

/// Every value of a result that is not free text, in order.
pub fn typed_values(result: &Value) -> impl Iterator<Item = Reference> {
    let mut leaves = Vec::new();
    collect(("", ""), None, result, &mut leaves);
    leaves.retain(|leaf| leaf.value.len() <= MAX_VALUE_BYTES);
    let references = leaves.into_iter().map(|leaf| Reference {
        field: leaf.place.1.to_owned(),
        value: leaf.value.to_owned(),
        ..Reference::default()
    });
    references.filter(|it| !holds_free_text(&it.field))
}

fn collect<'a>(
    place: (&'a str, &'a str),
    row: Option<Row<'a>>,
    value: &'a Value,
    leaves: &mut Vec<Leaf<'a>>,
) {
    let mut keep = |value| leaves.push(Leaf { place, value, row });
    match value {
        Value::String(text) if !text.trim().is_empty() => keep(text.as_str()),
        Value::Number(number) => keep(number.as_str()),
        Value::Array(items) => {
            let (list, length) = (place.1, items.len());
            for (index, item) in items.iter().enumerate() {
                collect(
                    place,
                    row.or(Some(Row {
                        list,
                        length,
                        index,
                    })),
                    item,
                    leaves,
                );
            }
        }
        Value::Object(members) => {
            for (name, member) in members {
                collect((place.1, name), row, member, leaves);
            }
        }
        _ => {}
    }
}
