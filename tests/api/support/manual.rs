//! Runs the commands of a page of the manual, so that they cannot rot.

use std::path::Path;
use std::process::Stdio;

use tokio::process::Command;

use super::{Api, project_file, python};

/// The contents of the page's fenced blocks in `language`.
pub fn blocks(page: &str, language: &str) -> Vec<String> {
    let text = std::fs::read_to_string(project_file(page)).unwrap();
    let opening = format!("```{language}\n");
    let block = |rest: &str| rest.split("```").next().unwrap().to_owned();
    text.split(&opening).skip(1).map(block).collect()
}

/// Runs the page's `sh` blocks as one script in `folder`, and gives what they printed.
pub async fn follow_page(page: &str, api: &Api, folder: &Path) -> String {
    let script = format!(
        "trap 'kill $(jobs -p) 2>/dev/null || true' EXIT\n{}",
        blocks(page, "sh").concat()
    );
    let programs = [
        Path::new(env!("CARGO_BIN_EXE_forgium")).to_owned(),
        python(),
    ];
    let ours = programs
        .iter()
        .map(|program| program.parent().unwrap().to_owned());
    let inherited = std::env::var_os("PATH").unwrap();
    let path = std::env::join_paths(ours.chain(std::env::split_paths(&inherited))).unwrap();
    let scratch = tempfile::tempdir().unwrap();

    let mut bash = Command::new("bash");
    bash.args(["-euo", "pipefail", "-c", &script])
        .current_dir(folder)
        .stdin(Stdio::null())
        .env_clear();
    bash.env("PATH", path)
        .env("TMPDIR", scratch.path())
        .env("PORT", forgium_dev::free_port().unwrap().to_string());
    bash.env("FORGIUM_AGENT_BASE_URL", &api.url)
        .env("FORGIUM_AGENT_API_KEY", &api.key);
    let output = bash.output().await.unwrap();
    let printed = String::from_utf8(output.stdout).unwrap();
    assert!(
        output.status.success(),
        "{printed}\n{}",
        String::from_utf8_lossy(&output.stderr)
    );
    printed
}
