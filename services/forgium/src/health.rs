//! `/healthz` says that the process runs, and `/readyz` that it can do its job.

use std::collections::BTreeMap;
use std::time::Duration;

use axum::extract::State;
use axum::routing::get;
use axum::{Json, Router};
use forgium_api::{Code, Problem, Result};
use forgium_followers::Health;
use forgium_log::Database;
use serde_json::{Value, json};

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
        Router::new()
            .route("/healthz", get(async || Json(json!({"status": "alive"}))))
            .route("/readyz", get(ready))
            .with_state(self)
    }
}

async fn ready(State(node): State<Readiness>) -> Result<Json<Value>> {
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
    let followers: BTreeMap<_, _> = node.followers.iter().map(state).collect();
    Ok(Json(
        json!({"status": if failing.is_none() { "ready" } else { "degraded" }, "followers": followers}),
    ))
}
