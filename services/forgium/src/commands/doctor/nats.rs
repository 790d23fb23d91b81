//! NATS, as far as the relay needs it.

use std::time::Duration;

use forgium_followers::BrokerFault;

use super::Check;
use crate::node::Role;
use crate::settings::NodeSettings;

const NAME: &str = "NATS";
/// Longer than the client's own waits, whose errors say more.
const DEADLINE: Duration = Duration::from_secs(20);
const ABOUT_CONNECTING: &str = "check the address and login in FORGIUM_NATS_URL or FORGIUM_NATS_CREDS, and that NATS is running";
const ABOUT_JETSTREAM: &str = "start nats-server with --jetstream, and let this user publish to $JS.API.> and read its replies";

pub async fn check(settings: &NodeSettings, roles: &[Role]) -> Option<Check> {
    if !roles.contains(&Role::Relay) {
        return None;
    }
    let broker = match settings.broker() {
        Ok(Some(broker)) => broker,
        Ok(None) if roles == [Role::Relay] => {
            return Some(Check::failed(NAME, "the relay needs FORGIUM_NATS_URL"));
        }
        Ok(None) => {
            let reason = "FORGIUM_NATS_URL is not set, so events are not relayed";
            return Some(Check::skipped(NAME, reason));
        }
        Err(error) => return Some(Check::misconfigured(NAME, &error)),
    };
    let answer = tokio::time::timeout(DEADLINE, broker.has_stream()).await;
    Some(match answer {
        Ok(Ok(true)) => Check::ok(NAME, "JetStream has the stream"),
        Ok(Ok(false)) => Check::ok(NAME, "JetStream is on; the relay will create the stream"),
        Ok(Err(BrokerFault::Connection(error))) => {
            Check::failed(NAME, error).advise(ABOUT_CONNECTING)
        }
        Ok(Err(BrokerFault::JetStream(error))) => {
            Check::failed(NAME, error).advise(ABOUT_JETSTREAM)
        }
        Err(_) => Check::failed(NAME, "it gave no answer").advise(ABOUT_CONNECTING),
    })
}
