//! OpenAI's Responses API, through which alone its newest models call tools.

use std::ops::ControlFlow;

use bytes::Bytes;
use serde::Serialize;
use serde_json::value::RawValue;
use serde_json::{Value, json};

use super::{Codec, Request, Stream, WireMessage, data_url, items, text, tokens};
use crate::completion::{Completion, End};
use crate::{Message, Tool};

pub(super) struct Responses;

#[derive(Serialize)]
struct Fields<'a> {
    instructions: &'a str,
    input: Vec<Item<'a>>,
}

#[derive(Serialize)]
struct Item<'a> {
    /// OpenAI does without it, but llama.cpp needs it on the assistant's messages.
    r#type: &'static str,
    #[serde(flatten)]
    message: WireMessage<'a>,
}

#[derive(Serialize)]
struct WireTool<'a> {
    r#type: &'static str,
    name: &'a str,
    description: &'a str,
    parameters: &'a RawValue,
    /// A strict tool makes the model fill in every optional argument.
    strict: bool,
}

impl Codec for Responses {
    fn own_fields(&self) -> &'static [&'static str] {
        &["model", "instructions", "input", "tools", "stream"]
    }

    /// OpenAI otherwise keeps each exchange, where no erasure reaches it.
    fn default_fields(&self) -> Vec<(&'static str, Value)> {
        vec![("store", false.into())]
    }

    fn encode(&self, request: &Request) -> Bytes {
        let prompt = request.prompt;
        let fields = Fields {
            instructions: &prompt.system,
            input: prompt.messages.iter().map(item).collect(),
        };
        request.body(fields, prompt.tools.iter().map(|it| tool(it)).collect())
    }

    /// llama.cpp calls a response complete even when it stopped at the limit.
    fn hides_cut_off(&self, request: &Request, completion: &Completion) -> bool {
        let limit = request
            .extra
            .get("max_output_tokens")
            .and_then(Value::as_u64);
        limit.is_some_and(|limit| u64::from(completion.output_tokens) >= limit)
    }

    fn decode(&self, response: &Value) -> Option<Completion> {
        let mut completion = Completion::default();
        for item in response["output"].as_array()? {
            read_item(item, &mut completion);
        }
        read_end(response, &mut completion);
        Some(completion)
    }

    fn absorb(&self, event: &Value, stream: &mut Stream) -> ControlFlow<()> {
        let completion = &mut stream.completion;
        match text(&event["type"]) {
            "response.output_item.added" => stream.is_aside = is_aside(&event["item"]),
            "response.output_text.delta" if !stream.is_aside => {
                completion.write(text(&event["delta"]));
            }
            "response.refusal.delta" => completion.ended(End::Declined),
            "response.completed" | "response.incomplete" | "response.failed" => {
                // The last event repeats the whole output, unless the server leaves that out.
                let response = &event["response"];
                match self.decode(response) {
                    Some(whole) if !items(&response["output"]).is_empty() => *completion = whole,
                    _ => read_end(response, completion),
                }
                return ControlFlow::Break(());
            }
            _ => {}
        }
        ControlFlow::Continue(())
    }
}

fn item<'a>(message: &'a Message) -> Item<'a> {
    let parts = |text: &str, image: &str| {
        [
            json!({"type": "input_text", "text": text}),
            json!({"type": "input_image", "image_url": data_url(image), "detail": "auto"}),
        ]
    };
    Item {
        r#type: "message",
        message: WireMessage::of(message, parts),
    }
}

fn tool(tool: &Tool) -> WireTool<'_> {
    WireTool {
        r#type: "function",
        name: &tool.name,
        description: &tool.description,
        parameters: &tool.parameters,
        strict: false,
    }
}

/// A model's remark on what it is about to do.
fn is_aside(item: &Value) -> bool {
    item["phase"] == "commentary"
}

fn read_item(item: &Value, completion: &mut Completion) {
    match text(&item["type"]) {
        "function_call" => completion.calls(&item["name"], &item["arguments"]),
        "message" if !is_aside(item) => {
            for part in items(&item["content"]) {
                match text(&part["type"]) {
                    "output_text" => completion.write(text(&part["text"])),
                    "refusal" => completion.ended(End::Declined),
                    _ => {}
                }
            }
        }
        _ => {}
    }
}

fn read_end(response: &Value, completion: &mut Completion) {
    completion.input_tokens = tokens(&response["usage"]["input_tokens"]);
    completion.output_tokens = tokens(&response["usage"]["output_tokens"]);
    let reason = text(&response["incomplete_details"]["reason"]);
    completion.ended(match (text(&response["status"]), reason) {
        ("completed", _) => End::Natural,
        (_, "content_filter") => End::Declined,
        _ => End::CutOff,
    });
}
