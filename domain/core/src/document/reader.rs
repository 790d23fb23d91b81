//! A cursor over a JSON value that records faults and carries on.
//!
//! Each reading method gives `None` once it has recorded a fault. Read every field first and
//! combine the results last, or the first fault hides the rest.

use std::cell::RefCell;
use std::fmt::Display;
use std::ops::RangeInclusive;
use std::rc::Rc;
use std::str::FromStr;

use serde_json::{Map, Value};
use strum::VariantNames;

use super::{Fault, Invalid, member_pointer, whole_number};

/// Many faults under one long key would otherwise make a report far larger than its document.
const MAX_REPORT_BYTES: usize = 1 << 20;

#[derive(Default)]
struct Report {
    invalid: Invalid,
    bytes: usize,
    /// This count includes the faults that did not fit in the report.
    found: usize,
}

/// The way from the root to a node. Nodes share it, and it is spelt out only for a fault.
enum Path<'a> {
    Root,
    Member(Rc<Path<'a>>, &'a str),
    Item(Rc<Path<'a>>, usize),
}

impl Path<'_> {
    fn pointer(&self) -> String {
        match self {
            Self::Root => String::new(),
            Self::Member(parent, name) => member_pointer(&parent.pointer(), name),
            Self::Item(parent, index) => format!("{}/{index}", parent.pointer()),
        }
    }
}

/// Runs `reader` over `document`, and succeeds only if it recorded no fault.
pub fn read<T>(document: &Value, reader: impl FnOnce(Node<'_>) -> Option<T>) -> Result<T, Invalid> {
    let report = RefCell::default();
    let outcome = reader(Node {
        value: document,
        path: Rc::new(Path::Root),
        report: &report,
    });
    let report: Report = report.into_inner();
    outcome.filter(|_| report.found == 0).ok_or(report.invalid)
}

#[derive(Clone)]
pub struct Node<'a> {
    pub value: &'a Value,
    path: Rc<Path<'a>>,
    report: &'a RefCell<Report>,
}

/// A node that is an object.
pub struct Fields<'a> {
    pub node: Node<'a>,
    members: &'a Map<String, Value>,
}

impl<'a> Node<'a> {
    pub fn fault(&self, message: impl Into<String>) {
        self.fault_below("", message);
    }

    /// Records a fault at `pointer`, taken from this node down.
    pub fn fault_below(&self, pointer: &str, message: impl Into<String>) {
        let mut report = self.report.borrow_mut();
        report.found += 1;
        if report.bytes < MAX_REPORT_BYTES {
            let fault = Fault::new(self.path.pointer() + pointer, message);
            report.bytes += fault.pointer.len() + fault.message.len();
            report.invalid.faults.push(fault);
        }
    }

    pub fn too_large(&self, message: impl Into<String>) {
        self.fault(message);
        self.report.borrow_mut().invalid.too_large = true;
    }

    /// Passes `found` on, recording a fault if it is `None`.
    pub fn or_fault<T>(&self, found: Option<T>, message: impl Display) -> Option<T> {
        if found.is_none() {
            self.fault(message.to_string());
        }
        found
    }

    /// Runs `check`, and says whether it recorded nothing.
    pub fn passes(&self, check: impl FnOnce(&Self)) -> bool {
        let count = || self.report.borrow().found;
        let before = count();
        check(self);
        count() == before
    }

