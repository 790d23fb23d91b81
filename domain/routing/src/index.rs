//! What the engines derive from a catalogue. Each part is built on first use.

use std::sync::OnceLock;

use forgium_core::catalog::Catalog;

use crate::builtin::Phrasebook;
use crate::ranking::{PathIndex, WordIndex};

/// Built once for each version of a catalogue.
#[derive(Debug)]
pub struct CatalogIndex {
    catalog: Catalog,
    words: OnceLock<WordIndex>,
    paths: OnceLock<PathIndex>,
    /// One for each eligible capability.
    phrasebooks: Vec<OnceLock<Box<Phrasebook>>>,
    with_withheld: OnceLock<Box<Self>>,
}

impl CatalogIndex {
    pub fn new(catalog: Catalog) -> Self {
        Self {
            phrasebooks: catalog.eligible().iter().map(|_| OnceLock::new()).collect(),
            catalog,
            words: OnceLock::new(),
            paths: OnceLock::new(),
            with_withheld: OnceLock::new(),
        }
    }

    pub fn catalog(&self) -> &Catalog {
        &self.catalog
    }

    /// The search index over the eligible capabilities.
    pub fn words(&self) -> &WordIndex {
        self.words
            .get_or_init(|| WordIndex::new(self.catalog.eligible()))
    }

    pub(crate) fn paths(&self) -> &PathIndex {
        self.paths
            .get_or_init(|| PathIndex::new(self.catalog.eligible()))
    }

    pub fn has_indexed_words(&self) -> bool {
        self.words.get().is_some()
    }

    /// The index that there would be if no capability were withheld, to explain a gap by.
    pub fn with_withheld(&self) -> &Self {
        if !self.catalog.withholds_any() {
            return self;
        }
        self.with_withheld
            .get_or_init(|| Box::new(Self::new(self.catalog.with_withheld())))
    }

    /// The phrasebook of the eligible capability at `position`.
    pub(crate) fn phrasebook(&self, position: usize) -> &Phrasebook {
        let build = || Box::new(Phrasebook::of(&self.catalog.eligible()[position]));
        self.phrasebooks[position].get_or_init(build)
    }

    pub(crate) fn phrasebook_of(&self, capability: &str) -> Option<&Phrasebook> {
        Some(self.phrasebook(self.catalog.position(capability)?))
    }
}
