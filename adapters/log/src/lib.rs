//! The read side of the event log, and the state of the installation, which every role may use.
//!
//! Nothing here appends an event or opens a secret. That is `forgium-store`, on which the query
//! service and the followers do not depend.

mod clock;
mod database;
mod events;
mod follow;
mod grants;
mod key_use;
mod keys;
mod notifications;
mod retention;
mod status;
mod wakeups;
mod writes;

use forgium_core::event::{Position, Undecodable};

pub use clock::{ClockSkew, check_clock, now, read_clock};
pub use database::{Connection, Database, InvalidUrl, Pool, Pooled, Transaction, Workload};
pub use events::{
    AuditHead, Recorded, Selection, account_feed, audit_head, is_lost, permanent_before,
    permanent_of_types, stream_page,
};
pub use follow::{Claim, Follower};
pub use grants::{Grant, StoredSession, find_grant, is_origin_allowed};
pub use key_use::{KEY_USE_PRECISION, record_key_uses};
pub use keys::{KeyPurpose, published_keys};
pub use retention::{RetentionChange, retention_changes, store_default_retention, store_retention};
pub use status::Status;
pub use wakeups::Wakeups;
pub use writes::Writes;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("the database failed: {0}")]
    Database(#[from] sqlx::Error),
    #[error(
        "the database is not yet migrated for this version of Forgium; run `forgium migrate`, \
         or start a node of this version with the command role"
    )]
    NotMigrated,
    #[error(
        "the event at position {} cannot be read: {cause}; if a newer version of Forgium wrote it, \
         upgrade this node",
        position.0
    )]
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
