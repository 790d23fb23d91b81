//! The memory that large request bodies may hold at once. Small ones never depend on it.

use std::sync::LazyLock;

use forgium_core::account::key_digest;
use forgium_limiter::{Exhausted, Limiter, Limits, Permit};

/// An API key's limit is well under half, so that no one key can have the others refused.
const BYTES: Limits = Limits {
    per_key: 96 << 20,
    total: 256 << 20,
};
/// Few bodies are parsed at once, because one of tiny values then takes up to forty times its size.
const PARSES: Limits = Limits {
    per_key: 1,
    total: 2,
};

type KeyDigest = [u8; 32];

static HELD: LazyLock<Limiter<KeyDigest>> = LazyLock::new(|| Limiter::new(BYTES));
static PARSING: LazyLock<Limiter<KeyDigest>> = LazyLock::new(|| Limiter::new(PARSES));

/// The bytes that one body holds. It is empty at first, and gives them back when it is dropped.
#[derive(Default)]
pub struct BodyMemory(Option<Permit<KeyDigest>>);

impl BodyMemory {
    /// All of the bytes are charged to the first `api_key` that it is given.
    pub(crate) fn grow(&mut self, api_key: &str, bytes: usize) -> Result<(), Exhausted> {
        match &mut self.0 {
            Some(permit) => permit.try_grow(bytes)?,
            None => self.0 = Some(HELD.try_acquire(&key_digest(api_key), bytes)?),
        }
        Ok(())
    }

    /// Waits for the right to parse the body. A small body holds no bytes and needs no permit.
    pub(crate) async fn wait_to_parse(&self) -> Option<Permit<KeyDigest>> {
        let key = self.0.as_ref()?.key();
        Some(PARSING.acquire(key, 1).await)
    }
}
