//! A run as the API shows it.
//!
//! These types are built from the stored ones and never stored themselves, so their fields can
//! change without changing the log.

use serde::Serialize;
use utoipa::ToSchema;

pub use crate::event::{
    ArgumentProblem, GapCategory, GapCause, Outcome, Rating, ReasonCode, RuntimeFailure, Status,
    Step,
};

use crate::event::{RunCompleted, Timing, Usage};
use crate::id::{CapabilityId, Revision};

/// A run's trace as the API shows it.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct CapabilityTrace {
    pub events: Vec<TraceEvent>,
}

impl From<&RunCompleted> for CapabilityTrace {
    fn from(run: &RunCompleted) -> Self {
        let earlier = run.earlier_calls().iter();
        let earlier = earlier.map(|call| (call.capability.as_str(), call.revision));
        let last = run.capability.as_deref().zip(run.revision);
        Self {
            events: trace_events(&run.trace, earlier.chain(last)),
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

/// `calls` has the capability and the revision of each `selected` step, in order. A step belongs to the
/// call that was selected last before it.
pub fn trace_events<'a>(
    steps: &[Step],
    mut calls: impl Iterator<Item = (&'a str, Revision)>,
) -> Vec<TraceEvent> {
    let mut call = None;
    let event = |(ordinal, step): (usize, &Step)| {
        if step.status == Status::Selected {
            call = calls.next();
        }
        TraceEvent {
            ordinal,
            status: step.status,
            capability: call.map(|(name, _)| name.to_owned()),
            revision: call.map(|(_, revision)| revision),
            reason_code: step.reason_code.clone(),
        }
    };
    (1..).zip(steps).map(event).collect()
}

/// One of a run's calls. The run's trace says what became of it.
#[derive(Clone, Debug, Serialize, ToSchema)]
#[schema(as = Call)]
pub struct CallView {
    capability: String,
    capability_id: Option<CapabilityId>,
    revision: Revision,
}

impl CallView {
    /// The last call is read from the run's single fields, which every stored version has.
    pub fn all_of(run: &RunCompleted) -> Vec<Self> {
        let earlier = run.earlier_calls().iter().map(|call| Self {
            capability: call.capability.clone(),
            capability_id: call.capability_id,
            revision: call.revision,
        });
        let last = run.capability.clone().zip(run.revision);
        let last = last.map(|(capability, revision)| Self {
            capability,
            capability_id: run.capability_id,
            revision,
        });
        earlier.chain(last).collect()
    }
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
