//! The HTTP channel: a message in, and a reply out, whole or streamed.

use std::convert::Infallible;

use axum::Json;
use axum::extract::{FromRequest, Request, State};
use axum::http::{HeaderMap, header};
use axum::response::sse::{Event, KeepAlive, Sse};
use axum::response::{IntoResponse, Response};
use forgium_api::{Code, Problem, Result, bearer_token, permit};
use forgium_domain::account::Action;
use forgium_log::Grant;
use forgium_runtime::{Admitted, Progress, Rejection, Reply, continue_trace};
use serde::Serialize;
use serde_json::json;
use tokio::sync::mpsc;
use tracing::{Instrument, Span};

use crate::message::{self, MessageBody};
use crate::{Commands, bodies};

/// Send a user's message, and get the reply.
///
/// A turn that ran is a 200 with a safe `text`, even if the model or the endpoint failed.
///
/// With `Accept: text/event-stream`, the reply is server-sent events whose data is JSON: `trace`
/// (a `TraceEvent`), `text` (`{"text"}`, to append), `replace` (discard the text so far), and last
/// `done` (the `Reply`) or `error` (a `Problem`).
#[utoipa::path(
    post, path = "/v1/channels/http/messages", operation_id = "send_message",
    request_body = bodies::ChatMessage,
    responses((status = 200, content((Reply = "application/json"), (String = "text/event-stream")))),
    extensions(("x-codes" = json!([Code::RateLimited]))),
)]
pub async fn send(State(commands): State<Commands>, request: Request) -> Result<Response> {
    // The key is checked against the account during admission, which saves a database read here.
    let grant = commands
        .store
        .recognise(bearer_token(request.headers())?)
        .await?;
    let grant = permit(grant, Action::Converse)?;
    let (span, is_streamed) = (
        turn_span(grant, request.headers()),
        accepts_events(request.headers()),
    );
    let (message, body) = message::read(MessageBody::from_request(request, &()).await?).await?;

    let tasks = commands.tasks.clone();
    let turn = async move {
        let admitted = commands
            .runtime
            .admit(grant, message)
            .await
            .map_err(problem)?;
        if is_streamed {
            return Ok(stream(commands, admitted, body));
        }
        let reply = commands.runtime.run(admitted, None).await?;
        drop(body);
        Ok(Json(reply).into_response())
    };
    tasks.spawn(turn.instrument(span)).await?
}

fn stream(commands: Commands, admitted: Admitted, body: MessageBody) -> Response {
    // Unbounded, but a turn's text is: a slow reader must not hold the turn back from its commit.
    let (sender, mut receiver) = mpsc::unbounded_channel();
    let turn = async move {
        let send = |progress| _ = sender.send(progress_event(progress));
        let last = match commands.runtime.run(admitted, Some(&send)).await {
            Ok(reply) => event("done", reply),
            Err(error) => event("error", Problem::from(error)),
        };
        drop(body);
        let _ = sender.send(last);
    };
    commands.tasks.spawn(turn.in_current_span());
    let events = futures_util::stream::poll_fn(move |context| {
        receiver
            .poll_recv(context)
            .map(|next| next.map(Ok::<_, Infallible>))
    });
    (
        [("x-accel-buffering", "no")],
        Sse::new(events).keep_alive(KeepAlive::default()),
    )
        .into_response()
}

fn progress_event(progress: Progress) -> Event {
    match progress {
        Progress::Trace(step) => event("trace", step),
        Progress::Text(text) => event("text", json!({"text": text})),
        Progress::Replace => event("replace", json!({"text": ""})),
    }
}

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
        Rejection::KeyRevoked => Code::Unauthorized,
        Rejection::ConversationTooFast | Rejection::AccountBusy => Code::RateLimited,
        Rejection::NodeBusy | Rejection::ImagesBusy => Code::Unavailable,
    };
    Problem::new(code, rejection.to_string())
}
