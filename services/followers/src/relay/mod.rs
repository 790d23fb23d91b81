//! Publishes every event to JetStream, in order and at least once.
//!
//! The checkpoint moves only once the broker has acknowledged a whole page. After a crash the page
//! is sent again, and the broker drops what it already has by `Nats-Msg-Id`.

mod broker;
mod stream;

use std::fmt::Display;
use std::time::Duration;

use async_nats::HeaderMap;
use async_nats::connection::State;
use async_nats::header::{NATS_EXPECTED_LAST_MESSAGE_ID, NATS_MESSAGE_ID};
use async_nats::jetstream::Context;
use async_nats::jetstream::context::PublishErrorKind;
use forgium_core::event::Envelope;
use forgium_log::{Claim, Database, Error, Follower, Result, Wakeups};
use tokio::time::timeout;

pub use broker::{Broker, BrokerFault};

use crate::Health;
use crate::supervise::{Handler, follow};

/// Shorter than the time for which Postgres lets the claim's transaction sit idle.
const PAGE_TIMEOUT: Duration = Duration::from_secs(10);

/// Runs until it is dropped.
pub async fn run_relay(db: Database, broker: Broker, wakeups: Wakeups, health: Health) {
    let relay = Relay {
        db: &db,
        broker,
        jetstream: None,
        max_age: None,
    };
    follow(&db, Follower::RELAY, wakeups, &health, relay).await;
}

struct Relay<'a> {
    db: &'a Database,
    broker: Broker,
    jetstream: Option<Context>,
    /// The retention that the stream was last given.
    max_age: Option<Duration>,
}

impl Handler for Relay<'_> {
    /// Connects anew each time, because the old connection may still buffer part of a failed page.
    async fn prepare(&mut self) -> Result<()> {
        self.jetstream = None;
        self.jetstream = Some(self.broker.connect().await?);
        self.configure_stream().await
    }

    async fn maintain(&mut self) -> Result<()> {
        self.connected()?;
        if self.max_age != self.db.retention().events {
            self.configure_stream().await?;
        }
        Ok(())
    }

    async fn handle(&mut self, claim: &mut Claim) -> Result<()> {
        let oldest = self.db.cutoffs().events;
        let live = claim
            .events
            .iter()
            .filter(|event| event.is_permanent() || event.envelope.at >= oldest);
        let envelopes: Vec<_> = live.map(|event| &event.envelope).collect();
        let published = timeout(PAGE_TIMEOUT, publish(self.connected()?, &envelopes));
        published.await.map_err(failed)?
    }
}

impl Relay<'_> {
    fn connected(&self) -> Result<&Context> {
        let is_up = |it: &&Context| it.client().connection_state() == State::Connected;
        self.jetstream
            .as_ref()
            .filter(is_up)
            .ok_or_else(|| failed("the connection was lost"))
    }

    /// A shorter age deletes messages at once, so it is read anew and never taken from memory.
    async fn configure_stream(&mut self) -> Result<()> {
        let max_age = self.db.refresh().await?.retention.events;
        stream::ensure(self.connected()?, max_age).await?;
        self.max_age = max_age;
        Ok(())
    }
}

async fn publish(jetstream: &Context, mut envelopes: &[&Envelope]) -> Result<()> {
    while !envelopes.is_empty() {
        envelopes = &envelopes[publish_chain(jetstream, envelopes).await?..];
    }
    Ok(())
}

/// Sends the events without waiting, then says how many of them in a row the broker has.
///
/// Each names the one before it, so if one is lost, the broker refuses those behind it rather than
/// store them early. The chain also breaks after a restore: the broker drops the repeats, and its last
/// message is then one that the database has lost. The caller starts a new chain from there.
async fn publish_chain(jetstream: &Context, envelopes: &[&Envelope]) -> Result<usize> {
    let mut acknowledgements = Vec::with_capacity(envelopes.len());
    let mut previous = None;
    for envelope in envelopes {
        let id = envelope.id.to_string();
        let mut headers = HeaderMap::new();
        headers.insert("Content-Type", "application/cloudevents+json");
        headers.insert(NATS_MESSAGE_ID, id.as_str());
        if let Some(previous) = previous.replace(id) {
            headers.insert(NATS_EXPECTED_LAST_MESSAGE_ID, previous);
        }
        let kind = envelope.type_name.trim_start_matches("forgium.");
        let subject = format!("forgium.{}.{kind}", envelope.account_id);
        let sent = jetstream.publish_with_headers(subject, headers, envelope.cloud_event().into());
        acknowledgements.push(sent.await.map_err(failed)?);
    }
    for (stored, acknowledgement) in acknowledgements.into_iter().enumerate() {
        match acknowledgement.await {
            Ok(_) => {}
            Err(error) if error.kind() == PublishErrorKind::WrongLastMessageId => {
                return Ok(stored);
            }
            Err(error) => return Err(failed(error)),
        }
    }
    Ok(envelopes.len())
}

fn failed(cause: impl Display) -> Error {
    Error::Unavailable(format!("NATS failed: {cause}"))
}
