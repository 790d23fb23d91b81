//! An event as it is stored and published.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::{Event, Undecodable};
use crate::id::{AccountId, EventId, KeyId};
use crate::time::Timestamp;

/// A place in the whole log. A restored backup reuses positions, so they never identify an event.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Position(pub i64);

/// A place in one stream, from 1.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Version(pub i64);

impl Version {
    #[must_use]
    pub fn next(self) -> Self {
        Self(self.0 + 1)
    }
}

/// Who caused an event.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Actor {
    Key(KeyId),
    /// Someone at the command line, with the database and the master key.
    Operator,
    /// A scheduled job.
    System,
}

impl fmt::Display for Actor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Key(id) => id.fmt(f),
            Self::Operator => f.write_str("operator"),
            Self::System => f.write_str("system"),
        }
    }
}

/// `data` stays the text that was first written, because the audit chain hashes it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Envelope {
    pub id: EventId,
    pub account_id: AccountId,
    pub actor: String,
    pub at: Timestamp,
    pub type_name: String,
    pub data: String,
}

impl Envelope {
    pub fn new(
        id: EventId,
        account_id: AccountId,
        actor: Actor,
        at: Timestamp,
        event: &Event,
    ) -> Self {
        Self {
            id,
            account_id,
            actor: actor.to_string(),
            at,
            type_name: event.type_name().to_owned(),
            data: event.data(),
        }
    }

    pub fn decode(&self) -> Result<Event, Undecodable> {
        Event::decode(&self.type_name, &self.data)
    }

    /// The CloudEvents 1.0 JSON object. Audit hashes cover these exact bytes, so the attributes and
    /// their order can never change.
    pub fn cloud_event(&self) -> String {
        #[derive(Serialize)]
        struct Attributes<'a> {
            specversion: &'a str,
            id: EventId,
            source: String,
            r#type: &'a str,
            time: Timestamp,
            datacontenttype: &'a str,
            actor: &'a str,
        }

        let attributes = serde_json::to_string(&Attributes {
            specversion: "1.0",
            id: self.id,
            source: format!("/forgium/accounts/{}", self.account_id),
            r#type: &self.type_name,
            time: self.at,
            datacontenttype: "application/json",
            actor: &self.actor,
        });
        let attributes = attributes.expect("attributes are plain data");
        format!(
            r#"{},"data":{}}}"#,
            attributes.trim_end_matches('}'),
            self.data
        )
    }
}
