//! One operation of a document, read the same way whichever version describes it.

use std::collections::HashSet;

use serde_json::Value;

use super::naming::{Names, words};
use super::note::Notes;
use super::shape::Source;
use super::source::{Document, items, members};

const METHODS: [&str; 8] = [
    "get", "post", "put", "patch", "delete", "head", "options", "trace",
];
const LOCATIONS: [&str; 6] = ["path", "query", "header", "cookie", "body", "formData"];
pub const PLAIN_JSON: &str = "application/json";

pub struct Operation<'a> {
    /// In lower case.
    pub method: &'static str,
    pub path: &'a str,
    /// Such as `GET /pets`.
    pub label: String,
    /// The name of its capability.
    pub name: String,
    pub fields: &'a Value,
    path_item: &'a Value,
    document: &'a Document,
}

pub struct Parameter<'a> {
    pub name: &'a str,
    /// One of [`LOCATIONS`].
    pub location: &'a str,
    pub fields: &'a Value,
}

/// A JSON request or reply.
pub struct Body<'a> {
    pub media_type: &'a str,
    pub source: Source<'a>,
    /// Stands in for a schema that says nothing.
    pub example: Option<&'a Value>,
}

/// Every operation, named. Names are given before any filter, so that they do not depend on one.
pub fn list<'a>(document: &'a Document, notes: &mut Notes) -> Vec<Operation<'a>> {
    let mut path_items = Vec::new();
    for (path, item) in members(&document.root["paths"]) {
        match document.resolve(item) {
            _ if path.starts_with("x-") => {}
            Ok(item) if item.is_object() => path_items.push((path, item)),
            Ok(_) => notes.skipped(path, "it is not an object of operations"),
            Err(reason) => notes.skipped(path, format!("it {reason}")),
        }
    }
    let mut names = Names::default();
    let mut operations = Vec::new();
    for method in METHODS {
        for &(path, path_item) in &path_items {
            let is_method = |(name, _): &(&str, _)| name.eq_ignore_ascii_case(method);
            let Some((_, fields)) = members(path_item).find(is_method) else {
                continue;
            };
            operations.push(Operation {
                method,
                path,
                label: format!("{} {path}", method.to_uppercase()),
                name: names.assign(fields["operationId"].as_str(), method, path),
                fields,
                path_item,
                document,
            });
        }
    }
    operations
}

impl<'a> Operation<'a> {
    pub fn tags(&self) -> impl Iterator<Item = &str> {
        items(&self.fields["tags"]).filter_map(Value::as_str)
    }

    /// What a user may call it.
    pub fn aliases(&self) -> impl Iterator<Item = &str> {
        let id = self.fields["operationId"].as_str();
        id.into_iter().chain([&self.name, &self.label, self.path])
    }

