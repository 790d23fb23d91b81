//! The agent runtime: the I/O around the decisions of `forgium_conversation`.
//!
//! A turn holds no database connection while it waits for a model or an endpoint, and it shares its
//! commit with other turns.

mod admission;
mod agenda;
mod answering;
mod chaining;
mod contract_test;
mod embeddings;
mod image;
mod in_flight;
mod meter;
mod models;
mod patience;
mod progress;
mod prompts;
mod rehearsal;
mod reply;
mod retries;
mod selection;
mod telemetry;
mod tools;
mod topics;
mod turn;

use std::sync::Arc;
use std::time::Duration;

use forgium_core::capability::Destinations;
use forgium_embedding::Embedder;
use forgium_endpoints::Endpoints;
use forgium_store::Store;
use tokio_util::sync::CancellationToken;

pub use admission::{Admission, Admitted, Entry, Rejection};
pub use contract_test::{ContractTests, Passed, TestError, Tested};
pub use embeddings::Embeddings;
pub use models::{BUILTIN, Models};
pub use progress::Progress;
pub use rehearsal::Rehearsals;
pub use reply::Reply;
use selection::Selector;
pub use telemetry::continue_trace;
pub use tools::describe_for_an_agent;
pub use topics::Topics;
pub use turn::Turns;

pub struct Settings {
    /// The `iss` of `Forgium-Context`.
    pub issuer: String,
    pub destinations: Destinations,
    pub models: Models,
    pub embedder: Embedder,
    pub turn_timeout: Duration,
    /// Cancelled when a stopping node can wait no longer for its turns.
    pub last_call: CancellationToken,
}

/// The runtime's parts, wired together.
pub struct Runtime {
    pub admission: Admission,
    pub turns: Turns,
    pub contract_tests: ContractTests,
    pub rehearsals: Arc<Rehearsals>,
    pub topics: Arc<Topics>,
    pub embeddings: Arc<Embeddings>,
    pub endpoints: Arc<Endpoints>,
}

impl Runtime {
    pub fn new(store: Store, settings: Settings) -> reqwest::Result<Self> {
        let endpoints = Endpoints::new(store.clone(), settings.issuer, settings.destinations)?;
        let endpoints = Arc::new(endpoints);
        let models = Arc::new(settings.models);
        let embeddings = Embeddings::new(store.clone(), settings.embedder, Arc::clone(&models));
        let embeddings = Arc::new(embeddings);
        let selector = Arc::new(Selector::new(models, Arc::clone(&embeddings)));
        let rehearsals = Arc::new(Rehearsals::new(store.clone(), Arc::clone(&selector)));
        let embedder = embeddings.embedder().clone();
        let topics = Arc::new(Topics::new(
            store.clone(),
            embedder,
            Arc::clone(&rehearsals),
        ));
        Ok(Self {
            admission: Admission::new(store.clone(), settings.turn_timeout),
            turns: Turns::new(
                store.clone(),
                selector,
                Arc::clone(&endpoints),
                Arc::clone(&topics),
                settings.last_call,
            ),
            contract_tests: ContractTests::new(store, Arc::clone(&endpoints)),
            rehearsals,
            topics,
            embeddings,
            endpoints,
        })
    }
}
