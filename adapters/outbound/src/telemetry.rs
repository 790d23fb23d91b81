//! Spans and metrics of outgoing calls. They carry names, codes and numbers, and never text.

use opentelemetry::global;
use opentelemetry::metrics::Histogram;
use opentelemetry_http::HeaderInjector;
use reqwest::header::HeaderMap;
use tracing::Span;
use tracing_opentelemetry::OpenTelemetrySpanExt;

/// The GenAI conventions' buckets for seconds.
const SECONDS: [f64; 14] = [
    0.01, 0.02, 0.04, 0.08, 0.16, 0.32, 0.64, 1.28, 2.56, 5.12, 10.24, 20.48, 40.96, 81.92,
];

pub fn inject_trace(headers: &mut HeaderMap) {
    let span = Span::current();
    if !span.is_disabled() {
        let context = span.context();
        global::get_text_map_propagator(|propagator| {
            propagator.inject_context(&context, &mut HeaderInjector(headers))
        });
    }
}

pub fn mark_failed(span: &Span, reason: &'static str) {
    if !span.is_disabled() {
        span.set_attribute("error.type", reason);
        span.set_status(opentelemetry::trace::Status::error(reason));
    }
}

pub fn seconds_histogram(name: &'static str) -> Histogram<f64> {
    global::meter("forgium")
        .f64_histogram(name)
        .with_unit("s")
        .with_boundaries(SECONDS.to_vec())
        .build()
}
