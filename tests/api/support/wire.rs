//! A TCP relay in front of Postgres that can cut a connection at a chosen moment, or go silent.

use std::sync::{Arc, Mutex};

use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::watch;

use super::eventually;

/// What happens to the next connection that sends these bytes, once Postgres has answered them.
type Trigger = Arc<Mutex<Option<(&'static [u8], Fate)>>>;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Fate {
    Cut,
    Silence,
}

pub struct Wire {
    pub database_url: String,
    trigger: Trigger,
    failovers: watch::Sender<()>,
}

impl Wire {
    pub async fn to(database_url: &str) -> Self {
        let mut url = url::Url::parse(database_url).unwrap();
        let postgres_port = url.port().unwrap();
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        url.set_port(Some(listener.local_addr().unwrap().port()))
            .unwrap();
        let wire = Self {
            database_url: url.into(),
            trigger: Trigger::default(),
            failovers: watch::Sender::new(()),
        };
        let (trigger, failovers) = (Arc::clone(&wire.trigger), wire.failovers.clone());
        tokio::spawn(async move {
            while let Ok((client, _)) = listener.accept().await {
                let (trigger, failover) = (Arc::clone(&trigger), failovers.subscribe());
                tokio::spawn(relay(client, postgres_port, trigger, failover));
            }
        });
        wire
    }

    /// Cuts the next connection that sends `bytes`, once Postgres has answered them.
    pub async fn cut_after(&self, bytes: &'static [u8]) {
        self.strike(bytes, Fate::Cut).await;
    }

    /// The same, but the connection stays open and silent, as if its process had frozen.
    pub async fn silence_after(&self, bytes: &'static [u8]) {
        self.strike(bytes, Fate::Silence).await;
    }

    /// Every open connection goes silent, with no error to either end. New ones work.
    pub fn fail_over(&self) {
        self.failovers.send_replace(());
    }

    async fn strike(&self, bytes: &'static [u8], fate: Fate) {
        *self.trigger.lock().unwrap() = Some((bytes, fate));
        eventually("a connection to strike", async || {
            self.trigger.lock().unwrap().is_none().then_some(())
        })
        .await;
    }
}

async fn relay(
    mut client: TcpStream,
    postgres_port: u16,
    trigger: Trigger,
    mut failover: watch::Receiver<()>,
) -> std::io::Result<()> {
    let mut server = TcpStream::connect(("127.0.0.1", postgres_port)).await?;
    client.set_nodelay(true)?;
    server.set_nodelay(true)?;
    let fate = tokio::select! {
        fate = forward(&mut client, &mut server, trigger) => fate?,
        _ = failover.changed() => Fate::Silence,
    };
    if fate == Fate::Silence {
        // Postgres hears nothing either, so it must free this session's locks by itself.
        let _ = tokio::io::copy(&mut client, &mut tokio::io::sink()).await;
        let mut nowhere = tokio::io::sink();
        let rest = tokio::io::copy(&mut server, &mut nowhere);
        let _ = tokio::time::timeout(super::PATIENCE / 3, rest).await;
    }
    Ok(())
}

async fn forward(
    client: &mut TcpStream,
    server: &mut TcpStream,
    trigger: Trigger,
) -> std::io::Result<Fate> {
    let (mut request, mut answer) = (vec![0; 64 << 10], vec![0; 64 << 10]);
    let mut fate = None;
    loop {
        tokio::select! {
            read = client.read(&mut request) => {
                let sent @ [_, ..] = &request[..read?] else { return Ok(Fate::Cut) };
                let holds = |bytes: &[u8]| sent.windows(bytes.len()).any(|window| window == bytes);
                let struck = trigger.lock().unwrap().take_if(|(bytes, _)| holds(bytes));
                fate = fate.or(struck.map(|(_, fate)| fate));
                server.write_all(sent).await?;
            }
            read = server.read(&mut answer) => match (&answer[..read?], fate) {
                (answered @ [_, ..], None) => client.write_all(answered).await?,
                (_, fate) => return Ok(fate.unwrap_or(Fate::Cut)),
            },
        }
    }
}
