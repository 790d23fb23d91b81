//! `forgium import-mcp`

use std::process::ExitCode;

use anyhow::{Context, Result, anyhow};
use forgium_core::capability::{Auth, Failure};
use forgium_endpoints::{McpServer, list_tools};
use forgium_import::mcp::{self, Selection};
use forgium_import::openapi::{Binding, Options, Scheme};
use secrecy::SecretString;
use url::Url;

use super::importing::{Authentication, name_and_value, report};
use crate::output::{Output, spinner};
use crate::settings::AllowList;

/// It is no flag, so that it stays out of the shell's history and the list of processes.
const TOKEN_VARIABLE: &str = "FORGIUM_MCP_TOKEN";

/// Turn the read-only tools of an MCP server into a manifest.
///
/// Lists the tools, with the secret in FORGIUM_MCP_TOKEN, and calls none. The manifest goes to
/// standard output, and what was skipped, left out or assumed to standard error. Exits with 1 if
/// nothing converts.
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  FORGIUM_MCP_TOKEN=... forgium import-mcp https://shop.acme.com/mcp \
    --credential-ref cred_shop \\\n    > forgium-agent.capabilities.json"
)]
pub struct ImportMcp {
    /// The server's Streamable HTTP endpoint.
    url: Url,

    /// The name of the stored credential to use. Not the secret itself.
    #[arg(long, value_name = "REF", required_unless_present = "user_token")]
    credential_ref: Option<String>,

    /// Fill an input, or header:NAME, with the asking user's user_id or attributes.NAME, as in
    /// customer=user_id. May be repeated.
    #[arg(long, value_name = "NAME=SOURCE")]
    bind: Vec<Binding>,

    /// Take only this tool. May be repeated.
    #[arg(long, value_name = "NAME")]
    tool: Vec<String>,

    /// Also take this tool, which lacks readOnlyHint but which you know to change nothing. May be
    /// repeated.
    #[arg(long, value_name = "NAME")]
    read_only_tool: Vec<String>,

    /// A fixed header for the listing and for every capability. May be repeated.
    #[arg(long, value_name = "NAME:VALUE", value_parser = name_and_value)]
    header: Vec<(String, String)>,

    /// The manifest's domain [default: from the server's name].
    #[arg(long, value_name = "NAME")]
    domain: Option<String>,

    #[command(flatten)]
    allow_list: AllowList,

    #[command(flatten)]
    auth: Authentication,
}

impl ImportMcp {
    pub async fn run(self, output: Output) -> Result<ExitCode> {
        let (selection, options) = self.into_options();
        let token = std::env::var(TOKEN_VARIABLE)
            .ok()
            .filter(|it| !it.is_empty());
        let (auth, token) = (place_of_token(&options), token.map(SecretString::from));
        let spinner = spinner("listing the tools");
        let listing = list_tools(McpServer {
            url: &options.base_url,
            credential: token.as_ref().map(|token| (&auth, token)),
            headers: &options.headers,
            destinations: &options.destinations,
        })
        .await;
        spinner.finish_and_clear();
        let listing = listing
            .map_err(explain)
            .context("cannot list the server's tools")?;
        report(
            mcp::convert(&listing, &selection, &options),
            ("tool", "tools"),
            output,
        )
    }

    fn into_options(self) -> (Selection, Options) {
        let selection = Selection {
            only: self.tool,
            read_only: self.read_only_tool,
        };
        let options = Options {
            domain: self.domain,
            scheme: self.auth.scheme(),
            client_id: self.auth.client_id,
            token_url: self.auth.token_url,
            scope: self.auth.scope,
            bindings: self.bind,
            headers: self.header,
            destinations: self.allow_list.allow_endpoints,
            ..Options::new(self.url, self.credential_ref.unwrap_or_default())
        };
        (selection, options)
    }
}

/// The listing sends its token where the capabilities will send their credential.
fn place_of_token(options: &Options) -> Auth {
    let credential_ref = options.credential_ref.clone();
    let (header, query) = match options.scheme.clone() {
        Some(Scheme::Header(name)) => (Some(name), None),
        Some(Scheme::Query(name)) => (None, Some(name)),
        Some(Scheme::Basic) => return Auth::Basic { credential_ref },
        _ => return Auth::Bearer { credential_ref },
    };
    Auth::ApiKey {
        credential_ref,
        header,
        query,
    }
}

fn explain(failure: Failure) -> anyhow::Error {
    match failure.status {
        Some(status @ (401 | 403)) => {
            anyhow!("it answered {status}; put a token that it accepts in {TOKEN_VARIABLE}")
        }
        _ => anyhow!(failure.detail),
    }
}
