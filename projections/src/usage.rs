//! Runs added up by capability revision and UTC day.
//!
//! Invariant: this table is always the sum of [`crate::runs`], because the statements that add and
//! delete runs also add and subtract here.

use std::collections::BTreeMap;

use chrono::NaiveDate;
use forgium_core::capability::Revision;
use forgium_core::event::RetentionSwept;
use forgium_core::id::{AccountId, CapabilityId};
use forgium_core::time::Timestamp;
use forgium_log::{Connection, Pool};
use serde::Serialize;
use utoipa::ToSchema;
use uuid::Uuid;

use crate::Table;
use crate::ratings::{self, Ratings};

pub(crate) const TABLE: Table = Table {
    name: "usage",
    definition: "
        CREATE TABLE usage (
            account_id    uuid,
            day           date,
            capability_id uuid,
            revision      integer,
            outcome       text,
            reason        text,
            latency_ms    bigint,
            calls         bigint NOT NULL,
            input_tokens  bigint NOT NULL,
            output_tokens bigint NOT NULL,
            PRIMARY KEY (account_id, day, capability_id, revision, outcome, reason, latency_ms)
        ) WITH (fillfactor = 80)",
};

/// The outcome of a call whose result led to another call of the same turn.
pub(crate) const CHAINED: &str = "chained";

/// Rows shaped like the table's, from rows shaped like `runs`, added (`"+"`) or taken away (`"-"`).
macro_rules! sum_of_runs {
    ($runs:literal, $sign:literal) => {
        concat!(
            "SELECT account_id, (at AT TIME ZONE 'UTC')::date, capability_id, revision, outcome, reason, ",
            concat!("latency_ms, ", $sign, "count(*), "),
            concat!($sign, "sum(input_tokens)::bigint, ", $sign, "sum(output_tokens)::bigint "),
            concat!("FROM ", $runs, " GROUP BY 1, 2, 3, 4, 5, 6, 7"),
        )
    };
}

macro_rules! add_to_usage {
    ($runs:literal, $sign:literal) => {
        concat!(
            "INSERT INTO usage ",
            crate::usage::sum_of_runs!($runs, $sign),
            " ON CONFLICT ON CONSTRAINT usage_pkey DO UPDATE SET
                calls = usage.calls + excluded.calls,
                input_tokens = usage.input_tokens + excluded.input_tokens,
                output_tokens = usage.output_tokens + excluded.output_tokens",
        )
    };
}
pub(crate) use {add_to_usage, sum_of_runs};

/// Rounds up to two significant digits, so that percentiles need at most 90 rows a decade.
pub(crate) fn latency_bucket(milliseconds: u64) -> i64 {
    let step = 10u64.pow(milliseconds.checked_ilog10().unwrap_or(0).saturating_sub(1));
    i64::try_from(milliseconds.next_multiple_of(step)).unwrap_or(i64::MAX)
}

pub(crate) async fn drop_empty(
    transaction: &mut Connection,
    account_id: AccountId,
    swept: &RetentionSwept,
) -> sqlx::Result<()> {
    let query = sqlx::query("DELETE FROM usage WHERE account_id = $1 AND day <= $2 AND calls = 0");
    query
        .bind(Uuid::from(account_id))
        .bind(swept.before.utc().date_naive())
        .execute(transaction)
        .await?;
    Ok(())
}

#[derive(Clone, Copy, Debug)]
pub struct Filter {
    pub capability_id: Option<CapabilityId>,
    /// The first and last day.
    pub from: NaiveDate,
    pub to: NaiveDate,
    /// Runs from before this have expired, whether or not they have been swept.
    pub oldest: Timestamp,
}

#[derive(Debug, Default, Serialize, ToSchema)]
pub struct Totals {
    /// The turns, and the calls with the outcome `chained`, which led to another call.
    pub calls: i64,
    pub outcomes: BTreeMap<String, i64>,
    pub failure_reasons: BTreeMap<String, i64>,
    pub latency_ms: Percentiles,
    pub tokens: Tokens,
    pub ratings: Ratings,
}

#[derive(Debug, Default, PartialEq, Eq, Serialize, ToSchema)]
pub struct Percentiles {
    pub p50: i64,
    pub p95: i64,
    pub p99: i64,
}

#[derive(Debug, Default, Serialize, ToSchema)]
pub struct Tokens {
    pub input: i64,
    pub output: i64,
}

