//! Settings. Each is an environment variable and, unless it is a secret, a flag.

use std::net::SocketAddr;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail, ensure};
use clap::Args;
use forgium_domain::capability::Destinations;
use forgium_log::{Database, Retention};
use forgium_projections::Group;
use forgium_runtime::{BUILTIN, ExtraBody, ModelSettings};
use forgium_store::{MasterKey, Store};
use secrecy::{ExposeSecret, SecretString};
use url::Url;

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
#[command(next_help_heading = "Storage")]
pub struct StorageSettings {
    /// Postgres 15 or later, as postgres://user:password@host/database.
    #[arg(
        long,
        env = "FORGIUM_DATABASE_URL",
        hide_env_values = true,
        value_name = "URL",
        global = true
    )]
    pub database_url: Option<String>,

    /// How long runs, gaps and interactions are kept.
    #[arg(long, env = "FORGIUM_AUDIT_RETENTION", default_value = "90d", value_parser = duration, value_name = "DURATION", global = true)]
    audit_retention: Duration,

    /// How long message text is kept, at most as long as its run.
    #[arg(long, env = "FORGIUM_MESSAGE_RETENTION", default_value = "30d", value_parser = duration, value_name = "DURATION", global = true)]
    message_retention: Duration,
}

impl StorageSettings {
    pub fn database(&self) -> Result<Database> {
        let url = self.database_url.as_deref().filter(|url| !url.is_empty());
        let url = url.context("set FORGIUM_DATABASE_URL, or try Forgium with `forgium dev`")?;
        Database::new(url).context("FORGIUM_DATABASE_URL is not a Postgres URL")
    }

    pub fn retention(&self) -> Retention {
        Retention {
            events: self.audit_retention,
            messages: self.message_retention.min(self.audit_retention),
        }
    }

    /// For operator commands, with `FORGIUM_MASTER_KEY`.
    pub async fn store(&self) -> Result<Store> {
        self.open(self.database()?, &master_key("FORGIUM_MASTER_KEY")?)
            .await
    }

    /// Brings the database's schema up to date on the way.
    pub async fn open(&self, db: Database, master_key: &MasterKey) -> Result<Store> {
        let store = Store::open(db, master_key, self.retention()).await?;
        for group in Group::ALL {
            forgium_followers::install_views(store.database(), group).await?;
        }
        Ok(store)
    }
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
    #[arg(long, env = "FORGIUM_LISTEN", default_value = "127.0.0.1:8080", value_parser = address, value_name = "ADDR")]
    pub listen: SocketAddr,

    /// The URL that hosts know this service by: the "iss" of Forgium-Context [default: http://ADDR].
    #[arg(long, env = "FORGIUM_PUBLIC_URL", value_name = "URL")]
    pub public_url: Option<String>,

    #[command(flatten)]
    pub allow_list: AllowList,

    /// Comma-separated NATS servers for the relay. Without it, nothing is relayed.
    #[arg(
        long,
        env = "FORGIUM_NATS_URL",
        hide_env_values = true,
        value_name = "URL"
    )]
    pub nats_url: Option<String>,

    #[command(flatten)]
    pub storage: StorageSettings,

    #[command(flatten)]
    pub models: Models,
}

#[derive(Args)]
#[command(
    next_help_heading = "Models (keys: FORGIUM_MODEL_API_KEY, FORGIUM_FALLBACK_MODEL_API_KEY)"
)]
pub struct Models {
    /// The model's name, or "builtin" for the built-in engine.
    #[arg(long, env = "FORGIUM_MODEL", value_name = "NAME")]
    pub model: Option<String>,

    /// An OpenAI-compatible base URL, such as https://api.openai.com/v1.
    #[arg(long, env = "FORGIUM_MODEL_URL", value_name = "URL")]
    model_url: Option<String>,

    /// A JSON object of fields to add to each request, such as {"temperature": 0}.
    #[arg(long, env = "FORGIUM_MODEL_EXTRA_BODY", value_name = "JSON")]
    model_extra_body: Option<ExtraBody>,

