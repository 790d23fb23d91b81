//! What a user should call a field, and one of its options, in their own language.

use forgium_core::schema;
use forgium_core::schema::annotations::{self, MAX_LABEL_CHARACTERS};
use forgium_text::{Language, Lexicon, humanise, words};
use serde_json::Value;

use crate::glossary;

static ACRONYMS: Lexicon =
    Lexicon::new("id dni cuit url sku iban iva vat sla api apr apy atm nif rfc");
/// What a name ends with for the sake of programs: `amount_cents`, `created_at`.
static SUFFIXES: Lexicon = Lexicon::new("cents centavos centimos pence minor at on iso utc");
/// A longer description explains the field instead of naming it.
const MAX_DESCRIPTION_CHARACTERS: usize = 40;

/// A declared label, else the title or the name, translated if it is in the other language.
pub fn field_label(name: &str, schema: &Value, language: Language) -> String {
    if let Some(declared) = annotations::label(schema, language) {
        return declared.to_owned();
    }
    // Only a free-form value has keys that are no identifiers, such as "C++".
    let is_in_identifier = |it: char| it.is_alphanumeric() || matches!(it, '_' | '-');
    if schema::is_free_form(schema) && !name.chars().all(is_in_identifier) {
        return name.to_owned();
    }
    let short = |keyword: &str, most: usize| {
        let text = schema[keyword].as_str()?.trim_end_matches('.');
        (1..=most)
            .contains(&text.chars().count())
            .then(|| text.to_owned())
    };
    let candidates: Vec<String> = short("title", MAX_LABEL_CHARACTERS)
        .into_iter()
        .chain([name_in_words(name)])
        .collect();
    if glossary::language_of(&candidates[0]) != Some(language.other()) {
        return glossary::with_accents(&candidates[0]);
    }
    let is_readable = |text: &String| glossary::language_of(text) == Some(language);
    let translated = || {
        candidates
            .iter()
            .find_map(|it| glossary::translate(it, language))
    };
    let described = || short("description", MAX_DESCRIPTION_CHARACTERS).filter(is_readable);
    let readable = candidates.iter().find(|it| is_readable(it)).cloned();
    glossary::translate(&candidates[0], language)
        .or(readable)
        .or_else(translated)
        .or_else(described)
        .unwrap_or_else(|| candidates[0].clone())
}

/// `pending_payment` as "pending payment", or as "pendiente de pago".
pub fn option_label(schema: &Value, code: &str, language: Language) -> String {
    if let Some(declared) = annotations::enum_label(schema, code, language) {
        return declared.to_owned();
    }
    let phrase = humanise(code);
    let is_foreign = glossary::language_of(&phrase) == Some(language.other());
    let is_for_programs = code.contains('_') || glossary::knows(&phrase);
    match is_foreign
        .then(|| glossary::translate(&phrase, language))
        .flatten()
    {
        Some(translated) => translated,
        None if is_for_programs => phrase,
        None => code.to_owned(),
    }
}

pub fn capitalised(label: &str) -> String {
    let mut letters = label.chars();
    let first = letters.next().into_iter().flat_map(char::to_uppercase);
    first.chain(letters).collect()
}

pub(crate) fn name_in_words(name: &str) -> String {
    let phrase = humanise(name);
    let mut kept: Vec<&str> = words(&phrase).collect();
    while kept.len() > 1
        && kept
            .last()
            .is_some_and(|last| SUFFIXES.has_exactly(last) || *last == "in")
    {
        kept.pop();
    }
    let shown = |word: &&str| match is_acronym(word) {
        true => word.to_ascii_uppercase(),
        false => (*word).to_owned(),
    };
    kept.iter().map(shown).collect::<Vec<_>>().join(" ")
}

fn is_acronym(word: &str) -> bool {
    let is_consonant = |it: char| it.is_ascii_lowercase() && !"aeiouy".contains(it);
    ACRONYMS.has_exactly(word) || (word.len() == 3 && word.chars().all(is_consonant))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_label_is_in_the_readers_language() {
        let declared = json!({"title": "Gasto", "x-labels": {"en": "Bill"}});
        for (name, schema, spanish, english) in [
            ("amount_cents", json!({}), "importe", "amount"),
            ("query", json!({"title": "Gasto"}), "Gasto", "expense"),
            ("query", declared, "Gasto", "Bill"),
            ("direccion", json!({}), "dirección", "address"),
            ("order_id", json!({}), "ID de pedido", "order ID"),
            (
                "due",
                json!({"title": "t".repeat(2_000)}),
                "vencimiento",
                "due",
            ),
        ] {
            let label = |language| field_label(name, &schema, language);
            assert_eq!(
                (&*label(Language::Es), &*label(Language::En)),
                (spanish, english)
            );
        }
    }
}
