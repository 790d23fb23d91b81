//! A small application that stands where an integrator's would: it owns people, buildings and
//! expenses, and knows Forgium only through the public API. Its data lives in memory.

mod decisions;
mod directory;
mod endpoints;
mod expenses;
mod expiring;
mod forgium;
mod operations;
mod page;
mod publish;
mod refusals;
mod verify;
mod visitor;

use std::net::{Ipv4Addr, SocketAddr};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock};

use anyhow::Result;
use axum::Router;
use axum::extract::State;
use tokio::net::TcpListener;

pub use self::forgium::Forgium;
use self::operations::Operations;
use self::verify::Verifier;
use crate::{DataDir, free_port, random_secret};

/// The demo's capabilities, with a stand-in for the host's origin. Each description opens in the
/// account's Spanish, because a greeting quotes its first sentence; the English is for routing.
pub const MANIFEST: &str = include_str!("manifest.json");
const MANIFEST_ORIGIN: &str = "http://127.0.0.1:8081";

type Host = State<Arc<Demo>>;

pub struct Demo {
    origin: String,
    token: String,
    forgium: Forgium,
    /// Set once Forgium answers. Until then no visitor is let in.
    account_mark: OnceLock<serde_json::Value>,
    verifier: Verifier,
    operations: Mutex<Operations>,
}

impl Demo {
    /// Starts serving on loopback. `issuer` is Forgium's public URL.
    pub async fn start(dir: &DataDir, forgium: Forgium, issuer: &str) -> Result<Arc<Self>> {
        let listener = listen(dir).await?;
        let origin = format!("http://{}", listener.local_addr()?);
        let demo = Arc::new(Self {
            verifier: Verifier::new(issuer, &origin),
            token: dir.keep("demo-token", random_secret)?,
            account_mark: OnceLock::new(),
            operations: Mutex::default(),
            origin,
            forgium,
        });
        let routes = endpoints::router(&demo).nest("/demo", decisions::router(&demo));
        tokio::spawn(axum::serve(listener, routes).into_future());
        Ok(demo)
    }

    pub fn origin(&self) -> &str {
        &self.origin
    }

    /// The application's own interface: the sample page, and the routes that it and the console
    /// call once the user has decided. It belongs under `/demo` on Forgium's address.
    pub fn user_routes(self: &Arc<Self>) -> Router {
        decisions::router(self).merge(page::router(self))
    }

    fn operations(&self) -> MutexGuard<'_, Operations> {
        self.operations.lock().expect("no operation panics")
    }
}

/// Keeps the last run's port if it can, since a new URL is a new revision of every capability.
async fn listen(dir: &DataDir) -> Result<TcpListener> {
    const FILE: &str = "demo-port";
    let bind = |port| TcpListener::bind(SocketAddr::from((Ipv4Addr::LOCALHOST, port)));

    if let Some(port) = dir.read(FILE)?.and_then(|port| port.parse().ok())
        && let Ok(listener) = bind(port).await
    {
        return Ok(listener);
    }
    let port = free_port()?;
    dir.write(FILE, &port.to_string())?;
    Ok(bind(port).await?)
}

#[cfg(test)]
mod tests {
    use forgium_core::capability::Destinations;
    use forgium_core::manifest::Manifest;

    #[test]
    fn the_manifest_is_valid() {
        let document = serde_json::from_str(super::MANIFEST).unwrap();
        let destinations = Destinations::default().with_loopback();
        let manifest = Manifest::read(&document, &destinations).unwrap();
        assert_eq!(manifest.capabilities.len(), 5);
    }
}
