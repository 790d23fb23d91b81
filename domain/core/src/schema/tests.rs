use serde_json::{Value, json};

use super::*;
use crate::document::read;
use crate::fixtures::object;

fn faults(schema: &Value, dialect: Dialect) -> Vec<String> {
    let checked = read(schema, |node| {
        check(&node, dialect);
        Some(())
    });
    let faults = checked.err().unwrap_or_default().faults;
    faults.into_iter().map(|fault| fault.pointer).collect()
}

fn faults_of_property(property: Value) -> Vec<String> {
    let pointers = faults(&object(json!({"p": property}), &[]), Dialect::Input);
    pointers
        .iter()
        .map(|pointer| pointer.replace("/properties/p", ""))
        .collect()
}

#[test]
fn everything_that_a_model_sees_is_bounded() {
    assert_eq!(
        faults_of_property(json!({"type": "string"})),
        ["/maxLength"]
    );
    assert_eq!(
        faults_of_property(json!({"type": ["string", "null"]})),
        ["/maxLength"]
    );
    assert_eq!(
        faults_of_property(json!({"type": "array"})),
        ["/maxItems", "/items"]
    );
    assert_eq!(
        faults_of_property(json!({"type": "object"})),
        ["/additionalProperties"]
    );
    assert_eq!(faults_of_property(json!({})), ["/type"]);
    assert_eq!(faults_of_property(json!(true)), [""]);
    let untyped = json!({"anyOf": [{"type": "integer"}, {"type": "string"}]});
    assert_eq!(faults_of_property(untyped), ["/anyOf/1/maxLength"]);
}

#[test]
fn keywords_outside_the_matrix_are_refused() {
    assert_eq!(
        faults_of_property(json!({"$ref": "https://host/s.json"})),
        ["/$ref"]
    );
    assert_eq!(
        faults_of_property(json!({"type": "number", "maximun": 3})),
        ["/maximun"]
    );
    assert_eq!(
        faults_of_property(json!({"type": ["string", "number"], "maxLength": 3})),
        ["/type"]
    );
    assert_eq!(
        faults_of_property(json!({"type": "number", "minimum": 2, "maximum": 1})),
        ["/minimum"]
    );
}

#[test]
fn a_property_name_is_bounded() {
    let named = |length| object(json!({"ñ".repeat(length): {"type": "integer"}}), &[]);
    assert!(faults(&named(256), Dialect::Input).is_empty());
    assert_eq!(faults(&named(257), Dialect::Input).len(), 1);
}

#[test]
fn properties_may_be_named_like_keywords() {
    let text = json!({"type": "string", "maxLength": 9});
    let named =
        json!({"title": text, "type": text, "pattern": text, "properties": text, "$ref": text});
    assert!(faults(&object(named, &["type"]), Dialect::Output).is_empty());
}

#[test]
fn composition_is_for_inputs_only() {
    let text = json!({"type": "string", "maxLength": 9});
    let mut schema = object(json!({"item_id": text, "email": text}), &[]);
    schema["oneOf"] = json!([{"required": ["item_id"]}, {"required": ["email"]}]);
    schema["not"] = json!({"required": ["item_id", "email"]});
    assert!(faults(&schema, Dialect::Input).is_empty());
    assert_eq!(faults(&schema, Dialect::Output), ["/oneOf", "/not"]);

    schema["oneOf"][1]["required"][0] = json!("mail");
    assert_eq!(faults(&schema, Dialect::Input), ["/oneOf/1/required/0"]);
}

#[test]
fn a_pattern_that_needs_backtracking_is_refused() {
    let with = |pattern: &str| json!({"type": "string", "maxLength": 9, "pattern": pattern});
    assert!(faults_of_property(with(r"^(\d+)+$")).is_empty());
    assert_eq!(faults_of_property(with(r"^(a+)\1$")), ["/pattern"]);
    assert_eq!(faults_of_property(with(r"^(?=a)a$")), ["/pattern"]);
}

#[test]
fn the_patterns_of_a_schema_share_one_allowance() {
    let with = |count: usize| {
        let text = json!({"type": "string", "maxLength": 9, "pattern": r"\p{L}{60}"});
        object(
            (0..count)
                .map(|n| (format!("p{n}"), text.clone()))
                .collect(),
            &[],
        )
    };
    assert!(faults(&with(1), Dialect::Input).is_empty());
    assert_eq!(faults(&with(20), Dialect::Input).len(), 20);
}

#[test]
fn twelve_levels_fit_and_thirteen_do_not() {
    let nested = |levels| {
        (1..levels).fold(json!({"type": "integer"}), |inner, _| {
            object(json!({"p": inner}), &[])
        })
    };
    assert!(faults(&nested(12), Dialect::Input).is_empty());
    assert_eq!(
        faults(&nested(13), Dialect::Input),
        ["/properties/p".repeat(12)]
    );
}

#[test]
fn an_input_is_an_object_and_an_output_may_be_of_any_type() {
    let list = json!({"type": "array", "maxItems": 3, "items": {"type": "integer"}});
    assert_eq!(faults(&list, Dialect::Input), ["/type"]);
    assert!(faults(&list, Dialect::Output).is_empty());
    assert!(faults(&json!({"type": "integer"}), Dialect::Output).is_empty());
    assert_eq!(faults(&json!({"type": "null"}), Dialect::Output), ["/type"]);
}

fn map_of(values: Value) -> Value {
    json!({"type": "object", "maxProperties": 2, "additionalProperties": values})
}

#[test]
fn a_map_is_bounded_and_for_outputs_only() {
    let mut counts = map_of(json!({"type": "integer"}));
    assert!(faults(&counts, Dialect::Output).is_empty());
    assert_eq!(faults(&counts, Dialect::Input), ["/additionalProperties"]);
    counts.as_object_mut().unwrap().remove("maxProperties");
    for (schema, pointer) in [
        (counts, "/additionalProperties"),
        (map_of(json!(true)), "/additionalProperties"),
        (map_of(json!({})), "/additionalProperties/type"),
    ] {
        assert_eq!(faults(&schema, Dialect::Output), [pointer]);
    }
}

#[test]
fn the_bounds_of_a_free_form_value_hold_at_every_depth() {
    let any = json!({"maxLength": 3, "maxItems": 2, "maxProperties": 2});
    assert_eq!(faults_of_property(any.clone()), ["/type"]);
    for schema in [any.clone(), map_of(any)] {
        assert!(faults(&schema, Dialect::Output).is_empty());
        let validator = Validator::for_output(&schema).unwrap();
        assert!(validator.is_valid(&json!({"a": [{"b": "abc"}, 1], "c": true})));
        let faults = validator.validate(&json!({"a": [{"b": "abcd"}]}));
        let pointer = &faults.unwrap_err()[0].pointer;
        assert_eq!(masked_pointer(&schema, pointer), "/*/*/*");
    }
}

#[test]
fn a_separator_is_a_known_one_on_an_array() {
    let list = |separator| json!({"type": "array", "maxItems": 3, "items": {"type": "integer"}, "x-separator": separator});
    assert!(faults_of_property(list(",")).is_empty());
    assert_eq!(faults_of_property(list("&")), ["/x-separator"]);
    let single = json!({"type": "integer", "x-separator": ","});
    assert_eq!(faults_of_property(single), ["/x-separator"]);
}
