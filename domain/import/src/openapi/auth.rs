//! The document's security schemes as a capability's `auth`.
//!
//! A stored credential has one type, so one import uses one scheme: the one that most of its
//! operations accept.

use std::fmt;

use forgium_text::fold;
use serde_json::{Value, json};

use super::note::Notes;
use super::operation::{Operation, Parameter};
use super::secrets::is_secret_input;
use super::source::{Document, items, members};

const AUTHORIZATION: &str = "Authorization";

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Scheme {
    Bearer,
    /// The secret is the whole value of this header.
    Header(String),
}

impl Scheme {
    /// The scheme for all of `operations`.
    pub(super) fn choose(
        document: &Document,
        operations: &[&Operation<'_>],
        notes: &mut Notes,
    ) -> Self {
        let mut votes: Vec<(Self, usize)> = Vec::new();
        for scheme in operations.iter().flat_map(|each| accepted(document, each)) {
            match votes.iter_mut().find(|(known, _)| known.is(&scheme)) {
                Some((_, count)) => *count += 1,
                None => votes.push((scheme, 1)),
            }
        }
        let winner = votes.into_iter().rev().max_by_key(|(_, count)| *count);
        let declared = || members(definitions(document)).find_map(|each| of(document, each));
        let Some(scheme) = winner.map(|(scheme, _)| scheme).or_else(declared) else {
            notes.assumed(
                "the API takes a bearer token, as the document names no token or key in a header; \
                 otherwise pass --auth-header",
            );
            return Self::Bearer;
        };
        notes.assumed(match &scheme {
            Self::Bearer => format!("the credential is {scheme}; store it as \"bearer\""),
            Self::Header(_) => format!(
                "the credential is {scheme}; store it as \"api_key\", with any prefix that the \
                 API expects, such as \"Basic \""
            ),
        });
        scheme
    }

    pub(super) fn check(&self, document: &Document, operation: &Operation<'_>, notes: &mut Notes) {
        let is_open = items(operation.inherited("security")).all(|it| members(it).count() == 0);
        let accepted = accepted(document, operation);
        if !is_open && !accepted.iter().any(|scheme| scheme.is(self)) {
            notes.assumed(format!(
                "it accepts {self}, although the document asks for another credential"
            ));
        }
    }

    pub(super) fn header(&self) -> &str {
        match self {
            Self::Bearer => AUTHORIZATION,
            Self::Header(name) => name,
        }
    }

    pub(super) fn to_json(&self, credential_ref: &str) -> Value {
        match self {
            Self::Bearer => json!({"type": "bearer", "credential_ref": credential_ref}),
            Self::Header(header) => {
                json!({"type": "api_key", "header": header, "credential_ref": credential_ref})
            }
        }
    }

    fn is(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Header(a), Self::Header(b)) => a.eq_ignore_ascii_case(b),
            _ => self == other,
        }
    }
}

impl fmt::Display for Scheme {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Bearer => f.write_str("a bearer token"),
            Self::Header(name) => write!(f, "the value of the {name} header"),
        }
    }
}

fn definitions(document: &Document) -> &Value {
    match document.is_swagger {
        true => &document.root["securityDefinitions"],
        false => &document.root["components"]["securitySchemes"],
    }
}

/// The schemes that an operation accepts and Forgium can send.
fn accepted(document: &Document, operation: &Operation<'_>) -> Vec<Scheme> {
    let names = items(operation.inherited("security")).flat_map(members);
    let defined = names.map(|(name, _)| (name, &definitions(document)[name]));
    let mut schemes: Vec<_> = defined.filter_map(|each| of(document, each)).collect();
    if schemes.is_empty() {
        let parameters = operation.parameters().unwrap_or_default();
        schemes.extend(parameters.iter().find_map(of_parameter));
    }
    schemes.dedup();
    schemes
}

fn of(document: &Document, (name, definition): (&str, &Value)) -> Option<Scheme> {
    let definition = document.resolve(definition).ok()?;
    let text = |field: &str| fold(definition[field].as_str().unwrap_or_default());
    match (text("type").as_str(), text("scheme").as_str()) {
        ("oauth2" | "openidconnect", _) | ("http", "bearer") => Some(Scheme::Bearer),
        ("basic", _) | ("http", "basic" | "token") => Some(Scheme::Header(AUTHORIZATION.into())),
        ("apikey", _) if text("in") == "header" => {
            let header = definition["name"].as_str()?;
            // Swagger has no bearer scheme, so documents describe one as a key.
            let hints = fold(name) + &text("description");
            let is_bearer = header.eq_ignore_ascii_case(AUTHORIZATION)
                && (hints.contains("bearer") || hints.contains("jwt"));
            Some(match is_bearer {
                true => Scheme::Bearer,
                false => Scheme::Header(header.into()),
            })
        }
        _ => None,
    }
}

/// Frameworks list a header that a handler reads itself as an ordinary parameter.
fn of_parameter(parameter: &Parameter<'_>) -> Option<Scheme> {
    match parameter.name {
        _ if parameter.location != "header" => None,
        name if name.eq_ignore_ascii_case(AUTHORIZATION) => Some(Scheme::Bearer),
        name => is_secret_input(name).then(|| Scheme::Header(name.into())),
    }
}
