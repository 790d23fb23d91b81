//! The exchanges of one attempt with one server, in whichever protocol it speaks.

use std::time::Duration;

use forgium_core::capability::{Failure, FailureReason, Request};
use forgium_core::mcp::{EventStream, Message, Session, is_older_server, refusal, result_of};
use forgium_outbound::http::Download;
use reqwest::header::CONTENT_TYPE;
use reqwest::{RequestBuilder, Response, Url};
use serde_json::Value;

use crate::link::Link;

/// Enough for a JSON-RPC error.
const MAX_REFUSAL_BYTES: usize = 16 << 10;
const CLOSING_TIMEOUT: Duration = Duration::from_secs(2);

pub(super) struct Connection<'l, 'a> {
    pub link: &'l mut Link<'a>,
    /// What an older server said of itself.
    pub server_info: Value,
    url: Url,
    is_older: bool,
    session: Option<Session>,
}

impl<'l, 'a> Connection<'l, 'a> {
    pub fn new(link: &'l mut Link<'a>, url: Url, is_older: bool) -> Self {
        Self {
            link,
            server_info: Value::Null,
            url,
            is_older,
            session: None,
        }
    }

    pub fn has_session(&self) -> bool {
        self.session.is_some()
    }

    /// Gives the JSON-RPC response.
    pub async fn ask(&mut self, message: &Message) -> Result<Vec<u8>, Failure> {
        if !self.is_older {
            let response = self.link.send(&message.alone(&self.url)).await?;
            if response.status().is_success() {
                return self.read(response).await;
            }
            let status = response.status().as_u16();
            let body = self.link.glimpse(response, MAX_REFUSAL_BYTES).await?;
            if !is_older_server(status, &body) {
                return Err(refusal(status, &body));
            }
            self.is_older = true;
        }
        let request = match &mut self.session {
            Some(session) => session.request(&self.url, message),
            None => self.open_for(message).await?,
        };
        let response = self.send(&request).await?;
        self.read(response).await
    }

    /// Opens a session, and gives its first request.
    async fn open_for(&mut self, message: &Message) -> Result<Request, Failure> {
        let response = self.send(&Session::opening(&self.url)).await?;
        let headers = response.headers().clone();
        // If the server redirected to the other ending, the rest of the session goes straight there.
        self.url.set_path(response.url().path());
        let mut result = result_of(&self.read(response).await?)?;
        self.server_info = result["serverInfo"].take();
        let session = self.session.insert(Session::new(&headers, &result)?);
        let confirmation = session.confirmation(&self.url);
        let request = session.request(&self.url, message);
        let accepted = self.send(&confirmation).await?;
        // A connection is used again only if its reply was read.
        self.link.glimpse(accepted, MAX_REFUSAL_BYTES).await?;
        Ok(request)
    }

    async fn send(&mut self, request: &Request) -> Result<Response, Failure> {
        let response = self.link.send(request).await?;
        if response.status().is_success() {
            return Ok(response);
        }
        let status = response.status().as_u16();
        let body = self.link.glimpse(response, MAX_REFUSAL_BYTES).await?;
        let mut failure = refusal(status, &body);
        // The server has lost the session, and another attempt would open a new one.
        failure.is_transient |= status == 404 && self.has_session();
        Err(failure)
    }

    async fn read(&mut self, response: Response) -> Result<Vec<u8>, Failure> {
        let media_type = response.headers().get(CONTENT_TYPE);
        let media_type = media_type.map(|it| it.as_bytes().to_ascii_lowercase());
        if !media_type.is_some_and(|it| it.starts_with(b"text/event-stream")) {
            return self.link.read(response).await;
        }
        let (mut body, mut events) = (Download::of(response), EventStream::default());
        let found = self
            .link
            .read_until(&mut body, |it| events.feed(it))
            .await?;
        found.ok_or_else(|| {
            let detail = "The server ended its stream before the result.";
            Failure::new(FailureReason::ConnectionFailed, detail)
        })
    }

    /// Ends the session and waits for that, as a process that is about to exit must.
    pub async fn close(mut self) {
        if let Some(closing) = self.closing() {
            _ = closing.send().await;
        }
    }

    fn closing(&mut self) -> Option<RequestBuilder> {
        let request = self.session.take()?.closing(&self.url)?;
        Some(self.link.prepare(request).ok()?.timeout(CLOSING_TIMEOUT))
    }
}

/// No user waits for a session to end, and it ends even if the turn was cut short.
impl Drop for Connection<'_, '_> {
    fn drop(&mut self) {
        if let Some(closing) = self.closing()
            && let Ok(runtime) = tokio::runtime::Handle::try_current()
        {
            runtime.spawn(closing.send());
        }
    }
}
