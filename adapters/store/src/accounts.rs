//! Accounts in memory.
//!
//! Nothing is invalidated by time or by message. Whoever uses an account first reads its version
//! from the database, so a change that has returned on any node is seen by all.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use forgium_core::account::{Account, Refusal};
use forgium_core::audit::{Chain, Seal};
use forgium_core::capability::{Definition, Revision};
use forgium_core::catalog::{Catalog, HTTP_CHANNEL};
use forgium_core::event::{Event, Version};
use forgium_core::id::{AccountId, CapabilityId};
use forgium_core::manifest::Replacement;
use forgium_core::pseudonym::Pseudonyms;
use forgium_core::time::Timestamp;
use forgium_log::{Error, Result};
use forgium_routing::CatalogIndex;
use secrecy::SecretString;
use sqlx::PgConnection;
use uuid::Uuid;

use crate::vault::Vault;
use crate::{Store, Thread};

const CACHED_ACCOUNTS: usize = 10_000;
pub(crate) const PSEUDONYM_KEY: &str = "pseudonyms";
pub(crate) const CREDENTIAL_PREFIX: &str = "credential:";

/// An account at one version, with its secrets.
pub struct Snapshot {
    pub id: AccountId,
    pub account: Account,
    pub index: Arc<CatalogIndex>,
    pub pseudonyms: Pseudonyms,
    credentials: HashMap<String, SecretString>,
    pub(crate) chain: Chain,
    pub(crate) changed_at: Timestamp,
}

impl Snapshot {
    pub fn catalog(&self) -> &Catalog {
        self.index.catalog()
    }

    pub fn credential(&self, credential_ref: &str) -> Option<&SecretString> {
        self.credentials.get(credential_ref)
    }

    pub fn thread(&self, user_id: &str, conversation_id: &str) -> Thread {
        Thread {
            account_id: self.id,
            subject: self.pseudonyms.subject(user_id),
            conversation: self.pseudonyms.conversation(conversation_id),
        }
    }
}

#[derive(Default)]
pub(crate) struct Slot {
    latest: Mutex<Option<Arc<Snapshot>>>,
    /// Turns that notice the same change load it once.
    loading: tokio::sync::Mutex<()>,
    /// Writers queue here rather than on the account's row, where each would hold a connection.
    pub writing: Arc<tokio::sync::Mutex<()>>,
}

impl Slot {
    fn latest(&self) -> Option<Arc<Snapshot>> {
        self.latest.lock().expect("no holder can panic").clone()
    }
}

pub(crate) struct Accounts {
    slots: quick_cache::sync::Cache<AccountId, Arc<Slot>>,
    vault: Arc<Vault>,
}

impl Accounts {
    pub fn new(vault: Arc<Vault>) -> Self {
        let slots = quick_cache::sync::Cache::new(CACHED_ACCOUNTS);
        Self { slots, vault }
    }

    pub fn slot(&self, id: AccountId) -> Arc<Slot> {
        let Ok(slot) = self
            .slots
            .get_or_insert_with(&id, || Ok::<_, std::convert::Infallible>(Arc::default()));
        slot
    }

    /// Brings the account up to the checkpoint that `read_head` selects. Nothing of the account may
    /// change after that while `connection` reads.
    pub async fn advance(
        &self,
        connection: &mut PgConnection,
        id: AccountId,
        read_head: &'static str,
    ) -> Result<Arc<Snapshot>> {
        let slot = self.slot(id);
        // Taken before the head is read, so that it can be ahead only if a backup was restored.
        let known = slot.latest();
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
        let snapshot = Arc::new(self.load(connection, id, base.as_deref(), chain).await?);
        *slot.latest.lock().expect("no holder can panic") = Some(Arc::clone(&snapshot));
        Ok(snapshot)
    }

