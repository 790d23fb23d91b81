//! Reads a provider's reply, whole or as a stream, within a limit.

use eventsource_stream::{Event, Eventsource};
use forgium_outbound::http::Download;
use futures_util::StreamExt;
use reqwest::Response;
use reqwest::header::CONTENT_TYPE;
use serde_json::Value;

use crate::Completion;
use crate::cause::Cause;
use crate::codec::{Codec, Stream};
use crate::failure::ModelFailure;
use crate::visible::{Fragment, Visible};

const MAX_BYTES: usize = 8 << 20;
const KEEP_ALIVES: [&str; 3] = ["ping", "keep-alive", "keepalive"];

pub(crate) type Listener<'a> = dyn FnMut(Fragment<'_>) + Send + 'a;

/// A server that was asked for a stream may send a whole reply, of which `listener` hears nothing.
pub(crate) async fn read(
    response: Response,
    codec: &dyn Codec,
    listener: Option<&mut Listener<'_>>,
) -> Result<Completion, ModelFailure> {
    if !response.status().is_success() {
        return Err(ModelFailure::read(response).await);
    }
    let media_type = response.headers().get(CONTENT_TYPE);
    let is_stream = media_type.is_some_and(|it| it.as_bytes().starts_with(b"text/event-stream"));
    if let Some(listener) = listener.filter(|_| is_stream) {
        // Boxed, so that the futures of calls that do not stream stay small.
        return Box::pin(read_stream(response, codec, listener)).await;
    }
    let body = Download::of(response).whole(MAX_BYTES).await;
    let body = body.map_err(|error| ModelFailure::unreachable(&error))?;
    let completion = codec.decode(&parse(&body)?);
    completion.ok_or_else(|| ModelFailure::new(Cause::NotACompletion))
}

async fn read_stream(
    response: Response,
    codec: &dyn Codec,
    mut listener: &mut Listener<'_>,
) -> Result<Completion, ModelFailure> {
    let mut received = 0;
    let bytes = response.bytes_stream().take_while(move |chunk| {
        received += chunk.as_ref().map_or(0, |chunk| chunk.len());
        std::future::ready(received <= MAX_BYTES)
    });
    let mut events = std::pin::pin!(bytes.eventsource());
    let (mut stream, mut visible) = (Stream::default(), Visible::default());
    while let Some(Ok(event)) = events.next().await {
        if event.data == "[DONE]" {
            codec.absorb_done(&mut stream);
            break;
        }
        if is_keep_alive(&event) {
            continue;
        }
        let event = parse_event(&event).map_err(|failure| during(&stream, failure))?;
        if codec.absorb(&event, &mut stream).is_break() {
            break;
        }
        visible.advance(&stream.completion.content, &mut listener);
    }
    match stream.completion.end {
        Some(_) => Ok(stream.completion),
        None => Err(during(&stream, ModelFailure::new(Cause::Interrupted))),
    }
}

fn during(stream: &Stream, mut failure: ModelFailure) -> ModelFailure {
    failure.follows_text = !stream.completion.content.is_empty();
    failure
}

/// Any other event that cannot be read may have held part of the answer, so it fails the call.
fn is_keep_alive(event: &Event) -> bool {
    let data = event.data.trim();
    data.is_empty() || KEEP_ALIVES.contains(&data) || KEEP_ALIVES.contains(&event.event.as_str())
}

fn parse_event(event: &Event) -> Result<Value, ModelFailure> {
    match event.event.as_str() {
        "error" => Err(ModelFailure::of_body(200, event.data.as_bytes())),
        _ => parse(event.data.as_bytes()),
    }
}

fn parse(json: &[u8]) -> Result<Value, ModelFailure> {
    let document = serde_json::from_slice(json);
    let document = document.map_err(|_| ModelFailure::new(Cause::NotACompletion))?;
    ModelFailure::reported_in(&document).map_or(Ok(document), Err)
}
