//! What a schema calls one of its fields, which is all there is to tell what the field holds.
//!
//! Each caller has its own classes of field. This module reads the label for all of them, so that
//! `amountCents`, `amount_cents` and "Amount, in cents" mean the same everywhere.

use serde_json::Value;

use crate::currency::CENTS;
use crate::terms::Terms;
use crate::{Lexicon, humanise, words};

/// At these words a description stops naming the field and starts explaining it.
const EXPLANATION: &str = "shown, printed, that, which, who, as, in, on, with, including, que, \
    quien, en, con, tal, segun, impres*";

/// An amount "with cents" or "in dollars and cents" is counted in whole units.
static BESIDE_WHOLE_UNITS: Lexicon =
    Lexicon::new("with without and including con sin y incluidos incluyendo");

pub struct FieldLabel<'a> {
    /// The property's name as words: `dueDate` is "due date".
    name: String,
    title: Option<&'a str>,
    description: Option<&'a str>,
}

impl<'a> FieldLabel<'a> {
    pub fn of(name: &str, schema: &'a Value) -> Self {
        Self {
            name: humanise(name),
            title: schema["title"].as_str(),
            description: schema["description"].as_str(),
        }
    }

    /// The short names by which a user may call the field.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        [self.name.as_str()].into_iter().chain(self.title)
    }

    /// The name, and then the opening clauses of the title and of the description.
    pub fn phrases(&self) -> impl Iterator<Item = &str> {
        let described = self.title.into_iter().chain(self.description);
        [self.name.as_str()]
            .into_iter()
            .chain(described.map(naming_clause))
    }

    /// The first of `classes` that has a word of the field's name.
    pub fn classify<Class: Copy>(&self, classes: &[(Class, Lexicon)]) -> Option<Class> {
        let found = classes.iter().find(|(_, words)| self.is_named_with(words));
        found.map(|(class, _)| *class)
    }

    pub fn is_named_with(&self, lexicon: &Lexicon) -> bool {
        words(&self.name).any(|word| lexicon.has(word))
    }

    /// Whether the field counts money in hundredths.
    pub fn is_in_cents(&self) -> bool {
        let described: Vec<_> = words(self.description.unwrap_or_default()).collect();
        let is_the_unit = |at: usize| at == 0 || !BESIDE_WHOLE_UNITS.has(described[at - 1]);
        words(&self.name).any(is_cents)
            || (0..described.len()).any(|at| is_cents(described[at]) && is_the_unit(at))
    }
}

/// A unit is named in the plural, and the "cent" of "per cent" is none.
fn is_cents(word: &str) -> bool {
    CENTS.has(word) && !word.eq_ignore_ascii_case("cent")
}

fn naming_clause(text: &str) -> &str {
    let clause = text.split(['.', ',', ';', ':', '(']).next().unwrap_or(text);
    let explanation = Terms::of(clause).find(EXPLANATION);
    &clause[..explanation.map_or(clause.len(), |cue| cue.start)]
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn cents_are_the_unit_only_where_they_stand_alone() {
        for (name, description, expected) in [
            ("amountCents", "", true),
            ("importe", "Importe, en centavos", true),
            ("total", "The total, in dollars and cents", false),
            ("importe", "Importe con centavos", false),
        ] {
            let schema = json!({"description": description});
            let label = FieldLabel::of(name, &schema);
            assert_eq!(label.is_in_cents(), expected, "{name}: {description}");
        }
    }
}
