//! One process, running any set of roles.

use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use axum::{Router, middleware};
use forgium_api::{Code, Problem};
use forgium_command::{Commands, run_jobs};
use forgium_embedding::Embedder;
use forgium_followers::{Health, follower_of, run_projector, run_relay};
use forgium_log::{Database, Follower, Wakeups};
use forgium_projections::Group;
use forgium_query::Queries;
use forgium_runtime::Runtime;
use forgium_store::MasterKey;
use tokio::net::TcpListener;
use tokio::signal::unix::{SignalKind, signal};
use tokio::task::JoinSet;
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

use crate::health::Readiness;
use crate::settings::{NodeSettings, given, http_url};
use crate::witness::StoreWitness;
use crate::{installation, server};

/// The end of a drain is kept for recording the turns that have not finished.
const TIME_TO_RECORD: Duration = Duration::from_secs(3);

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Role {
    /// Every route that writes. The only role with the master key or a model.
    Command,
    /// Every GET, under a read-only database role.
    Query,
    /// Follows the log into the views.
    Projector,
    /// Follows the log into NATS.
    Relay,
}

impl Role {
    pub const ALL: [Self; 4] = [Self::Command, Self::Query, Self::Projector, Self::Relay];
}

pub struct Node {
    /// Where it listens, as a URL.
    pub base_url: String,
    pub router: Router,
    /// Present with the command role.
    pub commands: Option<Commands>,
    db: Database,
    listener: TcpListener,
    tasks: TaskTracker,
    drain_timeout: Duration,
    last_call: CancellationToken,
    /// Followers and jobs. They may stop at any point, so a drain does not wait for them.
    background: JoinSet<()>,
}

impl Node {
    /// `master_key` is asked for only by the command role.
    pub async fn start(
        settings: &NodeSettings,
        roles: &[Role],
        master_key: impl FnOnce() -> Result<MasterKey>,
    ) -> Result<Self> {
        let db = settings.storage.database()?;
        let listener = server::bind(settings.listen)
            .with_context(|| format!("cannot listen on {}", settings.listen))?;
        let mut node = Self {
            base_url: format!("http://{}", listener.local_addr()?),
            router: Router::new(),
            commands: None,
            db: db.clone(),
            listener,
            tasks: TaskTracker::new(),
            drain_timeout: settings.drain_timeout,
            last_call: CancellationToken::new(),
            background: JoinSet::new(),
        };
        if roles.contains(&Role::Command) {
            node.start_commands(settings, &db, &master_key()?).await?;
        }
        let is_writer = roles.iter().any(|role| *role != Role::Query);
        if is_writer && !roles.contains(&Role::Command) {
            let chosen = settings.storage.chosen_retention();
            let storing = installation::store_retention_when_possible(db.clone(), chosen);
            node.background.spawn(storing);
        }
        node.background.spawn(installation::watch(db.clone()));
        let api = node.api(roles);
        let readiness = Readiness {
            followers: node.start_followers(settings, roles, &db)?,
            serves_api: api.is_some(),
            is_writer,
            db,
        };
        node.router = api.unwrap_or_default().merge(readiness.router());
        Ok(node)
    }

    /// Serves until `stop`, then lets the work under way finish.
    pub async fn serve(self, stop: impl Future<Output = ()>) {
        let wrong_method = async || {
            Problem::new(
                Code::MethodNotAllowed,
                "This node does not serve that method here.",
            )
        };
        let router = self.router.method_not_allowed_fallback(wrong_method);
        let router = router.fallback(async || Problem::not_found("route on this node"));
        let router = router.layer(middleware::from_fn_with_state(self.db, forgium_api::cors));

        let (stopping, stopped) = tokio::sync::oneshot::channel();
        let drained = async {
            server::serve(self.listener, router, async { _ = stopped.await }).await;
            self.tasks.close();
            self.tasks.wait().await;
        };
        let deadline = async {
            stop.await;
            tracing::info!("draining");
            let _ = stopping.send(());
            tokio::time::sleep(self.drain_timeout.saturating_sub(TIME_TO_RECORD)).await;
            self.last_call.cancel();
            tokio::time::sleep(self.drain_timeout.min(TIME_TO_RECORD)).await;
        };
        tokio::select! {
            () = drained => {}
            () = deadline => {
                let requests = self.tasks.len();
                tracing::warn!(requests, "stopped before the drain had finished");
            }
        }
    }

