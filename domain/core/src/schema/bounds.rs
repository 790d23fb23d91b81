//! Walks a schema, and checks that it bounds everything that a model can see.

use serde_json::Value;

use super::keywords::{
    check_bound_order, check_pattern, check_plain_keyword, check_required, check_type,
};
use super::{annotations, count_patterns, is_free_form, type_of};
use crate::document::{Fields, Node};

pub const MAX_DEPTH: usize = 12;
/// Property names are bounded, because validation reads a name again for every value under it.
pub(super) const MAX_NAME_CHARACTERS: usize = 256;
const INPUT_ONLY: [&str; 5] = ["oneOf", "anyOf", "not", "pattern", "x-separator"];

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
            (Dialect::Output, None | Some("null")) => {
                schema.fault_below("/type", "must name the type of the reply");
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
    /// How many patterns the whole schema has.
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
            "additionalProperties" if self.dialect == Dialect::Output && rule.value != false => {
                self.check_map(rule, schema);
            }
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
            "x-unit" => annotations::check_unit(rule, schema),
            "x-currency" => _ = rule.text(MAX_NAME_CHARACTERS),
            "x-labels" => annotations::check_labels(rule),
            "x-enum-labels" => annotations::check_enum_labels(rule, schema),
            "x-separator" => annotations::check_separator(rule, schema),
            "x-own-text" | "x-model-chooses" => _ = rule.boolean(),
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

    fn check_map(self, values: &Node<'a>, schema: &Value) {
        if !values.value.is_object() || schema.get("maxProperties").is_none() {
            values.fault(
                "must be false; or, for a map, the schema of its values, with \"maxProperties\" \
                 beside it",
            );
        } else if schema.get("properties").is_some() {
            values.fault("must be false beside \"properties\"; a map declares none");
        } else {
            self.below(None).check(values);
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
        let has_branches = super::alternatives(value).next().is_some();
        match type_of(value) {
            Some("string") => demand("maxLength", "200, or the longest that the value can be"),
            Some("array") => {
                demand("maxItems", "50, or the most that there can be");
                demand("items", "the schema of one item");
            }
            Some("object") => demand("additionalProperties", "false"),
            None if self.dialect == Dialect::Output && is_free_form(value) => {
                for keyword in ["properties", "additionalProperties", "items"] {
                    if let Some(rule) = schema.optional(keyword) {
                        rule.fault("needs a \"type\" beside it");
                    }
                }
            }
            None if self.depth == 1 => demand("type", "\"object\""),
            None if !has_branches => demand("type", "\"string\", or another"),
            _ => {}
        }
    }
}
