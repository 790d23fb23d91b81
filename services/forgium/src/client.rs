//! How client commands reach the API.

use std::fmt;

use anyhow::{Context, Result, bail};
use forgium_core::capability::is_loopback;
use forgium_core::document::Fault;
use forgium_core::manifest::Live;
use reqwest::{Method, RequestBuilder, Response};
use secrecy::{ExposeSecret, SecretString};
use serde::Deserialize;
use serde::de::DeserializeOwned;

use crate::settings::{http_url, secret};

#[derive(clap::Args)]
#[command(next_help_heading = "API (key: FORGIUM_AGENT_API_KEY)")]
pub struct ClientSettings {
    /// Where Forgium is.
    #[arg(
        long,
        env = "FORGIUM_AGENT_BASE_URL",
        default_value = "http://127.0.0.1:8080",
        value_name = "URL"
    )]
    agent_base_url: String,
}

pub struct Client {
    http: reqwest::Client,
    base_url: String,
    api_key: SecretString,
}

#[derive(Deserialize)]
pub struct Catalogue {
    pub capabilities: Vec<Live>,
}

/// A refusal by the service.
#[derive(Debug, Deserialize)]
pub struct Problem {
    pub code: String,
    pub detail: String,
    #[serde(default)]
    pub errors: Vec<Fault>,
    pub reason_code: Option<String>,
    #[serde(default)]
    pub schema_changes: Vec<serde_json::Value>,
}

impl std::error::Error for Problem {}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} ({})", self.detail, self.code)?;
        let mut others = self.errors.iter().skip(1);
        others.try_for_each(|fault| write!(f, "\n  {fault}"))
    }
}

impl ClientSettings {
    pub fn client(&self) -> Result<Client> {
        let url = http_url("FORGIUM_AGENT_BASE_URL", &self.agent_base_url)?;
        let http = reqwest::Client::builder();
        // A request to this machine skips the proxy, which would otherwise see its API key.
        let http = if is_loopback(&url) {
            http.no_proxy()
        } else {
            http
        };
        Ok(Client {
            http: http.build()?,
            base_url: self.agent_base_url.trim_end_matches('/').to_owned(),
            api_key: secret("FORGIUM_AGENT_API_KEY")
                .context("set FORGIUM_AGENT_API_KEY to an API key")?,
        })
    }
}

impl Client {
    pub fn request(&self, method: Method, path: &str) -> RequestBuilder {
        let url = format!("{}{path}", self.base_url);
        self.http
            .request(method, url)
            .bearer_auth(self.api_key.expose_secret())
    }

    /// A problem document becomes a [`Problem`].
    pub async fn send(&self, request: RequestBuilder) -> Result<Response> {
        let response = request
            .send()
            .await
            .with_context(|| format!("cannot reach Forgium at {}", self.base_url))?;
        let status = response.status();
        if status.is_success() {
            return Ok(response);
        }
        let Ok(problem) = response.json::<Problem>().await else {
            bail!("{} answered {status}; is it Forgium?", self.base_url);
        };
        Err(problem.into())
    }

    /// The account's capabilities as they are now.
    pub async fn published(&self) -> Result<Vec<Live>> {
        let list = self.request(Method::GET, "/v1/capabilities");
        Ok(self.json::<Catalogue>(list).await?.capabilities)
    }

    pub async fn json<T: DeserializeOwned>(&self, request: RequestBuilder) -> Result<T> {
        Ok(self.send(request).await?.json().await?)
    }
}
