//! The requests of one attempt, whatever their protocol: each is guarded and signed, and together
//! they have one time-out.

use std::time::{Duration, Instant};

use forgium_core::capability::{Failure, FailureReason, MAX_REPLY_BYTES, Request};
use forgium_outbound::LARGE_BYTES;
use forgium_outbound::http::{Download, JSON};
use reqwest::header::{ACCEPT, CONTENT_TYPE, HeaderMap, LOCATION};
use reqwest::{Method, RequestBuilder, Response, StatusCode, Url};

use crate::budget::ResultMemory;
use crate::credentials::Credential;
use crate::guard::{Clients, connection_failure};
use crate::signing::declared_headers;
use crate::{Call, EndpointUsage, Endpoints};

const NO_ROOM: &str =
    "The endpoint answered, but this node held too many large replies to read it.";

#[derive(Clone, Copy)]
pub(crate) enum Sender<'a> {
    Capability(&'a Endpoints, Call<'a>),
    /// There is no capability yet, and so nothing to sign. It has fixed headers.
    Importer(&'a Clients, &'a HeaderMap),
}

pub(crate) struct Link<'a> {
    sender: Sender<'a>,
    credential: Option<&'a Credential<'a>>,
    usage: &'a mut EndpointUsage,
    allowed: Duration,
    /// Waiting for memory is not the endpoint's fault, and takes none of this.
    time_left: Duration,
    /// What the last large reply holds.
    pub memory: Option<ResultMemory>,
}

impl<'a> Link<'a> {
    pub fn new(
        sender: Sender<'a>,
        credential: Option<&'a Credential<'a>>,
        allowed: Duration,
        usage: &'a mut EndpointUsage,
    ) -> Self {
        Self {
            sender,
            credential,
            usage,
            allowed,
            time_left: allowed,
            memory: None,
        }
    }

    /// Gives what follows the whole time-out again.
    pub fn restart_clock(&mut self) {
        self.time_left = self.allowed;
    }

    pub async fn send(&mut self, request: &Request) -> Result<Response, Failure> {
        let mut response = self.send_once(request.clone()).await?;
        if let Some(path) = path_with_other_ending(&response) {
            let mut moved = request.clone();
            moved.url.set_path(&path);
            // Boxed, so that other calls do not carry room for a second request.
            response = Box::pin(self.send_once(moved)).await?;
        }
        let status = response.status().as_u16();
        tracing::Span::current().record("http.response.status_code", status);
        Ok(response)
    }

    async fn send_once(&mut self, request: Request) -> Result<Response, Failure> {
        let prepared = self.prepare(request)?;
        // Noted first, since the turn may be cut short while it waits.
        let had_called = std::mem::replace(&mut self.usage.was_called, true);
        let sent = self.in_time(prepared.send()).await;
        if sent
            .as_ref()
            .is_err_and(|it| it.reason == FailureReason::DestinationBlocked)
        {
            self.usage.was_called = had_called;
        }
        sent
    }

    /// The request, judged and signed for one sending.
    pub fn prepare(&self, mut request: Request) -> Result<RequestBuilder, Failure> {
        let (clients, mut headers) = match self.sender {
            Sender::Capability(endpoints, call) => (&endpoints.clients, declared_headers(call)?),
            Sender::Importer(clients, fixed) => (clients, fixed.clone()),
        };
        let client = clients.for_url(&request.url)?;
        headers.extend(std::mem::take(&mut request.headers));
        if let Some(credential) = self.credential {
            credential.add_to(&mut request.url, &mut headers);
        }
        if let Sender::Capability(endpoints, call) = self.sender {
            endpoints.signer.sign(call, &request, &mut headers)?;
        }
        Ok(RequestBuilder::from_parts(
            client.clone(),
            outgoing(request, headers),
        ))
    }

    /// The whole body.
    pub async fn read(&mut self, response: Response) -> Result<Vec<u8>, Failure> {
        let mut body = self.begin_reading(response);
        while self.read_more(&mut body).await? {}
        self.end_reading(&body);
        Ok(body.bytes)
    }

    pub fn begin_reading(&mut self, response: Response) -> Download {
        self.memory = None;
        Download::of(response)
    }

    /// Adds one chunk to the body, or gives `false` at its end.
    pub async fn read_more(&mut self, body: &mut Download) -> Result<bool, Failure> {
        let seen = body.bytes.len();
        if self.in_time(body.ends_within(seen)).await? {
            return Ok(false);
        }
        if body.bytes.len() > MAX_REPLY_BYTES {
            let detail = "The reply is larger than 1 MiB.";
            return Err(Failure::new(FailureReason::ResponseTooLarge, detail));
        }
        if body.bytes.len() > LARGE_BYTES && self.memory.is_none() {
            // Boxed, so that a turn with a small result does not carry room for it.
            Box::pin(self.reserve()).await?;
        }
        Ok(true)
    }

    pub fn end_reading(&mut self, body: &Download) {
        if let Some(memory) = &mut self.memory {
            memory.shrink_to(body.bytes.len());
        }
    }

    /// The start of a body that is only to be judged.
    pub async fn glimpse(&mut self, response: Response, bytes: usize) -> Result<Vec<u8>, Failure> {
        let mut body = Download::of(response);
        self.in_time(body.ends_within(bytes)).await?;
        Ok(body.bytes)
    }

    async fn reserve(&mut self) -> Result<(), Failure> {
        if let Sender::Capability(endpoints, call) = self.sender {
            let no_room = || Failure {
                is_transient: false,
                ..Failure::new(FailureReason::Timeout, NO_ROOM)
            };
            let share = endpoints.budget.reserve(call.account.id).await;
            self.memory = Some(share.ok_or_else(no_room)?);
        }
        Ok(())
    }

    async fn in_time<T>(
        &mut self,
        step: impl Future<Output = reqwest::Result<T>>,
    ) -> Result<T, Failure> {
        let started = Instant::now();
        let Ok(outcome) = tokio::time::timeout(self.time_left, step).await else {
            let allowed = self.allowed.as_millis();
            let detail = format!("The endpoint did not answer within {allowed} ms.");
            return Err(Failure::new(FailureReason::Timeout, detail));
        };
        self.time_left = self.time_left.saturating_sub(started.elapsed());
        outcome.map_err(|error| connection_failure(&error))
    }
}

/// The path that a 307 or a 308 points to, if that only adds or removes the last slash.
fn path_with_other_ending(response: &Response) -> Option<String> {
    let keeps_the_method = matches!(
        response.status(),
        StatusCode::TEMPORARY_REDIRECT | StatusCode::PERMANENT_REDIRECT
    );
    let location = response
        .headers()
        .get(LOCATION)
        .filter(|_| keeps_the_method)?;
    let (from, to) = (
        response.url(),
        response.url().join(location.to_str().ok()?).ok()?,
    );
    let adds_a_slash =
        |short: &Url, long: &Url| long.path().strip_suffix('/') == Some(short.path());
    let is_harmless = to.origin() == from.origin()
        && to.query_pairs().eq(from.query_pairs())
        && (adds_a_slash(from, &to) || adds_a_slash(&to, from));
    is_harmless.then(|| to.path().to_owned())
}

fn outgoing(request: Request, mut headers: HeaderMap) -> reqwest::Request {
    let mut outgoing = reqwest::Request::new(request.method, request.url);
    headers.entry(ACCEPT).or_insert(JSON);
    if outgoing.method() == Method::POST {
        headers.entry(CONTENT_TYPE).or_insert(JSON);
        *outgoing.body_mut() = Some(request.body.into());
    }
    *outgoing.headers_mut() = headers;
    outgoing
}
