//! Whole turns, with a scripted engine and host.

mod corpus;
mod dates;
mod endings;
mod provenance;
mod recovery;
mod shorthand;
mod stale;

use std::sync::Arc;

use forgium_core::account::Settings;
use forgium_core::catalog::HTTP_CHANNEL;
use forgium_core::fixtures::{capability, now, object};
use forgium_text::Language;
use serde_json::{Map, Value, json};

use super::*;

struct Chat {
    catalog: Catalog,
    conversation: Conversation,
    language: Language,
}

impl Chat {
    fn new(capabilities: impl IntoIterator<Item = Value>) -> Self {
        let capabilities = capabilities.into_iter().map(|it| Arc::new(capability(it)));
        Self {
            catalog: Catalog::new(capabilities, &Settings::default(), HTTP_CHANNEL),
            conversation: Conversation::default(),
            language: Language::En,
        }
    }

    /// With one capability, `lookup_person`, that takes `input`.
    fn taking(input: Value) -> Self {
        Self::new([json!({"input_schema": input})])
    }

    fn turn<'a>(&'a self, message: &'a str) -> Turn<'a> {
        Turn {
            catalog: &self.catalog,
            conversation: &self.conversation,
            message,
            locale: self.language.into(),
            now: now(),
        }
    }

    fn selection(&self, arguments: Value) -> Selection {
        Selection {
            capability: Arc::clone(&self.catalog.eligible()[0]),
            arguments,
            recovered: false,
            left_out: Box::default(),
        }
    }

    /// Runs a turn in which the host returns `result`. Gives the call, or else the reason for none.
    fn run(&mut self, message: &str, choice: Choice, result: Value) -> String {
        let plan = plan(&self.turn(message), self.catalog.eligible(), choice);
        self.finish(message, plan, result)
    }

    fn send(&mut self, message: &str, choice: Choice) -> String {
        self.run(message, choice, json!({"found": true}))
    }

    fn finish(&mut self, message: &str, plan: Plan, result: Value) -> String {
        let is_call = matches!(plan, Plan::Call(..));
        let (run, conclusion) = fixtures::finish(&self.turn(message), plan, Some(result));
        let summary = match run.last_selection().filter(|_| is_call) {
            Some(selection) => {
                let how = if selection.recovered {
                    "recovered "
                } else {
                    ""
                };
                format!(
                    "{how}{} {}",
                    selection.capability.name(),
                    selection.arguments
                )
            }
            None => {
                let reason = run.trace().iter().find_map(|it| it.reason_code.as_ref());
                reason.map_or("reply".to_owned(), ToString::to_string)
            }
        };
        let stored = serde_json::to_string(&conclusion.memory).unwrap();
        self.conversation.0.push(Exchange {
            message: message.to_owned(),
            memory: serde_json::from_str(&stored).unwrap(),
        });
        summary
    }

    fn memory(&self) -> &Memory {
        self.conversation.last().unwrap()
    }
}

fn text() -> Value {
    json!({"type": "string", "maxLength": 200})
}

fn map(value: Value) -> Map<String, Value> {
    value.as_object().unwrap().clone()
}

fn call(name: &str, arguments: Value) -> Choice {
    Choice::Call {
        name: name.to_owned(),
        arguments: map(arguments),
    }
}

fn look_up(arguments: Value) -> Choice {
    call("lookup_person", arguments)
}

fn say(text: &str) -> Choice {
    Choice::Say(text.to_owned())
}