    async fn start_commands(
        &mut self,
        settings: &NodeSettings,
        db: &Database,
        master_key: &MasterKey,
    ) -> Result<()> {
        let issuer = given(settings.public_url.as_ref()).unwrap_or(&self.base_url);
        http_url("FORGIUM_PUBLIC_URL", issuer)?;
        let runtime_settings = forgium_runtime::Settings {
            issuer: issuer.to_owned(),
            destinations: settings.allow_list.allow_endpoints.clone(),
            models: settings.models.clients()?,
            embedder: Embedder::new(settings.models.embedding_model.clone()),
            turn_timeout: settings.turn_timeout,
            last_call: self.last_call.clone(),
        };
        let store = settings.storage.open(db.clone(), master_key).await?;
        let runtime = Arc::new(Runtime::new(store.clone(), runtime_settings)?);
        self.background.spawn(run_jobs(store.clone()));
        self.background
            .spawn(Arc::clone(&runtime.embeddings).embed_ahead());
        self.background.spawn(Arc::clone(&runtime.topics).keep_up());

        self.commands = Some(Commands {
            runtime,
            store,
            tasks: self.tasks.clone(),
        });
        Ok(())
    }

    /// The routes of the command and query roles, if it has either.
    fn api(&self, roles: &[Role]) -> Option<Router> {
        let store = self.commands.as_ref().map(|it| it.store.clone());
        let queries = Queries {
            db: self.db.clone(),
            witness: store.map(|it| Arc::new(StoreWitness(it)) as _),
        };
        let commands = self.commands.clone().map(Commands::router);
        let reads = if roles.contains(&Role::Query) {
            queries.router().merge(forgium_console::router())
        } else if commands.is_some() {
            queries.shared_router()
        } else {
            return None;
        };
        let api = commands.unwrap_or_default().merge(reads);
        Some(api.merge(forgium_widget::router()))
    }

    fn start_followers(
        &mut self,
        settings: &NodeSettings,
        roles: &[Role],
        db: &Database,
    ) -> Result<Vec<(&'static str, Health)>> {
        ensure!(
            given(settings.nats_url.as_ref()).is_some() || roles != [Role::Relay],
            "the relay needs FORGIUM_NATS_URL"
        );
        let wakeups = std::cell::LazyCell::new(|| Wakeups::listen(db.clone()));
        let mut followers = Vec::new();
        if roles.contains(&Role::Projector) {
            for group in Group::ALL {
                let health = Health::default();
                self.background.spawn(run_projector(
                    db.clone(),
                    group,
                    wakeups.clone(),
                    health.clone(),
                ));
                followers.push((follower_of(group).name, health));
            }
        }
        if roles.contains(&Role::Relay)
            && let Some(broker) = settings.broker()?
        {
            let health = Health::default();
            self.background.spawn(run_relay(
                db.clone(),
                broker,
                wakeups.clone(),
                health.clone(),
            ));
            followers.push((Follower::RELAY.name, health));
        }
        Ok(followers)
    }
}

/// Resolves on SIGTERM or Ctrl-C. Call it early: from then on, neither kills the process outright.
pub fn stop_signal() -> Result<impl Future<Output = ()>> {
    let (mut terminate, mut interrupt) = (
        signal(SignalKind::terminate())?,
        signal(SignalKind::interrupt())?,
    );
    Ok(async move {
        tokio::select! {
            _ = terminate.recv() => {}
            _ = interrupt.recv() => {}
        }
    })
}
