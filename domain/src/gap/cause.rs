//! Why a turn went unresolved, as far as the catalogue of that moment can tell.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::builtin;
use crate::capability::Capability;
use crate::event::Gap;
use crate::ranking::Similarity;
use crate::turn::{GapCategory, Selection, Turn, Withheld};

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
    strum::IntoStaticStr,
    strum::EnumString,
    ToSchema,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum GapCause {
    NothingFits,
    Disabled,
    OtherChannel,
    BehindFlag,
    /// By a "Do not use for" clause.
    Excluded,
}

impl GapCause {
    /// Whether the capability exists, and a setting kept it from the turn.
    pub(super) fn is_withholding(self) -> bool {
        !matches!(self, Self::NothingFits | Self::Excluded)
    }
}

impl From<Withheld> for GapCause {
    fn from(reason: Withheld) -> Self {
        match reason {
            Withheld::Disabled => Self::Disabled,
            Withheld::OtherChannel => Self::OtherChannel,
            Withheld::BehindFlag => Self::BehindFlag,
        }
    }
}

impl Turn<'_> {
    /// `similarity` is to [`Catalog::whole`](crate::turn::Catalog::whole).
    pub fn gap(
        &self,
        category: GapCategory,
        offered: &[Arc<Capability>],
        selection: Option<&Selection>,
        similarity: Option<&Similarity>,
    ) -> Gap {
        let (cause, nearest) = match selection {
            // Only a clause leaves a turn unresolved once a capability has been selected.
            Some(selection) => (GapCause::Excluded, Some(&selection.capability)),
            None => self.cause(offered, similarity),
        };
        let name = |capability: &Arc<Capability>| capability.name().to_owned();
        Gap {
            category,
            cause,
            nearest_capability: nearest.map(name),
            available_capabilities: offered.iter().map(name).collect(),
        }
    }

    fn cause<'a>(
        &'a self,
        offered: &'a [Arc<Capability>],
        similarity: Option<&Similarity>,
    ) -> (GapCause, Option<&'a Arc<Capability>>) {
        let catalog = self.catalog.whole();
        let nearest = builtin::nearest(&Turn { catalog, ..*self }, similarity);
        let forbids = |it: &&Arc<Capability>| it.exclusions().exclude(self.message);
        let withheld = nearest
            .filter(|it| !forbids(it))
            .and_then(|it| self.catalog.withheld(it.id));
        if let Some(reason) = withheld {
            return (reason.into(), nearest);
        }
        // A clause's words attract nothing in ranking, so its capability need not be the nearest.
        match nearest.into_iter().chain(offered).find(forbids) {
            Some(forbidding) => (GapCause::Excluded, Some(forbidding)),
            None => (GapCause::NothingFits, nearest),
        }
    }
}
