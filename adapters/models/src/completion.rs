//! What a model wrote, whichever provider carried it, and what that amounts to.

use std::sync::Arc;

use forgium_conversation::Choice;
use serde::Deserialize;
use serde_json::{Map, Value};

use crate::cause::Cause;
use crate::{REPORT_GAP, Tool};

const REASONING_STARTS: [&str; 4] = ["<think>", "<thinking>", "<thought>", "<reasoning>"];
const REASONING_ENDS: [&str; 4] = ["</think>", "</thinking>", "</thought>", "</reasoning>"];
/// What a server leaves in the text when its tool-call parser is off or has failed.
const TOOL_MARKUP: [&str; 6] = [
    "<tool_call>",
    "<tool_response>",
    "<function=",
    "[TOOL_CALLS]",
    "<|python_tag|>",
    "[lookup data]",
];

#[derive(Default)]
pub struct Completion {
    pub(crate) content: String,
    pub(crate) call: Option<Call>,
    /// `None` until the provider has said.
    pub(crate) end: Option<End>,
    pub(crate) input_tokens: u32,
    pub(crate) output_tokens: u32,
}

/// How a reply ended, from the best to the worst.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum End {
    Natural,
    /// By a token limit, or for a reason that is not known. Even a call that parses may be invented.
    CutOff,
    /// By the model's refusal or a filter, which says nothing of what the catalogue lacks.
    Declined,
}

#[derive(Deserialize)]
pub(crate) struct Call {
    pub name: String,
    /// A string of JSON, an empty string, or an object.
    #[serde(default, alias = "parameters")]
    pub arguments: Value,
}

pub struct Proposal {
    pub choice: Choice,
    /// With a gap, the model's own words for the tool that it lacks.
    pub need: Option<String>,
}

impl Completion {
    /// `None` if it is not safe to act on.
    pub fn into_proposal(mut self) -> Option<Proposal> {
        if self.defect().is_some() {
            return None;
        }
        let (choice, need) = match self.take_call() {
            None => (Choice::Say(self.into_answer()), None),
            Some(call) if call.name == REPORT_GAP => (Choice::Gap, need_in(call.arguments)),
            Some(Call { name, arguments }) => {
                let arguments = as_object(arguments)?;
                (Choice::Call { name, arguments }, None)
            }
        };
        Some(Proposal { choice, need })
    }

    pub fn into_choice(self) -> Option<Choice> {
        Some(self.into_proposal()?.choice)
    }

    /// The words meant for the user. Empty if they are unfinished or are machinery.
    pub fn into_answer(self) -> String {
        let text = self.visible();
        if self.defect().is_some() || holds_tool_markup(text) {
            String::new()
        } else {
            text.to_owned()
        }
    }

    pub(crate) fn write(&mut self, text: &str) {
        self.content.extend(text.split('\0'));
    }

    /// Only the first call counts: not every provider can be told to make just one.
    pub(crate) fn calls(&mut self, name: &Value, arguments: &Value) {
        if let (None, Some(name)) = (&self.call, name.as_str()) {
            let (name, arguments) = (name.to_owned(), arguments.clone());
            self.call = Some(Call { name, arguments });
        }
    }

    /// A provider can say so more than once, and the worst counts.
    pub(crate) fn ended(&mut self, end: End) {
        self.end = self.end.max(Some(end));
    }

    /// Why nothing in it may be used.
    pub(crate) fn defect(&self) -> Option<Cause> {
        match self.end {
            Some(End::Natural) => None,
            Some(End::Declined) => Some(Cause::Declined),
            Some(End::CutOff) | None => Some(Cause::CutOff),
        }
    }

    /// Replaces the stand-ins that the model was shown for some of its arguments' names.
    pub(crate) fn restore_names(&mut self, offered: &[Arc<Tool>]) {
        self.call = self.take_call();
        if let Some(call) = &mut self.call
            && let Some(tool) = offered.iter().find(|tool| tool.name == call.name)
            && !tool.aliases.is_empty()
            && let Some(arguments) = as_object(call.arguments.clone())
        {
            call.arguments = arguments.into();
            tool.aliases.restore(&mut call.arguments);
        }
    }

    fn take_call(&mut self) -> Option<Call> {
        self.call.take().or_else(|| call_in_text(self.visible()))
    }

    /// The content without reasoning, whose opening tag some servers leave out.
    fn visible(&self) -> &str {
        let text = &self.content[reasoning_end(&self.content).unwrap_or(0)..];
        text[..reasoning_start(text).unwrap_or(text.len())].trim()
    }
}

/// Where the first tag that opens reasoning begins.
pub(crate) fn reasoning_start(text: &str) -> Option<usize> {
    let starts = REASONING_STARTS.iter().filter_map(|tag| text.find(tag));
    starts.min()
}

