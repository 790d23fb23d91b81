//! What each capability means, as a vector: from memory, else from Postgres, else from the model.
//!
//! A turn waits for any vector that is missing, since ranking without it could drop the right
//! capability. Embedding 1,000 takes many seconds, so that starts when they are published.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex, MutexGuard};

use forgium_core::capability::{Capability, Revision};
use forgium_core::catalog::Catalog;
use forgium_core::id::{AccountId, CapabilityId};
use forgium_embedding::Encoder;
use forgium_routing::ranking::{Embedding, Passages, Similarity};
use forgium_store::{Snapshot, Store};
use quick_cache::sync::Cache;
use tokio::sync::Notify;

use crate::Runtime;
use crate::lanes::Lanes;

/// With the default model, 1.5 KB each.
const CACHED_REVISIONS: usize = 100_000;
/// Looked for with one query. Another node may be embedding the same catalogue, and after this many
/// its work is picked up.
const CAPABILITIES_AT_ONCE: usize = 32;

pub(crate) struct Meanings {
    store: Store,
    known: Cache<(CapabilityId, Revision), Arc<Embedding>>,
    /// One permit each, so that turns which arrive together do the work once.
    seekers: Lanes<AccountId>,
    /// Held for one capability at a time: accounts take turns, and messages never queue behind them.
    embedding: tokio::sync::Mutex<()>,
    changed_accounts: Mutex<BTreeSet<AccountId>>,
    has_changes: Notify,
}

impl Runtime {
    /// Has [`Self::embed_ahead`] look at the account. Call it once the change is committed.
    pub fn catalog_changed(&self, account_id: AccountId) {
        self.0.meanings.changed_accounts().insert(account_id);
        self.0.meanings.has_changes.notify_one();
    }

    /// Embeds what changed catalogues' turns will need. Runs until it is dropped.
    pub async fn embed_ahead(self) {
        let meanings = &self.0.meanings;
        loop {
            meanings.has_changes.notified().await;
            let changed = std::mem::take(&mut *meanings.changed_accounts());
            for account_id in changed {
                // After a failure, the first turn does it.
                if let Ok(snapshot) = self.0.store.account(account_id).await
                    && self.ranks(snapshot.catalog())
                    && let Some(encoder) = self.0.embedder.load().await
                {
                    meanings.of(&snapshot, snapshot.catalog(), encoder).await;
                }
            }
        }
    }
}

impl Meanings {
    pub fn new(store: Store) -> Self {
        Self {
            store,
            known: Cache::new(CACHED_REVISIONS),
            seekers: Lanes::with_permits(1),
            embedding: tokio::sync::Mutex::default(),
            changed_accounts: Mutex::default(),
            has_changes: Notify::new(),
        }
    }

    /// `catalog` is the account's, or a draft of it. `embedding` is the message's, and is computed
    /// only if it is still `None`.
    pub async fn similarity(
        &self,
        account: &Snapshot,
        catalog: &Catalog,
        encoder: &Encoder,
        message: &str,
        embedding: &mut Option<Vec<f32>>,
    ) -> Option<Similarity> {
        if embedding.is_none() {
            *embedding = encoder.embed(vec![message.to_owned()]).await?.pop();
        }
        let meanings = self.of(account, catalog, encoder).await?;
        let meanings = meanings.iter().map(Arc::as_ref);
        Some(Similarity::new(embedding.as_ref()?, meanings))
    }

    /// One for each eligible capability.
    async fn of(
        &self,
        account: &Snapshot,
        catalog: &Catalog,
        encoder: &Encoder,
    ) -> Option<Vec<Arc<Embedding>>> {
        let mut meanings = Vec::with_capacity(catalog.eligible().len());
        for batch in catalog.eligible().chunks(CAPABILITIES_AT_ONCE) {
            meanings.extend(match self.in_memory(batch) {
                Some(known) => known,
                None => self.seek(account, batch, encoder).await?,
            });
        }
        Some(meanings)
    }

    fn in_memory(&self, batch: &[Arc<Capability>]) -> Option<Vec<Arc<Embedding>>> {
        batch.iter().map(|it| self.known.get(&key(it))).collect()
    }

    async fn seek(
        &self,
        account: &Snapshot,
        batch: &[Arc<Capability>],
        encoder: &Encoder,
    ) -> Option<Vec<Arc<Embedding>>> {
        let _our_turn = self.seekers.acquire(&account.id, 1).await;
        if let Some(found_meanwhile) = self.in_memory(batch) {
            return Some(found_meanwhile);
        }
        let passages_of = |it: &Arc<Capability>| Passages::of(it, encoder.fingerprint());
        let passages: Vec<_> = batch.iter().map(passages_of).collect();
        let digests: Vec<_> = passages.iter().map(|it| it.digest).collect();
        let stored = self.store.meanings(account.id, &digests).await;
        let mut stored = stored.inspect_err(report).unwrap_or_default();

        let mut meanings = Vec::with_capacity(batch.len());
        for (capability, passages) in batch.iter().zip(passages) {
            let known = self.known.get(&key(capability));
            let meaning = match known.or_else(|| stored.remove(&passages.digest).map(Arc::new)) {
                Some(meaning) => meaning,
                None => Arc::new(self.embed(account, capability, passages, encoder).await?),
            };
            self.known.insert(key(capability), Arc::clone(&meaning));
            meanings.push(meaning);
        }
        Some(meanings)
    }

    async fn embed(
        &self,
        account: &Snapshot,
        capability: &Capability,
        passages: Passages,
        encoder: &Encoder,
    ) -> Option<Embedding> {
        let our_turn = self.embedding.lock().await;
        let meaning = Embedding::new(encoder.embed(passages.texts).await?);
        drop(our_turn);
        // A draft's is not kept, so the table grows no faster than the log.
        if account.account.capabilities.contains_key(&capability.id) {
            let kept = self
                .store
                .keep_meaning(account.id, passages.digest, &meaning);
            let _ = kept.await.inspect_err(report);
        }
        Some(meaning)
    }

    fn changed_accounts(&self) -> MutexGuard<'_, BTreeSet<AccountId>> {
        self.changed_accounts.lock().expect("no holder can panic")
    }
}

fn key(capability: &Capability) -> (CapabilityId, Revision) {
    (capability.id, capability.revision)
}

/// It costs only time, so the turn goes on.
fn report(error: &forgium_log::Error) {
    tracing::warn!(%error, "the stored embeddings are unavailable");
}
