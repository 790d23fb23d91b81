//! Runs a turn for a test, with no model and no host.

use forgium_core::capability::{CallResult, Data};
use serde_json::Value;

use crate::{Answering, Conclusion, Next, Observation, Plan, Run, Turn, conclude};

/// Runs `plan` to its end. The host returns `result`, or nothing, and code words the answer.
pub fn finish(turn: &Turn, plan: Plan, mut result: Option<Value>) -> (Run, Conclusion) {
    let mut run = Run::default();
    let mut next = run.advance(Observation::Planned(plan));
    loop {
        let observed = match next {
            Next::Select | Next::Chain => unreachable!("a turn selects once"),
            Next::Call(..) => {
                let data = result.take().map(Data::from);
                Observation::Replied(data.map_or(CallResult::Empty, CallResult::Data))
            }
            Next::Answer => Observation::Worded(Answering::new(turn, &run).worded_by_code()),
            Next::End(ending) => {
                let conclusion = conclude(turn, &run, ending);
                return (run, conclusion);
            }
        };
        next = run.advance(observed);
    }
}
