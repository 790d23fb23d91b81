//! The client for language models.
//!
//! Callers give a [`Prompt`] and get a [`Completion`], and neither belongs to a provider. The codec of
//! an [`Api`] encodes the one and decodes the other. Retries, limits, the circuit breaker and
//! telemetry are the same for all.

mod aliases;
mod cause;
mod client;
mod codec;
mod completion;
mod extra_body;
mod failure;
mod instruments;
mod model;
mod outage;
mod prompt;
mod reply;
mod settings;
mod visible;

pub use aliases::Aliases;
pub use codec::Api;
pub use completion::{Completion, Proposal};
pub use extra_body::ExtraBody;
pub use model::{Diagnosis, Model, ModelUsage, Unanswered};
pub use prompt::{Message, Prompt, REPORT_GAP, Role, Tool};
pub use settings::{Headers, ModelSettings};
pub use visible::Fragment;
