//! Selection for a message that carries an image.
//!
//! Invariant: the image and its text end here. Only the fields of an `extraction_schema` go on, and
//! the request that finds what the user typed never sees the image.

use std::sync::Arc;

use forgium_conversation::{Choice, Ending, Plan, Turn, fields_read, plan_from_image};
use forgium_core::account::Settings;
use forgium_core::capability::{Capability, DocumentKind};
use forgium_core::run::{GapCategory, RuntimeFailure};
use forgium_models::Model;
use forgium_ocr::{Job, Unreadable};
use forgium_receipts::Extraction;
use forgium_routing::gap::Offer;
use forgium_routing::ranking::image_candidates;
use forgium_routing::{CatalogIndex, builtin};
use serde_json::{Map, Value};
use tokio::task::spawn_blocking;

use crate::meter::Meter;
use crate::prompts::{self, Shown};
use crate::selection::{Selected, Selector};

const EVERY_KIND: [DocumentKind; 3] = [
    DocumentKind::Invoice,
    DocumentKind::Receipt,
    DocumentKind::BankTransferReceipt,
];

const UNREADABLE: Ending = Ending::RuntimeFailed(RuntimeFailure::ImageUnreadable);
const MODEL_FAILED: Ending = Ending::RuntimeFailed(RuntimeFailure::SelectionInferenceFailed);

pub(crate) enum Attachment {
    /// No capability reads images.
    Unwanted,
    Queued(Job),
}

/// The capability that an image is for, and its fields.
type Extracted = (Arc<Capability>, Extraction);

/// Selects for one message with an image.
pub(crate) struct ImageSelector<'a> {
    pub selector: &'a Selector,
    pub turn: &'a Turn<'a>,
    pub index: &'a CatalogIndex,
    pub settings: &'a Settings,
}

impl ImageSelector<'_> {
    pub async fn select(&self, image: Attachment, meter: &mut Meter) -> Selected {
        let Self { turn, index, .. } = *self;
        let offered = image_candidates(turn, index, &EVERY_KIND);
        let plan = async {
            let (capability, read) = match (image, &self.selector.models.vision) {
                (Attachment::Unwanted, _) => return Err(Ending::UnwantedImage),
                (Attachment::Queued(job), Some(model)) => {
                    look(model, turn, &offered, job, meter).await?
                }
                (Attachment::Queued(job), None) => self.read(job, meter).await?,
            };
            let typed = self.typed(&capability, meter).await?;
            Ok(plan_from_image(turn, &capability, read, typed))
        };
        let plan = plan.await.unwrap_or_else(|ending| Plan::End(None, ending));
        Selected {
            offer: Offer::of(offered),
            plan,
            message_vector: None,
        }
    }

    /// With Tesseract. The document's kind is settled before any model sees its text.
    async fn read(&self, job: Job, meter: &mut Meter) -> Result<Extracted, Ending> {
        let Self { turn, index, .. } = *self;
        let document = job.read().await.map_err(unreadable)?;
        let text = document.text();
        if text.is_empty() {
            return Err(UNREADABLE);
        }
        let candidates = image_candidates(turn, index, document.kinds());
        let best = candidates.first().ok_or(Ending::UnwantedImage)?;
        let reader = turn.reader();
        let models = &self.selector.models;
        if models.primary.is_none() {
            // A wide schema over a dense page takes long enough to hold up other turns.
            let capability = Arc::clone(best);
            let read =
                spawn_blocking(move || document.extract(extraction_schema(&capability), reader));
            return Ok((Arc::clone(best), read.await.map_err(|_| UNREADABLE)?));
        }
        let prompt = prompts::extraction(turn, &candidates, Shown::Text(&text));
        let reply = models.complete(&prompt, &mut meter.models).await;
        let choice = reply.and_then(|it| it.into_choice()).ok_or(MODEL_FAILED)?;
        let (capability, read) = extracted(turn, choice, &candidates, Some(&text))?;
        let reviewed = spawn_blocking(move || {
            let read = document.review(extraction_schema(&capability), read.values, reader);
            (capability, read)
        });
        reviewed.await.map_err(|_| UNREADABLE)
    }

    /// The arguments in the message's own text.
    async fn typed(
        &self,
        capability: &Arc<Capability>,
        meter: &mut Meter,
    ) -> Result<Map<String, Value>, Ending> {
        let Self { turn, index, .. } = *self;
        if turn.message.trim().is_empty() {
            return Ok(Map::new());
        }
        let Some(model) = &self.selector.models.primary else {
            return Ok(builtin::typed_arguments(turn, index, capability));
        };
        let offered = [Arc::clone(capability)];
        let asked = self
            .selector
            .ask_models(model, turn, self.settings, &offered, meter);
        let (_, proposal) = asked.await.ok_or(MODEL_FAILED)?;
        match proposal.choice {
            Choice::Call { name, arguments } if name == capability.name() => Ok(arguments),
            _ => Ok(Map::new()),
        }
    }
}

/// With a vision model.
async fn look(
    model: &Model,
    turn: &Turn<'_>,
    candidates: &[Arc<Capability>],
    job: Job,
    meter: &mut Meter,
) -> Result<Extracted, Ending> {
    let jpeg = job.for_vision_model().await.map_err(unreadable)?;
    let prompt = prompts::extraction(turn, candidates, Shown::Image(&jpeg));
    meter.selected_by = Some(model.name().to_owned());
    let choice = model
        .complete(&prompt, &mut meter.models)
        .await
        .ok()
        .and_then(|reply| reply.into_choice());
    extracted(turn, choice.ok_or(UNREADABLE)?, candidates, None)
}

/// A model's own words are never used: they could repeat the document.
fn extracted(
    turn: &Turn<'_>,
    choice: Choice,
    candidates: &[Arc<Capability>],
    text: Option<&str>,
) -> Result<Extracted, Ending> {
    const DEAD_END: Ending = Ending::Unresolved(GapCategory::AgentDeadEnd);

    let (name, given) = match choice {
        Choice::Call { name, arguments } => (name, arguments),
        Choice::Gap => return Err(Ending::UnwantedImage),
        _ => return Err(DEAD_END),
    };
    let capability = candidates
        .iter()
        .find(|candidate| candidate.name() == name)
        .ok_or(DEAD_END)?;
    Ok((
        Arc::clone(capability),
        fields_read(turn, capability, given, text).into(),
    ))
}

fn extraction_schema(capability: &Capability) -> &Value {
    let interpretation = capability.definition.image_interpretation.as_ref();
    interpretation.map_or(&Value::Null, |it| &it.extraction_schema)
}

fn unreadable(cause: Unreadable) -> Ending {
    tracing::warn!(%cause, "an image was not read");
    UNREADABLE
}
