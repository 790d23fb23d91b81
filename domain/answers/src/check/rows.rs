//! One row's value may not be told of another row.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use forgium_text::Lexicon;

use super::knowledge::Knowledge;
use super::sentence::{Basis, Cite, Sentence};
use super::{Flaw, MAX_CANDIDATES, Progress, Verdict};
use crate::facts::{FactId, Facts, FieldId, Typed};

/// Neighbouring cites that one row accounts for.
struct Stretch {
    /// Any of these would do.
    rows: Vec<FactId>,
    /// The positions of its cites.
    cites: Vec<usize>,
}

/// The rows that some cite points to beyond doubt.
pub(super) fn certain_rows<'c>(
    facts: &'c Facts,
    cites: &'c [Cite],
) -> impl Iterator<Item = FactId> + 'c {
    cites
        .iter()
        .filter(|it| it.basis == Basis::Value)
        .filter_map(|cite| {
            let row = facts[cite.facts[0]].row?;
            cite.facts
                .iter()
                .all(|&id| facts[id].row == Some(row))
                .then_some(row)
        })
}

/// Checks that the rows of a sentence are told in parallel, and narrows each cite to its row.
///
/// "A owes 5 and B owes 7" has two stretches with the same fields. "A owes 7" has one stretch with a name
/// and another with an amount, and "A owes 7 and B owes 5" returns to a row that it had left.
pub(super) fn check_rows(
    knowledge: &Knowledge,
    progress: &Progress,
    sentence: &mut Sentence,
) -> Verdict {
    let facts = knowledge.facts;
    sentence.cites.sort_by_key(|cite| cite.span.start);
    let mut by_list: BTreeMap<FactId, Vec<usize>> = BTreeMap::new();
    for (at, cite) in sentence.cites.iter().enumerate() {
        let list = facts
            .list_of(cite.facts[0])
            .filter(|&list| facts.has_several(list));
        let is_telling = (cite.basis == Basis::Value && cite.facts.len() < MAX_CANDIDATES)
            || cite.basis == Basis::State;
        if let Some(list) = list.filter(|&list| {
            is_telling && cite.facts.iter().all(|&id| facts.list_of(id) == Some(list))
        }) {
            by_list.entry(list).or_default().push(at);
        }
    }
    for cites in by_list.into_values() {
        let stretches = stretches(facts, sentence, &cites);
        for stretch in &stretches {
            for &at in &stretch.cites {
                sentence.cites[at].facts.retain(|&id| {
                    stretch
                        .rows
                        .binary_search(&facts[id].row.unwrap_or(id))
                        .is_ok()
                });
            }
        }
        if !are_parallel(facts, sentence, &stretches)
            || are_crossed(facts, sentence, &stretches)
            || answers_for_another_row(knowledge, progress, sentence, &stretches)
        {
            return Err(sentence.object_to_all(Flaw::WrongRow));
        }
    }
    Ok(())
}

fn stretches(facts: &Facts, sentence: &Sentence, cites: &[usize]) -> Vec<Stretch> {
    let mut stretches: Vec<Stretch> = Vec::new();
    for &at in cites {
        let mut rows: Vec<_> = sentence.cites[at]
            .facts
            .iter()
            .filter_map(|&id| facts[id].row)
            .collect();
        rows.sort_unstable();
        rows.dedup();
        match stretches.last_mut() {
            Some(stretch) if stretch.rows.iter().any(|it| rows.binary_search(it).is_ok()) => {
                stretch.rows.retain(|it| rows.binary_search(it).is_ok());
                stretch.cites.push(at);
            }
            _ => stretches.push(Stretch {
                rows,
                cites: vec![at],
            }),
        }
    }
    stretches
}

