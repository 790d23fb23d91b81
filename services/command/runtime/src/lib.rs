//! The agent runtime: the I/O around the decisions in `forgium_conversation`.
//!
//! A turn makes one database read and shares one commit, and holds no connection in between.

mod admission;
mod answering;
mod contract_test;
mod executor;
mod gap;
mod http;
mod image;
mod in_flight;
mod lanes;
mod meanings;
mod meter;
mod model;
mod rehearsal;
mod reply;
mod selection;
mod telemetry;
mod turn;

use std::sync::Arc;

use forgium_core::capability::Destinations;
use forgium_embedding::Embedder;
use forgium_ocr::{Limits, Ocr};
use forgium_store::Store;

pub use admission::{Admitted, Rejection};
pub use contract_test::{Passed, TestError};
pub use model::{ExtraBody, ModelSettings};
pub use reply::{Progress, Reply};
pub use telemetry::continue_trace;

/// What `model` says in a reply when no model took part.
pub const BUILTIN: &str = "builtin";

pub struct Settings {
    /// The `iss` of `Forgium-Context`.
    pub issuer: String,
    pub destinations: Destinations,
    /// `None` is the built-in engine.
    pub model: Option<ModelSettings>,
    /// Asked when the first fails or calls no tool.
    pub fallback_model: Option<ModelSettings>,
    /// Reads images. `None` is Tesseract.
    pub vision_model: Option<ModelSettings>,
    pub embedder: Embedder,
}

#[derive(Clone)]
pub struct Runtime(Arc<Inner>);

struct Inner {
    store: Store,
    executor: executor::Executor,
    model: Option<model::Model>,
    fallback_model: Option<model::Model>,
    embedder: Embedder,
    meanings: meanings::Meanings,
    vision_model: Option<model::Model>,
    ocr: Ocr,
    tools: model::Tools,
    in_flight: in_flight::InFlight,
    rehearsals: tokio::sync::Semaphore,
    instruments: telemetry::Instruments,
}

/// From this size, a result is worth accounting for, in time and in memory.
const LARGE_BYTES: usize = 32 << 10;

/// Runs work whose cost grows with `bytes`. A megabyte takes long enough to delay other accounts'
/// turns, so for a large input the thread first hands its other tasks on.
fn in_proportion<T>(bytes: usize, work: impl FnOnce() -> T) -> T {
    if bytes < LARGE_BYTES {
        work()
    } else {
        tokio::task::block_in_place(work)
    }
}

impl Runtime {
    pub fn new(store: Store, settings: Settings) -> reqwest::Result<Self> {
        Ok(Self(Arc::new(Inner {
            executor: executor::Executor::new(
                store.clone(),
                settings.issuer,
                settings.destinations,
            )?,
            model: settings.model.map(model::Model::new).transpose()?,
            fallback_model: settings.fallback_model.map(model::Model::new).transpose()?,
            embedder: settings.embedder,
            meanings: meanings::Meanings::new(store.clone()),
            vision_model: settings.vision_model.map(model::Model::new).transpose()?,
            ocr: Ocr::new(Limits::default()),
            tools: model::Tools::default(),
            in_flight: in_flight::InFlight::default(),
            rehearsals: tokio::sync::Semaphore::new(rehearsal::MAX_REHEARSALS),
            instruments: telemetry::Instruments::new(),
            store,
        })))
    }

    pub fn embedder(&self) -> &Embedder {
        &self.0.embedder
    }

    pub fn destinations(&self) -> &Destinations {
        self.0.executor.destinations()
    }
}
