//! Spans and metrics of the runtime. They carry names, ids, codes and numbers, and never text.
//!
//! With no exporter configured, spans are disabled and instruments do nothing.

use std::time::Duration;

use forgium_core::event::RunCompleted;
use forgium_outbound::telemetry::seconds_histogram;
use opentelemetry::metrics::Histogram;
use opentelemetry::{KeyValue, global};
use opentelemetry_http::HeaderExtractor;
use reqwest::header::HeaderMap;
use tracing::Span;
use tracing_opentelemetry::OpenTelemetrySpanExt;

/// Makes `span` a child of the request's `traceparent`, if it has one.
pub fn continue_trace(span: &Span, headers: &HeaderMap) {
    if !span.is_disabled() {
        let parent = global::get_text_map_propagator(|propagator| {
            propagator.extract(&HeaderExtractor(headers))
        });
        let _ = span.set_parent(parent);
    }
}

pub(crate) struct Instruments {
    turn_duration: Histogram<f64>,
}

impl Instruments {
    pub fn new() -> Self {
        Self {
            turn_duration: seconds_histogram("forgium.turn.duration"),
        }
    }

    /// Completes the current span, which is the turn's.
    pub fn record(&self, run: &RunCompleted, duration: Duration) {
        let outcome: &'static str = run.outcome.into();
        self.turn_duration.record(
            duration.as_secs_f64(),
            &[KeyValue::new("forgium.outcome", outcome)],
        );
        let span = Span::current();
        if !span.is_disabled() {
            span.set_attribute("forgium.run.id", run.run_id.to_string());
            span.set_attribute("forgium.outcome", outcome);
            span.set_attribute("gen_ai.conversation.id", run.conversation.to_string());
        }
    }
}
