//! One level of a source schema, with `$ref`, `allOf`, `oneOf` and `anyOf` folded in.
//!
//! A shape borrows from the document and expands nothing below it, so cycles cost nothing here.

use std::collections::{HashMap, HashSet};
use std::ptr;

use serde_json::Value;

use super::source::{Document, items, members};

const MAX_PARTS: usize = 500;
const MAX_EXAMPLE_ITEMS: usize = 20;

/// Something that says what a value looks like.
#[derive(Clone, Copy)]
pub enum Source<'a> {
    /// `is_binding` is false under one of several alternatives, whose rules may not apply.
    Schema {
        schema: &'a Value,
        is_binding: bool,
    },
    Example(&'a Value),
}

impl<'a> Source<'a> {
    pub fn schema(schema: &'a Value) -> Self {
        Self::Schema {
            schema,
            is_binding: true,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::EnumString, strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum Kind {
    String,
    Number,
    Integer,
    Boolean,
    Object,
    Array,
}

impl Kind {
    pub fn of(value: &Value) -> Option<Self> {
        match value {
            Value::Null => None,
            Value::Bool(_) => Some(Self::Boolean),
            Value::Number(_) => Some(Self::Number),
            Value::String(_) => Some(Self::String),
            Value::Array(_) => Some(Self::Array),
            Value::Object(_) => Some(Self::Object),
        }
    }

    pub fn is_scalar(self) -> bool {
        !matches!(self, Self::Object | Self::Array)
    }
}

#[derive(Default)]
pub struct Shape<'a> {
    /// Each schema that describes the value, outermost first, and whether it is binding.
    parts: Vec<(&'a Value, bool)>,
    examples: Vec<&'a Value>,
    /// Every type that the value may have.
    pub kinds: Vec<Kind>,
    pub is_nullable: bool,
    /// Why a part could not be read.
    pub problem: Option<&'static str>,
}

impl<'a> Shape<'a> {
    pub fn of(document: &'a Document, sources: &[Source<'a>]) -> Self {
        let mut shape = Self::default();
        let mut pending: Vec<_> = sources.iter().rev().copied().collect();
        let mut seen = HashSet::new();
        while let Some(source) = pending.pop() {
            match source {
                _ if seen.len() + pending.len() > MAX_PARTS => {
                    shape.problem = Some("combines too many schemas");
                    break;
                }
                Source::Example(example) => shape.add_example(example),
                Source::Schema { schema, is_binding } if seen.insert(ptr::from_ref(schema)) => {
                    let inner = shape.add_schema(document, schema, is_binding);
                    pending.extend(inner.into_iter().rev());
                }
                Source::Schema { .. } => {}
            }
        }
        if shape.kinds.contains(&Kind::Number) {
            shape.kinds.retain(|kind| *kind != Kind::Integer);
        }
        shape
    }

    /// Lets an example stand in for a schema that says nothing, and says whether it did.
    pub fn fall_back_on(&mut self, example: Option<&'a Value>) -> bool {
        // The keys of a map are data: an example's would hide all the others.
        let is_vague = matches!(self.kinds[..], [] | [Kind::Object])
            && self.properties(1).is_empty()
            && self.value_sources().is_empty();
        let listed = self.rule("examples").and_then(|examples| examples.get(0));
        let Some(example) = example
            .or(self.rule("example"))
            .or(listed)
            .filter(|_| is_vague)
        else {
            return false;
        };
        self.kinds.clear();
        self.add_example(example);
        true
    }

    /// The outermost rule under `keyword` that always applies.
    pub fn rule(&self, keyword: &str) -> Option<&'a Value> {
        self.binding().find_map(|part| part.get(keyword))
    }

    /// Whether some part, binding or not, has such a rule.
    pub fn any_rule(&self, keyword: &str, test: impl Fn(&Value) -> bool) -> bool {
        let mut rules = self.parts.iter().filter_map(|(part, _)| part.get(keyword));
        rules.any(test)
    }

    /// The only values allowed, or none if any is.
    pub fn choices(&self) -> impl Iterator<Item = &'a Value> {
        let listed = |part: &'a Value| items(&part["enum"]).chain(part.get("const"));
        let is_listed = |part: &&'a Value| listed(part).next().is_some();
        let is_open = |part: &&'a Value| !is_listed(part) && !kinds_of(part).is_empty();
        let branches = self.parts.iter().filter(|(_, is_binding)| !is_binding);
        let branches = branches.map(|(part, _)| *part);
        let lists: Vec<_> = match self.binding().find(is_listed) {
            Some(part) => vec![part],
            None if branches.clone().any(|part| is_open(&part)) => Vec::new(),
            None => branches.collect(),
        };
        lists.into_iter().flat_map(listed)
    }

