//! Which of an account's capabilities a turn may use.

use std::sync::Arc;

use crate::account::{Account, Settings};
use crate::capability::Capability;
use crate::id::CapabilityId;
use crate::identity::Source;

pub const HTTP_CHANNEL: &str = "http";
pub const MCP_CHANNEL: &str = "mcp";
/// The most capabilities that a model is offered at once.
pub const MAX_CANDIDATES: usize = 16;

/// Why a capability is not eligible.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Withheld {
    Disabled,
    OtherChannel,
    BehindFlag,
    /// It is bound to something that the message did not say about its user.
    IdentityMissing,
}

/// Built once for each version of an account.
#[derive(Debug, Default)]
pub struct Catalog {
    eligible: Vec<Arc<Capability>>,
    withheld: Vec<(Arc<Capability>, Withheld)>,
    /// The user may ask for a person.
    pub offers_handoff: bool,
}

impl Catalog {
    pub fn of(account: &Account, channel: &str) -> Self {
        Self::new(
            account.capabilities.values().cloned(),
            &account.settings,
            channel,
        )
    }

    pub fn new(
        capabilities: impl IntoIterator<Item = Arc<Capability>>,
        settings: &Settings,
        channel: &str,
    ) -> Self {
        let (mut eligible, mut others) = (Vec::new(), Vec::new());
        for capability in capabilities {
            match withheld(&capability, settings, channel) {
                None => eligible.push(capability),
                Some(reason) => others.push((capability, reason)),
            }
        }
        Self {
            eligible,
            withheld: others,
            offers_handoff: settings.handoff,
        }
    }

    /// In a stable order, which keeps the model's prompt cacheable.
    pub fn eligible(&self) -> &[Arc<Capability>] {
        &self.eligible
    }

    pub fn withheld(&self, id: CapabilityId) -> Option<Withheld> {
        let found = self.withheld.iter().find(|(it, _)| it.id == id);
        found.map(|(_, reason)| *reason)
    }

    pub fn withholds_any(&self) -> bool {
        !self.withheld.is_empty()
    }

    /// The catalogue of a user whose identity lacks the `absent` parts.
    #[must_use]
    pub fn without(&self, absent: &[Source]) -> Self {
        let is_callable =
            |it: &Arc<Capability>| !it.definition.sources().any(|it| absent.contains(it));
        let (eligible, others): (Vec<_>, Vec<_>) =
            self.eligible.iter().cloned().partition(is_callable);
        let others = others.into_iter().map(|it| (it, Withheld::IdentityMissing));
        Self {
            eligible,
            offers_handoff: self.offers_handoff,
            withheld: others.chain(self.withheld.iter().cloned()).collect(),
        }
    }

    /// The catalogue that there would be if nothing were withheld.
    #[must_use]
    pub fn with_withheld(&self) -> Self {
        // The withheld ones go first, so they win a tie with one that selection has turned down.
        let withheld = self.withheld.iter().map(|(capability, _)| capability);
        Self {
            eligible: withheld.chain(&self.eligible).cloned().collect(),
            withheld: Vec::new(),
            offers_handoff: self.offers_handoff,
        }
    }

    /// Whether there are too many eligible capabilities to offer a model all of them.
    pub fn needs_ranking(&self) -> bool {
        self.eligible.len() > MAX_CANDIDATES
    }

    /// Whether any eligible capability takes an image. If none does, an image is not even decoded.
    pub fn reads_images(&self) -> bool {
        self.eligible
            .iter()
            .any(|capability| capability.definition.image_interpretation.is_some())
    }

    pub fn find(&self, name: &str) -> Option<&Arc<Capability>> {
        Some(&self.eligible[self.position(name)?])
    }

    /// The capability of that name, whether it is eligible or withheld.
    pub fn find_any(&self, name: &str) -> Option<&Arc<Capability>> {
        let mut withheld = self.withheld.iter().map(|(capability, _)| capability);
        self.find(name)
            .or_else(|| withheld.find(|it| it.name() == name))
    }

    /// Where the capability stands among the eligible ones.
    pub fn position(&self, name: &str) -> Option<usize> {
        self.eligible.iter().position(|it| it.name() == name)
    }
}

fn withheld(capability: &Capability, settings: &Settings, channel: &str) -> Option<Withheld> {
    let flag = capability.definition.feature_flag.as_ref();
    if !capability.is_active() {
        Some(Withheld::Disabled)
    } else if !capability.definition.allows_channel(channel) {
        Some(Withheld::OtherChannel)
    } else if flag.is_some_and(|flag| !settings.feature_flags.contains(flag)) {
        Some(Withheld::BehindFlag)
    } else {
        None
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;
    use crate::fixtures::capability;

    fn reason(changes: Value) -> Option<Withheld> {
        let settings = Settings {
            feature_flags: ["beta".to_owned()].into(),
            ..Settings::default()
        };
        withheld(&capability(changes), &settings, HTTP_CHANNEL)
    }

    #[test]
    fn a_capability_needs_the_channel_and_its_flag() {
        assert_eq!(
            reason(json!({"allowed_channels": ["*"], "feature_flag": "beta"})),
            None
        );
        assert_eq!(reason(json!({"allowed_channels": ["sms", "http"]})), None);
        assert_eq!(
            reason(json!({"allowed_channels": ["sms"]})),
            Some(Withheld::OtherChannel)
        );
        assert_eq!(
            reason(json!({"feature_flag": "alpha"})),
            Some(Withheld::BehindFlag)
        );
    }
}
