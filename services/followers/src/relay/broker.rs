//! Where NATS is, and how to log in to it.

use async_nats::{ConnectOptions, ServerAddr, jetstream};
use forgium_log::Result;
use percent_encoding::percent_decode_str;

use super::failed;

pub struct Broker {
    /// The first one's `user:password@` or `token@` is used for all of them.
    pub servers: Vec<ServerAddr>,
}

impl Broker {
    pub(super) async fn connect(&self) -> Result<jetstream::Context> {
        let options = self.login().name("forgium");
        let client = options.connect(&self.servers).await.map_err(failed)?;
        Ok(jetstream::new(client))
    }

    fn login(&self) -> ConnectOptions {
        let decode = |text: &str| percent_decode_str(text).decode_utf8_lossy().into_owned();
        let first = self.servers.first();
        let user = first.and_then(ServerAddr::username).map(decode);
        let password = first.and_then(ServerAddr::password).map(decode);
        match (user, password) {
            (Some(user), Some(password)) => ConnectOptions::with_user_and_password(user, password),
            (Some(token), None) => ConnectOptions::with_token(token),
            (None, _) => ConnectOptions::new(),
        }
    }
}
