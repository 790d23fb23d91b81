//! The document's security schemes as a capability's `auth`.
//!
//! A stored credential has one type, so one import uses one scheme: the one that most of its
//! operations accept.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::fmt;

use forgium_text::fold;
use serde_json::{Value, json};

use super::Options;
use super::base_url::token_url_of;
use super::naming::words;
use super::note::Notes;
use super::operation::{Operation, Parameter};
use super::secrets::is_secret_input;
use super::source::{Document, items, members, prose};
use super::user_names::is_user_header;

const AUTHORIZATION: &str = "Authorization";
const QUERY_KEYS: [&str; 5] = [
    "accesskey",
    "accesstoken",
    "apikey",
    "apitoken",
    "authtoken",
];
const MAX_HINT_CHARACTERS: usize = 160;

/// Where as many operations accept one as another, the first is chosen. A key in the query comes
/// last, because servers log URLs.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Scheme {
    Bearer,
    /// The secret is the whole value of this header.
    Header(String),
    ClientCredentials,
    Basic,
    Query(String),
    /// The asking user's own token, in place of a stored credential.
    UserToken,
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
        let winner = votes
            .into_iter()
            .map(|(it, count)| (Reverse(count), it))
            .min();
        let declared = || definitions(document).filter_map(of).min();
        let Some(scheme) = winner.map(|(_, scheme)| scheme).or_else(declared) else {
            notes.assumed(
                "the API takes a bearer token, as the document names no credential that can be \
                 sent; otherwise pass --auth-header, --auth-query or --basic",
            );
            return Self::Bearer;
        };
        let advice = scheme.how_to_store(document);
        notes.assumed(format!("the credential is {scheme}; store it as {advice}"));
        scheme
    }

    fn how_to_store(&self, document: &Document) -> String {
        let is_it = |each: &(&str, &Value)| of(*each).is_some_and(|it| it.is(self));
        let hint = || {
            prose(
                &definitions(document).find(is_it)?.1["description"],
                MAX_HINT_CHARACTERS,
            )
        };
        let kind = self.auth_type();
        match self {
            Self::Header(_) => {
                let hint = hint().map(|it| format!(". The document says: {it}"));
                let hint = hint.unwrap_or_default();
                format!("\"{kind}\", with any prefix that the API expects{hint}")
            }
            Self::Basic => format!("\"{kind}\", with the secret USER:PASSWORD"),
            _ => format!("\"{kind}\""),
        }
    }

    pub(super) fn check(&self, document: &Document, operation: &Operation<'_>, notes: &mut Notes) {
        let is_open = items(operation.inherited("security")).all(|it| members(it).count() == 0);
        let accepted = accepted(document, operation);
        let is_a_bearer =
            |it: &Self| it.carrier() == ("header", AUTHORIZATION) && *it != Self::Basic;
        let fits = |it: &Self| it.is(self) || is_a_bearer(it) && is_a_bearer(self);
        if !is_open && !accepted.iter().any(fits) {
            notes.assumed(format!(
                "it accepts {self}, although the document asks for another credential"
            ));
        }
    }

    /// Whether this parameter is where the credential travels.
    pub(super) fn fills(&self, parameter: &Parameter<'_>) -> bool {
        let (location, name) = self.carrier();
        parameter.location == location && parameter.name.eq_ignore_ascii_case(name)
    }

    pub(super) fn to_json(
        &self,
        document: &Document,
        operations: &[&Operation<'_>],
        options: &Options,
        notes: &mut Notes,
    ) -> Result<Value, String> {
        let mut auth = json!({"type": self.auth_type()});
        match self {
            Self::UserToken => return Ok(auth),
            Self::Header(name) => auth["header"] = name.as_str().into(),
            Self::Query(name) => auth["query"] = name.as_str().into(),
            Self::ClientCredentials => add_client(&mut auth, document, operations, options, notes)?,
            Self::Bearer | Self::Basic => {}
        }
        auth["credential_ref"] = options.credential_ref.as_str().into();
        Ok(auth)
    }

    fn auth_type(&self) -> &'static str {
        match self {
            Self::Bearer => "bearer",
            Self::Header(_) | Self::Query(_) => "api_key",
            Self::ClientCredentials => "oauth2",
            Self::Basic => "basic",
            Self::UserToken => "user_token",
        }
    }

    fn carrier(&self) -> (&str, &str) {
        match self {
            Self::Header(name) => ("header", name),
            Self::Query(name) => ("query", name),
            _ => ("header", AUTHORIZATION),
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
            Self::ClientCredentials => f.write_str("the secret of an OAuth 2 client"),
            Self::Basic => f.write_str("a user name and password"),
            Self::Query(name) => write!(f, "the value of the query parameter {name}"),
            Self::UserToken => f.write_str("the user's own bearer token"),
        }
    }
}

