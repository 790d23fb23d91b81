//! Operations that a host prepares and its user confirms.
//!
//! Forgium hands the host's object to the caller once, and keeps only enough to correlate the
//! host's report. It never executes or authorises the operation.

mod canonical;
mod lifecycle;
mod parse;

use serde_json::Value;

pub use canonical::{canonical_output_schema, check_output_schema};
pub use lifecycle::{NotReportable, Report, State};
pub use parse::parse;

pub use crate::event::{InteractionKind as Kind, TerminalStatus};

use crate::time::Timestamp;

/// It has neither `Debug` nor `Serialize`, so that it cannot end up in a log or an event.
pub struct Interaction {
    pub kind: Kind,
    pub operation: String,
    pub expires_at: Timestamp,
    /// The host's `confirmation` or `selection`, with its opaque references and preview.
    pub host_object: Value,
}

/// `^[a-z][a-z0-9_]{1,63}$`
pub fn is_machine_name(name: &str) -> bool {
    let is_allowed = |byte: u8| byte.is_ascii_lowercase() || byte.is_ascii_digit() || byte == b'_';
    let starts_well = name.starts_with(|first: char| first.is_ascii_lowercase());
    starts_well && (2..=64).contains(&name.len()) && name.bytes().all(is_allowed)
}
