//! A file that a command is given, which may be standard input.

use std::convert::Infallible;
use std::fmt;
use std::fs::File;
use std::io::{self, Read};
use std::path::PathBuf;
use std::str::FromStr;

use anyhow::{Context, Result, ensure};

#[derive(Clone)]
pub enum SourceFile {
    StandardInput,
    Path(PathBuf),
}

impl SourceFile {
    /// Stops reading as soon as the file is known to be too large.
    pub fn read(&self, max_bytes: usize) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        self.open()
            .and_then(|file| file.take(max_bytes as u64 + 1).read_to_end(&mut bytes))
            .with_context(|| format!("cannot read {self}"))?;
        let limit = max_bytes >> 20;
        ensure!(
            bytes.len() <= max_bytes,
            "{self} is larger than {limit} MiB; split it"
        );
        Ok(bytes)
    }

    fn open(&self) -> io::Result<Box<dyn Read>> {
        Ok(match self {
            Self::StandardInput => Box::new(io::stdin()),
            Self::Path(path) => Box::new(File::open(path)?),
        })
    }
}

impl FromStr for SourceFile {
    type Err = Infallible;

    fn from_str(name: &str) -> Result<Self, Infallible> {
        Ok(match name {
            "-" => Self::StandardInput,
            path => Self::Path(path.into()),
        })
    }
}

impl fmt::Display for SourceFile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::StandardInput => f.write_str("<stdin>"),
            Self::Path(path) => path.display().fmt(f),
        }
    }
}
