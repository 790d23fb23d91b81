//! One tool as an OpenAPI operation, and that operation's capability as the tool's.

use forgium_core::capability::Definition;
use forgium_core::document::Fault;
use forgium_core::mcp::{
    MAX_TOOL_NAME_CHARACTERS, ParameterHeaders, check_pin, is_composed, is_read_only,
    parameter_headers,
};
use forgium_core::schema;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};
use url::Url;

const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_');

pub struct Tool<'a> {
    pub name: &'a str,
    /// Its operation's path, which is one segment.
    pub path: String,
    listed: &'a Value,
    headers: ParameterHeaders,
}

impl<'a> Tool<'a> {
    /// The error says why it is skipped.
    pub fn read(name: &'a str, listed: &'a Value) -> Result<Self, &'static str> {
        let is_long = name.chars().count() > MAX_TOOL_NAME_CHARACTERS;
        if name.trim().is_empty() || is_long || name.contains(char::is_control) {
            return Err("its name is not one that MCP allows");
        }
        if listed["execution"]["taskSupport"] == "required" {
            return Err("it runs only as a task, which a turn cannot wait for");
        }
        Ok(Self {
            name,
            path: format!("/{}", utf8_percent_encode(name, ESCAPED)),
            listed,
            headers: parameter_headers(&listed["inputSchema"])?,
        })
    }

    pub fn path_item(&self) -> (String, Value) {
        let (input, output) = (&self.listed["inputSchema"], &self.listed["outputSchema"]);
        let any_value = json!({"type": "object"});
        let output = match output.is_object() && !wraps_a_text(output) {
            true => output,
            false => &any_value,
        };
        let title = self.listed.get("title");
        let mut operation = json!({
            "operationId": self.name,
            "summary": title.unwrap_or(&self.listed["annotations"]["title"]),
            "description": self.listed["description"],
            "responses": {"200": self.body("responses/200", output)},
        });
        if is_composed(input) || schema::properties(input).next().is_some() {
            operation["requestBody"] = self.body("requestBody", input);
        }
        (self.path.clone(), json!({"post": operation}))
    }

    /// A tool's schema is its own root, so its references move with it.
    fn body(&self, place: &str, schema: &Value) -> Value {
        let segment = &self.path[1..];
        let root = format!("#/paths/~1{segment}/post/{place}/content/application~1json/schema");
        let mut schema = schema.clone();
        move_references(&mut schema, &root);
        json!({"content": {"application/json": {"schema": schema}}})
    }

    pub fn pin(&self, capability: &mut Value, server: &Url) {
        let mut headers = self.headers.clone();
        let input = &capability["input_schema"];
        headers.retain(|_, pointer| schema::property_at(input, pointer).is_some());
        let added = [
            Some(("mcp_tool", json!(self.name))),
            (!headers.is_empty()).then(|| ("mcp_headers", json!(headers))),
            (!is_read_only(self.listed)).then_some(("mcp_assume_read_only", json!(true))),
        ];
        capability["url"] = server.as_str().into();
        if let Value::Object(fields) = capability {
            let after_url = fields.keys().take_while(|it| *it != "url").count() + 1;
            for (name, value) in added.into_iter().flatten().rev() {
                fields.shift_insert(after_url, name.into(), value);
            }
        }
    }

    /// Where a pinned capability first differs from what this tool takes.
    pub fn misfit(&self, capability: &Value) -> Option<Fault> {
        let definition = Definition::from_json(capability).ok()?;
        let failure = check_pin(&definition, Some(self.listed)).err()?;
        failure.faults.into_iter().next()
    }
}

/// The Python SDK describes any function that returns a string so, and many such strings are JSON.
fn wraps_a_text(output: &Value) -> bool {
    schema::properties(output).count() == 1 && output["properties"]["result"]["type"] == "string"
}

fn move_references(schema: &mut Value, root: &str) {
    match schema {
        Value::Array(items) => items.iter_mut().for_each(|it| move_references(it, root)),
        Value::Object(members) => {
            for (keyword, member) in members {
                match member {
                    Value::String(to) if keyword == "$ref" && to.starts_with('#') => {
                        to.replace_range(..1, root);
                    }
                    _ => move_references(member, root),
                }
            }
        }
        _ => {}
    }
}
