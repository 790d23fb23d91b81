//! The client for language models.
//!
//! Callers give a [`Prompt`] and get a [`Completion`], and neither belongs to a provider. A provider
//! module, such as `chat`, encodes the one and decodes the other. Retries, limits and telemetry are
//! the same for all.

mod cause;
mod chat;
mod completion;
mod failure;
mod prompt;
mod visible;

use std::time::{Duration, Instant};

use bytes::Bytes;
use forgium_core::capability::is_loopback;
use forgium_outbound::http::{self, Download, JSON, back_off};
use forgium_outbound::telemetry;
use opentelemetry::KeyValue;
use opentelemetry::metrics::Histogram;
use reqwest::header::CONTENT_TYPE;
use reqwest::{Client, Response};
use secrecy::{ExposeSecret, SecretString};
use tracing::Instrument;
use tracing::field::Empty;
use url::Url;

use cause::Cause;
pub use chat::ExtraBody;
pub use completion::{Completion, Proposal};
use failure::ModelFailure;
pub use prompt::{Message, Prompt, REPORT_GAP, Role, Tool};
pub use visible::Fragment;

/// OpenTelemetry names a provider after the API that is spoken to it.
const PROVIDER: &str = "openai";

const MAX_RETRIES: u32 = 2;
const FIRST_BACK_OFF: Duration = Duration::from_millis(250);
/// A user is waiting, so a provider that asks for a longer pause is given up on.
const LONGEST_PAUSE: Duration = Duration::from_secs(5);
const MAX_REPLY_BYTES: usize = 8 << 20;

#[derive(Clone)]
pub struct ModelSettings {
    /// A base such as `https://api.openai.com/v1`.
    pub url: Url,
    pub name: String,
    pub api_key: Option<SecretString>,
    /// For one call, with its retries.
    pub timeout: Duration,
    pub extra_body: ExtraBody,
}

/// What the model calls of one turn have cost.
#[derive(Default)]
pub struct ModelUsage {
    pub time: Duration,
    pub calls: u32,
    pub input_tokens: u32,
    pub output_tokens: u32,
}

/// Why a model gave no completion, as far as a caller can act on it. The log says more.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unanswered {
    PromptTooLong,
    Failed,
}

pub struct Model {
    settings: ModelSettings,
    url: Url,
    http: Client,
    duration: Histogram<f64>,
    tokens: Histogram<u64>,
}

impl Model {
    pub fn new(settings: ModelSettings) -> reqwest::Result<Self> {
        // A proxy is for getting out. It has no business seeing prompts to a model on this machine.
        let http = match is_loopback(&settings.url) {
            true => http::client().no_proxy(),
            false => http::client(),
        };
        let meter = opentelemetry::global::meter("forgium");
        Ok(Self {
            url: chat::url(&settings.url),
            http: http.build()?,
            duration: telemetry::seconds_histogram("gen_ai.client.operation.duration"),
            tokens: meter
                .u64_histogram("gen_ai.client.token.usage")
                .with_unit("{token}")
                .build(),
            settings,
        })
    }

    pub fn name(&self) -> &str {
        &self.settings.name
    }

    pub async fn complete(
        &self,
        prompt: &Prompt<'_>,
        usage: &mut ModelUsage,
    ) -> Result<Completion, Unanswered> {
        let body = chat::encode(prompt, self.name(), &self.settings.extra_body, false);
        self.metered(usage, async { read_whole(self.send(body).await?).await })
            .await
    }

