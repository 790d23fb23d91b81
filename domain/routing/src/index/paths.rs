//! What the URLs of a REST API say about which of its operations a question is likely to want.
//!
//! An imported API has dozens of operations whose descriptions differ by a word. Their paths tell
//! the main ones from the minor, and those that the message can fill from those that it cannot.

use std::collections::HashMap;
use std::sync::Arc;

use forgium_core::capability::{Capability, Method, Segment, path_fields};
use forgium_core::schema;
use forgium_text::tokens::tokens;
use forgium_text::{has_digit, humanise};

/// These are on the scale of a ranking's relevance, where the best match scores less than 1.
const PROMINENCE_WEIGHT: f32 = 0.04;
const MISSING_NUMBER_COST: f32 = 0.15;
const UNUSED_VALUE_COST: f32 = 0.05;

#[derive(Debug)]
pub struct PathIndex(Vec<Option<Operation>>);

/// A capability that is read with GET. The others keep their inputs out of their URLs.
#[derive(Debug)]
struct Operation {
    /// Grows with the operations beneath its path and with its filters, as a main resource's do.
    prominence: f32,
    parameters: usize,
    numeric_parameters: usize,
}

impl PathIndex {
    pub fn new(capabilities: &[Arc<Capability>]) -> Self {
        let mut beneath: HashMap<&str, usize> = HashMap::new();
        for url in capabilities.iter().map(|it| it.definition.url.as_str()) {
            for (end, _) in url.match_indices('/') {
                *beneath.entry(&url[..end]).or_default() += 1;
            }
        }
        let operation = |capability: &Arc<Capability>| {
            let definition = &capability.definition;
            let beneath = beneath
                .get(definition.url.trim_end_matches(".json"))
                .copied()
                .unwrap_or(0);
            (definition.method == Method::Get).then(|| Operation::of(capability, beneath))
        };
        Self(capabilities.iter().map(operation).collect())
    }

    /// For each capability, what to add to its relevance to `message`.
    pub fn priors(&self, message: &str) -> impl Iterator<Item = f32> {
        let (mut numbers, mut values) = (0, 0);
        for token in tokens(message).filter(|token| !token.is_address) {
            let is_number = has_digit(token.text);
            numbers += usize::from(is_number);
            // People write a path's parameters as the path does: "acme/shop".
            values += match token.text.matches('/').count() {
                slashes @ 1.. if token.text.contains(char::is_alphabetic) => slashes + 1,
                _ => usize::from(is_number),
            };
        }
        let prior = move |it: &Operation| {
            let missing = it.numeric_parameters.saturating_sub(numbers) as f32;
            let unused = values.saturating_sub(it.parameters).min(3) as f32;
            PROMINENCE_WEIGHT * it.prominence
                - MISSING_NUMBER_COST * missing
                - UNUSED_VALUE_COST * unused
        };
        self.0.iter().map(move |it| it.as_ref().map_or(0.0, prior))
    }
}

impl Operation {
    fn of(capability: &Capability, beneath: usize) -> Self {
        let input = &*capability.definition.input_schema.peek();
        let in_path: Vec<&str> = segments(capability).flat_map(path_fields).collect();
        let is_numeric =
            |name: &&&str| schema::type_of(&input["properties"][**name]) == Some("integer");
        let filters =
            schema::properties(input).filter(|(name, _)| !schema::is_required(input, name));
        Self {
            prominence: ((beneath + filters.count()) as f32).ln_1p(),
            parameters: in_path.len(),
            numeric_parameters: in_path.iter().filter(is_numeric).count(),
        }
    }
}

/// The fixed segments of a capability's path, as words. The last one names what it returns.
pub fn path_words(capability: &Capability) -> impl Iterator<Item = String> {
    let fixed = segments(capability)
        .filter_map(Segment::parse)
        .map(|it| it.fields.first().map_or(it.ending, |(before, _)| before))
        .map(|text| text.trim_end_matches(".json").trim_end_matches('.'));
    fixed.filter(|it| !it.is_empty()).map(humanise)
}

fn segments(capability: &Capability) -> impl Iterator<Item = &str> {
    let url = capability
        .definition
        .url
        .split('?')
        .next()
        .unwrap_or_default();
    // The scheme, the gap between its slashes and the host come first.
    url.split('/').skip(3)
}
