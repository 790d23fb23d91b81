//! The language models that this node uses, by what each is for.

use forgium_core::catalog::Catalog;
use forgium_models::{Completion, Model, ModelUsage, Prompt};

/// What `model` says in a reply when no model took part.
pub const BUILTIN: &str = "builtin";

pub struct Models {
    /// `None` is the built-in engine.
    pub primary: Option<Model>,
    /// Asked when the primary one fails or calls no tool.
    pub fallback: Option<Model>,
    /// Reads images. `None` is Tesseract.
    pub vision: Option<Model>,
    /// Reads each finished answer against its result, and can refuse it.
    pub review: Option<Model>,
}

impl Models {
    pub(crate) fn primary_name(&self) -> &str {
        self.primary.as_ref().map_or(BUILTIN, Model::name)
    }

    /// The primary model and its fallback, in the order in which to ask them. One that has failed in
    /// this turn comes last, so that the user does not wait for it twice.
    pub(crate) fn in_order(&self, usage: &ModelUsage) -> impl Iterator<Item = &Model> + use<'_> {
        let mut models = [self.primary.as_ref(), self.fallback.as_ref()];
        models.sort_by_key(|model| model.is_some_and(|it| it.has_failed_in(usage)));
        models.into_iter().flatten()
    }

    /// The first completion that either of them gives.
    pub(crate) async fn complete(
        &self,
        prompt: &Prompt<'_>,
        usage: &mut ModelUsage,
    ) -> Option<Completion> {
        for model in self.in_order(usage) {
            if let Ok(completion) = model.complete(prompt, usage).await {
                return Some(completion);
            }
        }
        None
    }

    /// The built-in engine ranks any catalogue, and a model only one too large to be offered whole.
    pub(crate) fn need_ranking(&self, catalog: &Catalog) -> bool {
        match self.primary {
            Some(_) => catalog.needs_ranking(),
            None => !catalog.eligible().is_empty(),
        }
    }
}
