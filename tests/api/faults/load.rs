//! Clients that keep writing through every fault, and remember what was acknowledged.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use reqwest::{Method, RequestBuilder};
use serde_json::{Value, json};
use tokio::task::JoinSet;
use tokio_util::sync::CancellationToken;

use super::cluster::Cluster;
use crate::support::{Api, eventually};

/// A run's id, or a capability's id and revision.
pub type Acknowledged = Vec<String>;

pub fn write_in(event: &Value) -> Option<String> {
    let data = &event["data"];
    match event["type"].as_str()? {
        "forgium.run.completed" => Some(data["run_id"].to_string()),
        "forgium.capability.revised" => {
            Some(format!("{} {}", data["capability_id"], data["revision"]))
        }
        _ => None,
    }
}

pub struct Load {
    clients: JoinSet<()>,
    shared: Shared,
}

#[derive(Clone, Default)]
struct Shared {
    acknowledged: Arc<Mutex<Acknowledged>>,
    stop: CancellationToken,
}

impl Load {
    pub async fn start(cluster: &Cluster) -> Self {
        let (apis, shared, mut clients) = (cluster.apis(), Shared::default(), JoinSet::new());
        let contested = cluster.world.creation(json!({"name": "contested"}));
        let view = apis[0]
            .post("/v1/capabilities", &contested)
            .await
            .expect(201);
        for (number, api) in apis.iter().cycle().take(6).enumerate() {
            clients.spawn(converse(api.clone(), number, shared.clone()));
        }
        for api in apis {
            clients.spawn(revise(api, view.clone(), shared.clone()));
        }
        Self { clients, shared }
    }

    pub async fn has_done_more(&self, writes: usize) {
        let done = || self.shared.acknowledged.lock().unwrap().len();
        let target = done() + writes;
        eventually("more writes", async || (done() >= target).then_some(())).await;
    }

    pub async fn stop(self) -> Acknowledged {
        self.shared.stop.cancel();
        self.clients.join_all().await;
        std::mem::take(&mut self.shared.acknowledged.lock().unwrap())
    }
}

async fn converse(api: Api, client: usize, shared: Shared) {
    for turn in (0..).take_while(|_| !shared.stop.is_cancelled()) {
        let text = if turn % 4 == 0 {
            "otra cosa"
        } else {
            "el email de Ana"
        };
        let reply = attempt(api.message(&format!("c{client}-{}", turn / 5), "u1", text)).await;
        shared
            .acknowledged
            .lock()
            .unwrap()
            .extend(reply.get("run_id").map(Value::to_string));
    }
}

/// Both nodes revise one capability, so they also race each other.
async fn revise(api: Api, view: Value, shared: Shared) {
    let path = format!("/v1/capabilities/{}", view["id"].as_str().unwrap());
    let mut revision = view["revision"].clone();
    while !shared.stop.is_cancelled() {
        let request = api
            .request(Method::PATCH, &path)
            .header("if-match", revision.to_string());
        let reply = attempt(request.json(&json!({"capability": view["capability"]}))).await;
        if let Some(written) = reply.get("revision") {
            shared
                .acknowledged
                .lock()
                .unwrap()
                .push(format!("{} {written}", view["id"]));
        }
        revision = reply
            .get("revision")
            .or(reply.get("current_revision"))
            .unwrap_or(&revision)
            .clone();
    }
}

/// Null if the node is down.
async fn attempt(request: RequestBuilder) -> Value {
    // A pace, so that the checks are about faults and not about who gets the processor.
    tokio::time::sleep(Duration::from_millis(25)).await;
    let Ok(response) = request.send().await else {
        return Value::Null;
    };
    assert!(
        matches!(response.status().as_u16(), 200 | 412 | 503),
        "{response:?}"
    );
    response.json().await.unwrap_or_default()
}
