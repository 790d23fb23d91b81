//! The common words of APIs in Spanish and English.
//!
//! It lets a manifest with English field names answer a Spanish user in Spanish, and the other way
//! round, with no labels declared. A manifest's own labels always win over it.

use std::collections::HashMap;
use std::sync::LazyLock;

use forgium_text::{Language, LanguageVotes, fold, is_stop_word, singular, words};

static GLOSSARY: LazyLock<Glossary> =
    LazyLock::new(|| Glossary::read(include_str!("glossary.txt")));

#[derive(Clone, Copy, PartialEq, Eq)]
enum Part {
    Noun,
    Adjective,
    State,
}

pub struct Entry {
    part: Part,
    english: Vec<&'static str>,
    spanish: Vec<&'static str>,
}

#[derive(Default)]
struct Glossary {
    entries: Vec<Entry>,
    /// The positions of the entries that have a spelling, by that spelling's key.
    by_key: HashMap<String, Vec<usize>>,
}

impl Glossary {
    fn read(file: &'static str) -> Self {
        let (mut glossary, mut part) = (Self::default(), Part::Noun);
        for line in file.lines().filter(|line| !line.starts_with('#')) {
            match (line, line.split_once(" = ")) {
                ("[adjectives]", _) => part = Part::Adjective,
                ("[states]", _) => part = Part::State,
                (_, Some((english, spanish))) => glossary.add(Entry {
                    part,
                    english: english.split('|').collect(),
                    spanish: spanish.split('|').collect(),
                }),
                _ => {}
            }
        }
        glossary
    }

    fn add(&mut self, entry: Entry) {
        for spelling in entry.all_spellings() {
            let positions = self.by_key.entry(key(spelling)).or_default();
            positions.push(self.entries.len());
        }
        self.entries.push(entry);
    }
}

impl Entry {
    pub fn all_spellings(&self) -> impl Iterator<Item = &'static str> {
        self.english.iter().chain(&self.spanish).copied()
    }

    fn spellings(&self, language: Language) -> &[&'static str] {
        language.pick(&self.spanish, &self.english)
    }

    fn has(&self, phrase: &str, language: Language) -> bool {
        let wanted = key(phrase);
        let is_its_form = |it: &&str| key(it) == wanted && self.inflects_to(it, phrase);
        self.spellings(language).iter().any(is_its_form)
    }

    /// A key also joins strangers, such as "fin" and "fine" or "cuenta" and "cuento".
    fn inflects_to(&self, spelling: &str, phrase: &str) -> bool {
        let (spelling, phrase) = (fold(spelling), fold(phrase));
        words(&spelling).zip(words(&phrase)).all(|(listed, word)| {
            let is_of_number = listed.ends_with('s') || word.ends_with('s');
            let has_gender = self.part != Part::Noun || listed.ends_with("do");
            listed == word || is_of_number || (has_gender && word.ends_with(['a', 'o']))
        })
    }
}

/// One form for a folded word in either number and gender: "pagado" and "pagadas" give "pagad".
pub fn base_form(word: &str) -> String {
    let mut base = singular(word);
    if base.ends_with("da") || base.ends_with("ta") || base.ends_with("va") {
        base.pop();
        base.push('o');
    }
    base
}

fn key(phrase: &str) -> String {
    let bases: Vec<_> = words(&fold(phrase)).map(base_form).collect();
    bases.join(" ")
}

fn entries(phrase: &str) -> impl Iterator<Item = &'static Entry> + use<> {
    let positions = GLOSSARY.by_key.get(&key(phrase)).into_iter().flatten();
    positions.map(|&at| &GLOSSARY.entries[at])
}

pub fn knows(phrase: &str) -> bool {
    entries(phrase).next().is_some()
}

/// A field's name with the accents that an identifier cannot have: "dirección" for "direccion".
pub fn with_accents(label: &str) -> String {
    let accented = label.split(' ').map(|word| {
        let mut spellings = entries(word).flat_map(Entry::all_spellings);
        spellings.find(|it| fold(it) == word).unwrap_or(word)
    });
    accented.collect::<Vec<_>>().join(" ")
}

/// The phrase, and every other way to say it in both languages.
pub fn synonyms(phrase: &str) -> impl Iterator<Item = &str> {
    let listed = entries(phrase).flat_map(Entry::all_spellings);
    let mut all: Vec<&str> = vec![phrase];
    listed.for_each(|spelling| all.push(spelling));
    all.into_iter()
}

/// The words that an order, a ticket or a payment may be in, such as "shipped".
pub fn states() -> impl Iterator<Item = &'static Entry> {
    GLOSSARY.entries.iter().filter(|it| it.part == Part::State)
}

pub fn is_state(phrase: &str) -> bool {
    entries(phrase).any(|entry| entry.part == Part::State)
}

