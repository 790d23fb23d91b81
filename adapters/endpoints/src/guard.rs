//! The HTTP clients that call hosts. Neither uses a proxy, which would resolve the name itself and
//! send a signed request to an address that nobody checked.

use std::error::Error;
use std::io;
use std::net::{SocketAddr, ToSocketAddrs};
use std::sync::Arc;
use std::time::Duration;

use forgium_core::capability::{
    ALLOW_LIST_SETTING, Destinations, Failure, FailureReason, Reach, is_public_address,
};
use forgium_limiter::Limiter;
use forgium_outbound::http::{self, causes, root_cause};
use reqwest::dns::{Addrs, Name, Resolve, Resolving};
use reqwest::{Client, ClientBuilder, Url};

/// Below the five seconds after which Node and uvicorn close an idle connection, so that a call
/// never races that close.
const IDLE_CONNECTION_LIFETIME: Duration = Duration::from_secs(4);

/// A lookup blocks a thread that all accounts share, and goes on after its call has timed out.
const MAX_LOOKUPS_OF_A_NAME: usize = 4;

type Lookup = fn(&str) -> io::Result<Vec<SocketAddr>>;

pub(crate) struct Clients {
    pub destinations: Destinations,
    /// For the origins that the operator vouches for.
    allow_listed: Client,
    /// Connects only to public addresses, whatever a name resolves to at that moment.
    public: Client,
}

impl Clients {
    pub fn new(destinations: Destinations) -> reqwest::Result<Self> {
        let system: Lookup = |name| Ok((name, 0).to_socket_addrs()?.collect());
        Ok(Self {
            destinations,
            allow_listed: builder().build()?,
            public: builder().dns_resolver(PublicOnly::new(system)).build()?,
        })
    }

    /// A URL with a literal address skips the resolver, so every URL is judged here first.
    pub fn for_url(&self, url: &Url) -> Result<&Client, Failure> {
        match self.destinations.judge(url) {
            Ok(Reach::Public) => Ok(&self.public),
            Ok(Reach::AllowListed) => Ok(&self.allow_listed),
            Err(objection) => {
                let detail = format!("The URL {objection}.");
                Err(Failure::new(FailureReason::DestinationBlocked, detail))
            }
        }
    }
}

pub(crate) fn connection_failure(error: &reqwest::Error) -> Failure {
    if was_blocked(error) {
        let detail = format!(
            "The host resolves to no public address. The operator can add its origin to {ALLOW_LIST_SETTING}."
        );
        return Failure::new(FailureReason::DestinationBlocked, detail);
    }
    let detail = format!("The endpoint could not be reached: {}.", root_cause(error));
    Failure::new(FailureReason::ConnectionFailed, detail)
}

fn builder() -> ClientBuilder {
    http::client()
        .no_proxy()
        .pool_idle_timeout(IDLE_CONNECTION_LIFETIME)
}

#[derive(Debug, thiserror::Error)]
#[error("the name has no public address")]
struct NotPublic;

fn was_blocked(error: &reqwest::Error) -> bool {
    causes(error).any(<dyn Error>::is::<NotPublic>)
}

struct PublicOnly {
    lookup: Lookup,
    places: Arc<Limiter<String>>,
}

impl PublicOnly {
    fn new(lookup: Lookup) -> Self {
        let places = Arc::new(Limiter::per_key(MAX_LOOKUPS_OF_A_NAME));
        Self { lookup, places }
    }
}

impl Resolve for PublicOnly {
    fn resolve(&self, name: Name) -> Resolving {
        let (lookup, places) = (self.lookup, Arc::clone(&self.places));
        Box::pin(async move {
            let place = places.acquire(&name.as_str().to_owned(), 1).await;
            let resolving = tokio::task::spawn_blocking(move || {
                let _held = place;
                lookup(name.as_str())
            });
            let mut addresses = resolving.await??;
            addresses.retain(|address| is_public_address(address.ip()));
            if addresses.is_empty() {
                return Err(NotPublic.into());
            }
            Ok(Box::new(addresses.into_iter()) as Addrs)
        })
    }
}

#[cfg(test)]
mod tests {
    use std::net::TcpListener;

    use super::*;

    #[tokio::test]
    async fn a_name_that_now_resolves_to_this_machine_gets_no_connection() {
        #[expect(deprecated, reason = "ring is the provider of the whole workspace")]
        let _ = rustls::crypto::ring::default_provider().install_default();
        let server = TcpListener::bind("127.0.0.1:0").unwrap();
        server.set_nonblocking(true).unwrap();
        let rebound: Lookup = |_| Ok(vec!["127.0.0.1:0".parse().unwrap()]);
        let client = builder()
            .dns_resolver(PublicOnly::new(rebound))
            .build()
            .unwrap();

        let url = format!(
            "https://rebound.test:{}/",
            server.local_addr().unwrap().port()
        );
        let error = client.get(url).send().await.unwrap_err();
        assert!(was_blocked(&error));
        assert_eq!(
            server.accept().unwrap_err().kind(),
            io::ErrorKind::WouldBlock
        );
    }
}
