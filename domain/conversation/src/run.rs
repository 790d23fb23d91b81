//! What a turn has done so far, and what it does next.
//!
//! A turn is a list of calls. [`Run::advance`] takes what was just observed, adds it to the trace,
//! and says what comes next. The runtime only carries that out.

use std::sync::Arc;

use forgium_answers::{Lookup, screen};
use forgium_core::account::MaxCalls;
use forgium_core::capability::{Arguments, CallResult, Capability, Data, FailureReason};
use forgium_core::event::SelectedCall;
use forgium_core::run::{
    GapCategory, ReasonCode, RuntimeFailure, Status, Step, TraceEvent, trace_events,
};

use crate::{Correction, Ending, Plan, Selection};

#[derive(Default)]
pub struct Run {
    max_calls: MaxCalls,
    calls: Vec<Call>,
    trace: Vec<Step>,
}

/// A call that was selected, whether or not it was sent.
struct Call {
    selection: Selection,
    data: Option<Data>,
    /// What screening took out of the result because it addressed the assistant.
    planted: Vec<String>,
}

/// A turn begins with `Select`.
pub enum Next {
    /// Ask an engine what to do, and plan its choice.
    Select,
    Call(Arc<Capability>, Arguments),
    /// Ask a model whether the results so far call for another read.
    Chain,
    /// Put the results into words.
    Answer,
    End(Ending),
}

/// What came of the last [`Next`].
pub enum Observation {
    Planned(Plan),
    /// The model wants no further call.
    Satisfied,
    Replied(CallResult),
    CallFailed(FailureReason),
    Worded(Ending),
}

impl Run {
    pub fn new(max_calls: MaxCalls) -> Self {
        Self {
            max_calls,
            ..Self::default()
        }
    }

    pub fn advance(&mut self, observed: Observation) -> Next {
        match observed {
            Observation::Planned(Plan::Call(selection, checked)) => {
                let capability = Arc::clone(&selection.capability);
                self.select(selection);
                Next::Call(capability, checked)
            }
            Observation::Planned(Plan::End(Some(selection), ending)) => {
                self.select(selection);
                self.end(ending)
            }
            Observation::Planned(Plan::End(None, ending)) => {
                self.trace.extend(without_selection(&ending));
                self.end(ending)
            }
            Observation::Replied(CallResult::Data(data)) => {
                self.trace.push(match data.has_drifted {
                    true => Status::ResultReceived.because(ReasonCode::Drift),
                    false => Status::ResultReceived.step(),
                });
                if let Some(call) = self.calls.last_mut() {
                    call.receive(data);
                }
                match self.may_call_again() {
                    true => Next::Chain,
                    false => Next::Answer,
                }
            }
            Observation::Satisfied => Next::Answer,
            Observation::Replied(CallResult::Interaction(interaction)) => {
                self.trace.push(Status::ResultReceived.step());
                self.end(Ending::Interaction(interaction))
            }
            Observation::Replied(CallResult::Empty) => self.end(Ending::Empty),
            Observation::CallFailed(reason) => self.end(Ending::ExecutionFailed(reason)),
            Observation::Worded(ending) => self.end(ending),
        }
    }

    /// Ends a turn that may not go on, whatever it was waiting for.
    pub fn interrupt(&mut self, failure: RuntimeFailure) -> Ending {
        let ending = Ending::RuntimeFailed(failure);
        self.trace.extend(closing_steps(&ending));
        ending
    }

    pub fn last_selection(&self) -> Option<&Selection> {
        self.calls.last().map(|call| &call.selection)
    }

    pub fn selections(&self) -> impl Iterator<Item = &Selection> {
        self.calls.iter().map(|call| &call.selection)
    }

