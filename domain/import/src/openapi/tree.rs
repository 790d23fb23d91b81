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

const FREE_FORM: &str = "is a free-form object, which a model cannot be offered";
const PASSED_ON: &str = "whatever a map or an untyped value holds may be shown, apart from its \
    secret-looking keys";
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

/// What a field becomes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Form {
    Typed(Kind),
    /// An object with any keys, whose values are all alike.
    Map,
    /// Any JSON value.
    Free,
}

struct Field<'a> {
    /// An item has the name of its array, and a map's value that of its map.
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

    /// Notes call the value `path`, while `name` says what it is. The error completes the sentence
    /// "it …".
    pub fn convert(
        mut self,
        (name, path): (&'a str, &str),
        sources: &[Source<'a>],
        example: Option<&'a Value>,
    ) -> Result<Value, String> {
        self.add(None, name, path.to_owned(), sources, example);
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
        let form = self.admit(index)?;
        let Field { shape, .. } = &self.fields[index];
        match form {
            Form::Typed(Kind::Object) => self.add_properties(index)?,
            Form::Typed(Kind::Array) => self.add_unnamed(index, "[]", &shape.item_sources()),
            Form::Map => self.add_unnamed(index, ".*", &shape.value_sources()),
            Form::Typed(_) | Form::Free => {}
        }
        let Field { shape, path, .. } = &self.fields[index];
        if let Some(problem) = shape.problem {
            self.notes.left_out(path, &format!("a part that {problem}"));
        }
        if matches!(form, Form::Map | Form::Free) {
            self.notes.assumed_of(path, PASSED_ON);
        }
        Ok(match (self.dialect, form) {
            (Dialect::Input, Form::Typed(kind)) => {
                keywords::for_input(shape, kind, path, self.notes)
            }
            _ => keywords::for_output(shape, form),
        })
    }

    fn add_unnamed(&mut self, index: usize, step: &str, sources: &[Source<'a>]) {
        let Field { name, path, .. } = &self.fields[index];
        self.add(Some(index), name, format!("{path}{step}"), sources, None);
    }

    /// The form that a field will have, or why it has no place.
    fn admit(&self, index: usize) -> Result<Form, &'static str> {
        let field = &self.fields[index];
        let parent = self.lineage(field.parent).next();
        let form = match self.dialect {
            Dialect::Input => Form::Typed(input_kind(&field.shape)?),
            Dialect::Output => output_form(&field.shape)?,
        };
        let is_bytes = |format: &Value| format == "binary" || format == "byte";
        let may_be_text = matches!(form, Form::Typed(Kind::String) | Form::Free);
        if field.shape.any_rule("format", is_bytes) && may_be_text {
            Err("is binary")
        } else if self.is_secret(field, parent, form) {
            Err("looks like a secret")
        } else if matches!(form, Form::Typed(kind) if kind.is_scalar()) {
            Ok(form)
        } else if parent.is_some_and(|parent| parent.closes_cycle) {
            Err("continues a cycle of references, which is cut here")
        } else if self.lineage(Some(index)).count() >= MAX_DEPTH {
            Err("is nested deeper than a schema may be")
        } else {
            Ok(form)
        }
    }

    fn is_secret(&self, field: &Field<'_>, parent: Option<&Field<'_>>, form: Form) -> bool {
        let holder = parent.map_or("", |parent| parent.name);
        let mut siblings = parent.iter().flat_map(|parent| &parent.children);
        let name = match field.name {
            // The key of a pair is a label.
            "key" if siblings.any(|&at| self.fields[at].name == "value") => holder,
            own => own,
        };
        // The records that `/secrets` lists may well hold only names, so their fields decide.
        let is_named_for_its_path = self.fields[0].name == name;
        match (self.dialect, form) {
            (Dialect::Input, _) => {
                parent.is_some() && form == Form::Typed(Kind::String) && is_secret_input(name)
            }
            (_, Form::Typed(Kind::Object | Kind::Array)) if is_named_for_its_path => false,
            (Dialect::Output, _) => is_secret_output(name, holder, &field.shape, form),
        }
    }

    fn add_properties(&mut self, index: usize) -> Result<(), &'static str> {
        let room = self.budget.saturating_sub(self.fields.len());
        let Field { shape, path, .. } = &self.fields[index];
        let (path, required) = (path.clone(), shape.required());
        let mut properties = shape.properties(room + 1);
        if properties.is_empty() {
            let reason = match self.dialect {
                Dialect::Input => FREE_FORM,
                Dialect::Output => NOTHING_LEFT,
            };
            return Err(shape.problem.unwrap_or(reason));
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
        if children.is_empty() {
            return Ok(schema);
        }
        if schema.get("maxItems").is_some() {
            let items = self.assemble(children[0]);
            schema["items"] = items.map_err(|reason| format!("is a list whose item {reason}"))?;
        } else if schema.get("maxProperties").is_some() {
            let values = self.assemble(children[0]);
            schema["additionalProperties"] =
                values.map_err(|reason| format!("is a map whose value {reason}"))?;
        } else {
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

/// A caller may send whichever of several types it likes.
fn input_kind(shape: &Shape<'_>) -> Result<Kind, &'static str> {
    match shape.kinds[..] {
        [] => Err(shape.problem.unwrap_or("has no declared type")),
        _ if shape.kinds.contains(&Kind::String) => Ok(Kind::String),
        [first, ..] => Ok(first),
    }
}

/// A reply may bring any of them.
fn output_form(shape: &Shape<'_>) -> Result<Form, &'static str> {
    let is_closed = shape.any_rule("additionalProperties", |rule| rule == false);
    match shape.kinds[..] {
        [Kind::Object] if is_closed || !shape.properties(1).is_empty() => {
            Ok(Form::Typed(Kind::Object))
        }
        [Kind::Object] if !shape.value_sources().is_empty() => Ok(Form::Map),
        [only] if only != Kind::Object => Ok(Form::Typed(only)),
        // Generators write a bare "object" for whatever they cannot describe, lists included.
        _ => shape.problem.map_or(Ok(Form::Free), Err),
    }
}
