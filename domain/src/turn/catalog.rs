//! Which of an account's capabilities a turn may use.

use std::sync::{Arc, OnceLock};

use crate::account::{Account, Settings};
use crate::builtin::Phrasebook;
use crate::capability::Capability;
use crate::id::CapabilityId;
use crate::ranking::Index;

pub const HTTP_CHANNEL: &str = "http";
/// The most capabilities that a model is offered at once.
pub const MAX_CANDIDATES: usize = 16;

/// Why a capability is not eligible.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Withheld {
    Disabled,
    OtherChannel,
    BehindFlag,
}

/// Built once for each version of an account.
#[derive(Debug, Default)]
pub struct Catalog {
    eligible: Vec<Arc<Capability>>,
    withheld: Vec<(Arc<Capability>, Withheld)>,
    whole: OnceLock<Box<Self>>,
    index: OnceLock<Index>,
    /// One for each eligible capability.
    phrasebooks: Vec<OnceLock<Box<Phrasebook>>>,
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
        Self::from_parts(eligible, others)
    }

    fn from_parts(
        eligible: Vec<Arc<Capability>>,
        withheld: Vec<(Arc<Capability>, Withheld)>,
    ) -> Self {
        Self {
            phrasebooks: eligible.iter().map(|_| OnceLock::new()).collect(),
            eligible,
            withheld,
            ..Self::default()
        }
    }

    /// In a stable order, which keeps the model's prompt cacheable.
    pub fn eligible(&self) -> &[Arc<Capability>] {
        &self.eligible
    }

    pub(crate) fn withheld(&self, id: CapabilityId) -> Option<Withheld> {
        let found = self.withheld.iter().find(|(it, _)| it.id == id);
        found.map(|(_, reason)| *reason)
    }

    /// The catalogue if nothing were withheld, to explain a gap by. It is built on first use.
    pub fn whole(&self) -> &Self {
        if self.withheld.is_empty() {
            return self;
        }
        self.whole.get_or_init(|| {
            // These go first, and so win a tie with a capability that selection has turned down.
            let withheld = self.withheld.iter().map(|(capability, _)| capability);
            let all = withheld.chain(&self.eligible).cloned().collect();
            Box::new(Self::from_parts(all, Vec::new()))
        })
    }

    /// Whether there are too many eligible capabilities to offer a model all of them.
    pub fn needs_ranking(&self) -> bool {
        self.eligible.len() > MAX_CANDIDATES
    }

    /// Over the eligible capabilities. It is built on first use.
    pub fn index(&self) -> &Index {
        self.index.get_or_init(|| Index::new(&self.eligible))
    }

    pub fn is_indexed(&self) -> bool {
        self.index.get().is_some()
    }

    /// For the capability at this position among the eligible. It is built on first use.
    pub(crate) fn phrasebook(&self, position: usize) -> &Phrasebook {
        let build = || Box::new(Phrasebook::of(&self.eligible[position]));
        self.phrasebooks[position].get_or_init(build)
    }

    pub fn find(&self, name: &str) -> Option<&Arc<Capability>> {
        Some(&self.eligible[self.position(name)?])
    }

    /// Among the eligible.
    pub(crate) fn position(&self, name: &str) -> Option<usize> {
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
