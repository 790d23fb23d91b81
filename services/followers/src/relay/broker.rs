//! Where NATS is, and how to log in to it.

use std::path::PathBuf;

use async_nats::{ConnectOptions, ServerAddr, jetstream};
use forgium_log::{Error, Result};
use percent_encoding::percent_decode_str;

use super::{failed, stream};

pub struct Broker {
    /// The first one's `user:password@` or `token@` is used for all of them.
    pub servers: Vec<ServerAddr>,
    /// A `.creds` file. It is read for each connection, so it can be replaced while the relay runs.
    pub credentials_file: Option<PathBuf>,
}

pub enum BrokerFault {
    Connection(Error),
    JetStream(Error),
}

impl Broker {
    /// Logs in, and says whether the stream exists. It changes nothing.
    pub async fn has_stream(&self) -> Result<bool, BrokerFault> {
        let jetstream = self.connect().await.map_err(BrokerFault::Connection)?;
        let config = stream::config(&jetstream).await;
        Ok(config.map_err(BrokerFault::JetStream)?.is_some())
    }

    pub(super) async fn connect(&self) -> Result<jetstream::Context> {
        let options = self.login().await?.name("forgium");
        let client = options.connect(&self.servers).await.map_err(failed)?;
        Ok(jetstream::new(client))
    }

    async fn login(&self) -> Result<ConnectOptions> {
        if let Some(file) = &self.credentials_file {
            let unusable = |why: &str| failed(format!("cannot use {}: {why}", file.display()));
            let text = tokio::fs::read_to_string(file).await;
            let text = text.map_err(|error| unusable(&error.to_string()))?;
            // The parser's message could quote the key.
            let options = ConnectOptions::with_credentials(&text);
            return options.map_err(|_| unusable("it is not a .creds file"));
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
