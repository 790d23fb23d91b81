//! A child process that ends when this one does, however this one ends.
//!
//! The child hangs from a pipe that the kernel closes even on `kill -9` (see `tether.sh`). Nothing
//! here is tied to one Tokio runtime, so tests can share a server.

use std::ffi::OsStr;
use std::fs::{self, File};
use std::io::Write;
use std::net::{Ipv4Addr, TcpListener};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};

use crate::data_dir::open_private;

/// Long enough for crash recovery on a busy machine.
const PATIENCE: Duration = Duration::from_secs(120);
const POLL_INTERVAL: Duration = Duration::from_millis(10);
/// Below the range that the kernel hands to outgoing connections, which could otherwise take a
/// server's port while it restarts.
const PORTS: std::ops::Range<u16> = 20_000..32_000;
const PORT_ATTEMPTS: usize = 100;

pub struct Server {
    child: Child,
    log: PathBuf,
}

impl Server {
    /// A command to add arguments to, and then pass to [`Self::spawn`].
    pub fn command(program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new("/bin/sh");
        command.args(["-c", include_str!("tether.sh"), "forgium-tether"]);
        command.arg(program).env_clear().current_dir("/");
        // In a group of its own, Ctrl-C doesn't stop it under the services that are still draining.
        command.process_group(0).stdin(Stdio::piped());
        command
    }

    pub async fn spawn(mut command: Command, log: &Path) -> Result<Self> {
        let output = claim_log(log).await?;
        command.stdout(output.try_clone()?).stderr(output);
        Ok(Self {
            child: command.spawn()?,
            log: log.to_owned(),
        })
    }

    /// Waits for the log to hold `marker`. If the server exits first, the error is its log.
    pub async fn ready(mut self, marker: &str) -> Result<Self> {
        let ready = poll(|| {
            let exited = self.child.try_wait()?.is_some();
            let log = self.output()?;
            ensure!(!exited, "{}", log.trim_end());
            Ok(log.contains(marker).then_some(()))
        });
        ready.await?;
        Ok(self)
    }

    /// Waits for a program that ends by itself. If it fails, the error is its log.
    pub async fn finish(mut self) -> Result<()> {
        let status = self.exit().await?;
        ensure!(status.success(), "{}", self.output()?.trim_end());
        Ok(())
    }

    /// Sends the signal of this name, and waits for the exit.
    pub async fn end(mut self, signal: &str) {
        if let Some(mut tether) = self.child.stdin.take() {
            // The write fails only if the server has gone already.
            let _ = writeln!(tether, "{signal}");
        }
        // On failure, dropping `self` goes on waiting.
        let _ = self.exit().await;
    }

    async fn exit(&mut self) -> Result<ExitStatus> {
        poll(|| Ok(self.child.try_wait()?)).await
    }

    fn output(&self) -> Result<String> {
        Ok(String::from_utf8_lossy(&fs::read(&self.log)?).into_owned())
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        // `wait` closes the tether first.
        let _ = self.child.wait();
    }
}

/// Every process of a server inherits its log, and the lock with it. So getting the lock means
/// that the previous server, orphaned perhaps a moment ago, has finished shutting down.
async fn claim_log(path: &Path) -> Result<File> {
    let log = open_private(path)?;
    let released = poll(|| Ok(log.try_lock().ok())).await;
    released.with_context(|| format!("an earlier server still holds {}", path.display()))?;
    log.set_len(0)?;
    Ok(log)
}

async fn poll<T>(mut check: impl FnMut() -> Result<Option<T>>) -> Result<T> {
    let deadline = Instant::now() + PATIENCE;
    while Instant::now() < deadline {
        if let Some(found) = check()? {
            return Ok(found);
        }
        tokio::time::sleep(POLL_INTERVAL).await;
    }
    bail!("gave up after {} s", PATIENCE.as_secs())
}

/// A loopback port that is free now, and likely to stay so.
pub fn free_port() -> Result<u16> {
    std::iter::repeat_with(|| rand::random_range(PORTS))
        .take(PORT_ATTEMPTS)
        .find(|&port| TcpListener::bind((Ipv4Addr::LOCALHOST, port)).is_ok())
        .context("found no free port on 127.0.0.1")
}
