//! The HTTP client that `rmcp` is given.
//!
//! `rmcp` runs in tasks of its own, and a `Link` borrows from its turn. So this only hands each message
//! back to the turn, which sends it.

use std::collections::HashMap;
use std::convert::Infallible;
use std::sync::Arc;

use futures_util::stream::BoxStream;
use reqwest::header::{HeaderMap, HeaderName, HeaderValue};
use rmcp::model::ClientJsonRpcMessage;
use rmcp::transport::streamable_http_client::{
    SseError, StreamableHttpClient, StreamableHttpError, StreamableHttpPostResponse,
};
use sse_stream::Sse;
use tokio::sync::{mpsc, oneshot};

type Error = StreamableHttpError<Infallible>;
type Headers = HashMap<HeaderName, HeaderValue>;

/// A message to send, and where its reply goes.
pub(super) struct Errand {
    pub message: ClientJsonRpcMessage,
    pub session_id: Option<Arc<str>>,
    pub headers: HeaderMap,
    pub reply_to: oneshot::Sender<StreamableHttpPostResponse>,
}

#[derive(Clone)]
pub(super) struct Courier(pub mpsc::Sender<Errand>);

impl StreamableHttpClient for Courier {
    type Error = Infallible;

    async fn post_message(
        &self,
        _uri: Arc<str>,
        message: ClientJsonRpcMessage,
        session_id: Option<Arc<str>>,
        _authorization: Option<String>,
        headers: Headers,
    ) -> Result<StreamableHttpPostResponse, Error> {
        let (reply_to, reply) = oneshot::channel();
        let errand = Errand {
            message,
            session_id,
            headers: headers.into_iter().collect(),
            reply_to,
        };
        // An errand that is not taken is dropped, which ends the wait below.
        _ = self.0.send(errand).await;
        reply.await.map_err(|_| Error::TransportChannelClosed)
    }

    /// `rmcp` asks for this after the turn that could sign it has gone, so `Wire` ends the session.
    async fn delete_session(
        &self,
        _uri: Arc<str>,
        _session_id: Arc<str>,
        _authorization: Option<String>,
        _headers: Headers,
    ) -> Result<(), Error> {
        Ok(())
    }

    /// A call listens to nothing but its own reply, and does not resume it.
    async fn get_stream(
        &self,
        _uri: Arc<str>,
        _session_id: Option<Arc<str>>,
        _last_event_id: Option<String>,
        _authorization: Option<String>,
        _headers: Headers,
    ) -> Result<BoxStream<'static, Result<Sse, SseError>>, Error> {
        Err(Error::ServerDoesNotSupportSse)
    }
}
