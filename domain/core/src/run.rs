//! The bounded vocabulary in which a run is described. None of it can hold customer data.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::capability::Revision;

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
pub enum Outcome {
    Answered,
    Empty,
    Interaction,
    Clarification,
    Reply,
    Unresolved,
    Failed,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    Selected,
    NotSelected,
    ArgumentsInvalid,
    ResultReceived,
    EmptyResult,
    InteractionReturned,
    ExecutionFailed,
    RuntimeFailed,
    Unresolved,
    FinalResponse,
    SafeFallback,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum ArgumentProblem {
    MissingRequired,
    SchemaViolation,
    UngroundedValue,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::IntoStaticStr)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum GapCategory {
    /// Selection reported a gap, or an exclusion clause matched.
    CoverageGap,
    /// The model named a tool that was not offered, said nothing, or stated facts without a call.
    AgentDeadEnd,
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
}

impl GapCause {
    /// Whether the capability exists, and a setting kept it from the turn.
    pub fn is_withholding(self) -> bool {
        !matches!(self, Self::NothingFits | Self::Excluded)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum RuntimeFailure {
    SelectionInferenceFailed,
    GroundedInferenceFailed,
    ImageUnreadable,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Step {
    pub status: Status,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason_code: Option<Cow<'static, str>>,
}

impl Status {
    pub fn step(self) -> Step {
        Step {
            status: self,
            reason_code: None,
        }
    }

    pub fn because(self, reason: impl Into<&'static str>) -> Step {
        Step {
            status: self,
            reason_code: Some(Cow::Borrowed(reason.into())),
        }
    }
}

/// A step as the API shows it.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct TraceEvent {
    ordinal: usize,
    status: Status,
    #[serde(skip_serializing_if = "Option::is_none")]
    capability: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    revision: Option<Revision>,
    #[serde(skip_serializing_if = "Option::is_none")]
    reason_code: Option<Cow<'static, str>>,
}

pub fn trace_events(steps: &[Step], selected: Option<(&str, Revision)>) -> Vec<TraceEvent> {
    let event = |(ordinal, step): (usize, &Step)| TraceEvent {
        ordinal,
        status: step.status,
        capability: selected.map(|(name, _)| name.to_owned()),
        revision: selected.map(|(_, revision)| revision),
        reason_code: step.reason_code.clone(),
    };
    (1..).zip(steps).map(event).collect()
}