/// The language of a short label, if its words tell.
pub fn language_of(label: &str) -> Option<Language> {
    let votes = LanguageVotes::of(label);
    let score = |language: Language| {
        let is_its_own = |word: &&str| {
            entries(word).any(|it| it.has(word, language))
                && !entries(word).any(|it| it.has(word, language.other()))
        };
        words(label).filter(is_its_own).count() + votes.for_language(language)
    };
    match score(Language::Es).cmp(&score(Language::En)) {
        std::cmp::Ordering::Greater => Some(Language::Es),
        std::cmp::Ordering::Less => Some(Language::En),
        std::cmp::Ordering::Equal => None,
    }
}

/// The label in `language`, if the glossary has the whole of it or each of its words.
pub fn translate(label: &str, language: Language) -> Option<String> {
    if let Some((_, whole)) = translate_term(label, language) {
        return Some(whole);
    }
    let folded = fold(label);
    let terms: Vec<_> = words(&folded)
        .filter(|word| !is_stop_word(word))
        .map(|word| translate_term(word, language))
        .collect::<Option<_>>()?;
    let (mut nouns, adjectives): (Vec<_>, Vec<_>) =
        terms.into_iter().partition(|(part, _)| *part == Part::Noun);
    // English ends with the head of a compound, and Spanish begins with it.
    nouns.reverse();
    let nouns: Vec<_> = nouns.into_iter().map(|(_, noun)| noun).collect();
    let adjectives = adjectives.into_iter().map(|(_, adjective)| adjective);
    let phrase: Vec<_> = match (language, nouns.first()) {
        (Language::Es, Some(head)) => {
            let agreeing = adjectives.map(|adjective| agree(adjective, head));
            let complements = nouns[1..].iter().map(|noun| format!("de {noun}"));
            [head.clone()]
                .into_iter()
                .chain(agreeing)
                .chain(complements)
                .collect()
        }
        _ => adjectives.chain(nouns).collect(),
    };
    (!phrase.is_empty()).then(|| phrase.join(" "))
}

fn translate_term(term: &str, language: Language) -> Option<(Part, String)> {
    let entry = entries(term).find(|entry| entry.has(term, language.other()))?;
    let translation = entry.spellings(language)[0];
    let is_listed = entry.all_spellings().any(|it| fold(it) == fold(term));
    let is_plural = !is_listed
        && term.ends_with('s')
        && !translation.contains(' ')
        && !is_stop_word(translation);
    Some(match is_plural {
        true => (entry.part, plural(translation, language)),
        false => (entry.part, translation.to_owned()),
    })
}

fn plural(noun: &str, language: Language) -> String {
    let ends_in_vowel = noun.ends_with(['a', 'e', 'i', 'o', 'u']);
    match (language, noun.strip_suffix("ón"), noun.strip_suffix('y')) {
        (Language::Es, Some(stem), _) => format!("{stem}ones"),
        (Language::Es, ..) if !ends_in_vowel && !noun.ends_with(['t', 'k']) => format!("{noun}es"),
        (Language::En, _, Some(stem)) if !stem.ends_with(['a', 'e']) => format!("{stem}ies"),
        (Language::En, ..) if noun.ends_with(['s', 'x', 'h']) && noun != "month" => {
            format!("{noun}es")
        }
        _ => format!("{noun}s"),
    }
}

/// A Spanish adjective in the gender and number of its noun.
fn agree(adjective: String, noun: &str) -> String {
    let Some(stem) = adjective
        .strip_suffix('o')
        .filter(|stem| !stem.contains(' '))
    else {
        return adjective;
    };
    let one = noun.trim_end_matches("es").trim_end_matches('s');
    let is_feminine = one != "día"
        && ["a", "ión", "ion", "dad"]
            .iter()
            .any(|it| one.ends_with(it));
    let gender = if is_feminine { "a" } else { "o" };
    let number = if noun.ends_with('s') { "s" } else { "" };
    [stem, gender, number].concat()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_compound_is_translated_in_the_other_languages_order() {
        for (english, spanish) in [
            ("tracking number", "número de seguimiento"),
            ("estimated delivery", "entrega estimada"),
            ("payment date", "fecha de pago"),
            ("pending payment", "pendiente de pago"),
            ("units", "unidades"),
            ("options", "opciones"),
        ] {
            assert_eq!(translate(english, Language::Es).unwrap(), spanish);
            assert_eq!(translate(spanish, Language::En).unwrap(), english);
        }
        assert_eq!(translate("sla breached", Language::Es), None);
    }

    #[test]
    fn a_word_that_only_looks_like_a_listed_one_is_not_translated() {
        assert_eq!(translate("fine", Language::En), None);
        assert_eq!(translate("cuento", Language::En), None);
        assert_eq!(translate("pagada", Language::En).unwrap(), "paid");
    }

    #[test]
    fn a_word_of_both_languages_is_in_neither() {
        assert_eq!(language_of("Teléfono"), Some(Language::Es));
        assert_eq!(language_of("due date"), Some(Language::En));
        assert_eq!(language_of("Total"), None);
    }
}