fn add_client(
    auth: &mut Value,
    document: &Document,
    operations: &[&Operation<'_>],
    options: &Options,
    notes: &mut Notes,
) -> Result<(), String> {
    let flow = definitions(document).find_map(|(name, it)| Some((name, client_token_url(it)?)));
    let described = flow.and_then(|(_, url)| token_url_of(document, url, &options.base_url));
    let url = options.token_url.clone().or(described);
    let url = url.ok_or("the document names no token endpoint for a client; pass --token-url")?;
    if options.token_url.is_none() && url.origin() != options.base_url.origin() {
        notes.warn(format!(
            "the client's secret will be sent to {url}, as the document says; if that is not \
             your token endpoint, pass --token-url"
        ));
    }
    let client_id = options.client_id.as_ref().unwrap_or_else(|| {
        notes.warn(
            "a document does not give the client's ID, so the name of the credential stands in \
             for it; pass --client-id, or --bearer for a token that you already have",
        );
        &options.credential_ref
    });
    auth["token_url"] = url.as_str().into();
    auth["client_id"] = client_id.as_str().into();
    let needed = flow.map(|(name, _)| needed_scope(name, operations));
    if let Some(scope) = options.scope.clone().or(needed).filter(|it| !it.is_empty()) {
        auth["scope"] = scope.into();
    }
    Ok(())
}

/// Only what the imported operations ask for, so that the token can do no more than they do.
fn needed_scope(scheme: &str, operations: &[&Operation<'_>]) -> String {
    let first_listed = |operation: &&Operation<'_>| {
        let listed = items(operation.inherited("security")).find_map(|it| it.get(scheme));
        Vec::from_iter(
            listed
                .into_iter()
                .flat_map(items)
                .filter_map(Value::as_str)
                .map(str::to_owned),
        )
    };
    let scopes: BTreeSet<_> = operations.iter().flat_map(first_listed).collect();
    Vec::from_iter(scopes).join(" ")
}

fn client_token_url(definition: &Value) -> Option<&str> {
    let flow = match definition["flow"] == "application" {
        true => definition,
        false => &definition["flows"]["clientCredentials"],
    };
    flow["tokenUrl"].as_str()
}

/// The security schemes, each with its name.
pub fn definitions(document: &Document) -> impl Iterator<Item = (&str, &Value)> {
    let all = match document.is_swagger {
        true => &document.root["securityDefinitions"],
        false => &document.root["components"]["securitySchemes"],
    };
    members(all).filter_map(|(name, definition)| Some((name, document.resolve(definition).ok()?)))
}

/// The schemes that an operation accepts and Forgium can send.
fn accepted(document: &Document, operation: &Operation<'_>) -> Vec<Scheme> {
    let requirements = operation.inherited("security");
    let is_named = |(name, _): &(&str, _)| items(requirements).any(|it| it.get(name).is_some());
    let mut schemes: Vec<_> = definitions(document)
        .filter(is_named)
        .filter_map(of)
        .collect();
    let parameters = operation.parameters().unwrap_or_default();
    if schemes.is_empty() {
        schemes.extend(parameters.iter().find_map(of_parameter));
    }
    // One that is also a required parameter leaves no choice.
    let is_required = |scheme: &Scheme| {
        parameters
            .iter()
            .any(|it| it.is_required() && scheme.fills(it))
    };
    if schemes.iter().any(is_required) {
        schemes.retain(is_required);
    }
    schemes.sort();
    schemes.dedup();
    schemes
}

fn of((name, definition): (&str, &Value)) -> Option<Scheme> {
    let text = |field: &str| fold(definition[field].as_str().unwrap_or_default());
    match (text("type").as_str(), text("scheme").as_str()) {
        ("oauth2", _) if client_token_url(definition).is_some() => Some(Scheme::ClientCredentials),
        ("oauth2" | "openidconnect", _) | ("http", "bearer") => Some(Scheme::Bearer),
        ("basic", _) | ("http", "basic") => Some(Scheme::Basic),
        ("http", "token") => Some(Scheme::Header(AUTHORIZATION.into())),
        ("apikey", _) => {
            let key = definition["name"]
                .as_str()
                .filter(|key| can_be_stored(key))?;
            // Swagger has no bearer scheme, so documents describe one as a key.
            let hints = fold(name) + &text("description");
            let is_bearer = key.eq_ignore_ascii_case(AUTHORIZATION)
                && (hints.contains("bearer") || hints.contains("jwt"));
            match text("in").as_str() {
                "header" if is_bearer => Some(Scheme::Bearer),
                "header" => Some(Scheme::Header(key.into())),
                "query" => Some(Scheme::Query(key.into())),
                _ => None,
            }
        }
        _ => None,
    }
}

/// Documents list among their keys whom to act as, a second factor and a browser's session.
fn can_be_stored(key: &str) -> bool {
    let is_fleeting = |word: &String| matches!(word.as_str(), "otp" | "cookie");
    !is_user_header(key) && !words(key).iter().any(is_fleeting)
}

/// Frameworks list a credential that a handler reads itself as an ordinary parameter.
fn of_parameter(parameter: &Parameter<'_>) -> Option<Scheme> {
    let name = parameter.name;
    match parameter.location {
        "header" if name.eq_ignore_ascii_case(AUTHORIZATION) => Some(Scheme::Bearer),
        "header" if is_secret_input(name) && can_be_stored(name) => {
            Some(Scheme::Header(name.into()))
        }
        "query" if QUERY_KEYS.contains(&words(name).concat().as_str()) => {
            Some(Scheme::Query(name.into()))
        }
        _ => None,
    }
}
