//! The `rmcp` client of one attempt with one server.
//!
//! It declares no capability, so a server may not ask it for input, sampling or roots.

use forgium_core::capability::{Failure, FailureReason};
use forgium_core::mcp::refusal::{self, unreadable};
use reqwest::Url;
use rmcp::model::{
    ClientCapabilities, ClientConfig, Implementation, ProtocolVersion, ServerCapabilities,
    ServerPeerInfo,
};
use rmcp::service::{ClientInitializeError, RunningService, serve_client, serve_directly};
use rmcp::transport::StreamableHttpClientTransport;
use rmcp::transport::streamable_http_client::StreamableHttpClientTransportConfig;
use rmcp::{Peer, RoleClient, ServiceError};

use super::wire::{Errands, STATELESS, Stop, Wire, courier};
use crate::link::Link;

type Client = (RunningService<RoleClient, ClientConfig>, Errands);

pub(super) struct Connection<'l, 'a> {
    pub wire: Wire<'l, 'a>,
    is_older: bool,
    client: Option<Client>,
}

impl<'l, 'a> Connection<'l, 'a> {
    pub fn new(link: &'l mut Link<'a>, url: Url, is_older: bool) -> Self {
        Self {
            wire: Wire::new(link, url),
            is_older,
            client: None,
        }
    }

    pub fn has_initialised(&self) -> bool {
        self.is_older && self.client.is_some()
    }

    /// The request itself finds out whether the server is an older one. `rmcp`'s own fallback begins
    /// with `server/discover`, which would make two requests of every call.
    pub async fn ask<T, Asking: Future<Output = Result<T, ServiceError>>>(
        &mut self,
        request: impl Fn(Peer<RoleClient>) -> Asking,
    ) -> Result<T, Failure> {
        let mut may_repeat = true;
        loop {
            let client = match self.client.take() {
                Some(client) => client,
                None => self.open().await?,
            };
            let (service, errands) = self.client.insert(client);
            let asking = request(service.peer().clone());
            match self.wire.carry(errands, asking).await {
                Err(Stop::MayNeedSession(_)) if !self.is_older => {
                    (self.is_older, self.client) = (true, None);
                }
                Err(Stop::MayBeRepeated(_)) if may_repeat => {
                    (may_repeat, self.is_older, self.client) = (false, false, None);
                }
                outcome => return outcome?.map_err(failure),
            }
        }
    }

    async fn open(&mut self) -> Result<Client, Failure> {
        let (courier, mut errands) = courier();
        // The wire knows the URL.
        let settings = StreamableHttpClientTransportConfig::default();
        let transport = StreamableHttpClientTransport::with_client(courier, settings);
        let name = Implementation::new("forgium", env!("CARGO_PKG_VERSION"));
        let client = ClientConfig::new(ClientCapabilities::default(), name);
        if !self.is_older {
            let server = ServerPeerInfo::new(STATELESS, ServerCapabilities::default());
            return Ok((serve_directly(client, transport, Some(server)), errands));
        }
        let client = client.with_protocol_version(ProtocolVersion::LATEST_WITH_INITIALIZE);
        let opening = serve_client(client, transport);
        let service = self.wire.carry(&mut errands, opening).await?;
        Ok((service.map_err(failure_to_open)?, errands))
    }
}

/// The library's own texts are left out, because they may quote the server.
fn failure(error: ServiceError) -> Failure {
    match error {
        ServiceError::McpError(error) => refusal::of_error(error.code.0.into()),
        ServiceError::ListPaginationExceeded { max_pages } => {
            let detail = format!("The server's list of tools passes {max_pages} pages.");
            Failure::new(FailureReason::ResponseTooLarge, detail)
        }
        _ => unreadable(),
    }
}

fn failure_to_open(error: ClientInitializeError) -> Failure {
    match error {
        ClientInitializeError::JsonRpcError(error) => refusal::of_error(error.code.0.into()),
        ClientInitializeError::NoCompatibleProtocolVersion { .. } => {
            let detail = "The server speaks no version of MCP that Forgium knows.";
            Failure::new(FailureReason::EndpointRejected, detail)
        }
        _ => unreadable(),
    }
}
