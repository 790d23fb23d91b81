//! A run as the API shows it.
//!
//! These types are built from the stored ones and never stored themselves, so their fields can
//! change without changing the log.

use serde::Serialize;
use utoipa::ToSchema;

pub use crate::event::{
    ArgumentProblem, GapCategory, GapCause, Outcome, ReasonCode, RuntimeFailure, Status, Step,
};

use crate::event::{RunCompleted, Timing, Usage};
use crate::id::Revision;

/// A run's trace as the API shows it.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct CapabilityTrace {
    pub events: Vec<TraceEvent>,
}

impl From<&RunCompleted> for CapabilityTrace {
    fn from(run: &RunCompleted) -> Self {
        let selected = run.capability.as_deref().zip(run.revision);
        Self {
            events: trace_events(&run.trace, selected),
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
    #[schema(value_type = Option<String>)]
    reason_code: Option<ReasonCode>,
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

#[derive(Clone, Copy, Debug, Serialize, ToSchema)]
#[schema(as = Timing)]
pub struct TimingView {
    total_ms: u64,
    model_ms: u64,
    endpoint_ms: u64,
}

impl From<Timing> for TimingView {
    fn from(timing: Timing) -> Self {
        Self {
            total_ms: timing.total_ms,
            model_ms: timing.model_ms,
            endpoint_ms: timing.endpoint_ms,
        }
    }
}

#[derive(Clone, Copy, Debug, Serialize, ToSchema)]
#[schema(as = Usage)]
pub struct UsageView {
    model_calls: u32,
    input_tokens: u32,
    output_tokens: u32,
}

impl From<Usage> for UsageView {
    fn from(usage: Usage) -> Self {
        Self {
            model_calls: usage.model_calls,
            input_tokens: usage.input_tokens,
            output_tokens: usage.output_tokens,
        }
    }
}
