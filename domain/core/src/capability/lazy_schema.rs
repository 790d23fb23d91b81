//! A schema that stays text until it is used.
//!
//! Parsed JSON takes ten to forty times the memory of its text, and most capabilities of a large
//! catalogue are seldom offered.

use std::borrow::Cow;
use std::ops::Deref;
use std::sync::OnceLock;

use serde::{Deserialize, Deserializer};
use serde_json::Value;
use serde_json::value::RawValue;

#[derive(Debug)]
pub struct LazySchema {
    text: Box<RawValue>,
    parsed: OnceLock<Value>,
}

impl LazySchema {
    pub(super) fn of(schema: &Value) -> serde_json::Result<Self> {
        Ok(Self {
            text: serde_json::value::to_raw_value(schema)?,
            parsed: OnceLock::new(),
        })
    }

    /// The schema, without keeping it parsed. Use it for a pass over a whole catalogue.
    pub fn peek(&self) -> Cow<'_, Value> {
        let parsed = self.parsed.get();
        parsed.map_or_else(|| Cow::Owned(self.parse()), Cow::Borrowed)
    }

    pub(super) fn is_parsed(&self) -> bool {
        self.parsed.get().is_some()
    }

    /// Manifests are too shallow for this to fail. If it did, `false` would refuse every value.
    fn parse(&self) -> Value {
        serde_json::from_str(self.text.get()).unwrap_or(Value::Bool(false))
    }
}

impl Deref for LazySchema {
    type Target = Value;

    fn deref(&self) -> &Value {
        self.parsed.get_or_init(|| self.parse())
    }
}

impl PartialEq for LazySchema {
    fn eq(&self, other: &Self) -> bool {
        self.text.get() == other.text.get() || self.peek() == other.peek()
    }
}

impl<'de> Deserialize<'de> for LazySchema {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Ok(Self {
            text: Deserialize::deserialize(deserializer)?,
            parsed: OnceLock::new(),
        })
    }
}
