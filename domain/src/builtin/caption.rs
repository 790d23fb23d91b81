//! The text that comes with an image, read as values for the capability that takes the image.

use serde_json::{Map, Value};

use super::reading::Reading;
use super::sentence::Sentence;
use crate::capability::Capability;
use crate::turn::Turn;

/// Only certain values, since they override what the image shows. One vague clause does not spoil
/// the others.
pub fn typed_arguments(turn: &Turn, capability: &Capability) -> Map<String, Value> {
    let Some(position) = turn.catalog.position(capability.name()) else {
        return Map::new();
    };
    let certain = |text| {
        let reading = Reading::of(
            &Sentence::new(text),
            turn.catalog.phrasebook(position),
            turn.now,
        );
        reading.certain.then_some(reading.arguments)
    };
    let clauses = turn
        .message
        .split([';', '\n'])
        .flat_map(|part| part.split(", "));
    certain(turn.message).unwrap_or_else(|| clauses.filter_map(certain).flatten().collect())
}
