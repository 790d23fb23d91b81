//! A compiled schema, whose faults say what was wrong and where, and never quote a value.

use jsonschema::error::ValidationErrorKind as Kind;
use jsonschema::{Draft, PatternOptions, ValidationError};
use serde_json::{Value, json};

use super::is_free_form;
use crate::document::{Fault, any_scalar, is_unwieldy_number, member_pointer};

const MAX_REPORTED_FAULTS: usize = 50;
/// The memory that all the patterns of one schema may compile to.
const MAX_COMPILED_PATTERN_BYTES: usize = 4 << 20;
/// The limit for a schema that stays compiled is lower, because an account may have 1,000 of them.
const MAX_KEPT_PATTERN_BYTES: usize = 128 << 10;
/// The library gathers every fault before it gives one, and each may copy part of the schema. So
/// all are asked for only while the number of values times the schema's bytes stays under this.
const MAX_LISTING_COST: usize = 1 << 20;

#[derive(Debug)]
pub struct Validator {
    compiled: jsonschema::Validator,
    schema_bytes: usize,
    has_alternatives: bool,
}

#[derive(Debug, thiserror::Error)]
#[error("the schema cannot be compiled")]
pub struct Uncompilable;

impl Validator {
    /// `format` is enforced, so that a host gets the dates and addresses that it asked for.
    pub fn for_input(schema: &Value) -> Result<Self, Uncompilable> {
        Self::compile(schema, true, MAX_COMPILED_PATTERN_BYTES)
    }

    /// Fails too if its patterns compile to too much to keep.
    pub(crate) fn for_input_to_keep(schema: &Value) -> Result<Self, Uncompilable> {
        Self::compile(schema, true, MAX_KEPT_PATTERN_BYTES)
    }

    /// `format` only describes: a host's time without an offset is still worth showing.
    pub fn for_output(schema: &Value) -> Result<Self, Uncompilable> {
        Self::compile(schema, false, MAX_COMPILED_PATTERN_BYTES)
    }

    /// Whether `pattern` compiles within its share of memory, as one of `among` in a schema.
    pub fn runs_pattern(pattern: &Value, among: usize) -> bool {
        let share = MAX_COMPILED_PATTERN_BYTES / among.max(1);
        Self::compile(&json!({"pattern": pattern}), true, share).is_ok()
    }

