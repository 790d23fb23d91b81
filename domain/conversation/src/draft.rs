//! Arguments on their way to a call, and what becomes of those that are refused.

use std::collections::BTreeSet;
use std::sync::Arc;

use forgium_core::capability::Capability;
use forgium_core::document::Fault;
use forgium_core::run::{ArgumentProblem, GapCategory};
use serde_json::{Map, Value};

use crate::arguments;
use crate::provenance::{self, Known, Mentioned, Reason, Refused};
use crate::{Ending, Plan, Reference, RefusedCall, Ruling, Selection, Turn, hidden, pending};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Proposer {
    /// It is shown only placeholders for hidden values.
    Model,
    /// The built-in engine reads hidden values as it reads any others.
    Form,
}

pub struct Draft<'a> {
    turn: &'a Turn<'a>,
    capability: &'a Arc<Capability>,
    looked_up: &'a [Reference],
    pub arguments: Map<String, Value>,
    /// The fields whose values have no provenance.
    pub refused: Vec<Refused>,
}

impl<'a> Draft<'a> {
    /// Values `read` from the user's image are trusted, and the `proposed` ones are checked.
    pub fn new(
        turn: &'a Turn<'a>,
        capability: &'a Arc<Capability>,
        looked_up: &'a [Reference],
        read: &Map<String, Value>,
        proposed: Map<String, Value>,
        proposer: Proposer,
    ) -> Self {
        let input = &capability.definition.input_schema;
        let mut arguments = arguments::tidied(input, proposed);
        let mut known = Known::new(*turn, capability, read, looked_up);
        if proposer == Proposer::Model {
            known.withhold(hidden::resolve_earlier(turn, input, &mut arguments));
        }
        let mut refused = provenance::refused(&known, &arguments);
        // A guess at something that the image shows simply gives way to it.
        for guess in refused.extract_if(.., |it| arguments::get(read, &it.path).is_some()) {
            arguments::remove(&mut arguments, &guess.path);
        }
        arguments::fill_in(&mut arguments, read);
        Self {
            turn,
            capability,
            looked_up,
            arguments,
            refused,
        }
    }

    /// Makes the call if nothing stands in its way, and otherwise asks for at most `most_questions`
    /// fields.
    pub fn review(mut self, most_questions: usize) -> Ruling {
        let selection = Selection {
            capability: Arc::clone(self.capability),
            arguments: Value::Object(std::mem::take(&mut self.arguments)),
            recovered: false,
            left_out: Box::default(),
        };
        if pending::is_excluded(self.turn, self.capability, &selection.arguments) {
            let gap = Ending::Unresolved(GapCategory::CoverageGap);
            return Plan::End(Some(selection), gap).into();
        }
        let faults = match self.capability.check(&selection.arguments) {
            Ok(checked) if self.refused.is_empty() => return Plan::Call(selection, checked).into(),
            Ok(_) => Vec::new(),
            Err(faults) => faults,
        };
        let given = selection.arguments.as_object().expect("an object");
        let problem = match arguments::missing(self.input(), given).is_empty() {
            false => ArgumentProblem::MissingRequired,
            true if faults.is_empty() => ArgumentProblem::UngroundedValue,
            true => ArgumentProblem::SchemaViolation,
        };
        let refused = [self.invalid(given, &faults), self.refused.clone()].concat();
        Ruling {
            plan: self.without(selection, &refused, problem, most_questions),
            objection: (!refused.is_empty()).then(|| RefusedCall {
                capability: Arc::clone(self.capability),
                refused,
            }),
        }
    }

    fn input(&self) -> &'a Value {
        &self.capability.definition.input_schema
    }

    /// The fields that were given, and that the schema rejects.
    fn invalid(&self, given: &Map<String, Value>, faults: &[Fault]) -> Vec<Refused> {
        let nothing_read = Map::new();
        let known = Known::new(*self.turn, self.capability, &nothing_read, self.looked_up);
        let mut invalid: Vec<Refused> = Vec::new();
        for fault in faults {
            let path = arguments::path_of(self.input(), &fault.pointer);
            if arguments::get(given, &path).is_some() && invalid.iter().all(|it| it.path != path) {
                invalid.push(Refused {
                    // Nothing says what an undeclared field was for, so the call cannot go without it.
                    mentioned: match arguments::is_declared(self.input(), &path) {
                        true => provenance::mentioned(&known, given, &path),
                        false => Mentioned::Yes,
                    },
                    reason: Reason::Invalid(fault.message.clone()),
                    path,
                });
            }
        }
        invalid
    }

    /// Takes the refused values out. The call goes ahead if it can do without them and the user
    /// mentioned none, and otherwise the user is asked for those that matter. The reply owns up to
    /// any that the user may have implied.
    fn without(
        &self,
        mut selection: Selection,
        refused: &[Refused],
        problem: ArgumentProblem,
        most_questions: usize,
    ) -> Plan {
        let given = selection.arguments.as_object_mut().expect("an object");
        for field in refused {
            arguments::remove(given, &field.path);
        }
        let mut needs = arguments::missing(self.input(), given);
        let paths = |mentioned| {
            let fields = refused.iter().filter(move |it| it.mentioned == mentioned);
            fields.map(|it| it.path.clone())
        };
        let mentioned: Vec<_> = paths(Mentioned::Yes).collect();
        if mentioned.is_empty()
            && let Ok(checked) = self.capability.check(&selection.arguments)
        {
            let implied: BTreeSet<_> = paths(Mentioned::Perhaps).collect();
            selection.left_out = implied.into_iter().collect();
            return Plan::Call(selection, checked);
        }
        for path in mentioned {
            let is_asked = needs.iter().flatten().any(|asked| asked.starts_with(&path));
            if !is_asked && arguments::is_declared(self.input(), &path) {
                needs.push(vec![path]);
            }
        }
        needs.truncate(most_questions);
        Plan::End(Some(selection), Ending::Clarification { problem, needs })
    }
}