    /// An object with any members.
    pub fn object(&self) -> Option<Fields<'a>> {
        let members = self.or_fault(self.value.as_object(), "must be an object")?;
        let node = self.clone();
        Some(Fields { node, members })
    }

    /// An object with no members but the `known` ones.
    pub fn closed_object(&self, known: &[&str]) -> Option<Fields<'a>> {
        let fields = self.object()?;
        for (name, member) in fields.unknown(known) {
            member.fault(match nearest(name, known) {
                Some(meant) => format!("is not a known field; did you mean \"{meant}\"?"),
                None => format!("is not a known field; the fields are {}", known.join(", ")),
            });
        }
        Some(fields)
    }

    /// An object whose unknown members are ignored, unless they look like a misspelt `known` one.
    pub fn open_object(&self, known: &[&str]) -> Option<Fields<'a>> {
        let fields = self.object()?;
        for (name, member) in fields.unknown(known) {
            let absent = |meant: &&str| !fields.members.contains_key(*meant);
            if let Some(meant) = nearest(name, known).filter(absent) {
                member.fault(format!("is not a known field; did you mean \"{meant}\"?"));
            }
        }
        Some(fields)
    }

    pub fn list(&self, size: RangeInclusive<usize>) -> Option<Vec<Node<'a>>> {
        let items = self.or_fault(self.value.as_array(), "must be an array")?;
        if !size.contains(&items.len()) {
            self.fault(format!("must have {} items", describe(&size)));
            return None;
        }
        let child = |(index, item)| self.at(Path::Item(Rc::clone(&self.path), index), item);
        Some(items.iter().enumerate().map(child).collect())
    }

    /// A list of which every item is read, even after one has failed.
    pub fn list_of<T>(
        &self,
        size: RangeInclusive<usize>,
        read_item: impl FnMut(Node<'a>) -> Option<T>,
    ) -> Option<Vec<T>> {
        let items: Vec<_> = self.list(size)?.into_iter().map(read_item).collect();
        items.into_iter().collect()
    }

    pub fn string(&self) -> Option<&'a str> {
        self.or_fault(self.value.as_str(), "must be a string")
    }

    /// A string that is not blank, holds no NUL, and has at most `max_characters`.
    pub fn text(&self, max_characters: usize) -> Option<&'a str> {
        let text = self.string()?;
        if text.trim().is_empty() {
            self.fault("must not be empty");
        } else if text.chars().count() > max_characters {
            self.fault(format!("must have at most {max_characters} characters"));
        } else if text.contains('\0') {
            self.fault("must not hold a NUL character");
        } else {
            return Some(text);
        }
        None
    }

    pub fn integer(&self, range: RangeInclusive<u64>) -> Option<u64> {
        let number = whole_number(self.value).filter(|number| range.contains(number));
        let (least, most) = range.into_inner();
        self.or_fault(
            number,
            format_args!("must be a whole number from {least} to {most}"),
        )
    }

    pub fn boolean(&self) -> Option<bool> {
        self.or_fault(self.value.as_bool(), "must be true or false")
    }

    /// One of the names of an enum.
    pub fn choice<T: FromStr + VariantNames>(&self) -> Option<T> {
        let chosen = self.value.as_str().and_then(|name| name.parse().ok());
        if chosen.is_none() {
            self.fault(format!("must be \"{}\"", T::VARIANTS.join("\" or \"")));
        }
        chosen
    }

    /// A string in the form that `T` parses.
    pub fn parsed<T: FromStr<Err: Display>>(&self) -> Option<T> {
        let parsed = self.string()?.parse();
        parsed
            .inspect_err(|error| self.fault(format!("is malformed: {error}")))
            .ok()
    }

    /// The items of an array, or the members of an object.
    pub fn children(&self) -> Vec<Node<'a>> {
        match self.value {
            Value::Array(_) => self.list(0..=usize::MAX).unwrap_or_default(),
            Value::Object(members) => members
                .iter()
                .map(|(name, member)| self.child(name, member))
                .collect(),
            _ => Vec::new(),
        }
    }

    fn child(&self, name: &'a str, value: &'a Value) -> Self {
        self.at(Path::Member(Rc::clone(&self.path), name), value)
    }

    fn at(&self, path: Path<'a>, value: &'a Value) -> Self {
        Self {
            value,
            path: Rc::new(path),
            report: self.report,
        }
    }
}

impl<'a> Fields<'a> {
    /// A `null` counts as left out.
    pub fn optional(&self, name: &str) -> Option<Node<'a>> {
        let (name, value) = self.members.get_key_value(name)?;
        (!value.is_null()).then(|| self.node.child(name, value))
    }

    pub fn required(&self, name: &str) -> Option<Node<'a>> {
        let member = self.optional(name);
        if member.is_none() {
            self.missing(name, "is required");
        }
        member
    }

    /// Records a fault where the member `name` should have been.
    pub fn missing(&self, name: &str, message: impl Into<String>) {
        self.node.fault_below(&member_pointer("", name), message);
    }

    pub fn members(&self) -> impl Iterator<Item = (&'a str, Node<'a>)> {
        let entry = |(name, value): (&'a String, _)| (name.as_str(), self.node.child(name, value));
        self.members.iter().map(entry)
    }

    fn unknown(&self, known: &[&str]) -> impl Iterator<Item = (&'a str, Node<'a>)> {
        self.members
            .iter()
            .filter(|(name, _)| !known.contains(&name.as_str()))
            .map(|(name, value)| (name.as_str(), self.node.child(name, value)))
    }
}

/// The name among `known` that `written` is most likely a slip for.
pub fn nearest<'k>(written: &str, known: &[&'k str]) -> Option<&'k str> {
    const MIN_SIMILARITY: f64 = 0.85;
    const MAX_WORTH_COMPARING: usize = 100;

    if written.len() > MAX_WORTH_COMPARING {
        return None;
    }
    let written = written.to_lowercase();
    known
        .iter()
        .map(|name| (*name, strsim::jaro_winkler(&written, &name.to_lowercase())))
        .filter(|(_, similarity)| *similarity >= MIN_SIMILARITY)
        .max_by(|a, b| a.1.total_cmp(&b.1))
        .map(|(name, _)| name)
}

fn describe(size: &RangeInclusive<usize>) -> String {
    match (*size.start(), *size.end()) {
        (0, most) => format!("at most {most}"),
        (least, usize::MAX) => format!("{least} or more"),
        (least, most) => format!("{least} to {most}"),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn many_faults_under_a_long_key_make_a_bounded_report() {
        let document = json!({"k".repeat(30_000): vec![0; 15_000]});
        let read = read(&document, |root| {
            root.children()[0].list_of(0..=usize::MAX, |item| item.boolean())
        });
        let faults = read.unwrap_err().faults;
        assert!(faults[1].pointer.ends_with("k/1") && faults.len() < 40);
    }
}
