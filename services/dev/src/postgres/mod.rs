//! A private Postgres: durable, on loopback only, and behind a password.

mod binaries;
mod cluster;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use self::cluster::Cluster;
use crate::data_dir::{DataDir, random_secret};
use crate::server::{Server, free_port};

const SETTINGS: [&str; 5] = [
    "listen_addresses=127.0.0.1",
    "unix_socket_directories=",
    "max_connections=500",
    "lc_messages=C",
    // An error's detail can quote a row, and so a user's message.
    "log_error_verbosity=terse",
];

pub struct Postgres {
    server: Option<Server>,
    bin_dir: PathBuf,
    cluster: Cluster,
    dir: DataDir,
    password: String,
    port: u16,
}

impl Postgres {
    /// Starts the database kept in `dir`, creating it the first time.
    pub async fn start(dir: &Path) -> Result<Self> {
        let dir = DataDir::claim(dir)?;
        let password = dir.keep("password", random_secret)?;
        let cluster = Cluster::open(dir.join("cluster"))?;
        let major = cluster.major_version()?;
        let bin_dir = binaries::find_or_download(major).await?;
        if major.is_none() {
            let log = dir.join("initdb.log");
            let created = cluster.initialise(&bin_dir, &password, &log).await;
            created.context("could not create the database")?;
        }
        let mut postgres = Self {
            server: None,
            bin_dir,
            cluster,
            dir,
            password,
            port: free_port()?,
        };
        postgres.restart().await?;
        Ok(postgres)
    }

    /// Connects as a superuser, to the database `postgres`.
    pub fn url(&self) -> String {
        let Self { password, port, .. } = self;
        format!("postgres://postgres:{password}@127.0.0.1:{port}/postgres")
    }

    /// Where the matching `psql` and `pg_dump` are.
    pub fn bin_dir(&self) -> &Path {
        &self.bin_dir
    }

    pub async fn stop(&mut self) {
        self.end("INT").await;
    }

    /// Stops with no checkpoint, so that the next start goes through crash recovery.
    pub async fn crash(&mut self) {
        self.end("QUIT").await;
    }

    /// Starts again on the same port, stopping first if need be.
    pub async fn restart(&mut self) -> Result<()> {
        self.stop().await;
        let mut command = self.cluster.postgres(&self.bin_dir)?;
        command.args(["-p", &self.port.to_string()]);
        command.args(SETTINGS.iter().flat_map(|setting| ["-c", setting]));
        let server = Server::spawn(command, &self.dir.join("postgres.log")).await?;
        let ready = server.ready("ready to accept connections").await;
        self.server = Some(ready.context("Postgres did not start")?);
        Ok(())
    }

    async fn end(&mut self, signal: &str) {
        if let Some(server) = self.server.take() {
            server.end(signal).await;
        }
    }
}
