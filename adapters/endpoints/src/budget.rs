//! The memory that large results may hold at once. Small ones never depend on it.
//!
//! A result and its facts live until the model has answered, in up to forty times its size on the wire.

use std::time::Duration;

use forgium_core::capability::MAX_REPLY_BYTES;
use forgium_core::id::AccountId;
use forgium_limiter::{Limiter, Limits, Permit};

/// An account's limit is well under half, so it takes several accounts to keep the others waiting.
const BYTES: Limits = Limits {
    per_key: 12 << 20,
    total: 32 << 20,
};
/// A result is held through a draft and its repair. This leaves a turn 30 of its default 90 seconds.
const LONGEST_WAIT: Duration = Duration::from_secs(60);

/// The bytes that one result holds. They are given back when this is dropped.
pub type ResultMemory = Permit<AccountId>;

pub(super) struct ResultBudget(Limiter<AccountId>);

impl ResultBudget {
    pub fn new() -> Self {
        Self(Limiter::new(BYTES))
    }

    /// Reserves enough for the largest reply, all at once. Replies that each held a part could all
    /// be waiting for the rest.
    pub async fn reserve(&self, account_id: AccountId) -> Option<ResultMemory> {
        let waiting = self.0.acquire(&account_id, MAX_REPLY_BYTES);
        let reserved = tokio::time::timeout(LONGEST_WAIT, waiting).await.ok();
        if reserved.is_none() {
            tracing::warn!(%account_id, "a large reply found no room in time");
        }
        reserved
    }
}
