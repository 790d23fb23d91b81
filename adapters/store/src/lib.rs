//! The write side: the only code that appends events or opens secrets.
//!
//! Invariant: whatever returns `Ok` here has been committed durably. An error at commit means
//! "unknown", so nothing is retried behind the caller's back.

mod accounts;
mod append;
mod batch;
mod change;
mod conversations;
mod expiry;
mod interactions;
mod meanings;
mod openings;
mod provisioning;
mod signing;
mod vault;

use std::sync::Arc;

use forgium_core::account::key_digest;
use forgium_core::context::PrivateKey;
use forgium_log::{Database, Grant, Result, Retention};
use uuid::Uuid;

pub use accounts::Snapshot;
pub use append::{Commit, Words};
pub use change::{AccountChange, EarlierReply, IdempotentRequest};
pub use conversations::{Recall, Thread};
pub use openings::Opening;
pub use provisioning::{AccountSummary, IssuedKey, KeySummary};
pub use signing::NewSigningKey;
pub use vault::MasterKey;

const CACHED_API_KEYS: usize = 50_000;

#[derive(Clone)]
pub struct Store(Arc<Inner>);

struct Inner {
    db: Database,
    retention: Retention,
    vault: Arc<vault::Vault>,
    key_ring: signing::KeyRing,
    accounts: accounts::Accounts,
    grants: quick_cache::sync::Cache<[u8; 32], Grant>,
    appender: batch::Batcher<append::AppendTurns>,
    reader: batch::Batcher<conversations::ReadThreads>,
}

impl Store {
    /// Migrates the database, and creates the installation's keys on first use.
    pub async fn open(db: Database, master_key: &MasterKey, retention: Retention) -> Result<Self> {
        let mut connection = db.connect().await?;
        require_utf8(&mut connection).await?;
        forgium_migrations::MIGRATOR
            .run(&mut connection)
            .await
            .map_err(sqlx::Error::from)?;
        let vault = Arc::new(vault::Vault::open(&mut connection, master_key).await?);
        Ok(Self(Arc::new(Inner {
            key_ring: signing::KeyRing::open(&db, &vault).await?,
            accounts: accounts::Accounts::new(Arc::clone(&vault)),
            grants: quick_cache::sync::Cache::new(CACHED_API_KEYS),
            appender: batch::Batcher::start(db.clone(), append::AppendTurns),
            reader: batch::Batcher::start(db.clone(), conversations::ReadThreads(retention)),
            db,
            retention,
            vault,
        })))
    }

    pub fn database(&self) -> &Database {
        &self.0.db
    }

    pub fn retention(&self) -> Retention {
        self.0.retention
    }

    /// Whose key this is or once was. The caller must still find it in a fresh [`Snapshot`], which a
    /// turn reads anyway.
    pub async fn recognise(&self, api_key: &str) -> Result<Option<Grant>> {
        // Requests that arrive together with a new key share one read.
        let digest = key_digest(api_key);
        let vacancy = match self.0.grants.get_value_or_guard_async(&digest).await {
            Ok(grant) => return Ok(Some(grant)),
            Err(vacancy) => vacancy,
        };
        let found = forgium_log::find_grant(&self.0.db, api_key).await?;
        Ok(found.inspect(|grant| _ = vacancy.insert(*grant)))
    }

    /// The key that signs `Forgium-Context` now.
    pub fn context_key(&self) -> Arc<PrivateKey> {
        self.0.key_ring.current().context
    }
}

/// In a narrower encoding, one emoji would fail every turn that shares its commit. `SQL_ASCII`
/// stores any bytes.
async fn require_utf8(connection: &mut sqlx::PgConnection) -> Result<()> {
    let query =
        sqlx::query_scalar("SELECT current_setting('server_encoding') IN ('UTF8', 'SQL_ASCII')");
    let is_utf8: bool = query.fetch_one(connection).await?;
    is_utf8.then_some(()).ok_or(forgium_log::Error::Unusable(
        "the database's encoding must be UTF8",
    ))
}

/// A new id. Ids from one process sort in the order that they were made.
pub fn fresh_id<Id: From<Uuid>>() -> Id {
    Uuid::now_v7().into()
}
