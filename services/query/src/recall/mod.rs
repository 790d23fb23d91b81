//! Answer recall: who was told something that came from a capability's results in a span of time.

mod spreadsheet;

use std::time::Duration;

use axum::Json;
use axum::body::Body;
use axum::extract::State;
use axum::http::{HeaderMap, header};
use axum::response::{IntoResponse, Response};
use forgium_api::{Code, Limit, Problem, Query, Reader, Result};
use forgium_conversation::reuse::reuses;
use forgium_conversation::{Exchange, MAX_REMEMBERED_TURNS};
use forgium_core::id::{CapabilityId, Revision, RunId};
use forgium_core::time::Timestamp;
use forgium_log::Grant;
use forgium_projections::capabilities;
use forgium_projections::run_search::{self, Filter};
use forgium_projections::runs::{RunView, StoredRun};
use forgium_projections::transcripts::{self, StoredTurn};
use futures_util::{StreamExt, stream};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use crate::Queries;
use crate::conversations::decode;
use crate::runs::RunPage;

/// A model sees only the last few turns, so a value gets this far only by being repeated along the way.
const LATER_TURNS_FOLLOWED: usize = 4 * MAX_REMEMBERED_TURNS;
/// A run is dated when it ends, so one that read the endpoint within the span may lie this far past it.
const LONGEST_TURN: Duration = Duration::from_secs(5 * 60);
const EXPORTED_AT_ONCE: i64 = 500;

#[derive(Clone, Copy, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Suspicion {
    capability_id: CapabilityId,
    #[serde(default, deserialize_with = "forgium_api::revision_filter")]
    revision: Option<Revision>,
    /// When its results began to be wrong.
    from: Option<Timestamp>,
    /// When they were last wrong.
    to: Option<Timestamp>,
    /// The `next` of the page before.
    before: Option<RunId>,
    /// It counts only the runs that called the capability.
    #[serde(default)]
    #[param(value_type = i64, minimum = 1, maximum = 200, default = 100)]
    limit: Limit<100, 200>,
}

#[derive(Serialize, ToSchema)]
struct Recall {
    /// Newest first, each followed by the later turns that reused one of its values.
    runs: Vec<RecalledRun>,
    has_more: bool,
    next: Option<RunId>,
}

#[derive(Serialize, ToSchema)]
struct RecalledRun {
    #[serde(flatten)]
    run: RunView,
    /// The run that got the value which this one reused. It is null for a run that called the capability.
    reused_from: Option<RunId>,
}

/// List the turns that a capability's results reached in a span of time.
///
/// With `Accept: text/csv`, the reply is all of them as a spreadsheet.
#[utoipa::path(
    get, path = "/v1/recall", operation_id = "recall_answers",
    params(Suspicion),
    responses((status = 200, content((Recall = "application/json"), (String = "text/csv")))),
    extensions(("x-codes" = json!([Code::NotFound]))),
)]
pub async fn recall(
    State(queries): State<Queries>,
    Reader(grant): Reader,
    Query(mut suspicion): Query<Suspicion>,
    headers: HeaderMap,
) -> Result<Response> {
    check(&queries, grant, suspicion).await?;
    let accepted = headers.get(header::ACCEPT).and_then(|it| it.to_str().ok());
    if !accepted.is_some_and(|types| types.contains("text/csv")) {
        return Ok(Json(page(&queries, grant, suspicion).await?).into_response());
    }
    suspicion.limit.0 = EXPORTED_AT_ONCE;
    // The first page is read now, so that a refusal is a problem document and not a broken file.
    let first = page(&queries, grant, suspicion).await?;
    let opening = spreadsheet::heading() + &spreadsheet::rows(&first.runs);
    let rest = stream::try_unfold(first.next, move |before| {
        let queries = queries.clone();
        async move {
            if before.is_none() {
                return Ok(None);
            }
            let next = page(
                &queries,
                grant,
                Suspicion {
                    before,
                    ..suspicion
                },
            )
            .await;
            let next = next.map_err(|_| std::io::Error::other("a recall's export failed"))?;
            Ok::<_, std::io::Error>(Some((spreadsheet::rows(&next.runs), next.next)))
        }
    });
    let body = Body::from_stream(stream::iter([Ok(opening)]).chain(rest));
    Ok(([(header::CONTENT_TYPE, "text/csv; charset=utf-8")], body).into_response())
}

