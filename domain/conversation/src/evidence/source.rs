//! One body of trusted text, and the indexes over it.

use std::cell::OnceCell;
use std::collections::HashSet;

use forgium_core::schema;
use forgium_text::tokens::{address_key, host, tokens};
use forgium_text::{fold, humanise, words};
use serde_json::Value;

use super::figures::{Figures, set_apart};
use super::full_names::FullNames;
use super::moments::Moments;
use super::phrases::Phrases;

/// What a source says.
#[derive(Default)]
pub struct Corpus {
    /// The texts, each on a line of its own.
    text: String,
    /// Numbers are kept apart, because a JSON `1.234` has one reading and the same text has two.
    json_numbers: Vec<String>,
}

impl Corpus {
    pub fn add(&mut self, text: &str) {
        self.text.push_str(&set_apart(text));
        self.text.push('\n');
    }

    /// Every string and number, at any depth.
    pub fn add_values(&mut self, value: &Value) {
        match value {
            Value::String(text) => self.add(text),
            Value::Number(number) => self.json_numbers.push(number.as_str().to_owned()),
            Value::Array(items) => items.iter().for_each(|item| self.add_values(item)),
            Value::Object(members) => members.values().for_each(|it| self.add_values(it)),
            Value::Null | Value::Bool(_) => {}
        }
    }

    /// The descriptions and values that a schema declares, at any depth.
    pub fn add_schema(&mut self, schema: &Value) {
        for keyword in ["title", "description", "default", "enum", "const"] {
            self.add_values(&schema[keyword]);
        }
        subschemas(schema).for_each(|inner| self.add_schema(inner));
    }

    pub fn add_field_names(&mut self, schema: &Value) {
        for (name, _) in schema::properties(schema) {
            self.add(name);
            self.add(&humanise(name));
        }
        subschemas(schema).for_each(|inner| self.add_field_names(inner));
    }
}

fn subschemas(schema: &Value) -> impl Iterator<Item = &Value> {
    schema::properties(schema)
        .map(|(_, property)| property)
        .chain(schema.get("items"))
        .chain(schema::alternatives(schema))
}

pub struct Source<'a> {
    gather: Box<dyn Fn(&mut Corpus) + Send + 'a>,
    indexes: OnceCell<Box<Indexes>>,
}

#[derive(Default)]
struct Indexes {
    corpus: Corpus,
    phrases: OnceCell<Phrases>,
    words: OnceCell<HashSet<String>>,
    addresses: OnceCell<HashSet<String>>,
    figures: OnceCell<Figures>,
    moments: OnceCell<Moments>,
    full_names: OnceCell<FullNames>,
}

impl<'a> Source<'a> {
    /// `gather` runs only if the source is needed.
    pub fn new(gather: impl Fn(&mut Corpus) + Send + 'a) -> Self {
        Self {
            gather: Box::new(gather),
            indexes: OnceCell::new(),
        }
    }

    fn indexes(&self) -> &Indexes {
        self.indexes.get_or_init(|| {
            let mut indexes = Box::<Indexes>::default();
            (self.gather)(&mut indexes.corpus);
            indexes
        })
    }

    pub(super) fn text(&self) -> &str {
        &self.indexes().corpus.text
    }

    pub(super) fn phrases(&self) -> &Phrases {
        let build = || Phrases::of(self.text());
        self.indexes().phrases.get_or_init(build)
    }

    /// Every word of the source, folded.
    pub(super) fn words(&self) -> &HashSet<String> {
        let build = || words(self.text()).map(fold).collect();
        self.indexes().words.get_or_init(build)
    }

    /// Each address by its key, and its host after an `@`.
    pub(super) fn addresses(&self) -> &HashSet<String> {
        self.indexes().addresses.get_or_init(|| {
            let found = tokens(self.text()).filter(|token| token.is_address);
            let keys = found.map(|token| address_key(token.text));
            keys.flat_map(|key| [["@", host(&key)].concat(), key])
                .collect()
        })
    }

    pub(super) fn figures(&self) -> &Figures {
        let build = || Figures::of(self.text(), &self.indexes().corpus.json_numbers);
        self.indexes().figures.get_or_init(build)
    }

    pub(super) fn moments(&self) -> &Moments {
        let build = || Moments::of(self.text());
        self.indexes().moments.get_or_init(build)
    }

    pub(super) fn full_names(&self) -> &FullNames {
        let build = || FullNames::of(self.text());
        self.indexes().full_names.get_or_init(build)
    }
}
