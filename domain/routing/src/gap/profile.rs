//! What a gap is compared by. It is derived from a message, so it has no `Debug`.

use sha2::{Digest, Sha256};

use super::Request;
use crate::index::terms;

/// Stems are hashed into this many dimensions.
const WORD_DIMENSIONS: u16 = 4096;
/// Only this much of a message is read, since by then it has said what it is about.
const MAX_TERMS: usize = 32;

#[derive(Clone)]
pub struct Profile {
    /// The fingerprint of the embedding model, or none for words. Only profiles that agree in it can
    /// be compared.
    pub model: Option<Vec<u8>>,
    /// A byte for each dimension of an embedding, or two for each stem.
    pub bytes: Vec<u8>,
}

/// The dimensions that are not zero, with their values.
pub(super) type Vector = Vec<(usize, f32)>;

impl Profile {
    pub fn of_embedding(model: &[u8], vector: &[f32]) -> Self {
        let largest = vector.iter().fold(f32::MIN_POSITIVE, |a, b| a.max(b.abs()));
        let quantised = |value: &f32| (value / largest * f32::from(i8::MAX)).round() as i8;
        Self {
            model: Some(model.to_vec()),
            bytes: Vec::from_iter(vector.iter().map(|it| quantised(it).cast_unsigned())),
        }
    }

    pub fn of_words(request: &Request) -> Self {
        let text = request.text();
        let mut stems = terms(&text);
        if stems.is_empty() {
            stems.push(text.to_lowercase());
        }
        let dimension = |stem: &String| {
            let digest = Sha256::digest(stem);
            u16::from_le_bytes([digest[0], digest[1]]) % WORD_DIMENSIONS
        };
        let mut dimensions = Vec::from_iter(stems.iter().take(MAX_TERMS).map(dimension));
        dimensions.sort_unstable();
        dimensions.dedup();
        Self {
            model: None,
            bytes: dimensions.into_iter().flat_map(u16::to_le_bytes).collect(),
        }
    }

    fn vector(&self) -> Vector {
        if self.model.is_some() {
            let values = self.bytes.iter().map(|it| f32::from(it.cast_signed()));
            return values.enumerate().collect();
        }
        let (stems, _) = self.bytes.as_chunks();
        Vector::from_iter(stems.iter().map(|it| (u16::from_le_bytes(*it).into(), 1.0)))
    }
}

/// Comparable profiles as vectors of length 1, and how many dimensions they span. A dimension that
/// few of them use counts for more, which is TF-IDF for words and changes nothing for embeddings.
pub(super) fn vectors<'a>(profiles: impl Iterator<Item = &'a Profile>) -> (Vec<Vector>, usize) {
    let mut vectors = Vec::from_iter(profiles.map(Profile::vector));
    let last = vectors.iter().filter_map(|it| Some(it.last()?.0)).max();
    let mut users = vec![0.0_f32; last.map_or(0, |it| it + 1)];
    for &(dimension, _) in vectors.iter().flatten() {
        users[dimension] += 1.0;
    }
    let rarity = Vec::from_iter(users.iter().map(|it| (vectors.len() as f32 / it).ln_1p()));
    for vector in &mut vectors {
        vector.iter_mut().for_each(|(at, it)| *it *= rarity[*at]);
        let length = length(vector).max(f32::MIN_POSITIVE);
        vector.iter_mut().for_each(|(_, it)| *it /= length);
    }
    (vectors, rarity.len())
}

pub(super) fn length(vector: &Vector) -> f32 {
    vector.iter().map(|(_, it)| it * it).sum::<f32>().sqrt()
}

/// A sum of vectors.
pub(super) struct Sum(Vec<f32>);

impl Sum {
    pub fn zero(dimensions: usize) -> Self {
        Self(vec![0.0; dimensions])
    }

    pub fn add(&mut self, vector: &Vector) {
        vector.iter().for_each(|&(at, value)| self.0[at] += value);
    }

    pub fn dot(&self, vector: &Vector) -> f32 {
        vector.iter().map(|&(at, value)| self.0[at] * value).sum()
    }

    pub fn to_vector(&self) -> Vector {
        let all = self.0.iter().copied().enumerate();
        all.filter(|(_, value)| *value != 0.0).collect()
    }
}
