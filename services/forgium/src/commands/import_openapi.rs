//! `forgium import-openapi`

use std::process::ExitCode;

use anyhow::{Context, Result};
use forgium_import::openapi::{self, Binding, Document, MAX_DOCUMENT_BYTES, Options};
use url::Url;

use super::importing::{Authentication, name_and_value, report};
use crate::output::{Output, spinner};
use crate::settings::AllowList;
use crate::source_file::SourceFile;

/// Turn an OpenAPI 3.0, 3.1 or Swagger 2.0 document into a manifest, offline.
///
/// Takes the GET operations that reply with JSON. The manifest goes to standard output, and what
/// was skipped, left out or assumed to standard error. Exits with 1 if nothing converts.
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  forgium import-openapi openapi.json --base-url https://api.acme.com \
    --credential-ref cred_api \\\n    > forgium-agent.capabilities.json"
)]
pub struct ImportOpenapi {
    /// The document, as JSON or YAML, or - for standard input.
    file: SourceFile,

    /// Where the API is. A bare origin gains the path of the document's server.
    #[arg(long, value_name = "URL")]
    base_url: Url,

    /// Add nothing between --base-url and an operation's path.
    #[arg(long)]
    exact_base_url: bool,

    /// Write ${NAME} in place of --base-url, so that one manifest serves every environment.
    #[arg(long, value_name = "NAME")]
    url_variable: Option<String>,

    /// The name of the stored credential to use. Not the secret itself.
    #[arg(long, value_name = "REF", required_unless_present = "user_token")]
    credential_ref: Option<String>,

    /// Fill a parameter or a header with the asking user's user_id or attributes.NAME, as in
    /// Sudo=user_id. NAME may also be header:NAME, or a piece of path such as users/{id}. May be
    /// repeated.
    #[arg(long, value_name = "NAME=SOURCE")]
    bind: Vec<Binding>,

    /// Take only the operations with this tag. May be repeated.
    #[arg(long, value_name = "TAG")]
    tag: Vec<String>,

    /// Take only this operation: its ID, its path or "GET /path". May be repeated.
    #[arg(long, value_name = "NAME")]
    operation: Vec<String>,

    /// Also take this POST operation, which you know to change nothing. May be repeated.
    #[arg(long, value_name = "NAME")]
    read_only_post: Vec<String>,

    /// Also take administrative operations, such as those under /admin.
    #[arg(long)]
    admin: bool,

    /// A fixed header for every capability. May be repeated.
    #[arg(long, value_name = "NAME:VALUE", value_parser = name_and_value)]
    header: Vec<(String, String)>,

    /// The manifest's domain [default: from the document's title].
    #[arg(long, value_name = "NAME")]
    domain: Option<String>,

    #[command(flatten)]
    allow_list: AllowList,

    #[command(flatten)]
    auth: Authentication,
}

impl ImportOpenapi {
    pub fn run(self, output: Output) -> Result<ExitCode> {
        let file = self.file.clone();
        let bytes = file.read(MAX_DOCUMENT_BYTES)?;
        let options = self.into_options();
        let spinner = spinner("converting");
        let converted = Document::parse(&bytes).and_then(|it| openapi::convert(&it, &options));
        spinner.finish_and_clear();
        let reported = report(converted, ("operation", "operations"), output);
        reported.with_context(|| format!("cannot import {file}"))
    }

    fn into_options(self) -> Options {
        Options {
            base_url: self.base_url,
            is_base_url_exact: self.exact_base_url,
            url_variable: self.url_variable,
            credential_ref: self.credential_ref.unwrap_or_default(),
            domain: self.domain,
            scheme: self.auth.scheme(),
            client_id: self.auth.client_id,
            token_url: self.auth.token_url,
            scope: self.auth.scope,
            bindings: self.bind,
            headers: self.header,
            tags: self.tag,
            operations: self.operation,
            read_only_posts: self.read_only_post,
            takes_admin: self.admin,
            destinations: self.allow_list.allow_endpoints,
        }
    }
}
