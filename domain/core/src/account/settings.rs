//! An account's settings.

use std::collections::BTreeSet;

use forgium_text::{Language, TimeZone};
use serde::Serialize;
use utoipa::ToSchema;

use super::origin::read_origins;
use super::{Action, Limits, Scope};
use crate::document::Node;
use crate::event::{DiagnosticMode, StoredSettings};
use crate::manifest::Label;

const MAX_FEATURE_FLAGS: usize = 200;
const MAX_INSTRUCTIONS_CHARACTERS: usize = 2_000;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Settings {
    pub language: Language,
    pub feature_flags: BTreeSet<String>,
    pub diagnostic_message_mode: DiagnosticMode,
    pub time_zone: TimeZone,
    /// Voice and context for the model.
    pub instructions: String,
    pub wording: Wording,
    pub max_calls: MaxCalls,
    pub limits: Limits,
    /// Whether routes may return stored text and user IDs.
    pub transcripts: bool,
    /// The origins of the pages that may use a session token.
    pub allowed_origins: BTreeSet<String>,
    /// Whether `/mcp` serves the account.
    pub mcp: bool,
    /// Whether a request for a person ends in a handoff.
    pub handoff: bool,
}

/// How many reads one turn may make.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, ToSchema)]
pub struct MaxCalls(u8);

impl MaxCalls {
    /// With more, a run's trace could exceed its eight events.
    const MOST: u8 = 3;
    pub const ONE: Self = Self(1);

    pub fn new(count: u8) -> Self {
        Self(count.clamp(1, Self::MOST))
    }

    pub fn get(self) -> usize {
        self.0.into()
    }

    fn read(node: Node<'_>) -> Option<Self> {
        let count = node.integer(1..=Self::MOST.into())?;
        count.try_into().ok().map(Self)
    }
}

impl Default for MaxCalls {
    fn default() -> Self {
        Self::ONE
    }
}

/// Who puts a result into words.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    Serialize,
    strum::EnumString,
    strum::VariantNames,
    ToSchema,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Wording {
    #[default]
    Model,
    /// Code alone, with no second model call.
    Plain,
}

impl From<StoredSettings> for Settings {
    fn from(stored: StoredSettings) -> Self {
        Self {
            language: stored.language,
            feature_flags: stored.feature_flags,
            diagnostic_message_mode: stored.diagnostic_message_mode,
            time_zone: stored
                .time_zone
                .and_then(|name| name.parse().ok())
                .unwrap_or_default(),
            instructions: stored.instructions,
            limits: stored.limits.into(),
            transcripts: stored.transcripts,
            allowed_origins: stored.allowed_origins,
            mcp: stored.mcp,
            handoff: stored.handoff,
            max_calls: stored.max_calls.map_or(MaxCalls::ONE, MaxCalls::new),
            wording: if stored.plain_wording {
                Wording::Plain
            } else {
                Wording::Model
            },
        }
    }
}

impl From<Settings> for StoredSettings {
    fn from(settings: Settings) -> Self {
        Self {
            language: settings.language,
            feature_flags: settings.feature_flags,
            diagnostic_message_mode: settings.diagnostic_message_mode,
            time_zone: (settings.time_zone != TimeZone::UTC)
                .then(|| settings.time_zone.name().to_owned()),
            instructions: settings.instructions,
            limits: settings.limits.into(),
            transcripts: settings.transcripts,
            allowed_origins: settings.allowed_origins,
            mcp: settings.mcp,
            handoff: settings.handoff,
            max_calls: (settings.max_calls != MaxCalls::ONE).then_some(settings.max_calls.0),
            plain_wording: settings.wording == Wording::Plain,
        }
    }
}

