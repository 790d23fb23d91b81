//! Which models a node asks, and where they are.

use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use clap::Args;
use forgium_models::{ExtraBody, Model, ModelSettings};
use forgium_runtime::BUILTIN;

use super::{duration, given, http_url, secret};

#[derive(Args)]
#[command(
    next_help_heading = "Models (keys: FORGIUM_MODEL_API_KEY, FORGIUM_FALLBACK_MODEL_API_KEY, FORGIUM_REVIEW_MODEL_API_KEY)"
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
    #[arg(
        long,
        env = "FORGIUM_MODEL_TIMEOUT",
        default_value = "30s",
        value_parser = duration,
        value_name = "DURATION"
    )]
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

    /// A model that reads each finished answer against its result, and can refuse it.
    #[arg(long, env = "FORGIUM_REVIEW_MODEL", value_name = "NAME")]
    review_model: Option<String>,

    /// Its base URL, if it is at another provider.
    #[arg(long, env = "FORGIUM_REVIEW_MODEL_URL", value_name = "URL")]
    review_model_url: Option<String>,

    /// Its extra request fields.
    #[arg(long, env = "FORGIUM_REVIEW_MODEL_EXTRA_BODY", value_name = "JSON")]
    review_model_extra_body: Option<ExtraBody>,

    /// A model at FORGIUM_MODEL_URL that reads images. Without it, Tesseract does.
    #[arg(long, env = "FORGIUM_VISION_MODEL", value_name = "NAME")]
    vision_model: Option<String>,

    /// The model that ranks capabilities by meaning: a Hugging Face name, a folder, or "none". It
    /// is loaded only for the built-in engine, or an account with more than 16 capabilities.
    #[arg(
        long,
        env = "FORGIUM_EMBEDDING_MODEL",
        default_value = forgium_embedding::DEFAULT_MODEL,
        value_name = "MODEL"
    )]
    pub embedding_model: forgium_embedding::Source,
}

impl Models {
    pub fn clients(&self) -> Result<forgium_runtime::Models> {
        let client = |settings: Option<ModelSettings>| settings.map(Model::new).transpose();
        Ok(forgium_runtime::Models {
            primary: client(self.first()?)?,
            fallback: client(self.fallback()?)?,
            vision: client(self.vision()?)?,
            review: client(self.review()?)?,
        })
    }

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
        let (name, url) = (&self.fallback_model, &self.fallback_model_url);
        self.beside_first(
            "FORGIUM_FALLBACK_MODEL",
            name,
            url,
            &self.fallback_model_extra_body,
        )
    }

    fn review(&self) -> Result<Option<ModelSettings>> {
        let (name, url) = (&self.review_model, &self.review_model_url);
        self.beside_first(
            "FORGIUM_REVIEW_MODEL",
            name,
            url,
            &self.review_model_extra_body,
        )
    }

    /// A model that assists the first one, at the same provider unless it has a URL of its own.
    fn beside_first(
        &self,
        variable: &str,
        name: &Option<String>,
        url: &Option<String>,
        extra_body: &Option<ExtraBody>,
    ) -> Result<Option<ModelSettings>> {
        let Some(name) = given(name.as_ref()) else {
            return Ok(None);
        };
        ensure!(
            self.first()?.is_some(),
            "{variable} needs a first model other than {BUILTIN}"
        );
        let mut model = self.at_first_provider(name)?;
        if let Some(url) = given(url.as_ref()) {
            let url = http_url(&format!("{variable}_URL"), url)?;
            // One provider's key is never sent to another.
            model.api_key = model.api_key.filter(|_| url.origin() == model.url.origin());
            model.url = url;
        }
        model.api_key = secret(&format!("{variable}_API_KEY")).or(model.api_key);
        model.extra_body = extra_body.clone().unwrap_or_default();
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
