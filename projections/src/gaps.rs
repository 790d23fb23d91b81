//! The turns that went unresolved.
//!
//! A row holds no text. The message is joined in when a report is read, so the privacy mode,
//! retention and erasure all apply at once, and to the past as well.

use chrono::{DateTime, Utc};
use forgium_core::id::{AccountId, GapId, MessageId, RunId};
use forgium_core::pseudonym::Pseudonym;
use forgium_core::redaction::Excerpt;
use forgium_core::run::GapCause;
use forgium_core::time::Timestamp;
use forgium_log::Connection;
use serde::Serialize;
use sqlx::postgres::PgRow;
use sqlx::{FromRow, PgExecutor, Row};
use utoipa::ToSchema;
use uuid::Uuid;

use crate::{Fact, Page, Table, column, runs, undecodable, with_swept_rows};

pub(crate) const TABLE: Table = Table {
    name: "gaps",
    definition: "
        CREATE TABLE gaps (
            position     bigint NOT NULL,
            at           timestamptz,
            id           uuid,
            account_id   uuid,
            run_id       uuid NOT NULL,
            message_id   uuid NOT NULL,
            subject      uuid NOT NULL,
            conversation uuid NOT NULL,
            revision     integer,
            capability   text,
            category     text NOT NULL,
            -- Names, separated by spaces.
            available    text NOT NULL,
            cause        text NOT NULL,
            nearest      text,
            PRIMARY KEY (account_id, at, id)
        )",
};

pub(crate) const FORGET: &str = concat!(with_swept_rows!("gaps"), "SELECT count(*) FROM gone");

pub(crate) async fn fold(transaction: &mut Connection, facts: &[Fact<'_>]) -> sqlx::Result<()> {
    let runs = runs::completed(facts).into_iter();
    let gaps: Vec<_> = runs
        .filter_map(|(fact, run)| Some((fact, run, run.gap.as_deref()?)))
        .collect();
    if gaps.is_empty() {
        return Ok(());
    }
    let sql = "
        INSERT INTO gaps SELECT * FROM unnest(
            $1::bigint[], $2::timestamptz[], $3::uuid[], $4::uuid[], $5::uuid[], $6::uuid[], $7::uuid[],
            $8::uuid[], $9::integer[], $10::text[], $11::text[], $12::text[], $13::text[], $14::text[])";
    sqlx::query(sql)
        .bind(column(&gaps, |(fact, ..)| fact.position.0))
        .bind(column(&gaps, |(fact, ..)| fact.envelope.at.utc()))
        .bind(column(&gaps, |(fact, ..)| Uuid::from(fact.envelope.id)))
        .bind(column(&gaps, |(fact, ..)| {
            Uuid::from(fact.envelope.account_id)
        }))
        .bind(column(&gaps, |(_, run, _)| Uuid::from(run.run_id)))
        .bind(column(&gaps, |(_, run, _)| Uuid::from(run.message_id)))
        .bind(column(&gaps, |(_, run, _)| run.subject.0))
        .bind(column(&gaps, |(_, run, _)| run.conversation.0))
        .bind(column(&gaps, |(_, run, _)| {
            run.revision.map(|revision| revision.0)
        }))
        .bind(column(&gaps, |(_, run, _)| run.capability.as_deref()))
        .bind(column(&gaps, |(.., gap)| <&str>::from(gap.category)))
        .bind(column(&gaps, |(.., gap)| {
            gap.available_capabilities.join(" ")
        }))
        .bind(column(&gaps, |(.., gap)| <&str>::from(gap.cause)))
        .bind(column(&gaps, |(.., gap)| gap.nearest_capability.as_deref()))
        .execute(transaction)
        .await?;
    Ok(())
}

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct GapView {
    pub id: GapId,
    pub agent_run_id: RunId,
    pub message_id: MessageId,
    #[serde(skip)]
    pub subject: Pseudonym,
    pub category: String,
    pub cause: GapCause,
    pub nearest_capability: Option<String>,
    pub capability: Option<String>,
    pub revision: Option<i32>,
    pub available_capabilities: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub conversation_id: Option<String>,
    #[serde(flatten)]
    #[schema(value_type = Excerpt)]
    pub excerpt: Option<Excerpt>,
    pub created_at: Timestamp,
}

impl GapView {
    #[must_use]
    pub fn without_text(&self) -> Self {
        Self {
            conversation_id: None,
            excerpt: None,
            ..self.clone()
        }
    }
}

impl FromRow<'_, PgRow> for GapView {
    fn from_row(row: &PgRow) -> sqlx::Result<Self> {
        let available: &str = row.try_get("available")?;
        let cause: &str = row.try_get("cause")?;
        Ok(Self {
            id: row.try_get::<Uuid, _>("id")?.into(),
            agent_run_id: row.try_get::<Uuid, _>("run_id")?.into(),
            message_id: row.try_get::<Uuid, _>("message_id")?.into(),
            subject: Pseudonym(row.try_get("subject")?),
            category: row.try_get("category")?,
            cause: cause.parse().map_err(undecodable)?,
            nearest_capability: row.try_get("nearest")?,
            capability: row.try_get("capability")?,
            revision: row.try_get("revision")?,
            available_capabilities: available.split_whitespace().map(str::to_owned).collect(),
            conversation_id: row.try_get("conversation_id")?,
            excerpt: row.try_get::<Option<&str>, _>("message")?.map(Excerpt::of),
            created_at: row.try_get::<DateTime<Utc>, _>("at")?.into(),
        })
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Filter {
    /// The last gap of the page before. Gaps share milliseconds, so the id breaks the tie.
    pub before: Option<(Timestamp, Option<GapId>)>,
    pub limit: i64,
    pub oldest: Timestamp,
    /// With `None`, no text is read.
    pub oldest_message: Option<Timestamp>,
}

/// Newest first.
pub async fn page(
    db: impl PgExecutor<'_>,
    account_id: AccountId,
    filter: Filter,
) -> sqlx::Result<Page<GapView>> {
    let sql = "
        SELECT page.*, messages.conversation_id, messages.message FROM (
            SELECT * FROM gaps WHERE account_id = $1 AND (at, id) < ($2, $3) AND at >= $4
            ORDER BY at DESC, id DESC LIMIT $5 + 1
        ) AS page
        LEFT JOIN LATERAL (
            SELECT conversation_id, message FROM messages
            WHERE (subject, conversation, position) = (page.subject, page.conversation, page.position)
              AND account_id = $1 AND at >= $6
            LIMIT 1
        ) AS messages ON true
        ORDER BY page.at DESC, page.id DESC";
    let (before, before_id) = filter.before.unzip();
    let rows = sqlx::query_as(sql)
        .bind(Uuid::from(account_id))
        .bind(before.map_or(DateTime::<Utc>::MAX_UTC, Timestamp::utc))
        .bind(before_id.flatten().map(Uuid::from).unwrap_or_default())
        .bind(filter.oldest.utc())
        .bind(filter.limit)
        .bind(filter.oldest_message.map(Timestamp::utc))
        .fetch_all(db)
        .await?;
    Ok(Page::of(rows, filter.limit))
}
