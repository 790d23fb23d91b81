//! The query API: every GET. It needs only a read-only database role, and has no master key.
//!
//! Invariant: a handler reaches a view only through [`Queries::catalog`] or [`Queries::activity`],
//! which first wait for it to hold every write that the account has had acknowledged.

mod account;
mod audit;
mod capabilities;
mod changes;
mod diagnostics;
mod jwks;
mod reply_memory;
mod runs;
mod topics;

use axum::Router;
use axum::extract::FromRef;
use forgium_api::Result;
use forgium_core::retention::Cutoffs;
use forgium_log::{Database, Follower, Grant, Pool};
use utoipa::openapi::OpenApi;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

#[derive(Clone)]
pub struct Queries {
    pub db: Database,
}

impl Queries {
    pub fn router(self) -> Router {
        Self::routes().with_state(self).into()
    }

    /// Only the public keys. A command node serves these too, because a host that cannot fetch them
    /// refuses every call.
    pub fn key_router(self) -> Router {
        Self::key_routes().with_state(self).into()
    }

    pub fn openapi() -> OpenApi {
        Self::routes().into_openapi()
    }

    fn key_routes() -> OpenApiRouter<Self> {
        OpenApiRouter::default()
            .routes(routes!(jwks::audit))
            .routes(routes!(jwks::context))
    }

    fn routes() -> OpenApiRouter<Self> {
        Self::key_routes()
            .routes(routes!(account::show))
            .routes(routes!(account::settings))
            .routes(routes!(account::credentials))
            .routes(routes!(audit::export))
            .routes(routes!(audit::feed))
            .routes(routes!(capabilities::list))
            .routes(routes!(capabilities::show))
            .routes(routes!(capabilities::show_revision))
            .routes(routes!(capabilities::history))
            .routes(routes!(changes::list))
            .routes(routes!(diagnostics::gaps))
            .routes(routes!(diagnostics::settings))
            .routes(routes!(runs::show))
            .routes(routes!(runs::usage))
            .routes(routes!(topics::list))
    }

    /// The retention is read for each request, so a change to it shows on every node at once.
    async fn cutoffs(&self) -> Result<Cutoffs> {
        let retention = self.db.refresh().await?.retention;
        Ok(retention.cutoffs(forgium_log::now()))
    }

    async fn catalog(&self, grant: Grant) -> Result<&Pool> {
        Follower::CATALOG
            .wait_for(&self.db, grant.account_id)
            .await?;
        Ok(self.db.pool())
    }

    async fn activity(&self, grant: Grant) -> Result<&Pool> {
        Follower::ACTIVITY
            .wait_for(&self.db, grant.account_id)
            .await?;
        Ok(self.db.pool())
    }
}

impl FromRef<Queries> for Database {
    fn from_ref(queries: &Queries) -> Self {
        queries.db.clone()
    }
}
