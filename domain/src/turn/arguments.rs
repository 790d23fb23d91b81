//! Arguments as a model gives them, and what they still lack.

use serde_json::{Map, Value};

use crate::schema;

/// A field, from the top of the arguments down.
pub type Path = Vec<String>;

/// Models fill fields that they have no value for with `null` or `""`. Those are left out; `false`
/// and `0` are values.
pub fn drop_blanks(schema: &Value, value: &mut Value) {
    match value {
        Value::Object(members) => members.retain(|name, member| {
            let declared = schema::property(schema, name).unwrap_or(&Value::Null);
            drop_blanks(declared, member);
            match member {
                Value::Null => schema::is_required(schema, name) && schema::allows_null(declared),
                Value::String(text) => !text.trim().is_empty(),
                _ => true,
            }
        }),
        Value::Array(items) => items
            .iter_mut()
            .for_each(|item| drop_blanks(&schema["items"], item)),
        Value::String(text) => text.retain(|character| character != '\0'),
        _ => {}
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

/// The top-level field that a JSON pointer into the arguments falls under.
pub fn top_field(pointer: &str) -> Option<String> {
    let escaped = pointer.split('/').nth(1)?;
    Some(escaped.replace("~1", "/").replace("~0", "~"))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::fixtures::object;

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
        drop_blanks(&update_schema(), &mut arguments);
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
