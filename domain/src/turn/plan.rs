//! From what an engine proposes to what the turn may do.

use std::sync::Arc;

use serde_json::{Map, Value};

use super::arguments::{self, Path};
use super::{ArgumentProblem, Ending, GapCategory, Suggestion, Turn};
use crate::capability::{Capability, Request};
use crate::document::Fault;
use crate::schema;

/// What an engine made of the message.
#[cfg_attr(test, derive(Debug, PartialEq))]
pub enum Choice {
    Call {
        name: String,
        arguments: Map<String, Value>,
    },
    /// Like `Call`, but fields that are missing are asked for one at a time.
    Form {
        name: String,
        arguments: Map<String, Value>,
    },
    Suggest(Vec<Suggestion>),
    /// Nothing on offer fits.
    Gap,
    /// Words and no call. They may be empty.
    Say(String),
}

pub struct Selection {
    pub capability: Arc<Capability>,
    /// An object.
    pub arguments: Value,
    /// No engine chose it: it follows from the conversation.
    pub recovered: bool,
}

pub enum Plan {
    Call(Selection, Request),
    End(Option<Selection>, Ending),
}

impl Turn<'_> {
    /// `offered` is what the engine was allowed to choose from.
    pub fn plan(&self, offered: &[Arc<Capability>], choice: Choice) -> Plan {
        let end = |ending| Plan::End(None, ending);
        let dead_end = || end(Ending::Unresolved(GapCategory::AgentDeadEnd));
        let (name, arguments, most_questions) = match choice {
            Choice::Call { name, arguments } => (name, arguments, usize::MAX),
            Choice::Form { name, arguments } => (name, arguments, 1),
            Choice::Suggest(suggestions) => return end(Ending::Suggestions(suggestions)),
            Choice::Gap => return end(Ending::Unresolved(GapCategory::CoverageGap)),
            Choice::Say(text) if text.trim().is_empty() => return dead_end(),
            Choice::Say(text) => return end(Ending::Reply(text)),
        };
        let Some(capability) = offered.iter().find(|capability| capability.name() == name) else {
            return dead_end();
        };
        let selection = Selection {
            capability: Arc::clone(capability),
            arguments: self.completed(capability, arguments),
            recovered: false,
        };
        self.check(selection, most_questions)
    }

    /// The arguments without blanks, and with the required ones that an earlier message supplied.
    fn completed(&self, capability: &Capability, arguments: Map<String, Value>) -> Value {
        let input = &capability.definition.input_schema;
        let mut arguments = Value::Object(arguments);
        arguments::drop_blanks(input, &mut arguments);
        let pending = self
            .conversation
            .pending()
            .filter(|(name, _)| *name == capability.name());
        for (name, value) in pending.iter().flat_map(|(_, pending)| &pending.arguments) {
            if schema::is_required(input, name) && arguments.get(name).is_none() {
                arguments[name] = value.clone();
            }
        }
        arguments
    }

    fn check(&self, selection: Selection, most_questions: usize) -> Plan {
        if selection.capability.exclusions().exclude(self.message) {
            return Plan::End(
                Some(selection),
                Ending::Unresolved(GapCategory::CoverageGap),
            );
        }
        match selection.capability.request(&selection.arguments) {
            Ok(request) => Plan::Call(selection, request),
            Err(faults) => clarify(selection, &faults, most_questions),
        }
    }
}

/// Asks for what is missing, or else for what was wrong, and keeps only the arguments that passed.
fn clarify(mut selection: Selection, faults: &[Fault], most_questions: usize) -> Plan {
    let input = &selection.capability.definition.input_schema;
    let given = selection
        .arguments
        .as_object_mut()
        .expect("arguments are an object");
    let mut needs = arguments::missing(input, given);
    let mut wrong: Vec<String> = faults
        .iter()
        .filter_map(|f| arguments::top_field(&f.pointer))
        .collect();
    wrong.dedup();

    let problem = if needs.is_empty() {
        let declared = wrong
            .iter()
            .filter(|name| schema::property(input, name).is_some());
        needs = declared
            .map(|name| vec![Path::from([name.clone()])])
            .collect();
        ArgumentProblem::SchemaViolation
    } else {
        ArgumentProblem::MissingRequired
    };
    given.retain(|name, _| !wrong.contains(name));
    needs.truncate(most_questions);
    Plan::End(Some(selection), Ending::Clarification { problem, needs })
}
