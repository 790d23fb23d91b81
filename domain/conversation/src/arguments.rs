//! Arguments as a model gives them, and what they still lack.

use forgium_core::document::pointer_steps;
use forgium_core::schema;
use forgium_text::plain::in_any_script;
use forgium_text::{fold, numbers};
use serde_json::{Map, Value};

/// A field, from the top of the arguments down.
pub type Path = Vec<String>;

/// Models fill fields that they have no value for with `null` or `""`. Those are left out; `false`
/// and `0` are values. An integer `5.0` becomes `5`, since few hosts would read `/units/5.0`.
pub fn tidied(schema: &Value, mut members: Map<String, Value>) -> Map<String, Value> {
    tidy_members(schema, &mut members);
    members
}

fn tidy_members(schema: &Value, members: &mut Map<String, Value>) {
    members.retain(|name, member| {
        let declared = schema::property(schema, name).unwrap_or(&Value::Null);
        tidy(declared, member);
        match member {
            Value::Null => schema::is_required(schema, name) && schema::allows_null(declared),
            Value::String(text) => !text.trim().is_empty(),
            _ => true,
        }
    });
}

fn tidy(schema: &Value, value: &mut Value) {
    if let Some(meant) = as_declared(schema, value) {
        *value = meant;
    }
    match value {
        Value::Object(members) => tidy_members(schema, members),
        Value::Array(items) => items
            .iter_mut()
            .for_each(|item| tidy(&schema["items"], item)),
        Value::String(text) => text.retain(|character| character != '\0'),
        Value::Number(number) if schema::type_of(schema) == Some("integer") => {
            if let Ok(plain) = numbers::canonical(number.as_str()).parse() {
                *number = plain;
            }
        }
        _ => {}
    }
}

/// The value in the type or the spelling that the schema declares, if nothing is lost on the way.
/// Small models quote numbers, forget a list's brackets and capitalise options.
fn as_declared(schema: &Value, value: &Value) -> Option<Value> {
    match (schema::type_of(schema)?, value) {
        ("integer" | "number", Value::String(text)) => {
            let digits = in_any_script(text.trim());
            // "45.000" is forty-five thousand to many users, so it is not read as JSON would.
            let is_ambiguous = numbers::in_digits(&digits).first()?.readings.len() > 1;
            digits
                .parse()
                .ok()
                .filter(|_| !is_ambiguous)
                .map(Value::Number)
        }
        ("boolean", Value::String(text)) => text.to_lowercase().parse().ok().map(Value::Bool),
        ("string", Value::String(text)) => {
            let options = schema["enum"].as_array().filter(|it| !it.contains(value))?;
            let is_meant = |it: &&Value| it.as_str().is_some_and(|it| fold(it) == fold(text));
            options.iter().find(is_meant).cloned()
        }
        ("array", Value::String(text)) if text.trim().is_empty() || text.starts_with('[') => None,
        ("array", Value::String(_) | Value::Number(_)) => Some(vec![value.clone()].into()),
        _ => None,
    }
}

/// What must still be given. Each entry lists alternatives, of which any one will do.
pub fn missing(schema: &Value, arguments: &Map<String, Value>) -> Vec<Vec<Path>> {
    let first_absent = |rule: &'_ Value| {
        schema::required(rule)
            .find(|name| !arguments.contains_key(*name))
            .map(str::to_owned)
    };
    let mut needs = Vec::new();
    for (name, property) in schema::properties(schema) {
        let inner = match arguments.get(name) {
            Some(Value::Object(members)) => missing(property, members),
            None if schema::is_required(schema, name) => missing_whole(property),
            _ => continue,
        };
        let under_name = |path: Path| [vec![name.to_owned()], path].concat();
        needs.extend(
            inner
                .into_iter()
                .map(|paths| paths.into_iter().map(under_name).collect()),
        );
    }
    // Unmet only if every branch lacks something.
    let selectors: Option<Vec<String>> = schema::alternatives(schema).map(first_absent).collect();
    if let Some(mut selectors) = selectors.filter(|selectors| !selectors.is_empty()) {
        selectors.dedup();
        needs.push(selectors.into_iter().map(|name| vec![name]).collect());
    }
    needs
}

/// For an absent object, a user is asked for its fields rather than for the object.
fn missing_whole(property: &Value) -> Vec<Vec<Path>> {
    let fields = missing(property, &Map::new());
    if fields.is_empty() {
        vec![vec![Path::new()]]
    } else {
        fields
    }
}

/// The field that a JSON pointer into the arguments falls under. It stops at a list.
pub fn path_of(mut schema: &Value, pointer: &str) -> Path {
    let mut path = Path::new();
    for name in pointer_steps(pointer) {
        schema = &schema["properties"][&name];
        path.push(name);
        if schema.get("properties").is_none() {
            break;
        }
    }
    path
}

pub fn is_declared(schema: &Value, path: &[String]) -> bool {
    path.iter()
        .try_fold(schema, |schema, name| schema::property(schema, name))
        .is_some()
}

pub fn get<'a>(arguments: &'a Map<String, Value>, path: &[String]) -> Option<&'a Value> {
    let (first, rest) = path.split_first()?;
    let mut steps = rest.iter();
    steps.try_fold(arguments.get(first)?, |outer, name| outer.get(name))
}

/// Whether there was a value to remove.
pub fn remove(arguments: &mut Map<String, Value>, path: &[String]) -> bool {
    match path {
        [] => false,
        [name] => arguments.shift_remove(name).is_some(),
        [name, rest @ ..] => {
            let inner = arguments.get_mut(name).and_then(Value::as_object_mut);
            inner.is_some_and(|inner| remove(inner, rest))
        }
    }
}

/// Adds, at any depth, what `arguments` lacks.
pub fn fill_in<'a>(
    arguments: &mut Map<String, Value>,
    others: impl IntoIterator<Item = (&'a String, &'a Value)>,
) {
    for (name, other) in others {
        match (arguments.get_mut(name), other) {
            (None, _) => drop(arguments.insert(name.clone(), other.clone())),
            (Some(Value::Object(inner)), Value::Object(members)) => fill_in(inner, members),
            _ => {}
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use forgium_core::fixtures::object;

    fn update_schema() -> Value {
        let text = json!({"type": "string", "maxLength": 9});
        let changes = object(
            json!({"display_name": text, "status": text}),
            &["display_name"],
        );
        let mut schema = object(
            json!({"item_id": text, "email": text, "changes": changes}),
            &["changes"],
        );
        schema["oneOf"] = json!([{"required": ["item_id"]}, {"required": ["email"]}]);
        schema
    }

    fn needs(arguments: Value) -> Value {
        json!(missing(&update_schema(), arguments.as_object().unwrap()))
    }

    #[test]
    fn blanks_go_and_falsy_values_stay() {
        let mut arguments =
            json!({"email": null, "item_id": " ", "changes": {"status": "", "a": 0, "b": false}});
        tidy(&update_schema(), &mut arguments);
        assert_eq!(arguments, json!({"changes": {"a": 0, "b": false}}));
    }

    #[test]
    fn nested_fields_and_alternative_selectors_are_named() {
        assert_eq!(
            needs(json!({})),
            json!([[["changes", "display_name"]], [["item_id"], ["email"]]])
        );
        assert_eq!(
            needs(json!({"email": "a", "changes": {"display_name": "b"}})),
            json!([])
        );
    }
}
