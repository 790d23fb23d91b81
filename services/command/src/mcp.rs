//! The MCP server, which offers a session's read capabilities as tools. `rmcp` speaks the protocol.
//!
//! Invariant: nothing is kept between requests, in any revision of the protocol, so any node can
//! answer any of them.

use std::sync::Arc;

use axum::body::Body;
use axum::extract::{Request, State};
use axum::response::{IntoResponse, Response};
use forgium_api::{Code, Problem, RawDocument, Result, SMALL_BODY_BYTES};
use forgium_conversation::SessionUser;
use forgium_conversation::agent::{self, ToolCall, ToolResult};
use forgium_core::capability::Capability;
use forgium_core::id::RunId;
use forgium_runtime::{Entry, Rejection, describe_for_an_agent};
use forgium_store::{Bearer, Snapshot};
use rmcp::model::{
    CacheScope, CallToolRequestParams, CallToolResponse, CallToolResult, Implementation,
    ListToolsResult, PaginatedRequestParams, ServerCapabilities, ServerConfig, Tool,
    ToolAnnotations,
};
use rmcp::service::RequestContext;
use rmcp::transport::streamable_http_server::session::never::NeverSessionManager;
use rmcp::transport::{StreamableHttpServerConfig, StreamableHttpService};
use rmcp::{ErrorData, RoleServer, ServerHandler};
use serde_json::json;
use tracing::{Instrument, Span};

use crate::Commands;
use crate::channel::{self, problem, turn_span, user_of};

const TOOLS_ON_A_PAGE: usize = 100;

/// Speak MCP over Streamable HTTP.
///
/// It takes a session token of an account whose `mcp` setting is on.
#[utoipa::path(
    post, path = "/mcp", operation_id = "speak_mcp", tag = "channels",
    security(("api_key" = [])), request_body = Object,
    responses(
        (status = 200, body = Object, description = "A JSON-RPC response."),
        (status = 202, description = "A notification was accepted."),
        (status = 400, body = Object),
        (status = "default", description = "A refusal in the form that MCP gives it."),
    ),
)]
pub async fn serve(State(commands): State<Commands>, request: Request) -> Result<Response> {
    let (parts, body) = request.into_parts();
    let store = &commands.store;
    let bearer = channel::recognise(store, &parts.headers).await?;
    let account = store.accounts().current(bearer.grant.account_id).await?;
    if !store.grants().is_current(&bearer, &account).await? {
        return Err(problem(Rejection::KeyRevoked));
    }
    user_of(&bearer)?;
    if !account.account.settings.mcp {
        let detail = "This account's mcp setting is off.";
        return Err(Problem::new(Code::Forbidden, detail));
    }
    let body = RawDocument::<SMALL_BODY_BYTES>::receive(&parts.headers, body).await?;

    let server = Server {
        span: turn_span(bearer.grant, &parts.headers),
        commands,
        bearer,
        account,
    };
    // A page that rebinds a name to this node has no token, and `cors` has judged the origin.
    let settings = StreamableHttpServerConfig::default()
        .disable_allowed_hosts()
        .with_legacy_session_mode(false)
        .with_json_response(true);
    let sessions = Arc::new(NeverSessionManager::default());
    let service = StreamableHttpService::new(move || Ok(server.clone()), sessions, settings);
    let request = Request::from_parts(parts, Body::from(body.bytes));
    Ok(service.handle(request).await.into_response())
}

/// The server as one request sees it.
#[derive(Clone)]
struct Server {
    commands: Commands,
    bearer: Arc<Bearer>,
    account: Arc<Snapshot>,
    span: Span,
}

impl Server {
    /// `None` if there is no such tool.
    async fn run(self, call: ToolCall) -> Result<Option<(RunId, ToolResult)>> {
        let runtime = &self.commands.runtime;
        let message = call.as_message(user_of(&self.bearer)?);
        let entry = runtime.admission.admit(&self.bearer, message, None).await;
        let Entry::Admitted(admitted) = entry.map_err(problem)? else {
            unreachable!("only a message with a key is repeated");
        };
        Ok(runtime.turns.call_tool(admitted, call).await?)
    }
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("forgium", env!("CARGO_PKG_VERSION")))
    }

    /// The cursor is the name of a page's first tool, so a tool that comes or goes shifts no other.
    async fn list_tools(
        &self,
        request: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        let first = request.and_then(|it| it.cursor).unwrap_or_default();
        let offered = |user: &SessionUser| agent::tools(&self.account.account, &user.identity());
        let mut tools = self.bearer.user.as_ref().map(offered).unwrap_or_default();
        tools.retain(|it| it.name() >= first.as_str());
        tools.sort_by(|a, b| a.name().cmp(b.name()));
        let page = tools.iter().take(TOOLS_ON_A_PAGE).map(|it| tool(it));
        let mut listed = ListToolsResult::with_all_items(page.collect());
        listed.next_cursor = tools.get(TOOLS_ON_A_PAGE).map(|it| it.name().to_owned());
        Ok(listed.with_cache_scope(CacheScope::Private))
    }

    /// A refusal is a tool's error, and not the protocol's, so that the agent's model can act on it.
    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        _: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let call = ToolCall {
            name: request.name.into_owned(),
            arguments: request.arguments.unwrap_or_default(),
        };
        // In a task of its own, so that the run is recorded even if the client hangs up.
        let running = self.clone().run(call).instrument(self.span.clone());
        let ran = self.commands.tasks.spawn(running).await;
        let result = match ran.unwrap_or_else(|panicked| Err(panicked.into())) {
            Ok(Some((run_id, ToolResult::Found(mut told)))) => {
                told["run_id"] = json!(run_id);
                CallToolResult::structured(told)
            }
            Ok(Some((run_id, ToolResult::Refused(mut told)))) => {
                told["run_id"] = json!(run_id);
                CallToolResult::structured_error(told)
            }
            Ok(None) => return Err(ErrorData::invalid_params("There is no such tool.", None)),
            Err(problem) => CallToolResult::structured_error(json!(problem)),
        };
        Ok(result.into())
    }
}

fn tool(capability: &Capability) -> Tool {
    let (description, parameters) = describe_for_an_agent(&capability.definition);
    let parameters = parameters.as_object().cloned().unwrap_or_default();
    Tool::new(capability.name().to_owned(), description, parameters)
        .with_annotations(ToolAnnotations::new().read_only(true))
}
