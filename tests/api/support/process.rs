//! The `forgium` binary, as a service and as a command.

use std::collections::BTreeMap;
use std::io::{Seek, Write};
use std::process::{ExitStatus, Stdio};
use std::sync::{Arc, Mutex};

use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;
use serde_json::Value;
use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::process::{Child, Command};

use super::eventually;

/// No node may ever hold more, whichever limit or overload a test tries on it.
const MEMORY_CAP_MIB: u64 = 512;

pub const BINARY: &str = env!("CARGO_BIN_EXE_forgium");

/// How the binary is started. Of the test's own variables, it inherits only `PATH`.
#[derive(Clone, Default)]
pub struct Environment {
    variables: BTreeMap<String, String>,
    other_binary: Option<String>,
    memory_cap_mib: Option<u32>,
}

impl Environment {
    #[must_use]
    pub fn with(&self, variables: &[(&str, &str)]) -> Self {
        let mut changed = self.clone();
        changed.variables.extend(
            variables
                .iter()
                .map(|(name, value)| ((*name).to_owned(), (*value).to_owned())),
        );
        changed
    }

    #[must_use]
    pub fn with_binary(&self, path: &str) -> Self {
        Self {
            other_binary: Some(path.to_owned()),
            ..self.clone()
        }
    }

    /// The kernel refuses it any more, and the process then aborts.
    #[must_use]
    pub fn with_memory_cap(&self, mib: u32) -> Self {
        Self {
            memory_cap_mib: Some(mib),
            ..self.clone()
        }
    }

    /// On a machine whose clock is off by `offset`, such as `+1d`.
    #[must_use]
    pub fn with_clock(&self, offset: &str) -> Self {
        // `faketime` would stay as the parent and pass no signal on, so only its variables are taken.
        let mut faketime = std::process::Command::new("faketime");
        let output = faketime.args(["-m", "-f", offset, "env"]).output();
        let variables = output.expect("`make test` installs faketime").stdout;
        let variables = String::from_utf8_lossy(&variables);
        let is_needed = |(name, _): &(&str, &str)| {
            ["FAKETIME", "LD_PRELOAD"].contains(name) || name.starts_with("DYLD_")
        };
        let pairs = variables.lines().filter_map(|line| line.split_once('='));
        self.with(&pairs.filter(is_needed).collect::<Vec<_>>())
            .with(&[("FAKETIME_DONT_FAKE_MONOTONIC", "1")])
    }

    pub fn command(&self, arguments: &[&str]) -> Command {
        let binary = self.other_binary.as_deref().unwrap_or(BINARY);
        let mut command = Command::new(binary);
        if let Some(mib) = self.memory_cap_mib {
            let capped = format!("ulimit -d {} && exec \"$0\" \"$@\"", mib << 10);
            command = Command::new("sh");
            command.args(["-c", &capped, binary]);
        }
        command
            .args(arguments)
            .env_clear()
            .env("PATH", std::env::var_os("PATH").unwrap())
            .envs(&self.variables);
        command.stdin(Stdio::null()).kill_on_drop(true);
        command
    }

    pub async fn run(&self, arguments: &[&str]) -> Run {
        self.pipe("", arguments).await
    }

    /// With `input` as standard input.
    pub async fn pipe(&self, input: impl AsRef<[u8]>, arguments: &[&str]) -> Run {
        let mut file = tempfile::tempfile().unwrap();
        file.write_all(input.as_ref()).unwrap();
        file.rewind().unwrap();
        let output = self.command(arguments).stdin(file).output().await.unwrap();
        Run {
            code: output.status.code(),
            stdout: String::from_utf8(output.stdout).unwrap(),
            stderr: String::from_utf8(output.stderr).unwrap(),
        }
    }

    /// Runs a command with `--json`, and expects it to succeed.
    pub async fn json(&self, arguments: &[&str]) -> Value {
        self.run(&[arguments, &["--json"]].concat())
            .await
            .exits(0)
            .report()
    }

    /// Starts `serve` with these comma-separated roles, and waits until it listens.
    pub async fn serve(&self, roles: &str) -> Node {
        let mut child = self
            .command(&["serve", "--roles", roles])
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        let mut lines = BufReader::new(child.stderr.take().unwrap()).lines();
        let log = Arc::new(Mutex::new(String::new()));
        let written = Arc::clone(&log);
        tokio::spawn(async move {
            while let Ok(Some(line)) = lines.next_line().await {
                written.lock().unwrap().extend([line.as_str(), "\n"]);
            }
        });
        let mut node = Node {
            url: String::new(),
            child,
            log,
        };
        let listening = node.logged("listening").await;
        listening["url"].as_str().unwrap().clone_into(&mut node.url);
        node
    }
}

#[derive(Debug)]
pub struct Run {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Run {
    /// Asserts the exit code.
    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, Some(code), "{self:?}");
        self
    }

    pub fn report(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap()
    }
}

/// Dropping it checks that the process kept under the memory cap, and kills it.
pub struct Node {
    pub url: String,
    child: Child,
    log: Arc<Mutex<String>>,
}

impl Node {
    pub fn log(&self) -> String {
        self.log.lock().unwrap().clone()
    }

    /// Waits for a log line that holds `words`.
    pub async fn logged(&self, words: &str) -> Value {
        eventually(words, async || {
            let log = self.log();
            assert!(!log.starts_with("error:"), "{log}");
            serde_json::from_str(log.lines().find(|line| line.contains(words))?).ok()
        })
        .await
    }

    pub fn signal(&self, signal: Signal) {
        kill(
            Pid::from_raw(self.child.id().unwrap().cast_signed()),
            signal,
        )
        .unwrap();
    }

    /// The most that has been resident. `None` once it has exited, and where there is no `/proc`.
    fn peak_mib(&self) -> Option<u64> {
        let status = std::fs::read_to_string(format!("/proc/{}/status", self.child.id()?)).ok()?;
        let peak = status
            .lines()
            .find_map(|line| line.strip_prefix("VmHWM:"))?;
        Some(peak.trim_end_matches("kB").trim().parse::<u64>().unwrap() >> 10)
    }

    pub async fn exit(&mut self) -> ExitStatus {
        self.child.wait().await.unwrap()
    }

    pub async fn kill(&mut self) {
        self.child.kill().await.unwrap();
    }
}

impl Drop for Node {
    fn drop(&mut self) {
        if std::thread::panicking() {
            let log = self.log();
            let notable = log
                .lines()
                .filter(|line| !line.contains("\"DEBUG\"") && !line.contains("\"TRACE\""));
            eprintln!(
                "--- log of {}\n{}",
                self.url,
                notable.take(30).collect::<Vec<_>>().join("\n")
            );
        } else if let Some(peak) = self.peak_mib() {
            assert!(peak <= MEMORY_CAP_MIB, "the node held {peak} MiB");
        }
    }
}
