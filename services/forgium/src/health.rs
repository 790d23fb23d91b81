//! What every node serves, whatever its roles: its health, and the description of the whole API.

use std::collections::BTreeMap;
use std::sync::LazyLock;
use std::time::Duration;

use axum::extract::State;
use axum::http::header;
use axum::response::IntoResponse;
use axum::{Json, Router};
use forgium_api::{Code, Problem, Result};
use forgium_command::Commands;
use forgium_followers::Health;
use forgium_log::{Database, Error, Status};
use forgium_query::Queries;
use serde::Serialize;
use tokio::time::timeout;
use utoipa::ToSchema;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use crate::installation::NEWER_SCHEMA;

const DATABASE_TIMEOUT: Duration = Duration::from_secs(2);

#[derive(Clone)]
pub struct Readiness {
    pub db: Database,
    pub followers: Vec<(&'static str, Health)>,
    /// Chat works without its followers, so such a node must stay in the load balancer.
    pub serves_api: bool,
    /// Every role but the query service needs a database that takes writes.
    pub is_writer: bool,
}

impl Readiness {
    pub fn router(self) -> Router {
        Self::routes().with_state(self).into()
    }

    fn routes() -> OpenApiRouter<Self> {
        OpenApiRouter::default()
            .routes(routes!(alive))
            .routes(routes!(ready))
            .routes(routes!(openapi))
    }

    /// The reasons are shown to anyone, so they never quote the database.
    async fn check_database(&self) -> Result<Status> {
        let status = match timeout(DATABASE_TIMEOUT, self.db.refresh()).await {
            Ok(Ok(status)) => status,
            Ok(Err(error @ Error::NotMigrated)) => return Err(not_ready(error)),
            _ => return Err(not_ready("the database is unreachable")),
        };
        forgium_log::check_clock().map_err(not_ready)?;
        if self.is_writer && !self.can_write(status).await {
            return Err(not_ready("the database refuses writes"));
        }
        Ok(status)
    }

    async fn can_write(&self, status: Status) -> bool {
        let writes = self.db.writes();
        if status.is_read_only {
            writes.record_failure();
        }
        matches!(timeout(DATABASE_TIMEOUT, writes.check()).await, Ok(Ok(())))
    }
}

#[derive(Serialize, ToSchema)]
struct NodeHealth {
    /// `alive`, `ready`, or `degraded` when a follower is failing.
    status: &'static str,
    /// Each follower on this node, as `ok` or `failing`.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(value_type = Option<BTreeMap<String, String>>)]
    followers: Option<BTreeMap<&'static str, &'static str>>,
    /// What needs an operator's attention.
    #[serde(skip_serializing_if = "Option::is_none")]
    detail: Option<String>,
}

/// Describe the routes of every role.
#[utoipa::path(
    get, path = "/openapi.json", operation_id = "show_openapi",
    responses((status = 200, body = Object)),
)]
async fn openapi() -> impl IntoResponse {
    static DOCUMENT: LazyLock<String> = LazyLock::new(|| {
        let own = Readiness::routes().into_openapi();
        forgium_api::describe([Commands::openapi(), Queries::openapi(), own]).to_string()
    });
    (
        [(header::CONTENT_TYPE, "application/json")],
        DOCUMENT.as_str(),
    )
}

/// Check that the process runs.
#[utoipa::path(
    get, path = "/healthz", operation_id = "check_alive",
    responses((status = 200, body = NodeHealth)),
)]
async fn alive() -> Json<NodeHealth> {
    Json(NodeHealth {
        status: "alive",
        followers: None,
        detail: None,
    })
}

/// Check that the node can do its job.
#[utoipa::path(
    get, path = "/readyz", operation_id = "check_ready",
    responses((status = 200, body = NodeHealth)),
    extensions(("x-codes" = json!([Code::Unavailable]))),
)]
async fn ready(State(node): State<Readiness>) -> Result<Json<NodeHealth>> {
    let status = node.check_database().await?;
    let (mut followers, mut troubles) = (BTreeMap::new(), Vec::new());
    for (name, health) in &node.followers {
        let trouble = health.trouble();
        followers.insert(*name, trouble.map_or("ok", |_| "failing"));
        troubles.extend(trouble.map(|trouble| format!("the {name} follower {trouble}")));
    }
    let is_degraded = !troubles.is_empty();
    troubles.extend(status.has_newer_schema.then(|| NEWER_SCHEMA.to_owned()));
    let detail = troubles.join("; ");
    if is_degraded && !node.serves_api {
        return Err(not_ready(detail));
    }
    Ok(Json(NodeHealth {
        status: if is_degraded { "degraded" } else { "ready" },
        followers: Some(followers),
        detail: (!detail.is_empty()).then_some(detail),
    }))
}

fn not_ready(reason: impl std::fmt::Display) -> Problem {
    let detail = format!("This node is not ready: {reason}.");
    Problem::new(Code::Unavailable, detail)
}
