//! Each capability's embedding: from memory, else from Postgres, else from the model.
//!
//! Embedding 1,000 capabilities takes many seconds, so that starts when they are published. A turn
//! waits for missing vectors as long as its patience lasts, and then ranks with those that are ready.

use std::sync::Arc;

use forgium_conversation::Turn;
use forgium_core::capability::{Capability, Revision};
use forgium_core::catalog::Catalog;
use forgium_core::id::{AccountId, CapabilityId};
use forgium_embedding::{Embedder, Encoder};
use forgium_limiter::Limiter;
use forgium_routing::CatalogIndex;
use forgium_routing::builtin::{self, RemarkEmbeddings, Resemblance, Synonyms};
use forgium_routing::ranking::{Embedding, Passages, Similarity};
use forgium_store::{Snapshot, Store};
use quick_cache::sync::Cache;
use tokio::sync::OnceCell;

use crate::agenda::Agenda;
use crate::models::Models;
use crate::patience::Patience;

/// With the default model, 1.5 KB each.
const CACHED_REVISIONS: usize = 100_000;
/// This many are looked for with one query. Another node may be embedding the same catalogue, and after this many
/// its work is picked up.
const CAPABILITIES_AT_ONCE: usize = 32;

pub struct Embeddings {
    store: Store,
    embedder: Embedder,
    models: Arc<Models>,
    known: Cache<(CapabilityId, Revision), Arc<Embedding>>,
    /// Each account has one permit, so that turns which arrive together do the work once.
    loading: Limiter<AccountId>,
    /// Held for one capability at a time: accounts take turns, and messages never queue behind them.
    computing: tokio::sync::Mutex<()>,
    changed_accounts: Agenda,
    remarks: OnceCell<RemarkEmbeddings>,
}

impl Embeddings {
    pub(crate) fn new(store: Store, embedder: Embedder, models: Arc<Models>) -> Self {
        Self {
            store,
            embedder,
            models,
            known: Cache::new(CACHED_REVISIONS),
            loading: Limiter::per_key(1),
            computing: tokio::sync::Mutex::default(),
            changed_accounts: Agenda::default(),
            remarks: OnceCell::new(),
        }
    }

    pub fn embedder(&self) -> &Embedder {
        &self.embedder
    }

    /// Has [`Self::embed_ahead`] look at the account. Call it once the change is committed.
    pub fn catalog_changed(&self, account_id: AccountId) {
        self.changed_accounts.add(account_id);
    }

    /// Has the work that a turn could not wait for go on without it.
    pub(crate) fn catch_up(&self, account: &Snapshot, patience: &Patience) {
        if patience.has_run_out() {
            self.catalog_changed(account.id);
        }
    }

    /// Embeds what changed catalogues' turns will need. Runs until it is dropped.
    pub async fn embed_ahead(self: Arc<Self>) {
        loop {
            for account_id in self.changed_accounts.take().await {
                // After a failure, the first turn does it.
                if let Ok(snapshot) = self.store.accounts().current(account_id).await
                    && self.models.need_ranking(snapshot.catalog())
                    && let Some(encoder) = self.embedder.load().await
                {
                    self.of(&snapshot, snapshot.catalog(), encoder).await;
                    self.prune(&snapshot, encoder).await;
                    if self.models.primary.is_none() {
                        self.remarks(encoder).await;
                    }
                }
            }
        }
    }

    /// `catalog` is the account's, or a draft of it. `message_vector` is computed only if it is
    /// still `None`.
    pub(crate) async fn similarity(
        &self,
        account: &Snapshot,
        catalog: &Catalog,
        message: &str,
        message_vector: &mut Option<Vec<f32>>,
        patience: &mut Patience,
    ) -> Option<Similarity> {
        let encoder = patience.wait_for(self.embedder.load()).await?;
        if message_vector.is_none() {
            *message_vector = encoder.embed(vec![message.to_owned()]).await?.pop();
        }
        let message_vector = message_vector.as_ref()?;
        if let Some(all) = patience.wait_for(self.of(account, catalog, encoder)).await {
            return Some(Similarity::new(message_vector, all.iter().map(Arc::as_ref)));
        }
        let ready = Vec::from_iter(catalog.eligible().iter().map(|it| self.known.get(&key(it))));
        let similarity = Similarity::of_some(message_vector, ready.iter().map(Option::as_deref));
        ready.iter().any(Option::is_some).then_some(similarity)
    }

