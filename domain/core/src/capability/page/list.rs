//! The list that a reply is about, and the objects around it.

use serde_json::{Map, Value};

use super::signs::{is_envelope_part, is_one_of, is_record};
use crate::document::member_pointer;
use crate::schema;

/// A list of one of these names is the main one, even beside longer facets or `included`.
const USUAL_NAMES: [&str; 11] = [
    "data", "items", "results", "records", "content", "value", "values", "rows", "hits", "nodes",
    "edges",
];
const IDENTIFIERS: [&str; 3] = ["id", "uuid", "number"];

pub(super) struct List<'a> {
    pub pointer: String,
    pub rows: &'a [Value],
    /// The objects that hold it, from the innermost.
    pub holders: Vec<&'a Map<String, Value>>,
    pub has_usual_name: bool,
}

impl<'a> List<'a> {
    /// The reply itself if it is a list, or else the likeliest declared list that no other list holds.
    pub fn main(declared: &Value, reply: &'a Value) -> Option<Self> {
        let members = match reply {
            Value::Array(rows) => {
                return Some(Self {
                    pointer: String::new(),
                    rows,
                    holders: Vec::new(),
                    has_usual_name: false,
                });
            }
            other => other.as_object()?,
        };
        let inside = |(name, member): (&'a String, &'a Value)| {
            let is_data = (member.is_array() || member.is_object()) && !is_envelope_part(name);
            let declared = is_data.then(|| schema::member(declared, name))??;
            let mut list = Self::main(declared, member)?;
            list.has_usual_name |= member.is_array() && is_one_of(name, &USUAL_NAMES);
            Some((name, list))
        };
        let lists = members.iter().filter_map(inside);
        let (name, mut list) = lists.max_by_key(|(_, it)| (it.has_usual_name, it.rows.len()))?;
        list.pointer.insert_str(0, &member_pointer("", name));
        list.holders.push(members);
        Some(list)
    }

    pub fn is_in_a_record(&self) -> bool {
        self.holders.iter().any(|it| is_record(it))
    }
}

/// Whether `total` is the sum of a column, or of a price times a quantity. It is then a cart's, and
/// does not count rows.
pub fn is_sum_of_rows(total: f64, rows: &[Value]) -> bool {
    const MAX_ROWS: usize = 200;
    const MAX_COLUMNS: usize = 12;

    let Some(Value::Object(first)) = rows.first().filter(|_| rows.len() <= MAX_ROWS) else {
        return false;
    };
    let column = |name| rows.iter().map(|row| row[name].as_f64()).collect();
    let names = first.keys().filter(|name| !is_one_of(name, &IDENTIFIERS));
    let columns: Vec<Vec<f64>> = names.filter_map(column).take(MAX_COLUMNS).collect();
    let is_total = |sum: f64| (sum - total).abs() < 0.005;
    columns.iter().enumerate().any(|(at, one)| {
        let times = |other: &Vec<f64>| one.iter().zip(other).map(|(a, b)| a * b).sum();
        is_total(one.iter().sum()) || columns[..at].iter().map(times).any(is_total)
    })
}
