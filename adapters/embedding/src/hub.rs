//! Downloads a model from Hugging Face, once.
//!
//! A file gets its name only when it is whole, so whatever is in the cache can be used offline.

use std::env;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result};
use directories::ProjectDirs;
use indicatif::{ProgressBar, ProgressStyle};
use reqwest::Client;
use tempfile::NamedTempFile;
use tokio::fs;
use tokio::io::AsyncWriteExt;
use tokio::task::spawn_blocking;

use crate::model::FILES;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(5);
const READ_TIMEOUT: Duration = Duration::from_secs(60);
const PROGRESS: &str = "Downloading {msg} {wide_bar} {bytes}/{total_bytes}, {eta} left";

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Repository {
    pub(crate) url: String,
    /// `None` for a user who has no home directory.
    pub(crate) cache: Option<PathBuf>,
}

impl Repository {
    pub(crate) fn named(name: &str) -> Self {
        let hub = env::var("HF_ENDPOINT").unwrap_or_else(|_| "https://huggingface.co".to_owned());
        let directories = ProjectDirs::from("", "", "forgium");
        Self {
            url: format!("{}/{name}", hub.trim_end_matches('/')),
            cache: directories.map(|it| it.cache_dir().join("models").join(name)),
        }
    }

    /// The folder that holds the model.
    pub(crate) async fn fetch(&self) -> Result<PathBuf> {
        let folder = self.cache.clone().context("there is no cache directory")?;
        for name in FILES {
            if !fs::try_exists(folder.join(name)).await? {
                let failed = || format!("cannot download {name} into {}", folder.display());
                self.download(name, &folder).await.with_context(failed)?;
            }
        }
        Ok(folder)
    }

    async fn download(&self, name: &'static str, folder: &Path) -> Result<()> {
        tracing::info!(file = name, folder = %folder.display(), "downloading the embedding model");
        let client = spawn_blocking(client).await??;
        let request = client.get(format!("{}/resolve/main/{name}", self.url));
        let mut response = request.send().await?.error_for_status()?;

        fs::create_dir_all(folder).await?;
        let (file, partial) = NamedTempFile::new_in(folder)?.into_parts();
        let mut file = fs::File::from_std(file);
        let progress = ProgressBar::new(response.content_length().unwrap_or(0))
            .with_style(ProgressStyle::with_template(PROGRESS)?)
            .with_message(name);
        while let Some(chunk) = response.chunk().await? {
            file.write_all(&chunk).await?;
            progress.inc(chunk.len() as u64);
        }
        // Only `flush` reports a failure of the last write.
        file.flush().await?;
        file.sync_all().await?;
        Ok(partial.persist(folder.join(name))?)
    }
}

/// Reads the system's certificates from disk.
fn client() -> reqwest::Result<Client> {
    Client::builder()
        .connect_timeout(CONNECT_TIMEOUT)
        .read_timeout(READ_TIMEOUT)
        .build()
}
