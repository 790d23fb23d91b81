//! The write side: the only code that appends events or opens secrets.
//!
//! Invariant: whatever returns `Ok` here has been committed durably. An error at commit means
//! "unknown", so nothing is retried behind the caller's back.

mod accounts;
mod allowances;
mod append;
mod batch;
mod change;
mod conversations;
mod embeddings;
mod expiry;
mod feedback;
mod grants;
mod interactions;
mod past_turns;
mod provisioning;
mod schema;
mod signing;
mod snapshot;
mod snapshot_cache;
mod sweep_lease;
mod topics;
mod turn_keys;
mod vault;

use std::sync::Arc;

use forgium_core::retention::Retention;
use forgium_log::{Database, Result};
use uuid::Uuid;

pub use accounts::Accounts;
pub use allowances::Allowances;
pub use append::{Appender, Commit, TurnText};
pub use change::{AccountChange, EarlierReply, IdempotentRequest};
pub use conversations::{Conversations, Recall, Thread};
pub use embeddings::EmbeddingTable;
pub use expiry::{Expiry, MAX_EVENTS_SWEPT_AT_ONCE};
pub use feedback::Feedback;
pub use grants::{Bearer, Grants};
pub use interactions::Interactions;
pub use past_turns::{PastTurn, PastTurns};
pub use provisioning::{AccountSummary, IssuedKey, Provisioning};
pub use schema::require_utf8;
pub use signing::{NewSigningKey, SigningKeys};
pub use snapshot::Snapshot;
pub use sweep_lease::SweepLease;
pub use topics::TopicTables;
pub use turn_keys::{Claim, TurnKey, TurnKeys};
pub use vault::MasterKey;

use vault::Vault;

/// Opens the parts of the write side and hands them out. Each part holds only what it needs.
#[derive(Clone)]
pub struct Store(Arc<Parts>);

struct Parts {
    db: Database,
    vault: Arc<Vault>,
    accounts: Accounts,
    allowances: Allowances,
    appender: Appender,
    conversations: Conversations,
    embeddings: EmbeddingTable,
    expiry: Expiry,
    feedback: Feedback,
    grants: Grants,
    interactions: Interactions,
    past_turns: PastTurns,
    provisioning: Provisioning,
    signing_keys: SigningKeys,
    topics: TopicTables,
    turn_keys: TurnKeys,
}

impl Store {
    /// Migrates the database, creates the installation's keys on first use, and stores whatever
    /// `chosen` says of the retention.
    pub async fn open(db: Database, master_key: &MasterKey, chosen: Retention) -> Result<Self> {
        schema::migrate(&db).await?;
        db.become_writer();
        let vault = Arc::new(Vault::open(&mut *db.pool().acquire().await?, master_key).await?);
        let signing_keys = SigningKeys::open(db.clone(), Arc::clone(&vault)).await?;
        forgium_log::store_retention(&db, chosen).await?;
        forgium_log::store_default_retention(&db).await?;
        let accounts = Accounts::new(db.clone(), Arc::clone(&vault), signing_keys.clone());
        Ok(Self(Arc::new(Parts {
            accounts: accounts.clone(),
            allowances: Allowances::start(db.clone()),
            appender: Appender::start(db.clone()),
            conversations: Conversations::start(db.clone()),
            embeddings: EmbeddingTable::new(db.clone()),
            expiry: Expiry::new(db.clone()),
            feedback: Feedback::new(db.clone()),
            grants: Grants::new(db.clone(), Arc::clone(&vault)),
            interactions: Interactions::new(db.clone()),
            past_turns: PastTurns::new(db.clone()),
            provisioning: Provisioning::new(db.clone(), accounts),
            signing_keys,
            topics: TopicTables::new(db.clone()),
            turn_keys: TurnKeys::new(db.clone()),
            db,
            vault,
        })))
    }

    pub fn database(&self) -> &Database {
        &self.0.db
    }

    pub fn accounts(&self) -> &Accounts {
        &self.0.accounts
    }

    pub fn allowances(&self) -> &Allowances {
        &self.0.allowances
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

    pub fn feedback(&self) -> &Feedback {
        &self.0.feedback
    }

    pub fn grants(&self) -> &Grants {
        &self.0.grants
    }

    pub fn interactions(&self) -> &Interactions {
        &self.0.interactions
    }

    pub fn past_turns(&self) -> &PastTurns {
        &self.0.past_turns
    }

    pub fn provisioning(&self) -> &Provisioning {
        &self.0.provisioning
    }

    pub fn signing_keys(&self) -> &SigningKeys {
        &self.0.signing_keys
    }

    pub fn topics(&self) -> &TopicTables {
        &self.0.topics
    }

    pub fn turn_keys(&self) -> &TurnKeys {
        &self.0.turn_keys
    }

    /// From now on only `new_key` opens the vault.
    pub async fn rotate_master_key(&self, new_key: &MasterKey) -> Result<()> {
        self.0
            .vault
            .rotate_master_key(self.0.db.pool(), new_key)
            .await
    }
}

/// A new id. Ids from one process sort in the order that they were made.
pub fn fresh_id<Id: From<Uuid>>() -> Id {
    Uuid::now_v7().into()
}
