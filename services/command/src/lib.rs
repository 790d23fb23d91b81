//! The command API: every route that is not a GET, and the jobs that append events by themselves.
//!
//! A handler authenticates, loads, decides, appends and answers. The deciding is `forgium-domain`'s.

mod capabilities;
mod chat;
mod credentials;
mod headers;
mod jobs;
mod message;
mod operation_results;
mod publishing;
mod settings;
mod subjects;
mod sweep;

use axum::Router;
use axum::extract::{FromRef, Request, State};
use axum::middleware::{self, Next};
use axum::response::Response;
use axum::routing::{delete, patch, post, put};
use forgium_api::Result;
use forgium_log::{Database, Grant};
use forgium_runtime::Runtime;
use forgium_store::{Change, Store};
use tokio_util::task::TaskTracker;

pub use jobs::run_jobs;
pub use sweep::{Swept, sweep};

#[derive(Clone)]
pub struct Commands {
    pub store: Store,
    pub runtime: Runtime,
    /// Work that must finish whether or not its client is still there. A drain waits for it.
    pub tasks: TaskTracker,
}

impl Commands {
    pub fn router(self) -> Router {
        Router::new()
            .route("/v1/capabilities", post(publishing::create))
            .route("/v1/capabilities/import", post(publishing::import))
            .route("/v1/capabilities/validate", post(publishing::validate))
            .route(
                "/v1/capabilities/{id}",
                patch(capabilities::revise).delete(capabilities::delete),
            )
            .route("/v1/capabilities/{id}/disable", post(capabilities::disable))
            .route("/v1/capabilities/{id}/enable", post(capabilities::enable))
            .route(
                "/v1/capabilities/{id}/rollback",
                post(capabilities::rollback),
            )
            .route("/v1/capabilities/{id}/test", post(capabilities::test))
            .route(
                "/v1/capability-credentials/{ref}",
                put(credentials::store).delete(credentials::delete),
            )
            .route(
                "/v1/conversations/{id}/operation-results",
                post(operation_results::report),
            )
            .route(
                "/v1/diagnostics/settings",
                put(settings::configure_diagnostics),
            )
            .route("/v1/settings", put(settings::configure))
            .route("/v1/subjects/{user_id}", delete(subjects::erase))
            .route_layer(middleware::from_fn_with_state(
                self.tasks.clone(),
                run_to_completion,
            ))
            // A turn has its own task, which outlives the handler when the reply is streamed.
            .route("/v1/channels/http/messages", post(chat::send))
            .with_state(self)
    }

    async fn change(&self, grant: Grant) -> Result<Change> {
        Ok(self.store.change(grant.account_id, grant.actor()).await?)
    }
}

impl FromRef<Commands> for Database {
    fn from_ref(commands: &Commands) -> Self {
        commands.store.database().clone()
    }
}

/// A handler is dropped when its client hangs up, which must not happen inside a transaction.
async fn run_to_completion(
    State(tasks): State<TaskTracker>,
    request: Request,
    next: Next,
) -> Result<Response> {
    Ok(tasks.spawn(next.run(request)).await?)
}
