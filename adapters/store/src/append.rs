//! Appending events. Turns share their commits; everything else appends in its own transaction.

use chrono::{DateTime, Utc};
use forgium_conversation::{Memory, Transcribed};
use forgium_core::event::{Actor, Envelope, Event, Version};
use forgium_core::id::AccountId;
use forgium_log::{Connection, Database, Pool, Result, Transaction};
use tracing::Instrument;
use uuid::Uuid;

use crate::batch::{Batcher, Statement};
use crate::{Thread, TurnKey, fresh_id};

#[derive(sqlx::Type)]
#[sqlx(type_name = "new_event")]
pub(crate) struct NewEvent {
    at: DateTime<Utc>,
    id: Uuid,
    account_id: Uuid,
    stream: Option<Uuid>,
    version: Option<i64>,
    r#type: String,
    actor: String,
    data: String,
    seal: Option<String>,
}

impl NewEvent {
    /// `place` is the stream and the version that the event must take in it.
    pub fn new(envelope: Envelope, place: Option<(Uuid, Version)>, seal: Option<String>) -> Self {
        Self {
            at: envelope.at.utc(),
            id: envelope.id.into(),
            account_id: envelope.account_id.into(),
            stream: place.map(|(stream, _)| stream),
            version: place.map(|(_, version)| version.0),
            r#type: envelope.type_name,
            actor: envelope.actor,
            data: envelope.data,
            seal,
        }
    }
}

#[derive(sqlx::Type)]
#[sqlx(type_name = "new_turn")]
struct NewTurn {
    event_ordinal: i64,
    account_version: i64,
    at: DateTime<Utc>,
    account_id: Uuid,
    subject: Uuid,
    conversation: Uuid,
    user_id: String,
    conversation_id: String,
    message: String,
    memory: String,
    transcribed: Option<String>,
    reply: Option<String>,
}

/// Expiring events that can conflict with nothing, so they can share a commit with any others.
pub struct Commit<'a> {
    pub account_id: AccountId,
    pub actor: Actor,
    pub events: Vec<Event>,
    /// It is stored in `messages`, at the position of the first event.
    pub text: Option<TurnText<'a>>,
}

/// What was said in a turn. It stays out of the log, so that it can be erased.
pub struct TurnText<'a> {
    pub thread: Thread,
    /// The version in the turn's [`crate::Recall`]. If the user was erased since, no text is stored.
    pub account_version: Version,
    pub user_id: &'a str,
    pub conversation_id: &'a str,
    pub message: &'a str,
    pub memory: &'a Memory,
    pub transcribed: Option<Transcribed>,
    /// The claim on the message's `Idempotency-Key`.
    pub key: Option<TurnKey>,
    /// What a retry with that key gets.
    pub reply: Option<String>,
}

/// Commits turns and contract tests. Those that arrive together share one statement.
pub struct Appender {
    db: Database,
    batcher: Batcher<AppendTurns>,
}

impl Appender {
    pub(crate) fn start(db: Database) -> Self {
        let batcher = Batcher::start(db.clone(), AppendTurns);
        Self { db, batcher }
    }

