//! The body of a chat request.

use axum::body::Body;
use axum::http::HeaderMap;
use forgium_api::{BodyMemory, Code, Problem, RawDocument, Result};
use forgium_conversation::{InvalidMessage, MAX_MESSAGE_CHARACTERS, Message, Sender};
use forgium_receipts::ImageError;
use serde_json::Value;

/// This is enough for a 10 MiB image in line-wrapped base64.
const MAX_BODY_BYTES: usize = 15 << 20;
/// A message is a few strings. Millions of small values would take far more memory than their bytes.
const MAX_COMMAS: usize = 2 * MAX_MESSAGE_CHARACTERS;

pub async fn read(
    headers: &HeaderMap,
    body: Body,
    sender: Sender,
) -> Result<(Message, BodyMemory)> {
    let body = RawDocument::<MAX_BODY_BYTES>::receive(headers, body).await?;
    if !body.is_large() {
        return Ok((read_message(body.parse()?, sender)?, BodyMemory::default()));
    }
    if memchr::memchr_iter(b',', &body.bytes).count() > MAX_COMMAS {
        let detail = "The body holds far more than one message.";
        return Err(Problem::new(Code::TooLarge, detail));
    }
    body.read_aside(move |document| read_message(document, sender))
        .await
}

fn read_message(document: Value, sender: Sender) -> Result<Message> {
    Message::read(&document, sender).map_err(|InvalidMessage { invalid, image }| {
        let code = match image {
            Some(ImageError::TooManyBytes | ImageError::TooManyPixels) => Code::TooLarge,
            Some(ImageError::Unsupported(_)) => Code::UnsupportedMediaType,
            Some(
                ImageError::Several
                | ImageError::Malformed
                | ImageError::NotBase64
                | ImageError::Corrupt,
            )
            | None => Code::InvalidRequest,
        };
        Problem::invalid(code, invalid)
    })
}
