//! A model as its callers see it: each call is guarded, measured and, if it fails, logged.

use std::sync::Arc;
use std::time::{Duration, Instant};

use tracing::Instrument;

use crate::cause::Cause;
use crate::client::Client;
use crate::failure::ModelFailure;
use crate::instruments::{self, Instruments};
use crate::outage::OutageWatch;
use crate::reply::Listener;
use crate::{Completion, Fragment, ModelSettings, Prompt};

/// What the model calls of one turn have cost.
#[derive(Default)]
pub struct ModelUsage {
    pub time: Duration,
    pub calls: u32,
    pub input_tokens: u32,
    pub output_tokens: u32,
    /// The variables of the models that gave no completion.
    failed: Vec<&'static str>,
}

/// Why a model gave no completion, as far as a caller can act on it. The log says more.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unanswered {
    PromptTooLong,
    Failed,
}

/// Why a model gave nothing usable, for an operator. It never quotes the provider's message.
pub struct Diagnosis {
    pub finding: String,
    pub advice: String,
}

pub struct Model {
    client: Arc<Client>,
    outages: OutageWatch,
    instruments: Instruments,
}

impl Model {
    pub fn new(settings: ModelSettings) -> reqwest::Result<Self> {
        let client = Arc::new(Client::new(settings)?);
        Ok(Self {
            instruments: Instruments::new(&client.settings),
            outages: OutageWatch::new(Arc::clone(&client)),
            client,
        })
    }

    pub fn settings(&self) -> &ModelSettings {
        &self.client.settings
    }

    pub fn name(&self) -> &str {
        &self.settings().name
    }

    pub fn has_failed_in(&self, usage: &ModelUsage) -> bool {
        usage.failed.contains(&self.settings().variable)
    }

    pub async fn complete(
        &self,
        prompt: &Prompt<'_>,
        usage: &mut ModelUsage,
    ) -> Result<Completion, Unanswered> {
        self.call(prompt, usage, None).await
    }

    /// Like [`Self::complete`], handing over the text as it comes.
    pub async fn stream(
        &self,
        prompt: &Prompt<'_>,
        usage: &mut ModelUsage,
        mut on_fragment: impl FnMut(Fragment<'_>) + Send,
    ) -> Result<Completion, Unanswered> {
        self.call(prompt, usage, Some(&mut on_fragment)).await
    }

    /// Like [`Self::complete`], for an operator who wants to be told what the log would say.
    pub async fn examine(&self, prompt: &Prompt<'_>) -> Result<Completion, Diagnosis> {
        self.diagnose(self.client.call(prompt, None).await)
    }

    /// Like [`Self::examine`], asking for a stream.
    pub async fn examine_stream(&self, prompt: &Prompt<'_>) -> Result<Completion, Diagnosis> {
        let mut unheard = |_: Fragment<'_>| {};
        self.diagnose(self.client.call(prompt, Some(&mut unheard)).await)
    }

    fn diagnose(&self, outcome: Result<Completion, ModelFailure>) -> Result<Completion, Diagnosis> {
        let failure = match outcome {
            Ok(completion) => match completion.defect() {
                None => return Ok(completion),
                Some(cause) => ModelFailure::new(cause),
            },
            Err(failure) => failure,
        };
        Err(Diagnosis {
            finding: failure.to_string(),
            advice: failure.cause.advice(self.settings()),
        })
    }

    async fn call(
        &self,
        prompt: &Prompt<'_>,
        usage: &mut ModelUsage,
        listener: Option<&mut Listener<'_>>,
    ) -> Result<Completion, Unanswered> {
        let (span, started) = (instruments::span(self.settings()), Instant::now());
        let outcome = if self.outages.admits().await {
            usage.calls += 1;
            let call = self.client.call(prompt, listener);
            // Boxed, or this future and the one that observes it would each hold room for it.
            let call = Box::pin(call.instrument(span.clone()));
            self.outages.observe(call).await
        } else {
            Err(ModelFailure::new(Cause::CircuitOpen))
        };
        usage.time += started.elapsed();
        self.instruments.record(&span, started.elapsed(), &outcome);

        let completion = outcome.map_err(|failure| {
            failure.log(self.settings());
            usage.failed.push(self.settings().variable);
            match failure.cause {
                Cause::ContextTooSmall => Unanswered::PromptTooLong,
                _ => Unanswered::Failed,
            }
        })?;
        usage.input_tokens = usage.input_tokens.saturating_add(completion.input_tokens);
        usage.output_tokens = usage.output_tokens.saturating_add(completion.output_tokens);
        if let Some(cause) = completion.defect() {
            ModelFailure::new(cause).log(self.settings());
        }
        Ok(completion)
    }
}
