//! What the channels share: who is sending, and a turn as a stream of updates.

use std::sync::Arc;

use axum::body::{Body, HttpBody};
use axum::http::HeaderMap;
use forgium_api::{
    BodyMemory, Code, Problem, Result, SMALL_BODY_BYTES, authenticate, bearer_token,
};
use forgium_conversation::SessionUser;
use forgium_core::account::Action;
use forgium_log::Grant;
use forgium_runtime::{Entry, Progress, Rejection, continue_trace};
use forgium_store::{Bearer, Store};
use futures_util::Stream;
use serde_json::{Value, json};
use tokio::sync::mpsc;
use tracing::{Instrument, Span};

use crate::{Commands, message};

/// A stream ends with `Done` or `Failed`.
pub enum Update {
    Progress(Progress),
    /// The committed reply.
    Done(Value),
    Failed(Problem),
}

/// The token may have ended since it was cached. Admission finds that out.
pub async fn recognise(store: &Store, headers: &HeaderMap) -> Result<Arc<Bearer>> {
    let bearer = store.grants().recognise(bearer_token(headers)?).await?;
    bearer.ok_or_else(|| problem(Rejection::KeyRevoked))
}

pub fn user_of(bearer: &Bearer) -> Result<&SessionUser> {
    let detail = "This takes a session token, and not an API key.";
    let user = bearer.user.as_ref();
    user.ok_or_else(|| Problem::new(Code::Forbidden, detail))
}

/// For a small and valid body, a token that was good once is believed. That saves a database read.
pub async fn receive<T: Send + 'static>(
    store: &Store,
    headers: &HeaderMap,
    body: Body,
    too_large: fn() -> String,
    read: fn(Value, &Bearer) -> Result<T>,
) -> Result<(Arc<Bearer>, T, BodyMemory)> {
    let confirm = async || authenticate(store.database(), headers, Action::Converse).await;
    let bearer = recognise(store, headers).await?;
    let declared = body.size_hint().upper();
    let is_small = declared.is_some_and(|bytes| bytes <= SMALL_BODY_BYTES as u64);
    if !is_small || !bearer.grant.allows(Action::Converse) {
        confirm().await?;
    }
    let sender = Arc::clone(&bearer);
    let read = move |document| read(document, &sender);
    match message::read(headers, body, too_large, read).await {
        Ok((read, memory)) => Ok((bearer, read, memory)),
        Err(problem) => confirm().await.and(Err(problem)),
    }
}

/// Runs the turn in a task of its own, which holds `memory`, or repeats the reply that it gave before.
pub fn updates(
    commands: Commands,
    entry: Entry,
    memory: Arc<BodyMemory>,
) -> Result<impl Stream<Item = Update>> {
    // The channel is unbounded, so that a slow reader cannot hold the turn back from its commit. A
    // turn's text is bounded, which bounds the channel too.
    let (sender, mut receiver) = mpsc::unbounded_channel();
    match entry {
        Entry::Repeated(stored) => {
            let reply = stored_reply(&stored)?;
            let text = reply["text"].as_str().unwrap_or_default().to_owned();
            _ = sender.send(Update::Progress(Progress::Text(text)));
            _ = sender.send(Update::Done(reply));
        }
        Entry::Admitted(admitted) => {
            let turn = async move {
                let send = |progress| _ = sender.send(Update::Progress(progress));
                let last = match commands.runtime.turns.run(admitted, Some(&send)).await {
                    Ok(reply) => Update::Done(json!(reply)),
                    Err(error) => Update::Failed(error.into()),
                };
                drop(memory);
                _ = sender.send(last);
            };
            commands.tasks.spawn(turn.in_current_span());
        }
    }
    Ok(futures_util::stream::poll_fn(move |context| {
        receiver.poll_recv(context)
    }))
}

pub fn stored_reply(stored: &str) -> Result<Value> {
    let unreadable = |_| forgium_log::Error::Unusable("a stored reply cannot be read");
    Ok(serde_json::from_str(stored).map_err(unreadable)?)
}

/// The header that marks a reply as one that was given before.
pub fn replay_mark(entry: &Entry) -> Option<[(&'static str, &'static str); 1]> {
    matches!(entry, Entry::Repeated(_)).then_some([("idempotent-replayed", "true")])
}

pub fn turn_span(grant: Grant, headers: &HeaderMap) -> Span {
    let span = tracing::info_span!(
        "turn",
        otel.kind = "server",
        gen_ai.operation.name = "invoke_agent",
        forgium.account.id = %grant.account_id,
    );
    continue_trace(&span, headers);
    span
}

pub fn problem(rejection: Rejection) -> Problem {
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
