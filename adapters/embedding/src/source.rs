//! Where the model comes from: the value of `FORGIUM_EMBEDDING_MODEL`.

use std::path::{Path, PathBuf};
use std::str::FromStr;

use anyhow::{Result, bail};

use crate::hub::Repository;
use crate::model::{Model, open_folder};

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
        let (name, revision) = match setting.split_once('@') {
            Some((name, revision)) => (name, Some(revision)),
            None => (setting, None),
        };
        if setting == "none" {
            Ok(Self::None)
        } else if setting.starts_with(['/', '.']) || Path::new(setting).is_dir() {
            Ok(Self::Folder(setting.into()))
        } else if is_repository_name(name) && revision.is_none_or(is_plain) {
            Ok(Self::Hub(Repository::named(name, revision)))
        } else {
            bail!("expected a Hugging Face name such as owner/model[@revision], a folder, or none")
        }
    }
}

impl Source {
    pub(crate) async fn open(&self) -> Result<Model> {
        match self {
            Self::None => bail!("no model is chosen"),
            Self::Folder(folder) => open_folder(folder).await,
            Self::Hub(repository) => repository.open().await,
        }
    }
}

fn is_repository_name(name: &str) -> bool {
    name.split_once('/')
        .is_some_and(|(owner, model)| is_plain(owner) && is_plain(model))
}

/// The text becomes part of a URL and of a path, so it may not climb either.
fn is_plain(part: &str) -> bool {
    let is_allowed = |it: char| it.is_ascii_alphanumeric() || "-_.".contains(it);
    part.starts_with(char::is_alphanumeric) && part.chars().all(is_allowed)
}
