//! Capabilities as tools.
//!
//! Providers refuse, drop or misapply most of JSON Schema, and one bad tool fails the whole request.
//! So a tool's schema has only `type`, `properties`, `required`, `items`, `enum` and `description`.
//! The other rules are put into words, and enforced by validating against the full schema.

use std::sync::{Arc, LazyLock};

use forgium_conversation::handoff::HANDOFF;
use forgium_conversation::paging::SHOW_MORE;
use forgium_core::capability::{Capability, Definition, Revision};
use forgium_core::id::CapabilityId;
use forgium_core::schema;
use forgium_models::{Aliases, REPORT_GAP, Tool};
use quick_cache::sync::Cache;
use serde_json::{Map, Value, json};

const CACHED_TOOLS: usize = 20_000;
/// OpenAI has refused longer descriptions. The rest goes into the parameters' description.
const MAX_DESCRIPTION_CHARACTERS: usize = 1_024;
/// A longer `maxLength` is a safety bound, and tells the model nothing.
const LONGEST_TELLING_LENGTH: f64 = 16.0;

static REPORT_GAP_TOOL: LazyLock<Arc<Tool>> = LazyLock::new(|| {
    let description = include_str!("../prompts/report_gap.txt").trim();
    let need =
        json!({"type": "string", "description": "The missing tool, in a few English words."});
    let parameters = json!({"type": "object", "properties": {"need": need}});
    Tool::new(REPORT_GAP, description, &parameters)
});

pub(crate) static SHOW_MORE_TOOL: LazyLock<Arc<Tool>> = LazyLock::new(|| {
    let description = "Fetches the next page of the list in your last answer. Call it when the user wants more of that same list.";
    Tool::new(
        SHOW_MORE,
        description,
        &json!({"type": "object", "properties": {}}),
    )
});

pub(crate) static HANDOFF_TOOL: LazyLock<Arc<Tool>> = LazyLock::new(|| {
    let description = "Passes the conversation to a person. Call it only when the user asks to deal with a human.";
    Tool::new(
        HANDOFF,
        description,
        &json!({"type": "object", "properties": {}}),
    )
});

/// Makes each revision's tool once.
pub(crate) struct Tools(Cache<(CapabilityId, Revision), (Arc<Definition>, Arc<Tool>)>);

impl Default for Tools {
    fn default() -> Self {
        Self(Cache::new(CACHED_TOOLS))
    }
}

impl Tools {
    pub fn for_selection(&self, capabilities: &[Arc<Capability>]) -> Vec<Arc<Tool>> {
        let tools = capabilities.iter().map(|capability| self.of(capability));
        tools.chain([Arc::clone(&REPORT_GAP_TOOL)]).collect()
    }

    fn of(&self, capability: &Capability) -> Arc<Tool> {
        let (key, definition) = ((capability.id, capability.revision), &capability.definition);
        match self.0.get(&key) {
            // A draft, or a restored backup, can give one revision number to two definitions.
            Some((source, tool)) if Arc::ptr_eq(&source, definition) => tool,
            _ => {
                let tool = tool(definition);
                self.0
                    .insert(key, (Arc::clone(definition), Arc::clone(&tool)));
                tool
            }
        }
    }
}

/// Each capability that reads images, with only the fields that may come from one.
pub(crate) fn for_extraction(capabilities: &[Arc<Capability>]) -> Vec<Arc<Tool>> {
    let tools = capabilities.iter().filter_map(|capability| {
        let definition = &capability.definition;
        let image = definition.image_interpretation.as_ref()?;
        let kinds = json!(image.document_kinds);
        let about = format!("Takes {kinds}. {}", definition.when_to_use);
        let about: String = about.chars().take(MAX_DESCRIPTION_CHARACTERS).collect();
        let parameters = simplified(&image.extraction_schema);
        Some(Tool::new(&definition.name, &about, &parameters))
    });
    tools.chain([Arc::clone(&REPORT_GAP_TOOL)]).collect()
}

fn tool(definition: &Definition) -> Arc<Tool> {
    let (description, parameters) = described(definition);
    Tool::new(&definition.name, &description, &parameters)
}

/// The description and the parameters for an agent, which is also told the units of the result.
pub fn describe_for_an_agent(definition: &Definition) -> (String, Value) {
    let (description, mut parameters) = described(definition);
    // The agent passes the schema on to its own model's provider.
    Aliases::introduce(&mut parameters);
    let shape = forgium_answers::shape_view(&definition.output_schema);
    (
        format!("{description}\nThe shape of `result`: {shape}"),
        parameters,
    )
}

/// Undoes the stand-ins that [`describe_for_an_agent`] gave. A real name is taken too.
pub(crate) fn restore_names(definition: &Definition, arguments: &mut Value) {
    Aliases::introduce(&mut simplified(&definition.input_schema)).restore(arguments);
}

