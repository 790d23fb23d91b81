//! The fields of a request that do not come from its prompt.

use serde_json::{Map, Value};

use crate::Api;

/// Providers refuse these in a request without tools.
const ABOUT_TOOLS: [&str; 2] = ["tool_choice", "parallel_tool_calls"];
/// Providers refuse this in a request that is not streamed.
const ABOUT_STREAMS: &str = "stream_options";

/// An API's default fields, under those that the operator adds, such as `{"temperature": 0}`.
#[derive(Clone, Debug)]
pub struct ExtraBody {
    with_tools: Map<String, Value>,
    without_tools: Map<String, Value>,
    /// Only answers are streamed, and they are offered no tools.
    streamed: Map<String, Value>,
}

impl ExtraBody {
    /// A `null` removes a default.
    pub fn new(api: Api, json: Option<&str>) -> Result<Self, String> {
        let given: Map<String, Value> = serde_json::from_str(json.unwrap_or("{}"))
            .map_err(|error| format!("must be a JSON object: {error}"))?;
        let codec = api.codec();
        let mut with_tools = Map::new();
        for (name, value) in codec.default_fields() {
            with_tools.insert(name.to_owned(), value);
        }
        for (name, value) in given {
            if codec.own_fields().contains(&name.as_str()) {
                return Err(format!("cannot have \"{name}\", which is set by Forgium"));
            }
            let was_default = with_tools.shift_remove(&name).is_some();
            if !(was_default && value.is_null()) {
                with_tools.insert(name, value);
            }
        }
        let mut without_tools = with_tools.clone();
        without_tools.retain(|name, _| !ABOUT_TOOLS.contains(&name.as_str()));
        let streamed = without_tools.clone();
        with_tools.shift_remove(ABOUT_STREAMS);
        without_tools.shift_remove(ABOUT_STREAMS);
        Ok(Self {
            with_tools,
            without_tools,
            streamed,
        })
    }

    pub(crate) fn fields(&self, has_tools: bool, is_streamed: bool) -> &Map<String, Value> {
        match (has_tools, is_streamed) {
            (true, _) => &self.with_tools,
            (false, true) => &self.streamed,
            (false, false) => &self.without_tools,
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn fields(api: Api, json: &str, has_tools: bool) -> Value {
        let extra = ExtraBody::new(api, Some(json)).unwrap();
        extra.fields(has_tools, false).clone().into()
    }

    #[test]
    fn fields_about_tools_go_only_with_tools() {
        let given = json!({"temperature": 0, "parallel_tool_calls": false});
        let json = given.to_string();
        assert_eq!(fields(Api::Chat, &json, true), given);
        assert_eq!(fields(Api::Chat, &json, false), json!({"temperature": 0}));
    }

    #[test]
    fn a_default_can_be_replaced_or_removed() {
        let json = r#"{"max_tokens": 9, "tool_choice": null}"#;
        assert_eq!(fields(Api::Anthropic, json, true), json!({"max_tokens": 9}));
    }

    #[test]
    fn extra_fields_cannot_replace_ours() {
        for (api, json) in [
            (Api::Chat, r#"{"stream": true}"#),
            (Api::Responses, r#"{"instructions": ""}"#),
            (Api::Anthropic, r#"{"system": ""}"#),
            (Api::Chat, "[]"),
        ] {
            assert!(ExtraBody::new(api, Some(json)).is_err(), "{json}");
        }
    }
}
