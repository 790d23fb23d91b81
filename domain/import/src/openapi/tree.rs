//! A source schema as a bounded one.
//!
//! Fields are taken breadth first from a fixed budget. However its references multiply, a schema
//! costs no more than that budget, and what is lost is what lies deepest.

use std::iter::successors;

use forgium_core::schema::{Dialect, MAX_DEPTH};
use serde_json::Value;

use super::keywords;
use super::note::Notes;
use super::secrets::{is_secret_input, is_secret_output};
use super::shape::{Kind, Shape, Source};
use super::source::Document;

const FREE_FORM: &str = "is a free-form object, and only declared properties can be passed on";
const NOTHING_LEFT: &str = "has no field that can be passed on";
const OVER_BUDGET: &str = "has more fields than fit; those past the limit are not listed";

pub struct Tree<'a, 'n> {
    document: &'a Document,
    dialect: Dialect,
    budget: usize,
    notes: &'n mut Notes,
    /// Parents come before their children.
    fields: Vec<Field<'a>>,
}

struct Field<'a> {
    /// An item has the name of its array.
    name: &'a str,
    /// Such as `reply.pets[].owner`.
    path: String,
    parent: Option<usize>,
    shape: Shape<'a>,
    is_required: bool,
    /// It is of the same type as an object around it, so only its scalars are taken.
    closes_cycle: bool,
    children: Vec<usize>,
    /// Without properties or items yet. The error completes the sentence "it …".
    schema: Result<Value, &'static str>,
}

impl<'a, 'n> Tree<'a, 'n> {
    pub fn new(
        document: &'a Document,
        dialect: Dialect,
        budget: usize,
        notes: &'n mut Notes,
    ) -> Self {
        Self {
            document,
            dialect,
            budget,
            notes,
            fields: Vec::new(),
        }
    }

    /// The error completes the sentence "it …".
    pub fn convert(
        mut self,
        name: &'a str,
        sources: &[Source<'a>],
        example: Option<&'a Value>,
    ) -> Result<Value, String> {
        self.add(None, name, name.to_owned(), sources, example);
        let mut next = 0;
        while next < self.fields.len() {
            self.fields[next].schema = self.expand(next);
            next += 1;
        }
        self.assemble(0)
    }

    fn add(
        &mut self,
        parent: Option<usize>,
        name: &'a str,
        path: String,
        sources: &[Source<'a>],
        example: Option<&'a Value>,
    ) -> &mut Field<'a> {
        let mut shape = Shape::of(self.document, sources);
        let is_bare_example = parent.is_none() && matches!(sources, [Source::Example(_)]);
        // A wrong guess inside a map would fail a reply whose other fields are sound.
        let is_inner_map = parent.is_some() && shape.any_rule("additionalProperties", |_| true);
        if is_bare_example || !is_inner_map && shape.fall_back_on(example) {
            self.notes
                .assumed_of(&path, "the example shows the true fields and types");
        }
        let index = self.fields.len();
        if let Some(parent) = parent {
            self.fields[parent].children.push(index);
        }
        let closes_cycle = self
            .lineage(parent)
            .any(|outer| shape.repeats(&outer.shape));
        self.fields.push_mut(Field {
            name,
            path,
            parent,
            shape,
            is_required: false,
            closes_cycle,
            children: Vec::new(),
            schema: Err(NOTHING_LEFT),
        })
    }

    /// The field at `index`, then those around it.
    fn lineage(&self, index: Option<usize>) -> impl Iterator<Item = &Field<'a>> {
        let field = |index: Option<usize>| Some(&self.fields[index?]);
        successors(field(index), move |inner| field(inner.parent))
    }