/// A field that is left out is kept.
#[derive(Clone, Debug, Default, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(as = NewSettings)]
pub struct SettingsChange {
    pub language: Option<Language>,
    #[schema(max_items = 200)]
    pub feature_flags: Option<Vec<Label>>,
    /// An IANA name. A message's `data.time_zone` wins over it.
    #[schema(value_type = Option<String>, examples("America/Argentina/Buenos_Aires"))]
    pub time_zone: Option<TimeZone>,
    /// Voice and context for the model. They loosen no check.
    #[schema(max_length = 2000)]
    pub instructions: Option<String>,
    pub wording: Option<Wording>,
    /// How many reads one turn may make.
    #[schema(value_type = Option<u8>, minimum = 1, maximum = 3)]
    pub max_calls: Option<MaxCalls>,
    /// It replaces all of the limits.
    pub limits: Option<Limits>,
    /// Whether the conversation and run routes may return stored text and user IDs.
    pub transcripts: Option<bool>,
    /// The origins of the pages that may use a session token. It replaces the list.
    #[schema(max_items = 50, examples(json!(["https://shop.acme.com"])))]
    pub allowed_origins: Option<Vec<String>>,
    /// Whether `/mcp` serves this account.
    pub mcp: Option<bool>,
    /// Whether a request for a person ends in the outcome `handoff`.
    pub handoff: Option<bool>,
    /// It has a route of its own, so `read` does not take it.
    #[serde(skip)]
    pub diagnostic_message_mode: Option<DiagnosticMode>,
}

impl SettingsChange {
    pub fn read(root: Node<'_>) -> Option<Self> {
        let fields = root.closed_object(&[
            "language",
            "feature_flags",
            "time_zone",
            "instructions",
            "limits",
            "wording",
            "max_calls",
            "transcripts",
            "allowed_origins",
            "mcp",
            "handoff",
        ])?;
        let flags = fields.optional("feature_flags");
        let switch = |name| fields.optional(name).and_then(|node| node.boolean());
        Some(Self {
            feature_flags: flags.and_then(|list| list.list_of(0..=MAX_FEATURE_FLAGS, Label::read)),
            language: fields.optional("language").and_then(|node| node.choice()),
            time_zone: fields.optional("time_zone").and_then(read_time_zone),
            instructions: fields.optional("instructions").and_then(read_instructions),
            wording: fields.optional("wording").and_then(|node| node.choice()),
            limits: fields.optional("limits").and_then(Limits::read),
            max_calls: fields.optional("max_calls").and_then(MaxCalls::read),
            transcripts: switch("transcripts"),
            allowed_origins: fields.optional("allowed_origins").and_then(read_origins),
            mcp: switch("mcp"),
            handoff: switch("handoff"),
            diagnostic_message_mode: None,
        })
    }
}

pub fn read_time_zone(node: Node<'_>) -> Option<TimeZone> {
    let zone = TimeZone::from_str_insensitive(node.string()?.trim()).ok();
    node.or_fault(
        zone,
        "must be an IANA time zone, such as \"America/Argentina/Buenos_Aires\"",
    )
}

/// An empty text removes the instructions.
fn read_instructions(node: Node<'_>) -> Option<String> {
    match node.string()?.trim() {
        "" => Some(String::new()),
        _ => node.text(MAX_INSTRUCTIONS_CHARACTERS).map(str::to_owned),
    }
}

impl DiagnosticMode {
    /// The mode that applies to a key of this scope.
    #[must_use]
    pub fn seen_by(self, scope: Scope) -> Self {
        match self {
            Self::Text if !scope.allows(Action::Administer) => Self::Metadata,
            mode => mode,
        }
    }
}

impl Settings {
    pub(super) fn with(&self, change: SettingsChange) -> Self {
        Self {
            language: change.language.unwrap_or(self.language),
            feature_flags: match change.feature_flags {
                Some(flags) => flags.into_iter().map(String::from).collect(),
                None => self.feature_flags.clone(),
            },
            diagnostic_message_mode: change
                .diagnostic_message_mode
                .unwrap_or(self.diagnostic_message_mode),
            limits: change.limits.unwrap_or(self.limits),
            time_zone: change.time_zone.unwrap_or(self.time_zone),
            instructions: change
                .instructions
                .unwrap_or_else(|| self.instructions.clone()),
            wording: change.wording.unwrap_or(self.wording),
            max_calls: change.max_calls.unwrap_or(self.max_calls),
            transcripts: change.transcripts.unwrap_or(self.transcripts),
            allowed_origins: match change.allowed_origins {
                Some(origins) => origins.into_iter().collect(),
                None => self.allowed_origins.clone(),
            },
            mcp: change.mcp.unwrap_or(self.mcp),
            handoff: change.handoff.unwrap_or(self.handoff),
        }
    }
}
