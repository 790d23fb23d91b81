//! Checks that a schema keeps to the keyword matrix and bounds everything that a model can see.

use serde_json::Value;

use super::{Validator, count_patterns, type_of};
use crate::document::{Fields, Node, nearest};

pub const MAX_DEPTH: usize = 12;
const MAX_DESCRIPTION_CHARACTERS: usize = 2_000;
/// A name is read again for every value under it.
const MAX_NAME_CHARACTERS: usize = 256;
const TYPES: [&str; 7] = [
    "string", "number", "integer", "boolean", "object", "array", "null",
];
const INPUT_ONLY: [&str; 4] = ["oneOf", "anyOf", "not", "pattern"];
pub(crate) const KEYWORDS: [&str; 25] = [
    "type",
    "properties",
    "required",
    "additionalProperties",
    "items",
    "enum",
    "const",
    "format",
    "title",
    "description",
    "default",
    "minLength",
    "maxLength",
    "minItems",
    "maxItems",
    "minProperties",
    "maxProperties",
    "minimum",
    "maximum",
    "exclusiveMinimum",
    "exclusiveMaximum",
    "oneOf",
    "anyOf",
    "not",
    "pattern",
];
const BOUND_PAIRS: [(&str, &str); 4] = [
    ("minLength", "maxLength"),
    ("minItems", "maxItems"),
    ("minProperties", "maxProperties"),
    ("minimum", "maximum"),
];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Dialect {
    Input,
    Output,
}

/// Records every fault of a whole schema.
pub fn check(schema: &Node<'_>, dialect: Dialect) {
    let root_type = &schema.value["type"];
    if schema.value.is_object() && !root_type.is_null() {
        match (dialect, type_of(schema.value)) {
            (Dialect::Input, _) if root_type != "object" => {
                schema.fault_below("/type", "must be \"object\": arguments are named");
            }
            (Dialect::Output, name) if !matches!(name, Some("object" | "array")) => {
                schema.fault_below("/type", "must be \"object\" or \"array\"");
            }
            _ => {}
        }
    }
    let root = Place {
        dialect,
        depth: 1,
        patterns: count_patterns(&schema.value.to_string()),
        narrows: None,
    };
    root.check(schema);
}

#[derive(Clone, Copy)]
struct Place<'a> {
    dialect: Dialect,
    depth: usize,
    /// How many the whole schema has.
    patterns: usize,
    /// Inside a composition keyword: the bounded schema that this one only adds conditions to.
    narrows: Option<&'a Value>,
}

impl<'a> Place<'a> {
    fn check(self, schema: &Node<'a>) {
        if self.depth > MAX_DEPTH {
            return schema.fault(format!(
                "is nested more than {MAX_DEPTH} levels deep; flatten it"
            ));
        }
        let Some(fields) = schema.object() else {
            return;
        };
        for (keyword, rule) in fields.members() {
            self.check_keyword(keyword, &rule, schema.value);
        }
        check_bound_order(&fields);
        if self.narrows.is_none() && schema.value.get("$ref").is_none() {
            self.check_bounded(&fields);
        }
    }

    fn below(self, narrows: Option<&'a Value>) -> Self {
        Self {
            depth: self.depth + 1,
            narrows,
            ..self
        }
    }

    fn check_keyword(self, keyword: &str, rule: &Node<'a>, schema: &'a Value) {
        if self.dialect == Dialect::Output && INPUT_ONLY.contains(&keyword) {
            return rule.fault("is for input schemas only; describe one explicit shape");
        }
        let declaring = self.narrows.unwrap_or(schema);
        let branch = self.below(self.narrows.or(schema.get("type").map(|_| schema)));
        match keyword {
            "$schema" | "const" | "default" => {}
            "type" => check_type(rule),
            "properties" => self.check_properties(rule),
            "required" => check_required(rule, declaring),
            "items" => self
                .below(self.narrows.map(|outer| &outer["items"]))
                .check(rule),
            "oneOf" | "anyOf" => {
                let branches = rule.list(1..=usize::MAX).unwrap_or_default();
                branches.iter().for_each(|each| branch.check(each));
            }
            "not" => self.below(Some(declaring)).check(rule),
            "pattern" => check_pattern(rule, self.patterns),
            _ => check_plain_keyword(keyword, rule),
        }
    }

    fn check_properties(self, rule: &Node<'a>) {
        let Some(properties) = rule.object() else {
            return;
        };
        for (name, property) in properties.members() {
            if name.chars().count() > MAX_NAME_CHARACTERS {
                property.fault(format!(
                    "must have a name of at most {MAX_NAME_CHARACTERS} characters"
                ));
                continue;
            }
            match self.narrows.map(|outer| super::property(outer, name)) {
                Some(None) => property.fault("is not declared in the enclosing \"properties\""),
                narrowed => self.below(narrowed.flatten()).check(&property),
            }
        }
    }

