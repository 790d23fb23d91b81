//! The inputs that an import lets the model choose, because they shape a reply and select nothing.

use forgium_core::schema::{self, leeway};
use forgium_text::{Lexicon, humanise, words};
use serde_json::Value;

static PRESENTATION: Lexicon = Lexicon::new(
    "sort ordering orderby sortby direction dir fields expand include embed select columns orden \
     timeout retries precision",
);
static BESIDE_PRESENTATION: Lexicon = Lexicon::new("by order field key");

/// Adds `x-model-chooses` where the whole name is about paging, ordering, patience or which
/// fields to return.
pub fn grant(name: &str, property: &mut Value) {
    let is_closed = property.get("enum").is_some() || schema::type_of(property) == Some("boolean");
    if !is_closed && (leeway::is_paging_field(name, property) || is_presentation(name)) {
        property["x-model-chooses"] = true.into();
    }
}

/// A bare `order` may be a purchase, so it counts only as part of `order_by`.
fn is_presentation(name: &str) -> bool {
    let name = humanise(name).replace("order by", "orderby");
    words(&name).any(|word| PRESENTATION.has(word))
        && words(&name).all(|word| PRESENTATION.has(word) || BESIDE_PRESENTATION.has(word))
}
