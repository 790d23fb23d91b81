//! Publishes every event to JetStream, in order and at least once.
//!
//! The checkpoint moves only once the broker has acknowledged a whole page. After a crash the page
//! is sent again, and the broker drops what it already has by `Nats-Msg-Id`.

use std::fmt::Display;
use std::time::Duration;

use async_nats::connection::State;
use async_nats::header::{NATS_EXPECTED_LAST_MESSAGE_ID, NATS_MESSAGE_ID};
use async_nats::jetstream::{self, stream};
use async_nats::{ConnectOptions, HeaderMap, ServerAddr};
use forgium_core::event::Envelope;
use forgium_log::{Claim, Database, Error, Follower, Result, Retention, Wakeups};

use crate::Health;
use crate::supervise::{Handler, follow};

const STREAM: &str = "FORGIUM";
const SUBJECTS: &str = "forgium.>";
const DUPLICATE_WINDOW: Duration = Duration::from_secs(2 * 60);
/// Shorter than the time for which Postgres lets the claim's transaction sit idle.
const PAGE_TIMEOUT: Duration = Duration::from_secs(10);

pub struct RelaySettings {
    pub servers: Vec<ServerAddr>,
    pub retention: Retention,
}

/// Runs until it is dropped.
pub async fn run_relay(db: Database, settings: RelaySettings, wakeups: Wakeups, health: Health) {
    let relay = Relay {
        settings,
        broker: None,
    };
    follow(&db, Follower::RELAY, wakeups, &health, relay).await;
}

struct Relay {
    settings: RelaySettings,
    broker: Option<jetstream::Context>,
}

impl Handler for Relay {
    /// Connects anew each time, because the old connection may still buffer part of a failed page.
    async fn prepare(&mut self) -> Result<()> {
        self.broker = None;
        let servers = &self.settings.servers;
        let options = match servers
            .first()
            .map(|server| (server.username(), server.password()))
        {
            Some((Some(user), Some(password))) => {
                ConnectOptions::with_user_and_password(user.into(), password.into())
            }
            Some((Some(token), None)) => ConnectOptions::with_token(token.into()),
            _ => ConnectOptions::new(),
        };
        let broker = jetstream::new(
            options
                .name("forgium")
                .connect(servers)
                .await
                .map_err(failed)?,
        );
        ensure_stream(&broker, self.settings.retention.events).await?;
        self.broker = Some(broker);
        Ok(())
    }

    fn check(&self) -> Result<()> {
        self.connected().map(|_| ())
    }

    async fn handle(&mut self, claim: &mut Claim) -> Result<()> {
        let oldest = self.settings.retention.oldest_event();
        let live = claim
            .events
            .iter()
            .filter(|event| event.is_permanent() || event.envelope.at >= oldest);
        let envelopes = live.map(|event| &event.envelope).collect();
        tokio::time::timeout(PAGE_TIMEOUT, publish(self.connected()?, envelopes))
            .await
            .map_err(failed)?
    }
}

impl Relay {
    fn connected(&self) -> Result<&jetstream::Context> {
        let is_up =
            |broker: &&jetstream::Context| broker.client().connection_state() == State::Connected;
        self.broker
            .as_ref()
            .filter(is_up)
            .ok_or_else(|| failed("the connection was lost"))
    }
}

/// Sends the page without waiting, then collects the acknowledgements.
async fn publish(broker: &jetstream::Context, envelopes: Vec<&Envelope>) -> Result<()> {
    let mut acknowledgements = Vec::with_capacity(envelopes.len());
    let mut previous = None;
    for envelope in envelopes {
        let id = envelope.id.to_string();
        let mut headers = HeaderMap::new();
        headers.insert("Content-Type", "application/cloudevents+json");
        headers.insert(NATS_MESSAGE_ID, id.as_str());
        // If one message is lost, the broker refuses those behind it rather than store them early.
        if let Some(previous) = previous.replace(id) {
            headers.insert(NATS_EXPECTED_LAST_MESSAGE_ID, previous);
        }
        let kind = envelope.type_name.trim_start_matches("forgium.");
        let subject = format!("forgium.{}.{kind}", envelope.account_id);
        let sent = broker.publish_with_headers(subject, headers, envelope.cloud_event().into());
        acknowledgements.push(sent.await.map_err(failed)?);
    }
    for acknowledgement in acknowledgements {
        acknowledgement.await.map_err(failed)?;
    }
    Ok(())
}

/// Sets the age limit, and leaves the rest of an existing stream, such as its replicas, to the operator.
async fn ensure_stream(broker: &jetstream::Context, max_age: Duration) -> Result<()> {
    let wanted = stream::Config {
        name: STREAM.into(),
        subjects: vec![SUBJECTS.into()],
        max_age,
        duplicate_window: DUPLICATE_WINDOW.min(max_age),
        ..stream::Config::default()
    };
    let existing = broker
        .get_or_create_stream(wanted.clone())
        .await
        .map_err(failed)?;
    let config = &existing.cached_info().config;
    if config.max_age != max_age {
        let updated = stream::Config {
            max_age,
            duplicate_window: config
                .duplicate_window
                .max(wanted.duplicate_window)
                .min(max_age),
            ..config.clone()
        };
        broker.update_stream(updated).await.map_err(failed)?;
    }
    Ok(())
}

fn failed(cause: impl Display) -> Error {
    Error::Unavailable(format!("NATS failed: {cause}"))
}
