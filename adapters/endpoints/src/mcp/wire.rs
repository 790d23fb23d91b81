//! Sends the messages of `rmcp` through the attempt's link, which guards, signs and bounds them.

use std::time::Duration;

use forgium_core::capability::{Failure, FailureReason, Request};
use forgium_core::mcp::refusal::{self, invites_version, is_older_server, unreadable};
use reqwest::header::{ACCEPT, HeaderMap, HeaderName, HeaderValue};
use reqwest::{Method, RequestBuilder, Response, Url};
use rmcp::model::{
    ClientRequest, JsonRpcMessage, ProtocolVersion, RequestId, ServerJsonRpcMessage, ServerResult,
};
use rmcp::transport::streamable_http_client::StreamableHttpPostResponse;
use tokio::sync::mpsc;

use super::courier::{Courier, Errand};
use super::reading::response_in;
use crate::credentials::sensitive;
use crate::link::Link;

pub(super) const STATELESS: ProtocolVersion = ProtocolVersion::V_2026_07_28;
const SESSION_HEADER: HeaderName = HeaderName::from_static("mcp-session-id");
const ACCEPTED: HeaderValue = HeaderValue::from_static("application/json, text/event-stream");
/// Enough for a JSON-RPC error.
const MAX_REFUSAL_BYTES: usize = 16 << 10;
const MAX_LISTING_BYTES: usize = 8 << 20;
const CLOSING_TIMEOUT: Duration = Duration::from_secs(2);

/// Why an exchange gave no reply.
pub(super) enum Stop {
    /// The server refused as one that needs `initialize` does.
    MayNeedSession(Failure),
    /// The server refused the stateless version, and yet says that it speaks it.
    MayBeRepeated(Failure),
    Failed(Failure),
}

impl From<Failure> for Stop {
    fn from(failure: Failure) -> Self {
        Self::Failed(failure)
    }
}

impl From<Stop> for Failure {
    fn from(stop: Stop) -> Self {
        let (Stop::MayNeedSession(failure) | Stop::MayBeRepeated(failure) | Stop::Failed(failure)) =
            stop;
        failure
    }
}

pub(super) struct Wire<'l, 'a> {
    pub link: &'l mut Link<'a>,
    /// The `Mcp-Param-` headers of a stateless call.
    pub parameters: HeaderMap,
    pub server_name: Option<String>,
    url: Url,
    listed_bytes: usize,
    /// The headers that name the open session, if the server keeps one.
    session: Option<HeaderMap>,
}

pub(super) struct Errands(mpsc::Receiver<Errand>);

pub(super) fn courier() -> (Courier, Errands) {
    let (sender, receiver) = mpsc::channel(1);
    (Courier(sender), Errands(receiver))
}

impl<'l, 'a> Wire<'l, 'a> {
    pub fn new(link: &'l mut Link<'a>, url: Url) -> Self {
        Self {
            link,
            parameters: HeaderMap::new(),
            server_name: None,
            url,
            listed_bytes: 0,
            session: None,
        }
    }

    /// Sends what `work` asks for, until that is done or a request fails.
    pub async fn carry<T>(
        &mut self,
        Errands(errands): &mut Errands,
        work: impl Future<Output = T>,
    ) -> Result<T, Stop> {
        let mut work = std::pin::pin!(work);
        loop {
            tokio::select! {
                done = &mut work => return Ok(done),
                Some(errand) = errands.recv() => self.run(errand).await?,
            }
        }
    }

    async fn run(&mut self, mut errand: Errand) -> Result<(), Stop> {
        let reply = self.post(&mut errand).await?;
        let answer = match errand.message {
            JsonRpcMessage::Request(request) => self.read(reply, request.id).await?,
            _ => {
                // A connection is used again only if its reply was read.
                self.link.glimpse(reply, MAX_REFUSAL_BYTES).await?;
                StreamableHttpPostResponse::Accepted
            }
        };
        _ = errand.reply_to.send(answer);
        Ok(())
    }

