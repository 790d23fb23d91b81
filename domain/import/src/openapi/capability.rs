//! One operation as one capability.

use forgium_core::document::Fault;
use forgium_core::manifest::{Manifest, is_variable_name};
use forgium_core::schema::{self, Dialect};
use forgium_text::humanise;
use serde_json::{Map, Value, json};

use super::auth::Scheme;
use super::base_url::url_of;
use super::format::fix_as_json;
use super::headers::{ask_for, safe_headers};
use super::identity::Bindings;
use super::input::input_schema;
use super::naming::words;
use super::note::Notes;
use super::operation::{Body, Operation, Parameter, without_query_fields};
use super::secrets::is_secret_input;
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
    auth: Value,
    bindings: Bindings<'a>,
}

/// The fields that differ from one capability to the next.
struct Draft {
    name: String,
    summary: String,
    description: String,
    method: String,
    url: String,
    headers: Map<String, Value>,
    bound_inputs: Map<String, Value>,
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
        let scheme = scheme.unwrap_or_else(|| Scheme::choose(document, operations, notes));
        let auth = scheme.to_json(document, operations, options, notes);
        let has_user_token = scheme == Scheme::UserToken;
        let bindings = Bindings::new(&options.bindings, has_user_token, document, operations);
        let converter = Self {
            domain: options.domain.clone().unwrap_or_else(|| domain(document)),
            field_budget: 0,
            document,
            options,
            scheme,
            auth: auth.map_err(ImportError::Options)?,
            bindings: bindings.map_err(ImportError::Options)?,
        };
        converter.check_options().map_err(ImportError::Options)?;
        converter.bindings.warn_of_all(document, operations, notes);
        Ok(converter)
    }

    /// The error says why the operation is skipped.
    pub fn convert(&self, operation: &Operation<'_>, notes: &mut Notes) -> Result<Value, String> {
        let (document, options) = (self.document, self.options);
        let reply = operation.reply()?;
        let mut parameters = operation.parameters()?;
        let path = without_query_fields(operation.sent_path(), &mut parameters);
        parameters.retain(|it| !self.scheme.fills(it) && !self.bindings.fills(it));
        let path = fix_as_json(document, &path, &mut parameters);
        let mut headers = safe_headers(document, &parameters, &options.headers, notes)?;
        ask_for(reply.media_type, &mut headers, notes);
        self.scheme.check(document, operation, notes);
        let (summary, description) = describe(operation, notes);
        let mut input = input_schema(document, operation, &path, &parameters, notes)?;
        let output = self.output_schema(operation, &reply, notes)?;
        let takes_a_secret =
            |it: &Parameter<'_>| it.location == "query" && is_secret_input(it.name);
        if schema::type_of(&output) == Some("string") && parameters.iter().any(takes_a_secret) {
            return Err("its reply looks like a secret, as it is a text given for one".into());
        }
        let capability = self.complete(Draft {
            name: operation.name.clone(),
            summary,
            description,
            method: operation.method.to_uppercase(),
            url: url_of(document, operation, &path, options, notes),
            headers,
            bound_inputs: self.bindings.bind(document, operation, &mut input)?,
            input,
            output,
        });
        if let Some(fault) = self.first_fault(&capability) {
            return Err(format!("it would not be valid: {fault}"));
        }
        self.bindings.point_out(operation, &capability, notes);
        Ok(capability)
    }

    fn output_schema(
        &self,
        operation: &Operation<'_>,
        reply: &Body<'_>,
        notes: &mut Notes,
    ) -> Result<Value, String> {
        let subject = operation.subject();
        let tree = Tree::new(self.document, Dialect::Output, self.field_budget, notes);
        let converted = tree.convert((subject, "reply"), &[reply.source], reply.example);
        let mut output = converted.map_err(|reason| format!("its reply {reason}"))?;
        // A bare value has no name of its own, but `/orders/count` gives it one.
        let is_bare = output.get("type").is_some() && schema::is_scalar(&output);
        if is_bare && !subject.is_empty() && operation.path.ends_with(subject) {
            output["title"] = humanise(subject).into();
        }
        Ok(output)
    }

    fn complete(&self, draft: Draft) -> Value {
        let mut capability = json!({
            "name": draft.name,
            "description": draft.description,
            "when_to_use": format!("Use for: {}", draft.summary),
            "method": draft.method,
            "url": draft.url,
            "auth": self.auth,
            "side_effect": "read",
            "requires_approval": false,
            "timeout_ms": TIMEOUT_MS,
            "retry_count": RETRY_COUNT,
        });
        for (field, members) in [
            ("safe_headers", draft.headers),
            ("bound_headers", self.bindings.headers.clone()),
            ("bound_inputs", draft.bound_inputs),
        ] {
            if !members.is_empty() {
                capability[field] = members.into();
            }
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
        if !self
            .options
            .url_variable
            .as_deref()
            .is_none_or(is_variable_name)
        {
            return Err("--url-variable must be a name such as API_URL".into());
        }
        let empty = json!({"type": "object", "additionalProperties": false});
        let probe = self.complete(Draft {
            name: "probe".into(),
            summary: "Probe".into(),
            description: "Probe".into(),
            method: "GET".into(),
            url: base_url.to_string(),
            headers: safe_headers(self.document, &[], headers, &mut Notes::default())?,
            bound_inputs: Map::new(),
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
            "/capability/auth/query" => "the parameter of the API key (--auth-query)",
            "/capability/auth/token_url" => "the token endpoint (--token-url, or else --bearer)",
            "/capability/auth/client_id" => "--client-id",
            "/capability/auth/scope" => "the client's scope (--scope)",
            bound if bound.starts_with("/capability/bound_headers") => "the header of --bind",
            _ => "--header",
        };
        Err(format!("{flag} {message}"))
    }
}

/// Two APIs should not share one, since `apply --prune` goes by it.
fn domain(document: &Document) -> String {
    let title = prose(&document.root["info"]["title"], MAX_DOMAIN_CHARACTERS);
    let title = title.unwrap_or_else(|| "api".into());
    let mut name = words(&title).join("_");
    name.truncate(MAX_DOMAIN_CHARACTERS);
    if name.is_empty() { title } else { name }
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
