//! Asking an engine what to do with a message. It calls no endpoint and records nothing.

use std::sync::Arc;

use forgium_conversation::{Choice, Ending, Plan, Ruling, Turn, handoff, paging, plan, review};
use forgium_core::account::Settings;
use forgium_core::capability::Capability;
use forgium_core::run::RuntimeFailure;
use forgium_models::{Model, Prompt, Proposal};
use forgium_routing::gap::Offer;
use forgium_routing::ranking::{Similarity, candidates, other_candidates};
use forgium_routing::{CatalogIndex, builtin};
use forgium_store::Snapshot;

use crate::embeddings::Embeddings;
use crate::meter::Meter;
use crate::models::Models;
use crate::patience::Patience;
use crate::prompts;
use crate::tools::Tools;

/// What an engine is asked about.
#[derive(Clone, Copy)]
pub(crate) struct Question<'a> {
    pub account: &'a Snapshot,
    /// The index of the account's catalogue, or of a draft catalogue.
    pub index: &'a CatalogIndex,
    pub turn: &'a Turn<'a>,
}

pub(crate) struct Selected {
    pub offer: Offer,
    pub plan: Plan,
    /// The message's embedding, if ranking needed it.
    pub message_vector: Option<Vec<f32>>,
}

pub(crate) struct Selector {
    pub models: Arc<Models>,
    pub embeddings: Arc<Embeddings>,
    pub tools: Tools,
}

impl Selector {
    pub fn new(models: Arc<Models>, embeddings: Arc<Embeddings>) -> Self {
        Self {
            models,
            embeddings,
            tools: Tools::default(),
        }
    }

    pub async fn select(&self, question: Question<'_>, meter: &mut Meter) -> Selected {
        let Question { turn, index, .. } = question;
        let mut message_vector = None;
        if let Some(plan) = paging::plainly_asked(turn).or_else(|| handoff::plainly_asked(turn)) {
            let offer = Offer::default();
            return Selected {
                offer,
                plan,
                message_vector,
            };
        }
        let patience = &mut meter.patience;
        let similarity = match self.models.need_ranking(turn.catalog) {
            // Boxed, so that a turn that needs no ranking does not carry room for it.
            true => {
                Box::pin(self.rank(question, turn.message, &mut message_vector, patience)).await
            }
            false => None,
        };
        let mut offer = Offer::of(candidates(turn, index, similarity.as_ref()));
        let plan = match &self.models.primary {
            None => {
                let resemblance =
                    self.embeddings
                        .resemblance(turn, index, message_vector.as_deref());
                let resemblance = Box::pin(patience.wait_for(resemblance))
                    .await
                    .unwrap_or_default();
                self.embeddings.catch_up(question.account, patience);
                let choice = builtin::choose(turn, index, similarity.as_ref(), resemblance);
                plan(turn, turn.catalog.eligible(), choice)
            }
            Some(model) => self.consult(model, question, &mut offer, meter).await,
        };
        Selected {
            offer,
            plan,
            message_vector,
        }
    }

    /// Asks the models. A gap earns one more offer, and refused words or arguments one more try.
    async fn consult(
        &self,
        model: &Model,
        question: Question<'_>,
        offer: &mut Offer,
        meter: &mut Meter,
    ) -> Plan {
        let (turn, settings) = (question.turn, &question.account.account.settings);
        let first = self.ask_models(model, turn, settings, &offer.capabilities, meter);
        let Some((model, mut proposal)) = first.await else {
            let failed = Ending::RuntimeFailed(RuntimeFailure::SelectionInferenceFailed);
            return Plan::End(None, failed);
        };
        if matches!(proposal.choice, Choice::Gap) && turn.catalog.needs_ranking() {
            let need = proposal.need.as_deref().unwrap_or(turn.message);
            let again = Box::pin(self.offer_others(model, question, need, offer, meter));
            proposal.choice = again.await.unwrap_or(Choice::Gap);
        }
        let offered = &offer.capabilities;
        let has_no_call = matches!(proposal.choice, Choice::Say(_));
        let Ruling { plan, objection } = review(turn, offered, &[], proposal.choice);
        let prompt = || prompts::selection(turn, settings, &self.tools, offered);
        let prompt = match objection {
            Some(objection) => prompts::objecting(prompt(), &objection),
            None if has_no_call && plan.is_dead_end() && turn.conversation.has_an_answer() => {
                prompts::retold(prompt())
            }
            None => return plan,
        };
        let review = |call| Some(review(turn, offered, &[], call));
        let corrected = Box::pin(second_try(model, &prompt, review, meter));
        corrected.await.unwrap_or(plan)
    }

