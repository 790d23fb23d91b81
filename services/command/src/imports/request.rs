//! What an import is asked to make, from either kind of source.

use std::collections::BTreeMap;

use forgium_core::capability::{Auth, Destinations};
use forgium_core::document::{Fields, Node};
use forgium_core::manifest::{MAX_CAPABILITIES, MAX_LABEL_CHARACTERS};
use forgium_import::openapi::{Binding, Options, Scheme};
use serde_json::{Value, json};
use url::Url;
use utoipa::ToSchema;

const MAX_NAME_CHARACTERS: usize = 2_048;
const MAX_BINDINGS: usize = 32;

#[derive(ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(as = ImportChoices)]
pub struct Choices {
    /// The `id` of each candidate to convert.
    #[schema(min_items = 1, max_items = 1000)]
    pub operations: Vec<String>,
    /// Those among them that may write, and that you know to change nothing.
    #[schema(max_items = 1000, required = false)]
    pub read_only: Vec<String>,
    /// The `auth` of every capability, as a manifest has it.
    #[schema(value_type = Object)]
    auth: Auth,
    /// Each is `NAME=user_id` or `NAME=attributes.ATTRIBUTE`. A header is named `header:NAME`.
    #[schema(value_type = Vec<String>, max_items = 32, required = false)]
    bindings: Vec<Binding>,
    /// Fixed headers for every capability.
    #[schema(required = false)]
    headers: BTreeMap<String, String>,
    #[schema(min_length = 1, max_length = 128)]
    domain: Option<String>,
}

impl Choices {
    pub fn read(node: Node<'_>) -> Option<Self> {
        let known = [
            "operations",
            "read_only",
            "auth",
            "bindings",
            "headers",
            "domain",
        ];
        let fields = node.closed_object(&known)?;
        let names = |list: Node<'_>, least| {
            let name = |it: Node<'_>| it.text(MAX_NAME_CHARACTERS).map(str::to_owned);
            list.list_of(least..=MAX_CAPABILITIES, name)
        };
        let operations = fields.required("operations").and_then(|it| names(it, 1));
        let read_only = fields.optional("read_only").and_then(|it| names(it, 0));
        let auth = fields.required("auth").and_then(read_auth);
        let bindings = fields.optional("bindings");
        let bindings = bindings.and_then(|it| it.list_of(0..=MAX_BINDINGS, |it| it.parsed()));
        let domain = fields.optional("domain");
        Some(Self {
            domain: domain.and_then(|it| it.text(MAX_LABEL_CHARACTERS).map(str::to_owned)),
            headers: read_headers(&fields).into_iter().collect(),
            bindings: bindings.unwrap_or_default(),
            read_only: read_only.unwrap_or_default(),
            operations: operations?,
            auth: auth?,
        })
    }

    pub fn options(&self, url: Url, destinations: &Destinations) -> Options {
        let credential_ref = self.auth.credential().map_or("", |(name, _)| name);
        let client = match &self.auth {
            Auth::Oauth2(client) => Some(client),
            _ => None,
        };
        Options {
            domain: self.domain.clone(),
            scheme: Some(scheme_of(&self.auth)),
            client_id: client.map(|it| it.client_id.clone()),
            token_url: client.and_then(|it| it.token_url.parse().ok()),
            scope: client.and_then(|it| it.scope.clone()),
            bindings: self.bindings.clone(),
            headers: self.headers.clone().into_iter().collect(),
            operations: self.operations.clone(),
            read_only_posts: self.read_only.clone(),
            destinations: destinations.clone(),
            ..Options::new(url, credential_ref)
        }
    }
}

pub fn read_url(node: Node<'_>) -> Option<Url> {
    let url = node.text(MAX_NAME_CHARACTERS)?.trim().parse().ok();
    node.or_fault(url, "must be an absolute URL, such as https://api.acme.com")
}

pub fn read_headers(fields: &Fields<'_>) -> Vec<(String, String)> {
    let headers = fields.optional("headers").and_then(|it| it.object());
    let header = |(name, value): (&str, Node<'_>)| Some((name.into(), value.string()?.into()));
    let members = headers.iter().flat_map(Fields::members);
    members.filter_map(header).collect()
}

/// Only its shape is checked here. The conversion holds it to a manifest's rules.
fn read_auth(node: Node<'_>) -> Option<Auth> {
    let auth = serde_json::from_value(node.value.clone()).ok();
    if let Some(Auth::Oauth2(client)) = &auth
        && Url::parse(&client.token_url).is_err()
    {
        node.fault_below("/token_url", "must be an absolute URL");
    }
    node.or_fault(auth, "must be the \"auth\" of a capability")
}

fn scheme_of(auth: &Auth) -> Scheme {
    match auth {
        Auth::Bearer { .. } => Scheme::Bearer,
        Auth::Basic { .. } => Scheme::Basic,
        Auth::Oauth2(_) => Scheme::ClientCredentials,
        Auth::UserToken => Scheme::UserToken,
        Auth::ApiKey {
            query: Some(name), ..
        } => Scheme::Query(name.clone()),
        Auth::ApiKey { header, .. } => Scheme::Header(header.clone().unwrap_or_default()),
    }
}

/// The part of an `auth` that a scheme decides.
pub fn suggested_auth(scheme: Scheme) -> Value {
    match scheme {
        Scheme::Bearer => json!({"type": "bearer"}),
        Scheme::Basic => json!({"type": "basic"}),
        Scheme::ClientCredentials => json!({"type": "oauth2"}),
        Scheme::UserToken => json!({"type": "user_token"}),
        Scheme::Query(name) => json!({"type": "api_key", "query": name}),
        Scheme::Header(name) => json!({"type": "api_key", "header": name}),
    }
}