/// The turns that selected no capability have no `capability_id`, `capability` or `revision`.
#[derive(Debug, Serialize, ToSchema)]
pub struct RevisionDay {
    pub day: String,
    pub capability_id: Option<CapabilityId>,
    pub capability: Option<String>,
    pub revision: Option<Revision>,
    #[serde(flatten)]
    pub totals: Totals,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct Day {
    pub day: String,
    #[serde(flatten)]
    pub totals: Totals,
}

/// Percentiles cannot be added up afterwards, so the days and the whole have their own.
#[derive(Debug, Default, Serialize, ToSchema)]
pub struct UsageReport {
    pub usage: Vec<RevisionDay>,
    pub days: Vec<Day>,
    pub total: Totals,
}

#[derive(sqlx::FromRow)]
struct Row {
    day: NaiveDate,
    capability_id: Uuid,
    name: Option<String>,
    revision: i32,
    outcome: String,
    reason: String,
    latency_ms: i64,
    calls: i64,
    input_tokens: i64,
    output_tokens: i64,
    /// Those of its whole revision and day, on the first row of that.
    #[sqlx(skip)]
    ratings: Ratings,
}

/// Oldest day first. It also reads [`crate::capabilities`], for names.
pub async fn report(db: &Pool, account_id: AccountId, filter: Filter) -> sqlx::Result<UsageReport> {
    let sql = concat!(
        "WITH expired AS (
             SELECT * FROM runs WHERE account_id = $1 AND at < $5 AND at >= $3::timestamp AT TIME ZONE 'UTC'
         ), retained AS (SELECT * FROM usage WHERE account_id = $1 UNION ALL ",
        sum_of_runs!("expired", "-"),
        ") SELECT day, capability_id, name, revision, outcome, reason, latency_ms, sum(calls)::bigint AS calls,
                  sum(input_tokens)::bigint AS input_tokens, sum(output_tokens)::bigint AS output_tokens
           FROM retained LEFT JOIN capability_revisions USING (account_id, capability_id, revision)
           WHERE day BETWEEN $3 AND $4 AND ($2::uuid IS NULL OR capability_id = $2)
           GROUP BY 1, 2, 3, 4, 5, 6, 7 HAVING sum(calls) > 0 ORDER BY day, capability_id, revision",
    );
    let mut rows: Vec<Row> = sqlx::query_as(sql)
        .bind(Uuid::from(account_id))
        .bind(filter.capability_id.map(Uuid::from))
        .bind(filter.from.max(filter.oldest.utc().date_naive()))
        .bind(filter.to)
        .bind(filter.oldest.utc())
        .fetch_all(db)
        .await?;
    for counted in ratings::count(db, account_id, filter).await? {
        let key = (counted.day, counted.capability_id, counted.revision);
        let first = rows.partition_point(|row| (row.day, row.capability_id, row.revision) < key);
        if let Some(row) = rows
            .get_mut(first)
            .filter(|it| (it.day, it.capability_id, it.revision) == key)
        {
            row.ratings = counted.ratings;
        }
    }

    let same_revision = |a: &Row, b: &Row| {
        (a.day, a.capability_id, a.revision) == (b.day, b.capability_id, b.revision)
    };
    let revision_day = |rows: &[Row]| {
        let selected = Some(&rows[0]).filter(|row| !row.capability_id.is_nil());
        RevisionDay {
            day: rows[0].day.to_string(),
            capability_id: selected.map(|row| row.capability_id.into()),
            capability: selected.and_then(|row| row.name.clone()),
            revision: selected.map(|row| Revision(row.revision)),
            totals: Totals::of(rows),
        }
    };
    let day = |rows: &[Row]| Day {
        day: rows[0].day.to_string(),
        totals: Totals::of(rows),
    };
    Ok(UsageReport {
        usage: rows.chunk_by(same_revision).map(revision_day).collect(),
        days: rows.chunk_by(|a, b| a.day == b.day).map(day).collect(),
        total: Totals::of(&rows),
    })
}

impl Totals {
    fn of(rows: &[Row]) -> Self {
        let mut totals = Self::default();
        let mut latencies = BTreeMap::new();
        for row in rows {
            totals.calls += row.calls;
            totals.ratings += row.ratings;
            totals.tokens.input += row.input_tokens;
            totals.tokens.output += row.output_tokens;
            *totals.outcomes.entry(row.outcome.clone()).or_default() += row.calls;
            if row.outcome != CHAINED {
                *latencies.entry(row.latency_ms).or_default() += row.calls;
            }
            if !row.reason.is_empty() {
                *totals
                    .failure_reasons
                    .entry(row.reason.clone())
                    .or_default() += row.calls;
            }
        }
        totals.latency_ms = Percentiles::of(&latencies);
        totals
    }
}

impl Percentiles {
    /// By nearest rank, from the number of calls at each latency.
    fn of(latencies: &BTreeMap<i64, i64>) -> Self {
        let calls: i64 = latencies.values().sum();
        let at = |percent: i64| {
            let mut seen = 0;
            let reached = latencies.iter().find(|(_, count)| {
                seen += **count;
                seen * 100 >= calls * percent
            });
            reached.map_or(0, |(latency, _)| *latency)
        };
        Self {
            p50: at(50),
            p95: at(95),
            p99: at(99),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn latencies_round_up_to_two_digits() {
        assert_eq!(
            [0, 7, 99, 101, 1_234, 9_901].map(latency_bucket),
            [0, 7, 99, 110, 1_300, 10_000]
        );
    }

    #[test]
    fn percentiles_go_by_nearest_rank() {
        let latencies = BTreeMap::from([(5, 50), (20, 45), (90, 4), (3_000, 1)]);
        assert_eq!(
            Percentiles::of(&latencies),
            Percentiles {
                p50: 5,
                p95: 20,
                p99: 90
            }
        );
    }
}
