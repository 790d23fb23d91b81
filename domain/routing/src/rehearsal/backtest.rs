//! The catalogue that a draft manifest would lead to, and what it would change for a message.

use std::fmt;
use std::sync::Arc;

use forgium_core::account::{Account, DiagnosticMode, Refusal};
use forgium_core::capability::Capability;
use forgium_core::catalog::{Catalog, HTTP_CHANNEL};
use forgium_core::id::{CapabilityId, RunId};
use forgium_core::manifest::{Action, Live, MAX_CAPABILITIES, Manifest, Plan};
use forgium_core::redaction::Excerpt;
use forgium_core::time::Timestamp;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{Decision, Routing};

pub const DEFAULT_REPLAYS: u64 = 500;
pub const MAX_REPLAYS: u64 = 5_000;

/// The catalogue after an `apply` of `draft`, whose credentials need not be stored yet.
///
/// Whatever the draft creates or revises gets a fresh id. Caches are keyed by id and revision,
/// and the next real revision must not find a draft's entry there.
pub fn catalog_with(
    account: &Account,
    draft: &Manifest,
    mut fresh_id: impl FnMut() -> CapabilityId,
    now: Timestamp,
) -> Result<Catalog, Refusal> {
    let published: Vec<_> = account.capabilities.values().map(|it| live(it)).collect();
    let mut capabilities = account.capabilities.clone();
    for step in Plan::new(draft, &published).steps {
        if step.action == Action::Unchanged {
            continue;
        }
        let mut drafted = Capability::new(fresh_id(), draft.domain.clone(), step.definition, now);
        let mut place = drafted.id;
        if let Some(live) = step.live {
            (place, drafted.lifecycle) = (live.id, live.lifecycle_status);
        }
        capabilities.insert(place, Arc::new(drafted));
    }
    if capabilities.len() > MAX_CAPABILITIES {
        return Err(Refusal::TooManyCapabilities);
    }
    let capabilities = capabilities.into_values();
    Ok(Catalog::new(capabilities, &account.settings, HTTP_CHANNEL))
}

fn live(capability: &Capability) -> Live {
    Live {
        id: capability.id,
        revision: capability.revision,
        lifecycle_status: capability.lifecycle,
        domain: capability.domain.clone(),
        capability: Arc::clone(&capability.definition),
    }
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct Backtest {
    pub message_mode: DiagnosticMode,
    pub model: String,
    pub summary: BacktestSummary,
    /// The turns that would change: the worst first, and then the newest.
    pub turns: Vec<ChangedTurn>,
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct ChangedTurn {
    pub change: DraftEffect,
    pub live: Route,
    pub draft: Route,
    pub agent_run_id: Option<RunId>,
    pub created_at: Timestamp,
    /// Only in `text` mode.
    #[serde(flatten)]
    #[schema(value_type = Excerpt)]
    pub excerpt: Option<Excerpt>,
}

/// A routing without the user's words.
#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct Route {
    pub outcome: Decision,
    pub capability: Option<String>,
}

impl From<Routing> for Route {
    fn from(routing: Routing) -> Self {
        Self {
            outcome: routing.outcome,
            capability: routing.capability,
        }
    }
}

impl fmt::Display for Route {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.capability {
            Some(name) => write!(f, "{} {name}", self.outcome),
            None => self.outcome.fmt(f),
        }
    }
}

/// What a draft does to one message. The worst sorts first.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Serialize,
    Deserialize,
    strum::Display,
    ToSchema,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
#[schema(as = BacktestChange)]
pub enum DraftEffect {
    /// It would become a gap, reach no capability, or lose its call to a question.
    Broken,
    /// The model failed on one side, so nothing is known.
    Inconclusive,
    /// It would go to another capability.
    Moved,
    /// A gap that would reach a capability.
    Closed,
    Unchanged,
}

impl DraftEffect {
    pub fn between(live: &Route, draft: &Route) -> Self {
        use Decision::{Call, Failed, Gap, Reply};

        match (live.outcome, draft.outcome) {
            (Failed, _) | (_, Failed) => Self::Inconclusive,
            (Gap, Gap | Reply) | (Reply, Reply) => Self::Unchanged,
            (Gap, _) => Self::Closed,
            (_, Gap | Reply) => Self::Broken,
            (Call, after) if after != Call => Self::Broken,
            _ if live.capability != draft.capability => Self::Moved,
            _ => Self::Unchanged,
        }
    }
}

#[derive(Debug, Default, Serialize, Deserialize, ToSchema)]
pub struct BacktestSummary {
    pub replayed: usize,
    pub closed: usize,
    pub moved: usize,
    pub broken: usize,
    pub inconclusive: usize,
    pub unchanged: usize,
    /// The unchanged messages that are gaps on both sides.
    pub gaps_left: usize,
}

impl BacktestSummary {
    pub fn add(&mut self, change: DraftEffect, draft: Decision) {
        self.replayed += 1;
        self.gaps_left += usize::from(change == DraftEffect::Unchanged && draft == Decision::Gap);
        match change {
            DraftEffect::Broken => self.broken += 1,
            DraftEffect::Inconclusive => self.inconclusive += 1,
            DraftEffect::Moved => self.moved += 1,
            DraftEffect::Closed => self.closed += 1,
            DraftEffect::Unchanged => self.unchanged += 1,
        }
    }
}
