//! Finding the capability that a message asks for, and explaining why none was found.
//!
//! Everything here only proposes. `forgium_conversation` decides whether a proposal becomes a call.

pub mod builtin;
pub mod gap;
mod index;
pub mod ranking;
pub mod rehearsal;

pub use index::CatalogIndex;
