//! What every test starts from: a [`World`].

mod api;
mod browser;
mod database;
mod manual;
mod process;
mod stage;
mod wire;
mod world;

use std::path::PathBuf;
use std::time::{Duration, Instant};

use serde_json::{Value, json};

pub use api::{Api, MESSAGES, Reply};
pub use browser::check_in_browser;
pub use database::Database;
pub use manual::{blocks, follow_page};
pub use process::{BINARY, Environment, Node};
pub use stage::{Line, Seen, Stage};
pub use wire::Wire;
pub use world::{CREDENTIAL, TOKEN, World};

/// Only a failing test waits this long.
pub const PATIENCE: Duration = Duration::from_secs(60);

/// Polls until `check` gives a value.
pub async fn eventually<T>(what: &str, mut check: impl AsyncFnMut() -> Option<T>) -> T {
    let started = Instant::now();
    loop {
        if let Some(found) = check().await {
            return found;
        }
        assert!(started.elapsed() < PATIENCE, "gave up waiting for {what}");
        tokio::time::sleep(Duration::from_millis(20)).await;
    }
}

/// A path from the root of the repository.
pub fn project_file(path: &str) -> PathBuf {
    PathBuf::from(env!("CARGO_MANIFEST_DIR"))
        .join("../..")
        .join(path)
}

/// The Python that `make test` installs packages into.
pub fn python() -> PathBuf {
    let path = project_file("target/venv/bin/python");
    assert!(
        path.exists(),
        "run `make test`, which installs the Python packages"
    );
    path
}

/// Runs a client program to its successful end, and gives what it printed.
pub async fn output_of(program: &mut tokio::process::Command) -> String {
    let running = program.env("no_proxy", "*").kill_on_drop(true).output();
    let output = running.await.unwrap();
    let [out, errors] = [&output.stdout, &output.stderr].map(|it| String::from_utf8_lossy(it));
    assert!(output.status.success(), "{out}{errors}");
    out.into_owned()
}

/// A closed object schema.
pub fn object(properties: Value, required: &[&str]) -> Value {
    json!({
        "type": "object",
        "additionalProperties": false,
        "required": required,
        "properties": properties,
    })
}

pub fn text(max_length: u32) -> Value {
    json!({"type": "string", "maxLength": max_length})
}

/// `base` with the top-level fields of `changes` replaced.
pub fn with(mut base: Value, changes: Value) -> Value {
    let Value::Object(changes) = changes else {
        panic!("changes are an object");
    };
    base.as_object_mut().unwrap().extend(changes);
    base
}

/// One field of each item of a list.
pub fn pluck(list: &Value, field: &str) -> Value {
    let items = list
        .as_array()
        .unwrap_or_else(|| panic!("not a list: {list}"));
    items.iter().map(|item| item[field].clone()).collect()
}
