//! Who is asking: the inputs and headers that are bound to the user, and warnings where none is.

use std::str::FromStr;

use forgium_core::capability::path_fields;
use forgium_core::document::nearest;
use forgium_core::identity::Source;
use forgium_core::schema;
use serde_json::{Map, Value};

use super::auth::definitions;
use super::input::input_names;
use super::note::Notes;
use super::operation::{Operation, Parameter};
use super::source::Document;
use super::user_names::{is_user_header, user_target};

const SHARED: &str = "one credential shows every user the same data, so anyone in the chat can \
    read all that it can; tell the API who is asking with --bind or --user-token";
const NAMES_A_USER: &str = "a parameter seems to name a user, and anyone can ask for anyone \
    else's data; if it should be the asker, pass --bind NAME=user_id";
/// One `NAME=SOURCE`.
#[derive(Clone, Debug)]
pub struct Binding {
    target: Target,
    source: Source,
}

#[derive(Clone, Debug)]
enum Target {
    /// A parameter or a header that the document declares.
    Name(String),
    /// `header:NAME`, which the document need not know.
    Header(String),
    /// A piece of path such as `users/{id}`, for a name that means other things elsewhere.
    InPath(String),
}

impl FromStr for Binding {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (name, source) = text
            .rsplit_once('=')
            .ok_or("write it as NAME=user_id or NAME=attributes.ATTRIBUTE")?;
        let target = match (name.strip_prefix("header:"), path_fields(name).count()) {
            (Some(header), _) => Target::Header(header.to_owned()),
            (None, 0) => Target::Name(name.to_owned()),
            (None, 1) => Target::InPath(name.to_owned()),
            (None, _) => return Err("a piece of path must hold exactly one {field}".into()),
        };
        let source = source.parse()?;
        Ok(Self { target, source })
    }
}

impl Binding {
    fn written(&self) -> &str {
        let (Target::Name(text) | Target::Header(text) | Target::InPath(text)) = &self.target;
        text
    }

    fn header<'h>(&'h self, declared: &[&'h str]) -> Option<&'h str> {
        let mut declared = declared.iter().copied();
        match &self.target {
            Target::Header(name) => Some(name),
            Target::Name(name) => declared.find(|it| it.eq_ignore_ascii_case(name)),
            Target::InPath(_) => None,
        }
    }

    /// Whether it is for this input. A header's namesake counts, or `?sudo=` could overrule `Sudo`.
    fn covers(&self, operation: &Operation<'_>, input: &str) -> bool {
        match &self.target {
            Target::Name(name) | Target::Header(name) => name.eq_ignore_ascii_case(input),
            Target::InPath(piece) => {
                let whole = format!("/{}", piece.trim_start_matches('/'));
                path_fields(piece).any(|field| field == input) && operation.path.contains(&whole)
            }
        }
    }
}

pub struct Bindings<'a> {
    all: &'a [Binding],
    /// Every capability sends these.
    pub headers: Map<String, Value>,
    /// The API is told of the user on every call, and so can keep users apart itself.
    tells_the_api: bool,
}

