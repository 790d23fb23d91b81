//! What an integrator declared about a capability.
//!
//! Decoding checks no rule, because a stored definition must open for ever. `manifest` has the rules.

use std::collections::BTreeMap;
use std::time::Duration;

use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::value::RawValue;
use serde_json::{Map, Value};

use super::{Auth, LazySchema, footprint};
use crate::document::whole_number;
use crate::event::{StoredDefinition, Undecodable};
use crate::identity::Source;
use crate::mcp::ParameterHeaders;
use crate::schema;

#[derive(Debug, PartialEq, Deserialize)]
#[serde(remote = "Self")]
pub struct Definition {
    pub name: String,
    pub description: String,
    pub when_to_use: String,
    pub method: Method,
    pub url: String,
    /// The tool to call, if `url` is an MCP server's.
    pub mcp_tool: Option<String>,
    #[serde(default)]
    pub mcp_headers: ParameterHeaders,
    /// The integrator vouches for a tool that its server does not mark read-only.
    #[serde(default)]
    pub mcp_assume_read_only: bool,
    pub auth: Auth,
    #[serde(default)]
    pub safe_headers: BTreeMap<String, String>,
    #[serde(default)]
    pub bound_headers: BTreeMap<String, Source>,
    #[serde(default)]
    pub bound_inputs: BTreeMap<String, Source>,
    /// The inputs that an engine may give. The bound ones have been taken out, so that nothing which
    /// reads this schema can offer them or accept them.
    pub input_schema: LazySchema,
    /// The schema of an object that holds the bound inputs.
    #[serde(skip)]
    pub(super) bound_schema: Value,
    pub output_schema: LazySchema,
    #[serde(default)]
    pub business_rules: Vec<String>,
    #[serde(default)]
    pub examples: Vec<Example>,
    #[serde(deserialize_with = "whole")]
    pub timeout_ms: u64,
    #[serde(deserialize_with = "whole")]
    pub retry_count: u32,
    #[serde(default)]
    pub result_handling: ResultHandling,
    #[serde(default)]
    pub result_visibility: ResultVisibility,
    pub response_template: Option<String>,
    pub allowed_channels: Option<Vec<String>>,
    pub feature_flag: Option<String>,
    #[serde(default)]
    pub context_bindings: Vec<ContextBinding>,
    pub image_interpretation: Option<ImageInterpretation>,
    /// The document as it was written, which is what is stored and shown.
    #[serde(skip)]
    source: String,
    #[serde(skip)]
    footprint: usize,
}

impl Definition {
    pub fn from_json(document: &Value) -> serde_json::Result<Self> {
        Self::from_source(document.to_string())
    }

    pub fn from_stored(stored: &StoredDefinition) -> Result<Self, Undecodable> {
        Ok(Self::from_source(stored.json().to_owned())?)
    }

    fn from_source(source: String) -> serde_json::Result<Self> {
        let mut fields = Self::deserialize(&mut serde_json::Deserializer::from_str(&source))?;
        if !fields.bound_inputs.is_empty() {
            let mut offered = fields.input_schema.peek().into_owned();
            let bound = fields.bound_inputs.keys().map(String::as_str);
            fields.bound_schema = schema::take_properties(&mut offered, bound);
            fields.input_schema = LazySchema::of(&offered)?;
        }
        Ok(Self {
            footprint: footprint::of_json(&source),
            source,
            ..fields
        })
    }

    pub fn to_stored(&self) -> StoredDefinition {
        let json = RawValue::from_string(self.source.clone());
        StoredDefinition(json.expect("the source was written from a JSON value"))
    }

    /// The document as compact JSON.
    pub fn source(&self) -> &str {
        &self.source
    }

    /// About how many bytes it takes when all of it is parsed.
    pub fn footprint(&self) -> usize {
        self.footprint
    }

    pub(crate) fn has_parsed_schema(&self) -> bool {
        self.input_schema.is_parsed() || self.output_schema.is_parsed()
    }

    /// The schema of the offered inputs, and that of the bound ones.
    pub(crate) fn input_schemas(&self) -> [&Value; 2] {
        [&self.input_schema, &self.bound_schema]
    }

    pub fn timeout(&self) -> Duration {
        Duration::from_millis(self.timeout_ms)
    }

    /// The parts of an identity without which it cannot be called.
    pub fn sources(&self) -> impl Iterator<Item = &Source> {
        let token = (self.auth == Auth::UserToken).then_some(&Source::UserToken);
        let bound = self.bound_inputs.values();
        bound.chain(self.bound_headers.values()).chain(token)
    }

    pub(crate) fn allows_channel(&self, channel: &str) -> bool {
        let allows = |allowed: &String| allowed == "*" || allowed == channel;
        self.allowed_channels
            .as_ref()
            .is_none_or(|channels| channels.iter().any(allows))
    }
}

/// serde alone refuses the `5000.0` that a manifest may hold.
fn whole<'de, D: Deserializer<'de>, T: TryFrom<u64>>(deserializer: D) -> Result<T, D::Error> {
    whole_number(&Value::deserialize(deserializer)?)
        .and_then(|number| number.try_into().ok())
        .ok_or_else(|| serde::de::Error::custom("expected a whole number"))
}

impl<'de> Deserialize<'de> for Definition {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Self::from_json(&Value::deserialize(deserializer)?).map_err(serde::de::Error::custom)
    }
}

impl Serialize for Definition {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serde_json::from_str::<&RawValue>(&self.source)
            .map_err(serde::ser::Error::custom)?
            .serialize(serializer)
    }
}

#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    Serialize,
    Deserialize,
    strum::EnumString,
    strum::VariantNames,
)]
#[serde(rename_all = "UPPERCASE")]
#[strum(serialize_all = "UPPERCASE")]
pub enum Method {
    Post,
    Get,
}

#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, strum::EnumString, strum::VariantNames,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum ResultHandling {
    #[default]
    Grounded,
    HostInteraction,
}

/// Whether a model may see a capability's results.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, strum::EnumString, strum::VariantNames,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum ResultVisibility {
    #[default]
    Model,
    Hidden,
}

#[derive(Debug, PartialEq, Deserialize)]
pub struct Example {
    pub message: String,
    #[serde(default)]
    pub arguments: Map<String, Value>,
}

#[derive(Debug, PartialEq, Eq, Deserialize)]
pub struct ContextBinding {
    pub input_property: String,
    pub reference_fields: Vec<String>,
    pub source_capabilities: Vec<String>,
}

#[derive(Debug, PartialEq, Deserialize)]
pub struct ImageInterpretation {
    pub document_kinds: Vec<DocumentKind>,
    pub extraction_schema: Value,
}

#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    Serialize,
    Deserialize,
    strum::EnumString,
    strum::VariantNames,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum DocumentKind {
    BankTransferReceipt,
    Invoice,
    Receipt,
}