    /// Ranks again on the model's `need`, and offers the best of what it has not seen. `offer` becomes
    /// those if the model calls one.
    async fn offer_others(
        &self,
        model: &Model,
        question: Question<'_>,
        need: &str,
        offer: &mut Offer,
        meter: &mut Meter,
    ) -> Option<Choice> {
        let Question { turn, index, .. } = question;
        let similarity = self
            .rank(question, need, &mut None, &mut meter.patience)
            .await;
        offer.note_miss(turn, index, need, similarity.as_ref());
        let others = other_candidates(turn, index, need, similarity.as_ref(), &offer.capabilities);
        let prompt = prompts::selection(
            turn,
            &question.account.account.settings,
            &self.tools,
            &others,
        );
        let call = ask_for_call(model, &prompt, meter).await?;
        let is_offered = |name: &str| others.iter().any(|it| it.name() == name);
        matches!(&call, Choice::Call { name, .. } if is_offered(name)).then(|| {
            *offer = Offer::of(others);
            call
        })
    }

    pub async fn rank(
        &self,
        Question { account, index, .. }: Question<'_>,
        text: &str,
        vector: &mut Option<Vec<f32>>,
        patience: &mut Patience,
    ) -> Option<Similarity> {
        prepare_index(index);
        let similarity =
            self.embeddings
                .similarity(account, index.catalog(), text, vector, patience);
        let similarity = similarity.await;
        self.embeddings.catch_up(account, patience);
        similarity
    }

    /// For the cause of a gap, which does not justify loading the embedding model.
    pub async fn rank_if_loaded(
        &self,
        question: Question<'_>,
        vector: &mut Option<Vec<f32>>,
        patience: &mut Patience,
    ) -> Option<Similarity> {
        prepare_index(question.index);
        self.embeddings.embedder().if_loaded()?;
        self.rank(question, question.turn.message, vector, patience)
            .await
    }

    /// Asks the fallback model too if `model` calls no tool, and says whose proposal counts.
    pub async fn ask_models<'a>(
        &'a self,
        model: &'a Model,
        turn: &Turn<'_>,
        settings: &Settings,
        offered: &[Arc<Capability>],
        meter: &mut Meter,
    ) -> Option<(&'a Model, Proposal)> {
        let prompt = prompts::selection(turn, settings, &self.tools, offered);
        let first = ask(model, &prompt, meter).await;
        let choice = first.as_ref().map(|proposal| &proposal.choice);
        let called_a_tool = matches!(choice, Some(Choice::Call { .. } | Choice::Gap));
        let has_words = matches!(choice, Some(Choice::Say(words)) if !words.is_empty());
        if let Some(fallback) = self.models.fallback.as_ref().filter(|_| !called_a_tool)
            && let Some(second) = ask(fallback, &prompt, meter).await
            && !(has_words && matches!(second.choice, Choice::Say(_)))
        {
            meter.selected_by = Some(fallback.name().to_owned());
            return Some((fallback, second));
        }
        Some((model, first?))
    }
}

pub(crate) async fn ask(model: &Model, prompt: &Prompt<'_>, meter: &mut Meter) -> Option<Proposal> {
    let completion = model.complete(prompt, &mut meter.models).await.ok()?;
    completion.into_proposal()
}

/// Gives the model's next call, if that may be made.
pub(crate) async fn second_try(
    model: &Model,
    prompt: &Prompt<'_>,
    review: impl Fn(Choice) -> Option<Ruling>,
    meter: &mut Meter,
) -> Option<Plan> {
    let call = ask_for_call(model, prompt, meter).await?;
    Some(review(call)?.plan).filter(|plan| matches!(plan, Plan::Call(..)))
}

/// A second request can only improve on the first, so anything but a call is ignored.
async fn ask_for_call(model: &Model, prompt: &Prompt<'_>, meter: &mut Meter) -> Option<Choice> {
    let choice = ask(model, prompt, meter).await?.choice;
    matches!(choice, Choice::Call { .. }).then_some(choice)
}

/// Indexing 1,000 capabilities takes long enough to hold up the other turns on this thread.
fn prepare_index(index: &CatalogIndex) {
    if !index.has_indexed_words() {
        tokio::task::block_in_place(|| index.words());
    }
}
