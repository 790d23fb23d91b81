//! What the engines derive from a catalogue. Each part is built on first use.

mod paths;
mod purpose;
mod words;

use std::collections::{BTreeSet, HashMap};
use std::sync::{Arc, Mutex, OnceLock};

use forgium_core::catalog::Catalog;
use forgium_core::identity::{Identity, Source};

use paths::PathIndex;
pub use paths::path_words;
pub use purpose::purpose;
pub use words::{WordIndex, terms};

use crate::builtin::Phrasebook;

/// Users come in a few kinds. Past this many, the kept ones are built again as they are needed.
const MAX_KINDS_OF_USER: usize = 8;

/// Built once for each version of a catalogue.
#[derive(Debug)]
pub struct CatalogIndex {
    catalog: Catalog,
    words: OnceLock<WordIndex>,
    paths: OnceLock<PathIndex>,
    /// One for each eligible capability.
    phrasebooks: Vec<OnceLock<Box<Phrasebook>>>,
    with_withheld: OnceLock<Box<Self>>,
    /// All that the eligible capabilities are bound to.
    sources: BTreeSet<Source>,
    /// The indexes for users who lack some of those.
    narrowed: Mutex<HashMap<Vec<Source>, Arc<Self>>>,
}

impl CatalogIndex {
    pub fn new(catalog: Catalog) -> Self {
        let sources = catalog
            .eligible()
            .iter()
            .flat_map(|it| it.definition.sources());
        Self {
            sources: sources.cloned().collect(),
            narrowed: Mutex::default(),
            phrasebooks: catalog.eligible().iter().map(|_| OnceLock::new()).collect(),
            catalog,
            words: OnceLock::new(),
            paths: OnceLock::new(),
            with_withheld: OnceLock::new(),
        }
    }

    /// The index without the capabilities that are bound to something that this user lacks.
    pub fn for_user(self: &Arc<Self>, identity: &Identity) -> Arc<Self> {
        let absent = self
            .sources
            .iter()
            .filter(|it| identity.value_of(it).is_none());
        let absent = Vec::from_iter(absent.cloned());
        if absent.is_empty() {
            return Arc::clone(self);
        }
        let mut narrowed = self.narrowed.lock().expect("no holder can panic");
        if narrowed.len() == MAX_KINDS_OF_USER && !narrowed.contains_key(&absent) {
            narrowed.clear();
        }
        let build = |absent: &Vec<Source>| Arc::new(Self::new(self.catalog.without(absent)));
        Arc::clone(narrowed.entry(absent).or_insert_with_key(build))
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
