//! The events that expire: runs, contract tests, interactions, and what people do about a run.

use serde::{Deserialize, Serialize};

use super::{
    FailureReason, GapCategory, GapCause, InteractionKind, Outcome, Rating, ReasonCode, Status,
    Step, TerminalStatus,
};
use crate::id::{CapabilityId, InteractionId, MessageId, Revision, RunId, TopicId};
use crate::pseudonym::Pseudonym;
use crate::time::Timestamp;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CapabilityTested {
    pub capability_id: CapabilityId,
    pub revision: Revision,
    pub passed: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason_code: Option<FailureReason>,
    pub duration_ms: u64,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub draft: Option<TestedDraft>,
}

/// No revision shows a draft, so its test says where the credential was sent.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TestedDraft {
    pub url: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub token_url: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub credential_ref: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RunCompleted {
    pub run_id: RunId,
    pub message_id: MessageId,
    pub subject: Pseudonym,
    pub conversation: Pseudonym,
    pub outcome: Outcome,
    /// The capability that was selected last, with its id and revision.
    pub capability: Option<String>,
    pub capability_id: Option<CapabilityId>,
    pub revision: Option<Revision>,
    /// Every call that was selected, in order. A run that version 0.1 stored has none.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub calls: Vec<SelectedCall>,
    pub model: String,
    pub timing: Timing,
    pub usage: Usage,
    pub trace: Vec<Step>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub gap: Option<Box<Gap>>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SelectedCall {
    pub capability: String,
    /// A run of one call leaves it out, since the run's own `capability_id` gives it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub capability_id: Option<CapabilityId>,
    pub revision: Revision,
}

impl RunCompleted {
    /// The calls that led up to the last one. Each of them returned data.
    pub fn earlier_calls(&self) -> &[SelectedCall] {
        self.calls.split_last().map_or(&[], |(_, earlier)| earlier)
    }

    /// The capability and the revision of each call, in order.
    pub fn revisions_called(&self) -> impl Iterator<Item = (CapabilityId, Revision)> {
        let earlier = self.earlier_calls().iter();
        let earlier = earlier.filter_map(|call| Some((call.capability_id?, call.revision)));
        earlier.chain(self.capability_id.zip(self.revision))
    }

    /// The same for only the calls that the host answered, with data or with nothing.
    pub fn revisions_that_replied(&self) -> impl Iterator<Item = (CapabilityId, Revision)> {
        let is_a_reply =
            |it: &&Step| matches!(it.status, Status::ResultReceived | Status::EmptyResult);
        self.revisions_called()
            .take(self.trace.iter().filter(is_a_reply).count())
    }

    /// For each call that returned data, in order, whether its reply had drifted.
    pub fn drifts(&self) -> impl Iterator<Item = bool> {
        let received = self.trace.iter();
        received
            .filter(|step| step.status == Status::ResultReceived)
            .map(|step| step.reason_code == Some(ReasonCode::Drift))
    }

    /// Why the turn did not go as the user hoped, if it did not. Drift comes before any other reason,
    /// since nobody mends what usage does not show.
    pub fn reason_code(&self) -> Option<&ReasonCode> {
        let last_call = self.trace.rsplit(|step| step.status == Status::Selected);
        let reasons = last_call
            .take(1)
            .flatten()
            .filter_map(|step| step.reason_code.as_ref());
        reasons.min_by_key(|reason| **reason != ReasonCode::Drift)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Timing {
    pub total_ms: u64,
    pub model_ms: u64,
    pub endpoint_ms: u64,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Usage {
    pub model_calls: u32,
    pub input_tokens: u32,
    pub output_tokens: u32,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Gap {
    pub category: GapCategory,
    pub cause: GapCause,
    /// The capability that `cause` is about, or else the closest one, if any is close.
    pub nearest_capability: Option<String>,
    /// The candidates that selection was offered.
    pub available_capabilities: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct InteractionOpened {
    pub interaction_id: InteractionId,
    pub run_id: RunId,
    pub subject: Pseudonym,
    pub conversation: Pseudonym,
    #[serde(rename = "type")]
    pub kind: InteractionKind,
    pub operation: String,
    pub expires_at: Timestamp,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct InteractionReported {
    pub interaction_id: InteractionId,
    pub operation: String,
    pub status: TerminalStatus,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct InteractionExpired {
    pub interaction_id: InteractionId,
    pub operation: String,
}

/// A later rating of the same run replaces this one. A comment is kept beside the log, with the message.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FeedbackGiven {
    pub run_id: RunId,
    pub subject: Pseudonym,
    pub rating: Rating,
    pub has_comment: bool,
    pub capability_id: Option<CapabilityId>,
    pub revision: Option<Revision>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct HandoffRequested {
    pub run_id: RunId,
    pub subject: Pseudonym,
    pub conversation: Pseudonym,
}

/// The event's actor is the administrator who read it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TranscriptRead {
    pub subject: Pseudonym,
    pub conversation: Pseudonym,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TopicDismissed {
    pub topic_id: TopicId,
}

/// A dismissal was undone.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TopicRestored {
    pub topic_id: TopicId,
}
