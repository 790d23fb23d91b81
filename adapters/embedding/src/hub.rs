//! Downloads a model from Hugging Face, once.
//!
//! Files enter the cache only when all of them have passed their checksums and open as a model. So
//! whatever is in the cache can be used offline, and a proxy's error page never gets there.

use std::env;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use directories::ProjectDirs;
use indicatif::{ProgressBar, ProgressStyle};
use reqwest::header::{ETAG, HeaderMap};
use reqwest::redirect::Policy;
use reqwest::{Client, Method, RequestBuilder};
use secrecy::{ExposeSecret, SecretString};
use sha2::{Digest, Sha256};
use tokio::fs;
use tokio::io::AsyncWriteExt;
use tokio::task::spawn_blocking;

use crate::DEFAULT_MODEL;
use crate::model::{FILES, Model, open_folder};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(5);
const READ_TIMEOUT: Duration = Duration::from_secs(20);
const PROGRESS: &str = "Downloading {msg} {wide_bar} {bytes}/{total_bytes}, {eta} left";

const DEFAULT_REVISION: &str = "e8f8c211226b894fcb81acc59f3b34ba3efd5f42";
/// The SHA-256 of each of [`FILES`] at that revision.
const DEFAULT_CHECKSUMS: [&str; 3] = [
    "6300193cb75e01cf80c96decef7187dfb33094d97cc1490b7ead6ff134476e4e",
    "2c3387be76557bd40970cec13153b3bbf80407865484b209e655e5e4729076b8",
    "eaa086f0ffee582aeb45b36e34cdd1fe2d6de2bef61f8a559a1bbc9bd955917b",
];

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Repository {
    pub(crate) url: String,
    pub(crate) revision: String,
    /// Without them, each file is checked against the checksum that the hub gives for it, if any.
    pub(crate) checksums: Option<[&'static str; 3]>,
    /// `None` for a user who has no home directory.
    pub(crate) cache: Option<PathBuf>,
}

impl Repository {
    pub(crate) fn named(name: &str, revision: Option<&str>) -> Self {
        let hub = env::var("HF_ENDPOINT").unwrap_or_else(|_| "https://huggingface.co".to_owned());
        let is_pinned = name == DEFAULT_MODEL && revision.is_none();
        let usual_revision = if is_pinned { DEFAULT_REVISION } else { "main" };
        let folder = revision.map_or(name.to_owned(), |revision| format!("{name}@{revision}"));
        let directories = ProjectDirs::from("", "", "forgium");
        Self {
            url: format!("{}/{name}", hub.trim_end_matches('/')),
            revision: revision.unwrap_or(usual_revision).to_owned(),
            checksums: is_pinned.then_some(DEFAULT_CHECKSUMS),
            cache: directories.map(|it| it.cache_dir().join("models").join(folder)),
        }
    }

    /// The cached model. If there is none, or it is damaged, it is downloaded.
    pub(crate) async fn open(&self) -> Result<Model> {
        let folder = self.cache.as_ref().context("there is no cache directory")?;
        if let Ok(model) = open_folder(folder).await {
            return Ok(model);
        }
        tracing::info!(folder = %folder.display(), "downloading the embedding model");
        fs::create_dir_all(folder).await?;
        let staging = tempfile::tempdir_in(folder)?;
        let hub = spawn_blocking(Hub::new).await??;
        for (index, name) in FILES.into_iter().enumerate() {
            let url = format!("{}/resolve/{}/{name}", self.url, self.revision);
            let pinned = self.checksums.map(|checksums| checksums[index]);
            let downloaded = hub.download(&url, pinned, staging.path(), name).await;
            downloaded.with_context(|| format!("cannot download {name}"))?;
        }
        let model = open_folder(staging.path()).await?;
        for name in FILES {
            fs::rename(staging.path().join(name), folder.join(name)).await?;
        }
        Ok(model)
    }
}

struct Hub {
    /// It drops the token when a redirect leaves the hub.
    downloads: Client,
    /// It follows no redirect, because a large file's checksum is a header of the redirect itself.
    metadata: Client,
    token: Option<SecretString>,
}

impl Hub {
    /// Reads the system's certificates from disk.
    fn new() -> reqwest::Result<Self> {
        let client = || {
            Client::builder()
                .connect_timeout(CONNECT_TIMEOUT)
                .read_timeout(READ_TIMEOUT)
        };
        let token = env::var("HF_TOKEN").ok().filter(|token| !token.is_empty());
        Ok(Self {
            downloads: client().build()?,
            metadata: client().redirect(Policy::none()).build()?,
            token: token.map(Into::into),
        })
    }

    async fn download(
        &self,
        url: &str,
        pinned: Option<&str>,
        folder: &Path,
        name: &'static str,
    ) -> Result<()> {
        let expected = match pinned {
            Some(checksum) => Some(checksum.to_owned()),
            None => {
                let head = self.request(&self.metadata, Method::HEAD, url);
                stated_checksum(head.send().await?.headers())
            }
        };
        let request = self.request(&self.downloads, Method::GET, url);
        let mut response = request.send().await?.error_for_status()?;

        let mut file = fs::File::create(folder.join(name)).await?;
        let mut digest = Sha256::new();
        let progress = ProgressBar::new(response.content_length().unwrap_or(0))
            .with_style(ProgressStyle::with_template(PROGRESS)?)
            .with_message(name);
        while let Some(chunk) = response.chunk().await? {
            file.write_all(&chunk).await?;
            digest.update(&chunk);
            progress.inc(chunk.len() as u64);
        }
        let actual = hex::encode(digest.finalize());
        let is_intact = expected.is_none_or(|expected| expected == actual);
        ensure!(is_intact, "what arrived does not match its checksum");
        // Only `flush` reports a failure of the last write.
        file.flush().await?;
        Ok(file.sync_all().await?)
    }

    fn request(&self, client: &Client, method: Method, url: &str) -> RequestBuilder {
        let request = client.request(method, url);
        match &self.token {
            Some(token) => request.bearer_auth(token.expose_secret()),
            None => request,
        }
    }
}

/// The hub tags a large file with its SHA-256, and a small one with a shorter id of Git's.
fn stated_checksum(headers: &HeaderMap) -> Option<String> {
    let tag = headers.get("x-linked-etag").or(headers.get(ETAG))?;
    let tag = tag.to_str().ok()?.trim_matches('"');
    let is_sha256 = tag.len() == 64 && tag.bytes().all(|it| it.is_ascii_hexdigit());
    is_sha256.then(|| tag.to_ascii_lowercase())
}
