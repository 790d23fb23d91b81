//! The HTTP channel's turn and stream, in the events of the AG-UI protocol.

use std::sync::Arc;

use axum::body::Body;
use axum::extract::State;
use axum::http::HeaderMap;
use axum::response::sse::Event;
use axum::response::{IntoResponse, Response};
use forgium_api::{Code, Result, authenticate};
use forgium_conversation::Message;
use forgium_conversation::ag_ui::AgentRun;
use forgium_core::account::Action;
use forgium_runtime::Progress;
use forgium_store::Bearer;
use futures_util::{StreamExt, stream};
use serde_json::{Value, json};
use tracing::Instrument;

use crate::channel::{self, Update, problem, turn_span};
use crate::{Commands, message, sse};

/// Run a turn for a front end that speaks AG-UI.
///
/// It takes a session token, and counts as the channel `http`.
#[utoipa::path(
    post, path = "/v1/channels/ag-ui", operation_id = "run_agent",
    request_body = AgentRun,
    responses((status = 200, body = String, content_type = "text/event-stream")),
    extensions(("x-codes" = json!([Code::RateLimited, Code::IdempotencyConflict, Code::ReplyNotKept]))),
)]
pub async fn run(
    State(commands): State<Commands>,
    headers: HeaderMap,
    body: Body,
) -> Result<Response> {
    let (bearer, (run, message), memory) =
        channel::receive(&commands.store, &headers, body, too_large, read).await?;
    let key = format!("ag-ui:{}", run.run_id);
    let mut narrator = Narrator::new(run);
    let mut opening = narrator.start();
    let Some(message) = message else {
        // The host carries out what was confirmed, so a resume changes nothing here.
        authenticate(commands.store.database(), &headers, Action::Converse).await?;
        opening.push(narrator.of_the_run("RUN_FINISHED"));
        return Ok(sse::respond(stream::iter(opening).map(event_of)));
    };

    let (tasks, span) = (commands.tasks.clone(), turn_span(bearer.grant, &headers));
    let turn = async move {
        let entry = commands
            .runtime
            .admission
            .admit(&bearer, message, Some(&key));
        let entry = entry.await.map_err(problem)?;
        let (mark, memory) = (channel::replay_mark(&entry), Arc::new(memory));
        let updates = channel::updates(commands, entry, Arc::clone(&memory))?;
        let told = updates.flat_map(move |update| {
            // The narrator keeps the body's messages.
            let _held = &memory;
            stream::iter(narrator.tell(update))
        });
        let events = stream::iter(opening).chain(told).map(event_of);
        Ok((mark, sse::respond(events)).into_response())
    };
    tasks.spawn(turn.instrument(span)).await?
}

fn too_large() -> String {
    format!(
        "The run is larger than {} MiB. Earlier messages count too, so leave out their images.",
        message::MAX_BODY_BYTES >> 20
    )
}

fn read(document: Value, bearer: &Bearer) -> Result<(AgentRun, Option<Message>)> {
    AgentRun::read(document, channel::user_of(bearer)?).map_err(message::problem)
}

fn event_of(data: Value) -> Event {
    Event::default().data(data.to_string())
}

/// Puts a turn's updates into the events of one run.
struct Narrator {
    run: AgentRun,
    reply_id: String,
    is_speaking: bool,
}

impl Narrator {
    fn new(run: AgentRun) -> Self {
        Self {
            reply_id: run.reply_id(),
            run,
            is_speaking: false,
        }
    }

    /// A client that retries may still show part of the reply, to which it would add the whole.
    fn start(&mut self) -> Vec<Value> {
        let sent = self.run.messages.len();
        self.run.messages.retain(|it| it["id"] != self.reply_id);
        let mut events = vec![self.of_the_run("RUN_STARTED")];
        events.extend((self.run.messages.len() < sent).then(|| self.snapshot()));
        events
    }

    fn tell(&mut self, update: Update) -> Vec<Value> {
        match update {
            Update::Progress(Progress::Trace(step)) => vec![custom("forgium.trace", json!(step))],
            Update::Progress(Progress::Text(text)) => self.say(&text),
            Update::Progress(Progress::Replace) => self.retract(),
            Update::Done(reply) => self.finish(reply),
            Update::Failed(problem) => {
                let (mut events, problem) = (self.retract(), json!(problem));
                let (message, code) = (&problem["detail"], &problem["code"]);
                events.push(json!({"type": "RUN_ERROR", "message": message, "code": code}));
                events
            }
        }
    }

    fn say(&mut self, text: &str) -> Vec<Value> {
        let (id, mut events) = (&self.reply_id, Vec::new());
        if !std::mem::replace(&mut self.is_speaking, true) {
            events
                .push(json!({"type": "TEXT_MESSAGE_START", "messageId": id, "role": "assistant"}));
        }
        events.push(json!({"type": "TEXT_MESSAGE_CONTENT", "messageId": id, "delta": text}));
        events
    }

    fn stop_speaking(&mut self) -> Option<Value> {
        let was_speaking = std::mem::take(&mut self.is_speaking);
        was_speaking.then(|| json!({"type": "TEXT_MESSAGE_END", "messageId": self.reply_id}))
    }

    /// AG-UI takes text back only by restating the messages without it.
    fn retract(&mut self) -> Vec<Value> {
        let end = self.stop_speaking();
        end.map(|end| vec![end, self.snapshot()])
            .unwrap_or_default()
    }

    fn finish(&mut self, reply: Value) -> Vec<Value> {
        let mut finished = self.of_the_run("RUN_FINISHED");
        if let Some(interrupt) = interrupt(&reply) {
            finished["outcome"] = json!({"type": "interrupt", "interrupts": [interrupt]});
        }
        let handoff = (reply["outcome"] == "handoff").then(|| {
            let about = json!({"conversation_id": self.run.thread_id, "run_id": reply["run_id"]});
            custom("forgium.handoff", about)
        });
        let reply = Some(custom("forgium.reply", reply));
        let events = [self.stop_speaking(), reply, handoff, Some(finished)];
        events.into_iter().flatten().collect()
    }

    fn snapshot(&self) -> Value {
        json!({"type": "MESSAGES_SNAPSHOT", "messages": self.run.messages})
    }

    fn of_the_run(&self, kind: &str) -> Value {
        json!({"type": kind, "threadId": self.run.thread_id, "runId": self.run.run_id})
    }
}

fn interrupt(reply: &Value) -> Option<Value> {
    let interaction = reply.get("interaction")?;
    let (reason, prepared) = match interaction.get("confirmation") {
        Some(confirmation) => ("confirmation", confirmation),
        None => ("input_required", &interaction["selection"]),
    };
    Some(json!({
        "id": interaction["interaction_id"],
        "reason": reason,
        "message": reply["text"],
        "expiresAt": prepared["expires_at"],
        "metadata": interaction,
    }))
}

fn custom(name: &str, value: Value) -> Value {
    json!({"type": "CUSTOM", "name": name, "value": value})
}
