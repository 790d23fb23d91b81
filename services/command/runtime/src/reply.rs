//! What the caller of a turn gets in the end.

use forgium_answers::Citation;
use forgium_conversation::Conclusion;
use forgium_core::event::RunCompleted;
use forgium_core::id::{InteractionId, MessageId, RunId};
use forgium_core::interaction::{Interaction, Kind};
use forgium_core::run::{CapabilityTrace, Outcome, TimingView};
use serde::Serialize;
use serde_json::Value;
use utoipa::ToSchema;

#[derive(Serialize, ToSchema)]
pub struct Reply {
    conversation_id: String,
    message_id: MessageId,
    run_id: RunId,
    text: String,
    /// Where each value in `text` came from.
    citations: Vec<Citation>,
    outcome: Outcome,
    model: String,
    timing: TimingView,
    capability_trace: CapabilityTrace,
    benchmark_observation: Observation,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    suggestions: Vec<SuggestionView>,
    #[serde(skip_serializing_if = "Option::is_none")]
    interaction: Option<Box<InteractionView>>,
}

#[derive(Serialize, ToSchema)]
struct Observation {
    outcome: Outcome,
    capability: Option<String>,
    endpoint_called: bool,
    model_calls: u32,
}

#[derive(Serialize, ToSchema)]
struct SuggestionView {
    text: String,
    capability: String,
}

#[derive(Serialize, ToSchema)]
struct InteractionView {
    owner: &'static str,
    interaction_id: InteractionId,
    r#type: Kind,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(value_type = Option<Object>)]
    confirmation: Option<Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(value_type = Option<Object>)]
    selection: Option<Value>,
}

impl Reply {
    pub(crate) fn new(
        conversation_id: &str,
        run: &RunCompleted,
        conclusion: &Conclusion,
        endpoint_called: bool,
    ) -> Self {
        let suggestions = conclusion
            .memory
            .suggestions
            .iter()
            .map(|suggestion| SuggestionView {
                text: suggestion.text.clone(),
                capability: suggestion.capability.clone(),
            });
        Self {
            conversation_id: conversation_id.to_owned(),
            message_id: run.message_id,
            run_id: run.run_id,
            text: conclusion.memory.reply.clone(),
            citations: conclusion.citations.clone(),
            outcome: run.outcome,
            model: run.model.clone(),
            timing: run.timing.into(),
            capability_trace: run.into(),
            benchmark_observation: Observation {
                outcome: run.outcome,
                capability: run.capability.clone(),
                endpoint_called,
                model_calls: run.usage.model_calls,
            },
            suggestions: suggestions.collect(),
            interaction: None,
        }
    }

    pub(crate) fn run_id(&self) -> RunId {
        self.run_id
    }

    /// The reply as it is stored, unless it holds a host's references, which are never stored.
    pub(crate) fn for_a_retry(&self) -> Option<String> {
        let json = || serde_json::to_string(self).expect("a reply is plain data");
        self.interaction.is_none().then(json)
    }

    /// This is the only place that the host's object ever goes.
    pub(crate) fn hand_over(&mut self, interaction_id: InteractionId, interaction: Interaction) {
        let (confirmation, selection) = match interaction.kind {
            Kind::Confirmation => (Some(interaction.host_object), None),
            Kind::Selection => (None, Some(interaction.host_object)),
        };
        self.interaction = Some(Box::new(InteractionView {
            owner: "host",
            interaction_id,
            r#type: interaction.kind,
            confirmation,
            selection,
        }));
    }
}
