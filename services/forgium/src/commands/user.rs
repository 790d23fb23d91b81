//! The user as whom `forgium chat` and `forgium test` act.

use anyhow::{Context, Result};
use secrecy::ExposeSecret;
use serde_json::{Value, json};

use crate::settings::secret;

#[derive(clap::Args)]
pub struct User {
    /// The user's ID. Their own token, if a capability sends it, is taken from FORGIUM_USER_TOKEN.
    #[arg(long, visible_alias = "user-id", value_name = "ID")]
    user: Option<String>,

    /// One of that user's attributes. It may be repeated.
    #[arg(long, value_name = "NAME=VALUE", value_parser = pair)]
    attribute: Vec<(String, String)>,
}

impl User {
    /// The members that say who is asking, in a message or a contract test.
    pub fn identity(&self, default_id: Option<&str>) -> Value {
        let token = secret("FORGIUM_USER_TOKEN");
        json!({
            "user_id": self.user.as_deref().or(default_id),
            "attributes": Value::from_iter(self.attribute.iter().cloned()),
            "user_token": token.as_ref().map(ExposeSecret::expose_secret),
        })
    }
}

pub fn pair(text: &str) -> Result<(String, String)> {
    let (name, value) = text.split_once('=').context("write NAME=VALUE")?;
    Ok((name.to_owned(), value.to_owned()))
}