    fn check_bounded(self, schema: &Fields<'_>) {
        let value = schema.node.value;
        let demand = |keyword: &str, example: &str| {
            if value.get(keyword).is_none() {
                schema.missing(
                    keyword,
                    format!("is required; add \"{keyword}\": {example}"),
                );
            }
        };
        let has_typed_branches = self.depth > 1 && super::alternatives(value).next().is_some();
        match type_of(value) {
            Some("string") => demand("maxLength", "200, or the longest that the value can be"),
            Some("array") => {
                demand("maxItems", "50, or the most that there can be");
                demand("items", "the schema of one item");
            }
            Some("object") => demand("additionalProperties", "false"),
            None if !has_typed_branches => {
                demand(
                    "type",
                    if self.depth == 1 {
                        "\"object\""
                    } else {
                        "\"string\", or another"
                    },
                );
            }
            _ => {}
        }
    }
}

/// The keywords that hold no schema and depend on no other keyword.
fn check_plain_keyword(keyword: &str, rule: &Node<'_>) {
    match keyword {
        "additionalProperties" if rule.value == false => {}
        "additionalProperties" => rule.fault("must be false; declare each property"),
        "enum" => _ = rule.list(1..=usize::MAX),
        "format" | "title" | "description" => {
            if rule.value != "" {
                rule.text(MAX_DESCRIPTION_CHARACTERS);
            }
        }
        "minLength" | "maxLength" | "minItems" | "maxItems" | "minProperties" | "maxProperties" => {
            rule.integer(0..=u64::from(u32::MAX));
        }
        "minimum" | "maximum" | "exclusiveMinimum" | "exclusiveMaximum" => {
            rule.or_fault(rule.value.as_number(), "must be a number");
        }
        "$ref" | "$defs" | "definitions" => {
            rule.fault("is not supported; write the referenced schema in place");
        }
        "allOf" => rule.fault("is not supported; merge its parts into one schema"),
        "nullable" => rule.fault("is not supported; write \"type\": [\"string\", \"null\"]"),
        unknown => rule.fault(match nearest(unknown, &KEYWORDS) {
            Some(meant) => format!("is not a supported keyword; did you mean \"{meant}\"?"),
            None => "is not a supported keyword; remove it".to_owned(),
        }),
    }
}

fn check_type(rule: &Node<'_>) {
    let is_type = |name: &Value| name.as_str().is_some_and(|name| TYPES.contains(&name));
    let is_valid = match rule.value.as_array().map(Vec::as_slice) {
        Some([only]) => is_type(only),
        Some([a, b]) => is_type(a) && is_type(b) && (a == "null") != (b == "null"),
        Some(_) => false,
        None => is_type(rule.value),
    };
    if !is_valid {
        rule.fault(format!(
            "must be one of {}, or [that, \"null\"]",
            TYPES.join(", ")
        ));
    }
}

fn check_required(rule: &Node<'_>, declaring: &Value) {
    if rule.value.is_boolean() {
        return rule.fault("must be an array of names, on the object that holds the property");
    }
    let mut seen = std::collections::HashSet::new();
    for item in rule.list(0..=usize::MAX).unwrap_or_default() {
        match item.string() {
            Some(name) if super::property(declaring, name).is_none() => {
                item.fault("names a property that \"properties\" does not declare");
            }
            Some(name) if !seen.insert(name) => item.fault("is listed twice"),
            _ => {}
        }
    }
}

fn check_pattern(rule: &Node<'_>, among: usize) {
    if rule.string().is_some() && !Validator::runs_pattern(rule.value, among) {
        rule.fault("must be a short regular expression with no look-around or back-reference");
    }
}

fn check_bound_order(schema: &Fields<'_>) {
    for (lower, upper) in BOUND_PAIRS {
        let bound = |keyword| schema.node.value[keyword].as_f64();
        if bound(lower)
            .zip(bound(upper))
            .is_some_and(|(least, most)| least > most)
        {
            schema.missing(lower, format!("must not be greater than \"{upper}\""));
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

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
    fn an_input_is_an_object_and_an_output_may_be_an_array() {
        let list = json!({"type": "array", "maxItems": 3, "items": {"type": "integer"}});
        assert_eq!(faults(&list, Dialect::Input), ["/type"]);
        assert!(faults(&list, Dialect::Output).is_empty());
        assert_eq!(
            faults(&json!({"type": "integer"}), Dialect::Output),
            ["/type"]
        );
    }
}
