//! The fields that help to fill in arguments: examples, context bindings and image interpretation.
//! Each must agree with the input schema, which is `None` if nothing of it can be read.

use serde_json::Value;

use super::MAX_LABEL_CHARACTERS;
use super::capability::{MAX_DESCRIPTION_CHARACTERS, check_name};
use crate::capability::DocumentKind;
use crate::document::{Fields, Node, member_pointer};
use crate::schema::{self, Dialect, Validator};

const MAX_EXAMPLES: usize = 50;
const MAX_BINDING_ENTRIES: usize = 32;
const DOCUMENT_KINDS: usize = 3;

pub fn check(capability: &Fields<'_>, input: Option<&Value>) {
    if let Some(examples) = capability.optional("examples") {
        check_examples(&examples, input);
    }
    if let Some(bindings) = capability.optional("context_bindings") {
        bindings.list_of(0..=MAX_BINDING_ENTRIES, |binding| {
            check_binding(&binding, input)
        });
    }
    if let Some(interpretation) = capability.optional("image_interpretation") {
        check_image_interpretation(&interpretation, input);
    }
}

fn check_examples(list: &Node<'_>, input: Option<&Value>) {
    let examples = list.list(0..=MAX_EXAMPLES).unwrap_or_default();
    // An example holds only what its message says, so it may lack required fields.
    let validator = input
        .filter(|_| !examples.is_empty())
        .and_then(|input| Validator::for_input(&schema::relaxed(input)).ok());
    for example in examples {
        let Some(fields) = example.closed_object(&["message", "arguments"]) else {
            continue;
        };
        fields
            .required("message")
            .and_then(|message| message.text(MAX_DESCRIPTION_CHARACTERS));
        let arguments = fields.members().find(|(name, _)| *name == "arguments");
        if let (Some((_, arguments)), Some(validator)) = (arguments, &validator) {
            let faults = validator.validate(arguments.value).err();
            for fault in faults.unwrap_or_default() {
                arguments.fault_below(&fault.pointer, format!("{} (input_schema)", fault.message));
            }
        }
    }
}

fn check_binding(node: &Node<'_>, input: Option<&Value>) -> Option<()> {
    let binding =
        node.closed_object(&["input_property", "reference_fields", "source_capabilities"])?;
    if let Some(fields) = binding.required("reference_fields") {
        fields.list_of(1..=MAX_BINDING_ENTRIES, |field| {
            field.text(MAX_LABEL_CHARACTERS)
        });
    }
    if let Some(sources) = binding.required("source_capabilities") {
        sources
            .list(1..=MAX_BINDING_ENTRIES)
            .iter()
            .flatten()
            .for_each(check_name);
    }
    let bound = binding.required("input_property")?;
    let (name, input) = (bound.string()?, input?);
    let is_string = schema::property(input, name).and_then(schema::type_of) == Some("string");
    let fits = is_string && schema::is_required(input, name);
    bound.or_fault(
        fits.then_some(()),
        "must name a required string property of input_schema",
    )
}

fn check_image_interpretation(node: &Node<'_>, input: Option<&Value>) -> Option<()> {
    let interpretation = node.closed_object(&["document_kinds", "extraction_schema"])?;
    if let Some(kinds) = interpretation.required("document_kinds") {
        kinds.list_of(1..=DOCUMENT_KINDS, |kind| kind.choice::<DocumentKind>());
    }
    let extraction = interpretation.required("extraction_schema")?;
    if extraction.value.get("required").is_some() {
        let advice =
            "must be left out: an image may show only some fields, and input_schema decides";
        extraction.fault_below("/required", advice);
    }
    if extraction.passes(|extraction| schema::check(extraction, Dialect::Input)) {
        check_extracted_fields(&extraction, input?);
    }
    Some(())
}

fn check_extracted_fields(extraction: &Node<'_>, input: &Value) {
    if schema::properties(extraction.value).next().is_none() {
        extraction.fault_below(
            "/properties",
            "must declare the fields to read from the image",
        );
    }
    for (name, extracted) in schema::properties(extraction.value) {
        let objection = match schema::property(input, name) {
            None => "is not a property of input_schema; declare it there too",
            Some(taken) if schema::type_of(taken) != schema::type_of(extracted) => {
                "must have the same type as in input_schema"
            }
            Some(_) => continue,
        };
        extraction.fault_below(&member_pointer("/properties", name), objection);
    }
}
