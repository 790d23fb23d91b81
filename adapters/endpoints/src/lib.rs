//! Calls a capability's endpoint. This is the only layer that retries such a call, and each attempt
//! is signed anew.
//!
//! `credentials` and `signing` say how a call is authorised, and `http` is the transport that carries it.

mod breakers;
mod budget;
mod credentials;
mod guard;
mod http;
mod oauth;
mod signing;

use std::time::{Duration, Instant};

use forgium_core::capability::{
    Arguments, Auth, Capability, Destinations, Failure, FailureReason, Strictness,
};
use forgium_core::identity::Identity;
use forgium_outbound::http::back_off;
use forgium_outbound::telemetry;
use forgium_store::{Snapshot, Store};
use forgium_text::Language;
use tracing::Instrument;
use tracing::field::Empty;

use breakers::Breakers;
use budget::ResultBudget;
pub use budget::ResultMemory;
use credentials::Credential;
use guard::Clients;
use http::Attempt;
pub use http::Received;
use oauth::Tokens;
use signing::Signer;

const FIRST_BACK_OFF: Duration = Duration::from_millis(100);

pub struct Endpoints {
    signer: Signer,
    clients: Clients,
    tokens: Tokens,
    breakers: Breakers,
    budget: ResultBudget,
}

/// One call to make, and whom it is made for.
#[derive(Clone, Copy)]
pub struct Call<'a> {
    pub account: &'a Snapshot,
    pub identity: &'a Identity,
    pub conversation_id: &'a str,
    pub capability: &'a Capability,
    pub arguments: &'a Arguments,
    /// The turn's language, for a host that words something itself, such as a confirmation.
    pub language: Option<Language>,
    /// A contract test is strict, and also tries an endpoint that is thought to be down.
    pub strictness: Strictness,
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
            signer: Signer { store, issuer },
            clients: Clients::new(destinations)?,
            tokens: Tokens::new(),
            breakers: Breakers::new(),
            budget: ResultBudget::new(),
        })
    }

    pub fn destinations(&self) -> &Destinations {
        &self.clients.destinations
    }

    pub async fn call(
        &self,
        call: Call<'_>,
        usage: &mut EndpointUsage,
    ) -> Result<Received, Failure> {
        if call.strictness == Strictness::Lenient {
            self.breakers.admit(call.capability)?;
        }
        let started = Instant::now();
        let received = self.call_with_retries(call, usage).await;
        usage.time += started.elapsed();
        self.breakers
            .record(call.capability, received.as_ref().err());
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
        let definition = &call.capability.definition;
        let (mut retries, mut may_renew) = (0, matches!(definition.auth, Auth::Oauth2(_)));
        loop {
            let span = attempt_span(call.capability, retries);
            let outcome = self.attempt(call, usage).instrument(span.clone()).await;
            let Err(failure) = &outcome else {
                return outcome;
            };
            telemetry::mark_failed(&span, failure.reason.into());
            drop(span);
            if failure.status == Some(401) && std::mem::take(&mut may_renew) {
                continue;
            }
            if !failure.is_transient || retries == definition.retry_count {
                return outcome;
            }
            tokio::time::sleep(back_off(FIRST_BACK_OFF, retries)).await;
            retries += 1;
        }
    }

    async fn attempt(
        &self,
        call: Call<'_>,
        usage: &mut EndpointUsage,
    ) -> Result<Received, Failure> {
        let credential = Credential::of(call, &self.tokens, &self.clients).await?;
        let outcome = Attempt::new(self, call, &credential).make(usage).await;
        if let Auth::Oauth2(client) = &call.capability.definition.auth
            && outcome.as_ref().is_err_and(|it| it.status == Some(401))
            && let Some(token) = credential.secrets().next()
        {
            self.tokens.discard(call, client, token).await;
        }
        outcome
    }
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
