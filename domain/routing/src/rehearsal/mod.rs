//! Selection alone, with no call and no record: scored against what was expected in an evaluation,
//! and compared between two catalogues in a backtest.

mod backtest;
mod case;
mod score;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use forgium_conversation::{Ending, Next, Observation, Plan, Run};
use forgium_core::capability::Capability;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use utoipa::ToSchema;

pub use backtest::{
    Backtest, BacktestSummary, ChangedTurn, DEFAULT_REPLAYS, DraftEffect, MAX_REPLAYS, Route,
    catalog_with,
};
pub use case::{Case, Expectation, Expected, MAX_CASES, MAX_SUITE_BYTES};
pub use score::{Evaluation, Ratio, Scored, Summary};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::Display, ToSchema)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Decision {
    Call,
    /// A capability was selected, and the user would be asked for a value.
    Clarify,
    /// The built-in engine would offer suggestions.
    Suggest,
    Reply,
    Gap,
    /// The model gave no usable answer.
    Failed,
}

/// What selection made of a message. It holds the user's words, so it has no `Debug`.
#[derive(Serialize, Deserialize, ToSchema)]
pub struct Routing {
    pub outcome: Decision,
    /// The one that was selected, or suggested first.
    pub capability: Option<String>,
    /// Those that passed every check.
    pub arguments: Option<Value>,
    /// As in the trace of a turn.
    pub reason_code: Option<String>,
    pub suggestions: Vec<String>,
    /// What ranking would offer a model.
    pub candidates: Vec<String>,
}

impl Routing {
    pub fn of(offered: &[Arc<Capability>], plan: Plan) -> Self {
        let mut routing = Self {
            outcome: Decision::Call,
            capability: None,
            arguments: None,
            reason_code: None,
            suggestions: Vec::new(),
            candidates: offered.iter().map(|it| it.name().to_owned()).collect(),
        };
        let mut run = Run::default();
        if let Next::End(ending) = run.advance(Observation::Planned(plan)) {
            routing.outcome = decision(&ending);
            let mut steps = run.trace().iter().rev();
            let reason = steps.find_map(|step| step.reason_code.as_ref());
            routing.reason_code = reason.map(ToString::to_string);
            if let Ending::Suggestions(suggestions) = ending {
                routing.suggestions = suggestions.into_iter().map(|it| it.capability).collect();
                routing.capability = routing.suggestions.first().cloned();
            }
        }
        let is_selected = matches!(routing.outcome, Decision::Call | Decision::Clarify);
        if let Some(selection) = run.last_selection().filter(|_| is_selected) {
            routing.capability = Some(selection.capability.name().to_owned());
            routing.arguments = Some(selection.arguments.clone());
        }
        routing
    }
}

fn decision(ending: &Ending) -> Decision {
    match ending {
        Ending::Clarification { .. } => Decision::Clarify,
        Ending::Suggestions(_) => Decision::Suggest,
        Ending::Reply(_) | Ending::Handoff => Decision::Reply,
        Ending::Unresolved(_) | Ending::UnwantedImage => Decision::Gap,
        Ending::RuntimeFailed(_) | Ending::ExecutionFailed(_) => Decision::Failed,
        Ending::Answered { .. } | Ending::Empty | Ending::Interaction(_) => Decision::Call,
    }
}
