//! Publishes the demo's manifest through the public API. A second run changes nothing, and whatever
//! the user has edited, deleted or created under the same name is left as it is.

use anyhow::{Context, Result};
use reqwest::Method;
use reqwest::header::IF_MATCH;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::forgium::send;
use super::{Demo, MANIFEST, MANIFEST_ORIGIN};
use crate::DataDir;

const CREDENTIAL_REF: &str = "cred_demo_host";

#[derive(Default, Deserialize, Serialize)]
struct Manifest {
    domain: String,
    capabilities: Vec<Value>,
}

#[derive(Deserialize)]
struct Listing {
    capabilities: Vec<View>,
}

#[derive(Deserialize)]
struct View {
    id: String,
    revision: u64,
    capability: Value,
}

impl Demo {
    /// `dir` keeps what was last published to this account, to tell our changes from the user's.
    pub async fn publish(&self, dir: &DataDir, account_id: &str) -> Result<()> {
        let mark = self.forgium.account_mark().await?;
        self.account_mark.get_or_init(|| mark);
        let record = format!("demo-manifest.{account_id}.json");
        let wanted = MANIFEST.replace(MANIFEST_ORIGIN, &self.origin);
        let earlier = match dir.read(&record)? {
            Some(earlier) if earlier == wanted => return Ok(()),
            Some(earlier) => serde_json::from_str(&earlier)?,
            None => {
                self.store_token().await?;
                Manifest::default()
            }
        };
        let updated = self.update(&earlier, serde_json::from_str(&wanted)?).await;
        updated.context("could not publish the demo's capabilities")?;
        dir.write(&record, &wanted)
    }

    async fn store_token(&self) -> Result<Value> {
        let path = ["v1", "capability-credentials", CREDENTIAL_REF];
        let credential = json!({"auth_type": "bearer", "secret": self.token});
        send(self.forgium.request(Method::PUT, &path).json(&credential)).await
    }

    async fn update(&self, earlier: &Manifest, mut wanted: Manifest) -> Result<()> {
        let request = self.forgium.request(Method::GET, &["v1", "capabilities"]);
        let views = send::<Listing>(request).await?.capabilities;

        for definition in std::mem::take(&mut wanted.capabilities) {
            let is_namesake = |other: &Value| other["name"] == definition["name"];
            let current = views.iter().find(|view| is_namesake(&view.capability));
            let ours = earlier.capabilities.iter().find(|ours| is_namesake(ours));
            match (current, ours) {
                (None, None) => wanted.capabilities.push(definition),
                (Some(view), Some(ours)) if view.capability == *ours && definition != *ours => {
                    self.revise(view, definition).await?;
                }
                _ => {}
            }
        }
        if !wanted.capabilities.is_empty() {
            let path = ["v1", "capabilities", "import"];
            send::<Value>(self.forgium.request(Method::POST, &path).json(&wanted)).await?;
        }
        Ok(())
    }

    async fn revise(&self, view: &View, definition: Value) -> Result<Value> {
        let path = ["v1", "capabilities", &view.id];
        let request = self.forgium.request(Method::PATCH, &path);
        let body = json!({"capability": definition});
        send(request.header(IF_MATCH, view.revision).json(&body)).await
    }
}
