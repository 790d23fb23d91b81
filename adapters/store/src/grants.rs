//! Which account and scope an API key stands for, remembered so that a turn need not ask.

use forgium_core::account::key_digest;
use forgium_log::{Database, Grant, Result};

const CACHED_API_KEYS: usize = 50_000;

pub struct Grants {
    db: Database,
    by_digest: quick_cache::sync::Cache<[u8; 32], Grant>,
}

impl Grants {
    pub(crate) fn new(db: Database) -> Self {
        let by_digest = quick_cache::sync::Cache::new(CACHED_API_KEYS);
        Self { db, by_digest }
    }

    /// The key's grant, even if the key has been revoked since it was cached. The caller must still
    /// find the key in a fresh [`crate::Snapshot`], which a turn reads anyway.
    pub async fn recognise(&self, api_key: &str) -> Result<Option<Grant>> {
        // Requests that arrive together with a new key share one read.
        let digest = key_digest(api_key);
        let vacancy = match self.by_digest.get_value_or_guard_async(&digest).await {
            Ok(grant) => return Ok(Some(grant)),
            Err(vacancy) => vacancy,
        };
        let found = forgium_log::find_grant(&self.db, api_key).await?;
        Ok(found.inspect(|grant| _ = vacancy.insert(*grant)))
    }
}
