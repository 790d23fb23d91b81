//! The body of a chat request.

use axum::body::Body;
use axum::http::HeaderMap;
use forgium_api::{BodyMemory, Code, Problem, RawDocument, Result};
use forgium_conversation::InvalidMessage;
use forgium_receipts::ImageError;
use serde_json::Value;

/// This is enough for a 10 MiB image in line-wrapped base64.
pub const MAX_BODY_BYTES: usize = 15 << 20;
/// A message is a few strings. Millions of small values would take far more memory than their bytes.
const MAX_VALUES: usize = 32_000;

pub async fn read<T: Send + 'static>(
    headers: &HeaderMap,
    body: Body,
    too_large: fn() -> String,
    read: impl FnOnce(Value) -> Result<T> + Send + 'static,
) -> Result<(T, BodyMemory)> {
    let body = RawDocument::<MAX_BODY_BYTES>::receive(headers, body).await;
    let body = body.map_err(|problem| match problem.code() {
        Code::TooLarge => Problem::new(Code::TooLarge, too_large()),
        _ => problem,
    })?;
    if !body.is_large() {
        return Ok((read(body.parse()?)?, BodyMemory::default()));
    }
    let counting = move || (has_too_many_values(&body.bytes), body);
    let (is_crowded, body) = tokio::task::spawn_blocking(counting).await?;
    if is_crowded {
        let detail = format!("The body holds more than {MAX_VALUES} JSON values.");
        return Err(Problem::new(Code::TooLarge, detail));
    }
    body.read_aside(read).await
}

/// Counts the commas between values. Those inside a string cost no more than any other character.
fn has_too_many_values(json: &[u8]) -> bool {
    let (mut commas, mut is_in_string, mut escaped) = (0, false, None);
    memchr::memchr3_iter(b',', b'"', b'\\', json).any(|at| {
        match json[at] {
            _ if escaped == Some(at) => {}
            b'\\' => escaped = Some(at + 1),
            b'"' => is_in_string = !is_in_string,
            _ => commas += usize::from(!is_in_string),
        }
        commas >= MAX_VALUES
    })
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
