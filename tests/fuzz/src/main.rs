//! Feeds the parser that `PARSER` names with generated input. Run it with `make fuzz`.
//!
//! A panic, a broken promise, a slow input or a large allocation is a finding.
#![no_main]

mod capabilities;
mod documents;
mod fixtures;
mod graft;
mod images;
mod prose;
mod protocols;

use std::sync::LazyLock;

use libfuzzer_sys::{fuzz_mutator, fuzz_target, fuzzer_mutate};

type Check = fn(&[u8]);

/// Each has its seed inputs under the same name in `seeds/`.
static CHECK: LazyLock<Check> =
    LazyLock::new(
        || match std::env::var("PARSER").unwrap_or_default().as_str() {
            "audit" => documents::audit,
            "body" => documents::body,
            "builtin" => |input| as_text(input, prose::builtin),
            "draft" => |input| as_text(input, prose::draft),
            "exclusions" => |input| as_text(input, capabilities::exclusions),
            "extractor" => |input| as_text(input, images::extractor),
            "figures" => |input| as_text(input, prose::figures),
            "front_end" => protocols::front_end,
            "grounding" => |input| as_text(input, prose::grounding),
            "image" => images::admission,
            "interaction" => documents::interaction,
            "manifest" => documents::manifest,
            "openapi" => documents::openapi,
            "provenance" => |input| as_text(input, prose::provenance),
            "redaction" => |input| as_text(input, prose::redaction),
            "reply" => protocols::reply,
            "request" => capabilities::request,
            "schema" => capabilities::schema,
            "template" => |input| as_text(input, capabilities::template),
            "tools" => protocols::tools,
            _ => panic!("set PARSER to the name of a folder in tests/fuzz/seeds"),
        },
    );

fn as_text(input: &[u8], check: fn(&str)) {
    check(&String::from_utf8_lossy(input));
}

fuzz_target!(|input: &[u8]| CHECK(input));

fuzz_mutator!(|buffer: &mut [u8], size: usize, most: usize, seed: u32| {
    let grafted = seed
        .is_multiple_of(2)
        .then(|| graft::graft(&buffer[..size], seed / 2));
    match grafted.flatten().filter(|json| json.len() <= most) {
        Some(json) => {
            buffer[..json.len()].copy_from_slice(json.as_bytes());
            json.len()
        }
        None => fuzzer_mutate(buffer, size, most),
    }
});
