//! Cuts an endpoint's reply down to what its output schema declares.
//!
//! Nothing is truncated or coerced: a value of the wrong type stays, for validation to refuse.

use serde_json::{Map, Value};

use super::bounds::MAX_NAME_CHARACTERS;
use super::secrets::drop_secret_members;
use super::{allows_null, is_free_form, is_required, item, map_values, property, type_of};
use crate::document::any_scalar;

#[derive(Debug, PartialEq)]
pub enum Sanitised {
    Data(Value),
    /// No string, number or boolean is left.
    Empty,
    /// Nothing is left because the host sent other properties than it declared. Saying "nothing
    /// found" would be a wrong answer.
    Drifted,
}

pub fn sanitise(schema: &Value, mut reply: Value) -> Sanitised {
    let mut drifted = false;
    prune(schema, &mut reply, &mut drifted);
    let is_blank = reply.as_str().is_some_and(|text| text.trim().is_empty());
    if any_scalar(&reply, &mut |_| true) && !is_blank {
        Sanitised::Data(reply)
    } else if drifted {
        Sanitised::Drifted
    } else {
        Sanitised::Empty
    }
}

fn prune(schema: &Value, value: &mut Value, drifted: &mut bool) {
    let free_form = is_free_form(schema).then_some(schema);
    if let (Some(values), Value::Object(members)) = (map_values(schema).or(free_form), &mut *value)
    {
        return prune_map(values, members, drifted);
    }
    match (type_of(schema), value) {
        (Some("object"), Value::Object(members)) => {
            let is_declared = |name: &String| property(schema, name).is_some();
            *drifted |= !members.is_empty() && !members.keys().any(is_declared);
            members.retain(|name, member| {
                let Some(declared) = property(schema, name) else {
                    return false;
                };
                prune(declared, member, drifted);
                !member.is_null() || allows_null(declared) || is_required(schema, name)
            });
        }
        (kind, Value::Array(items)) if kind == Some("array") || free_form.is_some() => {
            for each in items {
                prune(item(schema), each, drifted);
            }
        }
        (_, Value::String(text)) => text.retain(|character| character != '\0'),
        _ => {}
    }
}

fn prune_map(values: &Value, members: &mut Map<String, Value>, drifted: &mut bool) {
    let is_plain_key =
        |key: &str| key.chars().count() <= MAX_NAME_CHARACTERS && !key.contains(char::is_control);
    members.retain(|key, member| is_plain_key(key) && (!member.is_null() || allows_null(values)));
    drop_secret_members(members);
    for member in members.values_mut() {
        prune(values, member, drifted);
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use serde_json::json;

    use super::*;
    use crate::fixtures::{any_json, object, seeded};
    use crate::schema::Validator;

    fn schema() -> Value {
        let text = json!({"type": "string", "maxLength": 20});
        let unit = object(json!({"a": text}), &[]);
        let properties = json!({
            "a": text,
            "b": {"type": ["integer", "null"]},
            "c": {"type": "array", "maxItems": 9, "items": unit},
        });
        object(properties, &[])
    }

    fn check(reply: Value, expected: Sanitised) {
        assert_eq!(sanitise(&schema(), reply), expected);
    }

    #[test]
    fn undeclared_properties_go_at_every_depth() {
        let reply = json!({"salary": 9, "c": [{"a": "UF-01", "owner": "Ana"}]});
        check(reply, Sanitised::Data(json!({"c": [{"a": "UF-01"}]})));
    }

    #[test]
    fn a_null_stays_only_where_it_is_allowed() {
        let reply = json!({"a": null, "b": null, "c": [{"a": "x"}]});
        check(
            reply,
            Sanitised::Data(json!({"b": null, "c": [{"a": "x"}]})),
        );
    }

    #[test]
    fn nul_is_dropped_and_nothing_is_coerced() {
        check(
            json!({"a": "x\0y", "b": "7"}),
            Sanitised::Data(json!({"a": "xy", "b": "7"})),
        );
    }

    #[test]
    fn a_reply_without_scalars_is_empty_but_zero_is_data() {
        for reply in [
            json!({}),
            json!([]),
            json!(null),
            json!({"c": [], "debug": 1}),
        ] {
            check(reply, Sanitised::Empty);
        }
        check(json!({"b": 0}), Sanitised::Data(json!({"b": 0})));
    }

    #[test]
    fn a_host_that_renamed_its_fields_is_not_reported_as_empty() {
        check(json!({"data": {"a": "x"}}), Sanitised::Drifted);
        check(json!({"c": [{"label": "UF-01"}]}), Sanitised::Drifted);
    }

    #[test]
    fn a_map_keeps_every_key_but_the_secret_ones() {
        let any = json!({"maxLength": 9, "maxItems": 9, "maxProperties": 9});
        let map = json!({"type": "object", "maxProperties": 9, "additionalProperties": any});
        let reply = json!({
            "theme": "dark", "SMTP_PASS": "x", "has_password": true, "salt": 5, "gone": null,
            "ghp_0123456789abcdefghij": 1, "a\0b": 1, "tokens": {"access": "x"},
            "hooks": [{"url": "u", "secret": "x"}, {"key": "API_KEY", "value": "x"}],
        });
        let kept = json!({
            "theme": "dark", "has_password": true, "salt": 5,
            "hooks": [{"url": "u"}, {"key": "API_KEY"}],
        });
        assert_eq!(sanitise(&map, reply), Sanitised::Data(kept));
        assert_eq!(sanitise(&map, json!({"token": "x"})), Sanitised::Empty);
    }

    #[test]
    fn a_bare_scalar_is_data_unless_it_is_blank() {
        let text = json!({"type": "string", "maxLength": 9});
        assert_eq!(sanitise(&text, json!("ok")), Sanitised::Data(json!("ok")));
        assert_eq!(sanitise(&text, json!(" ")), Sanitised::Empty);
    }

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn what_passes_is_declared_and_stays_as_it_is(reply in any_json()) {
            if let Sanitised::Data(once) = sanitise(&schema(), reply) {
                let faults = Validator::for_output(&schema()).unwrap().validate(&once);
                let undeclared = faults.err().into_iter().flatten().any(|fault| fault.message.contains("not declared"));
                prop_assert!(!undeclared);
                prop_assert_eq!(sanitise(&schema(), once.clone()), Sanitised::Data(once));
            }
        }
    }
}
