//! An operation's parameters and body as one input schema.

use std::collections::HashSet;

use forgium_core::capability::path_fields;
use forgium_core::schema::{self, Dialect};
use serde_json::{Map, Value, json};

use super::keywords::{self, MAX_FIELD_DESCRIPTION_CHARACTERS};
use super::leeway;
use super::note::Notes;
use super::operation::{Body, Operation, Parameter};
use super::secrets::is_secret_input;
use super::shape::{Kind, Shape, Source};
use super::source::{Document, prose};
use super::tree::Tree;

const MAX_FIELDS: usize = 200;
const SECRET: &str = "looks like a secret that nobody should type into a chat; if it is the API's \
    key, pass --auth-query";

pub fn input_schema<'a>(
    document: &'a Document,
    operation: &Operation<'a>,
    path: &'a str,
    parameters: &[Parameter<'a>],
    notes: &mut Notes,
) -> Result<Value, String> {
    let mut input = Input {
        document,
        notes,
        properties: Map::new(),
        required: Vec::new(),
    };
    for field in path_fields(path) {
        input.add_path_field(field, parameters)?;
    }
    let is_get = operation.method == "get";
    for parameter in parameters.iter().filter(|each| each.location == "query") {
        let (name, is_required) = (parameter.name, parameter.is_required());
        if is_get {
            input.add_query(parameter)?;
        } else {
            let reason = "is in the query, while the arguments of a POST travel in its body";
            input.add(name, is_required, Err(reason.into()))?;
        }
    }
    if !is_get && let Some(body) = operation.request(parameters)? {
        input.add_body(&body)?;
    } else if operation.fields["requestBody"]["required"] == true {
        return Err("it requires a request body, which a GET does not carry".into());
    }
    Ok(input.into_schema())
}

/// Every name under which the operation takes a value, apart from its headers and cookies, and
/// whether or not it can be sent.
pub fn input_names<'a>(document: &'a Document, operation: &Operation<'a>) -> Vec<String> {
    let members_of = |source| Shape::of(document, &[source]).properties(MAX_FIELDS);
    let parameters = operation.parameters().unwrap_or_default();
    let mut names = Vec::from_iter(path_fields(operation.path).map(str::to_owned));
    for parameter in parameters.iter().filter(|each| each.location == "query") {
        let members = members_of(parameter.source()).into_iter();
        names.push(parameter.name.to_owned());
        names.extend(members.map(|(member, _)| member_name(parameter, member)));
    }
    let body = operation.request(&parameters).ok().flatten();
    let members = body.into_iter().flat_map(|body| members_of(body.source));
    names.extend(members.map(|(member, _)| member.to_owned()));
    names
}

fn member_name(parameter: &Parameter<'_>, member: &str) -> String {
    match parameter.fields["style"] == "deepObject" {
        true => format!("{}[{member}]", parameter.name),
        false => member.to_owned(),
    }
}

struct Input<'a, 'n> {
    document: &'a Document,
    notes: &'n mut Notes,
    properties: Map<String, Value>,
    required: Vec<String>,
}

