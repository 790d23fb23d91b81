//! The account's log itself: as a feed, and as a signed export. Neither depends on a projector.

use axum::body::Body;
use axum::extract::State;
use axum::http::header;
use axum::response::IntoResponse;
use forgium_api::{Limit, Query, Reader, Result};
use forgium_domain::audit::{checkpoint_line, entry_line};
use forgium_domain::event::{Position, Version};
use forgium_domain::id::AccountId;
use forgium_log::{Database, Recorded};
use forgium_projections::Page;
use futures_util::{StreamExt, TryStreamExt, stream};
use serde::Deserialize;

use crate::Queries;

#[derive(Deserialize)]
pub struct FeedPage {
    #[serde(default)]
    after: Cursor,
    #[serde(default)]
    limit: Limit<100, 1_000>,
}

/// The `next` of the page before. Empty is the beginning.
#[derive(Default, Deserialize)]
#[serde(try_from = "String")]
struct Cursor(Position);

impl TryFrom<String> for Cursor {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, &'static str> {
        match text.parse() {
            Ok(position @ 0..) => Ok(Self(Position(position))),
            _ if text.is_empty() => Ok(Self::default()),
            _ => Err("expected the \"next\" of an earlier page"),
        }
    }
}

pub async fn feed(
    State(queries): State<Queries>,
    Reader(grant): Reader,
    Query(wanted): Query<FeedPage>,
) -> Result<impl IntoResponse> {
    let (after, limit, oldest) = (
        wanted.after.0,
        wanted.limit.0,
        queries.retention.oldest_event(),
    );
    let rows = forgium_log::account_feed(
        queries.db.pool(),
        grant.account_id,
        after,
        oldest,
        limit + 1,
    )
    .await?;
    let page = Page::of(rows, limit);
    let next = page.items.last().map_or(after, |last| last.position);
    let events: Vec<String> = page
        .items
        .iter()
        .map(|recorded| recorded.envelope.cloud_event())
        .collect();
    // Joined as text, so that each event is the same bytes here, on NATS and in an export.
    let body = format!(
        r#"{{"events":[{}],"next":"{}","has_more":{}}}"#,
        events.join(","),
        next.0,
        page.has_more
    );
    Ok(([(header::CONTENT_TYPE, "application/json")], body))
}

/// A failure midway ends the body without its checkpoint, so a partial export cannot verify.
pub async fn export(
    State(db): State<Database>,
    Reader(grant): Reader,
) -> Result<impl IntoResponse> {
    let head = forgium_log::audit_head(db.pool(), grant.account_id).await?;
    let entries = stream::try_unfold(Version::default(), move |after| {
        next_lines(db.clone(), grant.account_id, after, head.last_event)
    });
    let lines = entries
        .inspect_err(|error| tracing::error!(%error, "an audit export failed"))
        .chain(stream::iter([Ok(checkpoint_line(&head.checkpoint))]));
    Ok((
        [(header::CONTENT_TYPE, "application/x-ndjson")],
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
