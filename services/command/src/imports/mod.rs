//! Manifests from an OpenAPI document or an MCP server. Nothing is stored or published.
//!
//! Invariant: no stored secret is sent from here. That would leave no record of where it went, so a
//! server is listed only with headers that the request itself brings.

mod request;

use std::sync::LazyLock;
use std::time::Duration;

use axum::Json;
use axum::extract::State;
use forgium_api::{Admin, Code, Document, Problem, RawDocument, Result};
use forgium_core::capability::Destinations;
use forgium_core::document::{self, Node};
use forgium_core::id::AccountId;
use forgium_endpoints::{McpServer, list_tools};
use forgium_import::mcp::Selection;
use forgium_import::openapi::{self, Candidate, Import, ImportError, Note};
use forgium_limiter::{Limiter, Limits, Permit};
use forgium_log::Grant;
use serde::Serialize;
use serde_json::Value;
use url::Url;
use utoipa::ToSchema;

use crate::Commands;
use request::{Choices, read_headers, read_url, suggested_auth};

const MAX_BODY_BYTES: usize = 8 << 20;
/// A conversion cannot be stopped, so it keeps its place after its client has been answered.
const CONVERSION_TIMEOUT: Duration = Duration::from_secs(60);
const AT_ONCE: Limits = Limits {
    per_key: 1,
    total: 4,
};

static UNDER_WAY: LazyLock<Limiter<AccountId>> = LazyLock::new(|| Limiter::new(AT_ONCE));

#[derive(Serialize, ToSchema)]
pub struct Imported {
    candidates: Vec<Candidate>,
    /// How an OpenAPI document says that its calls are authorised.
    #[schema(value_type = Option<Object>)]
    suggested_auth: Option<Value>,
    /// It is null without `choices`, and if nothing could be converted.
    #[schema(value_type = Option<Object>)]
    manifest: Option<Value>,
    /// What was skipped, left out or assumed.
    notes: Vec<Note>,
}

impl Imported {
    fn new(candidates: Vec<Candidate>, import: Option<Import>) -> Self {
        let (manifest, notes) = import.map(|it| (it.manifest, it.notes)).unwrap_or_default();
        Self {
            candidates,
            suggested_auth: None,
            manifest,
            notes,
        }
    }
}

#[derive(ToSchema)]
#[serde(deny_unknown_fields)]
struct OpenapiImport {
    /// OpenAPI 3.0, 3.1 or Swagger 2.0, as JSON or YAML text.
    document: String,
    /// Where the API is. A bare origin gains the path of the document's server.
    #[schema(value_type = String, format = "uri")]
    base_url: Url,
    /// Without them, the operations are only listed.
    choices: Option<Choices>,
}

impl OpenapiImport {
    fn read(root: Node<'_>) -> Option<Self> {
        let fields = root.closed_object(&["document", "base_url", "choices"])?;
        let choices = fields.optional("choices").and_then(Choices::read);
        let base_url = fields.required("base_url").and_then(read_url);
        Some(Self {
            document: fields.required("document")?.string()?.to_owned(),
            base_url: base_url?,
            choices,
        })
    }

    fn convert(self, destinations: &Destinations) -> Result<Imported, ImportError> {
        let document = openapi::Document::parse(self.document.as_bytes())?;
        let survey = openapi::survey(&document);
        let options = self
            .choices
            .map(|it| it.options(self.base_url, destinations));
        let import = options.map(|it| openapi::convert(&document, &it));
        Ok(Imported {
            suggested_auth: Some(suggested_auth(survey.scheme)),
            ..Imported::new(survey.candidates, import.transpose()?)
        })
    }
}

/// List an OpenAPI document's operations, and convert the chosen ones into a manifest.
#[utoipa::path(
    post, path = "/v1/imports/openapi", operation_id = "import_openapi",
    request_body = OpenapiImport, responses((status = 200, body = Imported)),
    extensions(("x-codes" = json!([Code::ImportFailed, Code::RateLimited]))),
)]
pub async fn openapi(
    State(commands): State<Commands>,
    Admin(grant): Admin,
    body: RawDocument<MAX_BODY_BYTES>,
) -> Result<Json<Imported>> {
    let place = take_a_place(grant)?;
    let convert = move |body: Value| {
        let _held = place;
        let wanted = document::read(&body, OpenapiImport::read)?;
        let destinations = commands.runtime.endpoints.destinations();
        wanted.convert(destinations).map_err(failed)
    };
    let (imported, _memory) = in_time(body.read_in_turn(convert)).await??;
    Ok(Json(imported))
}

#[derive(ToSchema)]
#[serde(deny_unknown_fields)]
struct McpImport {
    /// The server's Streamable HTTP endpoint.
    #[schema(value_type = String, format = "uri")]
    url: Url,
    /// For the listing alone, such as `Authorization`. They are not kept.
    #[schema(value_type = std::collections::BTreeMap<String, String>, required = false)]
    headers: Vec<(String, String)>,
    /// Without them, the tools are only listed.
    choices: Option<Choices>,
}

impl McpImport {
    fn read(root: Node<'_>) -> Option<Self> {
        let fields = root.closed_object(&["url", "headers", "choices"])?;
        Some(Self {
            choices: fields.optional("choices").and_then(Choices::read),
            headers: read_headers(&fields),
            url: read_url(fields.required("url")?)?,
        })
    }
}

/// List an MCP server's tools, and convert the chosen ones into a manifest. No tool is called.
#[utoipa::path(
    post, path = "/v1/imports/mcp", operation_id = "import_mcp",
    request_body = McpImport, responses((status = 200, body = Imported)),
    extensions(("x-codes" = json!([Code::ImportFailed, Code::RateLimited]))),
)]
pub async fn mcp(
    State(commands): State<Commands>,
    Admin(grant): Admin,
    body: Document,
) -> Result<Json<Imported>> {
    let wanted = body.read(McpImport::read)?;
    let place = take_a_place(grant)?;
    let destinations = commands.runtime.endpoints.destinations().clone();
    let listing = list_tools(McpServer {
        url: &wanted.url,
        credential: None,
        headers: &wanted.headers,
        destinations: &destinations,
    });
    let listing = listing.await;
    let listing = listing.map_err(|it| Problem::from_failure(Code::ImportFailed, it))?;
    let convert = move || {
        let _held = place;
        let import = wanted.choices.map(|choices| {
            let options = choices.options(wanted.url, &destinations);
            let selection = Selection {
                only: choices.operations,
                read_only: choices.read_only,
            };
            forgium_import::mcp::convert(&listing, &selection, &options)
        });
        let candidates = forgium_import::mcp::survey(&listing);
        import.transpose().map(|it| Imported::new(candidates, it))
    };
    let converted = in_time(tokio::task::spawn_blocking(convert)).await??;
    converted.map(Json).map_err(failed)
}

fn take_a_place(grant: Grant) -> Result<Permit<AccountId>> {
    let busy = |_| Problem::new(Code::RateLimited, "Another import is under way.");
    UNDER_WAY.try_acquire(&grant.account_id, 1).map_err(busy)
}

async fn in_time<T>(conversion: impl Future<Output = T>) -> Result<T> {
    let detail = "The conversion took too long. Choose fewer operations, or use the command line.";
    let converted = tokio::time::timeout(CONVERSION_TIMEOUT, conversion).await;
    converted.map_err(|_| Problem::new(Code::ImportFailed, detail))
}

fn failed(error: ImportError) -> Problem {
    Problem::new(
        Code::ImportFailed,
        format!("Nothing was converted: {error}."),
    )
}
