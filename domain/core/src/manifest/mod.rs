//! The rules that a capability must meet to be published. Every fault is reported at once, with
//! what to write instead.

mod auth;
mod bound_inputs;
mod capability;
mod endpoint;
mod file;
mod headers;
mod hints;
mod json_schema;
mod label;
mod mcp;
mod plan;
mod trials;
mod variables;

use std::collections::HashSet;
use std::sync::Arc;

use serde_json::Value;
use utoipa::ToSchema;

pub use capability::read_capability;
pub use file::{PlacedFault, read_file};
pub use headers::{HEADER_VALUE_RULE, is_header_value};
pub use json_schema::{JSON_SCHEMA, capability_schema, components};
pub use label::{LABEL_RULE, Label, is_label, read_label};
pub use plan::{Action, Difference, Live, Plan, Step};
pub use trials::trial_arguments;
pub use variables::{Variables, is_variable_name};

use crate::capability::{Definition, Destinations};
use crate::document::{self, Invalid, Node};

pub const MAX_MANIFEST_BYTES: usize = 4 << 20;
pub const MAX_CAPABILITIES: usize = 1_000;
pub const MAX_LABEL_CHARACTERS: usize = 128;
pub const RESERVED_PREFIX: &str = "forgium_";

#[derive(Clone, Debug)]
pub struct Manifest {
    pub domain: String,
    pub capabilities: Vec<Arc<Definition>>,
}

#[derive(ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewCapability {
    #[schema(min_length = 1, max_length = 128)]
    domain: String,
    #[schema(schema_with = capability_schema)]
    capability: Arc<Definition>,
}

/// A complete new definition for an existing capability.
#[derive(Clone, Debug, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(as = RevisedCapability)]
pub struct Replacement {
    /// Kept if left out.
    #[schema(min_length = 1, max_length = 128)]
    pub domain: Option<String>,
    #[schema(rename = "capability", schema_with = capability_schema)]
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

    /// Reads a [`NewCapability`], as a manifest of one.
    pub fn read_single(document: &Value, destinations: &Destinations) -> Result<Self, Invalid> {
        let single = document::read(document, |root| NewCapability::read(root, destinations))?;
        Ok(Self {
            domain: single.domain,
            capabilities: vec![single.capability],
        })
    }
}

impl NewCapability {
    fn read(root: Node<'_>, destinations: &Destinations) -> Option<Self> {
        let fields = root.closed_object(&["domain", "capability"])?;
        let domain = fields
            .required("domain")
            .and_then(|node| read_domain(&node));
        let capability = read_capability(&fields.required("capability")?, destinations)?;
        Some(Self {
            domain: domain?,
            capability,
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
