//! The rules for a capability's `auth`.

use serde_json::Value;

use super::endpoint::{USE_THE_VAULT, check_url};
use super::{headers, read_label};
use crate::capability::Destinations;
use crate::document::{Fields, Node};
use crate::redaction::holds_token;
use crate::schema;

const MAX_NAME_CHARACTERS: usize = 1_024;
const FIELDS: [&str; 7] = [
    "type",
    "credential_ref",
    "header",
    "query",
    "token_url",
    "client_id",
    "scope",
];

#[derive(Clone, Copy, strum::EnumString, strum::VariantNames)]
#[strum(serialize_all = "snake_case")]
enum Kind {
    Bearer,
    ApiKey,
    Basic,
    Oauth2,
    UserToken,
}

impl Kind {
    fn takes(self, field: &str) -> bool {
        match field {
            "credential_ref" => !matches!(self, Self::UserToken),
            "header" | "query" => matches!(self, Self::ApiKey),
            "token_url" | "client_id" | "scope" => matches!(self, Self::Oauth2),
            _ => true,
        }
    }
}

/// Gives the header that will carry an API key.
pub(super) fn check<'a>(
    node: &Node<'a>,
    input: Option<&Value>,
    destinations: &Destinations,
) -> Option<&'a str> {
    let auth = node.closed_object(&FIELDS)?;
    if node.value["type"] == "none" {
        let advice = "must be another type, such as \"bearer\": every endpoint needs a token";
        node.fault_below("/type", advice);
        return None;
    }
    let kind: Option<Kind> = auth.required("type").and_then(|kind| kind.choice());
    if kind.is_none_or(|it| it.takes("credential_ref")) {
        auth.required("credential_ref").inspect(check_reference);
    }
    let kind = kind?;
    for field in FIELDS.into_iter().filter(|it| !kind.takes(it)) {
        if let Some(unused) = auth.optional(field) {
            unused.fault(format!("is not for {}; remove it", node.value["type"]));
        }
    }
    match kind {
        Kind::ApiKey => return check_key_place(&auth, input),
        Kind::Oauth2 => check_client(&auth, destinations),
        Kind::Bearer | Kind::Basic | Kind::UserToken => {}
    }
    None
}

fn check_reference(node: &Node<'_>) {
    if read_label(node).is_some_and(holds_token) {
        node.fault(format!(
            "must be a name, not the secret itself; {USE_THE_VAULT}"
        ));
    }
}

fn check_key_place<'a>(auth: &Fields<'a>, input: Option<&Value>) -> Option<&'a str> {
    match (auth.optional("header"), auth.optional("query")) {
        (Some(header), None) => {
            let name = header.string()?;
            headers::check_name(&header, name);
            if ["accept", "content-type"].contains(&name.to_ascii_lowercase().as_str()) {
                header.fault("describes the body; use a header such as X-API-Key");
            }
            return Some(name);
        }
        (None, Some(query)) => {
            let name = query.text(MAX_NAME_CHARACTERS)?;
            if input.is_some_and(|input| schema::property(input, name).is_some()) {
                query.fault("is also a property of input_schema; remove it there");
            }
        }
        (Some(_), Some(query)) => query.fault("cannot be used with \"header\"; keep one"),
        (None, None) => auth.missing("header", "is required, unless the key goes in \"query\""),
    }
    None
}

fn check_client(auth: &Fields<'_>, destinations: &Destinations) {
    if let Some(url) = auth.required("token_url")
        && check_url(&url, destinations).is_some_and(|it| it.contains(['{', '}']))
    {
        url.fault("must not have a {field}");
    }
    for node in auth
        .required("client_id")
        .into_iter()
        .chain(auth.optional("scope"))
    {
        node.text(MAX_NAME_CHARACTERS);
    }
}
