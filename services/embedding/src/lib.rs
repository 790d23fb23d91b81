//! Sentence embeddings, computed in this process.
//!
//! Nothing is downloaded or loaded until it is needed, and no work runs on the async executor.
//! Without a model every answer is `None`, and ranking goes by words alone.

mod bert;
mod hub;
mod model;
mod source;
#[cfg(test)]
mod tests;
mod weights;

use std::num::NonZero;
use std::sync::{Arc, OnceLock};
use std::thread::available_parallelism;
use std::time::Duration;

use anyhow::Result;
use forgium_domain::capability::{Capability, Revision};
use forgium_domain::id::CapabilityId;
use forgium_domain::ranking::{Meaning, Similarity, passages};
use forgium_domain::turn::Catalog;
use quick_cache::sync::Cache;
use tokio::sync::{Mutex, Semaphore};
use tokio::task::spawn_blocking;
use tokio::time::Instant;

pub use hub::Repository;
use model::Model;
pub use source::{DEFAULT_MODEL, Source};

const RETRY_AFTER: Duration = Duration::from_secs(10 * 60);
/// With the default model, 1.5 KB each.
const CACHED_REVISIONS: usize = 100_000;
/// Accounts take turns after this many, so a large import does not hold up a small one.
const CAPABILITIES_AT_ONCE: usize = 16;

/// Clones share the model and the cache.
#[derive(Clone)]
pub struct Embedder(Arc<Shared>);

struct Shared {
    source: Source,
    loaded: OnceLock<Arc<Loaded>>,
    /// Held while loading.
    last_failure: Mutex<Option<Instant>>,
}

struct Loaded {
    model: Model,
    meanings: Cache<(CapabilityId, Revision), Arc<Meaning>>,
    /// Held while embedding capabilities, so that turns which arrive together do the work once.
    indexing: Arc<Mutex<()>>,
    cores: Arc<Semaphore>,
}

impl Embedder {
    pub fn new(source: Source) -> Self {
        Self(Arc::new(Shared {
            source,
            loaded: OnceLock::new(),
            last_failure: Mutex::new(None),
        }))
    }

    /// Downloads and loads the model now, and says whether there is one.
    pub async fn prepare(&self) -> bool {
        self.loaded().await.is_some()
    }

    /// For work that is better with the model, but no reason to load it.
    pub fn if_loaded(&self) -> Option<&Self> {
        self.0.loaded.get().map(|_| self)
    }

    /// Waits for the model, and for any revision in `catalog` that was not embedded before.
    pub async fn similarity(&self, catalog: &Catalog, message: &str) -> Option<Similarity> {
        let loaded = self.loaded().await?;
        reported(loaded.similarity(catalog, message.to_owned()).await)
    }

    /// One vector of length 1 for each text, of which only the first 128 tokens count.
    pub async fn embed(&self, texts: Vec<String>) -> Option<Vec<Vec<f32>>> {
        let loaded = self.loaded().await?;
        reported(loaded.compute(move |model| model.embed(&texts)).await)
    }

    async fn loaded(&self) -> Option<&Arc<Loaded>> {
        if self.0.loaded.get().is_none() && self.0.source != Source::None {
            // In its own task, the download outlives a client that hangs up.
            let shared = Arc::clone(&self.0);
            tokio::spawn(async move { shared.load().await })
                .await
                .ok()?;
        }
        self.0.loaded.get()
    }
}

impl Shared {
    async fn load(&self) {
        let mut last_failure = self.last_failure.lock().await;
        let resting = last_failure.is_some_and(|at| at.elapsed() < RETRY_AFTER);
        if resting || self.loaded.get().is_some() {
            return;
        }
        match reported(self.source.open().await) {
            Some(model) => _ = self.loaded.set(Arc::new(Loaded::new(model))),
            None => *last_failure = Some(Instant::now()),
        }
    }
}

impl Loaded {
    fn new(model: Model) -> Self {
        let cores = available_parallelism().map_or(1, NonZero::get);
        Self {
            model,
            meanings: Cache::new(CACHED_REVISIONS),
            indexing: Arc::default(),
            cores: Arc::new(Semaphore::new(cores)),
        }
    }

    async fn similarity(self: &Arc<Self>, catalog: &Catalog, text: String) -> Result<Similarity> {
        let mut meanings = Vec::with_capacity(catalog.eligible().len());
        for batch in catalog.eligible().chunks(CAPABILITIES_AT_ONCE) {
            let cached: Option<Vec<_>> = batch.iter().map(|it| self.cached(it)).collect();
            meanings.extend(match cached {
                Some(cached) => cached,
                None => self.index(batch.to_vec()).await?,
            });
        }
        self.compute(move |model| {
            let message = model.embed(&[text])?.concat();
            Ok(Similarity::new(&message, meanings.iter().map(Arc::as_ref)))
        })
        .await
    }

    async fn index(self: &Arc<Self>, batch: Vec<Arc<Capability>>) -> Result<Vec<Arc<Meaning>>> {
        let indexing = Arc::clone(&self.indexing).lock_owned().await;
        let this = Arc::clone(self);
        spawn_blocking(move || {
            let _held = indexing;
            batch.iter().map(|it| this.meaning(it)).collect()
        })
        .await?
    }

    fn cached(&self, capability: &Capability) -> Option<Arc<Meaning>> {
        self.meanings.get(&(capability.id, capability.revision))
    }

    fn meaning(&self, capability: &Capability) -> Result<Arc<Meaning>> {
        let key = (capability.id, capability.revision);
        self.meanings.get_or_insert_with(&key, || {
            let vectors = self.model.embed(&passages(capability))?;
            Ok(Arc::new(Meaning::new(vectors)))
        })
    }

    /// Runs `work` off the executor, at most once for each core at a time.
    async fn compute<T: Send + 'static>(
        self: &Arc<Self>,
        work: impl FnOnce(&Model) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let core = Arc::clone(&self.cores).acquire_owned().await?;
        let this = Arc::clone(self);
        spawn_blocking(move || {
            let _held = core;
            work(&this.model)
        })
        .await?
    }
}

fn reported<T>(result: Result<T>) -> Option<T> {
    let report = |error: &anyhow::Error| {
        tracing::warn!("the embedding model is unavailable, so ranking is lexical: {error:#}");
    };
    result.inspect_err(report).ok()
}
