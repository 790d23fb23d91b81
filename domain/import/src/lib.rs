//! Manifests made from other descriptions of an API.

pub mod mcp;
pub mod openapi;
