//! How close a message is to each capability, given their embeddings.

use std::iter;

use forgium_core::capability::{Capability, Method};
use forgium_core::schema;
use forgium_text::humanise;
use sha2::{Digest, Sha256};

use crate::index::{path_words, purpose};

pub type PassagesDigest = [u8; 32];

/// The texts whose embeddings make a capability's [`Embedding`].
pub struct Passages {
    pub texts: Vec<String>,
    /// Equal texts have equal digests, so revisions that differ only in their URL share one.
    pub digest: PassagesDigest,
}

impl Passages {
    /// `model` tells one embedding model from another.
    pub fn of(capability: &Capability, model: &[u8]) -> Self {
        let examples = capability.definition.examples.iter();
        let mut texts: Vec<_> = iter::once(purpose(capability))
            .chain(examples.map(|example| example.message.clone()))
            .collect();
        if capability.definition.examples.is_empty() && capability.definition.method == Method::Get
        {
            texts.extend(in_place_of_examples(capability));
        }
        // A manifest holds no NUL, so this join is unambiguous.
        let digest = Sha256::new_with_prefix(model).chain_update(texts.join("\0"));
        let digest = digest.finalize().into();
        Self { texts, digest }
    }
}

/// What a REST operation returns, by the end of its path and by its fields. Users ask in those words.
fn in_place_of_examples(capability: &Capability) -> Vec<String> {
    const MAX_FIELDS: usize = 40;

    let Some(resource) = path_words(capability).last() else {
        return Vec::new();
    };
    let output = &*capability.definition.output_schema.peek();
    let fields = schema::properties(output.get("items").unwrap_or(output));
    let names: Vec<String> = fields
        .take(MAX_FIELDS)
        .map(|(name, _)| humanise(name))
        .collect();
    let listed = Some(names.join(", ")).filter(|it| !it.is_empty());
    iter::once(resource).chain(listed).collect()
}

/// One revision of a capability: the centroid of its passages, at length 1.
#[derive(Debug)]
pub struct Embedding(pub Vec<f32>);

impl Embedding {
    /// Takes the embeddings of [`Passages`], which are all of one length.
    pub fn new(passages: Vec<Vec<f32>>) -> Self {
        let dimensions = passages.first().map_or(0, Vec::len);
        let sum: Vec<f32> = (0..dimensions)
            .map(|dimension| passages.iter().map(|vector| vector[dimension]).sum())
            .collect();
        Self(unit(&sum))
    }

    pub fn cosine(&self, other: &Self) -> f32 {
        dot(&self.0, &other.0)
    }
}

/// A message's cosine to each eligible capability, in catalogue order.
#[derive(Clone, Debug)]
pub struct Similarity(Vec<f32>);

impl Similarity {
    pub fn new<'a>(message: &[f32], eligible: impl IntoIterator<Item = &'a Embedding>) -> Self {
        Self::of_some(message, eligible.into_iter().map(Some))
    }

    /// A capability whose embedding is not ready gets the others' mean, so its words decide its place.
    pub fn of_some<'a>(
        message: &[f32],
        eligible: impl IntoIterator<Item = Option<&'a Embedding>>,
    ) -> Self {
        let message = unit(message);
        let cosines = Vec::from_iter(eligible.into_iter().map(|it| Some(dot(&message, &it?.0))));
        let known = cosines.iter().flatten();
        let mean = known.clone().sum::<f32>() / known.count().max(1) as f32;
        Self(cosines.iter().map(|it| it.unwrap_or(mean)).collect())
    }

    /// `position` is in [`Catalog::eligible`](forgium_core::catalog::Catalog::eligible).
    pub fn to(&self, position: usize) -> f32 {
        self.0.get(position).copied().unwrap_or_default()
    }
}

fn unit(vector: &[f32]) -> Vec<f32> {
    let length = dot(vector, vector).sqrt().max(f32::MIN_POSITIVE);
    vector.iter().map(|value| value / length).collect()
}

fn dot(a: &[f32], b: &[f32]) -> f32 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}