    async fn load(
        &self,
        connection: &mut PgConnection,
        id: AccountId,
        base: Option<&Snapshot>,
        chain: Chain,
    ) -> Result<Snapshot> {
        let mut account = base.map(|base| base.account.clone()).unwrap_or_default();
        let mut index = base.map(|base| Arc::clone(&base.index));
        let mut version = base.map(|base| base.chain.version()).unwrap_or_default();
        let mut changed_at = Timestamp::default();
        while version < chain.version() {
            let page = forgium_log::stream_page(&mut *connection, id, id, version).await?;
            if page.is_empty() {
                break;
            }
            for recorded in page {
                let event = recorded.decode()?;
                // These are frequent, and the catalogue's search index is worth keeping.
                if !matches!(event, Event::SubjectErased(_) | Event::RetentionSwept(_)) {
                    index = None;
                }
                (version, changed_at) = (recorded.version, recorded.envelope.at);
                let applied = account.apply(version, changed_at, event);
                applied.map_err(|cause| recorded.undecodable(cause))?;
            }
        }

        let secrets = self.vault.all(connection, id.into()).await?;
        let pseudonym_key = secrets.iter().find(|(name, _)| name == PSEUDONYM_KEY);
        let (_, pseudonym_key) =
            pseudonym_key.ok_or(Error::Unusable("an account has no pseudonym key"))?;
        let credentials = secrets.iter().filter_map(|(name, secret)| {
            let credential_ref = name.strip_prefix(CREDENTIAL_PREFIX)?.to_owned();
            Some((credential_ref, str::from_utf8(secret).ok()?.into()))
        });
        let new_index = || Arc::new(CatalogIndex::new(Catalog::of(&account, HTTP_CHANNEL)));
        Ok(Snapshot {
            id,
            index: index.unwrap_or_else(new_index),
            account,
            pseudonyms: Pseudonyms::new(pseudonym_key),
            credentials: credentials.collect(),
            chain,
            changed_at,
        })
    }
}

impl Store {
    /// The account as it is now.
    pub async fn account(&self, id: AccountId) -> Result<Arc<Snapshot>> {
        const BEGIN: &str = "BEGIN ISOLATION LEVEL REPEATABLE READ";
        const READ_HEAD: &str = "SELECT checkpoint FROM account_heads WHERE account_id = $1";

        let store = self.clone();
        // In its own task, since a caller dropped inside BEGIN would leave the transaction in the pool.
        let loading = tokio::spawn(async move {
            let mut transaction = store.0.db.pool().begin_with(BEGIN).await?;
            let snapshot = store
                .0
                .accounts
                .advance(&mut transaction, id, READ_HEAD)
                .await?;
            transaction.commit().await?;
            Ok(snapshot)
        });
        loading
            .await
            .map_err(|_| Error::Unusable("an account could not be loaded"))?
    }

    /// The account at `version`, or later. With `None`, at any version.
    pub async fn account_at(
        &self,
        id: AccountId,
        version: Option<Version>,
    ) -> Result<Arc<Snapshot>> {
        let slot = self.0.accounts.slot(id);
        let fits =
            |latest: &Arc<Snapshot>| version.is_none_or(|wanted| latest.chain.version() == wanted);
        let seen = slot.latest();
        if let Some(latest) = seen.clone().filter(fits) {
            return Ok(latest);
        }
        let _loading = slot.loading.lock().await;
        let is_new_enough = |latest: &Arc<Snapshot>| {
            let was_loaded_meanwhile = seen.as_ref().is_none_or(|seen| !Arc::ptr_eq(seen, latest));
            was_loaded_meanwhile && Some(latest.chain.version()) >= version
        };
        match slot.latest().filter(is_new_enough) {
            Some(latest) => Ok(latest),
            None => self.account(id).await,
        }
    }
}

/// The definition and domain that a capability had at `revision`.
pub(crate) async fn definition_at(
    connection: &mut PgConnection,
    snapshot: &Snapshot,
    id: CapabilityId,
    revision: Revision,
) -> Result<Result<Replacement, Refusal>> {
    let Some(version) = snapshot.account.definition_version(id, revision) else {
        return Ok(Err(Refusal::NotFound("revision")));
    };
    let page =
        forgium_log::stream_page(connection, snapshot.id, snapshot.id, Version(version.0 - 1))
            .await?;
    let missing = || Error::Unusable("a revision is missing from the log");
    let recorded = page.first().ok_or_else(missing)?;
    let (domain, stored) = match recorded.decode()? {
        Event::CapabilityPublished(published) => (published.domain, published.capability),
        Event::CapabilityRevised(revised) => (revised.domain, revised.capability),
        _ => return Err(missing()),
    };
    let definition =
        Definition::from_stored(&stored).map_err(|cause| recorded.undecodable(cause))?;
    Ok(Ok(Replacement {
        domain: Some(domain),
        definition: Arc::new(definition),
    }))
}
