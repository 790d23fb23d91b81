//! The memory that large request bodies may hold at once. Small ones never depend on it.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard};

use forgium_core::account::key_digest;
use tokio::sync::{OwnedSemaphorePermit, Semaphore, SemaphorePermit};

const MAX_BYTES: usize = 256 << 20;
/// Well under half, so that no one key can have the others refused.
const MAX_BYTES_OF_A_KEY: usize = 96 << 20;

type KeyDigest = [u8; 32];

static HELD: Mutex<BTreeMap<KeyDigest, Holding>> = Mutex::new(BTreeMap::new());
/// A body of tiny values takes up to forty times its size once it is parsed.
static PARSES: Semaphore = Semaphore::const_new(2);

struct Holding {
    bytes: usize,
    /// One permit, so that no one key takes every seat.
    parses: Arc<Semaphore>,
}

/// Empty at first, and given back when it is dropped.
#[derive(Default)]
pub struct Share(Option<(KeyDigest, usize)>);

/// The right to parse a large body.
pub(crate) struct Seat {
    _of_key: OwnedSemaphorePermit,
    _of_node: SemaphorePermit<'static>,
}

impl Share {
    /// Whether there was room. The share is charged to the first `api_key` that it is given.
    pub(crate) fn grow(&mut self, api_key: &str, bytes: usize) -> bool {
        let (key, ours) = self.0.get_or_insert_with(|| (key_digest(api_key), 0));
        let mut held = held();
        let total: usize = held.values().map(|holding| holding.bytes).sum();
        let of_key = held.get(key).map_or(0, |holding| holding.bytes);
        let fits = total + bytes <= MAX_BYTES && of_key + bytes <= MAX_BYTES_OF_A_KEY;
        if fits {
            let fresh = || Holding {
                bytes: 0,
                parses: Arc::new(Semaphore::new(1)),
            };
            held.entry(*key).or_insert_with(fresh).bytes += bytes;
            *ours += bytes;
        }
        fits
    }

    /// An empty share needs none.
    pub(crate) async fn wait_for_seat(&self) -> Option<Seat> {
        let (key, _) = self.0?;
        let parses = Arc::clone(&held().get(&key)?.parses);
        Some(Seat {
            _of_key: parses.acquire_owned().await.ok()?,
            _of_node: PARSES.acquire().await.ok()?,
        })
    }
}

impl Drop for Share {
    fn drop(&mut self) {
        if let Some((key, ours)) = self.0 {
            let mut held = held();
            held.entry(key).and_modify(|holding| holding.bytes -= ours);
            held.retain(|_, holding| holding.bytes > 0);
        }
    }
}

fn held() -> MutexGuard<'static, BTreeMap<KeyDigest, Holding>> {
    HELD.lock().expect("no holder can panic")
}
