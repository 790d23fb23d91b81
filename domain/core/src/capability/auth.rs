//! How a call proves itself to its endpoint.

use serde::Deserialize;

use crate::event::AuthType;

#[derive(Debug, PartialEq, Eq, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Auth {
    Bearer {
        credential_ref: String,
    },
    /// The key goes in exactly one of `header` and `query`.
    ApiKey {
        credential_ref: String,
        header: Option<String>,
        query: Option<String>,
    },
    Basic {
        credential_ref: String,
    },
    Oauth2(OAuthClient),
    /// The message's `user_token` is the bearer.
    UserToken,
}

/// A client of OAuth 2's client credentials grant. Its credential is the client secret.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Deserialize)]
pub struct OAuthClient {
    pub credential_ref: String,
    pub token_url: String,
    pub client_id: String,
    pub scope: Option<String>,
}

impl Auth {
    /// The stored credential that it needs, with the type that it must have been stored as.
    pub fn credential(&self) -> Option<(&str, AuthType)> {
        match self {
            Self::Bearer { credential_ref } => Some((credential_ref, AuthType::Bearer)),
            Self::ApiKey { credential_ref, .. } => Some((credential_ref, AuthType::ApiKey)),
            Self::Basic { credential_ref } => Some((credential_ref, AuthType::Basic)),
            Self::Oauth2(client) => Some((&client.credential_ref, AuthType::Oauth2)),
            Self::UserToken => None,
        }
    }

    /// The query parameter that carries the key.
    pub fn query_name(&self) -> Option<&str> {
        match self {
            Self::ApiKey { query, .. } => query.as_deref(),
            _ => None,
        }
    }
}
