//! The body of a chat-completions request.

use std::iter::once;
use std::str::FromStr;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use bytes::Bytes;
use serde::Serialize;
use serde_json::value::RawValue;
use serde_json::{Map, Value, json};

use crate::{Message, Prompt, Role, Tool};

const OURS: [&str; 5] = ["model", "messages", "tools", "stream", "stream_options"];
/// OpenAI refuses these in a request without tools.
const ABOUT_TOOLS: [&str; 2] = ["tool_choice", "parallel_tool_calls"];

/// Fields that the operator adds to every request, such as `{"temperature": 0}`.
#[derive(Clone, Debug, Default)]
pub struct ExtraBody {
    always: Map<String, Value>,
    with_tools: Map<String, Value>,
}

impl FromStr for ExtraBody {
    type Err = String;

    fn from_str(json: &str) -> Result<Self, String> {
        let fields: Map<String, Value> = serde_json::from_str(json)
            .map_err(|error| format!("expected a JSON object: {error}"))?;
        let mut extra = Self::default();
        for (name, value) in fields {
            if OURS.contains(&name.as_str()) {
                return Err(format!("\"{name}\" is set by Forgium"));
            }
            let members = if ABOUT_TOOLS.contains(&name.as_str()) {
                &mut extra.with_tools
            } else {
                &mut extra.always
            };
            members.insert(name, value);
        }
        Ok(extra)
    }
}

#[derive(Serialize)]
struct Body<'a> {
    messages: Vec<WireMessage<'a>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    tools: Vec<WireTool<'a>>,
    model: &'a str,
    #[serde(flatten)]
    always: &'a Map<String, Value>,
    #[serde(flatten)]
    with_tools: Option<&'a Map<String, Value>>,
    #[serde(flatten)]
    streaming: Option<Value>,
}

#[derive(Serialize)]
struct WireMessage<'a> {
    role: &'static str,
    content: Content<'a>,
}

#[derive(Serialize)]
#[serde(untagged)]
enum Content<'a> {
    Text(&'a str),
    Parts([Value; 2]),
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

pub(crate) fn encode(prompt: &Prompt, model: &str, extra: &ExtraBody, is_streamed: bool) -> Bytes {
    const TYPICAL_BYTES: usize = 4 << 10;

    let system = WireMessage {
        role: "system",
        content: Content::Text(&prompt.system),
    };
    let body = Body {
        messages: once(system)
            .chain(prompt.messages.iter().map(message))
            .collect(),
        tools: prompt.tools.iter().map(|it| tool(it)).collect(),
        model,
        always: &extra.always,
        with_tools: (!prompt.tools.is_empty()).then_some(&extra.with_tools),
        streaming: is_streamed
            .then(|| json!({"stream": true, "stream_options": {"include_usage": true}})),
    };
    let mut json = Vec::with_capacity(TYPICAL_BYTES);
    serde_json::to_writer(&mut json, &body).expect("a request is plain data");
    json.into()
}

fn message<'a>(message: &'a Message) -> WireMessage<'a> {
    let role = match message.role {
        Role::User => "user",
        Role::Assistant => "assistant",
    };
    let content = match message.image {
        None => Content::Text(&message.text),
        Some(jpeg) => {
            let url = format!("data:image/jpeg;base64,{}", STANDARD.encode(jpeg));
            Content::Parts([
                json!({"type": "text", "text": message.text}),
                json!({"type": "image_url", "image_url": {"url": url}}),
            ])
        }
    };
    WireMessage { role, content }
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

#[cfg(test)]
mod tests {
    use super::*;

    fn body(with_tool: bool) -> Value {
        let extra = r#"{"temperature": 0, "parallel_tool_calls": false}"#
            .parse()
            .unwrap();
        let mut prompt = Prompt::new("Be \"brief\".");
        prompt.push(Role::User, "hola");
        if with_tool {
            prompt.tools.push(Tool::new("f", "d", &json!({})));
        }
        serde_json::from_slice(&encode(&prompt, "m", &extra, false)).unwrap()
    }

    #[test]
    fn fields_about_tools_go_only_with_tools() {
        let messages = json!([{"role": "system", "content": "Be \"brief\"."}, {"role": "user", "content": "hola"}]);
        assert_eq!(
            body(false),
            json!({"messages": messages, "model": "m", "temperature": 0})
        );
        let function = json!({"name": "f", "description": "d", "parameters": {}});
        assert_eq!(
            body(true)["tools"],
            json!([{"type": "function", "function": function}])
        );
        assert_eq!(body(true)["parallel_tool_calls"], false);
    }

    #[test]
    fn extra_fields_cannot_replace_ours() {
        assert!(r#"{"stream": true}"#.parse::<ExtraBody>().is_err());
        assert!("[]".parse::<ExtraBody>().is_err());
    }
}
