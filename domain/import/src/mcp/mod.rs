//! Turns an MCP server's list of tools into a manifest.
//!
//! Each tool is described as an OpenAPI operation and converted as one, so both imports bound schemas,
//! drop secrets and bind users alike. Its capability is then pointed at the server.

mod survey;
mod tool;

use std::collections::HashSet;

use forgium_core::document::nearest;
use forgium_core::manifest::Manifest;
use forgium_core::mcp::{Listing, is_read_only};
use serde_json::{Map, Value, json};

use crate::openapi::{self, Document, Import, ImportError, Note, Notes, Options, Scheme};
pub use survey::survey;
use tool::Tool;

const MAY_WRITE: &str = "its server does not mark it read-only; if it changes nothing, name it \
    with --read-only-tool";

/// Which tools to take, by their names on the server.
#[derive(Debug, Default)]
pub struct Selection {
    /// When this is empty, every tool with `readOnlyHint` is taken.
    pub only: Vec<String>,
    /// Tools that lack the hint and change nothing.
    pub read_only: Vec<String>,
}

/// `options.base_url` is the server's endpoint. The options that select operations are not read.
pub fn convert(
    listing: &Listing,
    selection: &Selection,
    options: &Options,
) -> Result<Import, ImportError> {
    let mut skipped = Notes::default();
    let tools = choose(listing, selection, &mut skipped)?;
    let title = listing
        .server_name
        .as_deref()
        .or(options.base_url.host_str());
    let paths: Map<_, _> = tools.iter().map(Tool::path_item).collect();
    let document = json!({"openapi": "3.1.0", "info": {"title": title}, "paths": paths});
    let mut import = openapi::convert(&Document::new(document)?, &for_operations(options, &tools))?;

    for note in &mut import.notes {
        name_its_tool(note, &tools);
    }
    if let Some(manifest) = &mut import.manifest {
        point_at_server(manifest, &tools, options, &mut skipped);
    }
    import
        .manifest
        .take_if(|it| it["capabilities"] == json!([]));
    if let Some(manifest) = &import.manifest {
        check_valid(manifest, options)?;
    }
    import.notes.extend(Vec::from(skipped));
    Ok(import)
}

fn choose<'a>(
    listing: &'a Listing,
    selection: &Selection,
    notes: &mut Notes,
) -> Result<Vec<Tool<'a>>, ImportError> {
    let named = listing.tools.iter();
    let named = Vec::from_iter(named.filter_map(|it| Some((it["name"].as_str()?, it))));
    check_names(
        selection,
        &Vec::from_iter(named.iter().map(|(name, _)| *name)),
    )?;
    let (mut chosen, mut seen) = (Vec::new(), HashSet::new());
    for (name, listed) in named {
        let is_among = |names: &[String]| names.iter().any(|it| it == name);
        let is_vouched_for = is_among(&selection.read_only);
        if !(is_vouched_for || selection.only.is_empty() || is_among(&selection.only)) {
            continue;
        }
        let tool = if !seen.insert(name) {
            Err("the server lists another tool under the same name")
        } else if is_vouched_for || is_read_only(listed) {
            Tool::read(name, listed)
        } else {
            Err(MAY_WRITE)
        };
        match tool {
            Ok(tool) => chosen.push(tool),
            Err(reason) => notes.skipped(&name.escape_debug().to_string(), reason),
        }
    }
    Ok(chosen)
}

/// A misspelt name would otherwise give a smaller manifest without a word.
fn check_names(selection: &Selection, known: &[&str]) -> Result<(), ImportError> {
    let mut names = selection.only.iter().chain(&selection.read_only);
    let Some(unknown) = names.find(|it| !known.contains(&it.as_str())) else {
        return Ok(());
    };
    let advice = nearest(unknown, known).map(|meant| format!("; did you mean {meant:?}?"));
    let advice = advice.unwrap_or_default();
    let message = format!("the server has no tool {unknown:?}{advice}");
    Err(ImportError::Options(message))
}

fn for_operations(options: &Options, tools: &[Tool<'_>]) -> Options {
    let mut base_url = options.base_url.clone();
    base_url.set_query(None);
    Options {
        base_url,
        is_base_url_exact: true,
        url_variable: None,
        scheme: options.scheme.clone().or(Some(Scheme::Bearer)),
        tags: Vec::new(),
        operations: Vec::new(),
        read_only_posts: tools.iter().map(|it| it.path.clone()).collect(),
        ..options.clone()
    }
}

/// The tool whose operation has this label or URL.
fn tool_at<'t, 'a>(place: &str, tools: &'t [Tool<'a>]) -> Option<&'t Tool<'a>> {
    tools.iter().find(|tool| place.ends_with(&tool.path))
}

fn name_its_tool(note: &mut Note, tools: &[Tool<'_>]) {
    if let Some(tool) = note.operation.as_ref().and_then(|it| tool_at(it, tools)) {
        note.operation = Some(tool.name.to_owned());
    }
}

/// Leaves out a capability that would fail its first contract test, as one that lacks a required input would.
fn point_at_server(manifest: &mut Value, tools: &[Tool<'_>], options: &Options, notes: &mut Notes) {
    let Some(capabilities) = manifest["capabilities"].as_array_mut() else {
        return;
    };
    capabilities.retain_mut(|capability| {
        let Some(tool) = capability["url"].as_str().and_then(|it| tool_at(it, tools)) else {
            return true;
        };
        tool.pin(capability, &options.base_url);
        let misfit = tool.misfit(capability);
        if let Some(fault) = &misfit {
            notes.skipped(tool.name, format!("its inputs cannot be declared: {fault}"));
        }
        misfit.is_none()
    });
}

fn check_valid(manifest: &Value, options: &Options) -> Result<(), ImportError> {
    let invalid = Manifest::read(manifest, &options.destinations).err();
    match invalid.and_then(|it| it.faults.into_iter().next()) {
        Some(fault) => Err(ImportError::Options(format!(
            "the manifest would not be valid: {fault}"
        ))),
        None => Ok(()),
    }
}

#[cfg(test)]
mod tests;
