//! `forgium projections`

use std::time::Instant;

use anyhow::Result;
use forgium_core::event::Position;
use forgium_followers::follower_of;
use forgium_log::{Database, Follower};
use forgium_projections::Group;
use serde::Serialize;
use serde_json::json;

use crate::output::{Output, progress, table};
use crate::settings::StorageSettings;

#[derive(clap::Args)]
pub struct Projections {
    #[command(subcommand)]
    action: Action,

    #[command(flatten)]
    storage: StorageSettings,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Show how far the projectors and the relay are behind the log.
    Status,
    /// Rebuild every view from the log. Queries are answered meanwhile.
    Rebuild,
}

#[derive(Serialize)]
struct Status {
    name: &'static str,
    position: Position,
    lag: i64,
}

#[derive(Serialize)]
struct Rebuilt {
    name: &'static str,
    events: u64,
    duration_ms: u128,
}

impl Projections {
    pub async fn run(self, output: Output) -> Result<()> {
        let db = self.storage.database()?;
        match self.action {
            Action::Status => status(&db, output).await,
            Action::Rebuild => rebuild(&db, output).await,
        }
    }
}

async fn status(db: &Database, output: Output) -> Result<()> {
    let mut followers = Vec::new();
    for follower in [Follower::CATALOG, Follower::ACTIVITY, Follower::RELAY] {
        followers.push(Status {
            name: follower.name,
            position: follower.checkpoint(db.pool()).await?,
            lag: follower.lag(db).await?,
        });
    }
    let rows = followers.iter().map(|it| {
        [
            it.name.to_owned(),
            it.position.0.to_string(),
            it.lag.to_string(),
        ]
    });
    output.report(
        json!({"followers": followers}),
        table(["FOLLOWER", "POSITION", "LAG"], rows),
    )
}

async fn rebuild(db: &Database, output: Output) -> Result<()> {
    let mut views = Vec::new();
    for group in Group::ALL {
        let (follower, started) = (follower_of(group), Instant::now());
        let head = follower.selection.head(db.pool()).await?;
        eprintln!(
            "Rebuilding the {} views, up to position {}.",
            follower.name, head.0
        );
        let bar = progress(follower.name, Some(head.0.unsigned_abs()));
        let on_progress = |position: Position| bar.set_position(position.0.unsigned_abs());
        views.push(Rebuilt {
            name: follower.name,
            events: forgium_followers::rebuild(db, group, on_progress).await?,
            duration_ms: started.elapsed().as_millis(),
        });
    }
    let rows = views.iter().map(|it| {
        [
            it.name.to_owned(),
            it.events.to_string(),
            it.duration_ms.to_string(),
        ]
    });
    output.report(
        json!({"views": views}),
        table(["VIEWS", "EVENTS", "MS"], rows),
    )
}