    /// What the message is close to in meaning, for the built-in engine.
    pub(crate) async fn resemblance(
        &self,
        turn: &Turn<'_>,
        index: &CatalogIndex,
        message_vector: Option<&[f32]>,
    ) -> Option<Resemblance> {
        // An opening message responds to nothing, so it need not wait for these embeddings.
        turn.conversation.last()?;
        let encoder = self.embedder.if_loaded()?;
        let remarks = self.remarks(encoder).await?;
        let rest = match builtin::without_values(turn) {
            Some(text) => encoder.embed(vec![text]).await?.pop(),
            None => None,
        };
        let rewords_the_topic = match Synonyms::in_question(turn, index) {
            Some(words) => words.are_found(encoder.embed(words.texts()).await?),
            None => false,
        };
        Some(Resemblance {
            rewords_the_topic,
            whole: remarks.nearest(message_vector?),
            without_values: rest.and_then(|vector| remarks.nearest(&vector)),
        })
    }

    async fn remarks(&self, encoder: &Encoder) -> Option<&RemarkEmbeddings> {
        let embed = async || {
            let vectors = encoder.embed(RemarkEmbeddings::texts()).await;
            vectors.map(RemarkEmbeddings::new).ok_or(())
        };
        self.remarks.get_or_try_init(embed).await.ok()
    }

    /// Gives one embedding for each eligible capability.
    async fn of(
        &self,
        account: &Snapshot,
        catalog: &Catalog,
        encoder: &Encoder,
    ) -> Option<Vec<Arc<Embedding>>> {
        let mut embeddings = Vec::with_capacity(catalog.eligible().len());
        for batch in catalog.eligible().chunks(CAPABILITIES_AT_ONCE) {
            embeddings.extend(match self.in_memory(batch) {
                Some(known) => known,
                None => self.load(account, batch, encoder).await?,
            });
        }
        Some(embeddings)
    }

    fn in_memory(&self, batch: &[Arc<Capability>]) -> Option<Vec<Arc<Embedding>>> {
        batch.iter().map(|it| self.known.get(&key(it))).collect()
    }

    async fn load(
        &self,
        account: &Snapshot,
        batch: &[Arc<Capability>],
        encoder: &Encoder,
    ) -> Option<Vec<Arc<Embedding>>> {
        let _our_turn = self.loading.acquire(&account.id, 1).await;
        if let Some(found_meanwhile) = self.in_memory(batch) {
            return Some(found_meanwhile);
        }
        let passages_of = |it: &Arc<Capability>| Passages::of(it, encoder.fingerprint());
        let passages: Vec<_> = batch.iter().map(passages_of).collect();
        let digests: Vec<_> = passages.iter().map(|it| it.digest).collect();
        let stored = self.store.embeddings().find(account.id, &digests).await;
        let mut stored = stored.inspect_err(report).unwrap_or_default();

        let mut embeddings = Vec::with_capacity(batch.len());
        for (capability, passages) in batch.iter().zip(passages) {
            let known = self.known.get(&key(capability));
            let embedding = match known.or_else(|| stored.remove(&passages.digest).map(Arc::new)) {
                Some(embedding) => embedding,
                None => Arc::new(self.embed(account, capability, passages, encoder).await?),
            };
            self.known.insert(key(capability), Arc::clone(&embedding));
            embeddings.push(embedding);
        }
        Some(embeddings)
    }

    async fn embed(
        &self,
        account: &Snapshot,
        capability: &Capability,
        passages: Passages,
        encoder: &Encoder,
    ) -> Option<Embedding> {
        let our_turn = self.computing.lock().await;
        let embedding = Embedding::new(encoder.embed(passages.texts).await?);
        drop(our_turn);
        // A draft's is not kept, so the table grows no faster than the log.
        if account.account.capabilities.contains_key(&capability.id) {
            let kept = self
                .store
                .embeddings()
                .keep(account.id, passages.digest, &embedding);
            let _ = kept.await.inspect_err(report);
        }
        Some(embedding)
    }

    /// Deletes the stored embeddings of earlier wordings, deleted capabilities and other models.
    async fn prune(&self, account: &Snapshot, encoder: &Encoder) {
        let digest = |it: &Arc<Capability>| Passages::of(it, encoder.fingerprint()).digest;
        let in_use: Vec<_> = account.account.capabilities.values().map(digest).collect();
        let pruned = self.store.embeddings().prune(account.id, &in_use).await;
        let _ = pruned.inspect_err(report);
    }
}

fn key(capability: &Capability) -> (CapabilityId, Revision) {
    (capability.id, capability.revision)
}

/// It costs only time, so the turn goes on.
fn report(error: &forgium_log::Error) {
    tracing::warn!(%error, "the stored embeddings are unavailable");
}
