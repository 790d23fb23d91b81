//! What each kind of API key may do.

use sha2::{Digest, Sha256};

use crate::event::Scope;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    /// Act as one user: send messages, rate them and read them back. It is all that a session may do.
    Converse,
    /// Speak for the host's backend: open sessions and report operations.
    Vouch,
    /// Read anything but users' words.
    Read,
    /// Change the account, or read users' words.
    Administer,
}

impl Scope {
    pub fn allows(self, action: Action) -> bool {
        match self {
            Self::Admin => true,
            Self::Chat => matches!(action, Action::Converse | Action::Vouch),
            Self::Audit => action == Action::Read,
        }
    }
}

/// Lets secret scanners, and our own redaction, recognise a key.
pub const API_KEY_PREFIX: &str = "fgk_";
pub const SESSION_TOKEN_PREFIX: &str = "fgs_";

/// What is stored in place of an API key or a session token. Both are 256 random bits, so a fast hash is enough.
pub fn key_digest(api_key: &str) -> [u8; 32] {
    Sha256::digest(api_key).into()
}
