//! Gaps by topic. The command role gives each gap its topic, and a report adds up those whose
//! messages are still stored, so a topic forgets a message at the moment that the database does.

mod view;

use std::cmp::Reverse;
use std::time::{Duration, Instant};

use axum::Json;
use axum::extract::State;
use forgium_api::{Code, Id, Limit, Problem, Query, Reader, Result};
use forgium_core::account::DiagnosticMode;
use forgium_core::id::TopicId;
use forgium_log::{Grant, Pool};
use forgium_projections::Page;
use forgium_projections::gap_topics::{self, MAX_GAPS, Member, Window};
use forgium_routing::gap::TopicStatus;
use serde::{Deserialize, Serialize};
use tokio::sync::Semaphore;
use utoipa::{IntoParams, ToSchema};

use crate::Queries;
use crate::diagnostics::message_mode;
use view::{TopicView, views};

/// Bounds the cores and the memory that reports take on a node.
static REPORTS: Semaphore = Semaphore::const_new(2);
const LONGEST_WAIT: Duration = Duration::from_secs(2);
const POLL_INTERVAL: Duration = Duration::from_millis(20);
/// A gap that has had no topic for longer than this is not about to get one.
const WORTH_WAITING_FOR: Duration = Duration::from_secs(10);

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct TopicPage {
    #[serde(default)]
    #[param(value_type = i64, minimum = 1, maximum = 2000, default = 50)]
    limit: Limit<50, MAX_GAPS>,
    /// How many gaps to show with each topic.
    #[serde(default)]
    #[param(value_type = i64, minimum = 1, maximum = 2000, default = 5)]
    gaps: Limit<5, MAX_GAPS>,
    /// Left out, topics of every status are listed.
    #[param(inline)]
    status: Option<TopicStatus>,
    #[serde(default)]
    #[param(inline)]
    order: TopicOrder,
}

/// What the first topic has most of.
#[derive(Clone, Copy, Default, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
enum TopicOrder {
    #[default]
    Users,
    Gaps,
}

#[derive(Serialize, ToSchema)]
pub struct TopicReport {
    message_mode: DiagnosticMode,
    /// How many gaps were grouped.
    gaps_grouped: usize,
    /// Whether older gaps were left out, because there were more than 2,000.
    has_older_gaps: bool,
    /// Whether there are more topics than `limit`.
    has_more: bool,
    topics: Vec<TopicView>,
}

/// List the topics of the newest 2,000 gaps whose messages are retained.
///
/// Labels and messages are shown only in `text` mode, and only to an `admin` key.
#[utoipa::path(
    get, path = "/v1/diagnostics/gap-topics", operation_id = "list_gap_topics",
    params(TopicPage), responses((status = 200, body = TopicReport)),
)]
pub async fn list(
    State(queries): State<Queries>,
    Reader(grant): Reader,
    Query(wanted): Query<TopicPage>,
) -> Result<Json<TopicReport>> {
    let mut report = report(&queries, grant, wanted.gaps.0).await?;
    let (topics, limit) = (&mut report.topics, wanted.limit.0 as usize);
    topics.retain(|it| wanted.status.is_none_or(|status| it.status == status));
    topics.sort_by_key(|it| match wanted.order {
        TopicOrder::Users => Reverse((it.users, it.count)),
        TopicOrder::Gaps => Reverse((it.count, it.users)),
    });
    report.has_more = topics.len() > limit;
    topics.truncate(limit);
    Ok(Json(report))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct GapsShown {
    /// How many of its gaps to show.
    #[serde(default)]
    #[param(value_type = i64, minimum = 1, maximum = 2000, default = 5)]
    gaps: Limit<5, MAX_GAPS>,
}

/// Show one topic. The id of a topic that has been merged gives the one that it became part of.
#[utoipa::path(
    get, path = "/v1/diagnostics/gap-topics/{id}", operation_id = "show_gap_topic",
    params(("id" = TopicId, Path), GapsShown), responses((status = 200, body = TopicView)),
)]
pub async fn show(
    State(queries): State<Queries>,
    Reader(grant): Reader,
    Id(id): Id<TopicId>,
    Query(wanted): Query<GapsShown>,
) -> Result<Json<TopicView>> {
    let topics = report(&queries, grant, wanted.gaps.0).await?.topics;
    let current = gap_topics::current_id(queries.db.pool(), grant.account_id, id).await?;
    let topic = topics
        .into_iter()
        .find(|it| it.id == id || Some(it.id) == current);
    topic.map(Json).ok_or_else(|| Problem::not_found("topic"))
}

/// Every topic, the one with the newest gap first.
async fn report(queries: &Queries, grant: Grant, gaps_shown: i64) -> Result<TopicReport> {
    let message_mode = message_mode(queries, grant).await?;
    let report = move |Page { items, has_more }: Page<Member>| TopicReport {
        message_mode,
        gaps_grouped: items.len(),
        has_older_gaps: has_more,
        has_more: false,
        topics: views(&items, gaps_shown as usize, message_mode),
    };
    if message_mode == DiagnosticMode::Disabled {
        return Ok(report(Page::of(Vec::new(), 0)));
    }
    let window = Window {
        account_id: grant.account_id,
        oldest_message: queries.cutoffs().await?.messages,
    };
    let db = queries.activity(grant).await?;
    wait_for_sorting(db, window).await?;
    let busy = |_| Problem::new(Code::Unavailable, "Too many topic reports are under way.");
    let seat = tokio::time::timeout(LONGEST_WAIT, REPORTS.acquire()).await;
    let seat = seat.map_err(busy)?;
    let rows = window.with_text(db).await?;

    // Redacting takes time, so the rows are decoded off the async threads.
    let add_up = move || {
        let _seat = seat;
        Ok(report(rows.decode()?))
    };
    tokio::task::spawn_blocking(add_up).await?
}

/// Gaps are sorted oldest first, so once the newest has a topic they all do.
async fn wait_for_sorting(db: &Pool, window: Window) -> Result<()> {
    let started = Instant::now();
    while let Some(newest) = window.newest(db).await?
        && newest.placement.is_none()
        && forgium_log::now().since(newest.gap.created_at) < WORTH_WAITING_FOR
        && started.elapsed() < LONGEST_WAIT
    {
        tokio::time::sleep(POLL_INTERVAL).await;
    }
    Ok(())
}
