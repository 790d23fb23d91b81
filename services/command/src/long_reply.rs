//! A reply that takes minutes to make. Bytes flow meanwhile, so that no proxy gives up on it, and
//! the work stops if the client hangs up.
//!
//! With `Accept: text/event-stream` those bytes are `progress` events, and the last event is `done`
//! or `error`. Otherwise they are line breaks before the JSON, and a failure cuts the body short.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use axum::body::Body;
use axum::http::{HeaderMap, header};
use axum::response::sse::Sse;
use axum::response::{IntoResponse, Response};
use forgium_api::{Problem, Result};
use futures_util::{Stream, StreamExt, stream};
use serde::Serialize;
use serde_json::json;
use tokio_util::task::AbortOnDropHandle;

use crate::sse::{UNBUFFERED, accepts_events, event};

const BETWEEN_EVENTS: Duration = Duration::from_millis(500);
const BETWEEN_LINE_BREAKS: Duration = Duration::from_secs(10);
/// One request works on only this many items at once, so that others can run beside it.
const ITEMS_AT_ONCE: usize = 4;

/// Counts the items of work that are finished.
#[derive(Clone, Default)]
pub struct Tally(Arc<AtomicUsize>);

impl Tally {
    /// Works on the positions below `count`, a few at a time, and gives the results in order.
    pub async fn each<Work: Future>(
        &self,
        count: usize,
        work: impl Fn(usize) -> Work,
    ) -> Vec<Work::Output> {
        let counted = |position| {
            let work = work(position);
            async move {
                // The built-in engine may never await, so without this it would keep turns off this
                // thread.
                tokio::task::yield_now().await;
                let result = work.await;
                self.0.fetch_add(1, Ordering::Relaxed);
                (position, result)
            }
        };
        let running = stream::iter(0..count).map(counted);
        let mut results: Vec<_> = running.buffer_unordered(ITEMS_AT_ONCE).collect().await;
        results.sort_unstable_by_key(|(position, _)| *position);
        results.into_iter().map(|(_, result)| result).collect()
    }
}

/// `work` counts up to `total` on its tally.
pub fn respond<Report, Work>(
    headers: &HeaderMap,
    total: usize,
    work: impl FnOnce(Tally) -> Work,
) -> Response
where
    Report: Serialize + Send + 'static,
    Work: Future<Output = Result<Report>> + Send + 'static,
{
    let tally = Tally::default();
    let task = AbortOnDropHandle::new(tokio::spawn(work(tally.clone())));
    if accepts_events(headers) {
        let events = beats(task, BETWEEN_EVENTS).map(move |beat| {
            let done = tally.0.load(Ordering::Relaxed);
            Ok::<_, std::convert::Infallible>(match beat {
                None => event("progress", json!({"done": done, "total": total})),
                Some(Ok(report)) => event("done", report),
                Some(Err(problem)) => event("error", problem),
            })
        });
        return ([UNBUFFERED], Sse::new(events)).into_response();
    }
    let chunks = beats(task, BETWEEN_LINE_BREAKS).map(|beat| match beat {
        None => Ok(b"\n".to_vec()),
        Some(Ok(report)) => Ok(serde_json::to_vec(&report).expect("reports are plain data")),
        Some(Err(_)) => Err("the report could not be finished"),
    });
    let json = (header::CONTENT_TYPE.as_str(), "application/json");
    ([json, UNBUFFERED], Body::from_stream(chunks)).into_response()
}

/// `None` for each `period` that the task is still running, and then its result.
fn beats<Report>(
    task: AbortOnDropHandle<Result<Report>>,
    period: Duration,
) -> impl Stream<Item = Option<Result<Report>>> {
    stream::unfold(Some(task), move |running| async move {
        let mut task = running?;
        Some(match tokio::time::timeout(period, &mut task).await {
            Ok(joined) => (Some(joined.map_err(Problem::from).flatten()), None),
            Err(_) => (None, Some(task)),
        })
    })
}
