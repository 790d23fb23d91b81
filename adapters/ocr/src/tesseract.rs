//! Runs the `tesseract` program, over pipes.

use std::io;
use std::process::Stdio;

use rustix::process::Pid;
use tokio::io::AsyncWriteExt;
use tokio::process::{Child, Command};

use crate::background;

const LANGUAGES: [&str; 2] = ["spa", "eng"];

#[derive(Clone, Copy)]
pub struct Options {
    pub languages: &'static str,
    pub layout: Layout,
}

/// Tesseract's page segmentation modes.
#[derive(Clone, Copy)]
pub enum Layout {
    /// Lines of varying size.
    Column = 4,
    /// Lines of one size, none of them taken for a picture.
    Block = 6,
}

/// The table of words in a PGM file.
///
/// Only pixels that we rendered may come here, never a user's file: Tesseract takes any input that
/// is not an image for a list of paths and URLs to open.
pub async fn read(pgm: Vec<u8>, options: Options) -> io::Result<String> {
    let mut child = start(options)?;
    let mut input = child.stdin.take().expect("standard input is piped");
    let feed = async move { input.write_all(&pgm).await };
    let (fed, output) = tokio::join!(feed, child.wait_with_output());
    let output = output?;
    if !output.status.success() {
        return Err(io::Error::other(output.status.to_string()));
    }
    fed?;
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}

/// Tesseract carries on without a language that it lacks, and then reads worse.
pub async fn missing_languages() -> io::Result<Vec<&'static str>> {
    let mut command = Command::new("tesseract");
    let output = command.arg("--list-langs").kill_on_drop(true).output();
    let listed = output.await?.stdout;
    let listed = String::from_utf8_lossy(&listed);
    let is_missing = |language: &&str| listed.lines().all(|line| line != *language);
    Ok(LANGUAGES.into_iter().filter(is_missing).collect())
}

fn start(options: Options) -> io::Result<Child> {
    let child = Command::new("tesseract")
        .args(["stdin", "stdout", "--dpi", "300", "-l", options.languages])
        .args(["--psm", &(options.layout as u8).to_string()])
        .args(["-c", "tessedit_do_invert=0", "-c", "tessedit_create_tsv=1"])
        .env("OMP_THREAD_LIMIT", "1")
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .kill_on_drop(true)
        .spawn()?;
    if let Some(process) = child.id().and_then(|id| Pid::from_raw(id.cast_signed())) {
        background::give_way(Some(process));
    }
    Ok(child)
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use tokio::io::AsyncReadExt;

    use super::*;

    #[tokio::test]
    async fn tesseract_ends_when_it_is_dropped() {
        let options = Options {
            languages: "eng",
            layout: Layout::Block,
        };
        let mut child = start(options).unwrap();
        // While its input is open it waits for an image, so only a kill can close its output.
        let (_input, mut output) = (child.stdin.take(), child.stdout.take().unwrap());
        drop(child);
        let mut written = Vec::new();
        let closed =
            tokio::time::timeout(Duration::from_secs(60), output.read_to_end(&mut written));
        assert!(closed.await.is_ok(), "Tesseract is still running");
    }
}
