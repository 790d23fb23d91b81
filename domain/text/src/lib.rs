//! Spanish and English words, compared the way people would: whatever their case, accents or number.

pub mod asking;
pub mod currency;
pub mod dates;
mod field_label;
pub mod format;
mod language;
mod lexicon;
mod locale;
pub mod moment;
pub mod names;
mod negation;
mod number_words;
pub mod numbers;
pub mod ordinals;
pub mod periods;
pub mod plain;
pub mod pronouns;
pub mod sentences;
pub mod spoken_times;
mod stem;
mod stop_words;
pub mod terms;
pub mod times;
pub mod tokens;
pub mod units;

use regex::Regex;
use serde::{Deserialize, Serialize};
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;
use utoipa::ToSchema;

pub use field_label::FieldLabel;
pub use language::LanguageVotes;
pub use lexicon::Lexicon;
pub use locale::{DateOrder, Locale, TimeZone};
pub use negation::is_negation;
pub use stem::stem;
pub use stop_words::is_stop_word;

/// The languages that Forgium replies in.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    Serialize,
    Deserialize,
    strum::Display,
    strum::EnumString,
    strum::VariantNames,
    ToSchema,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Language {
    #[default]
    Es,
    En,
}

impl Language {
    #[must_use]
    pub fn other(self) -> Self {
        self.pick(Self::En, Self::Es)
    }

    pub fn pick<T>(self, spanish: T, english: T) -> T {
        match self {
            Self::Es => spanish,
            Self::En => english,
        }
    }
}

/// Lower case, without accents.
pub fn fold(text: &str) -> String {
    if text.is_ascii() {
        return text.to_ascii_lowercase();
    }
    unaccented(text).flat_map(char::to_lowercase).collect()
}

pub fn unaccented(text: &str) -> impl Iterator<Item = char> {
    text.nfkd().filter(|&it| !is_combining_mark(it))
}

/// The runs of letters and digits in `text`.
pub fn words(text: &str) -> impl DoubleEndedIterator<Item = &str> {
    tokens::word_spans(text).map(|span| &text[span])
}

pub fn has_digit(text: &str) -> bool {
    text.bytes().any(|byte| byte.is_ascii_digit())
}

pub fn starts_with_digit(text: &str) -> bool {
    text.starts_with(|first: char| first.is_ascii_digit())
}

pub fn ends_with_digit(text: &str) -> bool {
    text.ends_with(|last: char| last.is_ascii_digit())
}

/// Compiles a pattern that is part of the program.
pub fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("the pattern is valid")
}

/// One form for the singular and the plural of a folded word. It is for comparing, not for showing:
/// "invoice" and "invoices" both give "invoic", and "luz" and "luces" both give "luc".
pub fn singular(word: &str) -> String {
    const MIN_STEM: usize = 3;

    let mut stem = word;
    // Repeated, because a singular may itself end in "s" or "e": "mes", "clase", "address".
    while let Some(shorter) = stem.strip_suffix(['s', 'e']) {
        if shorter.len() < MIN_STEM {
            break;
        }
        stem = shorter;
    }
    if let Some(head) = stem.strip_suffix('z') {
        format!("{head}c")
    } else if let Some(head) = stem.strip_suffix('y') {
        format!("{head}i")
    } else {
        stem.to_owned()
    }
}

/// The words that carry meaning, folded and singular.
pub fn content_words(text: &str) -> Vec<String> {
    words(&fold(text))
        .filter(|word| !is_stop_word(word))
        .map(singular)
        .collect()
}

/// `invoice_number` or `invoiceNumber` as "invoice number".
pub fn humanise(identifier: &str) -> String {
    let mut phrase = String::with_capacity(identifier.len());
    let mut after_lower_case = false;
    for character in identifier.chars() {
        if character.is_uppercase() && after_lower_case {
            phrase.push(' ');
        }
        after_lower_case = character.is_lowercase();
        match character {
            '_' | '-' => phrase.push(' '),
            other => phrase.extend(other.to_lowercase()),
        }
    }
    phrase
}

/// Cuts between words.
pub fn clipped(mut text: String, most_characters: usize) -> String {
    if let Some((limit, _)) = text.char_indices().nth(most_characters) {
        text.truncate(text[..limit].rfind(' ').unwrap_or(limit));
        text.push('…');
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn folding_ignores_case_and_accents_however_they_are_encoded() {
        assert_eq!(fold("PÉREZ Ñandú"), "perez nandu");
        assert_eq!(fold("Pe\u{301}rez"), "perez");
    }

    #[test]
    fn singular_and_plural_meet() {
        for (one, many) in [
            ("unidad", "unidades"),
            ("pago", "pagos"),
            ("luz", "luces"),
            ("mes", "meses"),
            ("clase", "clases"),
            ("ley", "leyes"),
            ("salary", "salaries"),
            ("address", "addresses"),
            ("invoice", "invoices"),
            ("fee", "fees"),
        ] {
            assert_eq!(singular(one), singular(many), "{one}");
        }
        assert_ne!(singular("caso"), singular("casa"));
    }

    #[test]
    fn identifiers_become_words() {
        assert_eq!(humanise("invoice_number"), "invoice number");
        assert_eq!(humanise("petId"), "pet id");
    }
}
