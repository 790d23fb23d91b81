//! A session: what the host's backend said about one user, once, so that their browser need not be
//! believed about any of it.

use std::collections::BTreeMap;
use std::time::Duration;

use forgium_answers::language_of;
use forgium_core::account::read_time_zone;
use forgium_core::capability::{Example, ResultHandling};
use forgium_core::catalog::Catalog;
use forgium_core::document::Node;
use forgium_core::identity::{Identity, attributes_schema, read_id};
use forgium_text::{Language, Locale};
use secrecy::{ExposeSecret, SecretString};
use serde::{Deserialize, Serialize, Serializer};
use utoipa::ToSchema;

use crate::Message;

const USUAL_SECONDS: u64 = 3_600;
const MOST_SECONDS: u64 = 86_400;
const MAX_LOCALE_CHARACTERS: usize = 64;

/// It is stored encrypted, so a new field needs a default. It has no `Debug`.
#[derive(Serialize, Deserialize, ToSchema)]
pub struct SessionUser {
    /// The host's own id for the user, whom the host has authenticated.
    #[schema(min_length = 1, max_length = 256)]
    pub user_id: String,
    #[schema(schema_with = attributes_schema, required = false)]
    attributes: BTreeMap<String, String>,
    /// The user's own bearer token at the host. Let the session end no later than it does.
    #[serde(serialize_with = "exposed")]
    #[schema(value_type = Option<String>, max_length = 8192, pattern = r"^\s*[!-~][ -~]*\s*$", format = Password)]
    user_token: Option<SecretString>,
    /// A message's own `locale` wins over it.
    #[schema(examples("es-AR"), min_length = 1, max_length = 64)]
    locale: Option<String>,
    /// A message's own `time_zone` wins over it.
    #[schema(examples("America/Mexico_City"))]
    time_zone: Option<String>,
}

#[derive(ToSchema)]
pub struct NewSession {
    #[serde(flatten)]
    #[schema(inline)]
    pub user: SessionUser,
    /// How long the token lasts. Left out, it is an hour.
    #[schema(minimum = 1, maximum = 86_400)]
    ttl_seconds: Option<u64>,
}

#[derive(Debug, thiserror::Error)]
pub enum Impersonation {
    #[error("A session token acts only as its own user.")]
    OtherUser,
    #[error(
        "A session token cannot set attributes or user_token. The host gives them when it opens the session."
    )]
    OwnClaims,
}

impl NewSession {
    pub fn read(root: Node<'_>) -> Option<Self> {
        let known = [
            "user_id",
            "attributes",
            "user_token",
            "locale",
            "time_zone",
            "ttl_seconds",
        ];
        let fields = root.closed_object(&known)?;
        let user_id = fields.required("user_id").and_then(read_id);
        let identity = Identity::read(&fields, user_id.unwrap_or_default());
        let locale = fields
            .optional("locale")
            .and_then(|it| it.text(MAX_LOCALE_CHARACTERS));
        let time_zone = fields.optional("time_zone").and_then(read_time_zone);
        Some(Self {
            user: SessionUser {
                user_id: identity.user_id,
                attributes: identity.attributes,
                user_token: identity.user_token,
                locale: locale.map(str::to_owned),
                time_zone: time_zone.map(|zone| zone.name().to_owned()),
            },
            ttl_seconds: fields
                .optional("ttl_seconds")
                .and_then(|it| it.integer(1..=MOST_SECONDS)),
        })
    }

    pub fn lifetime(&self) -> Duration {
        Duration::from_secs(self.ttl_seconds.unwrap_or(USUAL_SECONDS))
    }
}

impl SessionUser {
    pub fn identity(&self) -> Identity {
        Identity {
            user_id: self.user_id.clone(),
            attributes: self.attributes.clone(),
            user_token: self.user_token.clone(),
        }
    }

    pub fn locale(&self) -> Option<Locale> {
        self.locale.as_deref().and_then(Locale::parse)
    }

    /// Makes a message this user's, unless it claims to be anything else.
    pub fn sign(&self, message: Message) -> Result<Message, Impersonation> {
        let claimed = &message.identity;
        if !claimed.user_id.is_empty() && claimed.user_id != self.user_id {
            return Err(Impersonation::OtherUser);
        }
        if !claimed.attributes.is_empty() || claimed.user_token.is_some() {
            return Err(Impersonation::OwnClaims);
        }
        Ok(self.says(message))
    }

    pub(crate) fn says(&self, message: Message) -> Message {
        let time_zone = || self.time_zone.as_ref()?.parse().ok();
        Message {
            identity: self.identity(),
            locale: message.locale.or_else(|| self.locale()),
            time_zone: message.time_zone.or_else(time_zone),
            ..message
        }
    }
}

fn exposed<S: Serializer>(token: &Option<SecretString>, serializer: S) -> Result<S::Ok, S::Error> {
    token
        .as_ref()
        .map(ExposeSecret::expose_secret)
        .serialize(serializer)
}

/// Questions to offer before the first message. They are examples that name nothing, since a name in
/// an example is not this user's.
pub fn opening_questions(catalog: &Catalog, language: Language) -> Vec<String> {
    const MOST: usize = 4;
    const MAX_BYTES: usize = 120;

    let suits = |example: &&Example| {
        example.arguments.is_empty()
            && example.message.len() <= MAX_BYTES
            && language_of(&example.message) != Some(language.other())
    };
    let definitions = catalog.eligible().iter().map(|it| &it.definition);
    let reads = definitions.filter(|it| it.result_handling == ResultHandling::Grounded);
    let examples = reads.filter_map(|it| it.examples.iter().find(suits));
    examples.take(MOST).map(|it| it.message.clone()).collect()
}
