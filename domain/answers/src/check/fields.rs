//! One field's value may not be told as another's.

use std::collections::HashSet;

use forgium_core::schema::type_of;
use forgium_text::{Lexicon, singular};

use super::knowledge::Knowledge;
use super::sentence::{Basis, Cite, Sentence};
use super::{Flaw, MAX_CANDIDATES, Verdict};
use crate::facts::{FactId, Facts, Field, FieldId, Kind, Typed};
use crate::focus::{label_stems, stem};

/// Words of a field's name that any value of its type could be called by.
static GENERIC: Lexicon = Lexicon::new(
    "amount importe monto value valor price precio cost costo date fecha time hora number count",
);

/// Refuses a lone amount or date whose clause names a neighbouring field, and not its own.
pub(super) fn check(knowledge: &Knowledge, sentence: &Sentence) -> Verdict {
    let values = sentence.cites.iter().filter(|it| it.basis == Basis::Value);
    let mut values = values.take(MAX_CANDIDATES);
    match values.find(|cite| is_misnamed(knowledge.facts, sentence, cite)) {
        Some(cite) => Err(sentence.object(Flaw::WrongField, cite.span.clone())),
        None => Ok(()),
    }
}

/// The fields of whole numbers that count what the words from `at` on name: "guest passes".
pub(super) fn counted_fields(facts: &Facts, sentence: &Sentence, at: usize) -> Vec<FieldId> {
    let is_named = |field: &Field| {
        let counted = field.counted_words();
        let is_said = |(offset, word): (usize, &String)| {
            singular(sentence.word(at + offset)) == singular(word)
        };
        !counted.is_empty() && counted.iter().enumerate().all(is_said)
    };
    let counts = facts
        .fields()
        .filter(|(_, it)| type_of(it.schema) == Some("integer"));
    let named = counts.take(MAX_CANDIDATES).filter(|(_, it)| is_named(it));
    named.map(|(id, _)| id).collect()
}

fn is_misnamed(facts: &Facts, sentence: &Sentence, cite: &Cite) -> bool {
    let Some(kind) = kind_of(facts, cite.facts[0]) else {
        return false;
    };
    let first_word = sentence.words_in(&cite.span).start;
    let clause = sentence.clause_of(first_word);
    let reach = sentence.span_of(clause.clone());
    let has_company = sentence.cites.iter().any(|it| {
        let is_alike = it.basis == Basis::Derived || kind_of(facts, it.facts[0]) == Some(kind);
        it.span != cite.span && reach.contains(&(it.span.end - 1)) && is_alike
    });
    let rivals = rivals(facts, cite, kind);
    if has_company || rivals.is_empty() || sentence.is_negated(first_word, 8) {
        return false;
    }
    let said: HashSet<String> = clause
        .filter(|&at| !sentence.words[at].is_quoted)
        .map(|at| stem(sentence.word(at)))
        .collect();
    let own = cite.facts.iter().take(4);
    let own: Vec<_> = own.flat_map(|&id| telling_words(facts, id)).collect();
    rivals
        .into_iter()
        .any(|rival| is_named_instead(&telling_words(facts, rival), &own, &said))
}

/// The other values of the same kind in the records around a cited one.
fn rivals(facts: &Facts, cite: &Cite, kind: Comparable) -> Vec<FactId> {
    let differs = |id: FactId, own: FactId| {
        facts[own].value != facts[id].value && facts[own].field != facts[id].field
    };
    std::iter::successors(facts[cite.facts[0]].parent, |&id| facts[id].parent)
        .filter(|&id| facts[id].value == Typed::Record)
        .flat_map(|record| facts.children(record))
        .filter(|&id| kind_of(facts, id) == Some(kind))
        .filter(|&id| cite.facts.iter().all(|&own| differs(id, own)))
        .take(MAX_CANDIDATES)
        .collect()
}

/// Whether every word of the rival's name is said, and none that sets our own apart from it.
fn is_named_instead(
    rival: &[HashSet<String>],
    own: &[HashSet<String>],
    said: &HashSet<String>,
) -> bool {
    let mut distinctive = own
        .iter()
        .filter(|ways| rival.iter().all(|it| it.is_disjoint(ways)))
        .peekable();
    !rival.is_empty()
        && rival.iter().all(|ways| !ways.is_disjoint(said))
        && distinctive.peek().is_some()
        && distinctive.all(|ways| ways.is_disjoint(said))
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Comparable {
    Money,
    Date,
}

fn kind_of(facts: &Facts, id: FactId) -> Option<Comparable> {
    match facts[id].value {
        Typed::Number(amount) if matches!(amount.kind, Kind::Money(_)) => Some(Comparable::Money),
        Typed::Moment(moment) => moment.date(&facts.reader.locale).map(|_| Comparable::Date),
        _ => None,
    }
}

fn telling_words(facts: &Facts, id: FactId) -> Vec<HashSet<String>> {
    static GENERIC_STEMS: std::sync::LazyLock<HashSet<String>> =
        std::sync::LazyLock::new(|| GENERIC.listed().map(stem).collect());

    let mut words = label_stems(facts.field_of(id));
    words
        .iter_mut()
        .for_each(|ways| ways.retain(|it| !GENERIC_STEMS.contains(it)));
    words.retain(|ways| !ways.is_empty());
    words
}
