//! Stand-ins for the names of properties that a provider would refuse, such as `año` or `filter[name]`.
//!
//! Anthropic refuses a whole request for one such name. Its models are also served through the other
//! APIs, so every model is given the stand-ins.

use std::collections::{HashMap, HashSet};

use forgium_text::fold;
use serde_json::Value;

const MAX_NAME_BYTES: usize = 64;
/// Leaves room for a number that tells two stand-ins apart.
const MAX_STEM_BYTES: usize = 56;

/// By the name that the model is shown. It holds only properties that have a stand-in in or under them.
#[derive(Default)]
pub struct Aliases(HashMap<String, Property>);

struct Property {
    name: String,
    inner: Aliases,
}

impl Aliases {
    /// Rewrites a schema whose only nesting is by `properties` and `items`.
    pub fn introduce(schema: &mut Value) -> Self {
        if let Some(items) = schema.get_mut("items") {
            return Self::introduce(items);
        }
        let Some(Value::Object(properties)) = schema.get_mut("properties") else {
            return Self::default();
        };
        let mut taken: HashSet<_> = properties.keys().cloned().collect();
        let (mut aliases, mut renamed) = (Self::default(), HashMap::new());
        for (name, mut property) in std::mem::take(properties) {
            let inner = Self::introduce(&mut property);
            let mut shown = name.clone();
            if !is_portable(&name) {
                shown = stand_in(&name, &mut taken);
                mention(&name, &mut property);
                renamed.insert(name.clone(), shown.clone());
            }
            if shown != name || !inner.is_empty() {
                aliases.0.insert(shown.clone(), Property { name, inner });
            }
            properties.insert(shown, property);
        }
        let required = schema.get_mut("required").and_then(Value::as_array_mut);
        for name in required.into_iter().flatten() {
            if let Some(shown) = name.as_str().and_then(|name| renamed.get(name)) {
                *name = shown.as_str().into();
            }
        }
        aliases
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Puts the real names back in a call's arguments.
    pub fn restore(&self, arguments: &mut Value) {
        match arguments {
            Value::Array(items) => items.iter_mut().for_each(|item| self.restore(item)),
            Value::Object(members) => {
                for (mut name, mut value) in std::mem::take(members) {
                    if let Some(property) = self.0.get(&name) {
                        name.clone_from(&property.name);
                        property.inner.restore(&mut value);
                    }
                    members.insert(name, value);
                }
            }
            _ => {}
        }
    }
}

fn is_allowed(character: char) -> bool {
    character.is_ascii_alphanumeric() || "_.-".contains(character)
}

fn is_portable(name: &str) -> bool {
    (1..=MAX_NAME_BYTES).contains(&name.len()) && name.chars().all(is_allowed)
}

fn stand_in(name: &str, taken: &mut HashSet<String>) -> String {
    let folded = fold(name);
    let words = folded
        .split(|it| !is_allowed(it))
        .filter(|it| !it.is_empty());
    let mut stem = Vec::from_iter(words).join("_");
    stem.truncate(MAX_STEM_BYTES);
    if stem.is_empty() {
        stem.push_str("field");
    }
    let numbered = (2_u32..).map(|number| format!("{stem}_{number}"));
    let mut candidates = std::iter::once(stem.clone()).chain(numbered);
    let free = candidates.find(|candidate| taken.insert(candidate.clone()));
    free.expect("there are more numbers than names")
}

/// The real name carries the meaning, and the tool's other words use it.
fn mention(name: &str, property: &mut Value) {
    if let Value::Object(property) = property {
        let about = property.get("description").and_then(Value::as_str);
        let about = format!("This is `{name}`. {}", about.unwrap_or_default());
        property.insert("description".into(), about.trim_end().into());
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn names_that_a_provider_refuses_are_replaced_and_come_back() {
        let long = "x".repeat(65);
        let line = json!({"properties": {"名前": {}, "住所": {}, &long: {}}, "required": ["住所"]});
        let mut schema = json!({
            "properties": {"año": {"description": "Fiscal."}, "ano": {}, "lines": {"items": line}},
            "required": ["año", "lines"],
        });
        let aliases = Aliases::introduce(&mut schema);

        let short = "x".repeat(MAX_STEM_BYTES);
        assert_eq!(schema["required"], json!(["ano_2", "lines"]));
        assert_eq!(
            schema["properties"]["ano_2"]["description"],
            "This is `año`. Fiscal."
        );
        let line = &schema["properties"]["lines"]["items"];
        assert_eq!(line["required"], json!(["field_2"]));

        let mut arguments =
            json!({"ano_2": 1, "ano": 2, "lines": [{"field": 3, "住所": 4, short: 5}]});
        aliases.restore(&mut arguments);
        let expected = json!({"año": 1, "ano": 2, "lines": [{"名前": 3, "住所": 4, long: 5}]});
        assert_eq!(arguments, expected);
    }
}
