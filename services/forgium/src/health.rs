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
use forgium_log::Database;
use forgium_query::Queries;
use serde::Serialize;
use utoipa::ToSchema;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

const DATABASE_TIMEOUT: Duration = Duration::from_secs(2);

#[derive(Clone)]
pub struct Readiness {
    pub db: Database,
    pub followers: Vec<(&'static str, Health)>,
    /// Chat works without its followers, so such a node must stay in the load balancer.
    pub serves_api: bool,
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
}

#[derive(Serialize, ToSchema)]
struct NodeHealth {
    /// `alive`, `ready`, or `degraded` when a follower is failing.
    status: &'static str,
    /// Each follower on this node, as `ok` or `failing`.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(value_type = Option<BTreeMap<String, String>>)]
    followers: Option<BTreeMap<&'static str, &'static str>>,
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
    })
}

/// Check that the node can do its job.
#[utoipa::path(
    get, path = "/readyz", operation_id = "check_ready",
    responses((status = 200, body = NodeHealth)),
    extensions(("x-codes" = json!([Code::Unavailable]))),
)]
async fn ready(State(node): State<Readiness>) -> Result<Json<NodeHealth>> {
    let database = tokio::time::timeout(DATABASE_TIMEOUT, node.db.check()).await;
    if !matches!(database, Ok(Ok(()))) {
        return Err(Problem::new(
            Code::Unavailable,
            "The database is unreachable, or not yet migrated.",
        ));
    }
    let failing = node.followers.iter().find(|(_, health)| !health.is_ok());
    if let Some((name, _)) = failing.filter(|_| !node.serves_api) {
        return Err(Problem::new(
            Code::Unavailable,
            format!("The {name} follower is failing. See the log."),
        ));
    }
    let state = |(name, health): &(&'static str, Health)| {
        (*name, if health.is_ok() { "ok" } else { "failing" })
    };
    Ok(Json(NodeHealth {
        status: if failing.is_none() {
            "ready"
        } else {
            "degraded"
        },
        followers: Some(node.followers.iter().map(state).collect()),
    }))
}
