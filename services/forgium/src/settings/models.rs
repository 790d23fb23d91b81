//! Which models a node asks, and where they are.

use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail, ensure};
use clap::Args;
use forgium_models::{Api, ExtraBody, Headers, Model, ModelSettings};
use forgium_runtime::BUILTIN;
use secrecy::{ExposeSecret, SecretString};
use url::Url;

use super::model_flags::{Fallback, First, ModelFlags, Review, Vision};
use super::{duration, http_url, secret};

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(30);

#[derive(Args)]
pub struct Models {
    #[command(flatten)]
    first: First,

    #[command(flatten)]
    fallback: Fallback,

    #[command(flatten)]
    review: Review,

    #[command(flatten)]
    vision: Vision,

    /// The model that ranks capabilities by meaning: a Hugging Face name, a folder, or "none". It
    /// is loaded for the built-in engine, an account with more than 16 capabilities, or a gap's topic.
    #[arg(
        long,
        env = "FORGIUM_EMBEDDING_MODEL",
        default_value = forgium_embedding::DEFAULT_MODEL,
        value_name = "MODEL",
        help_heading = "Ranking"
    )]
    pub embedding_model: forgium_embedding::Source,
}

impl Models {
    pub fn name(&self) -> Option<&str> {
        self.first.flags().name
    }

    pub fn has_vision(&self) -> bool {
        self.vision.flags().name.is_some()
    }

    pub fn default_to_builtin(&mut self) {
        if self.name().is_none() {
            self.first.name = Some(BUILTIN.into());
        }
    }

    pub fn clients(&self) -> Result<forgium_runtime::Models> {
        let primary = match self.name() {
            Some(BUILTIN) => None,
            Some(_) => self.client(self.first.flags())?,
            None => bail!(
                "choose a model: set FORGIUM_MODEL and FORGIUM_MODEL_URL, or FORGIUM_MODEL={BUILTIN}"
            ),
        };
        Ok(forgium_runtime::Models {
            primary,
            fallback: self.assistant(self.fallback.flags())?,
            review: self.assistant(self.review.flags())?,
            vision: self.vision()?,
        })
    }

    fn assistant(&self, own: ModelFlags) -> Result<Option<Model>> {
        ensure!(
            own.name.is_none() || self.name() != Some(BUILTIN),
            "{} needs a first model other than {BUILTIN}",
            own.variable
        );
        self.client(own)
    }

    /// It is often the first model itself, so at the same URL and API it takes that one's extra body.
    fn vision(&self) -> Result<Option<Model>> {
        let (mut own, first) = (self.vision.flags(), self.first.flags());
        let is_same = |own: Option<&str>, first| own.is_none() || own == first;
        if is_same(own.url, first.url) && is_same(own.api, first.api) {
            own.extra_body = own.extra_body.or(first.extra_body);
        }
        self.client(own)
    }

    fn client(&self, own: ModelFlags) -> Result<Option<Model>> {
        let Some(name) = own.name else {
            return Ok(None);
        };
        let (variable, first) = (own.variable, self.first.flags());
        let first_url = url(first)?;
        let url = url(own)?.or(first_url.clone());
        let url = url.with_context(|| format!("set {variable}_URL to the provider's base URL"))?;
        // One provider's key and headers are never sent to another.
        let is_same_provider = first_url.is_some_and(|it| it.origin() == url.origin());
        let defaults = if is_same_provider { first } else { own };

        let api = api(own)?.or(api(defaults)?).unwrap_or_default();
        let extra_body = ExtraBody::new(api, own.extra_body);
        let timeout = timeout(own)?.or(timeout(first)?);
        let settings = ModelSettings {
            variable,
            name: name.to_owned(),
            url,
            api,
            headers: headers(own, defaults)?,
            timeout: timeout.unwrap_or(DEFAULT_TIMEOUT),
            extra_body: extra_body.map_err(|rule| anyhow!("{variable}_EXTRA_BODY {rule}"))?,
        };
        Ok(Some(Model::new(settings)?))
    }
}

fn url(flags: ModelFlags) -> Result<Option<Url>> {
    let variable = format!("{}_URL", flags.variable);
    flags.url.map(|url| http_url(&variable, url)).transpose()
}

fn api(flags: ModelFlags) -> Result<Option<Api>> {
    let api = flags.api.map(str::parse).transpose();
    api.map_err(|_| {
        anyhow!(
            "{}_API must be chat, responses or anthropic",
            flags.variable
        )
    })
}

fn timeout(flags: ModelFlags) -> Result<Option<Duration>> {
    let timeout = flags.timeout.map(duration).transpose();
    timeout.with_context(|| format!("{}_TIMEOUT must be a duration such as 30s", flags.variable))
}

/// What is inherited is set first, so that an inherited `Authorization` cannot replace a model's own key.
fn headers(own: ModelFlags, defaults: ModelFlags) -> Result<Headers> {
    let find = |flags: ModelFlags, suffix: &str| -> Option<(String, SecretString)> {
        let variable = format!("{}{suffix}", flags.variable);
        secret(&variable).map(|value| (variable, value))
    };
    let inherited = |suffix| find(defaults, suffix).filter(|_| find(own, suffix).is_none());
    let mut headers = Headers::default();
    for (key, json) in [
        (inherited("_API_KEY"), inherited("_HEADERS")),
        (find(own, "_API_KEY"), find(own, "_HEADERS")),
    ] {
        if let Some((variable, key)) = key {
            let set = headers.set_api_key(key.expose_secret());
            set.map_err(|rule| anyhow!("{variable} {rule}"))?;
        }
        if let Some((variable, json)) = json {
            let set = headers.set_from_json(json.expose_secret());
            set.map_err(|rule| anyhow!("{variable} {rule}"))?;
        }
    }
    Ok(headers)
}
