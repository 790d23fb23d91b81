//! What each kind of API key may do.

use sha2::{Digest, Sha256};

use crate::event::Scope;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    /// Send messages and operation results.
    Converse,
    /// Read anything but users' words.
    Read,
    /// Change the account, or read users' words.
    Administer,
}

impl Scope {
    pub fn allows(self, action: Action) -> bool {
        match self {
            Self::Admin => true,
            Self::Chat => action == Action::Converse,
            Self::Audit => action == Action::Read,
        }
    }
}

/// What is stored in place of an API key. Keys are 256 random bits, so a fast hash is enough.
pub fn key_digest(api_key: &str) -> [u8; 32] {
    Sha256::digest(api_key).into()
}
