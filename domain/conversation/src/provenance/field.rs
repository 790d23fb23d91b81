//! One value of a call, and the little that its schema lets a model choose.
//!
//! A name earns leeway only if all of it says so: `page_size` is paging, and `daily_limit` is not.

use std::sync::LazyLock;

use forgium_core::document::is_same_value;
use forgium_core::schema::{self, annotations, leeway};
use forgium_text::{FieldLabel, Lexicon, humanise, pattern, words};
use regex::Regex;
use serde_json::{Map, Value};

use super::source::Source;
use crate::arguments::{self, Path};

static SEARCH: Lexicon = Lexicon::new(
    "q query search busqueda buscar consulta keyword term termino text texto question pregunta \
     topic tema palabra",
);
static BESIDE_SEARCH: Lexicon = Lexicon::new("string phrase full free libre clave de");
static IDENTIFIER: Lexicon = Lexicon::new("id identifier code codigo no nro ref dni");
static CURRENCY: Lexicon = Lexicon::new("currency ccy moneda divisa");
static STANDARD: Lexicon = Lexicon::new("country pais language lang idioma locale");

/// What follows these, to the end of its sentence, shows a form and is nobody's value.
static EXAMPLES: LazyLock<Regex> = LazyLock::new(|| {
    let cue = r"e\.? ?g|ej|ejemplos?|examples?|such as|like|formato?";
    pattern(&format!(r"(?i)\b(?:{cue})\b\.?(?:[^.;]|\.\S)*"))
});

pub struct Field<'a> {
    /// It stops at a list, whose items are kept or refused together.
    pub path: Path,
    pub name: &'a str,
    pub schema: &'a Value,
    /// A scalar.
    pub value: &'a Value,
    /// The schema of the object that holds it.
    parent: &'a Value,
    /// This property, or one that holds it, says `x-model-chooses`.
    is_granted: bool,
    is_in_list: bool,
}

impl<'a> Field<'a> {
    /// Every scalar of the arguments, at any depth.
    pub fn all(input: &'a Value, arguments: &'a Map<String, Value>) -> Vec<Self> {
        let top = Self {
            path: Path::new(),
            name: "",
            schema: input,
            value: &Value::Null,
            parent: &Value::Null,
            is_granted: false,
            is_in_list: false,
        };
        let mut all = Vec::new();
        for (name, value) in arguments {
            top.member(name, value).flatten_into(&mut all);
        }
        all
    }

    fn member(&self, name: &'a str, value: &'a Value) -> Self {
        let mut member = self.inner(&self.schema["properties"][name], value);
        (member.name, member.parent) = (name, self.schema);
        if !self.is_in_list {
            member.path.push(name.to_owned());
        }
        member
    }

    fn inner(&self, schema: &'a Value, value: &'a Value) -> Self {
        Self {
            path: self.path.clone(),
            schema,
            value,
            is_granted: self.is_granted || annotations::model_chooses(schema),
            is_in_list: self.is_in_list || self.value.is_array(),
            ..*self
        }
    }

    fn flatten_into(self, all: &mut Vec<Self>) {
        match self.value {
            Value::Object(members) => {
                for (name, member) in members {
                    self.member(name, member).flatten_into(all);
                }
            }
            Value::Array(items) => {
                for item in items {
                    self.inner(&self.schema["items"], item).flatten_into(all);
                }
            }
            _ => all.push(self),
        }
    }

    pub fn label(&self) -> FieldLabel<'a> {
        FieldLabel::of(self.name, self.schema)
    }

    pub fn description(&self) -> &'a str {
        self.schema["description"].as_str().unwrap_or_default()
    }

    /// The description without its examples. It may list choices or give a default.
    pub fn described(&self) -> Source {
        Source::of([&*EXAMPLES.replace_all(self.description(), " ")])
    }

    /// The name and the schema of each other property of the same object.
    pub fn siblings(&self) -> impl Iterator<Item = (&'a str, &'a Value)> {
        let own = self.name;
        schema::properties(self.parent).filter(move |(name, _)| *name != own)
    }

    /// Whether the field's name says that it picks out one entity.
    pub fn is_identifier(&self) -> bool {
        self.label().is_named_with(&IDENTIFIER)
    }

    pub fn options(&self) -> &'a [Value] {
        self.schema["enum"].as_array().map_or(&[], Vec::as_slice)
    }

    /// Whether the schema itself offers the value.
    pub fn is_offered(&self) -> bool {
        offers(self.schema, self.value)
    }

    pub fn is_granted(&self) -> bool {
        self.is_granted
    }

    pub fn is_the_models_to_choose(&self) -> bool {
        self.is_granted || leeway::is_paging(self.name, self.schema, self.value)
    }

    /// Whether the field takes words to search by, which a model may rephrase or translate.
    pub fn is_search_text(&self) -> bool {
        let name = humanise(self.name);
        words(&name).any(|word| SEARCH.has(word))
            && words(&name).all(|word| SEARCH.has(word) || BESIDE_SEARCH.has(word))
    }

    pub fn is_currency(&self) -> bool {
        self.label().is_named_with(&CURRENCY) || self.description().contains("4217")
    }

    /// Whether the field takes a code from a standard list, which is as closed as an `enum`.
    pub fn takes_standard_code(&self) -> bool {
        self.is_currency() || self.label().is_named_with(&STANDARD)
    }

    /// Whether other arguments have this value in this field.
    pub fn is_among(&self, arguments: &Map<String, Value>) -> bool {
        match arguments::get(arguments, &self.path) {
            Some(Value::Array(items)) => items.iter().any(|it| is_same_value(it, self.value)),
            other => other.is_some_and(|it| is_same_value(it, self.value)),
        }
    }
}

fn offers(schema: &Value, value: &Value) -> bool {
    let listed = schema["enum"].as_array().into_iter().flatten();
    let mut offered = listed
        .chain(schema.get("const"))
        .chain(schema.get("default"));
    offered.any(|it| is_same_value(it, value))
        || schema::alternatives(schema).any(|branch| offers(branch, value))
}