fn described(definition: &Definition) -> (String, Value) {
    let mut parameters = simplified(&definition.input_schema);
    // Ollama drops a description at the top of the parameters, so it joins the tool's.
    let about_input = parameters
        .as_object_mut()
        .and_then(|top| top.shift_remove("description"));
    let mut parts = vec![definition.description.as_str(), &definition.when_to_use];
    parts.extend(about_input.as_ref().and_then(Value::as_str));
    parts.extend(definition.business_rules.iter().map(String::as_str));
    parts.dedup();

    let mut description = parts.join(" ");
    if let Some((limit, _)) = description.char_indices().nth(MAX_DESCRIPTION_CHARACTERS) {
        let cut = description[..limit].rfind(' ').unwrap_or(limit);
        parameters["description"] = description.split_off(cut).trim().into();
    }
    (description, parameters)
}

fn simplified(full: &Value) -> Value {
    // A schema without a type is a choice of typed branches, of which the model is shown the first.
    let is_typed = |branch: &&Value| schema::type_of(branch).is_some_and(|name| name != "null");
    let shape = std::iter::once(full)
        .chain(schema::alternatives(full))
        .find(is_typed)
        .unwrap_or(full);
    let type_name = schema::type_of(shape)
        .filter(|name| *name != "null")
        .unwrap_or("string");

    let mut simple = Map::from_iter([("type".to_owned(), type_name.into())]);
    let mut notes = Vec::from_iter(
        full["description"]
            .as_str()
            .or(full["title"].as_str())
            .map(str::to_owned),
    );
    notes.extend(rules_in_words(shape));
    let mut options = match (&shape["enum"], shape.get("const")) {
        (_, Some(only)) => vec![only.clone()],
        (listed, None) => listed.as_array().cloned().unwrap_or_default(),
    };
    options.retain(|option| !option.is_null());
    match type_name {
        "object" => {
            let properties =
                schema::properties(shape).map(|(name, property)| (name, simplified(property)));
            simple.insert("properties".into(), properties.collect());
            if schema::required(shape).next().is_some() {
                simple.insert("required".into(), shape["required"].clone());
            }
        }
        "array" => _ = simple.insert("items".into(), simplified(&shape["items"])),
        _ if options.is_empty() => {}
        // Gemini takes enums of strings only, and none of them may be empty.
        "string" if !options.contains(&json!("")) => {
            _ = simple.insert("enum".into(), options.into())
        }
        _ => notes.push(format!("One of {}.", Value::from(options))),
    }
    if !notes.is_empty() {
        simple.insert("description".into(), notes.join(" ").into());
    }
    Value::Object(simple)
}

fn rules_in_words(schema: &Value) -> Vec<String> {
    let names = |rule: &Value| schema::required(rule).collect::<Vec<_>>().join(" and ");
    let choice = |how_many: &str, branches: &Value| {
        let choices: Vec<_> = branches.as_array()?.iter().map(names).collect();
        let are_selectors = choices.iter().all(|choice| !choice.is_empty());
        are_selectors.then(|| format!("Give {how_many} of: {}.", choices.join("; ")))
    };
    let in_words = |(keyword, rule): (&String, &Value)| match keyword.as_str() {
        "oneOf" => choice("exactly one", rule),
        "anyOf" => choice("at least one", rule),
        "not" if !names(rule).is_empty() => Some(format!("Never give {} together.", names(rule))),
        "format" => Some(format!("Format: {}.", rule.as_str()?)),
        "pattern" => Some(format!("Must match {}.", rule.as_str()?)),
        "default" if !rule.is_null() => Some(format!("Default: {rule}.")),
        "minimum" => Some(format!("At least {rule}.")),
        "maximum" => Some(format!("At most {rule}.")),
        "exclusiveMinimum" => Some(format!("More than {rule}.")),
        "exclusiveMaximum" => Some(format!("Less than {rule}.")),
        "maxLength" if rule.as_f64()? <= LONGEST_TELLING_LENGTH => {
            Some(format!("At most {rule} characters."))
        }
        "minProperties" => Some(format!("Give at least {rule} of its fields.")),
        _ => None,
    };
    schema
        .as_object()
        .into_iter()
        .flatten()
        .filter_map(in_words)
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rules_that_providers_mishandle_become_words() {
        let full = json!({
            "$schema": "x", "type": "object", "additionalProperties": false,
            "properties": {
                "pattern": {"type": ["string", "null"], "maxLength": 4000, "pattern": r"\d+"},
                "type": {"type": "integer", "enum": [1, 2], "title": "Kind."},
                "title": {"anyOf": [{"type": "null"}, {"type": "string", "maxLength": 3, "const": "ARS"}]},
            },
            "oneOf": [{"required": ["pattern"]}, {"required": ["type", "title"]}],
        });
        let expected = json!({
            "type": "object",
            "properties": {
                "pattern": {"type": "string", "description": r"Must match \d+."},
                "type": {"type": "integer", "description": "Kind. One of [1,2]."},
                "title": {"type": "string", "enum": ["ARS"], "description": "At most 3 characters."},
            },
            "description": "Give exactly one of: pattern; type and title.",
        });
        assert_eq!(simplified(&full), expected);
    }
}
