//! The manifest as a JSON Schema, with which editors complete and explain it. It accepts everything
//! that the checker accepts, and cannot see the rules that span fields.

use std::sync::LazyLock;

use serde_json::{Map, Value, json};
use utoipa::openapi::Ref;

use crate::document::{Fields, Node};
use crate::schema;

pub const JSON_SCHEMA: &str = include_str!("../../manifest.schema.json");

static PARSED: LazyLock<Value> =
    LazyLock::new(|| serde_json::from_str(JSON_SCHEMA).expect("the manifest's schema is JSON"));

/// The same schema as OpenAPI components: `Manifest`, and `Manifest.NAME` for each definition.
pub fn components() -> Map<String, Value> {
    let relocated = JSON_SCHEMA.replace("#/definitions/", "#/components/schemas/Manifest.");
    let mut manifest: Map<String, Value> =
        serde_json::from_str(&relocated).expect("the manifest's schema is JSON");
    manifest.shift_remove("$schema");
    let mut components = Map::new();
    if let Some(Value::Object(definitions)) = manifest.shift_remove("definitions") {
        let rename = |(name, schema)| (format!("Manifest.{name}"), schema);
        components.extend(definitions.into_iter().map(rename));
    }
    components["Manifest.capability"]["examples"] = json!([least_capability()]);
    components.insert("Manifest".to_owned(), manifest.into());
    components
}

/// The required fields, each with its example.
fn least_capability() -> Value {
    let described = &PARSED["definitions"]["capability"];
    let example = |name| (name, described["properties"][name]["examples"][0].clone());
    schema::required(described).map(example).collect()
}

/// Where [`components`] puts the schema of one capability.
pub fn capability_schema() -> Ref {
    Ref::from_schema_name("Manifest.capability")
}

