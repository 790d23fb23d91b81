//! A streamed reply. Only answers are streamed, so tool-call fragments are never assembled.

use eventsource_stream::Eventsource;
use futures_util::StreamExt;
use reqwest::Response;

use super::reply::{Wire, absorb};
use crate::visible::{Fragment, Visible};
use crate::{Cause, Completion, MAX_REPLY_BYTES, ModelFailure};

pub(crate) async fn decode_stream(
    response: Response,
    mut on_fragment: impl FnMut(Fragment<'_>),
) -> Result<Completion, ModelFailure> {
    let mut received = 0;
    let bytes = response.bytes_stream().take_while(move |chunk| {
        received += chunk.as_ref().map_or(0, |chunk| chunk.len());
        std::future::ready(received <= MAX_REPLY_BYTES)
    });
    let mut events = std::pin::pin!(bytes.eventsource());
    let (mut completion, mut filter, mut is_finished) =
        (Completion::default(), Visible::default(), false);
    while let Some(Ok(event)) = events.next().await {
        if event.data == "[DONE]" {
            return Ok(completion);
        }
        let wire: Wire = serde_json::from_str(&event.data)
            .map_err(|_| ModelFailure::of_body(200, event.data.as_bytes()))?;
        is_finished |= wire
            .choices
            .iter()
            .any(|choice| choice.finish_reason.is_some());
        absorb(&mut completion, wire);
        filter.advance(&completion.content, &mut on_fragment);
    }
    if is_finished {
        Ok(completion)
    } else {
        Err(ModelFailure::new(Cause::Interrupted))
    }
}
