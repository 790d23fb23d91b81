//! A fixed set of words, matched whatever their case, accents or number.

use std::collections::HashSet;
use std::sync::OnceLock;

use crate::text::{fold, numberless};

pub struct Lexicon {
    /// Folded, with white space between them.
    listed: &'static str,
    stems: OnceLock<HashSet<String>>,
}

impl Lexicon {
    pub const fn new(listed: &'static str) -> Self {
        Self {
            listed,
            stems: OnceLock::new(),
        }
    }

    pub fn has(&self, word: &str) -> bool {
        let build = || self.listed.split_whitespace().map(numberless).collect();
        self.stems
            .get_or_init(build)
            .contains(&numberless(&fold(word)))
    }
}
