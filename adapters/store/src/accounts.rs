//! Accounts in memory.
//!
//! Nothing is invalidated by time or by message. Whoever uses an account first reads its version
//! from the database, so a change that has returned on any node is seen by all.

use std::sync::Arc;

use chrono::{DateTime, Utc};
use forgium_core::audit::{Chain, Seal};
use forgium_core::event::{Actor, Version};
use forgium_core::id::AccountId;
use forgium_limiter::{Limiter, Permit};
use forgium_log::{Connection, Database, Error, Result, Transaction};
use uuid::Uuid;

use crate::snapshot_cache::SnapshotCache;
use crate::vault::{PSEUDONYM_KEY, Vault};
use crate::{AccountChange, SigningKeys, Snapshot};

/// Loads accounts, and begins changes to them. Clones share one cache.
#[derive(Clone)]
pub struct Accounts {
    db: Database,
    vault: Arc<Vault>,
    signing_keys: SigningKeys,
    cache: Arc<SnapshotCache>,
    /// Turns that notice the same change load it once.
    loading: Arc<Limiter<AccountId>>,
    /// Writers queue here rather than on the account's row, where each would hold a connection.
    writing: Arc<Limiter<AccountId>>,
}

impl Accounts {
    pub(crate) fn new(db: Database, vault: Arc<Vault>, signing_keys: SigningKeys) -> Self {
        Self {
            db,
            vault,
            signing_keys,
            cache: Arc::new(SnapshotCache::new()),
            loading: Arc::new(Limiter::per_key(1)),
            writing: Arc::new(Limiter::per_key(1)),
        }
    }

    /// The account as it is now.
    pub async fn current(&self, id: AccountId) -> Result<Arc<Snapshot>> {
        const BEGIN: &str = "BEGIN ISOLATION LEVEL REPEATABLE READ";
        const READ_HEAD: &str = "SELECT checkpoint FROM account_heads WHERE account_id = $1";

        let mut transaction = self.db.pool().begin_with(BEGIN).await?;
        let snapshot = self.advance(&mut transaction, id, READ_HEAD).await?;
        transaction.commit().await?;
        Ok(snapshot)
    }

    /// The account at `version`, or later. With `None`, at any version.
    pub async fn at_version(
        &self,
        id: AccountId,
        version: Option<Version>,
    ) -> Result<Arc<Snapshot>> {
        let fits =
            |latest: &Arc<Snapshot>| version.is_none_or(|wanted| latest.chain.version() == wanted);
        let seen = self.cache.get(id);
        if let Some(latest) = seen.clone().filter(fits) {
            return Ok(latest);
        }
        let _loading = self.loading.acquire(&id, 1).await;
        let is_new_enough = |latest: &Arc<Snapshot>| {
            let was_loaded_meanwhile = seen.as_ref().is_none_or(|seen| !Arc::ptr_eq(seen, latest));
            was_loaded_meanwhile && Some(latest.chain.version()) >= version
        };
        match self.cache.get(id).filter(is_new_enough) {
            Some(latest) => Ok(latest),
            None => self.current(id).await,
        }
    }

    /// Locks the account for a change.
    pub async fn change(&self, id: AccountId, actor: Actor) -> Result<AccountChange> {
        let write_lock = self.writing.acquire(&id, 1).await;
        let transaction = self.db.pool().begin().await?;
        self.change_within(transaction, write_lock, id, actor).await
    }

    /// Begins the first change of a new account, which exists only if that change commits.
    pub(crate) async fn create(&self, id: AccountId, actor: Actor) -> Result<AccountChange> {
        let write_lock = self.writing.acquire(&id, 1).await;
        let mut transaction = self.db.pool().begin().await?;
        sqlx::query("INSERT INTO account_heads (account_id, version) VALUES ($1, 0)")
            .bind(Uuid::from(id))
            .execute(&mut *transaction)
            .await?;
        let pseudonym_key = rand::random::<[u8; 32]>();
        self.vault
            .put(&mut *transaction, id.into(), PSEUDONYM_KEY, &pseudonym_key)
            .await?;
        self.change_within(transaction, write_lock, id, actor).await
    }

    async fn change_within(
        &self,
        mut transaction: Transaction,
        write_lock: Permit<AccountId>,
        id: AccountId,
        actor: Actor,
    ) -> Result<AccountChange> {
        const LOCK_HEAD: &str =
            "SELECT checkpoint FROM account_heads WHERE account_id = $1 FOR UPDATE";

        let before = self.advance(&mut transaction, id, LOCK_HEAD).await?;
        // A signed date can never be corrected, so it comes straight from the database.
        let clock = sqlx::query_scalar("SELECT clock_timestamp()");
        let now: DateTime<Utc> = clock.fetch_one(&mut *transaction).await?;
        let (vault, signing_keys) = (Arc::clone(&self.vault), self.signing_keys.clone());
        Ok(AccountChange::new(
            transaction,
            write_lock,
            before,
            actor,
            now.into(),
            vault,
            signing_keys,
        ))
    }

    /// Brings the account up to the checkpoint that `read_head` selects. Nothing of the account may
    /// change after that while `connection` reads.
    async fn advance(
        &self,
        connection: &mut Connection,
        id: AccountId,
        read_head: &'static str,
    ) -> Result<Arc<Snapshot>> {
        // The cache is read before the head, so it can be ahead only if a backup was restored.
        let known = self.cache.get(id);
        let query = sqlx::query_scalar(read_head).bind(Uuid::from(id));
        let checkpoint: Option<String> = query.fetch_one(&mut *connection).await?;
        let seal = checkpoint
            .as_deref()
            .map(serde_json::from_str::<Seal>)
            .transpose();
        let seal = seal.map_err(|_| Error::Unusable("an account's checkpoint cannot be read"))?;
        let chain = seal.map_or_else(|| Chain::start(id), |seal| seal.chain());
        let base = match known {
            Some(known) if known.chain == chain => return Ok(known),
            known => known.filter(|known| known.chain.version() < chain.version()),
        };
        let snapshot = Snapshot::load(connection, &self.vault, id, base.as_deref(), chain);
        let snapshot = Arc::new(snapshot.await?);
        self.cache.put(Arc::clone(&snapshot));
        Ok(snapshot)
    }
}
