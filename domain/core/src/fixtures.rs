//! What the unit tests build their cases from.

use std::sync::Arc;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use uuid::Uuid;

use crate::capability::{
    Arguments, CallResult, Capability, Definition, Failure, Reply, Strictness,
};
use crate::time::Timestamp;

pub fn now() -> Timestamp {
    "2026-09-01T12:00:00Z".parse().unwrap()
}

/// A closed object schema.
pub fn object(properties: Value, required: &[&str]) -> Value {
    let mut schema = json!({"type": "object", "additionalProperties": false});
    schema["properties"] = properties;
    if !required.is_empty() {
        schema["required"] = json!(required);
    }
    schema
}

/// A valid person lookup, with the top-level fields of `changes` replaced.
pub fn document(changes: Value) -> Value {
    let text = json!({"type": "string", "maxLength": 200});
    let mut document = json!({
        "name": "lookup_person",
        "description": "Looks up a person's contact details.",
        "when_to_use": "Use when the user asks for a person's email.",
        "method": "POST",
        "url": "https://api.acme.com/v1/people/lookup",
        "auth": {"type": "bearer", "credential_ref": "cred_people"},
        "input_schema": object(json!({"name": text, "dni": text}), &["name"]),
        "output_schema": object(json!({"name": text, "email": text}), &["name"]),
        "side_effect": "read",
        "requires_approval": false,
        "timeout_ms": 5000,
        "retry_count": 1,
    });
    let Value::Object(changes) = changes else {
        panic!("changes are an object");
    };
    document.as_object_mut().unwrap().extend(changes);
    document
}

pub fn definition(changes: Value) -> Arc<Definition> {
    Arc::new(Definition::from_json(&document(changes)).unwrap())
}

/// Its id follows from its name.
pub fn capability(changes: Value) -> Capability {
    let definition = definition(changes);
    let id = Uuid::from_slice(&Sha256::digest(&definition.name)[..16]).unwrap();
    Capability::new(id.into(), "people".into(), definition, now())
}

pub fn seeded() -> ProptestConfig {
    ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    }
}

/// Small documents whose keys are `a` to `d`, so that they often meet a test's schema.
pub fn any_json() -> impl Strategy<Value = Value> {
    let scalar = prop_oneof![
        Just(Value::Null),
        any::<bool>().prop_map(Value::from),
        any::<i64>().prop_map(Value::from),
        "[añ \\x00\\n]{0,4}".prop_map(Value::from),
    ];
    scalar.prop_recursive(4, 32, 4, |inner| {
        prop_oneof![
            1 => prop::collection::vec(inner.clone(), 0..4).prop_map(Value::from),
            3 => prop::collection::vec(("[a-d]", inner), 0..4).prop_map(Value::from_iter),
        ]
    })
}

/// Reads a reply that has no headers, as a contract test would.
pub fn read_body(capability: &Capability, body: &[u8]) -> Result<CallResult, Failure> {
    let reply = Reply {
        arguments: &Arguments::default(),
        headers: &http::HeaderMap::new(),
        body,
        secrets: &[],
    };
    capability.read_reply(&reply, Strictness::Strict, now())
}
