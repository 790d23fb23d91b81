//! Two nodes with a Postgres and a NATS of their own, and what can go wrong with them.

use std::sync::atomic::{AtomicUsize, Ordering};

use forgium_dev::{Nats, Postgres, free_port};
use nix::sys::signal::Signal;
use serde_json::json;
use tempfile::TempDir;

use crate::support::*;

#[derive(Clone, Copy, Debug)]
pub enum Fault {
    KillNode,
    CrashPostgres,
    /// Postgres gets a turn's commit, and its answer never arrives.
    CutDuringTurnCommit,
    CutDuringOtherCommit,
    EndEveryConnection,
    StopNats,
    HangModel,
    HangEndpoint,
    /// Every open connection to Postgres goes silent, and new ones work.
    SilentFailover,
    /// The node is stopped, with whatever it holds, until the other one serves again.
    FreezeNode,
    /// The node comes back on a machine whose clock is 100 days fast.
    WrongClock,
}

pub const FAULTS: [Fault; 11] = [
    Fault::KillNode,
    Fault::CrashPostgres,
    Fault::CutDuringTurnCommit,
    Fault::CutDuringOtherCommit,
    Fault::EndEveryConnection,
    Fault::StopNats,
    Fault::HangModel,
    Fault::HangEndpoint,
    Fault::SilentFailover,
    Fault::FreezeNode,
    Fault::WrongClock,
];

const ROLES: &str = "command,query,projector,relay";

pub struct Cluster {
    /// Its own node has only the query role, and is how the checks look in.
    pub world: World,
    pub nats: Nats,
    nodes: Vec<(Node, Environment)>,
    wire: Wire,
    postgres: Postgres,
    _folder: TempDir,
}

impl Cluster {
    pub async fn start() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let postgres = Postgres::start(&folder.path().join("postgres"))
            .await
            .unwrap();
        let nats = Nats::start(&folder.path().join("nats"))
            .await
            .unwrap()
            .unwrap();
        let mut world = World::on(Database::create_in(&postgres).await, "command", &[]).await;
        world
            .publish(json!({"timeout_ms": 700, "retry_count": 1}))
            .await;
        world.node = world.env.serve("query").await;
        world.api = world.api.at(&world.node.url);
        world.env = world
            .env
            .with(&[("FORGIUM_AGENT_BASE_URL", &world.node.url)]);

        let wire = Wire::to(&world.db.url).await;
        let mut nodes = Vec::new();
        for _ in 0..2 {
            let env = world.env.with(&[
                (
                    "FORGIUM_LISTEN",
                    &format!("127.0.0.1:{}", free_port().unwrap()),
                ),
                ("FORGIUM_DATABASE_URL", &wire.database_url),
                ("FORGIUM_NATS_URL", &nats.url()),
                ("FORGIUM_MODEL_TIMEOUT", "1s"),
            ]);
            nodes.push((env.serve(ROLES).await, env));
        }
        Self {
            world,
            nats,
            nodes,
            wire,
            postgres,
            _folder: folder,
        }
    }

    pub fn apis(&self) -> Vec<Api> {
        self.nodes
            .iter()
            .map(|(node, _)| self.world.api.at(&node.url))
            .collect()
    }

    /// What was stopped is started again, as a supervisor would. Nothing else is helped.
    pub async fn suffer(&mut self, fault: Fault, node: usize) {
        match fault {
            Fault::KillNode => {
                let (node, env) = &mut self.nodes[node];
                node.kill().await;
                *node = env.serve(ROLES).await;
            }
            Fault::CrashPostgres => {
                self.postgres.crash().await;
                self.postgres.restart().await.unwrap();
            }
            Fault::CutDuringTurnCommit => self.wire.cut_after(b"forgium.run.completed").await,
            Fault::CutDuringOtherCommit => self.wire.cut_after(b"COMMIT").await,
            Fault::EndEveryConnection => {
                let sql = "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE application_name = 'forgium'";
                self.world.db.execute(sql).await;
            }
            Fault::StopNats => {
                self.nats.stop().await;
                self.has_resumed().await;
                self.nats.restart().await.unwrap();
            }
            Fault::HangModel => self.world.model.script(vec![Line::never(); 4]),
            Fault::HangEndpoint => self.world.host.script(vec![Line::never(); 4]),
            Fault::SilentFailover => self.wire.fail_over(),
            Fault::FreezeNode => {
                self.nodes[node].0.signal(Signal::SIGSTOP);
                self.serves(&self.apis()[1 - node]).await;
                self.nodes[node].0.signal(Signal::SIGCONT);
            }
            Fault::WrongClock => {
                let (node, env) = &mut self.nodes[node];
                node.kill().await;
                *node = env.with_clock("+100d").serve(ROLES).await;
            }
        }
    }

    pub async fn has_resumed(&self) {
        for api in self.apis() {
            self.serves(&api).await;
        }
    }

    /// Waits until the node answers a turn, reads it back, and makes a change to the account.
    async fn serves(&self, api: &Api) {
        static PROBES: AtomicUsize = AtomicUsize::new(0);
        eventually("service to resume", async || {
            let conversation = format!("probe{}", PROBES.fetch_add(1, Ordering::Relaxed));
            let turn = api.say_as(&conversation, "u1", "el email de Ana").await;
            let run_id = turn.body["run_id"]
                .as_str()
                .filter(|_| turn.body["outcome"] == "answered")?;
            let read = api.get(&format!("/v1/runs/{run_id}")).await;
            let change = api.delete("/v1/subjects/nobody").await;
            ((read.status, change.status) == (200, 204)).then_some(())
        })
        .await;
    }
}
