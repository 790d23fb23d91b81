//! Asking an engine what to do with a message. It calls no endpoint and records nothing.

use std::sync::Arc;

use forgium_conversation::{Choice, Ending, Plan, Turn};
use forgium_core::capability::Capability;
use forgium_core::catalog::Catalog;
use forgium_core::run::RuntimeFailure;
use forgium_routing::ranking::{Similarity, candidates};
use forgium_routing::{CatalogIndex, builtin};
use forgium_store::Snapshot;

use crate::Runtime;
use crate::meter::Meter;
use crate::model::{Model, prompt};

pub(crate) struct Selected {
    pub offered: Vec<Arc<Capability>>,
    pub plan: Plan,
    /// Of the message, if ranking needed it.
    pub embedding: Option<Vec<f32>>,
}

impl Runtime {
    pub(crate) async fn select(
        &self,
        account: &Snapshot,
        index: &CatalogIndex,
        turn: &Turn<'_>,
        meter: &mut Meter,
    ) -> Selected {
        let mut embedding = None;
        let similarity = match self.ranks(turn.catalog) {
            // Boxed, so that a turn that needs no ranking does not carry room for it.
            true => Box::pin(self.rank(account, index, turn, &mut embedding)).await,
            false => None,
        };
        let offered = candidates(turn, index, similarity.as_ref());
        let plan = match &self.0.model {
            None => turn.plan(
                turn.catalog.eligible(),
                builtin::choose(turn, index, similarity.as_ref()),
            ),
            Some(model) => match self.ask_models(model, turn, &offered, meter).await {
                Some(choice) => turn.plan(&offered, choice),
                None => Plan::End(
                    None,
                    Ending::RuntimeFailed(RuntimeFailure::SelectionInferenceFailed),
                ),
            },
        };
        Selected {
            offered,
            plan,
            embedding,
        }
    }

    /// The built-in engine ranks any catalogue, and a model only one too large to be offered whole.
    pub(crate) fn ranks(&self, catalog: &Catalog) -> bool {
        match self.0.model {
            Some(_) => catalog.needs_ranking(),
            None => !catalog.eligible().is_empty(),
        }
    }

    async fn rank(
        &self,
        account: &Snapshot,
        index: &CatalogIndex,
        turn: &Turn<'_>,
        embedding: &mut Option<Vec<f32>>,
    ) -> Option<Similarity> {
        prepare_index(index);
        let encoder = self.0.embedder.load().await?;
        let meanings = &self.0.meanings;
        meanings
            .similarity(account, turn.catalog, encoder, turn.message, embedding)
            .await
    }

    pub(crate) async fn ask_models(
        &self,
        model: &Model,
        turn: &Turn<'_>,
        offered: &[Arc<Capability>],
        meter: &mut Meter,
    ) -> Option<Choice> {
        let ask = async |model: &Model, meter: &mut Meter| {
            let request = prompt::selection(turn, &self.0.tools, offered);
            model.complete(request, meter).await?.into_choice()
        };
        let first = ask(model, meter).await;
        let called_a_tool = matches!(first, Some(Choice::Call { .. } | Choice::Gap));
        let Some(fallback) = self.0.fallback_model.as_ref().filter(|_| !called_a_tool) else {
            return first;
        };
        match (first, ask(fallback, meter).await) {
            (first, None) => first,
            (Some(Choice::Say(words)), Some(Choice::Say(_))) if !words.is_empty() => {
                Some(Choice::Say(words))
            }
            (_, second) => {
                meter.selected_by = Some(fallback.name().to_owned());
                second
            }
        }
    }
}

/// Indexing 1,000 capabilities takes long enough to hold up the other turns on this thread.
pub(crate) fn prepare_index(index: &CatalogIndex) {
    if !index.has_indexed_words() {
        tokio::task::block_in_place(|| index.words());
    }
}
