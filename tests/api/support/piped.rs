//! Commands that read standard input.

use std::io::{Seek, Write};

use super::process::{Environment, Run};

impl Environment {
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
}

impl Run {
    /// Asserts the exit code.
    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, Some(code), "{self:?}");
        self
    }

    pub fn report(&self) -> serde_json::Value {
        serde_json::from_str(&self.stdout).unwrap()
    }
}
