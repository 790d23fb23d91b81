//! A model's replies in each API. Every one costs 100 tokens in and 10 out, and where the API allows it,
//! comes after reasoning that no user may see.

use super::*;

const REASONING: &str = "Son 740.";
const ARGUMENTS: &str = r#"{"name": "Ana"}"#;

#[derive(Clone, Copy)]
pub enum Dialect {
    Chat,
    Responses,
    Anthropic,
}

#[derive(Clone, Copy)]
pub enum Says {
    /// Looks Ana up.
    Call,
    CallOf(&'static str),
    Words(&'static str),
    CutOff(&'static str),
    Refusal,
}

impl Says {
    fn tool(self) -> Option<&'static str> {
        match self {
            Self::Call => Some("lookup_person"),
            Self::CallOf(name) => Some(name),
            _ => None,
        }
    }

    fn words(self) -> &'static str {
        match self {
            Self::Words(words) | Self::CutOff(words) => words,
            _ => "",
        }
    }

    fn fragments(self) -> impl Iterator<Item = &'static str> {
        self.words().split_inclusive(' ')
    }
}

impl Dialect {
    pub const ALL: [Self; 3] = [Self::Chat, Self::Responses, Self::Anthropic];

    pub fn name(self) -> &'static str {
        ["chat", "responses", "anthropic"][self as usize]
    }

    pub fn route(self) -> &'static str {
        ["/v1/chat/completions", "/v1/responses", "/v1/messages"][self as usize]
    }

    pub fn reply(self, says: Says) -> Value {
        match self {
            Self::Chat => chat_completion(says),
            Self::Responses => response(says),
            Self::Anthropic => anthropic_message(says),
        }
    }

    pub fn events(self, says: Says) -> Vec<Value> {
        match self {
            Self::Chat => chat_chunks(says),
            Self::Responses => response_events(says),
            Self::Anthropic => anthropic_events(says),
        }
    }

    /// With what the SDKs have no type for: Anthropic's ping, and the end of a chat stream.
    pub fn stream(self, events: &[Value]) -> Line {
        let mut events = events.to_vec();
        match self {
            Self::Chat => events.push("[DONE]".into()),
            Self::Responses => {}
            Self::Anthropic => events.insert(1, json!({"type": "ping"})),
        }
        event_stream(&events)
    }
}

fn chat_completion(says: Says) -> Value {
    let mut message = json!({"role": "assistant", "content": says.words()});
    if let Some(name) = says.tool() {
        let function = json!({"name": name, "arguments": ARGUMENTS});
        message["tool_calls"] = json!([{"id": "c", "type": "function", "function": function}]);
    }
    if let Says::Refusal = says {
        message = json!({"role": "assistant", "content": null, "refusal": "No."});
    }
    let finish_reason = match says {
        Says::Call | Says::CallOf(_) => "tool_calls",
        Says::CutOff(_) => "length",
        Says::Words(_) | Says::Refusal => "stop",
    };
    json!({
        "id": "c", "object": "chat.completion", "created": 1, "model": "m",
        "choices": [{"index": 0, "message": message, "finish_reason": finish_reason}],
        "usage": {"prompt_tokens": 100, "completion_tokens": 10, "total_tokens": 110},
    })
}

fn chat_chunks(says: Says) -> Vec<Value> {
    let whole = chat_completion(says);
    let choice = &whole["choices"][0];
    let chunk = |choices: Value, usage: &Value| {
        let changes =
            json!({"object": "chat.completion.chunk", "choices": choices, "usage": usage});
        with(whole.clone(), changes)
    };
    let delta = |delta: Value, reason: &Value| {
        let choice = json!({"index": 0, "delta": delta, "finish_reason": reason});
        chunk(json!([choice]), &Value::Null)
    };
    let words = says
        .fragments()
        .map(|it| delta(json!({"content": it}), &Value::Null));
    let refusal = json!({"refusal": choice["message"]["refusal"]});
    let end = [
        delta(refusal, &choice["finish_reason"]),
        chunk(json!([]), &whole["usage"]),
    ];
    words.chain(end).collect()
}

