//! What is remembered between the turns of one user in one conversation.
//!
//! These types hold users' words. They are stored outside the log, so that they can be erased, and
//! have `Debug` in tests only. A stored [`Memory`] must keep decoding, so every field has a default.

use forgium_core::capability::{Capability, NextPage};
use serde::{Deserialize, Serialize, Serializer};
use serde_json::{Map, Value};

use super::Reference;

pub const MAX_REMEMBERED_TURNS: usize = 6;
pub(crate) const MAX_STORED_REPLY_BYTES: usize = 4096;

/// The latest exchanges, oldest first.
#[derive(Clone, Default)]
pub struct Conversation(pub Vec<Exchange>);

#[derive(Clone)]
pub struct Exchange {
    pub message: String,
    pub memory: Memory,
}

/// What a turn leaves for the next ones.
#[derive(Clone, Default, Serialize, Deserialize)]
#[cfg_attr(test, derive(Debug, PartialEq))]
#[serde(default)]
pub struct Memory {
    /// Only its beginning is stored.
    #[serde(serialize_with = "beginning")]
    pub reply: String,
    /// The reply was made from a validated result, or checked against one.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub is_grounded: bool,
    /// The reply and the references hold values that no model may see.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub is_hidden: bool,
    /// The reply is a fixed text that says that there is no answer.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub is_notice: bool,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub references: Vec<Reference>,
    /// The capability that was selected.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub capability: Option<String>,
    /// The arguments that were sent, against which a follow-up's are compared.
    #[serde(skip_serializing_if = "Map::is_empty")]
    pub arguments: Map<String, Value>,
    /// What to add to those arguments for the rest of the result's list.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub next_page: Option<NextPage>,
    /// The result was the last of several pages.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub ends_list: bool,
    /// The turn was only talk, such as thanks, so the conversation is still about what came before.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub is_aside: bool,
    /// The call that a clarification left incomplete.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pending: Option<Pending>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub suggestions: Vec<Suggestion>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[cfg_attr(test, derive(Debug, PartialEq))]
#[serde(default)]
pub struct Pending {
    /// The arguments that passed every check.
    pub arguments: Map<String, Value>,
    /// The top-level fields that the user was asked for.
    pub asked: Vec<String>,
}

/// A call that the built-in engine would make if the user sends `text` back.
#[derive(Clone, Default, Serialize, Deserialize)]
#[cfg_attr(test, derive(Debug, PartialEq))]
#[serde(default)]
pub struct Suggestion {
    pub text: String,
    pub capability: String,
    pub arguments: Map<String, Value>,
}

/// Cuts between words, because half an identifier would be evidence for a wrong one.
fn beginning<S: Serializer>(reply: &str, serializer: S) -> Result<S::Ok, S::Error> {
    if reply.len() <= MAX_STORED_REPLY_BYTES {
        return serializer.serialize_str(reply);
    }
    let head = &reply[..reply.floor_char_boundary(MAX_STORED_REPLY_BYTES)];
    let whole_words = head.trim_end_matches(|character: char| !character.is_whitespace());
    serializer.collect_str(&format_args!("{whole_words}…"))
}

impl Conversation {
    pub fn last(&self) -> Option<&Memory> {
        self.0.last().map(|exchange| &exchange.memory)
    }

    pub fn has_an_answer(&self) -> bool {
        self.0.iter().any(|exchange| exchange.memory.is_grounded)
    }

    /// The capability and the call that the previous turn asked about.
    pub fn pending(&self) -> Option<(&str, &Pending)> {
        let last = self.last()?;
        last.capability.as_deref().zip(last.pending.as_ref())
    }

    /// The arguments that the previous turn had gathered for this capability.
    pub fn gathered(&self, capability: &Capability) -> Option<&Map<String, Value>> {
        let (name, pending) = self.pending()?;
        (name == capability.name()).then_some(&pending.arguments)
    }

    /// The names of the capabilities that were selected, newest first.
    pub fn capabilities_used(&self) -> impl Iterator<Item = &str> {
        self.0
            .iter()
            .rev()
            .filter_map(|exchange| exchange.memory.capability.as_deref())
    }
}
