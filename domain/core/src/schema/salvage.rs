//! What can still be learnt from a schema that has faults, so that they hide no others.

use std::collections::HashSet;

use serde_json::{Map, Value, json};

use super::{Dialect, check, required, type_of};
use crate::document::{self, Invalid, pointer_steps};

const TYPES: [&str; 6] = ["string", "integer", "number", "boolean", "array", "object"];

/// An object schema with the same properties. Each faulty one keeps only its type, if it names one,
/// so that nothing unchecked is compiled and no fault is reported twice.
pub fn salvage(schema: &Value, dialect: Dialect) -> Option<Value> {
    let declared = schema["properties"].as_object()?;
    let faults = faults_of(schema, dialect).faults;
    let faulty = HashSet::<String>::from_iter(faults.iter().filter_map(|fault| {
        let mut steps = pointer_steps(&fault.pointer);
        steps.next().filter(|it| it == "properties")?;
        steps.next()
    }));
    let mut sound = declared.clone();
    sound.retain(|name, _| !faulty.contains(name));
    if !faults_of(&object_of(sound.clone()), dialect)
        .faults
        .is_empty()
    {
        sound.clear();
    }
    let kept = |(name, property): (&String, &Value)| {
        let kept = sound.get(name).cloned();
        (name.clone(), kept.unwrap_or_else(|| type_alone(property)))
    };
    let mut salvaged = object_of(declared.iter().map(kept).collect());
    salvaged["required"] = required(schema).collect();
    Some(salvaged)
}

fn faults_of(schema: &Value, dialect: Dialect) -> Invalid {
    let read = document::read(schema, |root| {
        check(&root, dialect);
        Some(())
    });
    read.err().unwrap_or_default()
}

fn object_of(properties: Map<String, Value>) -> Value {
    json!({"type": "object", "additionalProperties": false, "properties": properties})
}

fn type_alone(property: &Value) -> Value {
    let known = type_of(property).filter(|it| TYPES.contains(it));
    known.map_or_else(|| json!({}), |name| json!({"type": name}))
}
