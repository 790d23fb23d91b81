//! The two things about a transcript that only the command role can do.

use forgium_core::event::TranscriptRead;
use forgium_core::id::AccountId;
use forgium_core::pseudonym::Pseudonyms;
use forgium_log::{Grant, Result};
use futures_util::future::BoxFuture;

/// A node that has the command role lends this to its queries.
pub trait Witness: Send + Sync {
    fn pseudonyms(&self, account_id: AccountId) -> BoxFuture<'_, Result<Pseudonyms>>;

    /// Commits the event.
    fn record(&self, reader: Grant, reading: TranscriptRead) -> BoxFuture<'_, Result<()>>;
}
