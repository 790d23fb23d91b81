//! Where the model comes from: the value of `FORGIUM_EMBEDDING_MODEL`.

use std::path::{Path, PathBuf};
use std::str::FromStr;

use anyhow::{Context, Result, bail};
use tokio::task::spawn_blocking;

use crate::hub::Repository;
use crate::model::Model;

pub const DEFAULT_MODEL: &str = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2";

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Source {
    None,
    Folder(PathBuf),
    Hub(Repository),
}

impl FromStr for Source {
    type Err = anyhow::Error;

    fn from_str(setting: &str) -> Result<Self> {
        if setting == "none" {
            Ok(Self::None)
        } else if setting.starts_with(['/', '.']) || Path::new(setting).is_dir() {
            Ok(Self::Folder(setting.into()))
        } else if is_repository_name(setting) {
            Ok(Self::Hub(Repository::named(setting)))
        } else {
            bail!("expected a Hugging Face name such as owner/model, a folder, or none")
        }
    }
}

impl Source {
    pub(crate) async fn open(&self) -> Result<Model> {
        let folder = match self {
            Self::None => bail!("no model is chosen"),
            Self::Folder(folder) => folder.clone(),
            Self::Hub(repository) => repository.fetch().await?,
        };
        let open = move || Model::open(&folder).with_context(|| folder.display().to_string());
        spawn_blocking(open).await?
    }
}

/// The name becomes part of a URL and of a path, so it may not climb either.
fn is_repository_name(name: &str) -> bool {
    let is_part = |part: &str| {
        let is_allowed = |it: char| it.is_ascii_alphanumeric() || "-_.".contains(it);
        part.starts_with(char::is_alphanumeric) && part.chars().all(is_allowed)
    };
    name.split_once('/')
        .is_some_and(|(owner, model)| is_part(owner) && is_part(model))
}
