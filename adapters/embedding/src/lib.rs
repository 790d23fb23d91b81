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
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};
use std::thread::available_parallelism;
use std::time::Duration;

use anyhow::Result;
use tokio::sync::{Mutex, Semaphore};
use tokio::task::spawn_blocking;
use tokio::time::Instant;

pub use hub::Repository;
use model::Model;
pub use source::{DEFAULT_MODEL, Source};

const RETRY_AFTER: Duration = Duration::from_secs(10 * 60);

/// Loads the model once. Clones share it.
#[derive(Clone)]
pub struct Embedder(Arc<Loader>);

struct Loader {
    source: Source,
    loaded: OnceLock<Encoder>,
    /// Whether anything but background work has asked for the model.
    is_wanted: AtomicBool,
    /// Held while loading.
    last_failure: Mutex<Option<Instant>>,
}

/// A model that has been loaded.
pub struct Encoder {
    model: Arc<Model>,
    cores: Arc<Semaphore>,
}

impl Embedder {
    pub fn new(source: Source) -> Self {
        Self(Arc::new(Loader {
            source,
            loaded: OnceLock::new(),
            is_wanted: AtomicBool::new(false),
            last_failure: Mutex::new(None),
        }))
    }

    /// Waits for the download and the loading, the first time.
    pub async fn load(&self) -> Option<&Encoder> {
        self.0.is_wanted.store(true, Ordering::Relaxed);
        self.load_for_background().await
    }

    /// The same, but [`Self::if_loaded`] goes on giving nothing, so turns do no more work than before.
    pub async fn load_for_background(&self) -> Option<&Encoder> {
        if self.0.loaded.get().is_none() && self.has_source() {
            // In its own task, the download outlives a client that hangs up.
            let loader = Arc::clone(&self.0);
            let loading = tokio::spawn(async move { loader.load().await });
            loading.await.ok()?;
        }
        self.0.loaded.get()
    }

    pub fn has_source(&self) -> bool {
        self.0.source != Source::None
    }

    /// Gives the model only if it is loaded already, for work that does not justify loading it.
    pub fn if_loaded(&self) -> Option<&Encoder> {
        let is_wanted = self.0.is_wanted.load(Ordering::Relaxed);
        self.0.loaded.get().filter(|_| is_wanted)
    }
}

impl Loader {
    async fn load(&self) {
        let mut last_failure = self.last_failure.lock().await;
        let resting = last_failure.is_some_and(|at| at.elapsed() < RETRY_AFTER);
        if resting || self.loaded.get().is_some() {
            return;
        }
        match reported(self.source.open().await) {
            Some(model) => _ = self.loaded.set(Encoder::new(model)),
            None => *last_failure = Some(Instant::now()),
        }
    }
}

impl Encoder {
    fn new(model: Model) -> Self {
        let cores = available_parallelism().map_or(1, NonZero::get);
        Self {
            model: Arc::new(model),
            cores: Arc::new(Semaphore::new(cores)),
        }
    }

    /// Differs between models whose vectors cannot be compared.
    pub fn fingerprint(&self) -> &[u8] {
        &self.model.fingerprint
    }

    /// One vector of length 1 for each text, of which only the first 128 tokens count.
    pub async fn embed(&self, texts: Vec<String>) -> Option<Vec<Vec<f32>>> {
        let core = Arc::clone(&self.cores).acquire_owned().await.ok()?;
        let model = Arc::clone(&self.model);
        let embedding = spawn_blocking(move || {
            let _held = core;
            model.embed(&texts)
        });
        reported(embedding.await.map_err(Into::into).flatten())
    }
}

fn reported<T>(result: Result<T>) -> Option<T> {
    let report = |error: &anyhow::Error| {
        tracing::warn!("the embedding model is unavailable, so ranking is lexical: {error:#}");
    };
    result.inspect_err(report).ok()
}
