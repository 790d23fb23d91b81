//! The text that comes with an image, read as values for the capability that takes the image.

use forgium_conversation::Turn;
use forgium_core::capability::Capability;
use serde_json::{Map, Value};

use super::field::{Field, Takes};
use super::mention::{Mention, Shape};
use super::sentence::Sentence;
use crate::CatalogIndex;

const COPULAS: [&str; 6] = ["es", "era", "son", "is", "was", "are"];

/// Only values that the user gives under a field's name, since they override what the image shows.
pub fn typed_arguments(
    turn: &Turn,
    index: &CatalogIndex,
    capability: &Capability,
) -> Map<String, Value> {
    let mut arguments = Map::new();
    let Some(book) = index.phrasebook_of(capability.name()) else {
        return arguments;
    };
    let sentence = Sentence::new(turn.message);
    for mention in book.mentions(&sentence) {
        let named = book
            .fields
            .iter()
            .filter(|field| is_given_as(field, &mention));
        let mut values =
            named.filter_map(|field| Some((field, field.value(&mention, turn.reader())?.0)));
        if let (Some((field, value)), None) = (values.next(), values.next()) {
            field.set(&mut arguments, value);
        }
    }
    arguments
}

/// "El proveedor es Acme" gives a value, but "la factura de Acme" gives no invoice number.
fn is_given_as(field: &Field, mention: &Mention) -> bool {
    let names_field = |word| field.label.contains(word);
    if !mention.lead().is_some_and(names_field) {
        return false;
    }
    let before = mention.sentence.tokens[..mention.range.start].last();
    let after_copula = before.is_some_and(|token| COPULAS.contains(&token.folded.as_str()));
    let is_stated = after_copula || !mention.tokens()[0].attached;
    match mention.shape() {
        _ if field.takes != Takes::Text => true,
        Shape::Phrase => false,
        Shape::Name | Shape::Date => is_stated,
        _ => is_stated || mention.previous() == mention.lead(),
    }
}
