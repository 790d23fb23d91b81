//! A call that the engine has in mind, and whether it is sure enough to make it.

use forgium_conversation::{Choice, Turn};
use forgium_core::capability::Capability;
use serde_json::{Map, Value};

use super::speech;

pub struct Proposal<'a> {
    pub capability: &'a Capability,
    pub arguments: Map<String, Value>,
    pub is_certain: bool,
}

impl Proposal<'_> {
    pub fn into_choice(self, turn: &Turn) -> Choice {
        decide(turn, vec![self])
    }
}

/// Makes the call if there is only one and it is certain. Otherwise the user picks.
pub fn decide(turn: &Turn, proposals: Vec<Proposal>) -> Choice {
    match <[_; 1]>::try_from(proposals) {
        Ok([only]) if only.is_certain => fill(only.capability.name(), only.arguments),
        Ok(only) => Choice::Suggest(speech::suggestions(turn, only)),
        Err(none) if none.is_empty() => Choice::Gap,
        Err(several) => Choice::Suggest(speech::suggestions(turn, several)),
    }
}

pub fn fill(name: &str, arguments: Map<String, Value>) -> Choice {
    let name = name.to_owned();
    Choice::Form { name, arguments }
}
