//! The memory that large request bodies may hold at once. Small ones never depend on it.

use std::collections::BTreeMap;
use std::sync::Mutex;

const MAX_BYTES: usize = 256 << 20;
/// Well under half, so that no one key can have the others refused.
const MAX_BYTES_OF_A_KEY: usize = 96 << 20;

type KeyDigest = [u8; 32];

static HELD: Mutex<BTreeMap<KeyDigest, usize>> = Mutex::new(BTreeMap::new());

/// Given back when it is dropped.
pub struct Share {
    key: KeyDigest,
    bytes: usize,
}

impl Share {
    pub fn of(key: KeyDigest) -> Self {
        Self { key, bytes: 0 }
    }

    /// Whether there was room.
    pub fn grow(&mut self, bytes: usize) -> bool {
        let mut held = HELD.lock().expect("no holder can panic");
        let total: usize = held.values().sum();
        let of_key = held.entry(self.key).or_default();
        let fits = total + bytes <= MAX_BYTES && *of_key + bytes <= MAX_BYTES_OF_A_KEY;
        if fits {
            *of_key += bytes;
            self.bytes += bytes;
        }
        fits
    }
}

impl Drop for Share {
    fn drop(&mut self) {
        let mut held = HELD.lock().expect("no holder can panic");
        held.entry(self.key)
            .and_modify(|bytes| *bytes -= self.bytes);
        held.retain(|_, bytes| *bytes > 0);
    }
}
