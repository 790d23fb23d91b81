//! Anthropic's Messages API.

use std::ops::ControlFlow;

use bytes::Bytes;
use reqwest::header::{HeaderMap, HeaderValue};
use serde::Serialize;
use serde_json::value::RawValue;
use serde_json::{Value, json};

use super::{Codec, JPEG, Request, Stream, WireMessage, text, tokens};
use crate::completion::{Completion, End};
use crate::{Message, Tool};

const VERSION: &str = "2026-10-21";
/// The API demands a limit. Thinking counts towards it, so it is well above any answer.
const MAX_TOKENS: u32 = 4_096;
/// What was cached is counted apart from the rest of the prompt.
const INPUT_COUNTS: [&str; 3] = [
    "input_tokens",
    "cache_read_input_tokens",
    "cache_creation_input_tokens",
];

pub(super) struct Anthropic;

#[derive(Serialize)]
struct Fields<'a> {
    system: &'a str,
    messages: Vec<WireMessage<'a>>,
}

#[derive(Serialize)]
struct WireTool<'a> {
    name: &'a str,
    description: &'a str,
    input_schema: &'a RawValue,
    #[serde(skip_serializing_if = "Option::is_none")]
    cache_control: Option<Value>,
}

impl Codec for Anthropic {
    fn own_fields(&self) -> &'static [&'static str] {
        &["model", "system", "messages", "tools", "stream"]
    }

    fn default_fields(&self) -> Vec<(&'static str, Value)> {
        let one_call = json!({"type": "auto", "disable_parallel_tool_use": true});
        vec![("max_tokens", MAX_TOKENS.into()), ("tool_choice", one_call)]
    }

    fn default_headers(&self) -> HeaderMap {
        let mut headers = HeaderMap::new();
        headers.insert("anthropic-version", HeaderValue::from_static(VERSION));
        headers
    }

    fn encode(&self, request: &Request) -> Bytes {
        let prompt = request.prompt;
        let fields = Fields {
            system: &prompt.system,
            messages: prompt.messages.iter().map(message).collect(),
        };
        let mut tools: Vec<_> = prompt.tools.iter().map(|it| tool(it)).collect();
        // Only what precedes a mark is cached, and the tools are what an account's users share.
        if let Some(last) = tools.last_mut() {
            last.cache_control = Some(json!({"type": "ephemeral"}));
        }
        request.body(fields, tools)
    }

    fn decode(&self, reply: &Value) -> Option<Completion> {
        let mut completion = Completion::default();
        for block in reply["content"].as_array()? {
            match text(&block["type"]) {
                "text" => completion.write(text(&block["text"])),
                "tool_use" => completion.calls(&block["name"], &block["input"]),
                _ => {}
            }
        }
        read_usage(&reply["usage"], &mut completion);
        completion.ended(end(text(&reply["stop_reason"])));
        Some(completion)
    }

    fn absorb(&self, event: &Value, stream: &mut Stream) -> ControlFlow<()> {
        let (completion, delta) = (&mut stream.completion, &event["delta"]);
        match text(&event["type"]) {
            "message_start" => read_usage(&event["message"]["usage"], completion),
            "content_block_start" if event["content_block"]["type"] == "text" => {
                completion.write(text(&event["content_block"]["text"]));
            }
            "content_block_delta" if delta["type"] == "text_delta" => {
                completion.write(text(&delta["text"]));
            }
            "message_delta" => {
                read_usage(&event["usage"], completion);
                if let Some(reason) = delta["stop_reason"].as_str() {
                    completion.ended(end(reason));
                }
            }
            "message_stop" => return ControlFlow::Break(()),
            _ => {}
        }
        ControlFlow::Continue(())
    }
}

fn message<'a>(message: &'a Message) -> WireMessage<'a> {
    WireMessage::of(message, |text, image| {
        let source = json!({"type": "base64", "media_type": JPEG, "data": image});
        [
            json!({"type": "image", "source": source}),
            json!({"type": "text", "text": text}),
        ]
    })
}

fn tool(tool: &Tool) -> WireTool<'_> {
    WireTool {
        name: &tool.name,
        description: &tool.description,
        input_schema: &tool.parameters,
        cache_control: None,
    }
}

fn end(stop_reason: &str) -> End {
    match stop_reason {
        "end_turn" | "tool_use" | "stop_sequence" => End::Natural,
        "refusal" => End::Declined,
        _ => End::CutOff,
    }
}

/// A stream gives running totals, and a later one may leave out the input.
fn read_usage(usage: &Value, completion: &mut Completion) {
    let input = INPUT_COUNTS.iter().map(|count| tokens(&usage[count]));
    let input = input.fold(0, u32::saturating_add);
    completion.input_tokens = completion.input_tokens.max(input);
    completion.output_tokens = completion
        .output_tokens
        .max(tokens(&usage["output_tokens"]));
}
