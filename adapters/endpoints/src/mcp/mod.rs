//! The transport to MCP servers, over Streamable HTTP. `rmcp` speaks the protocol.
//!
//! Invariant: a session lasts for one attempt at one call, so nothing that a server keeps for one user
//! can serve another. All that is remembered of a server is that it needs sessions.

mod connection;
mod courier;
mod listing;
mod reading;
mod wire;

use std::time::{Duration, Instant};

use forgium_core::capability::{Failure, Revision, Strictness};
use forgium_core::id::CapabilityId;
use forgium_core::mcp::{check_pin, refusal, repeat_in_headers};
use quick_cache::sync::Cache;
use reqwest::header::HeaderMap;
use rmcp::model::{CallToolRequest, CallToolRequestParams, ClientRequest, ServerResult};
use rmcp::{Peer, RoleClient};

use crate::link::Link;
use crate::{Call, Fetched};
use connection::Connection;
pub use listing::{McpServer, list_tools};

const CACHED_SERVERS: usize = 10_000;
/// After this, the stateless protocol is tried again, in case the server has been upgraded.
const REMEMBERED_FOR: Duration = Duration::from_secs(10 * 60);

/// When each capability's server was found to need `initialize`.
pub(crate) struct OlderServers(Cache<(CapabilityId, Revision), Instant>);

impl OlderServers {
    pub fn new() -> Self {
        Self(Cache::new(CACHED_SERVERS))
    }
}

pub(crate) async fn fetch(
    link: &mut Link<'_>,
    call: Call<'_>,
    tool: &str,
    OlderServers(older): &OlderServers,
) -> Result<Fetched, Failure> {
    let capability = call.capability;
    let url = capability.request(call.arguments, call.identity)?.url;
    let key = (capability.id, capability.revision);
    let was_older = older
        .get(&key)
        .is_some_and(|at| at.elapsed() < REMEMBERED_FOR);
    let mut connection = Connection::new(link, url, was_older);
    let body = call_tool(&mut connection, call, tool).await;
    match (was_older, connection.has_initialised()) {
        (false, true) => older.insert(key, Instant::now()),
        (true, false) => _ = older.remove(&key),
        _ => {}
    }
    // These headers describe the envelope, and say nothing of the result's pages.
    let headers = HeaderMap::new();
    body.map(|body| Fetched { headers, body })
}

async fn call_tool(
    connection: &mut Connection<'_, '_>,
    call: Call<'_>,
    tool: &str,
) -> Result<Vec<u8>, Failure> {
    let definition = &call.capability.definition;
    if call.strictness == Strictness::Strict {
        let listed = listing::read(connection).await?;
        check_pin(
            definition,
            listed.tools.iter().find(|it| it["name"] == tool),
        )?;
        connection.wire.link.restart_clock();
    }
    let inputs = call.capability.inputs(call.arguments, call.identity)?;
    connection.wire.parameters = repeat_in_headers(&inputs, &definition.mcp_headers);
    let mut params = CallToolRequestParams::new(tool.to_owned());
    params.arguments = inputs.as_object().cloned();
    // Not `call_tool_once`, which takes a reply that is no tool's result for an empty one.
    let send = |server: Peer<RoleClient>| {
        let request = ClientRequest::CallToolRequest(CallToolRequest::new(params.clone()));
        async move { server.send_request(request).await }
    };
    match connection.ask(send).await? {
        ServerResult::CallToolResult(result) => {
            Ok(serde_json::to_vec(&result).expect("a result is plain data"))
        }
        ServerResult::InputRequiredResult(_) => Err(refusal::asks_for_input()),
        _ => Err(refusal::unreadable()),
    }
}
