//! A server's tools, for an import or a contract test.

use std::time::Duration;

use forgium_core::capability::{Auth, Destinations, Failure, FailureReason};
use forgium_core::mcp::Listing;
use reqwest::Url;
use reqwest::header::{HeaderMap, HeaderName};
use secrecy::{ExposeSecret, SecretString};
use serde_json::json;

use super::connection::Connection;
use crate::EndpointUsage;
use crate::credentials::{Credential, sensitive};
use crate::guard::{Clients, connection_failure};
use crate::link::{Link, Sender};

const MAX_PAGES: usize = 200;
const IMPORT_TIMEOUT: Duration = Duration::from_secs(60);

/// A server that no capability calls yet.
pub struct McpServer<'a> {
    pub url: &'a Url,
    /// A secret, and where it is sent. For an OAuth client, the secret is an access token.
    pub credential: Option<(&'a Auth, &'a SecretString)>,
    pub headers: &'a [(String, String)],
    pub destinations: &'a Destinations,
}

/// The requests pass the destination guard, but have no `Forgium-Context`, which names a capability.
pub async fn list_tools(server: McpServer<'_>) -> Result<Listing, Failure> {
    let unsendable = || {
        let detail = "The token or a header cannot be sent as it is written.";
        Failure::new(FailureReason::CredentialUnavailable, detail)
    };
    let header =
        |(name, value): &(String, String)| HeaderName::try_from(name).ok().zip(sensitive(value));
    let headers: Option<HeaderMap> = server.headers.iter().map(header).collect();
    let headers = headers.ok_or_else(unsendable)?;
    let credential = server.credential.map(|(auth, secret)| {
        Credential::presenting(auth, secret.expose_secret()).ok_or_else(unsendable)
    });
    let credential = credential.transpose()?;
    let clients = Clients::new(server.destinations.clone());
    let clients = clients.map_err(|error| connection_failure(&error))?;

    let (sender, mut usage) = (
        Sender::Importer(&clients, &headers),
        EndpointUsage::default(),
    );
    let mut link = Link::new(sender, credential.as_ref(), IMPORT_TIMEOUT, &mut usage);
    let mut connection = Connection::new(&mut link, server.url.clone(), false);
    let listing = read(&mut connection).await;
    connection.wire.close().await;
    listing
}

/// The tools of every page.
pub(super) async fn read(connection: &mut Connection<'_, '_>) -> Result<Listing, Failure> {
    let listed = connection
        .ask(|server| async move { server.list_all_tools_with_max_pages(MAX_PAGES).await })
        .await?;
    Ok(Listing {
        server_name: connection.wire.server_name.clone(),
        tools: listed.items.into_iter().map(|tool| json!(tool)).collect(),
    })
}