    pub async fn commit(&self, commit: Commit<'_>) -> Result<()> {
        let at = forgium_log::now();
        let new_event = |event: &Event| {
            let place = match event {
                Event::InteractionOpened(opened) => {
                    Some((opened.interaction_id.into(), Version(1)))
                }
                _ => None,
            };
            let envelope = Envelope::new(fresh_id(), commit.account_id, commit.actor, at, event);
            NewEvent::new(envelope, place, None)
        };
        let events = commit.events.iter().map(new_event).collect();
        let key = commit.text.as_ref().and_then(|text| text.key);
        // Postgres refuses a NUL, which would fail every turn in the batch. JSON escapes its own.
        let message = commit.text.map(|text| NewTurn {
            event_ordinal: 0,
            account_version: text.account_version.0,
            at: at.utc(),
            account_id: commit.account_id.into(),
            subject: text.thread.subject.0,
            conversation: text.thread.conversation.0,
            user_id: text.user_id.to_owned(),
            conversation_id: text.conversation_id.replace('\0', ""),
            message: text.message.replace('\0', ""),
            memory: serde_json::to_string(text.memory).expect("a memory is plain data"),
            transcribed: text.transcribed.map(|it| serde_json::json!(it).to_string()),
            reply: text.reply,
        });
        let committed = async {
            match (message, key) {
                (Some(message), Some(key)) => {
                    Box::pin(self.commit_keyed(events, message, key)).await
                }
                (message, _) => self.batcher.submit((events, message)).await,
            }
        };
        let committed = committed.instrument(append_span()).await;
        committed.inspect_err(|_| self.db.writes().record_failure())
    }

    /// It has a statement of its own, because it fails if its claim has been taken over.
    async fn commit_keyed(
        &self,
        events: Vec<NewEvent>,
        mut message: NewTurn,
        key: TurnKey,
    ) -> Result<()> {
        message.event_ordinal = 1;
        let query = sqlx::query("SELECT record_keyed_turn($1, $2, $3, $4)")
            .bind(events)
            .bind(message)
            .bind(key.key.0)
            .bind(key.attempt);
        query.execute(self.db.pool()).await?;
        Ok(())
    }
}

struct AppendTurns;

impl Statement for AppendTurns {
    type Input = (Vec<NewEvent>, Option<NewTurn>);
    type Output = ();

    async fn run(
        &self,
        connection: &mut Connection,
        inputs: Vec<Self::Input>,
    ) -> sqlx::Result<Vec<()>> {
        let done = vec![(); inputs.len()];
        let (mut events, mut messages) = (
            Vec::with_capacity(done.len()),
            Vec::with_capacity(done.len()),
        );
        for (its_events, message) in inputs {
            let event_ordinal = events.len() as i64 + 1;
            messages.extend(message.map(|message| NewTurn {
                event_ordinal,
                ..message
            }));
            events.extend(its_events);
        }
        let query = sqlx::query("SELECT record_turns($1, $2)")
            .bind(events)
            .bind(messages);
        query.execute(connection).await?;
        Ok(done)
    }
}

#[derive(PartialEq, Eq)]
#[must_use]
pub(crate) enum Appended {
    Yes,
    /// Another writer took one of the versions, and nothing was written.
    Conflict,
}

pub(crate) async fn append(pool: &Pool, events: Vec<NewEvent>) -> Result<Appended> {
    let query = sqlx::query("SELECT append_events($1)").bind(events);
    outcome_of(query.execute(pool).instrument(append_span()).await)
}

/// Ends the transaction by appending its events, and deleting what the `erased` subjects said up to
/// that moment. The log's lock is taken and released within one message to Postgres.
pub(crate) async fn append_and_commit(
    mut transaction: Transaction,
    events: Vec<NewEvent>,
    erased: Vec<Uuid>,
) -> Result<Appended> {
    let stage = sqlx::query("SELECT stage_change($1, $2)");
    let stage = stage.bind(events).bind(erased);
    stage.execute(&mut *transaction).await?;
    let commit = transaction.commit_with("SELECT append_staged_change(); COMMIT");
    outcome_of(commit.instrument(append_span()).await)
}

fn outcome_of<T>(result: sqlx::Result<T>) -> Result<Appended> {
    match result {
        Ok(_) => Ok(Appended::Yes),
        Err(sqlx::Error::Database(error))
            if error.constraint() == Some("events_expected_version") =>
        {
            Ok(Appended::Conflict)
        }
        Err(error) => Err(error.into()),
    }
}

fn append_span() -> tracing::Span {
    tracing::info_span!(
        "append",
        otel.kind = "client",
        db.system.name = "postgresql"
    )
}