fn response(says: Says) -> Value {
    let message = |phase: &str, part: Value| {
        json!({
            "type": "message", "id": "m", "role": "assistant", "status": "completed",
            "phase": phase, "content": [part],
        })
    };
    let words = |text: &str| json!({"type": "output_text", "text": text, "annotations": []});
    let last = match (says, says.tool()) {
        (_, Some(name)) => {
            json!({"type": "function_call", "call_id": "c", "name": name, "arguments": ARGUMENTS})
        }
        (Says::Refusal, _) => message("final_answer", json!({"type": "refusal", "refusal": "No."})),
        _ => message("final_answer", words(says.words())),
    };
    let summary = json!([{"type": "summary_text", "text": REASONING}]);
    let reasoning = json!({"type": "reasoning", "id": "r", "summary": summary});
    let (status, why) = match says {
        Says::CutOff(_) => ("incomplete", json!({"reason": "max_output_tokens"})),
        _ => ("completed", Value::Null),
    };
    json!({
        "id": "r", "object": "response", "created_at": 1, "model": "m", "error": null,
        "parallel_tool_calls": true, "tool_choice": "auto", "tools": [],
        "status": status, "incomplete_details": why,
        "output": [reasoning, message("commentary", words("Un momento. Busco. ")), last],
        "usage": {
            "input_tokens": 100, "output_tokens": 10, "total_tokens": 110,
            "input_tokens_details": {"cached_tokens": 60, "cache_write_tokens": 0},
            "output_tokens_details": {"reasoning_tokens": 4},
        },
    })
}

fn response_events(says: Says) -> Vec<Value> {
    let whole = response(says);
    let mut events = Vec::new();
    for (index, item) in whole["output"].as_array().unwrap().iter().enumerate() {
        let at = json!({"output_index": index, "item_id": "m", "content_index": 0, "logprobs": []});
        let event = |fields: Value| with(at.clone(), fields);
        let added = with(item.clone(), json!({"content": []}));
        events.push(event(
            json!({"type": "response.output_item.added", "item": added}),
        ));
        let text = item["content"][0]["text"].as_str().unwrap_or_default();
        for delta in text.split_inclusive(' ') {
            events.push(event(
                json!({"type": "response.output_text.delta", "delta": delta}),
            ));
        }
        events.push(event(
            json!({"type": "response.output_item.done", "item": item}),
        ));
    }
    let last = format!("response.{}", whole["status"].as_str().unwrap());
    events.push(json!({"type": last, "response": whole}));
    for (number, event) in events.iter_mut().enumerate() {
        event["sequence_number"] = number.into();
    }
    events
}

fn anthropic_message(says: Says) -> Value {
    let block = match says.tool() {
        Some(name) => {
            json!({"type": "tool_use", "id": "c", "name": name, "input": {"name": "Ana"}})
        }
        None => json!({"type": "text", "text": says.words()}),
    };
    let stop_reason = match says {
        Says::Call | Says::CallOf(_) => "tool_use",
        Says::Words(_) => "end_turn",
        Says::CutOff(_) => "max_tokens",
        Says::Refusal => "refusal",
    };
    json!({
        "id": "m", "type": "message", "role": "assistant", "model": "m", "stop_reason": stop_reason,
        "content": [{"type": "thinking", "thinking": REASONING, "signature": "s"}, block],
        "usage": {
            "input_tokens": 10, "cache_read_input_tokens": 60, "cache_creation_input_tokens": 30,
            "output_tokens": 10,
        },
    })
}

fn anthropic_events(says: Says) -> Vec<Value> {
    let whole = anthropic_message(says);
    let mut start = with(whole.clone(), json!({"content": [], "stop_reason": null}));
    start["usage"]["output_tokens"] = 1.into();
    let mut events = vec![json!({"type": "message_start", "message": start})];
    let thinking = vec![json!({"type": "thinking_delta", "thinking": REASONING})];
    let words = says
        .fragments()
        .map(|it| json!({"type": "text_delta", "text": it}));
    let blocks = [
        (
            json!({"type": "thinking", "thinking": "", "signature": ""}),
            thinking,
        ),
        (json!({"type": "text", "text": ""}), words.collect()),
    ];
    for (index, (block, deltas)) in blocks.into_iter().enumerate() {
        events.push(json!({"type": "content_block_start", "index": index, "content_block": block}));
        for delta in deltas {
            events.push(json!({"type": "content_block_delta", "index": index, "delta": delta}));
        }
        events.push(json!({"type": "content_block_stop", "index": index}));
    }
    let end = json!({"stop_reason": whole["stop_reason"]});
    events.push(json!({"type": "message_delta", "delta": end, "usage": {"output_tokens": 10}}));
    events.push(json!({"type": "message_stop"}));
    events
}
