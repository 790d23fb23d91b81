//! Runs by id. A row has only what [`crate::usage`] adds up; the rest is read from the run's event.
//!
//! Each call before a run's last has a row too, with the outcome `chained`, so that usage counts it.

use chrono::{DateTime, Utc};
use forgium_core::capability::Revision;
use forgium_core::event::{Event, RunCompleted, SelectedCall, Usage};
use forgium_core::id::{AccountId, CapabilityId, MessageId, RunId};
use forgium_core::pseudonym::Pseudonym;
use forgium_core::run::{
    CallView, CapabilityTrace, Outcome, Rating, ReasonCode, TimingView, UsageView,
};
use forgium_core::time::Timestamp;
use forgium_log::Connection;
use serde::Serialize;
use sqlx::postgres::PgRow;
use sqlx::{FromRow, PgExecutor, Row as _};
use utoipa::ToSchema;
use uuid::Uuid;

use crate::usage::{CHAINED, add_to_usage, latency_bucket};
use crate::{Fact, Table, column, undecodable, with_swept_rows};

pub(crate) const TABLE: Table = Table {
    name: "runs",
    definition: "
        CREATE TABLE runs (
            position      bigint NOT NULL,
            at            timestamptz NOT NULL,
            input_tokens  bigint NOT NULL,
            output_tokens bigint NOT NULL,
            latency_ms    bigint NOT NULL,
            run_id        uuid PRIMARY KEY,
            account_id    uuid NOT NULL,
            -- All zeros, and revision 0, where no capability was selected.
            capability_id uuid NOT NULL,
            revision      integer NOT NULL,
            outcome       text NOT NULL,
            reason        text NOT NULL
        );
        CREATE INDEX runs_by_age ON runs (account_id, at);
        CREATE INDEX runs_by_revision ON runs (account_id, capability_id, revision, outcome, at);
        CREATE INDEX runs_by_outcome ON runs (account_id, outcome, at) WHERE outcome <> 'answered'",
};

pub(crate) const FORGET: &str = concat!(
    with_swept_rows!("runs"),
    ", subtracted AS (",
    add_to_usage!("gone", "-"),
    ") SELECT count(*) FROM gone",
);

/// A run, or one of the calls that led up to its last.
struct Row<'a> {
    fact: &'a Fact<'a>,
    id: Uuid,
    capability_id: Option<CapabilityId>,
    revision: Option<Revision>,
    outcome: &'static str,
    reason: &'a str,
    usage: Usage,
    total_ms: u64,
}

impl<'a> Row<'a> {
    /// The tokens and the time are the turn's, so only the run's own row has them.
    fn all_of(fact: &'a Fact<'a>, run: &'a RunCompleted) -> impl Iterator<Item = Self> {
        let id = Uuid::from(run.run_id);
        let chained = move |((number, call), has_drifted): ((u128, &SelectedCall), bool)| Self {
            fact,
            // A rebuild must give the same key. A run's id begins with its time, and these bits move
            // that thousands of years ahead, so the key is no other run's.
            id: Uuid::from_u128(id.as_u128() ^ (number << 126)),
            capability_id: call.capability_id,
            revision: Some(call.revision),
            outcome: CHAINED,
            reason: if has_drifted {
                ReasonCode::Drift.as_str()
            } else {
                ""
            },
            usage: Usage::default(),
            total_ms: 0,
        };
        let own = Self {
            fact,
            id,
            capability_id: run.capability_id,
            revision: run.revision,
            outcome: run.outcome.into(),
            reason: run.reason_code().map_or("", ReasonCode::as_str),
            usage: run.usage,
            total_ms: run.timing.total_ms,
        };
        (1..)
            .zip(run.earlier_calls())
            .zip(run.drifts())
            .map(chained)
            .chain([own])
    }
}

