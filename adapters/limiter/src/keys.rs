//! A semaphore for each key, which exists only while someone holds it or waits for it.

use std::collections::HashMap;
use std::hash::Hash;
use std::sync::{Arc, Mutex, MutexGuard};

use tokio::sync::Semaphore;

pub(crate) struct KeyedSemaphores<Key> {
    permits: usize,
    entries: Mutex<HashMap<Key, Entry>>,
}

struct Entry {
    semaphore: Arc<Semaphore>,
    handles: usize,
}

impl<Key: Eq + Hash> KeyedSemaphores<Key> {
    pub fn new(permits: usize) -> Self {
        Self {
            permits,
            entries: Mutex::default(),
        }
    }

    pub fn handle(self: &Arc<Self>, key: &Key) -> KeyHandle<Key>
    where
        Key: Clone,
    {
        let mut entries = self.entries();
        let entry = entries.entry(key.clone()).or_insert_with(|| Entry {
            semaphore: Arc::new(Semaphore::new(self.permits)),
            handles: 0,
        });
        entry.handles += 1;
        KeyHandle {
            key: key.clone(),
            semaphore: Arc::clone(&entry.semaphore),
            owner: Arc::clone(self),
        }
    }

    pub fn len(&self) -> usize {
        self.entries().len()
    }

    fn entries(&self) -> MutexGuard<'_, HashMap<Key, Entry>> {
        self.entries.lock().expect("no holder can panic")
    }
}

/// Keeps a key's semaphore in the map, so that everyone who asks for that key shares it.
pub(crate) struct KeyHandle<Key: Eq + Hash> {
    key: Key,
    semaphore: Arc<Semaphore>,
    owner: Arc<KeyedSemaphores<Key>>,
}

impl<Key: Eq + Hash> KeyHandle<Key> {
    pub fn key(&self) -> &Key {
        &self.key
    }

    pub fn semaphore(&self) -> &Arc<Semaphore> {
        &self.semaphore
    }
}

impl<Key: Eq + Hash> Drop for KeyHandle<Key> {
    fn drop(&mut self) {
        let mut entries = self.owner.entries();
        match entries.get_mut(&self.key) {
            Some(entry) if entry.handles > 1 => entry.handles -= 1,
            _ => _ = entries.remove(&self.key),
        }
    }
}
