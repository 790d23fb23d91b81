//! How well selection did on a suite.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{Case, Decision, Expectation, Expected, Routing};

#[derive(Serialize, Deserialize, ToSchema)]
pub struct Evaluation {
    pub model: String,
    pub summary: Summary,
    /// The cases are in the order of the suite.
    pub cases: Vec<Scored>,
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct Scored {
    pub passed: bool,
    pub actual: Routing,
}

#[derive(Debug, Default, Serialize, Deserialize, ToSchema)]
#[schema(as = EvaluationSummary)]
pub struct Summary {
    /// Of all cases, those that went as expected.
    pub passed: Ratio,
    /// Of all cases, those that led to any call but the expected one.
    pub wrong_calls: Ratio,
    /// Of the expected calls, those made at once with acceptable arguments.
    pub exact_calls: Ratio,
    /// Of the cases with a capability, those where it was called, asked about or suggested.
    pub capability_reached: Ratio,
    /// Of the expected gaps, those reported.
    pub gaps_reported: Ratio,
    /// Of the cases with a capability, those where it was among the candidates.
    pub candidate_recall: Ratio,
    /// Of all cases, those for which the model gave no usable answer.
    pub model_failures: Ratio,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Ratio {
    pub count: u32,
    pub of: u32,
}

impl Ratio {
    pub fn percent(self) -> Option<f64> {
        (self.of > 0).then(|| 100.0 * f64::from(self.count) / f64::from(self.of))
    }

    fn add(&mut self, counts: bool) {
        self.count += u32::from(counts);
        self.of += 1;
    }
}

impl Evaluation {
    /// `routings` has one for each case.
    pub fn new(model: String, cases: &[Case], routings: Vec<Routing>) -> Self {
        let mut summary = Summary::default();
        let score = |(case, actual): (&Case, Routing)| Scored {
            passed: summary.add(&case.expect, &actual),
            actual,
        };
        Self {
            model,
            cases: cases.iter().zip(routings).map(score).collect(),
            summary,
        }
    }
}

impl Summary {
    /// Says whether the case passed.
    fn add(&mut self, expect: &Expectation, actual: &Routing) -> bool {
        let is_called = actual.outcome == Decision::Call;
        let is_its_capability = actual.capability == expect.capability;
        let passed = match expect.outcome {
            Expected::Call => {
                let is_acceptable = |arguments| expect.accepts(arguments);
                is_called && is_its_capability && actual.arguments.iter().all(is_acceptable)
            }
            Expected::Clarify => actual.outcome == Decision::Clarify && is_its_capability,
            Expected::Gap => actual.outcome == Decision::Gap,
        };
        self.passed.add(passed);
        self.wrong_calls.add(is_called && !passed);
        self.model_failures.add(actual.outcome == Decision::Failed);
        match expect.outcome {
            Expected::Call => self.exact_calls.add(passed),
            Expected::Gap => self.gaps_reported.add(passed),
            Expected::Clarify => {}
        }
        if let Some(wanted) = &expect.capability {
            let is_reached = is_its_capability || actual.suggestions.contains(wanted);
            self.capability_reached.add(is_reached);
            self.candidate_recall
                .add(actual.candidates.contains(wanted));
        }
        passed
    }
}
