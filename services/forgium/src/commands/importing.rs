//! The flags and the report that the importers share.

use std::collections::HashMap;
use std::process::ExitCode;

use anyhow::Result;
use forgium_core::capability::ALLOW_LIST_SETTING;
use forgium_import::openapi::{Import, ImportError, Note, NoteKind, Scheme};
use serde_json::json;
use url::Url;

use crate::output::{Output, count, inform, print};

const BAD_USAGE: u8 = 2;
/// A longer list is whole only with `--json`.
const MAX_LISTED_FIELDS: usize = 12;
const MAX_LISTED_OPERATIONS: usize = 5;
/// A warning asks for something to be done about each one.
const MAX_WARNED_OPERATIONS: usize = 30;

#[derive(clap::Args)]
#[command(next_help_heading = "Authentication")]
pub struct Authentication {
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
    pub client_id: Option<String>,

    /// Where that client fetches its tokens [default: from an OpenAPI document].
    #[arg(long, value_name = "URL", requires = "client_id")]
    pub token_url: Option<Url>,

    /// That client's scope [default: what the imported OpenAPI operations ask for].
    #[arg(long, requires = "client_id")]
    pub scope: Option<String>,
}

impl Authentication {
    pub fn scheme(&self) -> Option<Scheme> {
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

pub fn name_and_value(header: &str) -> Result<(String, String), &'static str> {
    let (name, value) = header.split_once(':').ok_or("write it as NAME:VALUE")?;
    Ok((name.trim().to_owned(), value.trim().to_owned()))
}

/// Prints the notes and the manifest. `what` is the word for what was converted, and its plural.
pub fn report(
    converted: Result<Import, ImportError>,
    what: (&str, &str),
    output: Output,
) -> Result<ExitCode> {
    if let Err(ImportError::Options(message)) = converted {
        inform(format!("error: {message}"));
        if message.contains(ALLOW_LIST_SETTING) {
            inform(
                "Give the service's value with --allow-endpoints. That of `forgium dev` is loopback.",
            );
        }
        return Ok(ExitCode::from(BAD_USAGE));
    }
    let import = converted?;
    inform(describe(&import, what));
    if output.json {
        print(json!({"manifest": import.manifest, "notes": import.notes}))?;
    } else if let Some(manifest) = &import.manifest {
        print(format!("{manifest:#}"))?;
    }
    Ok(import
        .manifest
        .map_or(ExitCode::FAILURE, |_| ExitCode::SUCCESS))
}

/// Each reason once, with the operations that it concerns under it. Warnings come last, where they
/// are seen.
fn describe(import: &Import, (one, many): (&str, &str)) -> String {
    let mut places = HashMap::new();
    let mut reasons: Vec<Vec<&Note>> = Vec::new();
    for kind in [
        NoteKind::Assumed,
        NoteKind::LeftOut,
        NoteKind::Skipped,
        NoteKind::Warning,
    ] {
        for note in import.notes.iter().filter(|note| note.kind == kind) {
            let place = *places.entry(heading(note)).or_insert_with(|| {
                reasons.push(Vec::new());
                reasons.len() - 1
            });
            reasons[place].push(note);
        }
    }
    let mut paragraphs = Vec::from_iter(reasons.iter().map(|notes| paragraph(notes)));
    let capabilities = import
        .manifest
        .as_ref()
        .and_then(|it| it["capabilities"].as_array());
    let converted = count(capabilities.map_or(0, Vec::len), one, many);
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

fn heading(note: &Note) -> String {
    format!("{}: {}", note.kind, note.message)
}

/// The notes share a heading.
fn paragraph(notes: &[&Note]) -> String {
    let most = match notes[0].kind {
        NoteKind::Warning => MAX_WARNED_OPERATIONS,
        _ => MAX_LISTED_OPERATIONS,
    };
    let line = |note: &&Note| Some(format!("{}{}", note.operation.as_ref()?, fields(note)));
    let mut lines = Vec::from_iter(notes.iter().filter_map(line));
    if lines.len() > most + 1 {
        let rest = lines.split_off(most).len();
        lines.push(format!("and {rest} more, which --json lists"));
    }
    lines.insert(0, heading(notes[0]));
    lines.join("\n    ")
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
