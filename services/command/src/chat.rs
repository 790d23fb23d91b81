//! The HTTP channel: a message in, and a reply out, whole or streamed.

use std::sync::Arc;

use axum::Json;
use axum::body::Body;
use axum::extract::State;
use axum::http::HeaderMap;
use axum::response::sse::Event;
use axum::response::{IntoResponse, Response};
use forgium_api::{Code, Problem, Result};
use forgium_conversation::{ChatMessage, Message, Sender};
use forgium_receipts::ImageError;
use forgium_runtime::{Entry, Progress, Reply};
use forgium_store::Bearer;
use futures_util::StreamExt;
use serde_json::{Value, json};
use tracing::Instrument;

use crate::channel::{self, Update, problem, turn_span};
use crate::headers::IdempotencyKey;
use crate::sse::{self, accepts_events, event};
use crate::{Commands, message};

/// Send a user's message, and get the reply.
///
/// A turn that ran is a 200 with a safe `text`, even if the model or the endpoint failed.
///
/// With `Accept: text/event-stream`, the reply is server-sent events whose data is JSON: `trace`
/// (a `TraceEvent`), `text` (`{"text"}`, to append), `replace` (discard the text so far), and last
/// `done` (the `Reply`) or `error` (a `Problem`).
#[utoipa::path(
    post, path = "/v1/channels/http/messages", operation_id = "send_message",
    params(IdempotencyKey), request_body = ChatMessage,
    // The stream is not listed, or generated clients would type every reply as a `Reply` or a string.
    responses((status = 200, body = Reply)),
    extensions(("x-codes" = json!([Code::RateLimited, Code::IdempotencyConflict, Code::ReplyNotKept]))),
)]
pub async fn send(
    State(commands): State<Commands>,
    key: Result<IdempotencyKey>,
    headers: HeaderMap,
    body: Body,
) -> Result<Response> {
    let (bearer, message, memory) =
        channel::receive(&commands.store, &headers, body, too_large, read).await?;
    let IdempotencyKey(key) = key?;
    let span = turn_span(bearer.grant, &headers);
    let is_streamed = accepts_events(&headers);

    let tasks = commands.tasks.clone();
    let turn = async move {
        let entry = commands
            .runtime
            .admission
            .admit(&bearer, message, key.as_deref());
        let entry = entry.await.map_err(problem)?;
        let mark = channel::replay_mark(&entry);
        let reply = match entry {
            entry if is_streamed => {
                let updates = channel::updates(commands, entry, Arc::new(memory))?;
                sse::respond(updates.map(event_of))
            }
            Entry::Repeated(stored) => Json(channel::stored_reply(&stored)?).into_response(),
            Entry::Admitted(admitted) => {
                let reply = commands.runtime.turns.run(admitted, None).await?;
                drop(memory);
                Json(reply).into_response()
            }
        };
        Ok((mark, reply).into_response())
    };
    tasks.spawn(turn.instrument(span)).await?
}

/// Only an image makes a message this large, and its own limit is the one to keep to.
fn too_large() -> String {
    format!("The image {}.", ImageError::TooManyBytes)
}

fn read(document: Value, bearer: &Bearer) -> Result<Message> {
    let read = |sender| Message::read(&document, sender).map_err(message::problem);
    let Some(user) = &bearer.user else {
        return read(Sender::Host);
    };
    let signed = user.sign(read(Sender::User)?);
    signed.map_err(|refusal| Problem::new(Code::Forbidden, refusal.to_string()))
}

fn event_of(update: Update) -> Event {
    match update {
        Update::Progress(Progress::Trace(step)) => event("trace", step),
        Update::Progress(Progress::Text(text)) => event("text", json!({"text": text})),
        Update::Progress(Progress::Replace) => event("replace", json!({"text": ""})),
        Update::Done(reply) => event("done", reply),
        Update::Failed(problem) => event("error", problem),
    }
}
