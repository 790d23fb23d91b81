//! What a model is asked, in no provider's format.

use std::borrow::Cow;
use std::sync::Arc;

use serde_json::Value;
use serde_json::value::{RawValue, to_raw_value};

use crate::aliases::Aliases;

/// The tool with which a model says that no other tool fits.
pub const REPORT_GAP: &str = "forgium_report_gap";

/// A prompt holds users' words, so it has no `Debug`.
pub struct Prompt<'a> {
    pub system: String,
    pub messages: Vec<Message<'a>>,
    pub tools: Vec<Arc<Tool>>,
}

pub struct Message<'a> {
    pub role: Role,
    pub text: Cow<'a, str>,
    /// A JPEG that goes with the text.
    pub image: Option<&'a [u8]>,
}

#[derive(Clone, Copy)]
pub enum Role {
    User,
    Assistant,
}

pub struct Tool {
    pub(crate) name: String,
    pub(crate) description: String,
    /// A JSON Schema, written once because a tool is sent with many prompts.
    pub(crate) parameters: Box<RawValue>,
    pub(crate) aliases: Aliases,
}

impl<'a> Prompt<'a> {
    pub fn new(system: impl Into<String>) -> Self {
        Self {
            system: system.into(),
            messages: Vec::new(),
            tools: Vec::new(),
        }
    }

    pub fn push(&mut self, role: Role, text: impl Into<Cow<'a, str>>) {
        let (text, image) = (text.into(), None);
        self.messages.push(Message { role, text, image });
    }

    pub(crate) fn has_history(&self) -> bool {
        let mut roles = self.messages.iter().map(|message| message.role);
        roles.any(|role| matches!(role, Role::Assistant))
    }
}

impl Tool {
    pub fn new(name: &str, description: &str, parameters: &Value) -> Arc<Self> {
        let mut parameters = parameters.clone();
        let aliases = Aliases::introduce(&mut parameters);
        Arc::new(Self {
            name: name.to_owned(),
            description: description.to_owned(),
            parameters: to_raw_value(&parameters).expect("a schema is plain data"),
            aliases,
        })
    }
}
