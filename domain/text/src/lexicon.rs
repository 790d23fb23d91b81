//! A fixed set of words, matched whatever their case or accents, and in the plural too.

use std::sync::OnceLock;

use foldhash::HashSet;

use crate::fold;

pub struct Lexicon {
    /// The words, folded, with white space between them.
    listed: &'static str,
    words: OnceLock<HashSet<&'static str>>,
}

impl Lexicon {
    pub const fn new(listed: &'static str) -> Self {
        Self {
            listed,
            words: OnceLock::new(),
        }
    }

    /// Stems would confuse a name such as "Sur" with "sure", so only plural endings are tried.
    pub fn has(&self, word: &str) -> bool {
        let listed = self.words();
        let folded = fold(word);
        let mut forms = ["", "s", "es"]
            .into_iter()
            .filter_map(|it| folded.strip_suffix(it));
        forms.any(|form| listed.contains(form))
    }

    /// Whether the word is listed in this very number.
    pub fn has_exactly(&self, word: &str) -> bool {
        match word.bytes().all(|byte| byte.is_ascii_lowercase()) {
            true => self.words().contains(word),
            false => self.words().contains(fold(word).as_str()),
        }
    }

    pub fn listed(&self) -> impl Iterator<Item = &'static str> {
        self.listed.split_whitespace()
    }

    fn words(&self) -> &HashSet<&'static str> {
        self.words.get_or_init(|| self.listed().collect())
    }
}
