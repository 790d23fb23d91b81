//! The latest rating of each run that has one.

use chrono::NaiveDate;
use forgium_core::event::Event;
use forgium_core::id::AccountId;
use forgium_log::Connection;
use serde::Serialize;
use sqlx::PgExecutor;
use utoipa::ToSchema;
use uuid::Uuid;

use crate::usage::Filter;
use crate::{Fact, Table, with_swept_rows};

pub(crate) const TABLE: Table = Table {
    name: "ratings",
    definition: "
        CREATE TABLE ratings (
            -- The run's position and time, so that a rating is swept with its run.
            position      bigint PRIMARY KEY,
            at            timestamptz NOT NULL,
            account_id    uuid NOT NULL,
            capability_id uuid NOT NULL,
            revision      integer NOT NULL,
            outcome       text NOT NULL,
            rating        text NOT NULL
        );
        CREATE INDEX ratings_by_age ON ratings (account_id, at);
        CREATE INDEX ratings_by_outcome ON ratings (account_id, rating, outcome, at);
        CREATE INDEX ratings_by_capability ON ratings (account_id, capability_id, rating, outcome, at)",
};

pub(crate) const FORGET: &str = concat!(with_swept_rows!("ratings"), "SELECT count(*) FROM gone");

/// A row is copied from its run's, so a rating whose run has been swept makes none.
pub(crate) async fn fold(transaction: &mut Connection, facts: &[Fact<'_>]) -> sqlx::Result<()> {
    let sql = "
        INSERT INTO ratings SELECT position, at, account_id, capability_id, revision, outcome, $2
        FROM runs WHERE run_id = $1
        ON CONFLICT (position) DO UPDATE SET rating = $2";
    for fact in facts {
        if let Event::FeedbackGiven(given) = &fact.event {
            let query = sqlx::query(sql).bind(Uuid::from(given.run_id));
            query
                .bind(<&str>::from(given.rating))
                .execute(&mut *transaction)
                .await?;
        }
    }
    Ok(())
}

#[derive(Clone, Copy, Debug, Default, Serialize, ToSchema, sqlx::FromRow)]
pub struct Ratings {
    pub up: i64,
    pub down: i64,
}

impl std::ops::AddAssign for Ratings {
    fn add_assign(&mut self, other: Self) {
        self.up += other.up;
        self.down += other.down;
    }
}

#[derive(sqlx::FromRow)]
pub(crate) struct Counted {
    pub day: NaiveDate,
    pub capability_id: Uuid,
    pub revision: i32,
    #[sqlx(flatten)]
    pub ratings: Ratings,
}

/// By the day of the run, and not of the rating.
pub(crate) async fn count(
    db: impl PgExecutor<'_>,
    account_id: AccountId,
    filter: Filter,
) -> sqlx::Result<Vec<Counted>> {
    let sql = "
        SELECT (at AT TIME ZONE 'UTC')::date AS day, capability_id, revision,
               count(*) FILTER (WHERE rating = 'up') AS up, count(*) FILTER (WHERE rating = 'down') AS down
        FROM ratings
        WHERE account_id = $1 AND ($2::uuid IS NULL OR capability_id = $2)
          AND at >= greatest($3::timestamp AT TIME ZONE 'UTC', $5) AND at < ($4 + 1)::timestamp AT TIME ZONE 'UTC'
        GROUP BY 1, 2, 3";
    sqlx::query_as(sql)
        .bind(Uuid::from(account_id))
        .bind(filter.capability_id.map(Uuid::from))
        .bind(filter.from.max(filter.oldest.utc().date_naive()))
        .bind(filter.to)
        .bind(filter.oldest.utc())
        .fetch_all(db)
        .await
}
