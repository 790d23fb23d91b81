//! The fields that a model reads from an image.

use forgium_receipts::declared_only;
use serde_json::{Map, Value};

use crate::arguments;
use crate::evidence::{self, Evidence, Source};

/// Of the fields that a model gives for an image, those that `schema` declares and accepts. If the
/// model was shown the image's `text`, a value must also occur there.
pub fn fields_read(
    schema: &Value,
    given: Map<String, Value>,
    text: Option<&str>,
) -> Map<String, Value> {
    let mut read = declared_only(schema, &given.into());
    let Some(text) = text else {
        return read;
    };
    let evidence = Evidence::new(vec![Source::new(move |corpus| corpus.add(text))]);
    let untraced = |(name, value): (&String, &Value)| {
        evidence::untraced(&evidence, name, &schema["properties"][name], value)
    };
    let invented: Vec<_> = read.iter().flat_map(untraced).collect();
    for path in invented {
        arguments::remove(&mut read, &path);
    }
    read
}
