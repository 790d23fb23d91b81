//! The public halves of the signing keys.

use forgium_core::context::{Jwk, Jwks, KEY_AFTERLIFE};

use crate::{Database, Result};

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
