//! A chat completion, read leniently, since providers differ in what they send.

use serde::Deserialize;
use serde_json::Value;

use crate::completion::{Call, Completion};

/// A whole reply, or one chunk of a stream.
#[derive(Deserialize)]
pub(super) struct Wire {
    pub choices: Vec<WireChoice>,
    usage: Option<WireUsage>,
}

#[derive(Deserialize)]
pub(super) struct WireChoice {
    #[serde(alias = "delta")]
    message: Option<WireMessage>,
    pub finish_reason: Option<String>,
}

#[derive(Deserialize)]
struct WireMessage {
    /// A string, null, or a list of parts.
    #[serde(default)]
    content: Value,
    tool_calls: Option<Vec<WireToolCall>>,
}

#[derive(Deserialize)]
struct WireToolCall {
    function: Option<WireFunction>,
}

#[derive(Deserialize)]
struct WireFunction {
    name: Option<String>,
    #[serde(default)]
    arguments: Value,
}

#[derive(Deserialize)]
struct WireUsage {
    prompt_tokens: Option<u32>,
    completion_tokens: Option<u32>,
}

pub(crate) fn decode(body: &[u8]) -> Option<Completion> {
    let wire: Wire = serde_json::from_slice(body).ok()?;
    wire.choices.first()?;
    let mut completion = Completion::default();
    absorb(&mut completion, wire);
    Some(completion)
}

pub(super) fn absorb(completion: &mut Completion, wire: Wire) {
    if let Some(usage) = wire.usage {
        completion.input_tokens = usage.prompt_tokens.unwrap_or_default();
        completion.output_tokens = usage.completion_tokens.unwrap_or_default();
    }
    let Some(choice) = wire.choices.into_iter().next() else {
        return;
    };
    let reason = choice.finish_reason.unwrap_or_default();
    completion.is_cut_off |= matches!(
        reason.as_str(),
        "length" | "model_length" | "content_filter" | "error"
    );
    let Some(message) = choice.message else {
        return;
    };
    let parts = message
        .content
        .as_array()
        .into_iter()
        .flatten()
        .filter_map(|part| part["text"].as_str());
    for text in message.content.as_str().into_iter().chain(parts) {
        completion.content.extend(text.split('\0'));
    }
    // Only the first call counts: not every provider can be told to make just one.
    let first = message
        .tool_calls
        .into_iter()
        .flatten()
        .next()
        .and_then(|call| call.function);
    if let Some(WireFunction {
        name: Some(name),
        arguments,
    }) = first
    {
        completion.call.get_or_insert(Call { name, arguments });
    }
}
