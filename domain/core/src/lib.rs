//! The event-sourced core: what an account is, what may change it, and what the log records.
//!
//! Invariant, for every crate under `domain/`: nothing does I/O, reads a clock or draws a random
//! number. Time and fresh ids arrive as arguments.

pub mod account;
pub mod audit;
pub mod capability;
pub mod catalog;
pub mod context;
pub mod document;
pub mod event;
pub mod id;
pub mod identity;
pub mod interaction;
pub mod manifest;
pub mod mcp;
pub mod pseudonym;
pub mod redaction;
pub mod retention;
pub mod run;
pub mod schema;
pub mod time;

#[cfg(any(test, feature = "fixtures"))]
pub mod fixtures;
