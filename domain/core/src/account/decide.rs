//! The commands on an account. Each gives the events that it leads to, which may be none.

use std::collections::HashSet;
use std::sync::Arc;

use super::{Account, MAX_CATALOG_BYTES, SettingsChange};
use crate::capability::{AuthType, Capability, Definition, Revision};
use crate::event::*;
use crate::id::{CapabilityId, KeyId};
use crate::manifest::{MAX_CAPABILITIES, Manifest, Replacement};

type Decision = Result<Vec<Event>, Refusal>;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Refusal {
    #[error("There is no such {0}.")]
    NotFound(&'static str),
    #[error("The capability is at revision {current}. Read it again, and send that in If-Match.")]
    StaleRevision { current: Revision },
    #[error("These names are taken: {}. Revise those capabilities, or rename these.", .0.join(", "))]
    NamesTaken(Vec<String>),
    #[error("An account holds at most {MAX_CAPABILITIES} capabilities.")]
    TooManyCapabilities,
    #[error(
        "The account's capabilities would take {} MiB of memory once parsed, and the limit is {} MiB. \
         Delete unused capabilities, or drop from their schemas what no question needs.",
        bytes.div_ceil(1 << 20),
        MAX_CATALOG_BYTES >> 20
    )]
    CatalogTooLarge { bytes: usize },
    #[error("The capability is disabled. Enable it first.")]
    Disabled,
    #[error(
        "No {auth_type} credential is stored as \"{credential_ref}\". \
         Store it with PUT /v1/capability-credentials/{credential_ref}."
    )]
    CredentialMissing {
        credential_ref: String,
        auth_type: AuthType,
    },
    #[error("These active capabilities use the credential as it is: {}.", .0.join(", "))]
    CredentialInUse(Vec<String>),
}

/// A capability, at the revision that the caller last saw.
#[derive(Clone, Copy, Debug)]
pub struct Target {
    pub id: CapabilityId,
    pub if_match: Revision,
}

impl Account {
    /// Publishes all of the manifest or none of it. `ids` has a fresh id for each capability.
    pub fn publish(&self, manifest: &Manifest, ids: &[CapabilityId]) -> Decision {
        self.check_publishable(&manifest.capabilities, None)?;
        if self.capabilities.len() + manifest.capabilities.len() > MAX_CAPABILITIES {
            return Err(Refusal::TooManyCapabilities);
        }
        let published = |(definition, &capability_id): (&Arc<Definition>, _)| {
            Event::from(CapabilityPublished {
                capability_id,
                revision: Revision::FIRST,
                domain: manifest.domain.clone(),
                capability: definition.to_stored(),
            })
        };
        Ok(manifest
            .capabilities
            .iter()
            .zip(ids)
            .map(published)
            .collect())
    }

    /// Replaces the definition, keeping the lifecycle. A rollback names the revision that it restores.
    pub fn revise(
        &self,
        target: Target,
        replacement: Replacement,
        restored_revision: Option<Revision>,
    ) -> Decision {
        let current = self.find(target)?;
        self.check_publishable(
            std::slice::from_ref(&replacement.definition),
            Some(target.id),
        )?;
        Ok(vec![Event::from(CapabilityRevised {
            capability_id: target.id,
            revision: current.revision.next(),
            restored_revision,
            domain: replacement.domain.unwrap_or_else(|| current.domain.clone()),
            capability: replacement.definition.to_stored(),
        })])
    }

    pub fn disable(&self, target: Target) -> Decision {
        let current = self.find(target)?;
        let disabled = Event::from(CapabilityDisabled {
            capability_id: target.id,
            revision: current.revision.next(),
        });
        Ok(Vec::from_iter(current.is_active().then_some(disabled)))
    }

    pub fn enable(&self, target: Target) -> Decision {
        let current = self.find(target)?;
        self.check_credential(&current.definition)?;
        let enabled = Event::from(CapabilityEnabled {
            capability_id: target.id,
            revision: current.revision.next(),
        });
        Ok(Vec::from_iter((!current.is_active()).then_some(enabled)))
    }

    pub fn delete(&self, target: Target) -> Decision {
        Ok(vec![Event::from(CapabilityDeleted {
            capability_id: target.id,
            revision: self.find(target)?.revision.next(),
        })])
    }

