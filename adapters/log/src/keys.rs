//! What anyone may know about keys: whose an API key is, and the public halves of signing keys.

use forgium_core::account::{Scope, key_digest};
use forgium_core::context::{Jwk, Jwks, KEY_AFTERLIFE};
use forgium_core::event::Actor;
use forgium_core::id::{AccountId, KeyId};
use uuid::Uuid;

use crate::{Database, Error, Result};

/// What an API key stands for.
#[derive(Clone, Copy, Debug)]
pub struct Grant {
    pub account_id: AccountId,
    pub key_id: KeyId,
    pub scope: Scope,
}

impl Grant {
    pub fn actor(self) -> Actor {
        Actor::Key(self.key_id)
    }
}

/// `None` for a key that never existed or was revoked.
pub async fn find_grant(db: &Database, api_key: &str) -> Result<Option<Grant>> {
    let query = sqlx::query_as("SELECT account_id, key_id, scope FROM api_keys WHERE digest = $1");
    let row: Option<(Uuid, Uuid, String)> = query
        .bind(key_digest(api_key))
        .fetch_optional(db.pool())
        .await?;
    let grant = |(account_id, key_id, scope): (Uuid, Uuid, String)| {
        Ok(Grant {
            account_id: account_id.into(),
            key_id: key_id.into(),
            scope: scope
                .parse()
                .map_err(|_| Error::Unusable("an API key has an unknown scope"))?,
        })
    };
    row.map(grant).transpose()
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum KeyPurpose {
    Context,
    Audit,
}

impl KeyPurpose {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Context => "context",
            Self::Audit => "audit",
        }
    }
}

/// The keys that sign now, will sign soon, or signed something that is still valid. An audit
/// signature is valid for ever.
pub async fn published_keys(db: &Database, purpose: KeyPurpose) -> Result<Jwks> {
    let sql = "
        SELECT public_key FROM public_keys AS key
        WHERE purpose = $1 AND (purpose = 'audit' OR NOT EXISTS (
            SELECT FROM public_keys AS successor
            WHERE successor.purpose = key.purpose AND successor.signs_from > key.signs_from
              AND successor.signs_from < now() - $2))
        ORDER BY signs_from";
    let query = sqlx::query_scalar(sql)
        .bind(purpose.as_str())
        .bind(KEY_AFTERLIFE);
    let keys: Vec<Vec<u8>> = query.fetch_all(db.pool()).await?;
    Ok(Jwks {
        keys: keys.iter().map(|key| Jwk::new(key)).collect(),
    })
}
