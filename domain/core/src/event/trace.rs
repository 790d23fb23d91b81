//! The steps of a run's trace. They are made of fixed codes, so none can hold customer data.

use std::fmt;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Step {
    pub status: Status,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason_code: Option<ReasonCode>,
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

impl Status {
    pub fn step(self) -> Step {
        Step {
            status: self,
            reason_code: None,
        }
    }

    pub fn because(self, reason: impl Into<ReasonCode>) -> Step {
        Step {
            status: self,
            reason_code: Some(reason.into()),
        }
    }
}

/// Why a step has its status. Every variant is stored as one flat word, such as `timeout`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ReasonCode {
    /// An argument came from an earlier turn's result.
    ContextRecovered,
    /// The model's answer said something that the result does not, so code wrote the answer.
    UngroundedAnswerReplaced,
    /// The model's first answer was refused, and its second was shown.
    AnswerRepaired,
    /// The user was asked to choose among suggestions.
    NeedsConfirmation,
    /// The reply departed from its output schema, and was read as far as it could be.
    Drift,
    HandoffRequested,
    #[serde(untagged)]
    Arguments(ArgumentProblem),
    #[serde(untagged)]
    Gap(GapCategory),
    #[serde(untagged)]
    Call(FailureReason),
    #[serde(untagged)]
    Runtime(RuntimeFailure),
    /// A code that a later version stored. It is shown as it was written.
    #[serde(untagged)]
    Unknown(String),
}

impl ReasonCode {
    pub fn as_str(&self) -> &str {
        match self {
            Self::ContextRecovered => "context_recovered",
            Self::UngroundedAnswerReplaced => "ungrounded_answer_replaced",
            Self::AnswerRepaired => "answer_repaired",
            Self::NeedsConfirmation => "needs_confirmation",
            Self::Drift => "drift",
            Self::HandoffRequested => "handoff_requested",
            Self::Arguments(problem) => problem.into(),
            Self::Gap(category) => category.into(),
            Self::Call(reason) => reason.into(),
            Self::Runtime(failure) => failure.into(),
            Self::Unknown(code) => code,
        }
    }
}

impl fmt::Display for ReasonCode {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.as_str())
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::IntoStaticStr)]
#[serde(rename_all = "snake_case")]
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
    Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::IntoStaticStr, ToSchema,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum FailureReason {
    Timeout,
    ConnectionFailed,
    DestinationBlocked,
    CredentialUnavailable,
    /// A bound value does not fit its input or its header.
    IdentityInvalid,
    EndpointUnauthorized,
    EndpointRejected,
    EndpointError,
    /// The last calls all failed, so this one was not tried.
    EndpointDown,
    ResponseTooLarge,
    ResponseInvalid,
    /// A contract test found that an MCP server's tool is no longer the pinned one.
    ToolChanged,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::IntoStaticStr)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum RuntimeFailure {
    SelectionInferenceFailed,
    GroundedInferenceFailed,
    ImageUnreadable,
    TurnTimeout,
    /// The node was told to stop, and the turn did not finish in the time that was left.
    NodeStopped,
}

impl From<ArgumentProblem> for ReasonCode {
    fn from(problem: ArgumentProblem) -> Self {
        Self::Arguments(problem)
    }
}

impl From<GapCategory> for ReasonCode {
    fn from(category: GapCategory) -> Self {
        Self::Gap(category)
    }
}

impl From<FailureReason> for ReasonCode {
    fn from(reason: FailureReason) -> Self {
        Self::Call(reason)
    }
}

impl From<RuntimeFailure> for ReasonCode {
    fn from(failure: RuntimeFailure) -> Self {
        Self::Runtime(failure)
    }
}
