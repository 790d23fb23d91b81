//! The memory that large results may hold at once. Small ones never depend on it.
//!
//! A result lives until the model has answered, in about twelve times its size on the wire.

use std::sync::Arc;
use std::time::Duration;

use forgium_core::capability::MAX_REPLY_BYTES;
use forgium_core::id::AccountId;
use forgium_limiter::KeyedSemaphore;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

const MAX_BYTES: usize = 32 << 20;
/// Well under half, so that it takes several accounts to keep the others waiting.
const MAX_BYTES_OF_AN_ACCOUNT: usize = 12 << 20;
const LONGEST_WAIT: Duration = Duration::from_secs(30);

pub(super) struct Room {
    node: Arc<Semaphore>,
    accounts: KeyedSemaphore<AccountId>,
}

/// Given back when it is dropped.
pub struct Share([OwnedSemaphorePermit; 2]);

impl Room {
    pub fn new() -> Self {
        Self {
            node: Arc::new(Semaphore::new(MAX_BYTES)),
            accounts: KeyedSemaphore::with_permits(MAX_BYTES_OF_AN_ACCOUNT),
        }
    }

    /// Room for the largest reply, all at once: replies that each held a part could all be waiting
    /// for the rest.
    pub async fn reserve(&self, account_id: AccountId) -> Option<Share> {
        const BYTES: u32 = MAX_REPLY_BYTES as u32;

        let both = async {
            let of_account = self.accounts.acquire(&account_id, BYTES).await;
            let of_node = Arc::clone(&self.node).acquire_many_owned(BYTES).await;
            Some(Share([of_account, of_node.ok()?]))
        };
        let reserved = tokio::time::timeout(LONGEST_WAIT, both).await;
        let report = |_: &_| tracing::warn!(%account_id, "a large reply found no room in time");
        reserved.inspect_err(report).ok()?
    }
}

impl Share {
    pub fn shrink_to(&mut self, bytes: usize) {
        for permit in &mut self.0 {
            drop(permit.split(permit.num_permits().saturating_sub(bytes)));
        }
    }
}