impl<'a> Bindings<'a> {
    /// A binding that matches nothing is an error: its author would believe that users are kept apart.
    pub fn new(
        all: &'a [Binding],
        has_user_token: bool,
        document: &Document,
        operations: &[&Operation<'_>],
    ) -> Result<Self, String> {
        let declared = declared_headers(document, operations);
        let with_inputs = |&operation| (operation, input_names(document, operation));
        let inputs: Vec<_> = operations.iter().map(with_inputs).collect();
        let mut headers = Map::new();
        for binding in all {
            let is_used = |(operation, names): &(&Operation<'_>, Vec<String>)| {
                names.iter().any(|name| binding.covers(operation, name))
            };
            if let Some(header) = binding.header(&declared) {
                headers.insert(header.into(), binding.source.to_string().into());
            } else if !inputs.iter().any(is_used) {
                let names = inputs.iter().flat_map(|(_, names)| names);
                let known = names.map(String::as_str).chain(declared);
                return Err(unmatched(binding.written(), &Vec::from_iter(known)));
            }
        }
        // A header that carries only a tenant does not keep that tenant's users apart.
        let names_the_user =
            |(name, source): (&String, &Value)| source == "user_id" || is_user_header(name);
        Ok(Self {
            all,
            tells_the_api: has_user_token || headers.iter().any(names_the_user),
            headers,
        })
    }

    /// Whether this parameter is a header that is bound.
    pub fn fills(&self, parameter: &Parameter<'_>) -> bool {
        let mut names = self.headers.keys();
        parameter.location == "header" && names.any(|it| it.eq_ignore_ascii_case(parameter.name))
    }

    /// The operation's `bound_inputs`. One that cannot be bound is an error, because the operation
    /// would then answer for everybody.
    pub fn bind(
        &self,
        document: &Document,
        operation: &Operation<'_>,
        input: &mut Value,
    ) -> Result<Map<String, Value>, String> {
        let mut names = input_names(document, operation);
        names.extend(schema::declared_names(input).into_iter().map(str::to_owned));
        let mut bound = Map::new();
        for name in names {
            let Some(binding) = self.all.iter().find(|it| it.covers(operation, &name)) else {
                continue;
            };
            let property = input["properties"].get_mut(&name);
            let property = property.ok_or_else(|| format!("its \"{name}\" cannot be bound"))?;
            // In a query, one user is as good as a list of one.
            if operation.method == "get" && property.get("items").is_some() {
                *property = property["items"].take();
            }
            bound.insert(name, binding.source.to_string().into());
        }
        Ok(bound)
    }

    /// Points out the inputs with which one user could name another.
    pub fn point_out(&self, operation: &Operation<'_>, capability: &Value, notes: &mut Notes) {
        if self.tells_the_api {
            return;
        }
        let is_free = |name: &&str| capability["bound_inputs"].get(name).is_none();
        let inputs = schema::properties(&capability["input_schema"]);
        let plain = inputs.filter(|(_, it)| schema::type_of(it) != Some("boolean"));
        for name in plain.map(|(name, _)| name).filter(is_free) {
            if let Some(target) = user_target(operation.path, name) {
                notes.warn_of(&target, NAMES_A_USER);
            }
        }
        if !self.all.is_empty() && capability["bound_inputs"].is_null() {
            notes.warn(SHARED);
        }
    }

    /// With nothing bound, what holds for every operation is said once.
    pub fn warn_of_all(
        &self,
        document: &Document,
        operations: &[&Operation<'_>],
        notes: &mut Notes,
    ) {
        if self.tells_the_api {
            return;
        }
        if self.all.is_empty() {
            notes.warn(SHARED);
        }
        let headers = declared_headers(document, operations);
        for header in headers.into_iter().filter(|it| is_user_header(it)) {
            notes.warn(format!(
                "the API seems to act for the user whom the header {header} names; to have it \
                 act for the asker, pass --bind {header}=user_id"
            ));
        }
    }
}

fn unmatched(name: &str, known: &[&str]) -> String {
    let advice = match nearest(name, known) {
        Some(meant) => format!("did you mean \"{meant}\"?"),
        None => "for a header that the document leaves out, write header:NAME".into(),
    };
    format!("--bind names \"{name}\", which no imported operation has; {advice}")
}

/// Each header that is a parameter or a key, once.
fn declared_headers<'d>(document: &'d Document, operations: &[&Operation<'d>]) -> Vec<&'d str> {
    let parameters = operations
        .iter()
        .flat_map(|it| it.parameters().unwrap_or_default());
    let keys = definitions(document).map(|(_, definition)| definition);
    let all = parameters.map(|parameter| parameter.fields).chain(keys);
    let mut names: Vec<_> = all
        .filter(|it| it["in"] == "header")
        .filter_map(|it| it["name"].as_str())
        .collect();
    names.sort_by_cached_key(|name| name.to_lowercase());
    names.dedup_by(|a, b| a.eq_ignore_ascii_case(b));
    names
}
