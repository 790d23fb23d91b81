//! The decisions of one chat turn.
//!
//! The runtime asks an engine for a [`Choice`], [`Turn::plan`] says whether that may become a call,
//! [`Turn::answer`] says what may be said about the result, and [`Turn::conclude`] gives the reply
//! and what the conversation remembers. An engine only proposes: every guarantee is enforced here.

mod answer;
mod arguments;
mod conclusion;
mod conversation;
mod evidence;
mod image;
mod message;
mod pending;
mod plan;
mod recovery;
mod reference;
pub mod render;
mod sources;
#[cfg(test)]
mod tests;
mod wording;

use forgium_core::catalog::Catalog;
use forgium_core::time::Timestamp;
use forgium_text::Language;

pub use answer::{SentenceGate, Wording};
pub use conclusion::{Conclusion, Ending};
pub use conversation::{Conversation, Exchange, MAX_REMEMBERED_TURNS, Memory, Pending, Suggestion};
pub use image::fields_read;
pub use message::{InvalidMessage, Message};
pub use plan::{Choice, Plan, Selection};
pub use reference::Reference;

pub const MAX_MESSAGE_CHARACTERS: usize = 16_000;
/// For a `user_id` and a `conversation_id`.
pub const MAX_ID_CHARACTERS: usize = 256;
pub const MAX_TURNS_PER_MINUTE: usize = 120;

/// Everything that is known when a message arrives.
#[derive(Clone, Copy)]
pub struct Turn<'a> {
    pub catalog: &'a Catalog,
    pub conversation: &'a Conversation,
    pub message: &'a str,
    pub language: Language,
    pub now: Timestamp,
}
