//! One operation as one capability.

use forgium_core::document::Fault;
use forgium_core::manifest::Manifest;
use forgium_core::schema::{self, Dialect};
use forgium_text::humanise;
use serde_json::{Map, Value, json};

use super::auth::Scheme;
use super::base_url::url_of;
use super::headers::{ask_for, safe_headers};
use super::input::input_schema;
use super::naming::words;
use super::note::Notes;
use super::operation::{Body, Operation};
use super::source::{Document, prose};
use super::tree::Tree;
use super::{ImportError, Options};

const MAX_SUMMARY_CHARACTERS: usize = 200;
/// With the summary, this stays under the 1,024 that some model providers allow a tool.
const MAX_DETAIL_CHARACTERS: usize = 560;
const MAX_DOMAIN_CHARACTERS: usize = 64;
const TIMEOUT_MS: u64 = 10_000;
const RETRY_COUNT: u32 = 1;

pub struct Converter<'a> {
    pub domain: String,
    pub field_budget: usize,
    document: &'a Document,
    options: &'a Options,
    scheme: Scheme,
}

/// The fields that differ from one capability to the next.
struct Draft {
    name: String,
    summary: String,
    description: String,
    method: String,
    url: String,
    headers: Map<String, Value>,
    input: Value,
    output: Value,
}

impl<'a> Converter<'a> {
    pub fn new(
        document: &'a Document,
        options: &'a Options,
        operations: &[&Operation<'_>],
        notes: &mut Notes,
    ) -> Result<Self, ImportError> {
        let scheme = options.scheme.clone();
        let converter = Self {
            domain: options.domain.clone().unwrap_or_else(|| domain(document)),
            field_budget: 0,
            document,
            options,
            scheme: scheme.unwrap_or_else(|| Scheme::choose(document, operations, notes)),
        };
        converter.check_options().map_err(ImportError::Options)?;
        Ok(converter)
    }

    /// The error says why the operation is skipped.
    pub fn convert(&self, operation: &Operation<'_>, notes: &mut Notes) -> Result<Value, String> {
        let (document, options) = (self.document, self.options);
        let reply = operation.reply()?;
        let parameters = operation.parameters()?;
        let mut headers =
            safe_headers(document, &parameters, &options.headers, &self.scheme, notes)?;
        ask_for(reply.media_type, &mut headers, notes);
        self.scheme.check(document, operation, notes);
        let (summary, description) = describe(operation, notes);
        let capability = self.complete(Draft {
            name: operation.name.clone(),
            summary,
            description,
            method: operation.method.to_uppercase(),
            url: url_of(document, operation, options, notes),
            headers,
            input: input_schema(document, operation, &parameters, notes)?,
            output: self.output_schema(&reply, notes)?,
        });
        match self.first_fault(&capability) {
            None => Ok(capability),
            Some(fault) => Err(format!("it would not be valid: {fault}")),
        }
    }

    fn output_schema(&self, reply: &Body<'_>, notes: &mut Notes) -> Result<Value, String> {
        let tree = Tree::new(self.document, Dialect::Output, self.field_budget, notes);
        let converted = tree.convert("reply", &[reply.source], reply.example);
        let output = converted.map_err(|reason| format!("its reply {reason}"))?;
        match schema::type_of(&output).filter(|_| schema::is_scalar(&output)) {
            Some(kind) => Err(format!(
                "its reply is a bare {kind}, not an object or an array"
            )),
            None => Ok(output),
        }
    }

    fn complete(&self, draft: Draft) -> Value {
        let mut capability = json!({
            "name": draft.name,
            "description": draft.description,
            "when_to_use": format!("Use for: {}", draft.summary),
            "method": draft.method,
            "url": draft.url,
            "auth": self.scheme.to_json(&self.options.credential_ref),
            "side_effect": "read",
            "requires_approval": false,
            "timeout_ms": TIMEOUT_MS,
            "retry_count": RETRY_COUNT,
        });
        if !draft.headers.is_empty() {
            capability["safe_headers"] = draft.headers.into();
        }
        capability["examples"] = json!([]);
        capability["input_schema"] = draft.input;
        capability["output_schema"] = draft.output;
        capability
    }

    fn first_fault(&self, capability: &Value) -> Option<Fault> {
        let single = json!({"domain": self.domain, "capability": capability});
        let invalid = Manifest::read_single(&single, &self.options.destinations).err()?;
        invalid.faults.into_iter().next()
    }

    /// A fault in the options would skip every operation, so it is reported once, by its flag.
    fn check_options(&self) -> Result<(), String> {
        let Options {
            base_url, headers, ..
        } = self.options;
        if base_url.query().is_some() {
            return Err("--base-url must not have a query".into());
        }
        let empty = json!({"type": "object", "additionalProperties": false});
        let probe = self.complete(Draft {
            name: "probe".into(),
            summary: "Probe".into(),
            description: "Probe".into(),
            method: "GET".into(),
            url: base_url.to_string(),
            headers: safe_headers(
                self.document,
                &[],
                headers,
                &self.scheme,
                &mut Notes::default(),
            )?,
            input: empty.clone(),
            output: empty,
        });
        let Some(Fault { pointer, message }) = self.first_fault(&probe) else {
            return Ok(());
        };
        let flag = match pointer.as_str() {
            "/domain" => "--domain",
            "/capability/url" => "--base-url",
            "/capability/auth/credential_ref" => "--credential-ref",
            "/capability/auth/header" => "the header of the API key (--auth-header)",
            _ => "--header",
        };
        Err(format!("{flag} {message}"))
    }
}

fn domain(document: &Document) -> String {
    let title = prose(&document.root["info"]["title"], MAX_DOMAIN_CHARACTERS);
    let mut name = words(&title.unwrap_or_default()).join("_");
    name.truncate(MAX_DOMAIN_CHARACTERS);
    if name.is_empty() { "api".into() } else { name }
}

/// A short text and a full one.
fn describe(operation: &Operation<'_>, notes: &mut Notes) -> (String, String) {
    let text = |field: &str, max_characters| prose(&operation.fields[field], max_characters);
    if operation.fields["deprecated"] == true {
        notes.assumed("it still works, although it is deprecated");
    }
    if operation.fields["operationId"].is_null() {
        let name = &operation.name;
        notes.assumed(format!("its name is {name}, as it has no operation ID"));
    }
    let detail = text("description", MAX_DETAIL_CHARACTERS);
    match (text("summary", MAX_SUMMARY_CHARACTERS), detail) {
        (Some(summary), Some(detail)) if !detail.starts_with(&summary) => {
            let full = format!("{}. {detail}", summary.trim_end_matches('.'));
            (summary, full)
        }
        (Some(summary), detail) => (summary.clone(), detail.unwrap_or(summary)),
        (None, Some(detail)) => (humanise(&operation.name), detail),
        (None, None) => {
            notes.assumed("its name says what it does, as it has no summary or description");
            (humanise(&operation.name), humanise(&operation.name))
        }
    }
}
