//! Server-sent events.

use axum::http::{HeaderMap, header};
use axum::response::sse::Event;
use serde::Serialize;

/// Has nginx pass each piece on as it comes.
pub const UNBUFFERED: (&str, &str) = ("x-accel-buffering", "no");

pub fn event(name: &str, data: impl Serialize) -> Event {
    Event::default()
        .event(name)
        .json_data(data)
        .expect("events are plain data")
}

pub fn accepts_events(headers: &HeaderMap) -> bool {
    let accepted = headers
        .get(header::ACCEPT)
        .and_then(|value| value.to_str().ok());
    accepted.is_some_and(|types| types.contains("text/event-stream"))
}
