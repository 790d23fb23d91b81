//! One line of an evaluation suite: a message, and what should become of it.

use std::collections::BTreeMap;

use forgium_conversation::MAX_MESSAGE_CHARACTERS;
use forgium_core::document::{Node, is_same_value};
use forgium_core::manifest::MAX_LABEL_CHARACTERS;
use forgium_text::{fold, words};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use utoipa::ToSchema;

pub const MAX_CASES: usize = 5_000;
pub const MAX_SUITE_BYTES: usize = 4 << 20;

#[derive(Serialize, ToSchema)]
pub struct Case {
    /// A label by which to pick part of a suite.
    #[schema(min_length = 1, max_length = 128)]
    pub catalog: Option<String>,
    #[schema(min_length = 1, max_length = 16_000)]
    pub message: String,
    pub expect: Expectation,
}

#[derive(Serialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Expectation {
    pub outcome: Expected,
    /// Required, except for a gap.
    pub capability: Option<String>,
    /// The acceptable values of each field, where `null` lets it be left out. A field that is not
    /// listed must be absent. Without this object, any arguments will do.
    pub arguments: Option<BTreeMap<String, Vec<Value>>>,
}

#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    Serialize,
    Deserialize,
    strum::Display,
    strum::EnumString,
    strum::VariantNames,
    ToSchema,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Expected {
    Call,
    Clarify,
    Gap,
}

impl Case {
    pub fn read(node: Node<'_>) -> Option<Self> {
        let fields = node.open_object(&["catalog", "message", "expect"])?;
        let text = |node: Node<'_>, limit| node.text(limit).map(str::to_owned);
        let catalog = fields.optional("catalog");
        let catalog = catalog.and_then(|it| text(it, MAX_LABEL_CHARACTERS));
        let message = fields.required("message");
        let message = message.and_then(|it| text(it, MAX_MESSAGE_CHARACTERS));
        let expect = Expectation::read(&fields.required("expect")?);
        Some(Self {
            catalog,
            message: message?,
            expect: expect?,
        })
    }
}

impl Expectation {
    fn read(node: &Node<'_>) -> Option<Self> {
        let fields = node.closed_object(&["outcome", "capability", "arguments"])?;
        let outcome = fields.required("outcome").and_then(|it| it.choice());
        let capability = match outcome {
            Some(Expected::Call | Expected::Clarify) => fields.required("capability"),
            Some(Expected::Gap) | None => fields.optional("capability"),
        };
        let capability = capability.and_then(|it| it.text(MAX_LABEL_CHARACTERS));
        let arguments = fields.optional("arguments");
        let arguments = arguments.and_then(|it| read_acceptable(&it));
        Some(Self {
            outcome: outcome?,
            capability: capability
                .filter(|_| outcome != Some(Expected::Gap))
                .map(str::to_owned),
            arguments,
        })
    }

    pub(super) fn accepts(&self, arguments: &Value) -> bool {
        let Some(acceptable) = &self.arguments else {
            return true;
        };
        let mut given = arguments.as_object().into_iter().flatten();
        let is_met = |(name, values): (&String, &Vec<Value>)| {
            values.iter().any(|value| is_same(value, &arguments[name]))
        };
        given.all(|(name, _)| acceptable.contains_key(name)) && acceptable.iter().all(is_met)
    }
}

fn read_acceptable(node: &Node<'_>) -> Option<BTreeMap<String, Vec<Value>>> {
    let field = |(name, node): (&str, Node<'_>)| {
        let values = node.value.as_array().filter(|values| !values.is_empty());
        let values = node.or_fault(values, "must be an array of the acceptable values")?;
        Some((name.to_owned(), values.clone()))
    };
    Some(node.object()?.members().filter_map(field).collect())
}

/// Compares values whatever the case, accents and punctuation of strings and the form of numbers.
fn is_same(a: &Value, b: &Value) -> bool {
    let letters = |text: &str| words(&fold(text)).collect::<String>();
    match (a, b) {
        (Value::String(a), Value::String(b)) => letters(a) == letters(b),
        (Value::Array(a), Value::Array(b)) => {
            a.len() == b.len() && a.iter().zip(b).all(|(a, b)| is_same(a, b))
        }
        (Value::Object(ours), Value::Object(theirs)) => {
            let mut names = ours.keys().chain(theirs.keys());
            names.all(|name| is_same(&a[name], &b[name]))
        }
        _ => is_same_value(a, b),
    }
}
