//! The JSON-RPC response in a reply, read within the link's limits of size and time.
//!
//! A stream is not handed to `rmcp` whole. In the reply to a connection's first request it passes over
//! a request from the server, and both sides would then wait until the time-out.

use std::io::Cursor;
use std::pin::pin;

use forgium_core::capability::{Failure, FailureReason};
use forgium_core::mcp::refusal::{asks_for_input, unreadable};
use forgium_outbound::block_if_large;
use forgium_outbound::http::Download;
use futures_util::{StreamExt, stream};
use reqwest::Response;
use reqwest::header::CONTENT_TYPE;
use rmcp::model::{JsonRpcMessage, ServerJsonRpcMessage, ServerRequest};
use sse_stream::SseStream;

use crate::link::Link;

#[derive(Debug, thiserror::Error)]
#[error("the reply could not be read")]
struct Interrupted(Failure);

/// Also gives the size of the reply.
pub(super) async fn response_in(
    link: &mut Link<'_>,
    reply: Response,
) -> Result<(ServerJsonRpcMessage, usize), Failure> {
    let media_type = reply.headers().get(CONTENT_TYPE);
    let media_type = media_type.map(|it| it.as_bytes().to_ascii_lowercase());
    if !media_type.is_some_and(|it| it.starts_with(b"text/event-stream")) {
        let body = link.read(reply).await?;
        return Ok((parse(&body)?, body.len()));
    }
    let mut body = link.begin_reading(reply);
    let response = first_response(link, &mut body).await?;
    link.end_reading(&body);
    Ok((response, body.bytes.len()))
}

/// It does not wait for the stream's end, since a server may leave it open.
async fn first_response(
    link: &mut Link<'_>,
    body: &mut Download,
) -> Result<ServerJsonRpcMessage, Failure> {
    let chunks = stream::try_unfold((link, body), |(link, body)| async move {
        let seen = body.bytes.len();
        let has_more = link.read_more(body).await.map_err(Interrupted)?;
        let chunk = Cursor::new(body.bytes[seen..].to_vec());
        Ok::<_, Interrupted>(has_more.then_some((chunk, (link, body))))
    });
    let mut events = pin!(SseStream::from_bytes_stream(chunks.boxed()));
    while let Some(event) = events.next().await {
        let data = event.map_err(cause)?.data.unwrap_or_default();
        if data.trim().is_empty() {
            continue;
        }
        match parse(data.as_bytes())? {
            JsonRpcMessage::Notification(_) => {}
            JsonRpcMessage::Request(it) if matches!(it.request, ServerRequest::PingRequest(_)) => {}
            JsonRpcMessage::Request(_) => return Err(asks_for_input()),
            response => return Ok(response),
        }
    }
    let detail = "The server ended its stream before the result.";
    Err(Failure::new(FailureReason::ConnectionFailed, detail))
}

fn parse(message: &[u8]) -> Result<ServerJsonRpcMessage, Failure> {
    block_if_large(message.len(), || serde_json::from_slice(message)).map_err(|_| unreadable())
}

fn cause(error: sse_stream::Error) -> Failure {
    match error {
        sse_stream::Error::Body(cause) => cause
            .downcast::<Interrupted>()
            .map_or_else(|_| unreadable(), |it| it.0),
        _ => unreadable(),
    }
}