    /// The calls that returned data, in order.
    pub fn lookups(&self) -> impl Iterator<Item = Lookup<'_>> {
        self.calls
            .iter()
            .enumerate()
            .filter_map(|(position, call)| {
                let data = call.data.as_ref()?;
                Some(Lookup {
                    call: position,
                    capability: &call.selection.capability,
                    arguments: &call.selection.arguments,
                    result: &data.value,
                    planted: &call.planted,
                    page: data.page.as_ref(),
                    unavailable: &data.unavailable,
                })
            })
    }

    pub fn trace(&self) -> &[Step] {
        &self.trace
    }

    /// The trace as the API shows it.
    pub fn trace_events(&self) -> Vec<TraceEvent> {
        let capabilities = self.calls.iter().map(|it| &it.selection.capability);
        trace_events(&self.trace, capabilities.map(|it| (it.name(), it.revision)))
    }

    /// The calls as the run's event lists them.
    pub fn selected_calls(&self) -> Vec<SelectedCall> {
        let describe = |Call { selection, .. }: &Call| SelectedCall {
            capability: selection.capability.name().to_owned(),
            capability_id: (self.calls.len() > 1).then_some(selection.capability.id),
            revision: selection.capability.revision,
        };
        self.calls.iter().map(describe).collect()
    }

    /// A result with a `response_template` is not screened, so no model may be shown it.
    fn may_call_again(&self) -> bool {
        let has_template = |it: &Selection| it.capability.definition.response_template.is_some();
        self.calls.len() < self.max_calls.get() && !self.last_selection().is_some_and(has_template)
    }

    fn select(&mut self, selection: Selection) {
        self.trace.push(match selection.recovered {
            true => Status::Selected.because(ReasonCode::ContextRecovered),
            false => Status::Selected.step(),
        });
        self.calls.push(Call {
            selection,
            data: None,
            planted: Vec::new(),
        });
    }

    fn end(&mut self, ending: Ending) -> Next {
        self.trace.extend(closing_steps(&ending));
        Next::End(ending)
    }
}

impl Call {
    /// A `response_template` says exactly what the integrator wants shown, so its result stays whole.
    fn receive(&mut self, mut data: Data) {
        let definition = &self.selection.capability.definition;
        if definition.response_template.is_none() {
            self.planted = screen(&definition.output_schema, &mut data.value);
        }
        self.data = Some(data);
    }
}

/// The first step of a turn that selected nothing. An engine that failed decided nothing at all.
fn without_selection(ending: &Ending) -> Option<Step> {
    match ending {
        Ending::RuntimeFailed(_) => None,
        Ending::Suggestions(_) => Some(Status::NotSelected.because(ReasonCode::NeedsConfirmation)),
        Ending::Handoff => Some(Status::NotSelected.because(ReasonCode::HandoffRequested)),
        _ => Some(Status::NotSelected.step()),
    }
}

fn closing_steps(ending: &Ending) -> Vec<Step> {
    let (response, fallback) = (Status::FinalResponse.step(), Status::SafeFallback.step());
    match *ending {
        Ending::Answered {
            correction: Some(correction),
            ..
        } => {
            vec![Status::FinalResponse.because(match correction {
                Correction::Repaired => ReasonCode::AnswerRepaired,
                Correction::Replaced => ReasonCode::UngroundedAnswerReplaced,
            })]
        }
        Ending::Answered { .. } | Ending::Suggestions(_) | Ending::Reply(_) | Ending::Handoff => {
            vec![response]
        }
        Ending::Empty => vec![Status::EmptyResult.step(), response],
        Ending::Interaction(_) => vec![Status::InteractionReturned.step()],
        Ending::Clarification { problem, .. } => {
            vec![Status::ArgumentsInvalid.because(problem), response]
        }
        Ending::Unresolved(category) => vec![Status::Unresolved.because(category), fallback],
        Ending::UnwantedImage => vec![
            Status::Unresolved.because(GapCategory::CoverageGap),
            fallback,
        ],
        Ending::ExecutionFailed(reason) => vec![Status::ExecutionFailed.because(reason), fallback],
        Ending::RuntimeFailed(failure) => vec![Status::RuntimeFailed.because(failure), fallback],
    }
}
