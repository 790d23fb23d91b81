//! Runs, one at a time, in pages and added up.

use axum::Json;
use axum::extract::State;
use chrono::{DateTime, Days, NaiveDate, Utc};
use forgium_api::{Id, Limit, Problem, Query, Reader, Result, permit};
use forgium_core::account::Action;
use forgium_core::id::{CapabilityId, Revision, RunId};
use forgium_core::pseudonym::Pseudonym;
use forgium_core::run::{Outcome, Rating};
use forgium_core::time::Timestamp;
use forgium_log::Grant;
use forgium_projections::Page;
use forgium_projections::run_search::{self, Filter};
use forgium_projections::runs::{self, Place, RunView};
use forgium_projections::usage::{self, UsageReport};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};
use uuid::Uuid;

use crate::Queries;

const DEFAULT_DAYS: u64 = 30;

/// Show a run's outcome, trace, timing and tokens.
#[utoipa::path(
    get, path = "/v1/runs/{id}", operation_id = "show_run",
    params(("id" = RunId, Path)), responses((status = 200, body = RunView)),
)]
pub async fn show(
    State(queries): State<Queries>,
    Reader(grant): Reader,
    Id(id): Id<RunId>,
) -> Result<Json<RunView>> {
    let db = queries.activity(grant).await?;
    let oldest = queries.cutoffs().await?.events;
    let run = runs::find(db, grant.account_id, id, oldest).await?;
    let views = queries.views_of(grant, Vec::from_iter(run)).await?;
    views
        .into_iter()
        .next()
        .map(Json)
        .ok_or_else(|| Problem::not_found("run"))
}

#[derive(Default, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct RunPage {
    /// It matches any of a run's calls.
    pub capability_id: Option<CapabilityId>,
    #[serde(default, deserialize_with = "forgium_api::revision_filter")]
    pub revision: Option<Revision>,
    pub outcome: Option<Outcome>,
    pub rating: Option<Rating>,
    /// It needs an `admin` key, and finds the runs whose messages are still kept.
    pub user_id: Option<String>,
    /// The ID of a run's message, interaction, gap or event, or of a conversation that Forgium named.
    /// It takes the place of the other filters.
    pub related_id: Option<String>,
    /// The earliest time.
    pub from: Option<Timestamp>,
    /// The latest time.
    pub to: Option<Timestamp>,
    /// The `run_id` of the last run of the page before.
    pub before: Option<RunId>,
    #[serde(default)]
    #[param(value_type = i64, minimum = 1, maximum = 200, default = 50)]
    pub limit: Limit<50, 200>,
}

#[derive(Serialize, ToSchema)]
pub struct RunList {
    runs: Vec<RunView>,
    has_more: bool,
}

/// Find runs, newest first.
#[utoipa::path(
    get, path = "/v1/runs", operation_id = "list_runs",
    params(RunPage), responses((status = 200, body = RunList)),
)]
pub async fn list(
    State(queries): State<Queries>,
    Reader(grant): Reader,
    Query(wanted): Query<RunPage>,
) -> Result<Json<RunList>> {
    let (_, filter) = wanted.filters(&queries, grant).await?;
    let db = queries.activity(grant).await?;
    let page = match &wanted.related_id {
        None => run_search::search(db, filter, wanted.limit.0).await?,
        Some(id) => {
            let run = match run_search::related_to(db, grant.account_id, id).await? {
                Some(run_id) => runs::find(db, grant.account_id, run_id, filter.from).await?,
                None => None,
            };
            Page {
                items: Vec::from_iter(run),
                has_more: false,
            }
        }
    };
    Ok(Json(RunList {
        runs: queries.views_of(grant, page.items).await?,
        has_more: page.has_more,
    }))
}

impl RunPage {
    /// The filter of the whole search, and that of this page of it.
    pub async fn filters(&self, queries: &Queries, grant: Grant) -> Result<(Filter, Filter)> {
        queries.catalog(grant).await?;
        let cutoffs = queries.cutoffs().await?;
        let oldest = self
            .user_id
            .as_ref()
            .map_or(cutoffs.events, |_| cutoffs.messages);
        let whole = Filter {
            account_id: grant.account_id,
            capability_id: self.capability_id,
            revision: self.revision,
            has_replied: false,
            outcome: self.outcome,
            rating: self.rating,
            subject: self.subject(queries, grant).await?,
            from: self.from.unwrap_or_default().max(oldest),
            before: Place {
                at: self.to.map_or(DateTime::<Utc>::MAX_UTC, |to| {
                    to.max(Timestamp::default()).utc()
                }),
                position: i64::MAX,
            },
            begun_by: None,
        };
        let Some(run_id) = self.before else {
            return Ok((whole, whole));
        };
        let last = runs::find(
            queries.activity(grant).await?,
            grant.account_id,
            run_id,
            oldest,
        )
        .await?;
        // Whatever is older than a run that has expired has expired too.
        let expired = Place {
            at: Timestamp::default().utc(),
            position: 0,
        };
        let before = last.map_or(expired, |it| it.place).min(whole.before);
        Ok((whole, Filter { before, ..whole }))
    }

    async fn subject(&self, queries: &Queries, grant: Grant) -> Result<Option<Pseudonym>> {
        const NOBODY: Pseudonym = Pseudonym(Uuid::nil());

        let Some(user_id) = &self.user_id else {
            return Ok(None);
        };
        permit(Some(grant), Action::Administer)?;
        Ok(Some(
            queries.subject_of(grant, user_id).await?.unwrap_or(NOBODY),
        ))
    }
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Period {
    capability_id: Option<CapabilityId>,
    /// The first UTC day. By default, the period is 30 days.
    from: Option<NaiveDate>,
    /// The last UTC day. By default, today.
    to: Option<NaiveDate>,
}

/// Add up the retained runs, by capability revision and day.
#[utoipa::path(
    get, path = "/v1/usage", operation_id = "show_usage",
    params(Period), responses((status = 200, body = UsageReport)),
)]
pub async fn usage(
    State(queries): State<Queries>,
    Reader(grant): Reader,
    Query(period): Query<Period>,
) -> Result<Json<UsageReport>> {
    let oldest = queries.cutoffs().await?.events;
    let today = forgium_log::now().utc().date_naive();
    let to = period
        .to
        .unwrap_or(today)
        .clamp(NaiveDate::default() - Days::new(1), today + Days::new(1));
    let filter = usage::Filter {
        capability_id: period.capability_id,
        from: period.from.unwrap_or(to - Days::new(DEFAULT_DAYS - 1)),
        to,
        oldest,
    };
    queries.catalog(grant).await?;
    Ok(Json(
        usage::report(queries.activity(grant).await?, grant.account_id, filter).await?,
    ))
}
