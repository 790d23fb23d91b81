//! The fields that a model reads from an image.

use forgium_core::capability::Capability;
use forgium_receipts::declared_only;
use forgium_text::Language;
use serde_json::{Map, Value};

use crate::provenance::{self, Known};
use crate::{Conversation, Turn, arguments};

/// Of the fields that a model gives for an image, those that the `extraction_schema` declares and
/// accepts. If the model was shown the image's `text`, a value must also occur there.
pub fn fields_read(
    turn: &Turn,
    capability: &Capability,
    given: Map<String, Value>,
    text: Option<&str>,
) -> Map<String, Value> {
    let Some(image) = &capability.definition.image_interpretation else {
        return Map::new();
    };
    let mut read = declared_only(&image.extraction_schema, &given.into());
    let Some(text) = text else {
        return read;
    };
    let document_alone = Turn {
        message: text,
        conversation: &Conversation::default(),
        // The document need not write dates as the user does, and this locale reads both orders.
        locale: Language::En.into(),
        ..*turn
    };
    let nothing_read = Map::new();
    let known = Known::new(document_alone, capability, &nothing_read, &[]);
    for invented in provenance::refused(&known, &read) {
        arguments::remove(&mut read, &invented.path);
    }
    read
}
