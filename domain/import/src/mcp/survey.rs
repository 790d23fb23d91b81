//! What a server offers, for someone who has yet to choose what to import.

use forgium_core::mcp::{Listing, is_read_only};
use forgium_core::schema;
use serde_json::Value;

use crate::openapi::{Candidate, MAX_SUMMARY_CHARACTERS, prose};

pub fn survey(listing: &Listing) -> Vec<Candidate> {
    let describe = |tool: &Value| {
        let inputs = schema::properties(&tool["inputSchema"]);
        Some(Candidate {
            id: tool["name"].as_str()?.to_owned(),
            summary: prose(&tool["description"], MAX_SUMMARY_CHARACTERS),
            inputs: inputs.map(|(name, _)| name.to_owned()).collect(),
            may_write: !is_read_only(tool),
            is_administrative: false,
        })
    };
    listing.tools.iter().filter_map(describe).collect()
}
