//! Who is asking, as the host's backend vouches for it.
//!
//! Invariant: only code puts these values into a call. No model is shown them and none is stored, so
//! an [`Identity`] has no `Debug`.

use std::collections::BTreeMap;
use std::fmt;
use std::str::FromStr;

use secrecy::{ExposeSecret, SecretString};
use serde::Deserialize;
use utoipa::openapi::schema::SchemaType;
use utoipa::openapi::{Object, Type};

use crate::account::read_secret;
use crate::document::{Fields, Node};
use crate::manifest::{LABEL_RULE, is_label};

pub const MAX_ATTRIBUTES: usize = 32;
const MAX_ATTRIBUTE_CHARACTERS: usize = 1_024;
/// For a `user_id` and a `conversation_id`.
const MAX_ID_CHARACTERS: usize = 256;

#[derive(Clone, Default)]
pub struct Identity {
    pub user_id: String,
    pub attributes: BTreeMap<String, String>,
    /// The user's own bearer token at the host.
    pub user_token: Option<SecretString>,
}

/// The part of an [`Identity`] that a capability needs.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Deserialize)]
#[serde(try_from = "String")]
pub enum Source {
    UserId,
    Attribute(String),
    /// Only `auth` can ask for it, so that it never becomes an ordinary input or header.
    UserToken,
}

impl Identity {
    /// Reads `attributes` and `user_token`. The caller reads `user_id`, which not every body requires.
    pub fn read(fields: &Fields<'_>, user_id: String) -> Self {
        let attributes = fields.optional("attributes").and_then(read_attributes);
        let user_token = fields.optional("user_token").and_then(read_secret);
        Self {
            user_id,
            attributes: attributes.unwrap_or_default(),
            user_token,
        }
    }

    /// An empty value counts as absent: many hosts read an empty filter as "everyone".
    pub fn value_of(&self, source: &Source) -> Option<&str> {
        let value = match source {
            Source::UserId => self.user_id.as_str(),
            Source::Attribute(name) => self.attributes.get(name)?,
            Source::UserToken => self.user_token.as_ref()?.expose_secret(),
        };
        Some(value).filter(|value| !value.trim().is_empty())
    }
}

pub fn attributes_schema() -> Object {
    let or_null = |name| SchemaType::from_iter([name, Type::Null]);
    let value = Object::builder().schema_type(or_null(Type::String));
    Object::builder()
        .schema_type(or_null(Type::Object))
        .description(Some(
            "What the host knows of the user. No model sees it, and it is not stored.",
        ))
        .max_properties(Some(MAX_ATTRIBUTES))
        .additional_properties(Some(value.max_length(Some(MAX_ATTRIBUTE_CHARACTERS))))
        .build()
}

pub fn read_id(node: Node<'_>) -> Option<String> {
    node.text(MAX_ID_CHARACTERS).map(str::to_owned)
}

fn read_attributes(node: Node<'_>) -> Option<BTreeMap<String, String>> {
    let fields = node.object()?;
    if fields.members().nth(MAX_ATTRIBUTES).is_some() {
        node.fault(format!("must have at most {MAX_ATTRIBUTES} attributes"));
        return None;
    }
    let given = fields.members().filter(|(_, it)| !it.value.is_null());
    let read = |(name, node): (&str, Node<'_>)| {
        let value = node.string()?;
        let fits = value.chars().nth(MAX_ATTRIBUTE_CHARACTERS).is_none();
        let rule = format_args!("must have at most {MAX_ATTRIBUTE_CHARACTERS} characters");
        node.or_fault(fits.then(|| (name.to_owned(), value.to_owned())), rule)
    };
    Some(given.filter_map(read).collect())
}

impl FromStr for Source {
    type Err = String;

    fn from_str(written: &str) -> Result<Self, String> {
        match written.strip_prefix("attributes.") {
            Some(name) if is_label(name) => Ok(Self::Attribute(name.to_owned())),
            Some(_) => Err(format!("an attribute's name {LABEL_RULE}")),
            None if written == "user_id" => Ok(Self::UserId),
            None => Err("write \"user_id\" or \"attributes.NAME\"".to_owned()),
        }
    }
}

impl TryFrom<String> for Source {
    type Error = String;

    fn try_from(written: String) -> Result<Self, String> {
        written.parse()
    }
}

impl fmt::Display for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::UserId => f.write_str("user_id"),
            Self::Attribute(name) => write!(f, "attributes.{name}"),
            Self::UserToken => f.write_str("user_token"),
        }
    }
}
