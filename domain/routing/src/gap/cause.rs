//! Why a turn went unresolved, as far as the catalogue of that moment can tell.

use std::sync::Arc;

use forgium_conversation::{Selection, Turn};
use forgium_core::capability::Capability;
use forgium_core::catalog::Withheld;
use forgium_core::event::Gap;
use forgium_core::run::{GapCategory, GapCause};

use crate::ranking::Similarity;
use crate::{CatalogIndex, builtin};

/// What an engine was given to choose from.
#[derive(Default)]
pub struct Offer {
    pub capabilities: Vec<Arc<Capability>>,
    /// A capability that fits what the model said it lacked, and that ranking had left out.
    missed: Option<Arc<Capability>>,
    /// Ranking went without some embeddings.
    pub is_hurried: bool,
}

impl Offer {
    pub fn of(capabilities: Vec<Arc<Capability>>) -> Self {
        Self {
            capabilities,
            ..Self::default()
        }
    }

    /// `similarity` is that of `need` to the eligible capabilities.
    pub fn note_miss(
        &mut self,
        turn: &Turn,
        index: &CatalogIndex,
        need: &str,
        similarity: Option<&Similarity>,
    ) {
        let asking_for_it = Turn {
            message: need,
            ..*turn
        };
        let nearest = builtin::nearest(&asking_for_it, index, similarity);
        let was_left_out = |it: &&Arc<Capability>| self.capabilities.iter().all(|o| o.id != it.id);
        self.missed = nearest.filter(was_left_out).cloned();
    }
}

/// `similarity` is to the capabilities of [`CatalogIndex::with_withheld`].
pub fn explain(
    turn: &Turn,
    index: &CatalogIndex,
    category: GapCategory,
    offer: &Offer,
    selection: Option<&Selection>,
    similarity: Option<&Similarity>,
) -> Gap {
    let (cause, nearest) = match selection {
        // Only a clause leaves a turn unresolved once a capability has been selected.
        Some(selection) => (GapCause::Excluded, Some(&selection.capability)),
        None => cause(turn, index, offer, similarity),
    };
    let name = |capability: &Arc<Capability>| capability.name().to_owned();
    Gap {
        category,
        cause,
        nearest_capability: nearest.map(name),
        available_capabilities: offer.capabilities.iter().map(name).collect(),
    }
}

fn cause<'a>(
    turn: &Turn,
    index: &'a CatalogIndex,
    offer: &'a Offer,
    similarity: Option<&Similarity>,
) -> (GapCause, Option<&'a Arc<Capability>>) {
    let nearest = builtin::nearest(turn, index.with_withheld(), similarity);
    let forbids = |it: &&Arc<Capability>| it.exclusions().exclude(turn.message);
    let withheld = nearest
        .filter(|it| !forbids(it))
        .and_then(|it| index.catalog().withheld(it.id));
    match withheld {
        Some(Withheld::Disabled) => (GapCause::Disabled, nearest),
        Some(Withheld::OtherChannel) => (GapCause::OtherChannel, nearest),
        Some(Withheld::BehindFlag) => (GapCause::BehindFlag, nearest),
        Some(Withheld::IdentityMissing) => (GapCause::IdentityMissing, nearest),
        // A clause's words attract nothing in ranking, so its capability need not be the nearest.
        None => match nearest.into_iter().chain(&offer.capabilities).find(forbids) {
            Some(forbidding) => (GapCause::Excluded, Some(forbidding)),
            None if offer.is_hurried => (GapCause::RankingIncomplete, nearest),
            None if offer.missed.is_some() => (GapCause::RankingMiss, offer.missed.as_ref()),
            None => (GapCause::NothingFits, nearest),
        },
    }
}
