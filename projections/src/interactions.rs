//! The interactions that have not ended, so that overdue ones can be found.
//! Whether one may end is still decided from its own stream.

use forgium_core::event::Event;
use forgium_core::id::{AccountId, InteractionId};
use forgium_core::time::Timestamp;
use forgium_log::Connection;
use sqlx::PgExecutor;
use uuid::Uuid;

use crate::{Fact, Table, column, with_swept_rows};

pub(crate) const TABLE: Table = Table {
    name: "pending_interactions",
    definition: "
        CREATE TABLE pending_interactions (
            position       bigint NOT NULL,
            at             timestamptz NOT NULL,
            expires_at     timestamptz NOT NULL,
            interaction_id uuid PRIMARY KEY,
            account_id     uuid NOT NULL
        );
        CREATE INDEX pending_interactions_by_expiry ON pending_interactions (expires_at)",
};

pub(crate) const FORGET: &str = concat!(
    with_swept_rows!("pending_interactions"),
    "SELECT count(*) FROM gone"
);

pub(crate) async fn fold(transaction: &mut Connection, facts: &[Fact<'_>]) -> sqlx::Result<()> {
    let (mut opened, mut ended) = (Vec::new(), Vec::new());
    for fact in facts {
        match &fact.event {
            Event::InteractionOpened(event) => opened.push((fact, event)),
            Event::InteractionReported(event) => ended.push(Uuid::from(event.interaction_id)),
            Event::InteractionExpired(event) => ended.push(Uuid::from(event.interaction_id)),
            _ => {}
        }
    }
    if !opened.is_empty() {
        let sql = "INSERT INTO pending_interactions SELECT * FROM unnest(
                       $1::bigint[], $2::timestamptz[], $3::timestamptz[], $4::uuid[], $5::uuid[])";
        sqlx::query(sql)
            .bind(column(&opened, |(fact, _)| fact.position.0))
            .bind(column(&opened, |(fact, _)| fact.envelope.at.utc()))
            .bind(column(&opened, |(_, event)| event.expires_at.utc()))
            .bind(column(&opened, |(_, event)| {
                Uuid::from(event.interaction_id)
            }))
            .bind(column(&opened, |(fact, _)| {
                Uuid::from(fact.envelope.account_id)
            }))
            .execute(&mut *transaction)
            .await?;
    }
    if !ended.is_empty() {
        let query = sqlx::query("DELETE FROM pending_interactions WHERE interaction_id = ANY ($1)");
        query.bind(ended).execute(transaction).await?;
    }
    Ok(())
}

#[derive(Clone, Copy, Debug, sqlx::FromRow)]
pub struct Overdue {
    #[sqlx(try_from = "Uuid")]
    pub account_id: AccountId,
    #[sqlx(try_from = "Uuid")]
    pub interaction_id: InteractionId,
}

/// Across all accounts, longest overdue first, without those opened before `oldest`.
pub async fn overdue(
    db: impl PgExecutor<'_>,
    now: Timestamp,
    oldest: Timestamp,
    limit: i64,
) -> sqlx::Result<Vec<Overdue>> {
    let sql = "SELECT account_id, interaction_id FROM pending_interactions
               WHERE expires_at <= $1 AND at >= $2 ORDER BY expires_at LIMIT $3";
    sqlx::query_as(sql)
        .bind(now.utc())
        .bind(oldest.utc())
        .bind(limit)
        .fetch_all(db)
        .await
}
