//! Reads the definitions in a request, so that one refusal lists every fault and conflict.

use forgium_api::{BodyMemory, Code, Problem, RawDocument, Result};
use forgium_core::account::{Account, Claim, Refusal};
use forgium_core::capability::Destinations;
use forgium_core::document::{Fault, Invalid};
use forgium_core::id::CapabilityId;
use forgium_core::manifest::MAX_MANIFEST_BYTES;
use forgium_log::Grant;
use serde_json::Value;
use sha2::{Digest, Sha256};

use crate::Commands;

pub type ManifestBody = RawDocument<MAX_MANIFEST_BYTES>;

/// What a definition was sent for. It decides which of the account's names and credentials matter.
#[derive(Clone, Copy)]
pub enum Purpose {
    /// None do: its sender, such as `forgium apply`, may go on to publish some and revise others.
    Inspect,
    Publish,
    Revise(CapabilityId),
}

impl Purpose {
    fn conflicts(self, account: &Account, claims: &[Claim]) -> Vec<Fault> {
        match self {
            Self::Inspect => Vec::new(),
            Self::Publish => account.conflicts(claims, None),
            Self::Revise(id) => account.conflicts(claims, Some(id)),
        }
    }
}

pub struct Checked<T> {
    pub content: T,
    pub purpose: Purpose,
    claims: Vec<Claim>,
    /// Bodies that differ only in spacing or key order have the same digest.
    pub digest: [u8; 32],
    _memory: BodyMemory,
}

impl<T> Checked<T> {
    /// A decider stops at its first reason, so the reply lists the others too.
    pub fn refused(&self, account: &Account, refusal: Refusal) -> Problem {
        match refusal {
            Refusal::NotFound(_) | Refusal::StaleRevision { .. } => refusal.into(),
            _ => Problem::from(refusal).at(self.purpose.conflicts(account, &self.claims)),
        }
    }
}

impl Commands {
    pub async fn check<T: Send + 'static>(
        &self,
        grant: Grant,
        purpose: Purpose,
        body: ManifestBody,
        read: fn(&Value, &Destinations) -> Result<T, Invalid>,
    ) -> Result<Checked<T>> {
        let runtime = self.runtime.clone();
        let check = move |mut document: Value| {
            let claims = Claim::all_in(&document);
            let read = read(&document, runtime.endpoints.destinations()).map(|content| {
                document.sort_all_objects();
                (content, Sha256::digest(document.to_string()).into())
            });
            Ok((read, claims))
        };
        let ((read, claims), memory) = body.read_in_turn(check).await?;
        match read {
            Ok((content, digest)) => Ok(Checked {
                content,
                purpose,
                claims,
                digest,
                _memory: memory,
            }),
            Err(mut invalid) => {
                let snapshot = self.store.accounts().current(grant.account_id).await?;
                let conflicts = purpose.conflicts(&snapshot.account, &claims);
                invalid.faults.extend(conflicts);
                Err(Problem::invalid(Code::ManifestInvalid, invalid))
            }
        }
    }
}
