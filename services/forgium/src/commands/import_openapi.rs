//! `forgium import-openapi`

use std::collections::HashMap;
use std::process::ExitCode;

use anyhow::{Context, Result};
use forgium_import::openapi::{
    self, Binding, Document, Import, ImportError, MAX_DOCUMENT_BYTES, Note, NoteKind, Options,
    Scheme,
};
use serde_json::json;
use url::Url;

use crate::output::{Output, count, inform, print, spinner};
use crate::settings::AllowList;
use crate::source_file::SourceFile;

const BAD_USAGE: u8 = 2;
/// A longer list is whole only with `--json`.
const MAX_LISTED_FIELDS: usize = 12;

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

#[derive(clap::Args)]
#[command(next_help_heading = "Authentication, in place of what the document says")]
struct Authentication {
    /// Send each user's own token (data.user_token) as the bearer, and store no credential.
    #[arg(long, group = "scheme", conflicts_with = "credential_ref")]
    user_token: bool,

    /// Send the credential as a bearer token.
    #[arg(long, group = "scheme")]
    bearer: bool,

    /// Send the credential, which is USER:PASSWORD, with HTTP Basic.
    #[arg(long, group = "scheme")]
    basic: bool,

    /// Send the credential in this header.
    #[arg(long, value_name = "NAME", group = "scheme")]
    auth_header: Option<String>,

    /// Send the credential in this query parameter.
    #[arg(long, value_name = "NAME", group = "scheme")]
    auth_query: Option<String>,

    /// Fetch tokens as this OAuth 2 client, whose secret is the credential.
    #[arg(long, value_name = "ID", group = "scheme")]
    client_id: Option<String>,

    /// Where that client fetches its tokens [default: from the document].
    #[arg(long, value_name = "URL", requires = "client_id")]
    token_url: Option<Url>,

    /// That client's scope [default: what the imported operations ask for].
    #[arg(long, requires = "client_id")]
    scope: Option<String>,
}

impl Authentication {
    fn scheme(&self) -> Option<Scheme> {
        let chosen = [
            self.user_token.then_some(Scheme::UserToken),
            self.bearer.then_some(Scheme::Bearer),
            self.basic.then_some(Scheme::Basic),
            self.auth_header.clone().map(Scheme::Header),
            self.auth_query.clone().map(Scheme::Query),
            self.client_id.as_ref().map(|_| Scheme::ClientCredentials),
        ];
        chosen.into_iter().flatten().next()
    }
}

impl ImportOpenapi {
    pub fn run(self, output: Output) -> Result<ExitCode> {
        let file = self.file.clone();
        let bytes = file.read(MAX_DOCUMENT_BYTES)?;
        let options = self.into_options();
        let spinner = spinner("converting");
        let converted = Document::parse(&bytes).and_then(|it| openapi::convert(&it, &options));
        spinner.finish_and_clear();
        if let Err(ImportError::Options(message)) = converted {
            inform(format!("error: {message}"));
            return Ok(ExitCode::from(BAD_USAGE));
        }
        let import = converted.with_context(|| format!("cannot import {file}"))?;
        inform(describe(&import));
        if output.json {
            print(json!({"manifest": import.manifest, "notes": import.notes}))?;
        } else if let Some(manifest) = &import.manifest {
            print(format!("{manifest:#}"))?;
        }
        Ok(import
            .manifest
            .map_or(ExitCode::FAILURE, |_| ExitCode::SUCCESS))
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

fn name_and_value(header: &str) -> Result<(String, String), &'static str> {
    let (name, value) = header.split_once(':').ok_or("write it as NAME:VALUE")?;
    Ok((name.trim().to_owned(), value.trim().to_owned()))
}

/// Each reason once, with the operations that it concerns under it. Warnings come last, where they
/// are seen.
fn describe(import: &Import) -> String {
    let mut places = HashMap::new();
    let mut paragraphs: Vec<String> = Vec::new();
    for kind in [
        NoteKind::Assumed,
        NoteKind::LeftOut,
        NoteKind::Skipped,
        NoteKind::Warning,
    ] {
        for note in import.notes.iter().filter(|note| note.kind == kind) {
            let heading = format!("{kind}: {}", note.message);
            let place = *places.entry(heading).or_insert_with_key(|heading| {
                paragraphs.push(heading.clone());
                paragraphs.len() - 1
            });
            if let Some(operation) = &note.operation {
                paragraphs[place] += &format!("\n    {operation}{}", fields(note));
            }
        }
    }
    let capabilities = import
        .manifest
        .as_ref()
        .and_then(|it| it["capabilities"].as_array());
    let converted = count(capabilities.map_or(0, Vec::len), "operation", "operations");
    let skipped = import
        .notes
        .iter()
        .filter(|it| it.kind == NoteKind::Skipped);
    paragraphs.push(format!(
        "Converted {converted} and skipped {}.",
        skipped.count()
    ));
    paragraphs.join("\n")
}

fn fields(note: &Note) -> String {
    match note
        .fields
        .split_at(note.fields.len().min(MAX_LISTED_FIELDS))
    {
        ([], _) => String::new(),
        (listed, []) => format!(": {}", listed.join(", ")),
        (listed, rest) => format!(": {} and {} more", listed.join(", "), rest.len()),
    }
}
