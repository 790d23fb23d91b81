//! The rules that a capability must meet to be published. Every fault is reported at once, with
//! what to write instead.

mod endpoint;
mod file;
mod hints;
mod json_schema;
mod plan;

use std::collections::HashSet;
use std::sync::Arc;

use serde_json::Value;

pub use file::{PlacedFault, read_file};
pub use json_schema::{JSON_SCHEMA, capability_schema, components};
pub use plan::{Action, Change, Live, Plan, Step};

use crate::capability::{Definition, Destinations, Method, ResultHandling, Template};
use crate::document::{self, Fields, Invalid, Node, is_unwieldy_number};
use crate::interaction;
use crate::schema::{self, Dialect};
use json_schema::required;

pub const MAX_MANIFEST_BYTES: usize = 4 << 20;
/// A capability is one event, which must fit in a NATS message.
pub const MAX_CAPABILITY_BYTES: usize = 256 << 10;
pub const MAX_CAPABILITIES: usize = 1_000;
pub const MAX_DESCRIPTION_CHARACTERS: usize = 2_000;
const MAX_BUSINESS_RULES: usize = 50;
const MAX_CHANNELS: usize = 20;
pub(crate) const MAX_LABEL_CHARACTERS: usize = 128;
const MAX_TEMPLATE_CHARACTERS: usize = 8_000;
pub(crate) const RESERVED_PREFIX: &str = "forgium_";

pub const CAPABILITY_FIELDS: [&str; 21] = [
    "name",
    "description",
    "when_to_use",
    "method",
    "url",
    "auth",
    "safe_headers",
    "input_schema",
    "output_schema",
    "business_rules",
    "examples",
    "side_effect",
    "requires_approval",
    "timeout_ms",
    "retry_count",
    "result_handling",
    "response_template",
    "allowed_channels",
    "feature_flag",
    "context_bindings",
    "image_interpretation",
];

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
    if list
        .value
        .as_array()
        .is_some_and(|items| items.len() > MAX_CAPABILITIES)
    {
        list.too_large(format!("must have at most {MAX_CAPABILITIES} capabilities"));
        return None;
    }
    let mut names = HashSet::new();
    list.list_of(1..=MAX_CAPABILITIES, |item| {
        if item.value["name"]
            .as_str()
            .is_some_and(|name| !names.insert(name))
        {
            item.fault_below("/name", "is used twice in this manifest; rename one");
        }
        read_capability(&item, destinations)
    })
}

fn read_capability(node: &Node<'_>, destinations: &Destinations) -> Option<Arc<Definition>> {
    if node.value.to_string().len() > MAX_CAPABILITY_BYTES {
        node.too_large(format!("is larger than {} KiB", MAX_CAPABILITY_BYTES >> 10));
        return None;
    }
    // Later checks compile schemas, which is only safe once the numbers are known to be modest.
    let is_valid = node.passes(check_numbers) && node.passes(|node| check(node, destinations));
    if !is_valid {
        return None;
    }
    let mut document = node.value.clone();
    document
        .as_object_mut()?
        .retain(|_, member| !member.is_null());
    let definition =
        Definition::from_json(&document).inspect_err(|error| node.fault(error.to_string()));
    definition.ok().map(Arc::new)
}

fn check(node: &Node<'_>, destinations: &Destinations) {
    let Some(capability) = node.closed_object(&CAPABILITY_FIELDS) else {
        return;
    };
    check_identity(&capability);
    check_read_only(&capability);
    check_eligibility(&capability);
    let input = checked_schema(&capability, "input_schema", Dialect::Input);
    let output = checked_schema(&capability, "output_schema", Dialect::Output);
    let method: Option<Method> = required(&capability, "method").and_then(|node| node.choice());
    endpoint::check(&capability, method, input, destinations);
    hints::check(&capability, input);
    check_result_handling(&capability, output);
    for name in [
        "input_schema",
        "output_schema",
        "examples",
        "image_interpretation",
    ] {
        capability.optional(name).inspect(check_no_nul);
    }
}

/// The schema, if it is sound enough for other fields to be checked against.
fn checked_schema<'a>(capability: &Fields<'a>, name: &str, dialect: Dialect) -> Option<&'a Value> {
    let node = required(capability, name)?;
    node.passes(|node| schema::check(node, dialect))
        .then_some(node.value)
}