/// A field that every capability has. If it is missing, the fault shows the schema's example.
pub fn required<'a>(capability: &Fields<'a>, name: &str) -> Option<Node<'a>> {
    let field = capability.optional(name);
    if field.is_none() {
        let example = &PARSED["definitions"]["capability"]["properties"][name]["examples"][0];
        capability.missing(name, format!("is required, as in \"{name}\": {example}"));
    }
    field
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::capability::Destinations;
    use crate::fixtures::{capability, document, object};
    use crate::interaction::canonical_output_schema;
    use crate::manifest::Manifest;
    use crate::manifest::capability::CAPABILITY_FIELDS;

    fn names(definition: &str) -> Vec<&'static str> {
        let properties = schema::properties(&PARSED["definitions"][definition]);
        properties.map(|(name, _)| name).collect()
    }

    /// Whether the schema and the checker accept it.
    fn verdicts(capability: Value) -> (bool, bool) {
        let manifest = json!({"$schema": "s.json", "domain": "d", "capabilities": [capability]});
        (
            jsonschema::is_valid(&PARSED, &manifest),
            Manifest::read(&manifest, &Destinations::default()).is_ok(),
        )
    }

    #[test]
    fn it_describes_the_fields_and_keywords_that_the_checker_knows() {
        assert_eq!(names("capability"), CAPABILITY_FIELDS);
        assert_eq!(names("schema")[1..], schema::KEYWORDS);
        let mut fields = schema::properties(&PARSED["definitions"]["capability"]);
        assert!(fields.all(|(_, field)| field["description"].is_string()));
    }

    #[test]
    fn its_required_fields_are_the_checkers_and_their_examples_make_a_capability() {
        let described = &PARSED["definitions"]["capability"];
        let least = least_capability();
        assert_eq!(verdicts(least.clone()), (true, true));
        for name in schema::required(described) {
            let mut lacking = least.clone();
            lacking.as_object_mut().unwrap().shift_remove(name);
            assert_eq!(verdicts(lacking), (false, false), "{name}");
        }
    }

    #[test]
    fn it_agrees_with_the_checker_at_the_edges() {
        let name = object(json!({"name": {"type": "string", "maxLength": 9}}), &[]);
        let binding = json!({"input_property": "name", "reference_fields": ["name"], "source_capabilities": ["list"]});
        for (changes, is_valid) in [
            (
                json!({"timeout_ms": 30_000, "retry_count": 3, "feature_flag": null}),
                true,
            ),
            (
                json!({"context_bindings": [binding], "examples": [{"message": "hola"}]}),
                true,
            ),
            (
                json!({"image_interpretation": {"document_kinds": ["invoice"], "extraction_schema": name}}),
                true,
            ),
            (
                json!({"result_handling": "host_interaction", "output_schema": canonical_output_schema()}),
                true,
            ),
            (json!({"auth": {"type": "user_token"}}), true),
            (
                json!({"auth": {"type": "user_token", "credential_ref": "c"}}),
                false,
            ),
            (
                json!({"auth": {"type": "basic", "credential_ref": "c", "query": "k"}}),
                false,
            ),
            (
                json!({"auth": {"type": "api_key", "credential_ref": "c", "query": "k"}}),
                true,
            ),
            (
                json!({"auth": {"type": "oauth2", "credential_ref": "c", "client_id": "i"}}),
                false,
            ),
            (json!({"bound_headers": {"Sudo": "user_token"}}), false),
            (json!({"timeout_ms": 30_001}), false),
            (json!({"retry_count": 4}), false),
            (json!({"name": "forgium_x"}), false),
            (json!({"description": "x".repeat(2_001)}), false),
            (
                json!({"auth": {"type": "api_key", "credential_ref": "c"}}),
                false,
            ),
            (json!({"output_schema": {"$ref": "#"}}), false),
        ] {
            assert_eq!(
                verdicts(document(changes.clone())),
                (is_valid, is_valid),
                "{changes}"
            );
        }
    }

    #[test]
    fn a_whole_number_with_a_point_is_an_integer_to_both() {
        let name = object(json!({"name": {"type": "string", "maxLength": 3.0}}), &[]);
        let changes = json!({"timeout_ms": 5000.0, "retry_count": 1.0, "input_schema": name});
        assert_eq!(verdicts(document(changes.clone())), (true, true));
        let capability = capability(changes);
        assert_eq!(capability.definition.timeout().as_secs(), 5);
        assert!(capability.check(&json!({"name": "Ana"})).is_ok());
        assert!(capability.check(&json!({"name": "Juan"})).is_err());

        let mut wider = canonical_output_schema().clone();
        wider["properties"]["status"]["maxLength"] = json!(99.0);
        let changes = json!({"result_handling": "host_interaction", "output_schema": wider});
        assert_eq!(verdicts(document(changes)), (true, false));
    }

    /// Every place below `pointer`, except in the values that another field has a say in.
    fn places(pointer: &str, value: &Value) -> Vec<String> {
        let inner: Vec<_> = match value {
            Value::Array(items) => vec![("0", &items[0])],
            Value::Object(members) => members.iter().map(|(k, v)| (k.as_str(), v)).collect(),
            _ => Vec::new(),
        };
        let is_free = |name: &str| !name.ends_with("_schema") && name != "input_property";
        let free = inner.into_iter().filter(|(name, _)| is_free(name));
        free.flat_map(|(name, member)| {
            let pointer = format!("{pointer}/{name}");
            [places(&pointer, member), vec![pointer]].concat()
        })
        .collect()
    }

    #[test]
    fn it_agrees_with_the_checker_on_an_odd_value_in_any_field() {
        let name = object(json!({"name": {"type": "string", "maxLength": 9}}), &[]);
        let full = document(json!({
            "auth": {"type": "api_key", "credential_ref": "c", "header": "X-Key"},
            "safe_headers": {"X-Tenant": "a"},
            "bound_headers": {"Sudo": "user_id"},
            "bound_inputs": {"dni": "attributes.dni"},
            "business_rules": ["Only staff."],
            "examples": [{"message": "hola", "arguments": {}}],
            "result_handling": "grounded",
            "result_visibility": "hidden",
            "response_template": "{{ name }}",
            "allowed_channels": ["http"],
            "feature_flag": "people",
            "context_bindings": [
                {"input_property": "name", "reference_fields": ["name"], "source_capabilities": ["list"]},
            ],
            "image_interpretation": {"document_kinds": ["invoice"], "extraction_schema": name},
        }));
        assert_eq!(verdicts(full.clone()), (true, true));
        let odd = json!([null, "", " ", "ñ ñ", "bearer", true, -1, 1.5, [], {}]);
        let mut disagreements = Vec::new();
        for pointer in places("", &full) {
            for value in odd.as_array().unwrap() {
                let mut changed = full.clone();
                *changed.pointer_mut(&pointer).unwrap() = value.clone();
                let (by_schema, by_checker) = verdicts(changed);
                if by_schema != by_checker {
                    disagreements.push(format!("{pointer} {value}"));
                }
            }
        }
        assert_eq!(disagreements, [""; 0]);
    }
}
