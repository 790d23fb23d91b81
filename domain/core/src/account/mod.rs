//! An account: its settings, keys, credentials and capabilities, folded from one stream.
//!
//! With one stream, unique names, atomic imports, the audit chain and "has anything changed?" all
//! follow from its version.

mod access;
mod conflicts;
mod credential;
mod decide;
mod key;
mod limits;
mod origin;
mod settings;

use std::collections::BTreeMap;
use std::sync::Arc;

pub use access::{API_KEY_PREFIX, Action, SESSION_TOKEN_PREFIX, key_digest};
pub use conflicts::Claim;
pub(crate) use credential::read_secret;
pub use credential::{NewCredential, check_credential_ref};
pub use decide::{Refusal, Target};
pub use key::NewKey;
pub use limits::Limits;
pub use settings::{MaxCalls, Settings, SettingsChange, Wording, read_time_zone};

pub use crate::event::{DiagnosticMode, Scope};

use crate::capability::{AuthType, Capability, Definition, Lifecycle, Revision};
use crate::event::{Event, Undecodable, Version};
use crate::id::{CapabilityId, KeyId};
use crate::time::Timestamp;

/// The memory that an account's capabilities may take once parsed. That is about 7 MB of the JSON that
/// imports from OpenAPI are made of.
pub const MAX_CATALOG_BYTES: usize = 128 << 20;

#[derive(Clone, Debug, Default)]
pub struct Account {
    pub name: String,
    pub settings: Settings,
    /// The keys that have not been revoked.
    pub keys: BTreeMap<KeyId, Scope>,
    pub credentials: BTreeMap<String, AuthType>,
    /// In order of creation, since ids are.
    pub capabilities: BTreeMap<CapabilityId, Arc<Capability>>,
    /// Where each definition is in the stream, so that old ones need not stay in memory.
    definitions: BTreeMap<(CapabilityId, Revision), Version>,
}

impl Account {
    /// Checks no rule: what is in the log has happened. It fails only on a definition that this
    /// version cannot read, and then changes nothing.
    pub fn apply(
        &mut self,
        version: Version,
        at: Timestamp,
        event: Event,
    ) -> Result<(), Undecodable> {
        match event {
            Event::AccountCreated(created) => {
                self.name = created.name;
                self.settings = created.settings.into();
            }
            Event::SettingsChanged(changed) => self.settings = changed.settings.into(),
            Event::KeyCreated(key) => _ = self.keys.insert(key.key_id, key.scope),
            Event::KeyRevoked(key) => _ = self.keys.remove(&key.key_id),
            Event::CredentialStored(stored) => {
                self.credentials
                    .insert(stored.credential_ref, stored.auth_type);
            }
            Event::CredentialDeleted(deleted) => {
                _ = self.credentials.remove(&deleted.credential_ref)
            }
            Event::CapabilityPublished(published) => {
                let id = published.capability_id;
                let definition = Arc::new(Definition::from_stored(&published.capability)?);
                let capability = Capability::new(id, published.domain, definition, at);
                self.capabilities.insert(id, Arc::new(capability));
                self.definitions.insert((id, published.revision), version);
            }
            Event::CapabilityRevised(revised) => {
                let definition = Arc::new(Definition::from_stored(&revised.capability)?);
                self.definitions
                    .insert((revised.capability_id, revised.revision), version);
                self.update(revised.capability_id, revised.revision, at, |capability| {
                    capability.redefine(revised.domain, definition);
                });
            }
            Event::CapabilityDisabled(disabled) => {
                self.update(disabled.capability_id, disabled.revision, at, |it| {
                    it.lifecycle = Lifecycle::Disabled;
                });
            }
            Event::CapabilityEnabled(enabled) => {
                self.update(enabled.capability_id, enabled.revision, at, |it| {
                    it.lifecycle = Lifecycle::Active;
                });
            }
            Event::CapabilityDeleted(deleted) => {
                _ = self.capabilities.remove(&deleted.capability_id)
            }
            Event::SubjectErased(_)
            | Event::RetentionSwept(_)
            | Event::CapabilityTested(_)
            | Event::RunCompleted(_)
            | Event::InteractionOpened(_)
            | Event::InteractionReported(_)
            | Event::InteractionExpired(_)
            | Event::FeedbackGiven(_)
            | Event::HandoffRequested(_)
            | Event::TranscriptRead(_)
            | Event::TopicDismissed(_)
            | Event::TopicRestored(_) => {}
        }
        Ok(())
    }

    /// About how many bytes its capabilities take when all of them are parsed.
    pub fn footprint(&self) -> usize {
        let definitions = self.capabilities.values().map(|it| &it.definition);
        definitions.map(|it| it.footprint()).sum()
    }

    /// The same for only those capabilities that have been used.
    pub fn footprint_in_use(&self) -> usize {
        let definitions = self.capabilities.values().map(|it| &it.definition);
        let used = definitions.filter(|it| it.has_parsed_schema());
        used.map(|it| it.footprint()).sum()
    }

    /// The version of the event that holds the definition in force at `revision`.
    pub fn definition_version(&self, id: CapabilityId, revision: Revision) -> Option<Version> {
        let current = self.capabilities.get(&id)?.revision;
        let (&(owner, _), &version) = self.definitions.range(..=(id, revision)).next_back()?;
        (owner == id && revision <= current).then_some(version)
    }

    fn update(
        &mut self,
        id: CapabilityId,
        revision: Revision,
        at: Timestamp,
        change: impl FnOnce(&mut Capability),
    ) {
        if let Some(capability) = self.capabilities.get_mut(&id).map(Arc::make_mut) {
            capability.revision = revision;
            capability.updated_at = at;
            change(capability);
        }
    }
}

#[cfg(test)]
mod tests;