/// Where the last tag that closes reasoning ends.
pub(crate) fn reasoning_end(text: &str) -> Option<usize> {
    let end_of = |tag: &&str| Some(text.rfind(tag)? + tag.len());
    REASONING_ENDS.iter().filter_map(end_of).max()
}

fn as_object(arguments: Value) -> Option<Map<String, Value>> {
    let arguments = match arguments {
        Value::String(json) if json.trim().is_empty() => Value::Null,
        Value::String(json) => serde_json::from_str(&json).ok()?,
        parsed => parsed,
    };
    match arguments {
        Value::Object(arguments) => Some(arguments),
        Value::Null => Some(Map::new()),
        _ => None,
    }
}

fn need_in(arguments: Value) -> Option<String> {
    const MAX_CHARACTERS: usize = 300;

    let arguments = as_object(arguments)?;
    let need = arguments.get("need")?.as_str()?.trim();
    (!need.is_empty()).then(|| need.chars().take(MAX_CHARACTERS).collect())
}

pub(crate) fn holds_tool_markup(text: &str) -> bool {
    TOOL_MARKUP.iter().any(|markup| text.contains(markup))
}

/// Some servers put a call in the content, as bare JSON or between tags.
fn call_in_text(text: &str) -> Option<Call> {
    let tagged = text
        .split_once("<tool_call>")
        .and_then(|(_, rest)| rest.split_once("</tool_call>"));
    let call: Value = serde_json::from_str(tagged.map_or(text, |(inside, _)| inside)).ok()?;
    call.get("arguments").or(call.get("parameters"))?;
    Call::deserialize(&call).ok()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn understood(message: Value, finish_reason: &str) -> String {
        let body = json!({"choices": [{"message": message, "finish_reason": finish_reason}]});
        match crate::Api::Chat
            .codec()
            .decode(&body)
            .and_then(Completion::into_choice)
        {
            Some(Choice::Call { name, arguments }) => {
                format!("call {name} {}", Value::from(arguments))
            }
            Some(Choice::Say(text)) => format!("say {text}"),
            Some(_) => "gap".into(),
            None => "unusable".into(),
        }
    }

    fn calling(name: &str, arguments: Value) -> Value {
        json!({"content": "Un momento.", "tool_calls": [
            {"function": {"name": name, "arguments": arguments}, "extra_content": {"google": {}}},
            {"function": {"name": "second", "arguments": "{}"}},
        ]})
    }

    #[test]
    fn arguments_come_in_several_forms() {
        for (arguments, expected) in [
            (json!(r#"{"price": 1.10}"#), r#"call f {"price":1.10}"#),
            (
                json!({"id": 8_123_456_789_012_345_679_u64}),
                r#"call f {"id":8123456789012345679}"#,
            ),
            (json!(""), "call f {}"),
            (json!(null), "call f {}"),
            (json!(r#"{"name": "Juan"#), "unusable"),
            (json!(r#""Juan""#), "unusable"),
        ] {
            assert_eq!(understood(calling("f", arguments), "tool_calls"), expected);
        }
        assert_eq!(understood(calling(REPORT_GAP, json!("")), "stop"), "gap");
    }

    #[test]
    fn nothing_that_was_cut_off_is_acted_on() {
        for reason in ["length", "insufficient_system_resource", "abort"] {
            assert_eq!(understood(calling("f", json!("{}")), reason), "unusable");
        }
        for reason in ["STOP", "eos", ""] {
            assert_eq!(understood(calling("f", json!("{}")), reason), "call f {}");
        }
    }

    #[test]
    fn content_is_read_without_reasoning_or_machinery() {
        for (content, expected) in [
            (json!("<think>740</think> Hola"), "say Hola"),
            (json!("740</think>Hola"), "say Hola"),
            (json!("<think>740"), "say "),
            (json!("<reasoning>740</reasoning>Hola"), "say Hola"),
            (json!(null), "say "),
            (json!([6]), "say [6]"),
            (
                json!([{"type": "thinking", "text": "740"}, {"type": "text", "text": "Ho\0la"}]),
                "say Hola",
            ),
            (
                json!(r#"{"name": "f", "parameters": {"a": 1}}"#),
                r#"call f {"a":1}"#,
            ),
            (
                json!(r#"<tool_call>{"name": "f", "arguments": {}}</tool_call>"#),
                "call f {}",
            ),
            (json!(r#"<tool_call>{"name": "f", "argu"#), "say "),
        ] {
            let message = json!({
                "content": content,
                "reasoning": "740",
                "reasoning_content": "740",
                "tool_calls": null,
            });
            assert_eq!(understood(message, "stop"), expected);
        }
    }
}
