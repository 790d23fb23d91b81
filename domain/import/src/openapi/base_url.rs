//! Where an operation lives. The host is always the user's: a document never chooses one.

use std::collections::BTreeSet;

use serde_json::Value;
use url::{Position, Url};

use super::Options;
use super::note::Notes;
use super::operation::Operation;
use super::source::{Document, items, members};

pub fn url_of(
    document: &Document,
    operation: &Operation<'_>,
    path: &str,
    options: &Options,
    notes: &mut Notes,
) -> String {
    let base = options.base_url.as_str().trim_end_matches('/');
    let path = format!("/{}", path.trim_start_matches('/')).replace(' ', "%20");
    // It would be taken for a variable.
    let path = path.replace("${", "%24{");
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

/// A token endpoint that is relative, or on the document's own server, moves with the base URL.
pub fn token_url_of(document: &Document, written: &str, base_url: &Url) -> Option<Url> {
    let url = base_url.join(written).ok()?;
    let servers = items(&document.root["servers"]).filter_map(|it| it["url"].as_str());
    let mut origins = servers.filter_map(|it| Some(Url::parse(it).ok()?.origin()));
    let is_own = origins.any(|it| it == url.origin())
        || document.root["host"] == url[Position::BeforeHost..Position::AfterPort];
    if !is_own {
        return Some(url);
    }
    let origin = base_url.origin().ascii_serialization();
    Url::parse(&(origin + &url[Position::BeforePath..])).ok()
}

/// Writes `${variable}` for the base URL, and says what to set.
pub fn use_variable(capabilities: &mut [Value], base_url: &Url, variable: &str, notes: &mut Notes) {
    let base = base_url.as_str().trim_end_matches('/');
    let mut settings = BTreeSet::from([format!("{variable}={base}")]);
    for capability in capabilities {
        for field in ["/url", "/auth/token_url"] {
            let Some(Value::String(url)) = capability.pointer_mut(field) else {
                continue;
            };
            *url = match url.strip_prefix(base).filter(|path| path.starts_with('/')) {
                Some(path) => format!("${{{variable}}}{path}"),
                None => {
                    settings.insert(format!("{variable}_TOKEN_URL={url}"));
                    format!("${{{variable}_TOKEN_URL}}")
                }
            };
        }
    }
    notes.assumed(format!(
        "the environment of validate, apply, test and backtest will hold {}",
        Vec::from_iter(settings).join(" and ")
    ));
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
