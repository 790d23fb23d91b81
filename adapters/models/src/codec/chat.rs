//! OpenAI's Chat Completions API, which most providers speak.

use std::iter::once;
use std::ops::ControlFlow;

use bytes::Bytes;
use serde::Serialize;
use serde_json::value::RawValue;
use serde_json::{Value, json};

use super::{Codec, Content, Request, Stream, WireMessage, data_url, items, text, tokens};
use crate::completion::{Completion, End};
use crate::{Message, Role, Tool};

/// OpenAI's reasons for a reply that is whole, and other servers' words for the same.
const NATURAL_ENDS: [&str; 8] = [
    "stop",
    "tool_calls",
    "function_call",
    "eos",
    "eos_token",
    "end_turn",
    "stop_sequence",
    "tool_use",
];
/// Forgium keeps no reasoning to send back, and some of DeepSeek's models refuse an empty one.
const BLANK_REASONING: &str = " ";

pub(super) struct Chat;

#[derive(Serialize)]
struct Fields<'a> {
    messages: Vec<ChatMessage<'a>>,
}

#[derive(Serialize)]
struct ChatMessage<'a> {
    #[serde(flatten)]
    message: WireMessage<'a>,
    #[serde(skip_serializing_if = "Option::is_none")]
    reasoning_content: Option<&'static str>,
}

#[derive(Serialize)]
struct WireTool<'a> {
    r#type: &'static str,
    function: Function<'a>,
}

#[derive(Serialize)]
struct Function<'a> {
    name: &'a str,
    description: &'a str,
    parameters: &'a RawValue,
}

impl Codec for Chat {
    fn own_fields(&self) -> &'static [&'static str] {
        &["model", "messages", "tools", "stream"]
    }

    fn default_fields(&self) -> Vec<(&'static str, Value)> {
        vec![("stream_options", json!({"include_usage": true}))]
    }

    fn encode(&self, request: &Request) -> Bytes {
        let prompt = request.prompt;
        let system = ChatMessage {
            message: WireMessage {
                role: "system",
                content: Content::Text(&prompt.system),
            },
            reasoning_content: None,
        };
        let messages = prompt.messages.iter();
        let messages = messages.map(|it| message(it, request.pads_reasoning));
        let fields = Fields {
            messages: once(system).chain(messages).collect(),
        };
        request.body(fields, prompt.tools.iter().map(|it| tool(it)).collect())
    }

    fn decode(&self, reply: &Value) -> Option<Completion> {
        items(&reply["choices"]).first()?;
        let mut completion = Completion::default();
        read(reply, &mut completion);
        completion.ended(End::Natural);
        Some(completion)
    }

    /// The usage follows the finish reason, so no chunk is the last.
    fn absorb(&self, chunk: &Value, stream: &mut Stream) -> ControlFlow<()> {
        read(chunk, &mut stream.completion);
        ControlFlow::Continue(())
    }

    fn absorb_done(&self, stream: &mut Stream) {
        stream.completion.ended(End::Natural);
    }
}

fn message<'a>(message: &'a Message, pads_reasoning: bool) -> ChatMessage<'a> {
    let parts = |text: &str, image: &str| {
        [
            json!({"type": "text", "text": text}),
            json!({"type": "image_url", "image_url": {"url": data_url(image)}}),
        ]
    };
    let is_padded = pads_reasoning && matches!(message.role, Role::Assistant);
    ChatMessage {
        message: WireMessage::of(message, parts),
        reasoning_content: is_padded.then_some(BLANK_REASONING),
    }
}

fn tool(tool: &Tool) -> WireTool<'_> {
    WireTool {
        r#type: "function",
        function: Function {
            name: &tool.name,
            description: &tool.description,
            parameters: &tool.parameters,
        },
    }
}

/// Reads a whole reply, or one chunk of a stream.
fn read(reply: &Value, completion: &mut Completion) {
    if let Some(usage) = reply.get("usage").filter(|usage| usage.is_object()) {
        completion.input_tokens = tokens(&usage["prompt_tokens"]);
        completion.output_tokens = tokens(&usage["completion_tokens"]);
    }
    let choice = &reply["choices"][0];
    match text(&choice["finish_reason"]).to_ascii_lowercase().as_str() {
        "" => {}
        reason if NATURAL_ENDS.contains(&reason) => completion.ended(End::Natural),
        "content_filter" | "refusal" => completion.ended(End::Declined),
        _ => completion.ended(End::CutOff),
    }
    // Some servers send both, and then a chunk's `message` is all of the text so far.
    let message = match reply["object"] != "chat.completion" && choice["delta"].is_object() {
        true => &choice["delta"],
        false => &choice["message"],
    };
    if !text(&message["refusal"]).is_empty() {
        completion.ended(End::Declined);
    }
    match &message["content"] {
        Value::Null => {}
        Value::String(words) => completion.write(words),
        Value::Array(parts) if parts.iter().all(Value::is_object) => {
            for part in parts.iter().filter(|it| !is_reasoning(it)) {
                completion.write(text(&part["text"]));
            }
        }
        // Workers AI parses any text that happens to be JSON, such as a lone digit.
        parsed => completion.write(&parsed.to_string()),
    }
    let function = &message["tool_calls"][0]["function"];
    completion.calls(&function["name"], &function["arguments"]);
}

fn is_reasoning(part: &Value) -> bool {
    !matches!(text(&part["type"]), "" | "text" | "output_text")
}
