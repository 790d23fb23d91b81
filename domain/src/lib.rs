//! Forgium's rules, as plain functions over plain data.
//!
//! Invariant: nothing here does I/O, reads a clock or draws a random number. Time and fresh ids
//! arrive as arguments.

pub mod account;
pub mod audit;
pub mod builtin;
pub mod capability;
pub mod context;
pub mod document;
pub mod event;
mod evidence;
pub mod gap;
pub mod id;
pub mod image;
pub mod interaction;
pub mod manifest;
pub mod openapi;
pub mod pseudonym;
pub mod ranking;
pub mod redaction;
pub mod rehearsal;
pub mod schema;
pub mod text;
pub mod time;
pub mod turn;

#[cfg(test)]
mod fixtures;
