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
        let mut fitting = Vec::new();
        for (capability, score) in self.catalog.eligible().iter().zip(scores) {
            let Some(image) = &capability.definition.image_interpretation else {
                continue;
            };
            let is_taken = |kind| image.document_kinds.contains(kind);
            let score = self.gathered(capability).map_or(score, |_| f32::INFINITY);
            fitting.extend(
                kinds
                    .iter()
                    .position(is_taken)
                    .map(|rank| (capability, score, rank)),
            );
        }
        fitting.sort_by_key(|&(_, _, rank)| rank);
        let scores: Vec<_> = fitting.iter().map(|&(_, score, _)| score).collect();
        let best = best_first(&scores).into_iter().take(MAX_CANDIDATES);
        best.map(|at| Arc::clone(fitting[at].0)).collect()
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