    /// The deadline of one model call, with its retries.
    #[arg(long, env = "FORGIUM_MODEL_TIMEOUT", default_value = "30s", value_parser = duration, value_name = "DURATION")]
    model_timeout: Duration,

    /// A second routing model, asked when the first fails or calls no tool.
    #[arg(long, env = "FORGIUM_FALLBACK_MODEL", value_name = "NAME")]
    fallback_model: Option<String>,

    /// Its base URL, if it is at another provider.
    #[arg(long, env = "FORGIUM_FALLBACK_MODEL_URL", value_name = "URL")]
    fallback_model_url: Option<String>,

    /// Its extra request fields.
    #[arg(long, env = "FORGIUM_FALLBACK_MODEL_EXTRA_BODY", value_name = "JSON")]
    fallback_model_extra_body: Option<ExtraBody>,

    /// A model at FORGIUM_MODEL_URL that reads images. Without it, Tesseract does.
    #[arg(long, env = "FORGIUM_VISION_MODEL", value_name = "NAME")]
    vision_model: Option<String>,

    /// The model that ranks capabilities by meaning: a Hugging Face name, a folder, or "none". It
    /// is loaded only for the built-in engine, or an account with more than 16 capabilities.
    #[arg(long, env = "FORGIUM_EMBEDDING_MODEL", default_value = forgium_embedding::DEFAULT_MODEL, value_name = "MODEL")]
    pub embedding_model: forgium_embedding::Source,
}

impl Models {
    /// `None` is the built-in engine.
    pub fn first(&self) -> Result<Option<ModelSettings>> {
        let name = match given(self.model.as_ref()) {
            Some(BUILTIN) => return Ok(None),
            Some(name) => name,
            None => bail!(
                "choose a model: set FORGIUM_MODEL and FORGIUM_MODEL_URL, or FORGIUM_MODEL={BUILTIN}"
            ),
        };
        let mut model = self.at_first_provider(name)?;
        model.extra_body = self.model_extra_body.clone().unwrap_or_default();
        Ok(Some(model))
    }

    pub fn fallback(&self) -> Result<Option<ModelSettings>> {
        let Some(name) = given(self.fallback_model.as_ref()) else {
            return Ok(None);
        };
        ensure!(
            self.first()?.is_some(),
            "FORGIUM_FALLBACK_MODEL needs a first model other than {BUILTIN}"
        );
        let mut model = self.at_first_provider(name)?;
        if let Some(url) = given(self.fallback_model_url.as_ref()) {
            let url = http_url("FORGIUM_FALLBACK_MODEL_URL", url)?;
            // One provider's key is never sent to another.
            model.api_key = model.api_key.filter(|_| url.origin() == model.url.origin());
            model.url = url;
        }
        model.api_key = secret("FORGIUM_FALLBACK_MODEL_API_KEY").or(model.api_key);
        model.extra_body = self.fallback_model_extra_body.clone().unwrap_or_default();
        Ok(Some(model))
    }

    pub fn vision(&self) -> Result<Option<ModelSettings>> {
        given(self.vision_model.as_ref())
            .map(|name| self.at_first_provider(name))
            .transpose()
    }

    fn at_first_provider(&self, name: &str) -> Result<ModelSettings> {
        let url = given(self.model_url.as_ref())
            .context("set FORGIUM_MODEL_URL to the provider's base URL")?;
        Ok(ModelSettings {
            url: http_url("FORGIUM_MODEL_URL", url)?,
            name: name.to_owned(),
            api_key: secret("FORGIUM_MODEL_API_KEY"),
            timeout: self.model_timeout,
            extra_body: ExtraBody::default(),
        })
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

pub fn duration(text: &str) -> Result<Duration> {
    let duration = humantime::parse_duration(text)?;
    ensure!(!duration.is_zero(), "must be longer than zero");
    Ok(duration)
}

fn address(text: &str) -> Result<SocketAddr> {
    let mut addresses =
        std::net::ToSocketAddrs::to_socket_addrs(text).context("expected HOST:PORT")?;
    addresses.next().context("the host has no address")
}
