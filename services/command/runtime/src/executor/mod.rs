//! Calls a capability's endpoint. This is the only layer that retries such a call, and each attempt
//! is signed anew.

mod attempt;
mod guard;
mod room;

use std::time::{Duration, Instant};

use forgium_core::capability::{
    AuthType, Capability, Definition, Destinations, Failure, FailureReason, Method, Reach, Request,
};
use forgium_core::context::{Caller, Claims};
use forgium_store::{Snapshot, Store, fresh_id};
use reqwest::Client;
use reqwest::header::{self, HeaderMap, HeaderName, HeaderValue};
use secrecy::ExposeSecret;
use tracing::Instrument;
use tracing::field::Empty;

use attempt::{Attempt, Received};
use room::Room;

use crate::http::{JSON, back_off};
use crate::meter::Meter;
use crate::telemetry;

const CONTEXT_HEADER: HeaderName = HeaderName::from_static("forgium-context");
const FIRST_BACK_OFF: Duration = Duration::from_millis(100);

pub(crate) struct Executor {
    store: Store,
    issuer: String,
    destinations: Destinations,
    public: Client,
    allow_listed: Client,
    room: Room,
}

impl Executor {
    pub fn new(store: Store, issuer: String, destinations: Destinations) -> reqwest::Result<Self> {
        Ok(Self {
            store,
            issuer,
            destinations,
            public: guard::public_client()?,
            allow_listed: guard::allow_listed_client()?,
            room: Room::new(),
        })
    }

    pub fn destinations(&self) -> &Destinations {
        &self.destinations
    }

    pub async fn call(
        &self,
        snapshot: &Snapshot,
        caller: Caller<'_>,
        capability: &Capability,
        request: &Request,
        meter: &mut Meter,
    ) -> Result<Received, Failure> {
        let started = Instant::now();
        let received = self
            .call_with_retries(snapshot, caller, capability, request, meter)
            .await;
        meter.in_endpoint += started.elapsed();
        received.inspect_err(|failure| {
            // Not the detail: for an invalid reply it names the reply's own keys.
            let reason: &str = failure.reason.into();
            let (account_id, capability_id) = (caller.account_id, capability.id);
            let hint =
                (failure.reason == FailureReason::DestinationBlocked).then_some(&failure.detail);
            tracing::warn!(%account_id, %capability_id, reason, hint, "an endpoint call failed");
        })
    }

    async fn call_with_retries(
        &self,
        snapshot: &Snapshot,
        caller: Caller<'_>,
        capability: &Capability,
        request: &Request,
        meter: &mut Meter,
    ) -> Result<Received, Failure> {
        let client = self.client_for(request)?;
        let definition = &capability.definition;
        let mut retries = 0;
        loop {
            let span = attempt_span(capability, retries);
            let outgoing =
                span.in_scope(|| self.outgoing(snapshot, caller, capability, request))?;
            let attempt = Attempt {
                account_id: caller.account_id,
                capability,
                request,
                client,
                room: &self.room,
                time_left: definition.timeout(),
            };
            let outcome = attempt.make(outgoing).instrument(span.clone()).await;
            let Err(failure) = &outcome else {
                meter.endpoint_called = true;
                return outcome;
            };
            meter.endpoint_called |= failure.reason != FailureReason::DestinationBlocked;
            telemetry::mark_failed(&span, failure.reason.into());
            if !failure.is_transient || retries == definition.retry_count {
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

    fn outgoing(
        &self,
        snapshot: &Snapshot,
        caller: Caller<'_>,
        capability: &Capability,
        request: &Request,
    ) -> Result<reqwest::Request, Failure> {
        let claims = Claims::new(
            &self.issuer,
            caller,
            capability,
            request,
            forgium_log::now(),
            fresh_id(),
        );
        let context = self.store.context_key().sign_context(&claims);
        let mut headers = headers(snapshot, &capability.definition, context).ok_or_else(|| {
            let detail = "The capability's credential cannot be used. Store it again.";
            Failure::new(FailureReason::CredentialUnavailable, detail)
        })?;
        telemetry::inject_trace(&mut headers);

        let mut outgoing = reqwest::Request::new(reqwest::Method::GET, request.url.clone());
        if request.method == Method::Post {
            headers.entry(header::CONTENT_TYPE).or_insert(JSON);
            *outgoing.method_mut() = reqwest::Method::POST;
            *outgoing.body_mut() = Some(request.body.clone().into());
        }
        *outgoing.headers_mut() = headers;
        Ok(outgoing)
    }
}

fn headers(snapshot: &Snapshot, definition: &Definition, context: String) -> Option<HeaderMap> {
    let sensitive = |text: String| {
        let mut value = HeaderValue::try_from(text).ok()?;
        value.set_sensitive(true);
        Some(value)
    };
    let mut headers = HeaderMap::with_capacity(definition.safe_headers.len() + 6);
    headers.insert(header::ACCEPT, JSON);
    for (name, value) in &definition.safe_headers {
        headers.insert(HeaderName::try_from(name).ok()?, value.try_into().ok()?);
    }
    let secret = snapshot
        .credential(&definition.auth.credential_ref)?
        .expose_secret();
    let (name, value) = match definition.auth.kind {
        AuthType::Bearer => (header::AUTHORIZATION, format!("Bearer {secret}")),
        AuthType::ApiKey => (
            definition.auth.header.as_ref()?.try_into().ok()?,
            secret.to_owned(),
        ),
    };
    headers.insert(name, sensitive(value)?);
    headers.insert(CONTEXT_HEADER, sensitive(context)?);
    Some(headers)
}

/// It has no URL, which can hold the user's values.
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
