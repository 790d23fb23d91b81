//! The HTTP channel: a message in, and a reply out, whole or streamed.

use std::convert::Infallible;
use std::sync::Arc;

use axum::Json;
use axum::body::{Body, HttpBody};
use axum::extract::State;
use axum::http::HeaderMap;
use axum::response::sse::{Event, KeepAlive, Sse};
use axum::response::{IntoResponse, Response};
use forgium_api::{
    BodyMemory, Code, Problem, Result, SMALL_BODY_BYTES, authenticate, bearer_token,
};
use forgium_conversation::{ChatMessage, Message, Sender};
use forgium_core::account::Action;
use forgium_log::Grant;
use forgium_runtime::{Admitted, Entry, Progress, Rejection, Reply, continue_trace};
use forgium_store::{Bearer, Store};
use serde_json::{Value, json};
use tokio::sync::mpsc;
use tracing::{Instrument, Span};

use crate::headers::IdempotencyKey;
use crate::sse::{UNBUFFERED, accepts_events, event};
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
    responses((status = 200, content((Reply = "application/json"), (String = "text/event-stream")))),
    extensions(("x-codes" = json!([Code::RateLimited, Code::IdempotencyConflict, Code::ReplyNotKept]))),
)]
pub async fn send(
    State(commands): State<Commands>,
    key: Result<IdempotencyKey>,
    headers: HeaderMap,
    body: Body,
) -> Result<Response> {
    let (bearer, message, memory) = receive(&commands.store, &headers, body).await?;
    let IdempotencyKey(key) = key?;
    let span = turn_span(bearer.grant, &headers);
    let is_streamed = accepts_events(&headers);

    let tasks = commands.tasks.clone();
    let turn = async move {
        let entry = commands
            .runtime
            .admission
            .admit(&bearer, message, key.as_deref());
        let admitted = match entry.await.map_err(problem)? {
            Entry::Admitted(admitted) => admitted,
            Entry::Repeated(reply) => return repeat(&reply, is_streamed),
        };
        if is_streamed {
            return Ok(stream(commands, admitted, memory));
        }
        let reply = commands.runtime.turns.run(admitted, None).await?;
        drop(memory);
        Ok(Json(reply).into_response())
    };
    tasks.spawn(turn.instrument(span)).await?
}

/// For a small and valid message, a key that was good once is believed. That saves a database read,
/// and admission still finds out if it has been revoked.
async fn receive(
    store: &Store,
    headers: &HeaderMap,
    body: Body,
) -> Result<(Arc<Bearer>, Message, BodyMemory)> {
    let confirm = async || authenticate(store.database(), headers, Action::Converse).await;
    let bearer = store.grants().recognise(bearer_token(headers)?).await?;
    let bearer = bearer.ok_or_else(|| problem(Rejection::KeyRevoked))?;
    let declared = body.size_hint().upper();
    let is_small = declared.is_some_and(|bytes| bytes <= SMALL_BODY_BYTES as u64);
    if !is_small || !bearer.grant.allows(Action::Converse) {
        confirm().await?;
    }
    let sender = bearer.user.as_ref().map_or(Sender::Host, |_| Sender::User);
    let read = message::read(headers, body, sender).await;
    let signed = read.and_then(|(mut message, memory)| {
        let signed = bearer
            .user
            .as_ref()
            .map_or(Ok(()), |user| user.sign(&mut message));
        signed.map_err(|refusal| Problem::new(Code::Forbidden, refusal.to_string()))?;
        Ok((message, memory))
    });
    match signed {
        Ok((message, memory)) => Ok((bearer, message, memory)),
        Err(problem) => confirm().await.and(Err(problem)),
    }
}

fn stream(commands: Commands, admitted: Admitted, memory: BodyMemory) -> Response {
    // The channel is unbounded, so that a slow reader cannot hold the turn back from its commit. A
    // turn's text is bounded, which bounds the channel too.
    let (sender, mut receiver) = mpsc::unbounded_channel();
    let turn = async move {
        let send = |progress| _ = sender.send(progress_event(progress));
        let last = match commands.runtime.turns.run(admitted, Some(&send)).await {
            Ok(reply) => event("done", reply),
            Err(error) => event("error", Problem::from(error)),
        };
        drop(memory);
        let _ = sender.send(last);
    };
    commands.tasks.spawn(turn.in_current_span());
    let events = futures_util::stream::poll_fn(move |context| {
        receiver
            .poll_recv(context)
            .map(|next| next.map(Ok::<_, Infallible>))
    });
    let events = Sse::new(events).keep_alive(KeepAlive::default());
    ([UNBUFFERED], events).into_response()
}

fn repeat(stored: &str, is_streamed: bool) -> Result<Response> {
    const REPLAYED: (&str, &str) = ("idempotent-replayed", "true");

    let unreadable = |_| forgium_log::Error::Unusable("a stored reply cannot be read");
    let reply: Value = serde_json::from_str(stored).map_err(unreadable)?;
    if !is_streamed {
        return Ok(([REPLAYED], Json(reply)).into_response());
    }
    let events = [
        event("text", json!({"text": reply["text"]})),
        event("done", &reply),
    ];
    let events = futures_util::stream::iter(events.map(Ok::<_, Infallible>));
    Ok(([REPLAYED], Sse::new(events)).into_response())
}

fn progress_event(progress: Progress) -> Event {
    match progress {
        Progress::Trace(step) => event("trace", step),
        Progress::Text(text) => event("text", json!({"text": text})),
        Progress::Replace => event("replace", json!({"text": ""})),
    }
}

fn turn_span(grant: Grant, headers: &HeaderMap) -> Span {
    let span = tracing::info_span!(
        "turn",
        otel.kind = "server",
        gen_ai.operation.name = "invoke_agent",
        forgium.account.id = %grant.account_id,
    );
    continue_trace(&span, headers);
    span
}

fn problem(rejection: Rejection) -> Problem {
    let code = match rejection {
        Rejection::Store(error) => return error.into(),
        Rejection::UserTooFast { wait } | Rejection::TokensSpent { wait } => {
            return Problem::new(Code::RateLimited, rejection.to_string()).retry_after(wait);
        }
        Rejection::KeyRevoked => Code::Unauthorized,
        Rejection::ConversationTooFast | Rejection::AccountBusy => Code::RateLimited,
        Rejection::KeyReused => Code::IdempotencyConflict,
        Rejection::ReplyNotKept => Code::ReplyNotKept,
        Rejection::NodeBusy | Rejection::ImagesBusy | Rejection::StillRunning => Code::Unavailable,
    };
    Problem::new(code, rejection.to_string())
}
