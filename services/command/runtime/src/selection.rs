//! Asking an engine what to do with a message. It calls no endpoint and records nothing.

use std::sync::Arc;

use forgium_conversation::{Choice, Ending, Plan, Turn, plan};
use forgium_core::capability::Capability;
use forgium_core::run::RuntimeFailure;
use forgium_models::Model;
use forgium_routing::ranking::{Similarity, candidates};
use forgium_routing::{CatalogIndex, builtin};
use forgium_store::Snapshot;

use crate::embeddings::Embeddings;
use crate::meter::Meter;
use crate::models::Models;
use crate::prompts;
use crate::tools::Tools;

pub(crate) struct Selected {
    pub offered: Vec<Arc<Capability>>,
    pub plan: Plan,
    /// The message's embedding, if ranking needed it.
    pub message_vector: Option<Vec<f32>>,
}

pub(crate) struct Selector {
    pub models: Arc<Models>,
    pub embeddings: Arc<Embeddings>,
    tools: Tools,
}

impl Selector {
    pub fn new(models: Arc<Models>, embeddings: Arc<Embeddings>) -> Self {
        Self {
            models,
            embeddings,
            tools: Tools::default(),
        }
    }

    pub async fn select(
        &self,
        account: &Snapshot,
        index: &CatalogIndex,
        turn: &Turn<'_>,
        meter: &mut Meter,
    ) -> Selected {
        let mut message_vector = None;
        let similarity = match self.models.need_ranking(turn.catalog) {
            // Boxed, so that a turn that needs no ranking does not carry room for it.
            true => Box::pin(self.rank(account, index, turn.message, &mut message_vector)).await,
            false => None,
        };
        let offered = candidates(turn, index, similarity.as_ref());
        let plan = match &self.models.primary {
            None => plan(
                turn,
                turn.catalog.eligible(),
                builtin::choose(turn, index, similarity.as_ref()),
            ),
            Some(model) => match self.ask_models(model, turn, &offered, meter).await {
                Some(choice) => plan(turn, &offered, choice),
                None => Plan::End(
                    None,
                    Ending::RuntimeFailed(RuntimeFailure::SelectionInferenceFailed),
                ),
            },
        };
        Selected {
            offered,
            plan,
            message_vector,
        }
    }

    async fn rank(
        &self,
        account: &Snapshot,
        index: &CatalogIndex,
        message: &str,
        message_vector: &mut Option<Vec<f32>>,
    ) -> Option<Similarity> {
        prepare_index(index);
        let encoder = self.embeddings.embedder().load().await?;
        self.embeddings
            .similarity(account, index.catalog(), encoder, message, message_vector)
            .await
    }

    pub async fn ask_models(
        &self,
        model: &Model,
        turn: &Turn<'_>,
        offered: &[Arc<Capability>],
        meter: &mut Meter,
    ) -> Option<Choice> {
        let ask = async |model: &Model, meter: &mut Meter| {
            let prompt = prompts::selection(turn, &self.tools, offered);
            model
                .complete(&prompt, &mut meter.models)
                .await?
                .into_choice()
        };
        let first = ask(model, meter).await;
        let called_a_tool = matches!(first, Some(Choice::Call { .. } | Choice::Gap));
        let Some(fallback) = self.models.fallback.as_ref().filter(|_| !called_a_tool) else {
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
