//! The plain HTTP transport: one request to an endpoint, and the reading of its reply.

use std::time::{Duration, Instant};

use forgium_core::capability::{
    ALLOW_LIST_SETTING, CallResult, Failure, FailureReason, MAX_REPLY_BYTES, Method, Request,
    StatusMeaning,
};
use forgium_outbound::http::{Download, JSON, root_cause};
use forgium_outbound::{LARGE_BYTES, block_if_large};
use reqwest::Client;
use reqwest::header::{ACCEPT, CONTENT_TYPE, HeaderMap};

use crate::budget::{ResultBudget, ResultMemory};
use crate::{Call, guard};

const NO_ROOM: &str =
    "The endpoint answered, but this node held too many large replies to read it.";

pub struct Received {
    pub result: CallResult,
    /// The memory that a large result may hold. Keep it for as long as the result.
    pub memory: Option<ResultMemory>,
}

pub(crate) struct Attempt<'a> {
    call: Call<'a>,
    client: &'a Client,
    budget: &'a ResultBudget,
    /// What remains of the capability's time-out. Waiting for memory is not the endpoint's fault,
    /// and takes none of it.
    time_left: Duration,
}

impl<'a> Attempt<'a> {
    pub fn new(call: Call<'a>, client: &'a Client, budget: &'a ResultBudget) -> Self {
        Self {
            call,
            client,
            budget,
            time_left: call.capability.definition.timeout(),
        }
    }

    pub async fn make(mut self, headers: HeaderMap) -> Result<Received, Failure> {
        let Call {
            capability,
            request,
            ..
        } = self.call;
        let sent = self.client.execute(outgoing(request, headers));
        let response = self.in_time(sent).await?;
        let status = response.status().as_u16();
        tracing::Span::current().record("http.response.status_code", status);
        if capability.read_status(request, status)? == StatusMeaning::Empty {
            return Ok(Received {
                result: CallResult::Empty,
                memory: None,
            });
        }

        let mut body = Download::of(response);
        let share = match self.in_time(body.ends_within(LARGE_BYTES)).await? {
            true => None,
            // Boxed, so that a turn with a small result does not carry room for it.
            false => Some(Box::pin(self.finish_large(&mut body)).await?),
        };
        let read = || capability.read_body(&body.bytes, forgium_log::now());
        Ok(Received {
            result: block_if_large(body.bytes.len(), read)?,
            memory: share,
        })
    }

    async fn finish_large(&mut self, body: &mut Download) -> Result<ResultMemory, Failure> {
        let no_room = || Failure {
            is_transient: false,
            ..Failure::new(FailureReason::Timeout, NO_ROOM)
        };
        let mut share = self
            .budget
            .reserve(self.call.account.id)
            .await
            .ok_or_else(no_room)?;
        if !self.in_time(body.ends_within(MAX_REPLY_BYTES)).await? {
            let detail = "The reply is larger than 1 MiB.";
            return Err(Failure::new(FailureReason::ResponseTooLarge, detail));
        }
        share.shrink_to(body.bytes.len());
        Ok(share)
    }

    async fn in_time<T>(
        &mut self,
        step: impl Future<Output = reqwest::Result<T>>,
    ) -> Result<T, Failure> {
        let started = Instant::now();
        let Ok(outcome) = tokio::time::timeout(self.time_left, step).await else {
            let allowed = self.call.capability.definition.timeout_ms;
            let detail = format!("The endpoint did not answer within {allowed} ms.");
            return Err(Failure::new(FailureReason::Timeout, detail));
        };
        self.time_left = self.time_left.saturating_sub(started.elapsed());
        outcome.map_err(|error| connection_failure(&error))
    }
}

fn outgoing(request: &Request, mut headers: HeaderMap) -> reqwest::Request {
    let mut outgoing = reqwest::Request::new(reqwest::Method::GET, request.url.clone());
    headers.entry(ACCEPT).or_insert(JSON);
    if request.method == Method::Post {
        headers.entry(CONTENT_TYPE).or_insert(JSON);
        *outgoing.method_mut() = reqwest::Method::POST;
        *outgoing.body_mut() = Some(request.body.clone().into());
    }
    *outgoing.headers_mut() = headers;
    outgoing
}

fn connection_failure(error: &reqwest::Error) -> Failure {
    if guard::was_blocked(error) {
        let detail = format!(
            "The host resolves to no public address. The operator can add its origin to {ALLOW_LIST_SETTING}."
        );
        return Failure::new(FailureReason::DestinationBlocked, detail);
    }
    let detail = format!("The endpoint could not be reached: {}.", root_cause(error));
    Failure::new(FailureReason::ConnectionFailed, detail)
}
