//! An account's settings.

use std::collections::BTreeSet;

use forgium_text::Language;

use super::{Action, Scope};
use crate::document::Node;
use crate::event::{DiagnosticMode, StoredSettings};
use crate::manifest::read_label;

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

/// A field left as `None` keeps its value.
#[derive(Clone, Debug, Default)]
pub struct SettingsChange {
    pub language: Option<Language>,
    pub feature_flags: Option<BTreeSet<String>>,
    pub diagnostic_message_mode: Option<DiagnosticMode>,
}

impl SettingsChange {
    pub fn read(root: Node<'_>) -> Option<Self> {
        let fields = root.closed_object(&["language", "feature_flags"])?;
        let read_flag = |flag: Node<'_>| read_label(&flag).map(str::to_owned);
        let flags = fields.optional("feature_flags");
        let flags = flags.and_then(|list| list.list_of(0..=MAX_FEATURE_FLAGS, read_flag));
        Some(Self {
            language: fields.optional("language").and_then(|node| node.choice()),
            feature_flags: flags.map(BTreeSet::from_iter),
            ..Self::default()
        })
    }

    pub fn read_diagnostics(root: Node<'_>) -> Option<Self> {
        let fields = root.closed_object(&["diagnostic_message_mode"])?;
        Some(Self {
            diagnostic_message_mode: Some(fields.required("diagnostic_message_mode")?.choice()?),
            ..Self::default()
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
            feature_flags: change
                .feature_flags
                .unwrap_or_else(|| self.feature_flags.clone()),
            diagnostic_message_mode: change
                .diagnostic_message_mode
                .unwrap_or(self.diagnostic_message_mode),
        }
    }
}
