//! Whether a follow-up asks for what the last capability gives, in words that its manifest lacks.
//!
//! The embedding of "¿Y su celular?" is far from those of whole requests, but that of "celular" is
//! close to that of the field "Teléfono". So single words are compared.

use forgium_conversation::Turn;
use forgium_core::capability::Capability;
use forgium_core::schema;
use forgium_text::humanise;

use super::follow_up::leaves_out_its_subject;
use super::remark::Resemblance;
use super::sentence::{Kind, Sentence};
use super::utterance::Utterance;
use crate::CatalogIndex;
use crate::index::purpose;
use crate::ranking::Embedding;

/// More unknown words than these are another request.
const MAX_UNKNOWN_WORDS: usize = 2;
/// Of each kind. They are embedded while the user waits.
const MAX_KNOWN_WORDS: usize = 24;
/// The cosine from which a word names an output.
const SYNONYM: f32 = 0.77;
/// A description's words may be as broad as "person", so only their translations count.
const TRANSLATION: f32 = 0.9;

/// The words to embed and compare.
pub struct Synonyms {
    unknown: Vec<String>,
    /// Each with the cosine that an unknown word must reach.
    known: Vec<(String, f32)>,
}

impl Synonyms {
    /// `None` unless the message leans on the last call, with a few words that its capability lacks.
    pub fn in_question(turn: &Turn, index: &CatalogIndex) -> Option<Self> {
        let said = Utterance::new(turn, index, None, Resemblance::default());
        let (topic, _) = said.topic().filter(|_| leaves_out_its_subject(&said))?;
        let words = said.gist.tokens.iter().filter(|it| it.kind == Kind::Word);
        let unknown = words.filter(|it| !topic.book.knows(it));
        let unknown =
            Vec::from_iter(unknown.map(|it| turn.message[it.span.clone()].to_lowercase()));
        let outputs = outputs(topic.capability)
            .into_iter()
            .map(|it| (it, SYNONYM));
        let described = described(topic.capability).into_iter();
        let known = outputs
            .chain(described.map(|it| (it, TRANSLATION)))
            .collect();
        (1..=MAX_UNKNOWN_WORDS)
            .contains(&unknown.len())
            .then_some(Self { unknown, known })
    }

    pub fn texts(&self) -> Vec<String> {
        let known = self.known.iter().map(|(word, _)| word);
        self.unknown.iter().chain(known).cloned().collect()
    }

    /// Whether each unknown word means a known one. Takes one vector for each of [`Self::texts`].
    pub fn are_found(&self, vectors: Vec<Vec<f32>>) -> bool {
        let all = Vec::from_iter(vectors.into_iter().map(|it| Embedding::new(vec![it])));
        let Some((unknown, known)) = all.split_at_checked(self.unknown.len()) else {
            return false;
        };
        unknown.iter().all(|word| {
            let mut known = known.iter().zip(&self.known);
            known.any(|(it, (_, least))| it.cosine(word) >= *least)
        })
    }
}

/// The names and titles of what the capability returns. An input is what the user has already.
fn outputs(capability: &Capability) -> Vec<String> {
    let definition = &capability.definition;
    let output = &*definition.output_schema;
    let is_new = |name: &str| schema::property(&definition.input_schema, name).is_none();
    let fields = schema::properties(output.get("items").unwrap_or(output));
    let labels = fields
        .filter(|(name, _)| is_new(name))
        .flat_map(|(name, field)| {
            let title = field["title"].as_str().map(str::to_owned);
            [humanise(name)].into_iter().chain(title)
        });
    labels.take(MAX_KNOWN_WORDS).collect()
}

fn described(capability: &Capability) -> Vec<String> {
    let purpose = purpose(capability);
    let mut words: Vec<String> = Vec::new();
    for token in Sentence::new(&purpose).tokens {
        let word = purpose[token.span].to_lowercase();
        if token.kind == Kind::Word && words.len() < MAX_KNOWN_WORDS && !words.contains(&word) {
            words.push(word);
        }
    }
    words
}
