//! A call that another party's agent makes by name, over MCP.
//!
//! It is a turn whose choice has been made and whose result is not put into words. No user's message
//! comes with it, so its arguments are checked against their schema alone.

use std::sync::Arc;

use forgium_answers::{Answer, Lookup, screen};
use forgium_core::account::Account;
use forgium_core::capability::{Capability, Definition, ResultHandling, ResultVisibility};
use forgium_core::catalog::{Catalog, MCP_CHANNEL};
use forgium_core::document::Fault;
use forgium_core::identity::Identity;
use forgium_core::run::ArgumentProblem;
use serde_json::{Map, Value, json};

use crate::{Ending, MAX_MESSAGE_CHARACTERS, Message, Plan, Run, Selection, SessionUser};

/// A user's calls share one conversation, so that recall can follow a value from one to the next.
const CONVERSATION_ID: &str = "mcp";
const MAX_TRANSCRIBED_BYTES: usize = 32 << 10;

/// The capabilities that this user's agent may call. The agent is a model, so it gets none whose
/// results are hidden from models.
pub fn tools(account: &Account, identity: &Identity) -> Vec<Arc<Capability>> {
    let is_offered = |capability: &&Arc<Capability>| {
        let definition = &capability.definition;
        account.settings.mcp
            && definition.result_handling == ResultHandling::Grounded
            && definition.result_visibility == ResultVisibility::Model
            && definition
                .sources()
                .all(|it| identity.value_of(it).is_some())
    };
    let catalog = Catalog::of(account, MCP_CHANNEL);
    catalog
        .eligible()
        .iter()
        .filter(is_offered)
        .cloned()
        .collect()
}

/// It holds the user's values, so it has no `Debug`.
pub struct ToolCall {
    pub name: String,
    pub arguments: Map<String, Value>,
}

/// What the agent is told.
pub enum ToolResult {
    Found(Value),
    Refused(Value),
}

impl ToolCall {
    /// The message that stands for the call in the user's transcript.
    pub fn as_message(&self, user: &SessionUser) -> Message {
        let text = format!("{} {}", self.name, json!(self.arguments));
        user.says(Message {
            conversation_id: Some(CONVERSATION_ID.to_owned()),
            identity: Identity::default(),
            text: text.chars().take(MAX_MESSAGE_CHARACTERS).collect(),
            image: None,
            locale: None,
            time_zone: None,
        })
    }

    /// `None` if there is no such tool. The faults are those of the arguments, after
    /// `restore_names` has given them the names that the capability uses.
    pub fn plan(
        self,
        account: &Account,
        identity: &Identity,
        restore_names: fn(&Definition, &mut Value),
    ) -> Option<(Plan, Vec<Fault>)> {
        let mut offered = tools(account, identity).into_iter();
        let mut selection = Selection {
            capability: offered.find(|it| it.name() == self.name)?,
            arguments: self.arguments.into(),
            recovered: false,
            left_out: Box::default(),
        };
        restore_names(&selection.capability.definition, &mut selection.arguments);
        Some(match selection.capability.check(&selection.arguments) {
            Ok(checked) => (Plan::Call(selection, checked), Vec::new()),
            Err(faults) => {
                // A conversation remembers only arguments that passed.
                selection.arguments = json!({});
                let ending = Ending::Clarification {
                    problem: ArgumentProblem::SchemaViolation,
                    needs: Vec::new(),
                };
                (Plan::End(Some(selection), ending), faults)
            }
        })
    }
}

impl ToolResult {
    pub fn of(run: &Run, ending: &Ending, faults: &[Fault]) -> Self {
        let failed =
            |code: &str| Self::Refused(json!({"code": code, "detail": "The call failed."}));
        match *ending {
            Ending::Answered { .. } | Ending::Empty => Self::Found(found(run)),
            Ending::ExecutionFailed(reason) => failed(reason.into()),
            Ending::RuntimeFailed(failure) => failed(failure.into()),
            _ => Self::Refused(json!({
                "code": "arguments_invalid",
                "detail": "The arguments do not fit the tool, and it was not called.",
                "errors": faults,
            })),
        }
    }
}

/// The ending of a call that returned data. Its text is what the transcript keeps.
pub fn answered(run: &Run) -> Ending {
    let mut text = found(run).to_string();
    text.truncate(text.floor_char_boundary(MAX_TRANSCRIBED_BYTES));
    let citations = Vec::new();
    Ending::Answered {
        answer: Answer { text, citations },
        correction: None,
    }
}

fn found(run: &Run) -> Value {
    run.lookups()
        .last()
        .map_or(json!({"result": null}), describe)
}

fn describe(lookup: Lookup) -> Value {
    let definition = &lookup.capability.definition;
    let mut told = json!({"result": lookup.result});
    // A run leaves such a result whole for its template, and here a model reads it.
    if definition.response_template.is_some() {
        screen(&definition.output_schema, &mut told["result"]);
    }
    if let Some(page) = lookup.page {
        told["page"] = json!({
            "note": "This is only part of the list. Do not count or add it up as the whole.",
            "list": page.list,
            "rows": page.rows,
            "total": page.total,
            "next_arguments": page.next.as_ref().and_then(|it| it.as_arguments(definition)),
        });
    }
    if !lookup.unavailable.is_empty() {
        told["unavailable"] = json!(lookup.unavailable);
    }
    told
}