pub(crate) async fn fold(transaction: &mut Connection, facts: &[Fact<'_>]) -> sqlx::Result<()> {
    let runs = completed(facts).into_iter();
    let rows: Vec<Row> = runs
        .flat_map(|(fact, run)| Row::all_of(fact, run))
        .collect();
    if rows.is_empty() {
        return Ok(());
    }
    let sql = concat!(
        "WITH added AS (
             INSERT INTO runs SELECT * FROM unnest(
                 $1::bigint[], $2::timestamptz[], $3::bigint[], $4::bigint[], $5::bigint[], $6::uuid[],
                 $7::uuid[], $8::uuid[], $9::integer[], $10::text[], $11::text[])
             RETURNING *) ",
        add_to_usage!("added", "+"),
    );
    let account_id = |row: &Row| Uuid::from(row.fact.envelope.account_id);
    let capability_id = |row: &Row| row.capability_id.map(Uuid::from).unwrap_or_default();
    sqlx::query(sql)
        .bind(column(&rows, |row| row.fact.position.0))
        .bind(column(&rows, |row| row.fact.envelope.at.utc()))
        .bind(column(&rows, |row| i64::from(row.usage.input_tokens)))
        .bind(column(&rows, |row| i64::from(row.usage.output_tokens)))
        .bind(column(&rows, |row| latency_bucket(row.total_ms)))
        .bind(column(&rows, |row| row.id))
        .bind(column(&rows, account_id))
        .bind(column(&rows, capability_id))
        .bind(column(&rows, |row| row.revision.map_or(0, |it| it.0)))
        .bind(column(&rows, |row| row.outcome))
        .bind(column(&rows, |row| row.reason))
        .execute(transaction)
        .await?;
    Ok(())
}

pub(crate) fn completed<'a>(facts: &'a [Fact<'a>]) -> Vec<(&'a Fact<'a>, &'a RunCompleted)> {
    let run = |fact: &'a Fact<'a>| match &fact.event {
        Event::RunCompleted(run) => Some((fact, run)),
        _ => None,
    };
    facts.iter().filter_map(run).collect()
}

/// Where a run is in the order of time. Runs share milliseconds, so the position breaks the tie.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, sqlx::FromRow)]
pub struct Place {
    pub at: DateTime<Utc>,
    pub position: i64,
}

pub struct StoredRun {
    pub place: Place,
    pub run: RunCompleted,
    pub rating: Option<Rating>,
}

impl FromRow<'_, PgRow> for StoredRun {
    fn from_row(row: &PgRow) -> sqlx::Result<Self> {
        let rating: Option<&str> = row.try_get("rating")?;
        Ok(Self {
            place: Place::from_row(row)?,
            run: serde_json::from_str(row.try_get("data")?).map_err(undecodable)?,
            rating: rating.map(str::parse).transpose().map_err(undecodable)?,
        })
    }
}

/// It may name a user, so it has no `Debug`.
#[derive(Serialize, ToSchema)]
pub struct RunView {
    pub run_id: RunId,
    pub message_id: MessageId,
    pub created_at: Timestamp,
    pub subject: Pseudonym,
    pub conversation: Pseudonym,
    /// Only for an `admin` key, with `transcripts` on, and while the message is kept.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub user_id: Option<String>,
    /// On the same terms as `user_id`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub conversation_id: Option<String>,
    pub outcome: Outcome,
    pub capability: Option<String>,
    pub capability_id: Option<CapabilityId>,
    pub revision: Option<Revision>,
    /// The fields above describe the last one.
    pub calls: Vec<CallView>,
    pub model: String,
    pub timing: TimingView,
    pub usage: UsageView,
    pub capability_trace: CapabilityTrace,
    pub rating: Option<Rating>,
}

impl From<StoredRun> for RunView {
    fn from(StoredRun { place, run, rating }: StoredRun) -> Self {
        Self {
            capability_trace: CapabilityTrace::from(&run),
            calls: CallView::all_of(&run),
            run_id: run.run_id,
            message_id: run.message_id,
            created_at: place.at.into(),
            subject: run.subject,
            conversation: run.conversation,
            user_id: None,
            conversation_id: None,
            outcome: run.outcome,
            capability: run.capability,
            capability_id: run.capability_id,
            revision: run.revision,
            model: run.model,
            timing: run.timing.into(),
            usage: run.usage.into(),
            rating,
        }
    }
}

/// A run from before `oldest` has expired, and is not found.
pub async fn find(
    db: impl PgExecutor<'_>,
    account_id: AccountId,
    id: RunId,
    oldest: Timestamp,
) -> sqlx::Result<Option<StoredRun>> {
    let sql = "
        SELECT runs.at, position, events.data, rating
        FROM runs JOIN events USING (position) LEFT JOIN ratings USING (position)
        WHERE run_id = $2 AND runs.account_id = $1 AND runs.at >= $3 AND runs.outcome <> $4";
    let query = sqlx::query_as(sql)
        .bind(Uuid::from(account_id))
        .bind(Uuid::from(id))
        .bind(oldest.utc())
        .bind(CHAINED);
    query.fetch_optional(db).await
}
