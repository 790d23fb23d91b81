//! A private `nats-server` with JetStream, on loopback.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use crate::data_dir::DataDir;
use crate::programs;
use crate::server::{Server, free_port};

pub struct Nats {
    server: Option<Server>,
    program: PathBuf,
    dir: DataDir,
    port: u16,
}

impl Nats {
    /// Starts a server that keeps its streams in `dir`. `None` if `nats-server` isn't installed.
    pub async fn start(dir: &Path) -> Result<Option<Self>> {
        let folders = programs::folders();
        let mut candidates = folders.iter().map(|folder| folder.join("nats-server"));
        let Some(program) = candidates.find(|program| program.is_file()) else {
            return Ok(None);
        };
        let mut nats = Self {
            server: None,
            program,
            dir: DataDir::claim(dir)?,
            port: free_port()?,
        };
        nats.restart().await?;
        Ok(Some(nats))
    }

    pub fn url(&self) -> String {
        format!("nats://127.0.0.1:{}", self.port)
    }

    pub async fn stop(&mut self) {
        if let Some(server) = self.server.take() {
            server.end("INT").await;
        }
    }

    /// Starts again on the same port, stopping first if need be.
    pub async fn restart(&mut self) -> Result<()> {
        self.stop().await;
        let mut command = Server::command(&self.program);
        command.args(["--addr", "127.0.0.1", "--port", &self.port.to_string()]);
        command.args(["--jetstream", "--store_dir"]);
        command.arg(self.dir.join("store"));
        let server = Server::spawn(command, &self.dir.join("nats.log")).await?;
        let ready = server.ready("Server is ready").await;
        self.server = Some(ready.context("nats-server did not start")?);
        Ok(())
    }
}
