//! The demo's client for Forgium's public API.

use std::time::Duration;

use anyhow::{Result, bail};
use reqwest::{Client, Method, RequestBuilder};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use url::Url;

const TIMEOUT: Duration = Duration::from_secs(30);

#[derive(Clone)]
pub struct Forgium {
    client: Client,
    base_url: Url,
    pub(super) api_key: String,
}

impl Forgium {
    pub fn new(base_url: &str, api_key: &str) -> Result<Self> {
        Ok(Self {
            client: Client::builder().no_proxy().timeout(TIMEOUT).build()?,
            base_url: base_url.parse()?,
            api_key: api_key.to_owned(),
        })
    }

    pub(super) fn with_key(&self, api_key: &str) -> Self {
        Self {
            api_key: api_key.to_owned(),
            ..self.clone()
        }
    }

    /// What tells this key's account from any other: its pseudonym for one user. A `chat` key may
    /// not read its account's ID. It fails for a key that has ended, or that may not chat.
    pub(super) async fn account_mark(&self) -> Result<Value> {
        let user = json!({"user_id": "demo-host", "ttl_seconds": 60});
        let opening = self.request(Method::POST, &["v1", "sessions"]).json(&user);
        let opened: Value = send(opening).await?;
        let session = self.with_key(opened["token"].as_str().unwrap_or_default());
        let mut shown: Value = send(session.request(Method::GET, &["v1", "session"])).await?;
        Ok(shown["subject"].take())
    }

    /// Each segment is percent-encoded, so an ID that a user chose stays one segment.
    pub(super) fn request(&self, method: Method, path: &[&str]) -> RequestBuilder {
        let mut url = self.base_url.clone();
        if let Ok(mut segments) = url.path_segments_mut() {
            segments.pop_if_empty().extend(path);
        }
        self.client.request(method, url).bearer_auth(&self.api_key)
    }
}

pub async fn send<T: DeserializeOwned>(request: RequestBuilder) -> Result<T> {
    let response = request.send().await?;
    let status = response.status();
    if !status.is_success() {
        bail!("Forgium answered {status}: {}", response.text().await?);
    }
    Ok(response.json().await?)
}