    /// Some documents tell two operations on one path apart with a fragment.
    pub fn sent_path(&self) -> &'a str {
        self.path.split('#').next().unwrap_or_default()
    }

    /// The last fixed word of its path, which says what it returns: the `pets` of `/pets/{id}.json`.
    pub fn subject(&self) -> &'a str {
        let segments = self.sent_path().rsplit('/');
        let mut stems = segments.map(fixed_start);
        stems.find(|stem| !stem.is_empty()).unwrap_or_default()
    }

    /// Whether its path or a tag says that it is for those who run the application.
    pub fn is_administrative(&self) -> bool {
        let mut segments = self.sent_path().split('/').map(fixed_start);
        segments.any(is_administrative) || self.tags().any(is_administrative)
    }

    /// A field that the path or the whole document may give for all of its operations.
    pub fn inherited(&self, field: &str) -> &'a Value {
        let own = self.fields.get(field).or(self.path_item.get(field));
        own.unwrap_or(&self.document.root[field])
    }

    /// Its own parameters, then those of its path that they do not override.
    pub fn parameters(&self) -> Result<Vec<Parameter<'a>>, String> {
        let own = items(&self.fields["parameters"]);
        let mut seen = HashSet::new();
        let mut parameters = Vec::new();
        for declared in own.chain(items(&self.path_item["parameters"])) {
            let resolved = self.document.resolve(declared);
            let fields = resolved.map_err(|reason| format!("a parameter {reason}"))?;
            let (Some(name), Some(location)) = (fields["name"].as_str(), fields["in"].as_str())
            else {
                return Err("a parameter lacks its \"name\" or \"in\"".into());
            };
            if !LOCATIONS.contains(&location) {
                return Err(format!(
                    "its parameter \"{name}\" is in \"{location}\", an unknown place"
                ));
            }
            if seen.insert((name, location)) {
                parameters.push(Parameter {
                    name,
                    location,
                    fields,
                });
            }
        }
        Ok(parameters)
    }

    /// The first successful reply that is JSON.
    pub fn reply(&self) -> Result<Body<'a>, String> {
        let responses = &self.fields["responses"];
        let mut successes: Vec<_> = members(responses)
            .filter(|(status, _)| status.starts_with('2'))
            .collect();
        successes.sort_by_key(|(status, _)| *status);
        // Beside a redirect, as beside a success, the default reply is the error.
        let redirects = members(responses).any(|(status, _)| status.starts_with('3'));
        if successes.is_empty() && !redirects {
            successes.extend(responses.get("default").map(|reply| ("default", reply)));
        }
        for (_, response) in successes {
            let resolved = self.document.resolve(response);
            let response = resolved.map_err(|reason| format!("its reply {reason}"))?;
            if let Some(body) = self.json_body(response, "produces") {
                return Ok(body);
            }
        }
        Err("the document describes no successful JSON reply for it".into())
    }

    /// `None` when it takes no body.
    pub fn request(&self, parameters: &[Parameter<'a>]) -> Result<Option<Body<'a>>, String> {
        let is_body = |each: &&Parameter<'_>| matches!(each.location, "body" | "formData");
        let as_parameter = parameters.iter().find(is_body).map(|each| each.fields);
        let Some(declared) = self.fields.get("requestBody").or(as_parameter) else {
            return Ok(None);
        };
        let resolved = self.document.resolve(declared);
        let request = resolved.map_err(|reason| format!("its request body {reason}"))?;
        let body = self.json_body(request, "consumes");
        Ok(Some(
            body.ok_or("its request body is not described as JSON")?,
        ))
    }

    fn json_body(&self, holder: &'a Value, swagger_field: &str) -> Option<Body<'a>> {
        let (media_type, media) = if self.document.is_swagger {
            let offered = self.inherited(swagger_field);
            let types = items(offered).filter_map(Value::as_str);
            let unstated = items(offered).next().is_none().then_some(PLAIN_JSON);
            best_json(types.chain(unstated).map(|name| (name, holder)))?
        } else {
            best_json(members(&holder["content"]))?
        };
        // Swagger keys bare examples by media type; OpenAPI names objects that hold them.
        let listed = members(&media["examples"]).find_map(|(_, example)| match example {
            bare if self.document.is_swagger => Some(bare),
            named => self.document.resolve(named).ok()?.get("value"),
        });
        let example = media.get("example").or(listed);
        // go-swagger may refer to a schema where a response belongs.
        let is_a_schema = self.document.is_swagger && media.get("properties").is_some();
        let schema = media.get("schema").or(is_a_schema.then_some(media));
        let described = schema.map(Source::schema).or(example.map(Source::Example));
        // Swagger's media types are those of the whole API, so they promise no body.
        let is_promised = !self.document.is_swagger && !media_type.contains('*');
        Some(Body {
            media_type,
            source: described.or(is_promised.then_some(Source::schema(&Value::Null)))?,
            example,
        })
    }
}

impl<'a> Parameter<'a> {
    pub fn is_required(&self) -> bool {
        self.fields["required"] == true
    }

    /// Swagger writes a parameter's type on the parameter itself.
    pub fn source(&self) -> Source<'a> {
        Source::schema(self.fields.get("schema").unwrap_or(self.fields))
    }
}

/// Some documents write their query parameters in the path, as `/search?q={q}`. Those that they also
/// declare become ordinary ones.
pub fn without_query_fields(path: &str, parameters: &mut [Parameter<'_>]) -> String {
    let (path, query) = path.split_once('?').unwrap_or((path, ""));
    let mut pairs: Vec<_> = query.split_terminator('&').collect();
    for parameter in parameters
        .iter_mut()
        .filter(|it| matches!(it.location, "path" | "query"))
    {
        let written = format!("{0}={{{0}}}", parameter.name);
        if pairs.extract_if(.., |pair| *pair == written).count() > 0 {
            parameter.location = "query";
        }
    }
    match pairs.is_empty() {
        true => path.to_owned(),
        false => format!("{path}?{}", pairs.join("&")),
    }
}

/// The `issues` of `issues.{format}`.
fn fixed_start(segment: &str) -> &str {
    segment.split(['{', '.', '?']).next().unwrap_or_default()
}

/// Whether a tag or a segment of a path is such as `admin`, `site-admin` or `actuator`.
pub fn is_administrative(name: &str) -> bool {
    const ANYWHERE: [&str; 4] = ["admin", "administration", "administracion", "superuser"];
    const ALONE: [&str; 4] = ["actuator", "backoffice", "debug", "internal"];

    let words = words(name);
    words.iter().any(|word| ANYWHERE.contains(&word.as_str()))
        || ALONE.contains(&words.concat().as_str())
}

fn best_json<'a>(
    offered: impl Iterator<Item = (&'a str, &'a Value)>,
) -> Option<(&'a str, &'a Value)> {
    let rank = |media_type: &str| {
        let essence = media_type.split(';').next()?.trim().to_ascii_lowercase();
        match essence.as_str() {
            PLAIN_JSON => Some(0),
            "*/*" | "application/*" => Some(2),
            other => (other.ends_with("+json") || other == "text/json").then_some(1),
        }
    };
    let ranked = offered.filter_map(|each| Some((rank(each.0)?, each)));
    ranked.min_by_key(|(rank, _)| *rank).map(|(_, best)| best)
}