    /// Like [`Self::complete`], handing over the text as it comes.
    pub async fn stream(
        &self,
        prompt: &Prompt<'_>,
        usage: &mut ModelUsage,
        on_fragment: impl FnMut(Fragment<'_>),
    ) -> Result<Completion, Unanswered> {
        let body = chat::encode(prompt, self.name(), &self.settings.extra_body, true);
        let call = async {
            let response = self.send(body).await?;
            let media_type = response.headers().get(CONTENT_TYPE);
            match media_type.is_some_and(|name| name.as_bytes().starts_with(b"text/event-stream")) {
                true => chat::decode_stream(response, on_fragment).await,
                false => read_whole(response).await,
            }
        };
        self.metered(usage, call).await
    }

    /// Retries only until a reply begins, so that no text is ever produced twice.
    async fn send(&self, body: Bytes) -> Result<Response, ModelFailure> {
        let mut retries = 0;
        loop {
            let failure = match self.http.execute(self.outgoing(body.clone())?).await {
                Ok(response) if response.status().is_success() => return Ok(response),
                Ok(response) => ModelFailure::read(response).await,
                Err(error) => ModelFailure::unreachable(&error),
            };
            let pause = failure
                .retry_after
                .unwrap_or_else(|| back_off(FIRST_BACK_OFF, retries));
            if !failure.is_transient() || retries == MAX_RETRIES || pause > LONGEST_PAUSE {
                return Err(failure);
            }
            tokio::time::sleep(pause).await;
            retries += 1;
        }
    }

    fn outgoing(&self, body: Bytes) -> Result<reqwest::Request, ModelFailure> {
        let mut builder = self.http.post(self.url.clone()).header(CONTENT_TYPE, JSON);
        if let Some(key) = &self.settings.api_key {
            builder = builder.bearer_auth(key.expose_secret());
        }
        let mut outgoing = builder
            .body(body)
            .build()
            .map_err(|error| ModelFailure::unreachable(&error))?;
        telemetry::inject_trace(outgoing.headers_mut());
        Ok(outgoing)
    }

    async fn metered(
        &self,
        usage: &mut ModelUsage,
        call: impl Future<Output = Result<Completion, ModelFailure>>,
    ) -> Result<Completion, Unanswered> {
        let (span, started) = (self.span(), Instant::now());
        let call = tokio::time::timeout(self.settings.timeout, call.instrument(span.clone()));
        let outcome = call
            .await
            .unwrap_or_else(|_| Err(ModelFailure::new(Cause::Timeout)));
        usage.time += started.elapsed();
        usage.calls += 1;

        let attributes = [
            KeyValue::new("gen_ai.operation.name", "chat"),
            KeyValue::new("gen_ai.provider.name", PROVIDER),
            KeyValue::new("gen_ai.request.model", self.name().to_owned()),
        ];
        let error = |failure: &ModelFailure| KeyValue::new("error.type", failure.cause.code());
        let mut with_error = attributes.to_vec();
        with_error.extend(outcome.as_ref().err().map(error));
        self.duration
            .record(started.elapsed().as_secs_f64(), &with_error);
        let completion = outcome.map_err(|failure| {
            telemetry::mark_failed(&span, failure.cause.code());
            failure.log(self.name());

            match failure.cause {
                Cause::ContextTooSmall => Unanswered::PromptTooLong,
                _ => Unanswered::Failed,
            }
        })?;

        let (input, output) = (completion.input_tokens, completion.output_tokens);
        usage.input_tokens = usage.input_tokens.saturating_add(input);
        usage.output_tokens = usage.output_tokens.saturating_add(output);
        span.record("gen_ai.usage.input_tokens", i64::from(input));
        span.record("gen_ai.usage.output_tokens", i64::from(output));
        for (kind, count) in [("input", input), ("output", output)] {
            let [operation, provider, model] = attributes.clone();
            let kind = KeyValue::new("gen_ai.token.type", kind);
            self.tokens
                .record(count.into(), &[operation, provider, model, kind]);
        }
        if completion.is_cut_off {
            ModelFailure::new(Cause::CutOff).log(self.name());
        }
        Ok(completion)
    }

    fn span(&self) -> tracing::Span {
        tracing::info_span!(
            "chat",
            otel.name = format!("chat {}", self.name()),
            otel.kind = "client",
            gen_ai.operation.name = "chat",
            gen_ai.provider.name = PROVIDER,
            gen_ai.request.model = self.name(),
            gen_ai.usage.input_tokens = Empty,
            gen_ai.usage.output_tokens = Empty,
            server.address = self.url.host_str(),
        )
    }
}

async fn read_whole(response: Response) -> Result<Completion, ModelFailure> {
    let body = Download::of(response).whole(MAX_REPLY_BYTES).await;
    let body = body.map_err(|error| ModelFailure::unreachable(&error))?;
    // Some gateways report an error with a 200.
    chat::decode(&body).ok_or_else(|| ModelFailure::of_body(200, &body))
}