impl<'a> Input<'a, '_> {
    fn add_path_field(
        &mut self,
        name: &'a str,
        parameters: &[Parameter<'a>],
    ) -> Result<(), String> {
        if self.properties.contains_key(name) {
            return Ok(());
        }
        let is_it = |each: &&Parameter<'_>| each.location == "path" && each.name == name;
        let declared = parameters.iter().find(is_it);
        let converted = declared.and_then(|each| self.convert(name, &[each.source()]).ok());
        let mut schema = converted
            .filter(schema::is_scalar)
            .unwrap_or_else(|| self.assume_text(name));
        declared.inspect(|parameter| describe(&mut schema, parameter));
        self.add(name, true, Ok(schema))
    }

    fn add_query(&mut self, parameter: &Parameter<'a>) -> Result<(), String> {
        let (name, source) = (parameter.name, parameter.source());
        let shape = Shape::of(self.document, &[source]);
        let members = shape.properties(MAX_FIELDS);
        let mut schema = if parameter.fields.get("content").is_some() {
            Err("is encoded as a document inside the query".into())
        } else if !members.is_empty() {
            return self.add_members(parameter, &shape.required(), members);
        } else {
            self.query_value(name, &[source])
        };
        if let Ok(schema) = &mut schema {
            describe(schema, parameter);
            if let Some(separator) = self
                .separator(parameter)
                .filter(|_| schema["type"] == "array")
            {
                schema["x-separator"] = separator.into();
            }
        }
        self.add(name, parameter.is_required(), schema)
    }

    /// An object travels as one parameter for each of its properties.
    fn add_members(
        &mut self,
        parameter: &Parameter<'a>,
        required: &HashSet<&str>,
        members: Vec<(&'a str, Vec<Source<'a>>)>,
    ) -> Result<(), String> {
        let is_nested = parameter.fields["style"] == "deepObject";
        if !is_nested && parameter.fields["explode"] == false {
            let reason = "is an object joined into one value".into();
            return self.add(parameter.name, parameter.is_required(), Err(reason));
        }
        for (member, sources) in members {
            let name = member_name(parameter, member);
            let schema = self.query_value(member, &sources);
            let is_required = parameter.is_required() && required.contains(member);
            self.add(&name, is_required, schema)?;
        }
        Ok(())
    }

    fn query_value(&mut self, name: &'a str, sources: &[Source<'a>]) -> Result<Value, String> {
        let shape = Shape::of(self.document, sources);
        let is_plain = |shape: &Shape<'_>| shape.kinds.iter().any(|kind| kind.is_scalar());
        if is_secret_input(name) && shape.kinds != [Kind::Boolean] {
            return Err(SECRET.into());
        }
        if shape.kinds.is_empty() && shape.problem.is_none() {
            return Ok(self.assume_text(name));
        }
        let item = Shape::of(self.document, &shape.item_sources());
        if shape.kinds == [Kind::Array] && item.kinds.is_empty() {
            let mut list = keywords::for_input(&shape, Kind::Array, name, self.notes);
            list["items"] = self.assume_text(name);
            return Ok(list);
        }
        let unfit = shape.problem.unwrap_or("cannot travel in a query string");
        if !is_plain(&shape) && !is_plain(&item) {
            return Err(unfit.into());
        }
        let schema = self.convert(name, sources)?;
        let fits = schema::is_scalar(schema.get("items").unwrap_or(&schema));
        fits.then_some(schema).ok_or(unfit.into())
    }

    /// What joins the items of a list, unless it repeats its name for each.
    fn separator(&self, parameter: &Parameter<'_>) -> Option<&'static str> {
        let fields = parameter.fields;
        let style = fields["style"]
            .as_str()
            .or(fields["collectionFormat"].as_str());
        let repeats = match self.document.is_swagger {
            true => style == Some("multi"),
            false => fields["explode"]
                .as_bool()
                .unwrap_or(style.is_none_or(|it| it == "form")),
        };
        (!repeats).then_some(match style {
            Some("spaceDelimited" | "ssv") => " ",
            Some("pipeDelimited" | "pipes") => "|",
            Some("tsv") => "\t",
            _ => ",",
        })
    }

    fn add_body(&mut self, body: &Body<'a>) -> Result<(), String> {
        let tree = Tree::new(self.document, Dialect::Input, MAX_FIELDS, self.notes);
        let converted = tree.convert(("body", "body"), &[body.source], body.example);
        let body = converted.map_err(|reason| format!("its request body {reason}"))?;
        if body["type"] != "object" {
            return Err("its request body is not an object".into());
        }
        for (name, property) in schema::properties(&body) {
            self.add(name, schema::is_required(&body, name), Ok(property.clone()))?;
        }
        Ok(())
    }

    fn convert(&mut self, name: &'a str, sources: &[Source<'a>]) -> Result<Value, String> {
        // A parameter is a scalar or a list of them.
        const FIELDS: usize = 2;

        Tree::new(self.document, Dialect::Input, FIELDS, self.notes).convert(
            (name, name),
            sources,
            None,
        )
    }

    fn assume_text(&mut self, name: &str) -> Value {
        self.notes
            .assumed_of(name, "a parameter with no plain type is text");
        keywords::for_input(&Shape::default(), Kind::String, name, self.notes)
    }

    /// What cannot be sent is left out, unless the API requires it.
    fn add(
        &mut self,
        name: &str,
        is_required: bool,
        schema: Result<Value, String>,
    ) -> Result<(), String> {
        let schema = match schema {
            Ok(_) if self.properties.contains_key(name) => Err("shares another's name".into()),
            Ok(_) if self.properties.len() >= MAX_FIELDS && !is_required => {
                Err("is one input more than a model can be offered".into())
            }
            other => other,
        };
        match schema {
            Ok(mut schema) => {
                // A required `page` may be a wiki's, which only the user can name.
                if !is_required {
                    leeway::grant(name, &mut schema);
                }
                self.properties.insert(name.to_owned(), schema);
            }
            Err(reason) if is_required => {
                return Err(format!("it requires \"{name}\", which {reason}"));
            }
            Err(reason) => self.notes.left_out(name, &reason),
        }
        self.required.extend(is_required.then(|| name.to_owned()));
        Ok(())
    }

    fn into_schema(self) -> Value {
        let mut schema = json!({"type": "object", "additionalProperties": false});
        if !self.required.is_empty() {
            schema["required"] = self.required.into();
        }
        schema["properties"] = self.properties.into();
        schema
    }
}

fn describe(schema: &mut Value, parameter: &Parameter<'_>) {
    let description = &parameter.fields["description"];
    if let Some(text) = prose(description, MAX_FIELD_DESCRIPTION_CHARACTERS) {
        schema["description"] = text.into();
    }
}
