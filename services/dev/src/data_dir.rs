//! A private folder that one process uses at a time.

use std::fs::{self, DirBuilder, File, TryLockError};
use std::io::Write;
use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};

pub struct DataDir {
    path: PathBuf,
    /// The kernel releases it however this process ends, so it never goes stale.
    _lock: File,
}

impl DataDir {
    /// Creates the folder if need be, and refuses one that another process has claimed.
    pub fn claim(path: &Path) -> Result<Self> {
        let unusable = || format!("cannot use {} as a data directory", path.display());
        let mut folders = DirBuilder::new();
        folders.recursive(true).mode(0o700);
        folders.create(path).with_context(unusable)?;

        let lock = open_private(&path.join("forgium.lock")).with_context(unusable)?;
        match lock.try_lock() {
            Ok(()) => Ok(Self {
                path: path.canonicalize()?,
                _lock: lock,
            }),
            Err(TryLockError::WouldBlock) => bail!(
                "{} is in use by another `forgium dev`; stop that one, or choose another --data-dir",
                path.display()
            ),
            Err(TryLockError::Error(error)) => Err(error).with_context(unusable),
        }
    }

    pub fn join(&self, name: &str) -> PathBuf {
        self.path.join(name)
    }

    /// What [`Self::write`] stored under this name, if anything.
    pub fn read(&self, name: &str) -> Result<Option<String>> {
        let path = self.join(name);
        let text = path.exists().then(|| fs::read_to_string(&path));
        text.transpose()
            .with_context(|| format!("cannot read {}", path.display()))
    }

    /// Stores text that only this user can read. A crash leaves the old text or the new one.
    pub fn write(&self, name: &str, text: &str) -> Result<()> {
        let draft = self.join(&format!("{name}.new"));
        let mut file = open_private(&draft)?;
        file.set_len(0)?;
        file.write_all(text.as_bytes())?;
        file.sync_all()?;
        Ok(fs::rename(draft, self.join(name))?)
    }

    /// The text stored under this name, which `create` supplies the first time.
    pub fn keep(&self, name: &str, create: impl FnOnce() -> String) -> Result<String> {
        if let Some(kept) = self.read(name)? {
            return Ok(kept);
        }
        let created = create();
        self.write(name, &created)?;
        Ok(created)
    }
}

/// 192 random bits, safe in a URL or a header.
pub fn random_secret() -> String {
    hex::encode(rand::random::<[u8; 24]>())
}

pub(crate) fn open_private(path: &Path) -> std::io::Result<File> {
    let mut options = File::options();
    options.create(true).append(true).mode(0o600).open(path)
}
