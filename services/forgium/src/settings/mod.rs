//! Settings. Each is an environment variable and, unless it is a secret, a flag.

mod model_flags;
mod models;
mod storage;

use std::net::SocketAddr;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, ensure};
use clap::Args;
use forgium_core::capability::Destinations;
use forgium_followers::Broker;
use forgium_store::MasterKey;
use secrecy::{ExposeSecret, SecretString};
use url::Url;

use models::Models;
pub use storage::StorageSettings;

pub const MASTER_KEY: &str = "FORGIUM_MASTER_KEY";

/// Set to nothing counts as not set, which is how Compose and Kubernetes pass an absent value.
pub fn secret(variable: &str) -> Option<SecretString> {
    let value = std::env::var(variable).ok()?;
    Some(value.trim())
        .filter(|value| !value.is_empty())
        .map(Into::into)
}

pub fn master_key(variable: &str) -> Result<MasterKey> {
    let encoded = secret(variable)
        .with_context(|| format!("set {variable}; `openssl rand -base64 32` makes one"))?;
    encoded
        .expose_secret()
        .parse()
        .map_err(|rule| anyhow!("{variable} {rule}"))
}

#[derive(Args)]
pub struct AllowList {
    /// Comma-separated origins that need not be public HTTPS, such as http://api:8000. The word
    /// "loopback" allows every port of this machine.
    #[arg(
        long,
        env = "FORGIUM_ALLOW_ENDPOINTS",
        default_value = "",
        hide_default_value = true,
        value_name = "ORIGINS"
    )]
    pub allow_endpoints: Destinations,
}

/// What `serve` and `dev` have in common.
#[derive(Args)]
pub struct NodeSettings {
    /// The address to serve HTTP on.
    #[arg(
        long,
        env = "FORGIUM_LISTEN",
        default_value = "127.0.0.1:8080",
        value_parser = address,
        value_name = "ADDR"
    )]
    pub listen: SocketAddr,

    /// The URL that hosts know this service by: the "iss" of Forgium-Context [default: http://ADDR].
    #[arg(long, env = "FORGIUM_PUBLIC_URL", value_name = "URL")]
    pub public_url: Option<String>,

    #[command(flatten)]
    pub allow_list: AllowList,

    /// How long one turn may take, from its message to its reply.
    #[arg(long, env = "FORGIUM_TURN_TIMEOUT", default_value = "90s", value_parser = duration, value_name = "TIME")]
    pub turn_timeout: Duration,

    /// How long a node that is told to stop waits for the work under way. Keep it below the time after
    /// which your orchestrator kills the process.
    #[arg(long, env = "FORGIUM_DRAIN_TIMEOUT", default_value = "28s", value_parser = duration, value_name = "TIME")]
    pub drain_timeout: Duration,

    /// Comma-separated NATS servers for the relay. Without it, nothing is relayed.
    #[arg(
        long,
        env = "FORGIUM_NATS_URL",
        hide_env_values = true,
        value_name = "URL"
    )]
    pub nats_url: Option<String>,

    /// A NATS .creds file, which then replaces any login in the URL.
    #[arg(long, env = "FORGIUM_NATS_CREDS", value_name = "FILE")]
    nats_creds: Option<String>,

    #[command(flatten)]
    pub storage: StorageSettings,

    #[command(flatten)]
    pub models: Models,
}

impl NodeSettings {
    /// `None` if nothing is to be relayed.
    pub fn broker(&self) -> Result<Option<Broker>> {
        let Some(urls) = given(self.nats_url.as_ref()) else {
            return Ok(None);
        };
        let servers: Result<_, _> = urls.split(',').map(|url| url.trim().parse()).collect();
        Ok(Some(Broker {
            servers: servers.context("FORGIUM_NATS_URL is not a list of NATS URLs")?,
            credentials_file: given(self.nats_creds.as_ref()).map(Into::into),
        }))
    }
}

pub fn given(setting: Option<&String>) -> Option<&str> {
    setting
        .map(|value| value.trim())
        .filter(|value| !value.is_empty())
}

pub fn http_url(setting: &str, text: &str) -> Result<Url> {
    let url = Url::parse(text)
        .ok()
        .filter(|url| matches!(url.scheme(), "http" | "https"));
    url.with_context(|| format!("{setting} must be a URL that starts with http:// or https://"))
}

fn duration(text: &str) -> Result<Duration> {
    let duration = humantime::parse_duration(text)?;
    ensure!(!duration.is_zero(), "must be longer than zero");
    Ok(duration)
}

fn address(text: &str) -> Result<SocketAddr> {
    let mut addresses =
        std::net::ToSocketAddrs::to_socket_addrs(text).context("expected HOST:PORT")?;
    addresses.next().context("the host has no address")
}
