//! Calls a capability's endpoint. This is the only layer that retries such a call, and each attempt
//! is signed anew.
//!
//! `credentials` and `signing` say how a call is authorised, `link` sends its requests, and `http` and
//! `mcp` are the protocols that it may speak.

mod breakers;
mod budget;
mod credentials;
mod guard;
mod http;
mod link;
mod mcp;
mod oauth;
mod signing;

use std::time::{Duration, Instant};

use forgium_core::capability::{
    Arguments, Auth, CallResult, Capability, Destinations, Failure, FailureReason, Reply,
    Strictness,
};
use forgium_core::identity::{Identity, Source};
use forgium_outbound::http::back_off;
use forgium_outbound::{block_if_large, telemetry};
use forgium_store::{Snapshot, Store};
use forgium_text::Language;
use reqwest::header::HeaderMap;
use tracing::Instrument;
use tracing::field::Empty;

use breakers::Breakers;
use budget::ResultBudget;
pub use budget::ResultMemory;
use credentials::Credential;
use guard::Clients;
use link::{Link, Sender};
use mcp::OlderServers;
pub use mcp::{McpServer, list_tools};
use oauth::Tokens;
use signing::Signer;

const FIRST_BACK_OFF: Duration = Duration::from_millis(100);

pub struct Endpoints {
    signer: Signer,
    clients: Clients,
    tokens: Tokens,
    breakers: Breakers,
    budget: ResultBudget,
    older_servers: OlderServers,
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

pub struct Received {
    pub result: CallResult,
    /// The memory that a large result may hold. Keep it for as long as the result.
    pub memory: Option<ResultMemory>,
}

/// A successful reply that has not been read yet.
struct Fetched {
    headers: HeaderMap,
    body: Vec<u8>,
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
            older_servers: OlderServers::new(),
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
        let definition = &call.capability.definition;
        let sender = Sender::Capability(self, call);
        let mut link = Link::new(sender, Some(&credential), definition.timeout(), usage);
        let fetched = match &definition.mcp_tool {
            // Boxed, so that a plain call does not carry room for a session.
            Some(tool) => Box::pin(mcp::fetch(&mut link, call, tool, &self.older_servers))
                .await
                .map(Some),
            None => http::fetch(&mut link, call).await,
        };
        if let Auth::Oauth2(client) = &definition.auth
            && fetched.as_ref().is_err_and(|it| it.status == Some(401))
            && let Some(token) = credential.secrets().next()
        {
            self.tokens.discard(call, client, token).await;
        }
        let result = match fetched? {
            Some(fetched) => read(call, &credential, &fetched)?,
            None => CallResult::Empty,
        };
        let memory = link.memory;
        Ok(Received { result, memory })
    }
}

fn read(call: Call<'_>, credential: &Credential, fetched: &Fetched) -> Result<CallResult, Failure> {
    let user_token = call.identity.value_of(&Source::UserToken);
    let reply = Reply {
        arguments: call.arguments,
        headers: &fetched.headers,
        body: &fetched.body,
        secrets: &Vec::from_iter(credential.secrets().chain(user_token)),
    };
    let (capability, now) = (call.capability, forgium_log::now());
    block_if_large(fetched.body.len(), || {
        capability.read_reply(&reply, call.strictness, now)
    })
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
