//! Runs a file of browser tests, which starts its own `forgium dev` and Chromium.

use tokio::process::Command;

use super::project_file;

pub async fn check_in_browser(file: &str) {
    let mut node = Command::new("node");
    node.args(["--test", &format!("{file}.test.js")])
        .current_dir(project_file("tests"))
        .env("FORGIUM_BINARY", env!("CARGO_BIN_EXE_forgium"));
    let run = node.output().await.expect("`make test` installs Node");
    let report = String::from_utf8_lossy(&[run.stdout, run.stderr].concat()).into_owned();
    assert!(run.status.success(), "{report}");
}
