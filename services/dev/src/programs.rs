//! Where installed programs are looked for.

use std::env;
use std::path::PathBuf;

/// `PATH`, then the folders where packages put servers and an ordinary user's `PATH` doesn't reach.
pub fn folders() -> Vec<PathBuf> {
    let path = env::var_os("PATH").unwrap_or_default();
    let system = ["/usr/sbin", "/usr/local/sbin"].map(PathBuf::from);
    let absolute = env::split_paths(&path).filter(|folder| folder.is_absolute());
    absolute.chain(system).collect()
}
