//! "Do not use for …" and "No usar para …": requests that a capability must never be called for,
//! whatever the model thinks.

use std::collections::HashSet;
use std::sync::LazyLock;

use forgium_text::{content_words, pattern};
use regex::Regex;

use super::Definition;

/// A full stop ends the sentence only before a space, so "v2.0" stays whole.
static CLAUSE: LazyLock<Regex> = LazyLock::new(|| {
    let opening = r"\b(?:(?:do\s+not|don['’]t)\s+use\s+for|no\s+(?:usar|utilizar)\s+para)\b:?";
    pattern(&format!(
        r"(?is){opening}(.*?)(?:[.!?](?:\s|$)|[;)]|\n\s*\n|$)"
    ))
});

static SEPARATOR: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?i)[,(]|\s(?:or|and|nor|o|u|y|e|ni)\s|\n\s*[-*•]"));

#[derive(Debug, Default)]
pub struct Exclusions(Vec<Term>);

#[derive(Debug)]
struct Term {
    written: String,
    words: Vec<String>,
}

impl Exclusions {
    pub fn of(definition: &Definition) -> Self {
        let texts = [&definition.when_to_use, &definition.description];
        Self::in_texts(
            texts
                .into_iter()
                .chain(&definition.business_rules)
                .map(String::as_str),
        )
    }

    fn in_texts<'a>(texts: impl IntoIterator<Item = &'a str>) -> Self {
        let terms = texts
            .into_iter()
            .flat_map(|text| CLAUSE.captures_iter(text))
            .flat_map(|clause| SEPARATOR.split(clause.extract::<1>().1[0]))
            .map(|written| Term {
                written: written.trim().to_owned(),
                words: content_words(written),
            })
            .filter(|term| !term.words.is_empty());
        Self(terms.collect())
    }

    /// The terms as they were written.
    pub fn terms(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(|term| term.written.as_str())
    }

    /// Whether all the content words of some term occur in `message`.
    pub fn exclude(&self, message: &str) -> bool {
        if self.0.is_empty() {
            return false;
        }
        let said: HashSet<String> = content_words(message).into_iter().collect();
        let is_said = |term: &Term| term.words.iter().all(|word| said.contains(word));
        self.0.iter().any(is_said)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn terms_are_split_at_commas_and_conjunctions() {
        let exclusions = Exclusions::in_texts([
            "Use for units. Do not use for owners, unpaid invoices, or the API v2.0. Be brief.",
            "No usar para propietarios y liquidación de expensas",
        ]);
        let terms: Vec<_> = exclusions.terms().collect();
        let expected = [
            "owners",
            "unpaid invoices",
            "the API v2.0",
            "propietarios",
            "liquidación de expensas",
        ];
        assert_eq!(terms, expected);
    }

    #[test]
    fn a_term_needs_all_its_words_in_any_case_accent_or_number() {
        let exclusions = Exclusions::in_texts(["No usar para liquidación de expensas."]);
        assert!(exclusions.exclude("La EXPENSA de marzo: ¿hay liquidaciones?"));
        assert!(!exclusions.exclude("¿Cuánto son las expensas?"));
    }

    #[test]
    fn the_opening_may_be_contracted_or_more_formal() {
        let texts = [
            "Don't use for a1.",
            "Don’t use for b2.",
            "No utilizar para c3.",
        ];
        assert_eq!(
            Vec::from_iter(Exclusions::in_texts(texts).terms()),
            ["a1", "b2", "c3"]
        );
    }

    #[test]
    fn part_of_a_word_does_not_match() {
        let exclusions = Exclusions::in_texts(["Do not use for pay."]);
        assert!(!exclusions.exclude("show the payroll"));
    }
}
