//! JSON documents that people send: parsing them, and reading them so that every fault is reported
//! at once, each at its JSON pointer.

mod parse;
mod reader;

use std::fmt;

use forgium_text::numbers;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use utoipa::ToSchema;

pub use parse::{SyntaxError, parse};
pub use reader::nearest;
pub use reader::{Fields, Node, read};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Fault {
    pub pointer: String,
    pub message: String,
}

impl Fault {
    pub fn new(pointer: impl Into<String>, message: impl Into<String>) -> Self {
        Self {
            pointer: pointer.into(),
            message: message.into(),
        }
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.pointer.as_str() {
            "" => write!(f, "the document {}", self.message),
            pointer => write!(f, "{pointer} {}", self.message),
        }
    }
}

/// Why a document was refused.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Invalid {
    pub faults: Vec<Fault>,
    /// One of the faults is a size limit.
    pub too_large: bool,
}

/// The pointer to a member of what `parent` points to.
pub fn member_pointer(parent: &str, name: &str) -> String {
    format!("{parent}/{}", name.replace('~', "~0").replace('/', "~1"))
}

/// The member names and indexes that a pointer goes through.
pub fn pointer_steps(pointer: &str) -> impl Iterator<Item = String> {
    let unescape = |step: &str| step.replace("~1", "/").replace("~0", "~");
    pointer.split('/').skip(1).map(unescape)
}

/// A string without its quotes, and anything else as JSON.
pub fn plain(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        other => other.to_string(),
    }
}

/// [`plain`], for a string, a number or a boolean only.
pub fn scalar_text(value: &Value) -> Option<String> {
    let is_scalar = value.is_string() || value.is_number() || value.is_boolean();
    is_scalar.then(|| plain(value))
}

/// Whether any string, number or boolean in `value`, at any depth, passes `test`.
pub fn any_scalar(value: &Value, test: &mut impl FnMut(&Value) -> bool) -> bool {
    match value {
        Value::Null => false,
        Value::Array(items) => items.iter().any(|item| any_scalar(item, test)),
        Value::Object(members) => members.values().any(|member| any_scalar(member, test)),
        scalar => test(scalar),
    }
}

/// The value of a number with no fraction. As in JSON Schema, `5.0` and `5e0` are both 5.
pub fn whole_number(value: &Value) -> Option<u64> {
    numbers::canonical(value.as_number()?.as_str()).parse().ok()
}

/// Equality, except that `1.0` is `1`.
pub fn is_same_value(a: &Value, b: &Value) -> bool {
    match (a, b) {
        (Value::Number(a), Value::Number(b)) => {
            numbers::canonical(a.as_str()) == numbers::canonical(b.as_str())
        }
        _ => a == b,
    }
}

/// Numbers are compared exactly, so `1e999999999` would take minutes and gigabytes to check.
pub fn is_unwieldy_number(value: &Value) -> bool {
    const MAX_CHARACTERS: usize = 100;
    const MAX_EXPONENT: u32 = 400;

    let Some(digits) = value.as_number().map(serde_json::Number::as_str) else {
        return false;
    };
    let exponent = digits.split_once(['e', 'E']).map_or("0", |(_, tail)| tail);
    let is_modest = |exponent: i32| exponent.unsigned_abs() <= MAX_EXPONENT;
    digits.len() > MAX_CHARACTERS || !exponent.parse().is_ok_and(is_modest)
}
