//! Logs on standard error and, when `OTEL_*` names a collector, traces and metrics over OTLP.

use anyhow::Result;
use opentelemetry::trace::TracerProvider;
use opentelemetry::{Key, global};
use opentelemetry_sdk::Resource;
use opentelemetry_sdk::metrics::SdkMeterProvider;
use opentelemetry_sdk::propagation::TraceContextPropagator;
use opentelemetry_sdk::trace::SdkTracerProvider;
use tracing_subscriber::filter::{FilterExt, filter_fn};
use tracing_subscriber::prelude::*;
use tracing_subscriber::{EnvFilter, fmt};

#[derive(Clone, Copy)]
pub enum LogFormat {
    Json,
    Text,
}

/// Dropping it sends what is still buffered.
pub struct Telemetry {
    traces: Option<SdkTracerProvider>,
    metrics: Option<SdkMeterProvider>,
}

impl Telemetry {
    pub fn start(format: LogFormat) -> Result<Self> {
        // The exporters' blocking HTTP clients cannot be built on an async thread.
        let telemetry = tokio::task::block_in_place(Self::exporters)?;

        let logs = fmt::layer().with_writer(std::io::stderr);
        let logs = match format {
            LogFormat::Json => logs.json().flatten_event(true).boxed(),
            LogFormat::Text => logs
                .with_target(false)
                .with_ansi(std::io::IsTerminal::is_terminal(&std::io::stderr()))
                .boxed(),
        };
        let level =
            EnvFilter::try_from_default_env().unwrap_or_else(|_| "warn,forgium=info".into());
        // `rmcp` logs whole messages, which hold users' values.
        let loggable = filter_fn(|it| it.is_event() && !it.target().starts_with("rmcp"));
        let logs = logs.with_filter(loggable.and(level));
        // Without an exporter nothing wants spans, and so they cost nothing.
        let has_exporter = telemetry.traces.is_some();
        let wanted = filter_fn(move |metadata| has_exporter || metadata.is_event());
        // Only our own spans: a library's could hold a URL with a user's values in it.
        let ours =
            filter_fn(|metadata| metadata.is_span() && metadata.target().starts_with("forgium"));
        let spans = telemetry.traces.as_ref().map(|provider| {
            let layer = tracing_opentelemetry::layer().with_tracer(provider.tracer("forgium"));
            layer
                .with_location(false)
                .with_threads(false)
                .with_tracked_inactivity(false)
                .with_filter(ours)
        });
        tracing_subscriber::registry()
            .with(logs)
            .with(spans)
            .with(wanted)
            .try_init()?;
        // A panic's message is not logged, because it can quote the text that was being read.
        std::panic::set_hook(Box::new(|panic| {
            tracing::error!(at = panic.location().map(display), "a task panicked");
        }));
        Ok(telemetry)
    }

    fn exporters() -> Result<Self> {
        let resource = resource();
        let mut telemetry = Self {
            traces: None,
            metrics: None,
        };
        if is_exported("TRACES") {
            let exporter = opentelemetry_otlp::SpanExporter::builder()
                .with_http()
                .build()?;
            let provider = SdkTracerProvider::builder().with_resource(resource.clone());
            telemetry.traces = Some(provider.with_batch_exporter(exporter).build());
            global::set_text_map_propagator(TraceContextPropagator::new());
        }
        if is_exported("METRICS") {
            let exporter = opentelemetry_otlp::MetricExporter::builder()
                .with_http()
                .build()?;
            let provider = SdkMeterProvider::builder()
                .with_resource(resource)
                .with_periodic_exporter(exporter)
                .build();
            global::set_meter_provider(provider.clone());
            telemetry.metrics = Some(provider);
        }
        Ok(telemetry)
    }
}

impl Drop for Telemetry {
    fn drop(&mut self) {
        let traces = self.traces.as_ref().map(SdkTracerProvider::shutdown);
        let metrics = self.metrics.as_ref().map(SdkMeterProvider::shutdown);
        if let Some(error) = traces.into_iter().chain(metrics).find_map(Result::err) {
            tracing::warn!(%error, "the last telemetry was not exported");
        }
    }
}

/// The service is called `forgium` unless one of the usual variables names it.
fn resource() -> Resource {
    let detected = Resource::builder().build();
    let name = detected.get(&Key::from_static_str("service.name"));
    if name.is_some_and(|name| !name.as_str().starts_with("unknown_service")) {
        return detected;
    }
    Resource::builder().with_service_name("forgium").build()
}

fn is_exported(signal: &str) -> bool {
    let is =
        |name: &str, value: &str| variable(name).is_some_and(|set| set.eq_ignore_ascii_case(value));
    let endpoint = variable("OTEL_EXPORTER_OTLP_ENDPOINT")
        .or(variable(&format!("OTEL_EXPORTER_OTLP_{signal}_ENDPOINT")));
    endpoint.is_some()
        && !is("OTEL_SDK_DISABLED", "true")
        && !is(&format!("OTEL_{signal}_EXPORTER"), "none")
}

fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.is_empty())
}
