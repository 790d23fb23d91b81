//! The newest gaps whose messages are retained, each with its topic if it has been given one.
//!
//! This is no view of its own. It joins `gaps` to what the command role keeps beside the messages.

use chrono::{DateTime, Utc};
use forgium_core::id::{AccountId, TopicId};
use forgium_core::time::Timestamp;
use sqlx::postgres::PgRow;
use sqlx::{FromRow, PgExecutor, Row};
use uuid::Uuid;

use crate::Page;
use crate::gaps::GapView;

/// Topics are made of this many of an account's newest gaps.
pub const MAX_GAPS: i64 = 2_000;

pub struct Member {
    pub gap: GapView,
    pub conversation: Uuid,
    pub position: i64,
    pub placement: Option<Placement>,
}

pub struct Placement {
    pub topic: TopicId,
    pub is_dismissed: bool,
    pub model: Option<Vec<u8>>,
    pub profile: Vec<u8>,
    /// When the catalogue that it was last replayed against came to be.
    pub replayed_for: Option<Timestamp>,
    pub served_by: Option<String>,
}

impl FromRow<'_, PgRow> for Member {
    fn from_row(row: &PgRow) -> sqlx::Result<Self> {
        let placement = |topic: Uuid| -> sqlx::Result<_> {
            let replayed_for: Option<DateTime<Utc>> = row.try_get("replayed_for")?;
            Ok(Placement {
                topic: topic.into(),
                is_dismissed: row.try_get("is_dismissed")?,
                model: row.try_get("model")?,
                profile: row.try_get("profile")?,
                replayed_for: replayed_for.map(Timestamp::from),
                served_by: row.try_get("served_by")?,
            })
        };
        let topic: Option<Uuid> = row.try_get("topic_id")?;
        Ok(Self {
            gap: GapView::from_row(row)?,
            conversation: row.try_get("conversation")?,
            position: row.try_get("position")?,
            placement: topic.map(placement).transpose()?,
        })
    }
}

/// Members whose messages are not redacted yet, which for many long ones is slow work.
pub struct Rows(Page<PgRow>);

impl Rows {
    pub fn decode(self) -> sqlx::Result<Page<Member>> {
        let is_retained = |row: &&PgRow| row.get::<bool, _>("is_retained");
        let members = self.0.items.iter().filter(is_retained);
        Ok(Page {
            items: members.map(Member::from_row).collect::<Result<_, _>>()?,
            has_more: self.0.has_more,
        })
    }
}

#[derive(Clone, Copy)]
pub struct Window {
    pub account_id: AccountId,
    pub oldest_message: Timestamp,
}

impl Window {
    /// Newest first.
    pub async fn with_text(self, db: impl PgExecutor<'_>) -> sqlx::Result<Rows> {
        self.rows(db, MAX_GAPS, true).await
    }

    /// Newest first.
    pub async fn without_text(self, db: impl PgExecutor<'_>) -> sqlx::Result<Vec<Member>> {
        Ok(self.rows(db, MAX_GAPS, false).await?.decode()?.items)
    }

    pub async fn newest(self, db: impl PgExecutor<'_>) -> sqlx::Result<Option<Member>> {
        Ok(self.rows(db, 1, false).await?.decode()?.items.pop())
    }

    async fn rows(self, db: impl PgExecutor<'_>, limit: i64, has_text: bool) -> sqlx::Result<Rows> {
        let sql = "
            SELECT page.*, said.*, placed.*, said.conversation_id IS NOT NULL AS is_retained FROM (
                SELECT * FROM gaps WHERE account_id = $1 AND at >= $2
                ORDER BY at DESC, id DESC LIMIT $3 + 1
            ) AS page
            LEFT JOIN LATERAL (
                SELECT conversation_id, CASE WHEN $4 THEN message END AS message FROM messages
                WHERE (subject, conversation, position) = (page.subject, page.conversation, page.position)
                  AND account_id = $1 AND at >= $2
                LIMIT 1
            ) AS said ON true
            LEFT JOIN LATERAL (
                SELECT topic.id AS topic_id, topic.is_dismissed, model, profile, replayed_for, served_by
                FROM gap_profiles
                JOIN gap_topics AS joined ON joined.id = topic_id
                JOIN gap_topics AS topic ON topic.id = joined.current_id
                WHERE (subject, conversation, position) = (page.subject, page.conversation, page.position)
                LIMIT 1
            ) AS placed ON true
            ORDER BY page.at DESC, page.id DESC";
        let query = sqlx::query(sql)
            .bind(Uuid::from(self.account_id))
            .bind(self.oldest_message.utc())
            .bind(limit)
            .bind(has_text);
        Ok(Rows(Page::of(query.fetch_all(db).await?, limit)))
    }
}

/// The topic that `id` names now, which is another one if it has been merged.
pub async fn current_id(
    db: impl PgExecutor<'_>,
    account_id: AccountId,
    id: TopicId,
) -> sqlx::Result<Option<TopicId>> {
    let sql = "SELECT current_id FROM gap_topics WHERE account_id = $1 AND id = $2";
    let query = sqlx::query_scalar::<_, Uuid>(sql)
        .bind(Uuid::from(account_id))
        .bind(Uuid::from(id));
    Ok(query.fetch_optional(db).await?.map(TopicId::from))
}

pub async fn accounts_with_gaps(
    db: impl PgExecutor<'_>,
    since: Timestamp,
) -> sqlx::Result<Vec<AccountId>> {
    let sql = "SELECT account_id FROM account_heads AS head, LATERAL (
                   SELECT FROM gaps WHERE account_id = head.account_id AND at >= $1 LIMIT 1) AS any_gap";
    let query = sqlx::query_scalar::<_, Uuid>(sql).bind(since.utc());
    let accounts = query.fetch_all(db).await?;
    Ok(accounts.into_iter().map(AccountId::from).collect())
}
