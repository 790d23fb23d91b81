//! Reads as much as can be read of a reply that has drifted from its output schema.
//!
//! Nothing is guessed or shortened: a value is converted only if nothing is lost, and is otherwise
//! dropped whole. What a required property lacks stays wrong, for validation to refuse.

use std::collections::{BTreeSet, HashMap};

use serde_json::{Number, Value};

use super::{Validator, is_required, map_values, property, type_of};

/// Gives the names of the optional properties that it dropped.
pub fn mend(schema: &Value, reply: &mut Value) -> Vec<String> {
    let mut mender = Mender::default();
    mender.mend(schema, reply);
    Vec::from_iter(mender.dropped)
}

/// The value that a text spells in the schema's scalar type. `"007"` is no number, since its zeros
/// would be lost.
pub fn from_text(schema: &Value, text: &str) -> Option<Value> {
    match type_of(schema)? {
        "string" => Some(text.into()),
        "boolean" => text.parse().ok().map(Value::Bool),
        "integer" | "number" => {
            let number = text.parse::<Number>().ok();
            number.filter(|it| it.as_str() == text).map(Value::Number)
        }
        _ => None,
    }
}

#[derive(Default)]
struct Mender {
    /// By the address of a property's schema, so that each is compiled once however many rows have it.
    validators: HashMap<*const Value, Option<Validator>>,
    dropped: BTreeSet<String>,
}

impl Mender {
    fn mend(&mut self, schema: &Value, value: &mut Value) {
        match (type_of(schema), &mut *value) {
            (Some("object"), Value::Object(members)) => members.retain(|name, member| {
                let Some(declared) = property(schema, name) else {
                    // A map's keys are data, so one that is missing could not be named as unavailable.
                    map_values(schema).inspect(|values| self.mend(values, member));
                    return true;
                };
                self.mend(declared, member);
                let is_kept = is_required(schema, name) || self.fits(declared, member);
                if !is_kept {
                    self.dropped.insert(name.clone());
                }
                is_kept
            }),
            (Some("array"), Value::Array(items)) => {
                for item in items {
                    self.mend(&schema["items"], item);
                }
            }
            (Some("string"), Value::Number(number)) => *value = number.as_str().into(),
            (Some("string"), Value::Bool(flag)) => *value = flag.to_string().into(),
            (Some("boolean" | "integer" | "number"), Value::String(text)) => {
                if let Some(read) = from_text(schema, text) {
                    *value = read;
                }
            }
            _ => {}
        }
    }

    fn fits(&mut self, schema: &Value, value: &Value) -> bool {
        let compile = || Validator::for_output(schema).ok();
        let validator = self.validators.entry(schema).or_insert_with(compile);
        validator.as_ref().is_some_and(|it| it.is_valid(value))
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::fixtures::object;

    fn mended(reply: &str) -> (String, Vec<String>) {
        let owner = object(json!({"id": {"type": "integer"}}), &["id"]);
        let properties = json!({
            "price": {"type": "number"},
            "paid": {"type": "boolean"},
            "code": {"type": "string", "maxLength": 4},
            "owner": owner,
        });
        let schema =
            json!({"type": "array", "maxItems": 9, "items": object(properties, &["code"])});
        let mut reply = serde_json::from_str(reply).unwrap();
        let dropped = mend(&schema, &mut reply);
        (reply.to_string(), dropped)
    }

    #[test]
    fn a_value_is_converted_only_if_nothing_is_lost() {
        let (reply, dropped) = mended(r#"[{"price":"310.50","paid":"true","code":17}]"#);
        assert_eq!(reply, r#"[{"price":310.50,"paid":true,"code":"17"}]"#);
        assert!(dropped.is_empty());
        assert_eq!(mended(r#"[{"code":true}]"#).0, r#"[{"code":"true"}]"#);
        for price in ["007", "1,50", " 5", "", "NaN", "1e999999999"] {
            let (reply, _) = mended(&json!([{"price": price}]).to_string());
            assert_eq!(reply, "[{}]", "{price}");
        }
    }

    #[test]
    fn the_nearest_optional_property_goes_and_a_required_one_stays() {
        let (reply, dropped) = mended(r#"[{"code":"too long","owner":{"id":"x"},"paid":[]}]"#);
        assert_eq!(reply, r#"[{"code":"too long"}]"#);
        assert_eq!(dropped, ["owner", "paid"]);
    }
}
