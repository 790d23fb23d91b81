//! Calls a capability's endpoint. This is the only layer that retries such a call, and each attempt
//! is signed anew.
//!
//! `credentials` says how a call is authorised, and `http` is the transport that carries it.

mod budget;
mod credentials;
mod guard;
mod http;

use std::time::{Duration, Instant};

use forgium_core::capability::{Capability, Destinations, Failure, FailureReason, Reach, Request};
use forgium_core::context::{Caller, Claims};
use forgium_outbound::http::back_off;
use forgium_outbound::telemetry;
use forgium_store::{Snapshot, Store, fresh_id};
use forgium_text::Language;
use reqwest::Client;
use reqwest::header::{ACCEPT_LANGUAGE, HeaderMap, HeaderName, HeaderValue};
use tracing::Instrument;
use tracing::field::Empty;

use budget::ResultBudget;
pub use budget::ResultMemory;
use http::Attempt;
pub use http::Received;

const CONTEXT_HEADER: HeaderName = HeaderName::from_static("forgium-context");
const FIRST_BACK_OFF: Duration = Duration::from_millis(100);

pub struct Endpoints {
    store: Store,
    issuer: String,
    destinations: Destinations,
    public: Client,
    allow_listed: Client,
    budget: ResultBudget,
}

/// One call to make, and whom it is made for.
#[derive(Clone, Copy)]
pub struct Call<'a> {
    pub account: &'a Snapshot,
    pub caller: Caller<'a>,
    pub capability: &'a Capability,
    pub request: &'a Request,
    /// The turn's language, for a host that words something itself, such as a confirmation.
    pub language: Option<Language>,
}

/// What the endpoint calls of one turn have cost.
#[derive(Default)]
pub struct EndpointUsage {
    pub time: Duration,
    /// A request left this node.
    pub was_called: bool,
}

impl Endpoints {
    pub fn new(store: Store, issuer: String, destinations: Destinations) -> reqwest::Result<Self> {
        Ok(Self {
            store,
            issuer,
            destinations,
            public: guard::public_client()?,
            allow_listed: guard::allow_listed_client()?,
            budget: ResultBudget::new(),
        })
    }

    pub fn destinations(&self) -> &Destinations {
        &self.destinations
    }

    pub async fn call(
        &self,
        call: Call<'_>,
        usage: &mut EndpointUsage,
    ) -> Result<Received, Failure> {
        let started = Instant::now();
        let received = self.call_with_retries(call, usage).await;
        usage.time += started.elapsed();
        received.inspect_err(|failure| {
            // The detail is not logged, because for an invalid reply it names the reply's own keys.
            let reason: &str = failure.reason.into();
            let (account_id, capability_id) = (call.account.id, call.capability.id);
            let hint =
                (failure.reason == FailureReason::DestinationBlocked).then_some(&failure.detail);
            tracing::warn!(%account_id, %capability_id, reason, hint, "an endpoint call failed");
        })
    }

    async fn call_with_retries(
        &self,
        call: Call<'_>,
        usage: &mut EndpointUsage,
    ) -> Result<Received, Failure> {
        let client = self.client_for(call.request)?;
        let mut retries = 0;
        loop {
            let span = attempt_span(call.capability, retries);
            let headers = span.in_scope(|| self.identifying_headers(call))?;
            let attempt = Attempt::new(call, client, &self.budget);
            let outcome = attempt.make(headers).instrument(span.clone()).await;
            let Err(failure) = &outcome else {
                usage.was_called = true;
                return outcome;
            };
            usage.was_called |= failure.reason != FailureReason::DestinationBlocked;
            telemetry::mark_failed(&span, failure.reason.into());
            if !failure.is_transient || retries == call.capability.definition.retry_count {
                return outcome;
            }
            drop(span);
            tokio::time::sleep(back_off(FIRST_BACK_OFF, retries)).await;
            retries += 1;
        }
    }

    fn client_for(&self, request: &Request) -> Result<&Client, Failure> {
        match self.destinations.judge(&request.url) {
            Ok(Reach::Public) => Ok(&self.public),
            Ok(Reach::AllowListed) => Ok(&self.allow_listed),
            Err(objection) => {
                let detail = format!("The URL {objection}.");
                Err(Failure::new(FailureReason::DestinationBlocked, detail))
            }
        }
    }

    /// The headers that every transport sends: the capability's own, the credential, the signed
    /// context and the trace.
    fn identifying_headers(&self, call: Call<'_>) -> Result<HeaderMap, Failure> {
        let (now, token_id) = (forgium_log::now(), fresh_id());
        let claims = Claims::new(
            &self.issuer,
            call.caller,
            call.capability,
            call.request,
            now,
            token_id,
        );
        let context = self.store.signing_keys().context().sign_context(&claims);
        let mut headers = signed_headers(call, context).ok_or_else(|| {
            let detail = "The capability's credential cannot be used. Store it again.";
            Failure::new(FailureReason::CredentialUnavailable, detail)
        })?;
        telemetry::inject_trace(&mut headers);
        Ok(headers)
    }
}

fn signed_headers(call: Call<'_>, context: String) -> Option<HeaderMap> {
    let definition = &call.capability.definition;
    let mut headers = HeaderMap::with_capacity(definition.safe_headers.len() + 7);
    if let Some(language) = call.language {
        headers.insert(
            ACCEPT_LANGUAGE,
            HeaderValue::from_static(language.pick("es", "en")),
        );
    }
    for (name, value) in &definition.safe_headers {
        headers.insert(HeaderName::try_from(name).ok()?, value.try_into().ok()?);
    }
    let (name, credential) = credentials::header(call.account, &definition.auth)?;
    headers.insert(name, credential);
    headers.insert(CONTEXT_HEADER, credentials::sensitive(context)?);
    Some(headers)
}

/// The span has no URL, because a URL can hold the user's values.
fn attempt_span(capability: &Capability, retries: u32) -> tracing::Span {
    tracing::info_span!(
        "execute_tool",
        otel.name = format!("execute_tool {}", capability.name()),
        otel.kind = "client",
        gen_ai.operation.name = "execute_tool",
        gen_ai.tool.name = capability.name(),
        forgium.capability.revision = capability.revision.0,
        http.request.resend_count = retries,
        http.response.status_code = Empty,
    )
}
