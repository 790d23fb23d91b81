//! One request to an endpoint, and the reading of its reply.

use std::time::{Duration, Instant};

use forgium_core::capability::{
    ALLOW_LIST_SETTING, CallResult, Capability, Failure, FailureReason, MAX_REPLY_BYTES, Request,
    StatusMeaning,
};
use forgium_core::id::AccountId;
use reqwest::Client;

use super::guard;
use super::room::{Room, Share};
use crate::http::{Download, root_cause};
use crate::{LARGE_BYTES, in_proportion};

const NO_ROOM: &str =
    "The endpoint answered, but this node held too many large replies to read it.";

/// Keep it for as long as the result is in memory.
pub(crate) struct Received {
    pub reading: CallResult,
    _share: Option<Share>,
}

pub(super) struct Attempt<'a> {
    pub account_id: AccountId,
    pub capability: &'a Capability,
    pub request: &'a Request,
    pub client: &'a Client,
    pub room: &'a Room,
    /// Of the capability's time-out. Waiting for room is not the endpoint's fault, and takes none.
    pub time_left: Duration,
}

impl Attempt<'_> {
    pub async fn make(mut self, outgoing: reqwest::Request) -> Result<Received, Failure> {
        let response = self.in_time(self.client.execute(outgoing)).await?;
        let status = response.status().as_u16();
        tracing::Span::current().record("http.response.status_code", status);
        if self.capability.read_status(self.request, status)? == StatusMeaning::Empty {
            return Ok(Received {
                reading: CallResult::Empty,
                _share: None,
            });
        }

        let mut body = Download::of(response);
        let share = match self.in_time(body.ends_within(LARGE_BYTES)).await? {
            true => None,
            // Boxed, so that a turn with a small result does not carry room for it.
            false => Some(Box::pin(self.finish_large(&mut body)).await?),
        };
        let read = || self.capability.read_body(&body.bytes, forgium_log::now());
        Ok(Received {
            reading: in_proportion(body.bytes.len(), read)?,
            _share: share,
        })
    }

    async fn finish_large(&mut self, body: &mut Download) -> Result<Share, Failure> {
        let no_room = || Failure {
            is_transient: false,
            ..Failure::new(FailureReason::Timeout, NO_ROOM)
        };
        let mut share = self
            .room
            .reserve(self.account_id)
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
            let allowed = self.capability.definition.timeout_ms;
            let detail = format!("The endpoint did not answer within {allowed} ms.");
            return Err(Failure::new(FailureReason::Timeout, detail));
        };
        self.time_left = self.time_left.saturating_sub(started.elapsed());
        outcome.map_err(|error| connection_failure(&error))
    }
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
