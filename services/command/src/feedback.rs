//! What a user thought of an answer.

use axum::Json;
use axum::extract::State;
use forgium_api::{Code, Document, Id, Participant, Problem, Result};
use forgium_core::document::Node;
use forgium_core::id::RunId;
use forgium_core::identity::read_id;
use forgium_core::run::Rating;
use serde::Serialize;
use utoipa::ToSchema;

use crate::Commands;

const MAX_COMMENT_CHARACTERS: usize = 2_000;
/// Each rating is an event, so a browser may not write them without end.
const RATINGS_PER_SESSION_MINUTE: u64 = 30;

#[derive(ToSchema)]
#[serde(deny_unknown_fields)]
struct NewFeedback {
    rating: Rating,
    /// It is kept with the message, and expires and is erased with it.
    #[schema(max_length = 2000)]
    comment: Option<String>,
    /// The run's user. Only a session may leave it out.
    #[schema(min_length = 1, max_length = 256)]
    user_id: Option<String>,
}

impl NewFeedback {
    fn read(root: Node<'_>) -> Option<Self> {
        let fields = root.closed_object(&["rating", "comment", "user_id"])?;
        let is_written = |node: &Node| node.value.as_str().is_none_or(|it| !it.trim().is_empty());
        let comment = fields.optional("comment").filter(is_written);
        Some(Self {
            comment: comment.and_then(|node| Some(node.text(MAX_COMMENT_CHARACTERS)?.to_owned())),
            user_id: fields.optional("user_id").and_then(read_id),
            rating: fields.required("rating")?.choice()?,
        })
    }
}

#[derive(Serialize, ToSchema)]
pub struct Rated {
    run_id: RunId,
    rating: Rating,
}

/// Rate one of the user's own turns. It replaces their earlier rating and comment.
#[utoipa::path(
    post, path = "/v1/runs/{id}/feedback", operation_id = "rate_run",
    params(("id" = RunId, Path)), request_body = NewFeedback,
    responses((status = 200, body = Rated)),
    extensions(("x-codes" = json!([Code::RateLimited]))),
)]
pub async fn rate(
    State(Commands { store, .. }): State<Commands>,
    participant: Participant,
    Id(run_id): Id<RunId>,
    body: Document,
) -> Result<Json<Rated>> {
    let NewFeedback {
        rating,
        comment,
        user_id,
    } = body.read(NewFeedback::read)?;
    let (grant, user_id) = (participant.grant, participant.user(user_id.as_deref())?);
    let account = store.accounts().at_version(grant.account_id, None).await?;
    let rater = account.pseudonyms.rater(user_id);
    if grant.is_session
        && let Some(wait) = store
            .allowances()
            .count_turn(rater, RATINGS_PER_SESSION_MINUTE)
            .await?
    {
        let detail = format!("A user may give {RATINGS_PER_SESSION_MINUTE} ratings a minute.");
        return Err(Problem::new(Code::RateLimited, detail).retry_after(wait));
    }
    let run = (account.pseudonyms.subject(user_id), run_id);
    match store
        .feedback()
        .give(grant, run, rating, comment.as_deref())
        .await?
    {
        true => Ok(Json(Rated { run_id, rating })),
        false => Err(Problem::not_found("run of this user")),
    }
}
