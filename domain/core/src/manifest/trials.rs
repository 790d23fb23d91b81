//! The arguments with which a capability is worth a contract test.

use serde_json::{Map, Value};

use crate::capability::Definition;
use crate::schema::{self, Validator};

/// Each example's arguments, and then none at all, as far as they make a whole call. A required input
/// that they lack is taken from `values`, which all of a manifest's capabilities share.
pub fn trial_arguments(definition: &Definition, values: &[(String, String)]) -> Vec<Value> {
    const MAX_TRIALS: usize = 3;

    let input = &*definition.input_schema;
    let Ok(validator) = Validator::for_input(input) else {
        return Vec::new();
    };
    let completed = |mut arguments: Map<String, Value>| {
        for (name, text) in values
            .iter()
            .filter(|(name, _)| schema::is_required(input, name))
        {
            if let Some(value) = schema::from_text(&input["properties"][name], text) {
                arguments.entry(name).or_insert(value);
            }
        }
        Value::Object(arguments)
    };
    let examples = definition.examples.iter().map(|it| it.arguments.clone());
    let mut trials = Vec::new();
    for arguments in examples.chain([Map::new()]).map(completed) {
        if trials.len() < MAX_TRIALS
            && validator.is_valid(&arguments)
            && !trials.contains(&arguments)
        {
            trials.push(arguments);
        }
    }
    trials
}
