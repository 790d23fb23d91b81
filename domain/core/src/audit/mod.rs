//! The hash chain over an account's permanent events, and the export that an auditor verifies.
//!
//! Each event's hash covers the one before, and is signed when it is written, which places any
//! edit. The checkpoint is a second signature over the latest hash, and only the latest is kept, so
//! cutting events off the end shows too.

mod verify;

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

pub use verify::{Broken, Verified, Verifier};

use crate::context::{self, Jwks, PrivateKey};
use crate::event::Version;
use crate::id::AccountId;

/// This is part of the signed message, so that an entry's signature cannot pass for a checkpoint.
#[derive(Clone, Copy, strum::Display)]
#[strum(serialize_all = "lowercase")]
enum Purpose {
    Entry,
    Checkpoint,
}

/// A signed statement that the chain of an account has `hash` at `sequence`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Seal {
    pub account_id: AccountId,
    pub sequence: Version,
    pub hash: String,
    pub kid: String,
    pub signature: String,
}

/// The end of a chain.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Chain {
    account_id: AccountId,
    sequence: Version,
    hash: String,
}

impl Chain {
    pub fn start(account_id: AccountId) -> Self {
        Self {
            account_id,
            sequence: Version::default(),
            hash: String::new(),
        }
    }

    pub fn version(&self) -> Version {
        self.sequence
    }

    pub fn extend(&mut self, cloud_event: &str) {
        let digest = Sha256::new()
            .chain_update(&self.hash)
            .chain_update(cloud_event);
        self.hash = hex::encode(digest.finalize());
        self.sequence = self.sequence.next();
    }

    pub fn seal_entry(&self, key: &PrivateKey) -> Seal {
        self.seal(Purpose::Entry, key)
    }

    pub fn seal_checkpoint(&self, key: &PrivateKey) -> Seal {
        self.seal(Purpose::Checkpoint, key)
    }

    fn seal(&self, purpose: Purpose, key: &PrivateKey) -> Seal {
        Seal {
            account_id: self.account_id,
            sequence: self.sequence,
            hash: self.hash.clone(),
            kid: key.kid().to_owned(),
            signature: key.sign(self.statement(purpose).as_bytes()),
        }
    }

    fn statement(&self, purpose: Purpose) -> String {
        format!(
            "forgium-audit-{purpose}:{}:{}:{}",
            self.account_id, self.sequence.0, self.hash
        )
    }
}

impl Seal {
    pub fn chain(&self) -> Chain {
        Chain {
            account_id: self.account_id,
            sequence: self.sequence,
            hash: self.hash.clone(),
        }
    }

    pub fn to_json(&self) -> String {
        serde_json::to_string(self).expect("a seal is plain data")
    }

    fn check_signature(&self, purpose: Purpose, jwks: &Jwks) -> Result<(), &'static str> {
        let key = jwks
            .find(&self.kid)
            .ok_or("is signed with a key that is not in the JWKS")?;
        let statement = self.chain().statement(purpose);
        let is_genuine = context::is_signed_by(&key, statement.as_bytes(), &self.signature);
        is_genuine
            .then_some(())
            .ok_or("has a signature that does not verify: it was changed")
    }
}

/// One line of an export, from stored JSON that it does not interpret: the verifier is the judge.
pub fn entry_line(cloud_event: &str, seal: &str) -> String {
    format!("{{\"event\":{cloud_event},\"seal\":{seal}}}\n")
}

/// The last line of an export.
pub fn checkpoint_line(seal: &str) -> String {
    format!("{{\"checkpoint\":{seal}}}\n")
}
