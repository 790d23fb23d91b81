//! The folder that Postgres owns, and how its programs are run there.
//!
//! Postgres refuses to run as root, so root runs it as `nobody`. That user may have no way down to
//! the folder (`/root` is mode 700), so on Linux it gets the folder already open, as a descriptor.

use std::fs::{self, DirBuilder, File};
use std::io::Write;
use std::os::unix::fs::{DirBuilderExt, MetadataExt, chown, fchown};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};
use command_fds::{CommandFdExt, FdMapping};
use nix::unistd::{User, geteuid};

use crate::server::Server;

const DATA: &str = "data";
/// Holds `initdb`'s password file and its output, until that is complete.
const DRAFT: &str = "draft";
const FOLDER_DESCRIPTOR: i32 = 9;

pub struct Cluster {
    path: PathBuf,
    uid: u32,
    gid: u32,
}

impl Cluster {
    pub fn open(path: PathBuf) -> Result<Self> {
        let mut folders = DirBuilder::new();
        folders.recursive(true).mode(0o700).create(&path)?;
        if fs::metadata(&path)?.uid() == 0 {
            let nobody = User::from_name("nobody")?
                .context("Postgres cannot run as root, and there is no user `nobody`")?;
            chown(&path, Some(nobody.uid.as_raw()), Some(nobody.gid.as_raw()))?;
        }
        let owner = fs::metadata(&path)?;
        let (uid, gid) = (owner.uid(), owner.gid());
        Ok(Self { path, uid, gid })
    }

    /// The version that wrote the data, which is the only one that can read it. `None` if there is
    /// no data yet.
    pub fn major_version(&self) -> Result<Option<u32>> {
        let file = self.path.join(DATA).join("PG_VERSION");
        if !file.try_exists()? {
            return Ok(None);
        }
        let major = fs::read_to_string(&file)?.trim().parse();
        let major = major.with_context(|| format!("{} is damaged", file.display()))?;
        Ok(Some(major))
    }

    /// Creates the data. An interrupted attempt is started afresh.
    pub async fn initialise(&self, bin_dir: &Path, password: &str, log: &Path) -> Result<()> {
        let draft = self.path.join(DRAFT);
        // A new name each time: an `initdb` orphaned a moment ago may still be cleaning up its own.
        let attempt = Path::new(DRAFT).join(crate::random_secret());
        fs::create_dir_all(self.path.join(&attempt))?;
        let mut password_file = File::create_new(self.path.join(&attempt).join("password"))?;
        password_file.write_all(password.as_bytes())?;
        fchown(&password_file, Some(self.uid), None)?;
        for folder in [&draft, &self.path.join(&attempt)] {
            std::os::unix::fs::lchown(folder, Some(self.uid), None)?;
        }

        let (mut command, root) = self.command(&bin_dir.join("initdb"))?;
        command.arg("--pgdata").arg(root.join(&attempt).join(DATA));
        command.arg("--pwfile");
        command.arg(root.join(&attempt).join("password"));
        command.args(["--username=postgres", "--auth=scram-sha-256"]);
        command.args(["--encoding=UTF8", "--locale=C"]);
        Server::spawn(command, log).await?.finish().await?;

        fs::rename(self.path.join(attempt).join(DATA), self.path.join(DATA))?;
        Ok(fs::remove_dir_all(draft)?)
    }

    pub fn postgres(&self, bin_dir: &Path) -> Result<Command> {
        let (mut command, root) = self.command(&bin_dir.join("postgres"))?;
        command.arg("-D").arg(root.join(DATA));
        Ok(command)
    }

    /// A command that runs as the folder's owner, and the path by which it reaches the folder.
    fn command(&self, program: &Path) -> Result<(Command, PathBuf)> {
        let mut command = Server::command(program);
        // Without a locale, Postgres on macOS stops with "became multithreaded during startup".
        command.env("LC_ALL", "C");
        let is_root = geteuid().is_root();
        if is_root {
            command.uid(self.uid).gid(self.gid);
        }
        if !(is_root && cfg!(target_os = "linux")) {
            return Ok((command, self.path.clone()));
        }
        command.fd_mappings(vec![FdMapping {
            parent_fd: File::open(&self.path)?.into(),
            child_fd: FOLDER_DESCRIPTOR,
        }])?;
        Ok((command, format!("/proc/self/fd/{FOLDER_DESCRIPTOR}").into()))
    }
}
