//! Where NATS is, and how to log in to it.

use std::path::PathBuf;

use async_nats::{ConnectOptions, ServerAddr, jetstream};
use forgium_log::Result;
use percent_encoding::percent_decode_str;

use super::failed;

pub struct Broker {
    /// The first one's `user:password@` or `token@` is used for all of them.
    pub servers: Vec<ServerAddr>,
    /// A `.creds` file. It is read for each connection, so it can be replaced while the relay runs.
    pub credentials_file: Option<PathBuf>,
}

impl Broker {
    pub(super) async fn connect(&self) -> Result<jetstream::Context> {
        let options = self.login().await?.name("forgium");
        let client = options.connect(&self.servers).await.map_err(failed)?;
        Ok(jetstream::new(client))
    }

    async fn login(&self) -> Result<ConnectOptions> {
        if let Some(file) = &self.credentials_file {
            let options = ConnectOptions::with_credentials_file(file).await;
            // Only the kind of error is shown, since the parser's message could quote the key.
            let unusable = |kind| failed(format!("cannot use {}: {kind}", file.display()));
            return options.map_err(|error| unusable(error.kind()));
        }
        let decode = |text: &str| percent_decode_str(text).decode_utf8_lossy().into_owned();
        let first = self.servers.first();
        let user = first.and_then(ServerAddr::username).map(decode);
        let password = first.and_then(ServerAddr::password).map(decode);
        Ok(match (user, password) {
            (Some(user), Some(password)) => ConnectOptions::with_user_and_password(user, password),
            (Some(token), None) => ConnectOptions::with_token(token),
            (None, _) => ConnectOptions::new(),
        })
    }
}
