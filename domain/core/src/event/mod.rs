//! Everything that the log can hold.
//!
//! Invariant: no event has message text, arguments, results, opaque references, previews, secrets,
//! or a raw `user_id` or `conversation_id`. Events are published as they are stored, and a stored
//! event must decode for ever, so a new field needs a default.
//!
//! Invariant: this is the bottom layer of the crate. It defines every struct that an event holds, and
//! none of them is an HTTP body, so a change to the API cannot change the stored bytes.

mod activity;
mod codes;
mod cursor;
mod envelope;
mod permanent;
mod trace;

pub use activity::*;
pub use codes::*;
pub use cursor::{Cursor, MalformedCursor};
pub use envelope::{Actor, Envelope, Position, Version};
pub use permanent::*;
pub use trace::*;

#[derive(Debug, thiserror::Error)]
pub enum Undecodable {
    #[error("the event type {0} is unknown to this version")]
    UnknownType(String),
    #[error("the event's data is malformed: {0}")]
    Malformed(#[from] serde_json::Error),
}

macro_rules! events {
    ($($name:ident = $type:literal),+ $(,)?) => {
        #[derive(Clone, Debug, PartialEq)]
        pub enum Event {
            $($name($name)),+
        }

        impl Event {
            pub const TYPES: &[&str] = &[$($name::TYPE),+];

            pub fn type_name(&self) -> &'static str {
                match self {
                    $(Self::$name(_) => $name::TYPE),+
                }
            }

            pub fn data(&self) -> String {
                let encoded = match self {
                    $(Self::$name(data) => serde_json::to_string(data)),+
                };
                encoded.expect("events are plain data")
            }

            pub fn decode(type_name: &str, data: &str) -> Result<Self, Undecodable> {
                match type_name {
                    $($name::TYPE => Ok(Self::$name(serde_json::from_str(data)?)),)+
                    unknown => Err(Undecodable::UnknownType(unknown.to_owned())),
                }
            }
        }

        $(
            impl $name {
                pub const TYPE: &str = concat!("forgium.", $type);
            }

            impl From<$name> for Event {
                fn from(data: $name) -> Self {
                    Self::$name(data)
                }
            }
        )+
    };
}

events! {
    AccountCreated = "account.created",
    SettingsChanged = "settings.changed",
    KeyCreated = "key.created",
    KeyRevoked = "key.revoked",
    CredentialStored = "credential.stored",
    CredentialDeleted = "credential.deleted",
    CapabilityPublished = "capability.published",
    CapabilityRevised = "capability.revised",
    CapabilityDisabled = "capability.disabled",
    CapabilityEnabled = "capability.enabled",
    CapabilityDeleted = "capability.deleted",
    SubjectErased = "subject.erased",
    RetentionSwept = "retention.swept",
    CapabilityTested = "capability.tested",
    RunCompleted = "run.completed",
    InteractionOpened = "interaction.opened",
    InteractionReported = "interaction.reported",
    InteractionExpired = "interaction.expired",
    FeedbackGiven = "feedback.given",
    HandoffRequested = "handoff.requested",
    TranscriptRead = "transcript.read",
    TopicDismissed = "topic.dismissed",
    TopicRestored = "topic.restored",
}

#[cfg(test)]
mod tests;
