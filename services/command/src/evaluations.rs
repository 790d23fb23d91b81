//! Scoring messages whose outcomes are known, against the account's catalogue.

use axum::extract::State;
use axum::http::HeaderMap;
use axum::response::Response;
use forgium_api::{Admin, RawDocument, Result};
use forgium_core::document;
use forgium_routing::rehearsal::{Case, Evaluation, MAX_CASES, MAX_SUITE_BYTES};
use serde_json::Value;
use utoipa::ToSchema;

use crate::Commands;
use crate::long_reply::{self, Tally};

/// The body may be twice as large as a suite's file, because it spells out the fields that are null.
type SuiteBody = RawDocument<{ 2 * MAX_SUITE_BYTES }>;

#[derive(ToSchema)]
#[serde(deny_unknown_fields)]
struct Suite {
    #[schema(min_items = 1, max_items = 5000)]
    cases: Vec<Case>,
}

impl Suite {
    fn read(body: Value) -> Result<Self> {
        let cases = document::read(&body, |root| {
            let cases = root.closed_object(&["cases"])?.required("cases")?;
            cases.list_of(1..=MAX_CASES, Case::read)
        })?;
        Ok(Self { cases })
    }
}

/// Score messages against their expected outcomes. No endpoint is called, and nothing is recorded.
///
/// With `Accept: text/event-stream`, the reply is `progress` events (`{"done", "total"}`), and last
/// `done` (the report) or `error` (a `Problem`).
#[utoipa::path(
    post, path = "/v1/evaluations", operation_id = "evaluate",
    request_body = Suite,
    responses((status = 200, content((Evaluation = "application/json"), (String = "text/event-stream")))),
)]
pub async fn evaluate(
    State(commands): State<Commands>,
    Admin(grant): Admin,
    headers: HeaderMap,
    body: SuiteBody,
) -> Result<Response> {
    let (Suite { cases }, memory) = body.read_in_turn(Suite::read).await?;
    let account = commands.store.accounts().current(grant.account_id).await?;
    let (runtime, total) = (commands.runtime, cases.len());
    let evaluate = async move |tally: Tally| {
        let _held = memory;
        let rehearse = |at: usize| {
            runtime
                .rehearsals
                .rehearse(&account, &account.index, &cases[at].message)
        };
        let routings = tally.each(total, rehearse).await;
        let model = runtime.rehearsals.model_name().to_owned();
        Ok(Evaluation::new(model, &cases, routings))
    };
    Ok(long_reply::respond(&headers, total, evaluate))
}