fn are_parallel(facts: &Facts, sentence: &Sentence, stretches: &[Stretch]) -> bool {
    let fields_of = |stretch: &Stretch| -> BTreeSet<FieldId> {
        stretch
            .cites
            .iter()
            .flat_map(|&at| &sentence.cites[at].facts)
            .map(|&id| facts[id].field)
            .collect()
    };
    // A state that stands apart, as in "the others are paid", names rows of its own.
    let is_only_states = |stretch: &Stretch| {
        stretch
            .cites
            .iter()
            .all(|&at| sentence.cites[at].basis == Basis::State)
    };
    let subjects: HashSet<_> = stretches
        .iter()
        .filter(|stretch| !is_only_states(stretch))
        .map(|stretch| stretch.rows[0])
        .collect();
    let has_one_subject = subjects.len() == 1 && !has_other_subject(sentence);
    let names_a_row = |stretch: &&Stretch| has_one_subject || !is_only_states(stretch);
    let mut told: Vec<(&[FactId], BTreeSet<FieldId>)> = Vec::new();
    let mut order = Vec::new();
    for stretch in stretches.iter().filter(names_a_row).take(MAX_CANDIDATES) {
        let fields = fields_of(stretch);
        match told
            .iter()
            .position(|(rows, _)| rows.iter().any(|it| stretch.rows.binary_search(it).is_ok()))
        {
            Some(at) if fields.is_subset(&told[at].1) => {}
            Some(at) => {
                told[at].1.extend(fields);
                order.push(at);
            }
            None => {
                order.push(told.len());
                told.push((&stretch.rows, fields));
            }
        }
    }
    let shares_a_field = |at: usize| {
        told.iter()
            .enumerate()
            .any(|(other, (_, fields))| other != at && !fields.is_disjoint(&told[at].1))
    };
    // "A and B owe 5 and 7" goes through its rows twice, in the same order.
    let is_in_order = order
        .iter()
        .enumerate()
        .all(|(position, &row)| row == position % told.len());
    told.len() < 2 || ((0..told.len()).all(shares_a_field) && is_in_order)
}

/// "A owes 7 and B owes 5" follows A's name with B's amount, and gives A's own only later.
fn are_crossed(facts: &Facts, sentence: &Sentence, stretches: &[Stretch]) -> bool {
    let field_at = |at: usize| facts[sentence.cites[at].facts[0]].field;
    let is_value = |at: usize| sentence.cites[at].basis == Basis::Value;
    stretches.windows(3).any(|trio| {
        let [first, other, again] = trio else {
            return false;
        };
        let borrowed = field_at(other.cites[0]);
        let has_it = |stretch: &Stretch| stretch.cites.iter().any(|&at| field_at(at) == borrowed);
        is_value(other.cites[0]) && first.rows == again.rows && !has_it(first) && has_it(again)
    })
}

fn has_other_subject(sentence: &Sentence) -> bool {
    static OTHERS: Lexicon = Lexicon::new(
        "other others rest remaining both all each one two three otro otra otros otras resto demas ambos ambas todos \
         todas uno dos tres los las",
    );
    sentence.has_word(&OTHERS) || sentence.cites.iter().any(|it| it.basis == Basis::Derived)
}

/// The user asked about one row, and the sentence gives another's value without saying whose it is.
fn answers_for_another_row(
    knowledge: &Knowledge,
    progress: &Progress,
    sentence: &Sentence,
    stretches: &[Stretch],
) -> bool {
    let ([stretch], true) = (stretches, progress.rows.is_empty()) else {
        return false;
    };
    let facts = knowledge.facts;
    let first_text = |row: FactId| {
        facts.children(row).find(|&id| {
            matches!(facts[id].value, Typed::Text(_)) && !facts.field_of(id).holds_identifier()
        })
    };
    let cited = || {
        stretch
            .cites
            .iter()
            .flat_map(|&at| &sentence.cites[at].facts)
            .copied()
    };
    let says_whose = cited().any(|id| {
        let field = facts.field_of(id);
        field.holds_name()
            || field.holds_identifier()
            || facts[id]
                .row
                .is_some_and(|row| id == row || first_text(row) == Some(id))
    });
    let gives_a_value = stretch
        .cites
        .iter()
        .any(|&at| sentence.cites[at].basis == Basis::Value);
    let is_another = |&named: &FactId| {
        facts[named].parent == facts[stretch.rows[0]].parent && !stretch.rows.contains(&named)
    };
    !says_whose && gives_a_value && knowledge.named_rows().iter().any(is_another)
}
