//! The query API: every GET. It needs only a read-only database role, and has no master key.
//!
//! Invariant: a handler reaches a view only through [`Queries::catalog`] or [`Queries::activity`],
//! which first wait for it to hold every write that the account has had acknowledged.

mod account;
mod audit;
mod capabilities;
mod diagnostics;
mod jwks;
mod runs;

use axum::Router;
use axum::extract::FromRef;
use axum::routing::get;
use forgium_api::Result;
use forgium_log::{Database, Follower, Grant, Retention};
use sqlx::PgPool;

#[derive(Clone)]
pub struct Queries {
    pub db: Database,
    pub retention: Retention,
}

impl Queries {
    pub fn router(self) -> Router {
        Router::new()
            .route("/.well-known/forgium/audit/v1/jwks.json", get(jwks::audit))
            .route(
                "/.well-known/forgium/capability-context/v1/jwks.json",
                get(jwks::context),
            )
            .route("/v1/account", get(account::show))
            .route("/v1/audit/export", get(audit::export))
            .route("/v1/capabilities", get(capabilities::list))
            .route("/v1/capabilities/{id}", get(capabilities::show))
            .route("/v1/capabilities/{id}/history", get(capabilities::history))
            .route(
                "/v1/capabilities/{id}/revisions/{revision}",
                get(capabilities::show_revision),
            )
            .route("/v1/capability-credentials", get(account::credentials))
            .route("/v1/diagnostics/capability-gaps", get(diagnostics::gaps))
            .route("/v1/diagnostics/settings", get(diagnostics::settings))
            .route("/v1/events", get(audit::feed))
            .route("/v1/runs/{id}", get(runs::show))
            .route("/v1/settings", get(account::settings))
            .route("/v1/usage", get(runs::usage))
            .with_state(self)
    }

    async fn catalog(&self, grant: Grant) -> Result<&PgPool> {
        Follower::CATALOG
            .wait_for(&self.db, grant.account_id)
            .await?;
        Ok(self.db.pool())
    }

    async fn activity(&self, grant: Grant) -> Result<&PgPool> {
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