    pub fn testable(&self, target: Target) -> Result<&Arc<Capability>, Refusal> {
        let current = self.find(target)?;
        current
            .is_active()
            .then_some(current)
            .ok_or(Refusal::Disabled)
    }

    /// Storing again rotates the secret. Its type can change only while no active capability uses it.
    pub fn store_credential(&self, credential_ref: &str, auth_type: AuthType) -> Decision {
        if self.credentials.get(credential_ref) != Some(&auth_type) {
            self.check_unused(credential_ref)?;
        }
        Ok(vec![Event::from(CredentialStored {
            credential_ref: credential_ref.to_owned(),
            auth_type,
        })])
    }

    pub fn delete_credential(&self, credential_ref: &str) -> Decision {
        self.credentials
            .get(credential_ref)
            .ok_or(Refusal::NotFound("credential"))?;
        self.check_unused(credential_ref)?;
        Ok(vec![Event::from(CredentialDeleted {
            credential_ref: credential_ref.to_owned(),
        })])
    }

    pub fn revoke_key(&self, key_id: KeyId) -> Decision {
        self.keys.get(&key_id).ok_or(Refusal::NotFound("key"))?;
        Ok(vec![Event::from(KeyRevoked { key_id })])
    }

    pub fn configure(&self, change: SettingsChange) -> Vec<Event> {
        let settings = self.settings.with(change);
        if settings == self.settings {
            return Vec::new();
        }
        vec![Event::from(SettingsChanged {
            settings: settings.into(),
        })]
    }

    pub fn find(&self, target: Target) -> Result<&Arc<Capability>, Refusal> {
        let current = self
            .capabilities
            .get(&target.id)
            .ok_or(Refusal::NotFound("capability"))?;
        if current.revision != target.if_match {
            return Err(Refusal::StaleRevision {
                current: current.revision,
            });
        }
        Ok(current)
    }

    pub fn check_credential(&self, definition: &Definition) -> Result<(), Refusal> {
        match definition.auth.credential() {
            Some((name, auth_type)) if self.credentials.get(name) != Some(&auth_type) => {
                Err(Refusal::CredentialMissing {
                    credential_ref: name.to_owned(),
                    auth_type,
                })
            }
            _ => Ok(()),
        }
    }

    fn check_publishable(
        &self,
        definitions: &[Arc<Definition>],
        replacing: Option<CapabilityId>,
    ) -> Result<(), Refusal> {
        let wanted: HashSet<&str> = definitions.iter().map(|each| each.name.as_str()).collect();
        let taken =
            self.names_where(|other| Some(other.id) != replacing && wanted.contains(other.name()));
        if !taken.is_empty() {
            return Err(Refusal::NamesTaken(taken));
        }
        self.check_room(definitions, replacing)?;
        definitions
            .iter()
            .try_for_each(|definition| self.check_credential(definition))
    }

    /// An account that an earlier version let grow past the limit can still shrink.
    fn check_room(
        &self,
        definitions: &[Arc<Definition>],
        replacing: Option<CapabilityId>,
    ) -> Result<(), Refusal> {
        let added: usize = definitions.iter().map(|it| it.footprint()).sum();
        let replaced = replacing.and_then(|id| self.capabilities.get(&id));
        let freed = replaced.map_or(0, |it| it.definition.footprint());
        let bytes = self.footprint() + added - freed;
        if added > freed && bytes > MAX_CATALOG_BYTES {
            return Err(Refusal::CatalogTooLarge { bytes });
        }
        Ok(())
    }

    /// A disabled capability does not hold its credential: enabling it checks again.
    fn check_unused(&self, credential_ref: &str) -> Result<(), Refusal> {
        let users = self.names_where(|capability| {
            let needed = capability.definition.auth.credential();
            capability.is_active() && needed.is_some_and(|(name, _)| name == credential_ref)
        });
        if users.is_empty() {
            Ok(())
        } else {
            Err(Refusal::CredentialInUse(users))
        }
    }

    fn names_where(&self, test: impl Fn(&Capability) -> bool) -> Vec<String> {
        let matching = self
            .capabilities
            .values()
            .filter(|capability| test(capability));
        matching
            .map(|capability| capability.name().to_owned())
            .collect()
    }
}
