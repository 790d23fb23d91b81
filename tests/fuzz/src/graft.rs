//! A mutation that keeps JSON well formed, since most changes to its bytes end at a syntax error.

use forgium_core::document::member_pointer;
use serde_json::Value;

/// Copies one part of the document into another, or over it.
pub fn graft(json: &[u8], seed: u32) -> Option<String> {
    let mut document: Value = serde_json::from_slice(json).ok()?;
    let mut places = Vec::new();
    collect(&document, String::new(), &mut places);

    let (seed, count) = (seed as usize, places.len());
    let (from, to) = (&places[seed % count], &places[seed / count % count]);
    let adds = (seed / count / count).is_multiple_of(2);
    let part = document.pointer(from)?.clone();
    match document.pointer_mut(to)? {
        Value::Object(members) if adds => {
            drop(members.insert(from.rsplit('/').next()?.into(), part))
        }
        Value::Array(items) if adds => items.push(part),
        replaced => *replaced = part,
    }
    Some(document.to_string())
}

fn collect(value: &Value, pointer: String, places: &mut Vec<String>) {
    for (name, member) in value.as_object().into_iter().flatten() {
        collect(member, member_pointer(&pointer, name), places);
    }
    for (index, item) in value.as_array().into_iter().flatten().enumerate() {
        collect(item, format!("{pointer}/{index}"), places);
    }
    places.push(pointer);
}
