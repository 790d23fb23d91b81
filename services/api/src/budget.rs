//! The memory that large request bodies may hold at once. Small ones never depend on it.

use std::collections::BTreeMap;
use std::sync::Mutex;

const MAX_BYTES: usize = 256 << 20;
/// Well under half, so that no one key can have the others refused.
const MAX_BYTES_OF_A_KEY: usize = 96 << 20;

type KeyDigest = [u8; 32];

static HELD: Mutex<BTreeMap<KeyDigest, usize>> = Mutex::new(BTreeMap::new());

/// Empty at first, and given back when it is dropped.
#[derive(Default)]
pub struct Share(Option<(KeyDigest, usize)>);

impl Share {
    /// Whether there was room. `key` is the same each time.
    pub(crate) fn grow(&mut self, key: KeyDigest, bytes: usize) -> bool {
        let mut held = HELD.lock().expect("no holder can panic");
        let total: usize = held.values().sum();
        let of_key = held.get(&key).copied().unwrap_or_default() + bytes;
        let fits = total + bytes <= MAX_BYTES && of_key <= MAX_BYTES_OF_A_KEY;
        if fits {
            held.insert(key, of_key);
            let (_, ours) = self.0.get_or_insert((key, 0));
            *ours += bytes;
        }
        fits
    }
}

impl Drop for Share {
    fn drop(&mut self) {
        if let Some((key, ours)) = self.0 {
            let mut held = HELD.lock().expect("no holder can panic");
            held.entry(key).and_modify(|bytes| *bytes -= ours);
            held.retain(|_, bytes| *bytes > 0);
        }
    }
}
