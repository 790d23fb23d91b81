//! What a document says about one field, and about all the fields of a schema.

use serde_json::{Map, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Finding<T> {
    Found(T),
    /// The document shows the value, but it can be read in two ways. Only the user can say which.
    Ambiguous,
    Absent,
}

impl<T> Finding<T> {
    pub fn map<U>(self, change: impl FnOnce(T) -> U) -> Finding<U> {
        self.and_then(|value| Finding::Found(change(value)))
    }

    pub fn and_then<U>(self, next: impl FnOnce(T) -> Finding<U>) -> Finding<U> {
        match self {
            Self::Found(value) => next(value),
            Self::Ambiguous => Finding::Ambiguous,
            Self::Absent => Finding::Absent,
        }
    }
}

impl<T> From<Option<T>> for Finding<T> {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Absent, Self::Found)
    }
}

/// The fields that were read from an image.
#[derive(Default)]
pub struct Extraction {
    pub values: Map<String, Value>,
    /// The paths of the fields that the user must be asked for, even if they are optional.
    pub ambiguous: Vec<Vec<String>>,
}

impl Extraction {
    pub(super) fn add(&mut self, name: &str, finding: Finding<Value>) {
        match finding {
            Finding::Found(value) => _ = self.values.insert(name.to_owned(), value),
            Finding::Ambiguous => self.ambiguous.push(vec![name.to_owned()]),
            Finding::Absent => {}
        }
    }

    pub(super) fn add_nested(&mut self, name: &str, inner: Self) {
        if !inner.values.is_empty() {
            self.values.insert(name.to_owned(), inner.values.into());
        }
        let under_name = |path| [vec![name.to_owned()], path].concat();
        let paths = inner.ambiguous.into_iter().map(under_name);
        self.ambiguous.extend(paths);
    }
}

impl From<Map<String, Value>> for Extraction {
    fn from(values: Map<String, Value>) -> Self {
        let ambiguous = Vec::new();
        Self { values, ambiguous }
    }
}
