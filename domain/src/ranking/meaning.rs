//! How close a message is to each capability, given their embeddings.

use std::iter;

use super::purpose;
use crate::capability::Capability;

/// The texts whose embeddings make a capability's [`Meaning`].
pub fn passages(capability: &Capability) -> Vec<String> {
    let examples = capability.definition.examples.iter();
    iter::once(purpose(capability))
        .chain(examples.map(|example| example.message.clone()))
        .collect()
}

/// One revision of a capability, as vectors of length 1.
#[derive(Debug)]
pub struct Meaning {
    centroid: Vec<f32>,
    passages: Vec<Vec<f32>>,
}

impl Meaning {
    /// From the embeddings of [`passages`].
    pub fn new(passages: Vec<Vec<f32>>) -> Self {
        let passages: Vec<_> = passages.iter().map(|vector| unit(vector)).collect();
        let dimensions = passages.first().map_or(0, Vec::len);
        let sum: Vec<f32> = (0..dimensions)
            .map(|dimension| passages.iter().map(|vector| vector[dimension]).sum())
            .collect();
        Self {
            centroid: unit(&sum),
            passages,
        }
    }

    pub fn bytes(&self) -> usize {
        size_of_val(self.centroid.as_slice()) * (self.passages.len() + 1)
    }
}

/// Cosines between a message and one capability.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Closeness {
    /// To the centroid of its passages.
    pub overall: f32,
    /// To the nearest of its passages.
    pub nearest: f32,
}

/// A message's closeness to each eligible capability, in catalogue order.
#[derive(Clone, Debug)]
pub struct Similarity(Vec<Closeness>);

impl Similarity {
    pub fn new<'a>(message: &[f32], eligible: impl IntoIterator<Item = &'a Meaning>) -> Self {
        let message = unit(message);
        let closeness = |meaning: &Meaning| {
            let cosines = meaning.passages.iter().map(|it| dot(&message, it));
            Closeness {
                overall: dot(&message, &meaning.centroid),
                nearest: cosines.fold(0.0, f32::max),
            }
        };
        Self(eligible.into_iter().map(closeness).collect())
    }

    /// `position` is in [`Catalog::eligible`](crate::turn::Catalog::eligible).
    pub fn to(&self, position: usize) -> Closeness {
        self.0.get(position).copied().unwrap_or_default()
    }
}

fn unit(vector: &[f32]) -> Vec<f32> {
    let length = dot(vector, vector).sqrt().max(f32::MIN_POSITIVE);
    vector.iter().map(|value| value / length).collect()
}

/// The compiler may not reorder one running sum of floats, but it does vectorise several.
fn dot(a: &[f32], b: &[f32]) -> f32 {
    const LANES: usize = 16;

    let (a_chunks, a_rest) = a.as_chunks::<LANES>();
    let (b_chunks, b_rest) = b.as_chunks::<LANES>();
    let mut sums = [0.0; LANES];
    for (a, b) in a_chunks.iter().zip(b_chunks) {
        for lane in 0..LANES {
            sums[lane] += a[lane] * b[lane];
        }
    }
    let rest = a_rest.iter().zip(b_rest).map(|(a, b)| a * b);
    sums.into_iter().chain(rest).sum()
}
