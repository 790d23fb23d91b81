//! The events of an account's own stream. They are kept for ever and form its audit chain.

use std::collections::BTreeSet;

use forgium_text::Language;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use super::{AuthType, DiagnosticMode, Position, Scope};
use crate::id::{CapabilityId, KeyId, Revision};
use crate::pseudonym::Pseudonym;
use crate::time::Timestamp;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct AccountCreated {
    pub name: String,
    pub settings: StoredSettings,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SettingsChanged {
    pub settings: StoredSettings,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct KeyCreated {
    pub key_id: KeyId,
    pub scope: Scope,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub label: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub expires_at: Option<Timestamp>,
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
    pub capability: StoredDefinition,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CapabilityRevised {
    pub capability_id: CapabilityId,
    pub revision: Revision,
    /// Set by a rollback.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub restored_revision: Option<Revision>,
    pub domain: String,
    pub capability: StoredDefinition,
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

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct StoredSettings {
    pub language: Language,
    pub feature_flags: BTreeSet<String>,
    pub diagnostic_message_mode: DiagnosticMode,
    /// An IANA name. Absent means UTC.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub time_zone: Option<String>,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub instructions: String,
    #[serde(default, skip_serializing_if = "StoredLimits::is_empty")]
    pub limits: StoredLimits,
    /// Code alone writes the answers.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub plain_wording: bool,
    /// Absent means 1.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub max_calls: Option<u8>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub transcripts: bool,
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub allowed_origins: BTreeSet<String>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub mcp: bool,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub handoff: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct StoredLimits {
    pub turns_per_user_minute: Option<u64>,
    pub tokens_per_day: Option<u64>,
}

impl StoredLimits {
    fn is_empty(&self) -> bool {
        *self == Self::default()
    }
}

/// A capability's document as its integrator wrote it, in compact JSON. The log does not look inside.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct StoredDefinition(pub(crate) Box<RawValue>);

impl StoredDefinition {
    pub fn json(&self) -> &str {
        self.0.get()
    }
}

impl PartialEq for StoredDefinition {
    fn eq(&self, other: &Self) -> bool {
        self.json() == other.json()
    }
}