fn check_identity(capability: &Fields<'_>) {
    required(capability, "name").inspect(check_name);
    for name in ["description", "when_to_use"] {
        required(capability, name).and_then(|node| node.text(MAX_DESCRIPTION_CHARACTERS));
    }
    if let Some(rules) = capability.optional("business_rules") {
        rules.list_of(0..=MAX_BUSINESS_RULES, |rule| {
            rule.text(MAX_DESCRIPTION_CHARACTERS)
        });
    }
}

fn check_name(node: &Node<'_>) {
    match node.string() {
        Some(name) if !interaction::is_machine_name(name) => node.fault(
            "must be 2 to 64 lower-case letters, digits or \"_\", starting with a letter, \
             such as \"lookup_person\"",
        ),
        Some(name) if name.starts_with(RESERVED_PREFIX) => {
            node.fault(format!(
                "must not start with \"{RESERVED_PREFIX}\", which is reserved"
            ));
        }
        _ => {}
    }
}

fn check_read_only(capability: &Fields<'_>) {
    const INSTEAD: &str = "to change data, prepare the operation with \"result_handling\": \
        \"host_interaction\" and let the host perform it";

    if let Some(node) = required(capability, "side_effect").filter(|node| node.value != "read") {
        node.fault(format!("must be \"read\"; {INSTEAD}"));
    }
    if let Some(node) = required(capability, "requires_approval").filter(|node| node.value != false)
    {
        node.fault(format!("must be false; {INSTEAD}"));
    }
}

fn check_eligibility(capability: &Fields<'_>) {
    if let Some(channels) = capability.optional("allowed_channels") {
        channels.list_of(0..=MAX_CHANNELS, |channel| match channel.value.as_str() {
            Some("*") => Some("*"),
            _ => read_label(&channel),
        });
    }
    capability
        .optional("feature_flag")
        .and_then(|flag| read_label(&flag));
}

fn check_result_handling(capability: &Fields<'_>, output: Option<&Value>) {
    let handling = capability
        .optional("result_handling")
        .and_then(|node| node.choice());
    let template = capability.optional("response_template");
    if handling != Some(ResultHandling::HostInteraction) {
        template.inspect(|template| check_template(template, output));
        return;
    }
    if let Some(template) = template {
        template.fault("cannot be used with \"host_interaction\", whose result goes to the host");
    }
    if let Some(schema) = capability
        .optional("output_schema")
        .filter(|_| output.is_some())
    {
        interaction::check_output_schema(&schema);
    }
}

fn check_template(node: &Node<'_>, output: Option<&Value>) {
    let Some(source) = node.text(MAX_TEMPLATE_CHARACTERS) else {
        return;
    };
    match (Template::compile(source), output) {
        (Err(error), _) => node.fault(format!("is not a valid template: {error}")),
        (Ok(template), Some(output)) => {
            let mut unknown = Vec::from_iter(template.variables());
            unknown.retain(|name| schema::property(output, name).is_none());
            unknown.sort();
            for name in unknown {
                node.fault(format!(
                    "uses \"{name}\", which output_schema does not declare; \
                     use one of its properties, or \"result\" for the whole"
                ));
            }
        }
        (Ok(_), None) => {}
    }
}

fn check_numbers(node: &Node<'_>) {
    if is_unwieldy_number(node.value) {
        node.fault("is too large a number; use at most 100 digits and an exponent up to 400");
    } else if document::any_scalar(node.value, &mut is_unwieldy_number) {
        node.children().iter().for_each(check_numbers);
    }
}

/// For the fields whose strings and keys no other check reads.
fn check_no_nul(node: &Node<'_>) {
    let has_nul = |text: &str| text.contains('\0');
    let is_at_fault = match node.value {
        Value::String(text) => has_nul(text),
        Value::Object(members) => members.keys().any(|name| has_nul(name)),
        _ => false,
    };
    if is_at_fault {
        node.fault("must not hold a NUL character");
    }
    node.children().iter().for_each(check_no_nul);
}

#[cfg(test)]
mod tests;
