//! What an API key or a session token stands for, remembered so that a turn need not ask.

use std::sync::Arc;
use std::sync::atomic::{AtomicI64, Ordering};
use std::time::Instant;

use forgium_conversation::{NewSession, SessionUser};
use forgium_core::account::{SESSION_TOKEN_PREFIX, key_digest};
use forgium_core::time::Timestamp;
use forgium_log::{Database, Error, Grant, KEY_USE_PRECISION, Result};
use quick_cache::Weighter;
use quick_cache::sync::Cache;
use secrecy::SecretString;
use uuid::Uuid;

use crate::Snapshot;
use crate::vault::Vault;

const USUAL_CACHED_TOKENS: usize = 50_000;
const MAX_CACHED_BYTES: u64 = 32 << 20;
const BYTES_OF_AN_ENTRY: u64 = 400;

type Digest = [u8; 32];

/// Whoever presented a token that was good when it was last looked up.
pub struct Bearer {
    pub grant: Grant,
    /// The one user that a session acts as.
    pub user: Option<SessionUser>,
    digest: Digest,
    found_at: Instant,
    sealed_bytes: usize,
    /// An erasure changes the account's version, so a session need not be checked again until that moves.
    confirmed_at_version: AtomicI64,
}

#[derive(Clone)]
struct BySize;

impl Weighter<Digest, Arc<Bearer>> for BySize {
    fn weight(&self, _: &Digest, bearer: &Arc<Bearer>) -> u64 {
        BYTES_OF_AN_ENTRY + bearer.sealed_bytes as u64
    }
}

pub struct Grants {
    db: Database,
    vault: Arc<Vault>,
    by_digest: Cache<Digest, Arc<Bearer>, BySize>,
}

impl Grants {
    pub(crate) fn new(db: Database, vault: Arc<Vault>) -> Self {
        let by_digest = Cache::with_weighter(USUAL_CACHED_TOKENS, MAX_CACHED_BYTES, BySize);
        Self {
            db,
            vault,
            by_digest,
        }
    }

    /// The token may have ended since it was cached, so the caller must also ask [`Self::is_current`].
    pub async fn recognise(&self, token: &str) -> Result<Option<Arc<Bearer>>> {
        let digest = key_digest(token);
        loop {
            // Requests that arrive together with a new token share one read.
            match self.by_digest.get_value_or_guard_async(&digest).await {
                Ok(known) if known.found_at.elapsed() < KEY_USE_PRECISION => {
                    return Ok(Some(known));
                }
                Ok(_) => _ = self.by_digest.remove(&digest),
                Err(vacancy) => {
                    let found = self.find(token, digest).await?;
                    return Ok(found.inspect(|it| _ = vacancy.insert(Arc::clone(it))));
                }
            }
        }
    }

    /// Whether the token is still good, given the account as it is now.
    pub async fn is_current(&self, bearer: &Bearer, account: &Snapshot) -> Result<bool> {
        let has_expired = bearer
            .grant
            .expires_at
            .is_some_and(|end| end <= forgium_log::now());
        if has_expired || !account.account.keys.contains_key(&bearer.grant.key_id) {
            return Ok(false);
        }
        let version = account.chain.version().0;
        if bearer.user.is_none() || bearer.confirmed_at_version.load(Ordering::Relaxed) == version {
            return Ok(true);
        }
        let query = sqlx::query("SELECT FROM sessions WHERE digest = $1").bind(bearer.digest);
        let exists = Box::pin(query.fetch_optional(self.db.pool()))
            .await?
            .is_some();
        if exists {
            bearer
                .confirmed_at_version
                .store(version, Ordering::Relaxed);
        }
        Ok(exists)
    }

    /// Gives the token and its end, which is no later than that of the key that opens it.
    pub async fn open_session(
        &self,
        opener: Grant,
        account: &Snapshot,
        session: &NewSession,
    ) -> Result<(SecretString, Timestamp)> {
        let token = new_token(SESSION_TOKEN_PREFIX);
        let digest = key_digest(&token);
        let wanted_end = forgium_log::now() + session.lifetime();
        let expires_at = opener
            .expires_at
            .map_or(wanted_end, |end| end.min(wanted_end));
        let user = serde_json::to_vec(&session.user).expect("a session is plain data");
        sqlx::query("INSERT INTO sessions VALUES ($1, $2, $3, $4, $5, $6)")
            .bind(digest)
            .bind(Uuid::from(opener.key_id))
            .bind(account.pseudonyms.subject(&session.user.user_id).0)
            .bind(&session.user.user_id)
            .bind(expires_at.utc())
            .bind(self.vault.seal(&label(opener, digest), &user))
            .execute(self.db.pool())
            .await?;
        Ok((token.into(), expires_at))
    }

    async fn find(&self, token: &str, digest: Digest) -> Result<Option<Arc<Bearer>>> {
        let Some((grant, session)) = forgium_log::find_grant(&self.db, token).await? else {
            return Ok(None);
        };
        let sealed = session.map(|it| it.sealed);
        let open = |sealed: &[u8]| {
            let plain = self.vault.unseal(&label(grant, digest), sealed);
            let user = plain.and_then(|it| serde_json::from_slice(&it).ok());
            user.ok_or(Error::Unusable("a session does not decrypt"))
        };
        Ok(Some(Arc::new(Bearer {
            grant,
            user: sealed.as_deref().map(open).transpose()?,
            digest,
            found_at: Instant::now(),
            sealed_bytes: sealed.map_or(0, |it| it.len()),
            confirmed_at_version: AtomicI64::default(),
        })))
    }
}

pub(crate) fn new_token(prefix: &str) -> String {
    format!("{prefix}{}", hex::encode(rand::random::<[u8; 32]>()))
}

/// Binds a session's secrets to its account and its token.
fn label(grant: Grant, digest: Digest) -> Vec<u8> {
    [Uuid::from(grant.account_id).as_bytes(), &digest[..]].concat()
}
