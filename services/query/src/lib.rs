//! The query API: every GET. It needs only a read-only database role, and has no master key.
//!
//! Invariant: a handler reaches a view only through [`Queries::catalog`] or [`Queries::activity`],
//! which first wait for it to hold every write that the account has had acknowledged.

mod account;
mod audit;
mod capabilities;
mod changes;
mod conversations;
mod diagnostics;
mod jwks;
mod recall;
mod reply_memory;
mod runs;
mod topics;
mod witness;

use std::sync::Arc;

use axum::Router;
use axum::extract::FromRef;
use forgium_api::Result;
use forgium_core::account::{Action, Settings};
use forgium_core::pseudonym::Pseudonym;
use forgium_core::retention::Cutoffs;
use forgium_log::{Database, Follower, Grant, Pool};
use forgium_projections::runs::{RunView, StoredRun};
use forgium_projections::{settings, transcripts};
use utoipa::openapi::OpenApi;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

pub use witness::Witness;

#[derive(Clone)]
pub struct Queries {
    pub db: Database,
    pub witness: Option<Arc<dyn Witness>>,
}

impl Queries {
    pub fn router(self) -> Router {
        Self::routes().with_state(self).into()
    }

    /// What a command node serves too: the public keys, because a host that cannot fetch them refuses
    /// every call, and the transcripts, because it is their witness.
    pub fn shared_router(self) -> Router {
        Self::shared_routes().with_state(self).into()
    }

    pub fn openapi() -> OpenApi {
        Self::routes().into_openapi()
    }

    fn shared_routes() -> OpenApiRouter<Self> {
        OpenApiRouter::default()
            .routes(routes!(conversations::list))
            .routes(routes!(conversations::transcript))
            .routes(routes!(jwks::audit))
            .routes(routes!(jwks::context))
    }

    fn routes() -> OpenApiRouter<Self> {
        Self::shared_routes()
            .routes(routes!(account::show))
            .routes(routes!(account::settings))
            .routes(routes!(account::credentials))
            .routes(routes!(account::keys))
            .routes(routes!(audit::export))
            .routes(routes!(audit::feed))
            .routes(routes!(capabilities::list))
            .routes(routes!(capabilities::show))
            .routes(routes!(capabilities::show_revision))
            .routes(routes!(capabilities::history))
            .routes(routes!(changes::list))
            .routes(routes!(diagnostics::gaps))
            .routes(routes!(diagnostics::settings))
            .routes(routes!(recall::recall))
            .routes(routes!(runs::list))
            .routes(routes!(runs::show))
            .routes(routes!(runs::usage))
            .routes(routes!(topics::list))
            .routes(routes!(topics::show))
    }

    /// The retention is read for each request, so a change to it shows on every node at once.
    async fn cutoffs(&self) -> Result<Cutoffs> {
        let retention = self.db.refresh().await?.retention;
        Ok(retention.cutoffs(forgium_log::now()))
    }

    async fn settings(&self, grant: Grant) -> Result<Settings> {
        Ok(settings::find(self.catalog(grant).await?, grant.account_id)
            .await?
            .settings)
    }

    /// Without a witness, a user is known only if a message of theirs was stored with their ID.
    async fn subject_of(&self, grant: Grant, user_id: &str) -> Result<Option<Pseudonym>> {
        Ok(match &self.witness {
            Some(witness) => Some(witness.pseudonyms(grant.account_id).await?.subject(user_id)),
            None if user_id.contains('\0') => None,
            None => transcripts::subject_of(self.db.pool(), grant.account_id, user_id).await?,
        })
    }

    /// They name their users only for an administrator, and only with `transcripts` on.
    async fn views_of(&self, grant: Grant, runs: Vec<StoredRun>) -> Result<Vec<RunView>> {
        let names_users =
            grant.allows(Action::Administer) && self.settings(grant).await?.transcripts;
        let oldest = names_users.then(|| self.db.cutoffs().messages);
        Ok(transcripts::views(self.db.pool(), runs, oldest).await?)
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
