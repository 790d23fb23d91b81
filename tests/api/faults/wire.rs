//! A TCP relay in front of Postgres that can cut a connection at a chosen moment.

use std::sync::{Arc, Mutex};

use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::{TcpListener, TcpStream};

use crate::support::eventually;

type Trigger = Arc<Mutex<Option<&'static [u8]>>>;

pub struct Wire {
    pub database_url: String,
    trigger: Trigger,
}

impl Wire {
    pub async fn to(database_url: &str) -> Self {
        let mut url = url::Url::parse(database_url).unwrap();
        let postgres_port = url.port().unwrap();
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        url.set_port(Some(listener.local_addr().unwrap().port()))
            .unwrap();
        let trigger = Trigger::default();
        let shared = Arc::clone(&trigger);
        tokio::spawn(async move {
            while let Ok((client, _)) = listener.accept().await {
                tokio::spawn(relay(client, postgres_port, Arc::clone(&shared)));
            }
        });
        Self {
            database_url: url.into(),
            trigger,
        }
    }

    /// Cuts the next connection that sends `bytes`, once Postgres has answered them.
    pub async fn cut_after(&self, bytes: &'static [u8]) {
        *self.trigger.lock().unwrap() = Some(bytes);
        eventually("a connection to cut", async || {
            self.trigger.lock().unwrap().is_none().then_some(())
        })
        .await;
    }
}

async fn relay(mut client: TcpStream, postgres_port: u16, trigger: Trigger) -> std::io::Result<()> {
    let mut server = TcpStream::connect(("127.0.0.1", postgres_port)).await?;
    client.set_nodelay(true)?;
    server.set_nodelay(true)?;
    let (mut request, mut answer) = (vec![0; 64 << 10], vec![0; 64 << 10]);
    let mut is_doomed = false;
    loop {
        tokio::select! {
            read = client.read(&mut request) => {
                let sent @ [_, ..] = &request[..read?] else { return Ok(()) };
                let holds = |bytes: &mut &[u8]| sent.windows(bytes.len()).any(|window| window == *bytes);
                is_doomed |= trigger.lock().unwrap().take_if(holds).is_some();
                server.write_all(sent).await?;
            }
            read = server.read(&mut answer) => match &answer[..read?] {
                answered @ [_, ..] if !is_doomed => client.write_all(answered).await?,
                _ => return Ok(()),
            },
        }
    }
}
