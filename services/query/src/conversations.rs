//! Transcripts. No text leaves here while the account has `transcripts` off, and none goes to an
//! administrator before their reading is on record.

use axum::Json;
use axum::extract::State;
use axum::http::header;
use axum::response::IntoResponse;
use forgium_answers::Citation;
use forgium_api::{Code, Id, Limit, Participant, Problem, Query, Result};
use forgium_conversation::{Memory, Transcribed};
use forgium_core::account::Action;
use forgium_core::event::TranscriptRead;
use forgium_core::id::RunId;
use forgium_core::pseudonym::Pseudonym;
use forgium_core::run::{CallView, Outcome, Rating};
use forgium_core::time::Timestamp;
use forgium_log::Grant;
use forgium_projections::runs;
use forgium_projections::transcripts::{Messages, StoredConversation, StoredTurn};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use crate::Queries;

const UNCACHED: (header::HeaderName, &str) = (header::CACHE_CONTROL, "no-store");

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct ConversationPage {
    /// Only a session may leave it out.
    user_id: Option<String>,
    /// The `updated_at` of the last conversation of the page before.
    before: Option<Timestamp>,
    /// That conversation's `id`, since several may have been used in the same millisecond.
    before_id: Option<String>,
    #[serde(default)]
    #[param(value_type = i64, minimum = 1, maximum = 200, default = 50)]
    limit: Limit<50, 200>,
}

#[derive(Default, Serialize, ToSchema)]
struct ConversationList {
    conversations: Vec<ConversationView>,
    has_more: bool,
}

#[derive(Serialize, ToSchema)]
struct ConversationView {
    id: String,
    user_id: String,
    updated_at: Timestamp,
}

/// List a user's conversations, most recently used first.
#[utoipa::path(
    get, path = "/v1/conversations", operation_id = "list_conversations",
    params(ConversationPage), responses((status = 200, body = ConversationList)),
)]
pub async fn list(
    State(queries): State<Queries>,
    participant: Participant,
    Query(wanted): Query<ConversationPage>,
) -> Result<impl IntoResponse> {
    let mut list = ConversationList::default();
    if let Some(messages) = messages_of(&queries, &participant, wanted.user_id.as_deref()).await? {
        let user_id = participant.user(wanted.user_id.as_deref())?;
        let page = messages
            .conversations(wanted.before, wanted.before_id.as_deref(), wanted.limit.0)
            .await?;
        let view = |it: StoredConversation| ConversationView {
            id: it.conversation_id,
            user_id: user_id.to_owned(),
            updated_at: it.updated_at.into(),
        };
        list.conversations.extend(page.items.into_iter().map(view));
        list.has_more = page.has_more;
    }
    Ok(([UNCACHED], Json(list)))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct MessagePage {
    /// Only a session may leave it out.
    user_id: Option<String>,
    /// The `run_id` of the last message of the page before.
    after: Option<RunId>,
    #[serde(default)]
    #[param(value_type = i64, minimum = 1, maximum = 200, default = 100)]
    limit: Limit<100, 200>,
}

#[derive(Serialize, ToSchema)]
struct Transcript {
    messages: Vec<MessageView>,
    has_more: bool,
}

#[derive(Serialize, ToSchema)]
struct MessageView {
    run_id: RunId,
    at: Timestamp,
    /// What the user wrote. It is empty for an image alone.
    text: String,
    reply: String,
    outcome: Outcome,
    citations: Vec<Citation>,
    calls: Vec<CallView>,
    rating: Option<Rating>,
    comment: Option<String>,
}

/// Read one user's messages in a conversation, oldest first.
///
/// With an `admin` key the reading is recorded as an event, so a node with the command role serves it.
#[utoipa::path(
    get, path = "/v1/conversations/{id}/messages", operation_id = "list_messages",
    params(("id" = String, Path), MessagePage), responses((status = 200, body = Transcript)),
    extensions(("x-codes" = json!([Code::MethodNotAllowed]))),
)]
pub async fn transcript(
    State(queries): State<Queries>,
    participant: Participant,
    Id(id): Id<String>,
    Query(wanted): Query<MessagePage>,
) -> Result<impl IntoResponse> {
    let (grant, unknown) = (participant.grant, || {
        Problem::not_found("conversation of this user")
    });
    let messages = messages_of(&queries, &participant, wanted.user_id.as_deref()).await?;
    let messages = messages.ok_or_else(unknown)?;
    let conversation = match &queries.witness {
        Some(witness) => witness
            .pseudonyms(grant.account_id)
            .await?
            .conversation(&id),
        None => messages
            .conversation_named(&id)
            .await?
            .ok_or_else(unknown)?,
    };
    let db = queries.activity(grant).await?;
    let after = match wanted.after {
        Some(run_id) => {
            let run = runs::find(db, grant.account_id, run_id, Timestamp::default()).await?;
            run.map_or(0, |it| it.place.position)
        }
        None => 0,
    };
    let page = messages.turns(conversation, after, wanted.limit.0).await?;
    if page.items.is_empty() && wanted.after.is_none() {
        return Err(unknown());
    }
    record_reading(&queries, grant, messages.subject, conversation).await?;
    let transcript = Transcript {
        messages: page.items.into_iter().map(view).collect::<Result<_>>()?,
        has_more: page.has_more,
    };
    Ok(([UNCACHED], Json(transcript)))
}

/// `None` for a user who has no message.
async fn messages_of<'a>(
    queries: &'a Queries,
    participant: &Participant,
    named: Option<&str>,
) -> Result<Option<Messages<'a>>> {
    let grant = participant.grant;
    if !queries.settings(grant).await?.transcripts {
        let detail =
            "This account has transcripts off. An administrator can turn them on in /v1/settings.";
        return Err(Problem::new(Code::Forbidden, detail));
    }
    let user_id = participant.user(named)?;
    let subject = match &participant.session {
        Some(session) => Some(session.subject),
        None => queries.subject_of(grant, user_id).await?,
    };
    let (db, oldest) = (queries.db.pool(), queries.cutoffs().await?.messages);
    Ok(subject.map(|subject| Messages {
        db,
        subject,
        oldest,
    }))
}

async fn record_reading(
    queries: &Queries,
    grant: Grant,
    subject: Pseudonym,
    conversation: Pseudonym,
) -> Result<()> {
    if !grant.allows(Action::Administer) {
        return Ok(());
    }
    let Some(witness) = &queries.witness else {
        let detail = "An administrator's reading is recorded, so ask a node with the command role.";
        return Err(Problem::new(Code::MethodNotAllowed, detail));
    };
    Ok(witness
        .record(
            grant,
            TranscriptRead {
                subject,
                conversation,
            },
        )
        .await?)
}

fn view(turn: StoredTurn) -> Result<MessageView> {
    let memory: Memory = decode(&turn.memory)?;
    let transcribed: Transcribed = turn
        .transcribed
        .as_deref()
        .map(decode)
        .transpose()?
        .unwrap_or_default();
    let run = &turn.stored.run;
    Ok(MessageView {
        run_id: run.run_id,
        at: turn.stored.place.at.into(),
        text: turn.message,
        citations: transcribed.citations(),
        reply: transcribed.whole_reply.unwrap_or(memory.reply),
        outcome: run.outcome,
        calls: CallView::all_of(run),
        rating: turn.stored.rating,
        comment: turn.comment,
    })
}

/// The parser's own error could quote the text.
pub fn decode<T: DeserializeOwned>(stored: &str) -> Result<T> {
    let unreadable = |_| forgium_log::Error::Unusable("a stored conversation cannot be read");
    Ok(serde_json::from_str(stored).map_err(unreadable)?)
}
