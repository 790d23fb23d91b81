//! The command API: every route that is not a GET, and the jobs that append events by themselves.
//!
//! A handler authenticates, loads, decides, appends and answers. The deciding is `forgium-core`'s.

mod ag_ui;
mod backtests;
mod capabilities;
mod channel;
mod chat;
mod checking;
mod contract_tests;
mod credentials;
mod evaluations;
mod feedback;
mod headers;
mod imports;
mod jobs;
mod keys;
mod long_reply;
mod mcp;
mod message;
mod operation_results;
mod publishing;
mod sessions;
mod settings;
mod sse;
mod subjects;
mod sweep;
mod topics;

use std::sync::Arc;

use axum::Router;
use axum::extract::{FromRef, Request, State};
use axum::middleware::{self, Next};
use axum::response::Response;
use forgium_api::{Result, permit};
use forgium_core::account::{Account, Action};
use forgium_log::{Database, Grant};
use forgium_runtime::Runtime;
use forgium_store::{AccountChange, Store};
use tokio_util::task::TaskTracker;
use utoipa::openapi::OpenApi;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

pub use jobs::run_jobs;
pub use sweep::{Swept, sweep_now};

#[derive(Clone)]
pub struct Commands {
    pub store: Store,
    pub runtime: Arc<Runtime>,
    /// Work that must finish whether or not its client is still there. A drain waits for it.
    pub tasks: TaskTracker,
}

impl Commands {
    pub fn router(self) -> Router {
        Self::routes(self.tasks.clone()).with_state(self).into()
    }

    /// Needs no state, so that a node without this role can describe it.
    pub fn openapi() -> OpenApi {
        Self::routes(TaskTracker::new()).into_openapi()
    }

    fn routes(tasks: TaskTracker) -> OpenApiRouter<Self> {
        OpenApiRouter::default()
            .routes(routes!(publishing::create))
            .routes(routes!(publishing::import))
            .routes(routes!(publishing::validate))
            .routes(routes!(capabilities::revise))
            .routes(routes!(capabilities::delete))
            .routes(routes!(capabilities::disable))
            .routes(routes!(capabilities::enable))
            .routes(routes!(capabilities::rollback))
            .routes(routes!(contract_tests::test))
            .routes(routes!(contract_tests::test_draft))
            .routes(routes!(credentials::store))
            .routes(routes!(credentials::delete))
            .routes(routes!(feedback::rate))
            .routes(routes!(keys::create))
            .routes(routes!(keys::revoke))
            .routes(routes!(operation_results::report))
            .routes(routes!(sessions::open))
            .routes(routes!(settings::configure))
            .routes(routes!(settings::configure_diagnostics))
            .routes(routes!(subjects::erase))
            .routes(routes!(topics::dismiss, topics::restore))
            .route_layer(middleware::from_fn_with_state(tasks, run_to_completion))
            // A turn has its own task, which outlives the handler when the reply is streamed.
            .routes(routes!(chat::send))
            .routes(routes!(ag_ui::run))
            .routes(routes!(mcp::serve))
            // These write nothing, so they may stop when their client hangs up.
            .routes(routes!(backtests::backtest))
            .routes(routes!(evaluations::evaluate))
            .routes(routes!(imports::openapi))
            .routes(routes!(imports::mcp))
            .routes(routes!(sessions::show))
    }

    /// The key is checked again, since it may have been revoked while the body was arriving.
    async fn change(&self, grant: Grant) -> Result<AccountChange> {
        let change = self
            .store
            .accounts()
            .change(grant.account_id, grant.actor())
            .await?;
        still_administers(change.account(), grant)?;
        self.runtime.topics.account_changing(grant.account_id);
        Ok(change)
    }
}

/// A key can be revoked while its request is under way.
fn still_administers(account: &Account, grant: Grant) -> Result<Grant> {
    let is_current = account.keys.contains_key(&grant.key_id);
    permit(is_current.then_some(grant), Action::Administer)
}

impl FromRef<Commands> for Database {
    fn from_ref(commands: &Commands) -> Self {
        commands.store.database().clone()
    }
}

/// A handler is dropped when its client hangs up, and a change that has begun should still finish.
async fn run_to_completion(
    State(tasks): State<TaskTracker>,
    request: Request,
    next: Next,
) -> Result<Response> {
    Ok(tasks.spawn(next.run(request)).await?)
}
