//! A server's tools, for an import or a contract test.

use std::time::Duration;

use forgium_core::capability::{Auth, Destinations, Failure, FailureReason};
use forgium_core::mcp::{Listing, Message, result_of};
use forgium_outbound::block_if_large;
use reqwest::Url;
use reqwest::header::{HeaderMap, HeaderName};
use secrecy::{ExposeSecret, SecretString};
use serde_json::Value;

use super::connection::Connection;
use crate::EndpointUsage;
use crate::credentials::{Credential, sensitive};
use crate::guard::{Clients, connection_failure};
use crate::link::{Link, Sender};

const MAX_PAGES: usize = 200;
const MAX_LISTING_BYTES: usize = 8 << 20;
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
    let listing = read(&mut connection, |_| true).await;
    connection.close().await;
    listing
}

/// The wanted tools of every page.
pub(super) async fn read(
    connection: &mut Connection<'_, '_>,
    is_wanted: impl Fn(&Value) -> bool,
) -> Result<Listing, Failure> {
    let (mut tools, mut cursor, mut bytes) = (Vec::new(), None::<String>, 0);
    for _ in 0..MAX_PAGES {
        let response = connection.ask(&Message::list(cursor.as_deref())).await?;
        bytes += response.len();
        if bytes > MAX_LISTING_BYTES {
            break;
        }
        let mut page = block_if_large(response.len(), || result_of(&response))?;
        let Value::Array(listed) = page["tools"].take() else {
            let detail = "The server's reply to tools/list has no list of tools.";
            return Err(Failure::new(FailureReason::ResponseInvalid, detail));
        };
        tools.extend(listed.into_iter().filter(&is_wanted));
        let next = page["nextCursor"].as_str().filter(|it| !it.is_empty());
        cursor = next.map(str::to_owned);
        if cursor.is_none() {
            let info = page["_meta"].get("io.modelcontextprotocol/serverInfo");
            let name = info.unwrap_or(&connection.server_info)["name"].as_str();
            let server_name = name.map(str::to_owned);
            return Ok(Listing { server_name, tools });
        }
    }
    let most = MAX_LISTING_BYTES >> 20;
    let detail = format!("The server's list of tools passes {MAX_PAGES} pages or {most} MiB.");
    Err(Failure::new(FailureReason::ResponseTooLarge, detail))
}
