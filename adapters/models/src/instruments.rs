//! The spans and metrics of a model's calls, by OpenTelemetry's GenAI conventions.

use std::time::Duration;

use forgium_outbound::telemetry;
use opentelemetry::KeyValue;
use opentelemetry::metrics::Histogram;
use tracing::Span;
use tracing::field::Empty;

use crate::failure::ModelFailure;
use crate::{Completion, ModelSettings};

const OPERATION: &str = "chat";

pub(crate) struct Instruments {
    attributes: [KeyValue; 3],
    duration: Histogram<f64>,
    tokens: Histogram<u64>,
}

impl Instruments {
    pub fn new(settings: &ModelSettings) -> Self {
        Self {
            attributes: [
                KeyValue::new("gen_ai.operation.name", OPERATION),
                KeyValue::new("gen_ai.provider.name", settings.api.provider()),
                KeyValue::new("gen_ai.request.model", settings.name.clone()),
            ],
            duration: telemetry::seconds_histogram("gen_ai.client.operation.duration"),
            tokens: opentelemetry::global::meter("forgium")
                .u64_histogram("gen_ai.client.token.usage")
                .with_unit("{token}")
                .build(),
        }
    }

    pub fn record(&self, span: &Span, time: Duration, outcome: &Result<Completion, ModelFailure>) {
        let completion = match outcome {
            Ok(completion) => completion,
            Err(failure) => {
                let code = failure.cause.code();
                telemetry::mark_failed(span, code);
                let attributes = self.attributes_and("error.type", code);
                return self.duration.record(time.as_secs_f64(), &attributes);
            }
        };
        self.duration.record(time.as_secs_f64(), &self.attributes);
        let (input, output) = (completion.input_tokens, completion.output_tokens);
        span.record("gen_ai.usage.input_tokens", i64::from(input));
        span.record("gen_ai.usage.output_tokens", i64::from(output));
        for (kind, count) in [("input", input), ("output", output)] {
            let attributes = self.attributes_and("gen_ai.token.type", kind);
            self.tokens.record(count.into(), &attributes);
        }
    }

    fn attributes_and(&self, key: &'static str, value: &'static str) -> [KeyValue; 4] {
        let [operation, provider, model] = self.attributes.clone();
        [operation, provider, model, KeyValue::new(key, value)]
    }
}

pub(crate) fn span(settings: &ModelSettings) -> Span {
    tracing::info_span!(
        "chat",
        otel.name = format!("{OPERATION} {}", settings.name),
        otel.kind = "client",
        gen_ai.operation.name = OPERATION,
        gen_ai.provider.name = settings.api.provider(),
        gen_ai.request.model = settings.name,
        gen_ai.usage.input_tokens = Empty,
        gen_ai.usage.output_tokens = Empty,
        server.address = settings.url.host_str(),
    )
}
