//! Gaps grouped into topics. They are grouped on every request from the messages that are still
//! stored, so a topic forgets a message at the moment that the database does.

use std::time::Duration;

use axum::Json;
use axum::extract::State;
use forgium_api::{Code, Limit, Problem, Query, Reader, Result};
use forgium_core::account::DiagnosticMode;
use forgium_core::id::TopicId;
use forgium_core::run::GapCause;
use forgium_core::time::Timestamp;
use forgium_projections::gaps::{self, GapView};
use forgium_routing::gap::{self, Report, Topic, Trend};
use serde::{Deserialize, Serialize};
use tokio::sync::Semaphore;
use utoipa::{IntoParams, ToSchema};

use crate::Queries;
use crate::diagnostics::message_mode;

/// Only this many of the newest gaps are grouped, which takes about 16 MB beside their messages.
const MAX_GAPS: i64 = 2_000;
const MAX_LABEL_CHARACTERS: usize = 120;

/// Bounds the cores and the memory that grouping takes on a node.
static GROUPINGS: Semaphore = Semaphore::const_new(2);
const LONGEST_WAIT: Duration = Duration::from_secs(2);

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

#[derive(Serialize, ToSchema)]
struct TopicView {
    /// It follows the topic's oldest gap, and owes nothing to any message.
    id: TopicId,
    /// The beginning of the most typical message. Only in `text` mode.
    #[serde(skip_serializing_if = "Option::is_none")]
    label: Option<String>,
    users: usize,
    count: usize,
    trend: Trend,
    cause: GapCause,
    nearest_capability: Option<String>,
    first_seen: Timestamp,
    last_seen: Timestamp,
    /// The newest ones.
    gaps: Vec<GapView>,
}

/// Group the newest 2,000 gaps whose messages are retained, most users first.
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
    let mut report = TopicReport {
        message_mode: message_mode(&queries, grant).await?,
        gaps_grouped: 0,
        has_older_gaps: false,
        has_more: false,
        topics: Vec::new(),
    };
    if report.message_mode == DiagnosticMode::Disabled {
        return Ok(Json(report));
    }
    let cutoffs = queries.cutoffs().await?;
    let filter = gaps::Filter {
        before: None,
        limit: MAX_GAPS,
        oldest: cutoffs.messages,
        oldest_message: Some(cutoffs.messages),
    };
    let db = queries.activity(grant).await?;
    let busy = |_| Problem::new(Code::Unavailable, "Too many topic reports are under way.");
    let seat = tokio::time::timeout(LONGEST_WAIT, GROUPINGS.acquire())
        .await
        .map_err(busy)?;
    let rows = gaps::rows(db, grant.account_id, filter).await?;

    // Redacting takes time too, so the rows are decoded off the async threads.
    let group = move || {
        let _seat = seat;
        let mut page = rows.decode()?;
        page.items.retain(|gap| gap.excerpt.is_some());
        report.has_older_gaps = page.has_more;
        report.fill(&page.items, &wanted);
        Ok(Json(report))
    };
    tokio::task::spawn_blocking(group).await?
}

impl TopicReport {
    /// `gaps` are newest first.
    fn fill(&mut self, gaps: &[GapView], wanted: &TopicPage) {
        let (limit, gaps_shown) = (wanted.limit.0 as usize, wanted.gaps.0 as usize);
        let reports: Vec<_> = gaps.iter().map(report).collect();
        let topics = gap::topics(&reports, forgium_log::now());
        let shows_text = self.message_mode == DiagnosticMode::Text;
        let view = |topic| TopicView::new(topic, gaps, gaps_shown, shows_text);
        self.gaps_grouped = gaps.len();
        self.has_more = topics.len() > limit;
        self.topics = topics.iter().take(limit).map(view).collect();
    }
}

fn report(gap: &GapView) -> Report<'_> {
    Report {
        at: gap.created_at,
        subject: gap.subject,
        cause: gap.cause,
        nearest_capability: gap.nearest_capability.as_deref(),
        message: gap.excerpt.as_ref().map_or("", |it| &it.message),
    }
}

impl TopicView {
    fn new(topic: &Topic<'_>, gaps: &[GapView], gaps_shown: usize, shows_text: bool) -> Self {
        let count = topic.members.len();
        let member = |rank: usize| &gaps[topic.members[rank]];
        let (newest, oldest) = (member(0), member(count - 1));
        let typical = report(&gaps[topic.typical]).message;
        let shown = |gap: &GapView| match shows_text {
            true => gap.clone(),
            false => gap.without_text(),
        };
        Self {
            id: TopicId::from(uuid::Uuid::from(oldest.id)),
            label: shows_text.then(|| typical.chars().take(MAX_LABEL_CHARACTERS).collect()),
            users: topic.users,
            count,
            trend: topic.trend,
            cause: topic.cause,
            nearest_capability: topic.nearest_capability.map(str::to_owned),
            first_seen: oldest.created_at,
            last_seen: newest.created_at,
            gaps: (0..count.min(gaps_shown)).map(member).map(shown).collect(),
        }
    }
}
