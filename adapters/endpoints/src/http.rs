//! The plain HTTP transport: one request to an endpoint, and the reading of its reply.

use std::time::{Duration, Instant};

use forgium_core::capability::{
    CallResult, Failure, FailureReason, MAX_REPLY_BYTES, Method, Reply, Request, StatusMeaning,
    Strictness,
};
use forgium_core::identity::Source;
use forgium_outbound::http::{Download, JSON};
use forgium_outbound::{LARGE_BYTES, block_if_large};
use reqwest::header::{ACCEPT, CONTENT_TYPE, HeaderMap, LOCATION};
use reqwest::{Response, StatusCode, Url};

use crate::budget::ResultMemory;
use crate::credentials::Credential;
use crate::guard::connection_failure;
use crate::{Call, EndpointUsage, Endpoints};

const WEB_PAGE: &str =
    "The endpoint answered 404 with a web page, so the URL is probably mistyped. Check it.";
const NO_ROOM: &str =
    "The endpoint answered, but this node held too many large replies to read it.";

pub struct Received {
    pub result: CallResult,
    /// The memory that a large result may hold. Keep it for as long as the result.
    pub memory: Option<ResultMemory>,
}

const NOTHING: Received = Received {
    result: CallResult::Empty,
    memory: None,
};

pub(crate) struct Attempt<'a> {
    endpoints: &'a Endpoints,
    call: Call<'a>,
    credential: &'a Credential<'a>,
    /// What remains of the capability's time-out. Waiting for memory is not the endpoint's fault,
    /// and takes none of it.
    time_left: Duration,
}

impl<'a> Attempt<'a> {
    pub fn new(endpoints: &'a Endpoints, call: Call<'a>, credential: &'a Credential<'a>) -> Self {
        Self {
            endpoints,
            call,
            credential,
            time_left: call.capability.definition.timeout(),
        }
    }

    pub async fn make(mut self, usage: &mut EndpointUsage) -> Result<Received, Failure> {
        let capability = self.call.capability;
        let mut request = capability.request(self.call.arguments, self.call.identity)?;
        let mut response = self.send(request.clone(), usage).await?;
        if let Some(path) = path_with_other_ending(&response) {
            request.url.set_path(&path);
            // Boxed, so that other calls do not carry room for a second request.
            response = Box::pin(self.send(request.clone(), usage)).await?;
        }
        let status = response.status().as_u16();
        tracing::Span::current().record("http.response.status_code", status);
        let meaning = capability.read_status(&request, status)?;
        let is_strict = self.call.strictness == Strictness::Strict;
        match meaning {
            StatusMeaning::HasBody => self.read(response).await,
            StatusMeaning::NotFound if is_strict => Box::pin(self.doubt(response)).await,
            StatusMeaning::Empty | StatusMeaning::NotFound => Ok(NOTHING),
        }
    }

    async fn send(
        &mut self,
        mut request: Request,
        usage: &mut EndpointUsage,
    ) -> Result<Response, Failure> {
        let client = self.endpoints.clients.for_url(&request.url)?;
        let headers = self
            .endpoints
            .signer
            .sign(self.call, self.credential, &mut request)?;
        // Noted first, since the turn may be cut short while it waits.
        let had_called = std::mem::replace(&mut usage.was_called, true);
        let sent = self
            .in_time(client.execute(outgoing(request, headers)))
            .await;
        if sent
            .as_ref()
            .is_err_and(|it| it.reason == FailureReason::DestinationBlocked)
        {
            usage.was_called = had_called;
        }
        sent
    }

    async fn read(&mut self, mut response: Response) -> Result<Received, Failure> {
        let headers = std::mem::take(response.headers_mut());
        let mut body = Download::of(response);
        let memory = match self.in_time(body.ends_within(LARGE_BYTES)).await? {
            true => None,
            // Boxed, so that a turn with a small result does not carry room for it.
            false => Some(Box::pin(self.finish_large(&mut body)).await?),
        };
        let user_token = self.call.identity.value_of(&Source::UserToken);
        let reply = Reply {
            arguments: self.call.arguments,
            headers: &headers,
            body: &body.bytes,
            secrets: &Vec::from_iter(self.credential.secrets().chain(user_token)),
        };
        let (capability, strictness) = (self.call.capability, self.call.strictness);
        let read = || capability.read_reply(&reply, strictness, forgium_log::now());
        let result = block_if_large(body.bytes.len(), read)?;
        Ok(Received { result, memory })
    }

    /// A server says 404 to a mistyped URL too, but with a web page where an API would send none.
    async fn doubt(&mut self, response: Response) -> Result<Received, Failure> {
        const ENOUGH_BYTES: usize = 256;

        let mut body = Download::of(response);
        self.in_time(body.ends_within(ENOUGH_BYTES)).await?;
        match body.bytes.trim_ascii_start() {
            [b'<', rest @ ..] if !rest.starts_with(b"?xml") => {
                Err(Failure::new(FailureReason::EndpointRejected, WEB_PAGE))
            }
            _ => Ok(NOTHING),
        }
    }

    async fn finish_large(&mut self, body: &mut Download) -> Result<ResultMemory, Failure> {
        let no_room = || Failure {
            is_transient: false,
            ..Failure::new(FailureReason::Timeout, NO_ROOM)
        };
        let mut share = self
            .endpoints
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
    let mut outgoing = reqwest::Request::new(reqwest::Method::GET, request.url);
    headers.entry(ACCEPT).or_insert(JSON);
    if request.method == Method::Post {
        headers.entry(CONTENT_TYPE).or_insert(JSON);
        *outgoing.method_mut() = reqwest::Method::POST;
        *outgoing.body_mut() = Some(request.body.into());
    }
    *outgoing.headers_mut() = headers;
    outgoing
}
