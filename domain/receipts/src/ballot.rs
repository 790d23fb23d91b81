//! Weighs the evidence for the values that one field might have.
//!
//! The unit is one sure reading: a word that OCR read with full confidence weighs 1.

use forgium_text::fold;

use super::page::Excerpt;

pub struct Ballot<T>(Vec<(T, f32)>);

impl<T: PartialEq> Ballot<T> {
    pub fn add(&mut self, value: T, weight: f32) {
        match self.0.iter_mut().find(|(known, _)| *known == value) {
            Some((_, sum)) => *sum += weight,
            None => self.0.push((value, weight)),
        }
    }

    /// The value that weighs at least `floor`, and `lead` more than any other.
    pub fn winner(mut self, floor: f32, lead: f32) -> Option<T> {
        self.0.sort_by(|(_, one), (_, other)| other.total_cmp(one));
        let mut ranked = self.0.into_iter();
        let (value, weight) = ranked.next()?;
        let rival = ranked.next().map_or(0.0, |(_, weight)| weight);
        (weight >= floor && weight - rival >= lead).then_some(value)
    }
}

impl<T: PartialEq> FromIterator<(T, f32)> for Ballot<T> {
    fn from_iter<I: IntoIterator<Item = (T, f32)>>(votes: I) -> Self {
        let mut ballot = Self(Vec::new());
        votes
            .into_iter()
            .for_each(|(value, weight)| ballot.add(value, weight));
        ballot
    }
}

/// Text that equals another if their letters and digits do, so readings that differ in an accent
/// or a comma back each other.
pub struct Spelling(pub String);

impl Spelling {
    pub fn vote(excerpt: &Excerpt) -> (Self, f32) {
        (Self(excerpt.text().to_owned()), excerpt.confidence())
    }
}

impl PartialEq for Spelling {
    fn eq(&self, other: &Self) -> bool {
        let letters = |text: &str| fold(text).replace(|it: char| !it.is_alphanumeric(), "");
        letters(&self.0) == letters(&other.0)
    }
}