    pub fn required(&self) -> HashSet<&'a str> {
        let lists = self.binding().flat_map(|part| items(&part["required"]));
        lists.filter_map(Value::as_str).collect()
    }

    /// The first `limit` properties of all its parts, each with everything that describes it.
    pub fn properties(&self, limit: usize) -> Vec<(&'a str, Vec<Source<'a>>)> {
        let declared = self.parts.iter().flat_map(|&(part, is_binding)| {
            let properties = members(&part["properties"]).take(limit);
            properties.map(move |(name, schema)| (name, Source::Schema { schema, is_binding }))
        });
        let shown = self.examples.iter().flat_map(|example| {
            let properties = members(example).take(limit);
            properties.map(|(name, value)| (name, Source::Example(value)))
        });
        let mut places = HashMap::new();
        let mut properties: Vec<(_, Vec<_>)> = Vec::new();
        for (name, source) in declared.chain(shown) {
            let place = *places.entry(name).or_insert(properties.len());
            match properties.get_mut(place) {
                Some((_, sources)) => sources.push(source),
                None => properties.push((name, vec![source])),
            }
        }
        properties.truncate(limit);
        properties
    }

    /// Everything that describes an item, the places of a tuple included.
    pub fn item_sources(&self) -> Vec<Source<'a>> {
        let declared = self.parts.iter().flat_map(|&(part, is_binding)| {
            let uniform = part.get("items").filter(|schema| schema.is_object());
            let places = items(&part["prefixItems"]).chain(items(&part["items"]));
            let is_binding = is_binding && part.get("prefixItems").is_none() && uniform.is_some();
            let schemas = uniform.into_iter().chain(places).take(MAX_PARTS);
            schemas.map(move |schema| Source::Schema { schema, is_binding })
        });
        let shown = self.examples.iter().flat_map(|example| items(example));
        let shown = shown.take(MAX_EXAMPLE_ITEMS).map(Source::Example);
        declared.chain(shown).collect()
    }

    /// Everything that describes the values of a map.
    pub fn value_sources(&self) -> Vec<Source<'a>> {
        let declared = self.parts.iter().flat_map(|&(part, is_binding)| {
            let patterned = members(&part["patternProperties"]).map(|(_, it)| (it, false));
            let all = patterned.chain([(&part["additionalProperties"], is_binding)]);
            all.filter(|(schema, _)| members(schema).next().is_some())
        });
        let source = |(schema, is_binding)| Source::Schema { schema, is_binding };
        declared.take(MAX_PARTS).map(source).collect()
    }

    /// Whether both are objects whose properties come from the very same schemas.
    pub fn repeats(&self, other: &Self) -> bool {
        let origins = |shape: &Self| -> HashSet<_> {
            let declared = shape.parts.iter().map(|(part, _)| part.get("properties"));
            declared.flatten().map(ptr::from_ref).collect()
        };
        let own = origins(self);
        !own.is_empty() && own == origins(other)
    }

    fn binding(&self) -> impl Iterator<Item = &'a Value> {
        let binding = self.parts.iter().filter(|(_, is_binding)| *is_binding);
        binding.map(|(part, _)| *part)
    }

    fn add_example(&mut self, example: &'a Value) {
        self.examples.push(example);
        self.add_kinds(Kind::of(example));
        self.is_nullable |= example.is_null();
    }

    /// Gives the schemas that `schema` is composed of.
    fn add_schema(
        &mut self,
        document: &'a Document,
        schema: &'a Value,
        is_binding: bool,
    ) -> Vec<Source<'a>> {
        self.parts.push((schema, is_binding));
        self.add_kinds(kinds_of(schema));
        self.is_nullable |= schema["nullable"] == true
            || schema["x-nullable"] == true
            || is_null(schema)
            || items(&schema["type"]).any(|name| name == "null");

        let reference = schema["$ref"].as_str().map(|to| document.target(to));
        self.problem = self.problem.or(reference.and_then(Result::err));
        let target = reference.and_then(Result::ok);
        let bases = target.into_iter().chain(items(&schema["allOf"]));
        let branches = items(&schema["oneOf"]).chain(items(&schema["anyOf"]));
        let branches: Vec<_> = branches.take(MAX_PARTS + 1).collect();
        // "This or null" is no real choice.
        let is_choice = branches.iter().filter(|each| !is_null(each)).count() > 1;
        let branches = branches.into_iter().map(|each| (each, !is_choice));
        let inner = bases.take(MAX_PARTS + 1).map(|each| (each, true));
        let source = |(schema, always): (_, bool)| Source::Schema {
            schema,
            is_binding: is_binding && always,
        };
        inner.chain(branches).map(source).collect()
    }

    fn add_kinds(&mut self, kinds: impl IntoIterator<Item = Kind>) {
        for kind in kinds {
            if !self.kinds.contains(&kind) {
                self.kinds.push(kind);
            }
        }
    }
}

fn is_null(schema: &Value) -> bool {
    let is_only_null = |list: &Vec<Value>| list[..] == [Value::Null];
    schema["type"] == "null" || schema["enum"].as_array().is_some_and(is_only_null)
}

/// The types that one schema states, or else implies.
fn kinds_of(schema: &Value) -> Vec<Kind> {
    let names = items(&schema["type"]).chain(schema.get("type"));
    let mut stated: Vec<Kind> = names
        .filter_map(|name| name.as_str()?.parse().ok())
        .collect();
    // .NET adds "string" and a pattern to numbers, which it reads from strings but writes bare.
    let is_numeric = stated.contains(&Kind::Integer) || stated.contains(&Kind::Number);
    if is_numeric && schema.get("pattern").is_some() {
        stated.retain(|kind| *kind != Kind::String);
    }
    let has = |keyword| schema.get(keyword).is_some();
    if !stated.is_empty() {
        stated
    } else if has("properties") || has("additionalProperties") {
        vec![Kind::Object]
    } else if has("items") || has("prefixItems") {
        vec![Kind::Array]
    } else {
        let listed = items(&schema["enum"]).chain(schema.get("const"));
        listed.take(MAX_PARTS).filter_map(Kind::of).collect()
    }
}
