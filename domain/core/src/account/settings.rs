//! An account's settings.

use std::collections::BTreeSet;

use forgium_text::Language;
use utoipa::ToSchema;

use super::{Action, Scope};
use crate::document::Node;
use crate::event::{DiagnosticMode, StoredSettings};
use crate::manifest::Label;

const MAX_FEATURE_FLAGS: usize = 200;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Settings {
    pub language: Language,
    pub feature_flags: BTreeSet<String>,
    pub diagnostic_message_mode: DiagnosticMode,
}

impl From<StoredSettings> for Settings {
    fn from(stored: StoredSettings) -> Self {
        Self {
            language: stored.language,
            feature_flags: stored.feature_flags,
            diagnostic_message_mode: stored.diagnostic_message_mode,
        }
    }
}

impl From<Settings> for StoredSettings {
    fn from(settings: Settings) -> Self {
        Self {
            language: settings.language,
            feature_flags: settings.feature_flags,
            diagnostic_message_mode: settings.diagnostic_message_mode,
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
    /// It has a route of its own, so `read` does not take it.
    #[serde(skip)]
    pub diagnostic_message_mode: Option<DiagnosticMode>,
}

impl SettingsChange {
    pub fn read(root: Node<'_>) -> Option<Self> {
        let fields = root.closed_object(&["language", "feature_flags"])?;
        let flags = fields.optional("feature_flags");
        Some(Self {
            feature_flags: flags.and_then(|list| list.list_of(0..=MAX_FEATURE_FLAGS, Label::read)),
            language: fields.optional("language").and_then(|node| node.choice()),
            diagnostic_message_mode: None,
        })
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
        }
    }
}
