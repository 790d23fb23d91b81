//! Where an operation lives. The host is always the user's: a document never chooses one.

use super::Options;
use super::note::Notes;
use super::operation::Operation;
use super::source::{Document, members};

pub fn url_of(
    document: &Document,
    operation: &Operation<'_>,
    options: &Options,
    notes: &mut Notes,
) -> String {
    let base = options.base_url.as_str().trim_end_matches('/');
    // Some documents tell two operations on one path apart with a fragment.
    let path = operation.path.split('#').next().unwrap_or_default();
    let path = format!("/{}", path.trim_start_matches('/')).replace(' ', "%20");
    let is_origin = options.base_url.path() == "/" && !options.is_base_url_exact;
    let prefix = server_path(document, operation).filter(|_| is_origin);
    match prefix.filter(|prefix| !path.starts_with(&format!("{prefix}/"))) {
        Some(prefix) => {
            notes.assumed(format!(
                "it is served under {prefix}, as the document says; if not, pass --exact-base-url"
            ));
            format!("{base}{prefix}{path}")
        }
        None => format!("{base}{path}"),
    }
}

/// The `/v1` of a server at `https://host/v1/`.
fn server_path(document: &Document, operation: &Operation<'_>) -> Option<String> {
    let server = &operation.inherited("servers")[0];
    let written = server["url"]
        .as_str()
        .or(document.root["basePath"].as_str());
    let mut url = written?.to_owned();
    for (name, variable) in members(&server["variables"]) {
        // A default with a brace could make each replacement multiply the next.
        let default = variable["default"].as_str().filter(|it| !it.contains('{'));
        url = url.replacen(&format!("{{{name}}}"), default?, 1);
    }
    let after_scheme = url.split_once("//").map_or(url.as_str(), |(_, rest)| rest);
    let path = after_scheme.split_once('/')?.1.trim_matches('/');
    (!path.is_empty() && !path.contains('{')).then(|| format!("/{path}"))
}
