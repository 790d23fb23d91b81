//! The events of an account's own stream. They are kept for ever and form its audit chain.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::Position;
use crate::account::{Scope, Settings};
use crate::capability::{AuthType, Definition, Revision};
use crate::id::{CapabilityId, KeyId};
use crate::pseudonym::Pseudonym;
use crate::time::Timestamp;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct AccountCreated {
    pub name: String,
    pub settings: Settings,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SettingsChanged {
    pub settings: Settings,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct KeyCreated {
    pub key_id: KeyId,
    pub scope: Scope,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct KeyRevoked {
    pub key_id: KeyId,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CredentialStored {
    pub credential_ref: String,
    pub auth_type: AuthType,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CredentialDeleted {
    pub credential_ref: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CapabilityPublished {
    pub capability_id: CapabilityId,
    pub revision: Revision,
    pub domain: String,
    pub capability: Arc<Definition>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CapabilityRevised {
    pub capability_id: CapabilityId,
    pub revision: Revision,
    /// Set by a rollback.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub restored_revision: Option<Revision>,
    pub domain: String,
    pub capability: Arc<Definition>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CapabilityDisabled {
    pub capability_id: CapabilityId,
    pub revision: Revision,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CapabilityEnabled {
    pub capability_id: CapabilityId,
    pub revision: Revision,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CapabilityDeleted {
    pub capability_id: CapabilityId,
    pub revision: Revision,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SubjectErased {
    pub subject: Pseudonym,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RetentionSwept {
    /// The account's expiring events up to here are deleted.
    pub through: Position,
    /// All of them were older than this.
    pub before: Timestamp,
}
