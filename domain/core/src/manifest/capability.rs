//! The rules for one capability. Those for its endpoint and its hints have modules of their own.

use std::borrow::Cow;
use std::sync::Arc;

use serde_json::Value;

use super::json_schema::required;
use super::{RESERVED_PREFIX, bound_inputs, endpoint, hints, mcp, read_label};
use crate::capability::{
    Definition, Destinations, Method, ResultHandling, ResultVisibility, Template,
};
use crate::document::{self, Fields, Node, is_unwieldy_number};
use crate::interaction;
use crate::schema::{self, Dialect};

/// A capability is one event, which must fit in a NATS message.
pub const MAX_CAPABILITY_BYTES: usize = 256 << 10;
pub const MAX_DESCRIPTION_CHARACTERS: usize = 2_000;
const MAX_BUSINESS_RULES: usize = 50;
const MAX_CHANNELS: usize = 20;
const MAX_TEMPLATE_CHARACTERS: usize = 8_000;

pub const CAPABILITY_FIELDS: [&str; 27] = [
    "name",
    "description",
    "when_to_use",
    "method",
    "url",
    "mcp_tool",
    "mcp_headers",
    "mcp_assume_read_only",
    "auth",
    "safe_headers",
    "bound_headers",
    "bound_inputs",
    "input_schema",
    "output_schema",
    "business_rules",
    "examples",
    "side_effect",
    "requires_approval",
    "timeout_ms",
    "retry_count",
    "result_handling",
    "result_visibility",
    "response_template",
    "allowed_channels",
    "feature_flag",
    "context_bindings",
    "image_interpretation",
];

pub fn read_capability(node: &Node<'_>, destinations: &Destinations) -> Option<Arc<Definition>> {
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
    let input = input.as_deref();
    let method: Option<Method> = required(&capability, "method").and_then(|node| node.choice());
    endpoint::check(&capability, method, input, destinations);
    mcp::check(&capability, method, input);
    let offered = bound_inputs::check(&capability, input);
    hints::check(&capability, offered.as_ref());
    check_result_handling(&capability, output.as_deref());
    for name in [
        "input_schema",
        "output_schema",
        "examples",
        "image_interpretation",
    ] {
        capability.optional(name).inspect(check_no_nul);
    }
}

/// As much of the schema as other fields can be checked against.
fn checked_schema<'a>(
    capability: &Fields<'a>,
    name: &str,
    dialect: Dialect,
) -> Option<Cow<'a, Value>> {
    let node = required(capability, name)?;
    match node.passes(|node| schema::check(node, dialect)) {
        true => Some(Cow::Borrowed(node.value)),
        false => schema::salvage(node.value, dialect).map(Cow::Owned),
    }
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

pub fn check_name(node: &Node<'_>) {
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

    let side_effect = required(capability, "side_effect");
    if let Some(node) = side_effect.filter(|node| node.value != "read") {
        node.fault(format!("must be \"read\"; {INSTEAD}"));
    }
    let approval = required(capability, "requires_approval");
    if let Some(node) = approval.filter(|node| node.value != false) {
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
    capability
        .optional("result_visibility")
        .and_then(|node| node.choice::<ResultVisibility>());
    let template = capability.optional("response_template");
    if handling != Some(ResultHandling::HostInteraction) {
        template.inspect(|template| check_template(template, output));
        return;
    }
    if let Some(template) = template {
        template.fault("cannot be used with \"host_interaction\", whose result goes to the host");
    }
    let schema = capability.optional("output_schema");
    if let Some(schema) = schema.filter(|it| Some(it.value) == output) {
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

/// Refuses a NUL in the fields whose strings and keys no other check reads.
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
