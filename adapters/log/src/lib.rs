//! The read side of the event log, which every role may use.
//!
//! Nothing here appends an event or opens a secret. That is `forgium-store`, on which the query
//! service and the followers do not depend.

mod database;
mod events;
mod follow;
mod keys;

use std::time::Duration;

use forgium_core::event::{Position, Undecodable};
use forgium_core::time::Timestamp;

pub use database::Database;
pub use events::{
    AuditHead, Recorded, Selection, account_feed, audit_head, permanent_before, stream_page,
};
pub use follow::{Claim, Follower, Wakeups, wake_followers};
pub use keys::{Grant, KeyPurpose, find_grant, published_keys};

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("the database failed: {0}")]
    Database(#[from] sqlx::Error),
    #[error("the event at position {} cannot be read: {cause}", position.0)]
    Undecodable {
        position: Position,
        cause: Undecodable,
    },
    /// Stored data that is not an event is unusable. The text never quotes it.
    #[error("{0}")]
    Unusable(&'static str),
    #[error("{0}")]
    Unavailable(String),
}

pub type Result<T, E = Error> = std::result::Result<T, E>;

pub fn now() -> Timestamp {
    chrono::Utc::now().into()
}

/// How long things that expire are kept. Readers apply it too, so nothing waits for the sweep.
#[derive(Clone, Copy, Debug)]
pub struct Retention {
    pub events: Duration,
    pub messages: Duration,
}

impl Retention {
    /// Expiring events from before this moment no longer exist.
    pub fn oldest_event(self) -> Timestamp {
        now() - self.events
    }

    pub fn oldest_message(self) -> Timestamp {
        now() - self.messages
    }
}
