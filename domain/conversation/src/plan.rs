//! From what an engine proposes to what the turn may do.

use std::sync::Arc;

use forgium_core::capability::{Capability, Request};
use forgium_core::document::Fault;
use forgium_core::run::{ArgumentProblem, GapCategory};
use serde_json::{Map, Value};

use super::arguments::{self, Path};
use super::{Ending, Suggestion, Turn, answer, pending, recovery, sources};
use crate::evidence;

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

/// Arguments on their way to a call.
struct Draft {
    /// An object.
    arguments: Value,
    /// The fields whose values have no provenance.
    untraced: Vec<Path>,
}

const DEAD_END: Ending = Ending::Unresolved(GapCategory::AgentDeadEnd);

/// `offered` is what the engine was allowed to choose from.
pub fn plan(turn: &Turn, offered: &[Arc<Capability>], choice: Choice) -> Plan {
    let end = |ending| Plan::End(None, ending);
    let (name, proposed, is_form) = match choice {
        Choice::Call { name, arguments } => (name, arguments, false),
        Choice::Form { name, arguments } => (name, arguments, true),
        Choice::Suggest(suggestions) => return end(Ending::Suggestions(suggestions)),
        // Reporting a gap is a decision, not an omitted call, so nothing is recovered.
        Choice::Gap => return end(Ending::Unresolved(GapCategory::CoverageGap)),
        Choice::Say(text) => {
            return recovery::recover(turn, offered)
                .unwrap_or_else(|| end(reply(turn, offered, text)));
        }
    };
    let Some(capability) = offered.iter().find(|capability| capability.name() == name) else {
        return end(DEAD_END);
    };
    let mut draft = draft(
        turn,
        capability,
        pending::gathered_from_image(turn, capability),
        proposed,
    );
    pending::add_gathered(turn, capability, members(&mut draft.arguments));
    if !is_form {
        return check(turn, capability, draft, usize::MAX);
    }
    // A form may take a value from the manifest's examples, which no model is shown.
    draft
        .untraced
        .retain(|path| !is_exemplified(capability, &path[0], &draft.arguments));
    let given = draft
        .arguments
        .as_object()
        .filter(|_| draft.untraced.is_empty());
    let recovered = given.and_then(|given| recovery::recover_argument(turn, capability, given));
    recovered.unwrap_or_else(|| check(turn, capability, draft, 1))
}

/// Values `read` from the user's image are trusted; a `typed` one wins if it has provenance.
pub fn plan_from_image(
    turn: &Turn,
    capability: &Arc<Capability>,
    read: Map<String, Value>,
    typed: Map<String, Value>,
) -> Plan {
    let read = arguments::tidied(&capability.definition.input_schema, read);
    // An image with a field that was gathered already is another document: the two must not mix.
    let gathered = turn.conversation.gathered(capability);
    let continued = gathered.filter(|it| read.keys().all(|name| !it.contains_key(name)));
    let mut draft = draft(turn, capability, read, typed);
    arguments::fill_in(
        members(&mut draft.arguments),
        continued.into_iter().flatten(),
    );
    check(turn, capability, draft, usize::MAX)
}

fn reply(turn: &Turn, offered: &[Arc<Capability>], text: String) -> Ending {
    answer::checked(text, sources::reply_grounding(*turn, offered)).map_or(DEAD_END, Ending::Reply)
}

fn draft(
    turn: &Turn,
    capability: &Capability,
    read: Map<String, Value>,
    proposed: Map<String, Value>,
) -> Draft {
    let input = &capability.definition.input_schema;
    let mut given = arguments::tidied(input, proposed);
    let read = Value::Object(read);
    let evidence = sources::argument_evidence(*turn, capability, &read);
    let gathered = turn.conversation.gathered(capability);
    let mut untraced: Vec<Path> = given
        .iter()
        .filter(|(name, value)| gathered.and_then(|it| it.get(*name)) != Some(value))
        .flat_map(|(name, value)| {
            evidence::untraced(&evidence, name, &input["properties"][name], value)
        })
        .collect();
    // A guess at something that the image shows simply gives way to it.
    let is_shown = |path: &mut Path| {
        path.iter()
            .try_fold(&read, |it, name| it.get(name))
            .is_some()
    };
    for path in untraced.extract_if(.., is_shown) {
        arguments::remove(&mut given, &path);
    }
    arguments::fill_in(&mut given, read.as_object().into_iter().flatten());
    Draft {
        arguments: Value::Object(given),
        untraced,
    }
}

fn check(turn: &Turn, capability: &Arc<Capability>, draft: Draft, most_questions: usize) -> Plan {
    let selection = Selection {
        capability: Arc::clone(capability),
        arguments: draft.arguments,
        recovered: false,
    };
    if pending::is_excluded(turn, capability, &selection.arguments) {
        return Plan::End(
            Some(selection),
            Ending::Unresolved(GapCategory::CoverageGap),
        );
    }
    let faults = match capability.request(&selection.arguments) {
        Ok(request) if draft.untraced.is_empty() => return Plan::Call(selection, request),
        Ok(_) => Vec::new(),
        Err(faults) => faults,
    };
    clarify(selection, &faults, draft.untraced, most_questions)
}

fn members(arguments: &mut Value) -> &mut Map<String, Value> {
    arguments.as_object_mut().expect("arguments are an object")
}

fn is_exemplified(capability: &Capability, field: &str, arguments: &Value) -> bool {
    let examples = &capability.definition.examples;
    examples
        .iter()
        .any(|example| example.arguments.get(field) == Some(&arguments[field]))
}

/// Asks for what is missing, wrong or made up, and keeps only the arguments that passed.
fn clarify(
    mut selection: Selection,
    faults: &[Fault],
    untraced: Vec<Path>,
    most_questions: usize,
) -> Plan {
    let input = &selection.capability.definition.input_schema;
    let given = members(&mut selection.arguments);
    let mut needs = arguments::missing(input, given);
    let problem = match (needs.is_empty(), faults.is_empty()) {
        (false, _) => ArgumentProblem::MissingRequired,
        (true, false) => ArgumentProblem::SchemaViolation,
        (true, true) => ArgumentProblem::UngroundedValue,
    };
    let wrong = faults
        .iter()
        .map(|fault| arguments::path_of(input, &fault.pointer));
    for path in wrong.chain(untraced) {
        if arguments::remove(given, &path) && arguments::is_declared(input, &path) {
            needs.push(vec![path]);
        }
    }
    needs.truncate(most_questions);
    Plan::End(Some(selection), Ending::Clarification { problem, needs })
}
