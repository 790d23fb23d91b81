//! What users said and were told. It is read from `messages` itself and copied nowhere, so retention and
//! erasure apply at once.

use chrono::{DateTime, Utc};
use forgium_core::id::AccountId;
use forgium_core::pseudonym::Pseudonym;
use forgium_core::time::Timestamp;
use forgium_log::Pool;
use sqlx::FromRow;
use uuid::Uuid;

use crate::runs::{RunView, StoredRun};
use crate::{Page, column};

#[derive(FromRow)]
pub struct StoredConversation {
    pub conversation_id: String,
    pub updated_at: DateTime<Utc>,
}

/// A message with its run. The texts are JSON that `forgium_conversation` decodes.
#[derive(FromRow)]
pub struct StoredTurn {
    pub message: String,
    pub memory: String,
    pub transcribed: Option<String>,
    pub comment: Option<String>,
    #[sqlx(flatten)]
    pub stored: StoredRun,
}

/// One user's messages that have not expired.
#[derive(Clone, Copy)]
pub struct Messages<'a> {
    pub db: &'a Pool,
    pub subject: Pseudonym,
    pub oldest: Timestamp,
}

/// The pseudonym of a user who has a message, for a node that has no key to compute it with.
pub async fn subject_of(
    db: &Pool,
    account_id: AccountId,
    user_id: &str,
) -> sqlx::Result<Option<Pseudonym>> {
    let query =
        sqlx::query_scalar("SELECT subject FROM users WHERE account_id = $1 AND user_id = $2");
    let subject = query
        .bind(Uuid::from(account_id))
        .bind(user_id)
        .fetch_optional(db)
        .await?;
    Ok(subject.map(Pseudonym))
}

impl Messages<'_> {
    /// Most recently used first, from those that follow the one last used at `before` and named `before_id`.
    pub async fn conversations(
        self,
        before: Option<Timestamp>,
        before_id: Option<&str>,
        limit: i64,
    ) -> sqlx::Result<Page<StoredConversation>> {
        let sql = "
            SELECT conversation_id, max(at) AS updated_at FROM messages WHERE subject = $1 AND at >= $2
            GROUP BY conversation_id
            HAVING (max(at), conversation_id) < (coalesce($3::timestamptz, 'infinity'), coalesce($4::text, ''))
            ORDER BY updated_at DESC, conversation_id DESC LIMIT $5 + 1";
        let query = sqlx::query_as(sql)
            .bind(self.subject.0)
            .bind(self.oldest.utc());
        let query = query.bind(before.map(Timestamp::utc)).bind(before_id);
        Ok(Page::of(query.bind(limit).fetch_all(self.db).await?, limit))
    }

    pub async fn conversation_named(self, id: &str) -> sqlx::Result<Option<Pseudonym>> {
        let sql =
            "SELECT conversation FROM messages WHERE subject = $1 AND conversation_id = $2 LIMIT 1";
        let query = sqlx::query_scalar(sql).bind(self.subject.0).bind(id);
        Ok(query.fetch_optional(self.db).await?.map(Pseudonym))
    }

    /// The turns after the position `after`, oldest first.
    pub async fn turns(
        self,
        conversation: Pseudonym,
        after: i64,
        limit: i64,
    ) -> sqlx::Result<Page<StoredTurn>> {
        let sql = "
            SELECT page.*, (SELECT data FROM events WHERE position = page.position),
                   (SELECT rating FROM ratings WHERE position = page.position)
            FROM (
                SELECT at, position, message, memory, transcribed, comment FROM messages
                WHERE subject = $1 AND conversation = $2 AND position > $3 AND at >= $4
                ORDER BY position LIMIT $5 + 1
            ) AS page ORDER BY position";
        let query = sqlx::query_as(sql)
            .bind(self.subject.0)
            .bind(conversation.0)
            .bind(after);
        let turns = query
            .bind(self.oldest.utc())
            .bind(limit)
            .fetch_all(self.db)
            .await?;
        Ok(Page::of(turns, limit))
    }
}

/// For each of `runs`, itself and up to `reach` turns on each side of it in its conversation, oldest first.
/// A run that nothing followed gets none.
pub async fn around(
    db: &Pool,
    runs: &[StoredRun],
    reach: usize,
    oldest: Timestamp,
) -> sqlx::Result<Vec<Vec<StoredTurn>>> {
    #[derive(FromRow)]
    struct Row {
        ordinality: i64,
        #[sqlx(flatten)]
        turn: StoredTurn,
    }

    let sql = "
        SELECT ordinality, near.*, NULL AS transcribed, NULL AS comment,
               (SELECT data FROM events WHERE position = near.position),
               (SELECT rating FROM ratings WHERE position = near.position)
        FROM unnest($1::uuid[], $2::uuid[], $3::bigint[]) WITH ORDINALITY AS run (subject, conversation, position),
        LATERAL (
            (SELECT at, position, message, memory FROM messages
             WHERE (subject, conversation) = (run.subject, run.conversation) AND position <= run.position
             ORDER BY position DESC LIMIT $4 + 1)
            UNION ALL
            (SELECT at, position, message, memory FROM messages
             WHERE (subject, conversation) = (run.subject, run.conversation) AND position > run.position
             ORDER BY position LIMIT $4)
        ) AS near
        WHERE near.at >= $5 AND EXISTS (
            SELECT FROM messages
            WHERE (subject, conversation) = (run.subject, run.conversation) AND position > run.position)
        ORDER BY ordinality, near.position";
    let rows: Vec<Row> = sqlx::query_as(sql)
        .bind(column(runs, |it| it.run.subject.0))
        .bind(column(runs, |it| it.run.conversation.0))
        .bind(column(runs, |it| it.place.position))
        .bind(reach as i64)
        .bind(oldest.utc())
        .fetch_all(db)
        .await?;
    let mut windows = Vec::from_iter(runs.iter().map(|_| Vec::new()));
    for Row { ordinality, turn } in rows {
        windows[ordinality as usize - 1].push(turn);
    }
    Ok(windows)
}

/// The views of `runs`. With `oldest`, each names its user and its conversation if its message is newer.
pub async fn views(
    db: &Pool,
    runs: Vec<StoredRun>,
    oldest: Option<Timestamp>,
) -> sqlx::Result<Vec<RunView>> {
    let Some(oldest) = oldest else {
        return Ok(runs.into_iter().map(RunView::from).collect());
    };
    let sql = "
        SELECT (SELECT user_id FROM users WHERE subject = run.subject),
               (SELECT conversation_id FROM messages
                WHERE (subject, conversation, position) = (run.subject, run.conversation, run.position) AND at >= $4)
        FROM unnest($1::uuid[], $2::uuid[], $3::bigint[]) WITH ORDINALITY AS run (subject, conversation, position)
        ORDER BY ordinality";
    let names: Vec<(Option<String>, Option<String>)> = sqlx::query_as(sql)
        .bind(column(&runs, |it| it.run.subject.0))
        .bind(column(&runs, |it| it.run.conversation.0))
        .bind(column(&runs, |it| it.place.position))
        .bind(oldest.utc())
        .fetch_all(db)
        .await?;
    // A user who was erased and came back is not tied to the runs from before.
    let view = |(run, (user_id, conversation_id)): (StoredRun, (Option<_>, Option<_>))| RunView {
        user_id: user_id.filter(|_| conversation_id.is_some()),
        conversation_id,
        ..run.into()
    };
    Ok(runs.into_iter().zip(names).map(view).collect())
}
