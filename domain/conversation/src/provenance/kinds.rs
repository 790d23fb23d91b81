//! Other forms of a word that names a kind of thing: "ops" for `Operations`, "negras" for `Negro`.
//!
//! Such differences make another name of a person, as they do of "Mario" and "María". They count only
//! where the field, the word's ending or the manifest shows that the value is one of a few kinds.

use forgium_core::document::plain as written;
use forgium_text::asking::is_generic;
use forgium_text::names::has_common_ending;
use forgium_text::plain::plain;
use forgium_text::{Lexicon, has_digit, is_stop_word};

use super::field::Field;
use super::source::Source;
use super::spelling::{have_one_root, significant};
use super::{Known, abbreviations};
use crate::arguments;

static CLASSIFIERS: Lexicon = Lexicon::new(
    "category type kind color colour department dept team trade specialty speciality subject role \
     cuisine genre species material country nationality status \
     categoria tipo departamento area sector equipo rubro oficio especialidad asignatura materia rol \
     cargo puesto genero especie pais nacionalidad",
);
/// What turns a root into its gender, its plural, its trade or its people.
const ENDINGS: [&str; 19] = [
    "", "s", "o", "a", "os", "as", "e", "es", "er", "ers", "ing", "ero", "era", "eros", "eria",
    "y", "n", "an", "ian",
];
const MIN_ROOT: usize = 3;
/// "Harding" and "Fleming" end as ordinary nouns do, but few longer names do.
const MIN_LETTERS_OF_A_NOUN: usize = 9;

/// Whether the source has each word of the text in its place, whole, inflected or abbreviated.
pub fn is_form_in(source: &Source, known: &Known, field: &Field, text: &str) -> bool {
    let plain = plain(text);
    let wanted = significant(&plain);
    if wanted.is_empty() || has_digit(&plain) {
        return false;
    }
    let classifies = field.label().is_named_with(&CLASSIFIERS);
    let is_shown = is_shown(known, field, text);
    let is_form = |(said, meant): (&&str, &&str)| {
        let is_kind = classifies || is_ordinary_noun(meant);
        let is_changed = || {
            (is_kind && is_inflected(said, meant))
                || ((is_kind || is_shown) && is_abbreviated(said, meant, wanted.len() > 1))
        };
        said == meant || (!is_generic(said) && is_changed())
    };
    let is_it = |said: &[&str]| said.iter().zip(&wanted).all(is_form);
    let in_line = |line| significant(line).windows(wanted.len()).any(is_it);
    source.plain().lines().any(in_line)
}

fn is_ordinary_noun(word: &str) -> bool {
    word.len() >= MIN_LETTERS_OF_A_NOUN && has_common_ending(word.trim_end_matches('s'))
}

/// Whether the field's description or an example of the capability has the value.
fn is_shown(known: &Known, field: &Field, text: &str) -> bool {
    let examples = known.capability.definition.examples.iter();
    let mut given = examples.filter_map(|it| arguments::get(&it.arguments, &field.path));
    given.any(|it| written(it) == text) || Source::of([field.description()]).has_phrase(text)
}

fn is_inflected(said: &str, meant: &str) -> bool {
    let mut roots = ENDINGS.iter().filter_map(|it| said.strip_suffix(it));
    let is_root_of_meant = |root: &str| {
        let ending = meant.strip_prefix(root).filter(|it| ENDINGS.contains(it));
        // "Rojo" and "rojas" share three letters, and so do "car" and "carer".
        let is_agreement = ending.is_some_and(|it| matches!(it, "o" | "a")) && root != said;
        ending.is_some() && (root.len() > MIN_ROOT || (root.len() == MIN_ROOT && is_agreement))
    };
    have_one_root(said, meant) || roots.any(is_root_of_meant)
}

/// The head of the word, in the plural if the word is. Two letters need another word beside them.
fn is_abbreviated(said: &str, meant: &str, has_company: bool) -> bool {
    const MIN_CUT: usize = 4;

    let singular = said.strip_suffix('s').filter(|_| meant.ends_with('s'));
    let is_head = |head: &str| {
        meant
            .strip_prefix(head)
            .is_some_and(|it| it.len() >= MIN_CUT)
    };
    let is_contracted =
        || abbreviations::is_unpronounceable(said) && abbreviations::is_contraction(said, meant);
    said.len() >= MIN_ROOT - usize::from(has_company)
        && !is_stop_word(said)
        && (is_head(said) || singular.is_some_and(is_head) || is_contracted())
}
