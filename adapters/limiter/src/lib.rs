//! Shares something scarce, such as bytes or turns, so that one tenant cannot use up a node.
//!
//! A [`Limiter`] has a limit for each key and a limit for all keys together. Its caller chooses what
//! the unit is, and whether to wait or to be refused.
//!
//! Invariant: a caller gets its key's share before it asks for the total's. So a key's backlog waits
//! in that key's own queue, and other keys pass it.

mod keys;

use std::hash::Hash;
use std::sync::Arc;

use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use keys::{KeyHandle, KeyedSemaphores};

#[derive(Clone, Copy, Debug)]
pub struct Limits {
    pub per_key: usize,
    pub total: usize,
}

/// Which limit left too little. When both did, it is the key's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exhausted {
    Key,
    Total,
}

pub struct Limiter<Key> {
    limits: Limits,
    keys: Arc<KeyedSemaphores<Key>>,
    total: Arc<Semaphore>,
}

impl<Key: Clone + Eq + Hash> Limiter<Key> {
    pub fn new(limits: Limits) -> Self {
        Self {
            limits,
            keys: Arc::new(KeyedSemaphores::new(limits.per_key)),
            total: Arc::new(Semaphore::new(limits.total)),
        }
    }

    /// A limiter with no limit on the total.
    pub fn per_key(per_key: usize) -> Self {
        let total = Semaphore::MAX_PERMITS;
        Self::new(Limits { per_key, total })
    }

    /// Waits for `amount`, first come first served. Dropping the future gives up its place.
    pub async fn acquire(&self, key: &Key, amount: usize) -> Permit<Key> {
        let handle = self.keys.handle(key);
        Permit {
            of_key: wait_for(handle.semaphore(), amount).await,
            of_total: wait_for(&self.total, amount).await,
            handle,
        }
    }

    pub fn try_acquire(&self, key: &Key, amount: usize) -> Result<Permit<Key>, Exhausted> {
        let handle = self.keys.handle(key);
        Ok(Permit {
            of_key: take(handle.semaphore(), amount).ok_or(Exhausted::Key)?,
            of_total: take(&self.total, amount).ok_or(Exhausted::Total)?,
            handle,
        })
    }

    /// How much all keys hold together.
    pub fn held(&self) -> usize {
        self.limits.total - self.total.available_permits()
    }

    pub fn held_by(&self, key: &Key) -> usize {
        self.limits.per_key - self.keys.handle(key).semaphore().available_permits()
    }

    /// How many keys hold a permit or wait for one. No other key takes any memory.
    pub fn active_keys(&self) -> usize {
        self.keys.len()
    }
}

/// An amount that a key holds until this is dropped.
#[must_use]
pub struct Permit<Key: Eq + Hash> {
    of_key: OwnedSemaphorePermit,
    of_total: OwnedSemaphorePermit,
    /// It is dropped last, so that a key is forgotten only after its amount has been given back.
    handle: KeyHandle<Key>,
}

impl<Key: Eq + Hash> Permit<Key> {
    pub fn key(&self) -> &Key {
        self.handle.key()
    }

    /// Takes `amount` more without waiting. After a refusal, the permit holds what it held before.
    pub fn try_grow(&mut self, amount: usize) -> Result<(), Exhausted> {
        let of_key = take(self.of_key.semaphore(), amount).ok_or(Exhausted::Key)?;
        let of_total = take(self.of_total.semaphore(), amount).ok_or(Exhausted::Total)?;
        self.of_key.merge(of_key);
        self.of_total.merge(of_total);
        Ok(())
    }

    /// Gives back whatever it holds beyond `amount`.
    pub fn shrink_to(&mut self, amount: usize) {
        for permit in [&mut self.of_key, &mut self.of_total] {
            let surplus = permit.num_permits().saturating_sub(amount);
            drop(permit.split(surplus));
        }
    }
}

async fn wait_for(semaphore: &Arc<Semaphore>, amount: usize) -> OwnedSemaphorePermit {
    let amount = amount
        .try_into()
        .expect("no caller waits for 2^32 of anything");
    let acquired = Arc::clone(semaphore).acquire_many_owned(amount).await;
    acquired.expect("the semaphore is never closed")
}

fn take(semaphore: &Arc<Semaphore>, amount: usize) -> Option<OwnedSemaphorePermit> {
    let amount = amount.try_into().ok()?;
    Arc::clone(semaphore).try_acquire_many_owned(amount).ok()
}

#[cfg(test)]
mod tests;
