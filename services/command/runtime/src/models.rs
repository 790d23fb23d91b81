//! The language models that this node uses, by what each is for.

use forgium_core::catalog::Catalog;
use forgium_models::Model;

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

    /// The built-in engine ranks any catalogue, and a model only one too large to be offered whole.
    pub(crate) fn need_ranking(&self, catalog: &Catalog) -> bool {
        match self.primary {
            Some(_) => catalog.needs_ranking(),
            None => !catalog.eligible().is_empty(),
        }
    }
}
