//! BM25 over what each capability says about itself.

use std::collections::HashMap;
use std::sync::Arc;

use forgium_core::capability::{Capability, Example};
use forgium_core::schema;
use forgium_text::{content_words, humanise, stem};
use serde_json::Value;

use super::paths::path_words;
use super::purpose;

/// BM25's `k1` and `b`.
const SATURATION: f32 = 1.5;
const LENGTH_PENALTY: f32 = 0.6;
/// What a word counts for in a schema, where one in the description or an example counts for 1.
const FIELD_WEIGHT: f32 = 0.5;
/// What all the words of an output count for at most. A reply with hundreds of fields would otherwise
/// match any message, and drown the few words that say what it is.
const MAX_OUTPUT_WEIGHT: f32 = 16.0;
/// Deeper fields belong to something that the reply only mentions, such as an issue's author.
const OUTPUT_DEPTH: usize = 2;

/// The stems of the words that carry meaning.
pub fn terms(text: &str) -> Vec<String> {
    content_words(text).iter().map(|word| stem(word)).collect()
}

#[derive(Debug)]
pub struct WordIndex {
    size: usize,
    /// For each term, the positions of the capabilities that use it and how much, from 0 to 1.
    postings: HashMap<String, Vec<(usize, f32)>>,
}

impl WordIndex {
    pub fn new(capabilities: &[Arc<Capability>]) -> Self {
        let documents: Vec<_> = capabilities.iter().map(|it| term_counts(it)).collect();
        let lengths: Vec<f32> = documents.iter().map(|it| it.values().sum()).collect();
        let mean_length = lengths.iter().sum::<f32>() / lengths.len() as f32;

        let mut postings: HashMap<_, Vec<_>> = HashMap::new();
        for (position, counts) in documents.into_iter().enumerate() {
            let verbosity = 1.0 + LENGTH_PENALTY * (lengths[position] / mean_length - 1.0);
            for (term, count) in counts {
                let strength = count / (count + SATURATION * verbosity);
                postings.entry(term).or_default().push((position, strength));
            }
        }
        Self {
            size: capabilities.len(),
            postings,
        }
    }

    /// How many capabilities use this stem.
    pub fn users_of(&self, term: &str) -> usize {
        self.postings.get(term).map_or(0, Vec::len)
    }

    /// For each capability, its BM25 as a share of the most that the known words of `message`
    /// could score.
    pub fn scores(&self, message: &str) -> Vec<f32> {
        let mut said = terms(message);
        said.sort_unstable();
        said.dedup();

        let mut scores = vec![0.0; self.size];
        let mut most = f32::MIN_POSITIVE;
        for users in said.iter().filter_map(|term| self.postings.get(term)) {
            let rarity = ((self.size as f32 + 1.0) / (users.len() as f32 + 0.5)).ln();
            most += rarity;
            for &(position, strength) in users {
                scores[position] += rarity * strength;
            }
        }
        scores.iter().map(|score| score / most).collect()
    }
}

type Counts = HashMap<String, f32>;

fn term_counts(capability: &Capability) -> Counts {
    let definition = &capability.definition;
    let mut counts = Counts::new();
    count(&mut counts, &purpose(capability), 1.0);
    for example in &definition.examples {
        count(&mut counts, &without_names(example), 1.0);
    }
    for words in path_words(capability) {
        count(&mut counts, &words, 1.0);
    }
    count_fields(
        &mut counts,
        &definition.input_schema.peek(),
        schema::MAX_DEPTH,
    );

    let mut output = Counts::new();
    count_fields(&mut output, &definition.output_schema.peek(), OUTPUT_DEPTH);
    let share = (MAX_OUTPUT_WEIGHT / output.values().sum::<f32>()).min(1.0);
    for (term, weight) in output {
        *counts.entry(term).or_default() += weight * share;
    }
    counts
}

/// The names in an example are arbitrary, and would attract any message about a namesake.
fn without_names(example: &Example) -> String {
    let values = example.arguments.values().filter_map(Value::as_str);
    let names = values.filter(|value| value.starts_with(char::is_uppercase));
    names.fold(example.message.clone(), |text, name| {
        text.replacen(name, "", 1)
    })
}

fn count_fields(counts: &mut Counts, parent: &Value, depth: usize) {
    if let Some(items) = parent.get("items") {
        count_fields(counts, items, depth);
    }
    for (name, field) in schema::properties(parent) {
        count(counts, &humanise(name), FIELD_WEIGHT);
        let options = field["enum"].as_array().into_iter().flatten();
        let texts = options.chain([&field["title"], &field["description"]]);
        for text in texts.filter_map(Value::as_str) {
            count(counts, text, FIELD_WEIGHT);
        }
        if depth > 1 {
            count_fields(counts, field, depth - 1);
        }
    }
}

fn count(counts: &mut Counts, text: &str, weight: f32) {
    for term in terms(text) {
        *counts.entry(term).or_default() += weight;
    }
}
