//! The body of a chat request.

use axum::body::Body;
use axum::http::HeaderMap;
use forgium_api::{BodyMemory, Code, Problem, RawDocument, Result};
use forgium_conversation::{InvalidMessage, MAX_MESSAGE_CHARACTERS};
use forgium_receipts::ImageError;
use serde_json::Value;

/// This is enough for a 10 MiB image in line-wrapped base64.
const MAX_BODY_BYTES: usize = 15 << 20;
/// A message is a few strings. Millions of small values would take far more memory than their bytes.
const MAX_COMMAS: usize = 2 * MAX_MESSAGE_CHARACTERS;

pub async fn read<T: Send + 'static>(
    headers: &HeaderMap,
    body: Body,
    read: impl FnOnce(Value) -> Result<T> + Send + 'static,
) -> Result<(T, BodyMemory)> {
    let body = RawDocument::<MAX_BODY_BYTES>::receive(headers, body).await;
    let body = body.map_err(|problem| match problem.code() {
        // Only an image makes a message this large, and its own limit is the one to keep to.
        Code::TooLarge => Problem::new(
            Code::TooLarge,
            format!("The image {}.", ImageError::TooManyBytes),
        ),
        _ => problem,
    })?;
    if !body.is_large() {
        return Ok((read(body.parse()?)?, BodyMemory::default()));
    }
    if memchr::memchr_iter(b',', &body.bytes).count() > MAX_COMMAS {
        let detail = "The body holds far more than one message.";
        return Err(Problem::new(Code::TooLarge, detail));
    }
    body.read_aside(read).await
}

pub fn problem(InvalidMessage { invalid, image }: InvalidMessage) -> Problem {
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
}