    async fn post(&mut self, errand: &mut Errand) -> Result<Response, Stop> {
        let mut headers = std::mem::take(&mut errand.headers);
        headers.insert(ACCEPT, ACCEPTED);
        if let Some(id) = &errand.session_id {
            headers.insert(SESSION_HEADER, sensitive(id).ok_or_else(unreadable)?);
            self.session.get_or_insert_with(|| headers.clone());
        }
        if let JsonRpcMessage::Request(it) = &errand.message
            && matches!(it.request, ClientRequest::CallToolRequest(_))
        {
            headers.extend(self.parameters.clone());
        }
        let body = serde_json::to_string(&errand.message).expect("a message is plain data");
        let request = self.request(Method::POST, headers, body);
        let reply = self.link.send(&request).await?;
        if reply.status().is_success() {
            // If the server redirected to the other ending, later requests go straight there.
            self.url.set_path(reply.url().path());
            return Ok(reply);
        }
        let status = reply.status().as_u16();
        let body = self.link.glimpse(reply, MAX_REFUSAL_BYTES).await?;
        let mut failure = refusal::of_status(status, &body);
        // The server has lost the session, and another attempt would open a new one.
        failure.is_transient |= status == 404 && self.session.is_some();
        if invites_version(&body, STATELESS.as_str()) {
            return Err(Stop::MayBeRepeated(failure));
        }
        Err(match is_older_server(status, &body) {
            true => Stop::MayNeedSession(failure),
            false => Stop::Failed(failure),
        })
    }

    /// The reply answers its request whatever ID it gives, or `rmcp` would wait for another for ever.
    async fn read(
        &mut self,
        reply: Response,
        id: RequestId,
    ) -> Result<StreamableHttpPostResponse, Failure> {
        let session_id = reply.headers().get(SESSION_HEADER);
        let session_id = session_id.and_then(|it| Some(it.to_str().ok()?.to_owned()));
        let response = match response_in(self.link, reply).await? {
            (JsonRpcMessage::Response(response), bytes) => {
                self.note(&response.result, bytes)?;
                ServerJsonRpcMessage::response(response.result, id)
            }
            (JsonRpcMessage::Error(it), _) => ServerJsonRpcMessage::error(it.error, Some(id)),
            _ => return Err(unreadable()),
        };
        Ok(StreamableHttpPostResponse::Json(response, session_id))
    }

    /// `rmcp` bounds a listing only by its pages, and drops the server's name when it joins them.
    fn note(&mut self, result: &ServerResult, bytes: usize) -> Result<(), Failure> {
        let name = match result {
            ServerResult::InitializeResult(it) => Some(it.server_info.name.as_str()),
            ServerResult::ListToolsResult(page) => {
                self.listed_bytes += bytes;
                let meta = page.meta.as_ref();
                meta.and_then(|it| it.get("io.modelcontextprotocol/serverInfo")?["name"].as_str())
            }
            _ => None,
        };
        self.server_name = name.map(str::to_owned).or(self.server_name.take());
        if self.listed_bytes > MAX_LISTING_BYTES {
            let most = MAX_LISTING_BYTES >> 20;
            let detail = format!("The server's list of tools passes {most} MiB.");
            return Err(Failure::new(FailureReason::ResponseTooLarge, detail));
        }
        Ok(())
    }

    fn request(&self, method: Method, headers: HeaderMap, body: String) -> Request {
        Request {
            method,
            url: self.url.clone(),
            headers,
            body,
            names_resource: false,
        }
    }

    /// Ends the session and waits for that, as a process that is about to exit must.
    pub async fn close(&mut self) {
        if let Some(closing) = self.closing() {
            _ = closing.send().await;
        }
    }

    fn closing(&mut self) -> Option<RequestBuilder> {
        let headers = self.session.take()?;
        let request = self.request(Method::DELETE, headers, String::new());
        Some(self.link.prepare(request).ok()?.timeout(CLOSING_TIMEOUT))
    }
}

/// No user waits for a session to end, and it ends even if the turn was cut short.
impl Drop for Wire<'_, '_> {
    fn drop(&mut self) {
        if let Some(closing) = self.closing()
            && let Ok(runtime) = tokio::runtime::Handle::try_current()
        {
            runtime.spawn(closing.send());
        }
    }
}
