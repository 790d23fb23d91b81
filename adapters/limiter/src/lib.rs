//! A semaphore for each key, so that one account or host can use up only its own permits.

use std::convert::Infallible;
use std::hash::Hash;
use std::sync::Arc;

use tokio::sync::{OwnedSemaphorePermit, Semaphore};

const TRACKED_KEYS: usize = 10_000;

pub struct KeyedSemaphore<Key> {
    permits: usize,
    semaphores: quick_cache::sync::Cache<Key, Arc<Semaphore>>,
}

impl<Key: Clone + Eq + Hash> KeyedSemaphore<Key> {
    pub fn with_permits(permits: usize) -> Self {
        let semaphores = quick_cache::sync::Cache::new(TRACKED_KEYS);
        Self {
            permits,
            semaphores,
        }
    }

    pub async fn acquire(&self, key: &Key, permits: u32) -> OwnedSemaphorePermit {
        let fresh = || Ok::<_, Infallible>(Arc::new(Semaphore::new(self.permits)));
        let Ok(semaphore) = self.semaphores.get_or_insert_with(key, fresh);
        let acquired = semaphore.acquire_many_owned(permits).await;
        acquired.expect("a semaphore is never closed")
    }
}