/// A mistyped question must not be answered with "nobody was told".
async fn check(queries: &Queries, grant: Grant, suspicion: Suspicion) -> Result<()> {
    if let (Some(from), Some(to)) = (suspicion.from, suspicion.to)
        && from > to
    {
        return Err(Problem::new(Code::InvalidRequest, "`from` is after `to`."));
    }
    let (db, id) = (queries.catalog(grant).await?, suspicion.capability_id);
    let revision = suspicion.revision.or(Some(Revision(1)));
    match capabilities::find(db, grant.account_id, id, revision).await? {
        Some(_) => Ok(()),
        None => Err(Problem::not_found("capability or revision")),
    }
}

async fn page(queries: &Queries, grant: Grant, suspicion: Suspicion) -> Result<Recall> {
    let wanted = RunPage {
        capability_id: Some(suspicion.capability_id),
        revision: suspicion.revision,
        from: suspicion.from,
        to: suspicion.to.map(|to| to + LONGEST_TURN),
        before: suspicion.before,
        ..RunPage::default()
    };
    let (whole, this_page) = wanted.filters(queries, grant).await?;
    let [suspects, this_page] = [whole, this_page].map(|filter| Filter {
        has_replied: true,
        begun_by: suspicion.to,
        ..filter
    });
    let db = queries.activity(grant).await?;
    let told = run_search::search(db, this_page, suspicion.limit.0).await?;
    let next = told
        .items
        .last()
        .filter(|_| told.has_more)
        .map(|it| it.run.run_id);

    let oldest = queries.cutoffs().await?.messages;
    let windows = transcripts::around(db, &told.items, LATER_TURNS_FOLLOWED, oldest).await?;
    let mut found = Vec::new();
    for (run, window) in told.items.into_iter().zip(windows) {
        let later = reusers(&run, window, &suspects)?;
        found.push((run, None));
        found.extend(later);
    }
    let (runs, sources): (Vec<_>, Vec<_>) = found.into_iter().unzip();
    let views = queries
        .views_of(grant, runs)
        .await?
        .into_iter()
        .zip(sources);
    Ok(Recall {
        runs: views
            .map(|(run, reused_from)| RecalledRun { run, reused_from })
            .collect(),
        has_more: told.has_more,
        next,
    })
}

/// The turns after `run` that reused a suspect value, each with its source. Those after the next suspect
/// run are left to that one, so that none is listed twice.
fn reusers(
    run: &StoredRun,
    window: Vec<StoredTurn>,
    suspects: &Filter,
) -> Result<Vec<(StoredRun, Option<RunId>)>> {
    let (mut exchanges, mut runs) = (Vec::new(), Vec::new());
    for turn in window {
        if turn.stored.place.position > run.place.position && suspects.matches(&turn.stored) {
            break;
        }
        let memory = decode(&turn.memory)?;
        exchanges.push(Exchange {
            message: turn.message,
            memory,
        });
        runs.push(turn.stored);
    }
    let sources = reuses(&exchanges, |position| suspects.matches(&runs[position]));
    let sources = Vec::from_iter(
        sources
            .iter()
            .map(|it| it.map(|position| runs[position].run.run_id)),
    );
    let is_a_later_reuse = |(later, source): &(StoredRun, Option<RunId>)| {
        source.is_some() && later.place.position > run.place.position
    };
    Ok(runs
        .into_iter()
        .zip(sources)
        .filter(is_a_later_reuse)
        .collect())
}
