//! The closed sets of words that events use. The API publishes the same words.
//!
//! Invariant: a variant may be added, but never renamed or removed, because the log holds its name.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    Serialize,
    Deserialize,
    strum::Display,
    strum::EnumString,
    strum::VariantNames,
    ToSchema,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Scope {
    Admin,
    Chat,
    Audit,
}

#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    Serialize,
    Deserialize,
    strum::Display,
    strum::EnumString,
    strum::VariantNames,
    ToSchema,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum AuthType {
    Bearer,
    ApiKey,
    Basic,
    Oauth2,
}

/// How much the gap reports show.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    Serialize,
    Deserialize,
    strum::EnumString,
    strum::VariantNames,
    ToSchema,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum DiagnosticMode {
    #[default]
    Metadata,
    Text,
    Disabled,
}

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::IntoStaticStr, ToSchema,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum InteractionKind {
    Confirmation,
    Selection,
}

#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    Serialize,
    Deserialize,
    strum::EnumString,
    strum::VariantNames,
    ToSchema,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum TerminalStatus {
    Completed,
    Cancelled,
    Failed,
}

#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Serialize,
    Deserialize,
    strum::IntoStaticStr,
    strum::EnumString,
    strum::VariantNames,
    ToSchema,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Outcome {
    Answered,
    Empty,
    Interaction,
    Clarification,
    Reply,
    Unresolved,
    Failed,
    /// The user asked for a person.
    Handoff,
}

#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    Serialize,
    Deserialize,
    strum::IntoStaticStr,
    strum::EnumString,
    strum::VariantNames,
    ToSchema,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Rating {
    Up,
    Down,
}

#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Serialize,
    Deserialize,
    strum::IntoStaticStr,
    strum::EnumString,
    ToSchema,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum GapCause {
    NothingFits,
    Disabled,
    OtherChannel,
    BehindFlag,
    /// By a "Do not use for" clause.
    Excluded,
    /// A capability fits what the model said it lacked, but the message had not ranked it high enough.
    RankingMiss,
    /// Ranking had to go without some embeddings, which were still being computed or downloaded.
    RankingIncomplete,
    /// The message lacked an attribute or the user's token that the capability is bound to.
    IdentityMissing,
}

impl GapCause {
    /// Whether the capability exists, and was kept from the turn.
    pub fn is_withholding(self) -> bool {
        matches!(
            self,
            Self::Disabled | Self::OtherChannel | Self::BehindFlag | Self::IdentityMissing
        )
    }
}