    fn compile(
        schema: &Value,
        enforce_formats: bool,
        pattern_bytes: usize,
    ) -> Result<Self, Uncompilable> {
        let mut schema = schema.clone();
        standardise(&mut schema, &mut 0);
        let written = schema.to_string();
        let share = pattern_bytes / count_patterns(&written).max(1);
        // Matching fills a cache for each pattern, of up to 2 MiB by default.
        let patterns = PatternOptions::regex()
            .size_limit(share)
            .dfa_size_limit(share);
        let compiled = jsonschema::options()
            .offline()
            .with_draft(Draft::Draft202012)
            .should_validate_formats(enforce_formats)
            .with_pattern_options(patterns)
            .build(&schema)
            .map_err(|_| Uncompilable)?;
        Ok(Self {
            compiled,
            schema_bytes: written.len(),
            has_alternatives: written.contains(r#""oneOf":["#) || written.contains(r#""anyOf":["#),
        })
    }

    pub fn is_valid(&self, value: &Value) -> bool {
        !any_scalar(value, &mut is_unwieldy_number) && self.compiled.is_valid(value)
    }

    pub fn validate(&self, value: &Value) -> Result<(), Vec<Fault>> {
        if any_scalar(value, &mut is_unwieldy_number) {
            return Err(vec![Fault::new("", "holds a number too large to check")]);
        }
        if self.compiled.is_valid(value) {
            return Ok(());
        }
        if count_values(value).saturating_mul(self.schema_bytes) <= MAX_LISTING_COST {
            let faults = self
                .compiled
                .iter_errors(value)
                .flat_map(|error| describe(&error));
            return Err(faults.take(MAX_REPORTED_FAULTS).collect());
        }
        // Even the first fault of an alternative holds all those of its branches.
        if self.has_alternatives {
            return Err(vec![Fault::new("", "does not fit the schema")]);
        }
        self.compiled
            .validate(value)
            .map_err(|first| describe(&first))
    }
}

/// Counts the patterns of a schema that is written as compact JSON. A look-alike in a `default` can
/// only make the count too high.
pub fn count_patterns(written: &str) -> usize {
    written.matches(r#""pattern":""#).count()
}

fn count_values(value: &Value) -> usize {
    1 + match value {
        Value::Array(items) => items.iter().map(count_values).sum::<usize>(),
        Value::Object(members) => members.values().map(count_values).sum::<usize>(),
        _ => 0,
    }
}

/// Rewrites a schema so that the library reads it as Forgium means it.
fn standardise(schema: &mut Value, anchors: &mut usize) {
    let shapes_its_own = |keyword| schema.get(keyword).is_some();
    if is_free_form(schema) && !["items", "properties"].into_iter().any(shapes_its_own) {
        // Its bounds hold for everything inside it too.
        *anchors += 1;
        schema["$anchor"] = format!("free{anchors}").into();
        schema["items"] = json!({"$ref": format!("#free{anchors}")});
        schema["additionalProperties"] = schema["items"].clone();
    }
    let Some(keywords) = schema.as_object_mut() else {
        return;
    };
    // This would switch the library to another draft's rules.
    keywords.shift_remove("$schema");
    let mut inner = |schema: &mut Value| standardise(schema, anchors);
    for (keyword, rule) in keywords {
        match (keyword.as_str(), rule) {
            ("items" | "not" | "additionalProperties", rule) => inner(rule),
            ("properties", Value::Object(members)) => members.values_mut().for_each(&mut inner),
            ("oneOf" | "anyOf", Value::Array(branches)) => branches.iter_mut().for_each(&mut inner),
            _ => {}
        }
    }
}

fn describe(error: &ValidationError<'_>) -> Vec<Fault> {
    let pointer = error.instance_path().as_str();
    let at_member = |name: &str, message| Fault::new(member_pointer(pointer, name), message);
    let message = match error.kind() {
        Kind::Required { property } => {
            return vec![at_member(
                property.as_str().unwrap_or_default(),
                "is required",
            )];
        }
        Kind::AdditionalProperties { unexpected } => {
            let undeclared = |name: &String| at_member(name, "is not declared in the schema");
            return unexpected
                .iter()
                .take(MAX_REPORTED_FAULTS)
                .map(undeclared)
                .collect();
        }
        Kind::OneOfNotValid { .. } | Kind::AnyOf { .. } => "fits none of the alternatives".into(),
        Kind::OneOfMultipleValid { .. } => {
            "fits more than one of the \"oneOf\" alternatives".into()
        }
        Kind::Not { .. } => "has a form that \"not\" rules out".into(),
        Kind::FalseSchema => "is not declared in the schema".into(),
        _ => error.masked_with("").to_string().trim().to_owned(),
    };
    vec![Fault::new(pointer, message)]
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixtures::object;

    #[test]
    fn faults_give_the_place_and_never_the_value() {
        let properties = json!({
            "name": {"type": "string", "maxLength": 3},
            "age": {"type": "integer"},
            "id": {"type": "integer"},
        });
        let validator = Validator::for_input(&object(properties, &["id"])).unwrap();
        let faults = validator.validate(&json!({"name": "MARKER", "age": "MARKER", "x": "MARKER"}));
        let mut faults: Vec<_> = faults.unwrap_err().iter().map(Fault::to_string).collect();
        faults.sort();
        assert_eq!(
            faults,
            [
                "/age is not of type \"integer\"",
                "/id is required",
                "/name is longer than 3 characters",
                "/x is not declared in the schema",
            ]
        );
    }

    #[test]
    fn a_large_value_gets_only_its_first_fault() {
        let list = json!({"items": {"enum": Vec::from_iter(1..1_000)}});
        let pointers = |schema: &Value, length: usize| {
            let faults = Validator::for_input(schema)
                .unwrap()
                .validate(&json!(vec![0; length]));
            Vec::from_iter(faults.unwrap_err().into_iter().map(|fault| fault.pointer))
        };
        assert_eq!(pointers(&list, 2), ["/0", "/1"]);
        assert_eq!(pointers(&list, 100_000), ["/0"]);
        assert_eq!(pointers(&json!({"anyOf": [list]}), 100_000), [""]);
    }

    #[test]
    fn formats_bind_inputs_only_whatever_the_dialect_says() {
        let schema =
            json!({"$schema": "http://json-schema.org/draft-07/schema#", "format": "date"});
        assert!(
            !Validator::for_input(&schema)
                .unwrap()
                .is_valid(&json!("tomorrow"))
        );
        assert!(
            Validator::for_output(&schema)
                .unwrap()
                .is_valid(&json!("tomorrow"))
        );
    }

    #[test]
    fn large_numbers_are_compared_exactly_and_absurd_ones_refused() {
        let json = |text: &str| serde_json::from_str::<Value>(text).unwrap();
        let validator = Validator::for_input(&json(r#"{"maximum": 8123456789012345679}"#)).unwrap();
        assert!(validator.is_valid(&json("8123456789012345679")));
        assert!(!validator.is_valid(&json("8123456789012345680")));
        assert!(!validator.is_valid(&json("1e-999999999")));
    }
}
