//! The body of a chat-completions request, written straight to bytes.

use std::str::FromStr;

use bytes::Bytes;
use serde::Serialize;
use serde_json::{Map, Value};

const OURS: [&str; 5] = ["model", "messages", "tools", "stream", "stream_options"];
/// OpenAI refuses these in a request without tools.
const ABOUT_TOOLS: [&str; 2] = ["tool_choice", "parallel_tool_calls"];

/// Fields that the operator adds to every request, such as `{"temperature": 0}`.
#[derive(Clone, Debug, Default)]
pub struct ExtraBody {
    always: String,
    with_tools: String,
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
            members.push_str(&format!(",{}:{value}", Value::from(name)));
        }
        Ok(extra)
    }
}

#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Role {
    System,
    User,
    Assistant,
}

/// Messages first, then any tools.
pub(crate) struct Request {
    json: Vec<u8>,
    has_tools: bool,
}

impl Request {
    pub fn new(system_prompt: &str) -> Self {
        const TYPICAL_BYTES: usize = 4 << 10;

        let mut json = Vec::with_capacity(TYPICAL_BYTES);
        json.extend_from_slice(br#"{"messages":["#);
        let mut request = Self {
            json,
            has_tools: false,
        };
        request.message(Role::System, system_prompt);
        request
    }

    /// `content` is a string, or a list of parts.
    pub fn message(&mut self, role: Role, content: impl Serialize) {
        #[derive(Serialize)]
        struct Message<Content> {
            role: Role,
            content: Content,
        }

        self.separate();
        self.write(Message { role, content });
    }

    /// `tool` is already JSON.
    pub fn tool(&mut self, tool: &str) {
        if !std::mem::replace(&mut self.has_tools, true) {
            self.json.extend_from_slice(br#"],"tools":["#);
        }
        self.separate();
        self.json.extend_from_slice(tool.as_bytes());
    }

    pub(super) fn into_body(mut self, model: &str, extra: &ExtraBody, is_streamed: bool) -> Bytes {
        self.json.extend_from_slice(br#"],"model":"#);
        self.write(model);
        self.json.extend_from_slice(extra.always.as_bytes());
        if self.has_tools {
            self.json.extend_from_slice(extra.with_tools.as_bytes());
        }
        if is_streamed {
            self.json
                .extend_from_slice(br#","stream":true,"stream_options":{"include_usage":true}"#);
        }
        self.json.push(b'}');
        self.json.into()
    }

    fn separate(&mut self) {
        if self.json.last() != Some(&b'[') {
            self.json.push(b',');
        }
    }

    fn write(&mut self, value: impl Serialize) {
        serde_json::to_writer(&mut self.json, &value).expect("a request is plain data");
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn body(with_tool: bool) -> Value {
        let extra = r#"{"temperature": 0, "parallel_tool_calls": false}"#
            .parse()
            .unwrap();
        let mut request = Request::new("Be \"brief\".");
        request.message(Role::User, "hola");
        if with_tool {
            request.tool("{}");
        }
        serde_json::from_slice(&request.into_body("m", &extra, false)).unwrap()
    }

    #[test]
    fn fields_about_tools_go_only_with_tools() {
        let messages = json!([{"role": "system", "content": "Be \"brief\"."}, {"role": "user", "content": "hola"}]);
        assert_eq!(
            body(false),
            json!({"messages": messages, "model": "m", "temperature": 0})
        );
        assert_eq!(body(true)["tools"], json!([{}]));
        assert_eq!(body(true)["parallel_tool_calls"], false);
    }

    #[test]
    fn extra_fields_cannot_replace_ours() {
        assert!(r#"{"stream": true}"#.parse::<ExtraBody>().is_err());
        assert!("[]".parse::<ExtraBody>().is_err());
    }
}
