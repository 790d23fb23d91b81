//! The account's log itself: as a feed, and as a signed export. Neither depends on a projector.

use axum::Json;
use axum::body::Body;
use axum::extract::State;
use axum::http::{HeaderMap, header};
use axum::response::IntoResponse;
use forgium_api::{Code, Limit, Problem, Query, Reader, Result};
use forgium_core::audit::{checkpoint_line, entry_line};
use forgium_core::event::{Cursor, Version};
use forgium_core::id::AccountId;
use forgium_log::{Database, Recorded};
use futures_util::{StreamExt, TryStreamExt, stream};
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::value::RawValue;
use utoipa::{IntoParams, ToSchema};

use crate::Queries;

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct FeedPage {
    /// The `next` of the page before. Empty is the beginning.
    #[serde(default, deserialize_with = "parse")]
    #[param(value_type = String, pattern = "^[0-9]{0,18}$")]
    after: Cursor,
    #[serde(default)]
    #[param(value_type = i64, minimum = 1, maximum = 1000, default = 100)]
    limit: Limit<100, 1_000>,
}

fn parse<'de, D: Deserializer<'de>>(text: D) -> Result<Cursor, D::Error> {
    let cursor = String::deserialize(text)?.parse();
    cursor.map_err(serde::de::Error::custom)
}

#[derive(Serialize, ToSchema)]
pub struct Feed {
    /// CloudEvents 1.0, in the order of the log.
    #[schema(value_type = Vec<Object>)]
    events: Vec<Box<RawValue>>,
    next: String,
    has_more: bool,
}

/// Read the account's log, oldest first.
#[utoipa::path(
    get, path = "/v1/events", operation_id = "list_events",
    params(FeedPage), responses((status = 200, body = Feed)),
    extensions(("x-codes" = json!([Code::CursorLost]))),
)]
pub async fn feed(
    State(queries): State<Queries>,
    Reader(grant): Reader,
    Query(wanted): Query<FeedPage>,
) -> Result<Json<Feed>> {
    let (db, after, limit) = (queries.db.pool(), wanted.after, wanted.limit.0);
    if forgium_log::is_lost(db, after).await? {
        let detail = "The database has lost the events at this cursor, as after a restore. \
                      Read from the beginning, and skip the ids that you already have.";
        return Err(Problem::new(Code::CursorLost, detail));
    }
    let oldest = queries.cutoffs().await?.events;
    let (page, has_more) =
        forgium_log::account_feed(db, grant.account_id, after.position, oldest, limit).await?;
    let cursor_after = |last: &Recorded| Cursor::after(last.position, last.envelope.id);
    let next = page.last().map_or(after, cursor_after);
    Ok(Json(Feed {
        events: page.iter().map(verbatim).collect::<Result<_, _>>()?,
        next: next.to_string(),
        has_more,
    }))
}

/// An event is the same bytes here, on NATS and in an export.
fn verbatim(recorded: &Recorded) -> forgium_log::Result<Box<RawValue>> {
    RawValue::from_string(recorded.envelope.cloud_event())
        .map_err(|_| forgium_log::Error::Unusable("a stored event is not JSON"))
}

/// Export the permanent events as signed JSON Lines, ending in a checkpoint.
///
/// A failure midway ends the body without its checkpoint, so a partial export cannot verify.
/// A client that knows no JSON Lines can ask for the same body with `Accept: text/plain`.
#[utoipa::path(
    get, path = "/v1/audit/export", operation_id = "export_audit",
    responses((status = 200, content((String = "application/x-ndjson"), (String = "text/plain")))),
)]
pub async fn export(
    State(db): State<Database>,
    headers: HeaderMap,
    Reader(grant): Reader,
) -> Result<impl IntoResponse> {
    let head = forgium_log::audit_head(db.pool(), grant.account_id).await?;
    let entries = stream::try_unfold(Version::default(), move |after| {
        next_lines(db.clone(), grant.account_id, after, head.last_event)
    });
    let lines = entries
        .inspect_err(|error| tracing::error!(%error, "an audit export failed"))
        .chain(stream::iter([Ok(checkpoint_line(&head.checkpoint))]));
    let media_type = match headers.get(header::ACCEPT) {
        Some(accepted) if accepted == "text/plain" => "text/plain; charset=utf-8",
        _ => "application/x-ndjson",
    };
    Ok((
        [(header::CONTENT_TYPE, media_type)],
        Body::from_stream(lines),
    ))
}

async fn next_lines(
    db: Database,
    account_id: AccountId,
    after: Version,
    last: Version,
) -> forgium_log::Result<Option<(String, Version)>> {
    let mut page = forgium_log::stream_page(db.pool(), account_id, account_id, after).await?;
    page.retain(|recorded| recorded.version <= last);
    let line = |recorded: &Recorded| {
        entry_line(
            &recorded.envelope.cloud_event(),
            recorded.seal.as_deref().unwrap_or("null"),
        )
    };
    Ok(page
        .last()
        .map(|end| (page.iter().map(line).collect(), end.version)))
}
