//! The decisions of one chat turn.
//!
//! An engine proposes a [`Choice`], [`plan`] says whether that may become a call, [`Answering`] says
//! what may be said about the result, and [`conclude`] gives the reply and what the conversation
//! remembers. [`Run`] orders those steps. An engine only proposes: every guarantee is enforced here.

pub mod ag_ui;
pub mod agent;
mod answer;
mod arguments;
pub mod chain;
mod conclusion;
mod conversation;
mod draft;
#[cfg(any(test, feature = "fixtures"))]
pub mod fixtures;
pub mod handoff;
pub mod hidden;
mod image;
mod message;
pub mod paging;
mod pending;
mod plan;
mod provenance;
mod recovery;
mod reference;
pub mod reuse;
mod run;
mod session;
#[cfg(test)]
mod tests;
mod transcript;
mod wording;

use forgium_core::capability::Reader;
use forgium_core::catalog::Catalog;
use forgium_core::time::Timestamp;
use forgium_text::Locale;

pub use answer::{Answering, MAX_REPAIRS};
pub use conclusion::{Conclusion, Correction, Ending, conclude};
pub use conversation::{Conversation, Exchange, MAX_REMEMBERED_TURNS, Memory, Pending, Suggestion};
pub use image::fields_read;
pub use message::{ChatMessage, InvalidMessage, Message, Sender, locale_of_text};
pub use plan::{Choice, Plan, RefusedCall, Ruling, Selection, plan, plan_from_image, review};
pub use provenance::{Mentioned, Reason, Refused};
pub use recovery::may_fill;
pub use reference::{Reference, Rows};
pub use run::{Next, Observation, Run};
pub use session::{Impersonation, NewSession, SessionUser, opening_questions};
pub use transcript::Transcribed;

pub const MAX_MESSAGE_CHARACTERS: usize = 16_000;
pub const MAX_TURNS_PER_MINUTE: usize = 120;

/// Everything that is known when a message arrives.
#[derive(Clone, Copy)]
pub struct Turn<'a> {
    pub catalog: &'a Catalog,
    pub conversation: &'a Conversation,
    pub message: &'a str,
    pub locale: Locale,
    pub now: Timestamp,
}

impl Turn<'_> {
    pub fn reader(&self) -> Reader {
        Reader {
            locale: self.locale,
            now: self.now,
        }
    }
}
