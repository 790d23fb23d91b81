//! The write side: the only code that appends events or opens secrets.
//!
//! Invariant: whatever returns `Ok` here has been committed durably. An error at commit means
//! "unknown", so nothing is retried behind the caller's back.

mod accounts;
mod append;
mod batch;
mod change;
mod conversations;
mod embeddings;
mod expiry;
mod grants;
mod interactions;
mod openings;
mod provisioning;
mod signing;
mod snapshot;
mod vault;

use std::sync::Arc;

use forgium_log::{Database, Result, Retention};
use uuid::Uuid;

pub use accounts::Accounts;
pub use append::{Appender, Commit, TurnText};
pub use change::{AccountChange, EarlierReply, IdempotentRequest};
pub use conversations::{Conversations, Recall, Thread};
pub use embeddings::EmbeddingTable;
pub use expiry::Expiry;
pub use grants::Grants;
pub use interactions::Interactions;
pub use openings::{Opening, Openings};
pub use provisioning::{AccountSummary, IssuedKey, KeySummary, Provisioning};
pub use signing::{NewSigningKey, SigningKeys};
pub use snapshot::Snapshot;
pub use vault::MasterKey;

use vault::Vault;

/// Opens the parts of the write side and hands them out. Each part holds only what it needs.
#[derive(Clone)]
pub struct Store(Arc<Parts>);

struct Parts {
    db: Database,
    retention: Retention,
    vault: Arc<Vault>,
    accounts: Accounts,
    appender: Appender,
    conversations: Conversations,
    embeddings: EmbeddingTable,
    expiry: Expiry,
    grants: Grants,
    interactions: Interactions,
    openings: Openings,
    provisioning: Provisioning,
    signing_keys: SigningKeys,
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
        let vault = Arc::new(Vault::open(&mut connection, master_key).await?);
        let signing_keys = SigningKeys::open(db.clone(), Arc::clone(&vault)).await?;
        let accounts = Accounts::new(db.clone(), Arc::clone(&vault), signing_keys.clone());
        Ok(Self(Arc::new(Parts {
            accounts: accounts.clone(),
            appender: Appender::start(db.clone()),
            conversations: Conversations::start(db.clone(), retention),
            embeddings: EmbeddingTable::new(db.clone()),
            expiry: Expiry::new(db.clone(), retention),
            grants: Grants::new(db.clone()),
            interactions: Interactions::new(db.clone(), retention),
            openings: Openings::new(db.clone(), retention),
            provisioning: Provisioning::new(db.clone(), accounts),
            signing_keys,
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

    pub fn accounts(&self) -> &Accounts {
        &self.0.accounts
    }

    pub fn appender(&self) -> &Appender {
        &self.0.appender
    }

    pub fn conversations(&self) -> &Conversations {
        &self.0.conversations
    }

    pub fn embeddings(&self) -> &EmbeddingTable {
        &self.0.embeddings
    }

    pub fn expiry(&self) -> &Expiry {
        &self.0.expiry
    }

    pub fn grants(&self) -> &Grants {
        &self.0.grants
    }

    pub fn interactions(&self) -> &Interactions {
        &self.0.interactions
    }

    pub fn openings(&self) -> &Openings {
        &self.0.openings
    }

    pub fn provisioning(&self) -> &Provisioning {
        &self.0.provisioning
    }

    pub fn signing_keys(&self) -> &SigningKeys {
        &self.0.signing_keys
    }

    /// From now on only `new_key` opens the vault.
    pub async fn rotate_master_key(&self, new_key: &MasterKey) -> Result<()> {
        self.0
            .vault
            .rotate_master_key(self.0.db.pool(), new_key)
            .await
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