    fn expand(&mut self, index: usize) -> Result<Value, &'static str> {
        let kind = self.admit(index)?;
        match kind {
            Kind::Object => self.add_properties(index)?,
            Kind::Array => {
                let Field { name, path, .. } = &self.fields[index];
                let (name, path) = (*name, format!("{path}[]"));
                let sources = self.fields[index].shape.item_sources();
                self.add(Some(index), name, path, &sources, None);
            }
            _ => {}
        }
        let Field { shape, path, .. } = &self.fields[index];
        if let Some(problem) = shape.problem {
            self.notes.left_out(path, &format!("a part that {problem}"));
        }
        Ok(match self.dialect {
            Dialect::Input => keywords::for_input(shape, kind, path, self.notes),
            Dialect::Output => keywords::for_output(shape, kind),
        })
    }

    /// The type that a field will have, or why it has no place.
    fn admit(&self, index: usize) -> Result<Kind, &'static str> {
        let field = &self.fields[index];
        let parent = self.lineage(field.parent).next();
        let kind = self.kind_of(&field.shape)?;
        let is_bytes = |format: &Value| format == "binary" || format == "byte";
        if field.shape.any_rule("format", is_bytes) && kind == Kind::String {
            Err("is binary")
        } else if parent.is_some_and(|parent| self.is_secret(field, parent, kind)) {
            Err("looks like a secret")
        } else if kind.is_scalar() {
            Ok(kind)
        } else if parent.is_some_and(|parent| parent.closes_cycle) {
            Err("continues a cycle of references, which is cut here")
        } else if self.lineage(Some(index)).count() >= MAX_DEPTH {
            Err("is nested deeper than a schema may be")
        } else {
            Ok(kind)
        }
    }

    fn kind_of(&self, shape: &Shape<'_>) -> Result<Kind, &'static str> {
        match shape.kinds[..] {
            [] => Err(shape.problem.unwrap_or("has no declared type")),
            [only] => Ok(only),
            // A caller may send whichever it likes; a reply may bring any of them.
            _ if self.dialect == Dialect::Output => Err("may be of several types"),
            _ if shape.kinds.contains(&Kind::String) => Ok(Kind::String),
            [first, ..] => Ok(first),
        }
    }

    fn is_secret(&self, field: &Field<'_>, parent: &Field<'_>, kind: Kind) -> bool {
        let mut siblings = parent.children.iter().map(|&at| self.fields[at].name);
        let name = match field.name {
            // The key of a pair is a label, and only the name of its object says what a value is.
            "key" if siblings.any(|sibling| sibling == "value") => parent.name,
            "value" => parent.name,
            "access" | "refresh" if parent.name.to_lowercase().contains("token") => parent.name,
            own => own,
        };
        match self.dialect {
            Dialect::Input => kind == Kind::String && is_secret_input(name),
            Dialect::Output => is_secret_output(name, &field.shape, kind),
        }
    }

    fn add_properties(&mut self, index: usize) -> Result<(), &'static str> {
        let room = self.budget.saturating_sub(self.fields.len());
        let Field { shape, path, .. } = &self.fields[index];
        let (path, required) = (path.clone(), shape.required());
        let mut properties = shape.properties(room + 1);
        if properties.is_empty() {
            return Err(shape.problem.unwrap_or(FREE_FORM));
        }
        if room == 0 {
            return Err(OVER_BUDGET);
        }
        if properties.len() > room {
            properties.truncate(room);
            self.notes.left_out(&path, OVER_BUDGET);
        }
        let is_input = self.dialect == Dialect::Input;
        for (name, sources) in properties {
            let field = self.add(Some(index), name, format!("{path}.{name}"), &sources, None);
            field.is_required = is_input && required.contains(name);
        }
        Ok(())
    }

    fn assemble(&mut self, index: usize) -> Result<Value, String> {
        let field = &self.fields[index];
        let mut schema = field.schema.clone()?;
        let children = field.children.clone();
        if schema.get("maxItems").is_some() {
            let items = self.assemble(children[0]);
            schema["items"] = items.map_err(|reason| format!("is a list whose item {reason}"))?;
        } else if !children.is_empty() {
            self.assemble_properties(&mut schema, &children)?;
        }
        Ok(schema)
    }

    fn assemble_properties(
        &mut self,
        object: &mut Value,
        children: &[usize],
    ) -> Result<(), String> {
        let travels_one_way = match self.dialect {
            Dialect::Input => "readOnly",
            Dialect::Output => "writeOnly",
        };
        let mut required = Vec::new();
        for &child in children {
            let Field { shape, .. } = &self.fields[child];
            if shape.any_rule(travels_one_way, |flag| flag == true) {
                let reason = format!("is {travels_one_way}");
                self.notes.left_out(&self.fields[child].path, &reason);
                continue;
            }
            let assembled = self.assemble(child);
            let field = &self.fields[child];
            match assembled {
                Ok(schema) => object["properties"][field.name] = schema,
                Err(reason) if field.is_required => {
                    return Err(format!("requires \"{}\", which {reason}", field.name));
                }
                Err(reason) => self.notes.left_out(&field.path, &reason),
            }
            required.extend(field.is_required.then_some(field.name));
        }
        if !required.is_empty() {
            object["required"] = required.into();
        }
        object.get("properties").ok_or(NOTHING_LEFT)?;
        Ok(())
    }
}
