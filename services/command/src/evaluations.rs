//! Scoring messages whose outcomes are known, against the account's catalogue.

use axum::extract::State;
use axum::http::HeaderMap;
use axum::response::Response;
use forgium_api::{Admin, RawDocument, Result};
use forgium_domain::document;
use forgium_domain::rehearsal::{Case, Evaluation, MAX_CASES, MAX_SUITE_BYTES};

use crate::{Commands, bodies, long_reply};

/// Twice a suite's file, which leaves out the fields that are null here.
type SuiteBody = RawDocument<{ 2 * MAX_SUITE_BYTES }>;

/// Score messages against their expected outcomes. No endpoint is called, and nothing is recorded.
///
/// With `Accept: text/event-stream`, the reply is `progress` events (`{"done", "total"}`), and last
/// `done` (the report) or `error` (a `Problem`).
#[utoipa::path(
    post, path = "/v1/evaluations", operation_id = "evaluate",
    request_body = bodies::Suite,
    responses((status = 200, content((Evaluation = "application/json"), (String = "text/event-stream")))),
)]
pub async fn evaluate(
    State(commands): State<Commands>,
    Admin(grant): Admin,
    headers: HeaderMap,
    body: SuiteBody,
) -> Result<Response> {
    let read = move || read_cases(&body).map(|cases| (cases, body));
    let (cases, body) = tokio::task::spawn_blocking(read).await??;
    let snapshot = commands.store.account(grant.account_id).await?;

    Ok(long_reply::respond(
        &headers,
        cases.len(),
        async move |tally| {
            let _share_of_memory = body;
            let (runtime, language) = (&commands.runtime, snapshot.account.settings.language);
            let rehearse =
                |at: usize| runtime.rehearse(&snapshot.catalog, language, &cases[at].message);
            let routings = tally.each(cases.len(), rehearse).await;
            Ok(Evaluation::new(
                runtime.model_name().into(),
                &cases,
                routings,
            ))
        },
    ))
}

fn read_cases(body: &SuiteBody) -> Result<Vec<Case>> {
    let cases = document::read(&body.parse()?, |root| {
        let cases = root.closed_object(&["cases"])?.required("cases")?;
        cases.list_of(1..=MAX_CASES, Case::read)
    });
    Ok(cases?)
}
