//! The rules that a capability must meet to be published. Every fault is reported at once, with
//! what to write instead.

mod capability;
mod endpoint;
mod file;
mod hints;
mod json_schema;
mod plan;

use std::collections::HashSet;
use std::sync::Arc;

use serde_json::Value;

pub use endpoint::{HEADER_VALUE_RULE, is_header_value};
pub use file::{PlacedFault, read_file};
pub use json_schema::{JSON_SCHEMA, capability_schema, components};
pub use plan::{Action, Difference, Live, Plan, Step};

use crate::capability::{Definition, Destinations};
use crate::document::{self, Invalid, Node};
use capability::read_capability;

pub const MAX_MANIFEST_BYTES: usize = 4 << 20;
pub const MAX_CAPABILITIES: usize = 1_000;
pub const MAX_LABEL_CHARACTERS: usize = 128;
pub const RESERVED_PREFIX: &str = "forgium_";

#[derive(Clone, Debug)]
pub struct Manifest {
    pub domain: String,
    pub capabilities: Vec<Arc<Definition>>,
}

/// A complete new definition for an existing capability.
#[derive(Clone, Debug)]
pub struct Replacement {
    pub domain: Option<String>,
    pub definition: Arc<Definition>,
}

impl Manifest {
    /// Reads `{"domain", "capabilities"}`.
    pub fn read(document: &Value, destinations: &Destinations) -> Result<Self, Invalid> {
        document::read(document, |root| {
            let fields = root.closed_object(&["$schema", "domain", "capabilities"])?;
            let domain = fields
                .required("domain")
                .and_then(|node| read_domain(&node));
            let capabilities = read_capabilities(&fields.required("capabilities")?, destinations);
            Some(Self {
                domain: domain?,
                capabilities: capabilities?,
            })
        })
    }

    /// Reads `{"domain", "capability"}`.
    pub fn read_single(document: &Value, destinations: &Destinations) -> Result<Self, Invalid> {
        document::read(document, |root| {
            let fields = root.closed_object(&["domain", "capability"])?;
            let domain = fields
                .required("domain")
                .and_then(|node| read_domain(&node));
            let definition = read_capability(&fields.required("capability")?, destinations);
            Some(Self {
                domain: domain?,
                capabilities: vec![definition?],
            })
        })
    }
}

impl Replacement {
    /// Reads `{"capability"}`, with or without `"domain"`.
    pub fn read(document: &Value, destinations: &Destinations) -> Result<Self, Invalid> {
        document::read(document, |root| {
            let fields = root.closed_object(&["domain", "capability"])?;
            let domain = fields
                .optional("domain")
                .and_then(|node| read_domain(&node));
            let definition = read_capability(&fields.required("capability")?, destinations)?;
            Some(Self { domain, definition })
        })
    }
}

/// The form of a credential ref, a feature flag and a channel.
pub fn is_label(text: &str) -> bool {
    let is_allowed = |byte: u8| byte.is_ascii_alphanumeric() || b"_-.:".contains(&byte);
    let starts_well = text.starts_with(|first: char| first.is_ascii_alphanumeric());
    starts_well && text.len() <= MAX_LABEL_CHARACTERS && text.bytes().all(is_allowed)
}

pub const LABEL_RULE: &str = "must be 1 to 128 letters, digits, \"_\", \"-\", \".\" or \":\", starting with a letter or digit";

pub fn read_label<'a>(node: &Node<'a>) -> Option<&'a str> {
    let text = node.string()?;
    node.or_fault(is_label(text).then_some(text), LABEL_RULE)
}

fn read_domain(node: &Node<'_>) -> Option<String> {
    node.text(MAX_LABEL_CHARACTERS).map(str::to_owned)
}

fn read_capabilities(list: &Node<'_>, destinations: &Destinations) -> Option<Vec<Arc<Definition>>> {
    if list.value.as_array().map_or(0, Vec::len) > MAX_CAPABILITIES {
        list.too_large(format!("must have at most {MAX_CAPABILITIES} capabilities"));
        return None;
    }
    let mut names = HashSet::new();
    list.list_of(1..=MAX_CAPABILITIES, |item| {
        let name = item.value["name"].as_str();
        if name.is_some_and(|name| !names.insert(name)) {
            item.fault_below("/name", "is used twice in this manifest; rename one");
        }
        read_capability(&item, destinations)
    })
}

#[cfg(test)]
mod tests;
