//! Stand-ins for a `user_id` and a `conversation_id`, which never enter the log.
//!
//! They are keyed, because hosts use guessable ids such as e-mail addresses.

use std::fmt;

use hmac::{Hmac, KeyInit, Mac};
use serde::{Deserialize, Serialize, Serializer};
use sha2::Sha256;
use utoipa::ToSchema;
use uuid::Uuid;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Deserialize, ToSchema)]
#[serde(try_from = "String")]
#[schema(value_type = String, pattern = "^[0-9a-f]{32}$")]
pub struct Pseudonym(pub Uuid);

/// Makes one account's pseudonyms.
#[derive(Clone)]
pub struct Pseudonyms(Hmac<Sha256>);

impl Pseudonyms {
    pub fn new(account_key: &[u8]) -> Self {
        Self(Hmac::new_from_slice(account_key).expect("HMAC takes a key of any length"))
    }

    pub fn subject(&self, user_id: &str) -> Pseudonym {
        self.derive("subject", user_id)
    }

    pub fn conversation(&self, conversation_id: &str) -> Pseudonym {
        self.derive("conversation", conversation_id)
    }

    /// Under this, a user's ratings are counted apart from their turns.
    pub fn rater(&self, user_id: &str) -> Pseudonym {
        self.derive("rater", user_id)
    }

    pub fn idempotency_key(&self, key: &str) -> Pseudonym {
        self.derive("idempotency key", key)
    }

    /// Tells two requests apart without keeping what either said.
    pub fn request(&self, digest: &[u8]) -> Pseudonym {
        self.derive("request", digest)
    }

    fn derive(&self, kind: &str, id: impl AsRef<[u8]>) -> Pseudonym {
        let mac = self.0.clone().chain_update(kind).chain_update(":");
        let digest = mac.chain_update(id).finalize().into_bytes();
        let head = digest.first_chunk().expect("SHA-256 gives 32 bytes");
        Pseudonym(Uuid::from_bytes(*head))
    }
}

impl fmt::Display for Pseudonym {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.simple().fmt(f)
    }
}

impl TryFrom<String> for Pseudonym {
    type Error = uuid::Error;

    fn try_from(text: String) -> Result<Self, uuid::Error> {
        text.parse().map(Self)
    }
}

impl Serialize for Pseudonym {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pseudonym_depends_on_the_account_the_kind_and_the_id() {
        let (ours, theirs) = (Pseudonyms::new(b"ours"), Pseudonyms::new(b"theirs"));
        assert_eq!(ours.subject("u1"), ours.subject("u1"));
        assert_ne!(ours.subject("u1"), ours.subject("u2"));
        assert_ne!(ours.subject("u1"), ours.conversation("u1"));
        assert_ne!(ours.subject("u1"), theirs.subject("u1"));
    }
}
