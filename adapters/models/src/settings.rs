//! Where a model is, and how it is spoken to.

use std::collections::BTreeMap;
use std::time::Duration;

use reqwest::header::{
    AUTHORIZATION, CONTENT_LENGTH, CONTENT_TYPE, HeaderMap, HeaderName, HeaderValue,
    TRANSFER_ENCODING,
};
use url::Url;

use crate::{Api, ExtraBody};

const ABOUT_THE_BODY: [HeaderName; 3] = [CONTENT_LENGTH, CONTENT_TYPE, TRANSFER_ENCODING];

#[derive(Clone)]
pub struct ModelSettings {
    /// The variable that names it, such as `FORGIUM_FALLBACK_MODEL`. Its other variables begin so.
    pub variable: &'static str,
    pub name: String,
    /// A base such as `https://api.openai.com/v1`.
    pub url: Url,
    pub api: Api,
    pub headers: Headers,
    /// For one call, with its retries.
    pub timeout: Duration,
    pub extra_body: ExtraBody,
}

/// Headers for every request. Each may be a credential, so no error quotes one.
#[derive(Clone, Default)]
pub struct Headers(pub(crate) HeaderMap);

impl Headers {
    pub fn set_api_key(&mut self, key: &str) -> Result<(), &'static str> {
        self.set(AUTHORIZATION, &format!("Bearer {key}"))
    }

    /// Each member of the object replaces any header of its name.
    pub fn set_from_json(&mut self, json: &str) -> Result<(), &'static str> {
        let members: BTreeMap<String, String> = serde_json::from_str(json)
            .map_err(|_| r#"must be a JSON object of strings, such as {"api-key": "…"}"#)?;
        for (name, value) in members {
            let name = HeaderName::try_from(name).map_err(|_| "has an invalid header name")?;
            if ABOUT_THE_BODY.contains(&name) {
                return Err("cannot set Content-Type, Content-Length or Transfer-Encoding");
            }
            self.set(name, &value)?;
        }
        Ok(())
    }

    fn set(&mut self, name: HeaderName, value: &str) -> Result<(), &'static str> {
        let mut value = HeaderValue::try_from(value)
            .map_err(|_| "holds a line break or another character that a header cannot")?;
        value.set_sensitive(true);
        self.0.insert(name, value);
        Ok(())
    }
}
