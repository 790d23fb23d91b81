//! Which capability an image is for.

use std::sync::Arc;

use serde_json::{Map, Value};

use super::{Catalog, MAX_CANDIDATES, Turn, arguments};
use crate::capability::{Capability, DocumentKind};
use crate::evidence::{self, Evidence, Source};
use crate::image::declared_only;
use crate::ranking::best_first;

impl Catalog {
    /// If none does, an image is not even decoded.
    pub fn reads_images(&self) -> bool {
        self.eligible()
            .iter()
            .any(|capability| capability.definition.image_interpretation.is_some())
    }
}

impl Turn<'_> {
    /// The capabilities that take one of these kinds of document. One that is waiting for an answer
    /// comes first, then the best match for the message, then the one for the likelier kind.
    pub fn image_candidates(&self, kinds: &[DocumentKind]) -> Vec<Arc<Capability>> {
        let scores = self.catalog.index().scores(self.message);
        let mut fitting: Vec<_> = (self.catalog.eligible().iter().zip(scores))
            .filter_map(|(capability, score)| {
                let taken = &capability
                    .definition
                    .image_interpretation
                    .as_ref()?
                    .document_kinds;
                let rank = kinds.iter().position(|kind| taken.contains(kind))?;
                Some((capability, score, rank))
            })
            .collect();
        fitting.sort_by_key(|&(_, _, rank)| rank);
        let score = |&(capability, score, _): &(&Arc<Capability>, f32, usize)| match self
            .gathered(capability)
        {
            Some(_) => f32::INFINITY,
            None => score,
        };
        let order = best_first(&fitting.iter().map(score).collect::<Vec<_>>());
        order
            .into_iter()
            .take(MAX_CANDIDATES)
            .map(|at| Arc::clone(fitting[at].0))
            .collect()
    }
}

/// Of the fields that a model gives for an image, those that `schema` declares and accepts. If the
/// model was shown the image's `text`, a value must also occur there.
pub fn fields_read(
    schema: &Value,
    given: Map<String, Value>,
    text: Option<&str>,
) -> Map<String, Value> {
    let mut read = declared_only(schema, &given.into());
    let Some(text) = text else {
        return read;
    };
    let evidence = Evidence::new(vec![Source::new(move |corpus| corpus.add(text))]);
    let untraced = |(name, value): (&String, &Value)| {
        evidence::untraced(&evidence, name, &schema["properties"][name], value)
    };
    let invented: Vec<_> = read.iter().flat_map(untraced).collect();
    for path in invented {
        arguments::remove(&mut read, &path);
    }
    read
}
