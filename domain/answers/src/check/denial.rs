//! A sentence may not deny what the result has, nor affirm what its text denies.

use std::collections::HashSet;

use forgium_text::{Lexicon, fold, is_stop_word, words};

use super::actions::READING_STEMS;
use super::fields::counted_fields;
use super::knowledge::Knowledge;
use super::sentence::{Basis, Cite, Sentence, negates};
use super::{Flaw, Verdict};
use crate::facts::{Fact, Kind, Typed};
use crate::focus::{label_stems, stem, stems};
use crate::glossary;

static RESULTS: Lexicon =
    Lexicon::new("result resultado record registro match coincidencia nothing nada");
/// The words that say that there is nothing, apart from what there is nothing of.
static DENYING: Lexicon = Lexicon::new(
    "find found see available currently listed registered matching request search tienes tenes tiene tenemos existen \
     existe disponibles disponible registrados registradas actualmente consulta busqueda pude",
);

static FURTHER: Lexicon = Lexicon::new("mas otro otra more other else");

pub(super) fn check(knowledge: &Knowledge, sentence: &Sentence) -> Verdict {
    if sentence.words.iter().any(|word| negates(&word.folded)) {
        refuse_denied_rows(knowledge, sentence)?;
        refuse_denied_count(knowledge, sentence)?;
        refuse_denied_amount(knowledge, sentence)
    } else {
        refuse_dropped_negation(knowledge, sentence)
    }
}

/// Refuses "there are no shops in Cali" about a list of shops in Cali. "No late orders" is a denial
/// of something narrower, which the check of states judges.
fn refuse_denied_rows(knowledge: &Knowledge, sentence: &Sentence) -> Verdict {
    const REACH: usize = 5;

    let facts = knowledge.facts;
    let negations = (0..sentence.words.len())
        .filter(|&at| negates(sentence.word(at)) && !sentence.words[at].is_quoted);
    for at in negations
        .filter(|&at| !sentence.is_supposed(at))
        .take(REACH)
    {
        let lists = facts.all().filter(|(id, it)| {
            it.value == Typed::List && it.row.is_none() && facts.children(*id).next().is_some()
        });
        let mut nouns: HashSet<String> = lists
            .clone()
            .flat_map(|(id, _)| label_stems(facts.field_of(id)))
            .flatten()
            .collect();
        if lists.clone().next().is_some() {
            let named = knowledge
                .lookups
                .iter()
                .filter_map(|it| it.capability.name().rsplit('_').next());
            nouns.extend(named.flat_map(glossary::synonyms).flat_map(stems));
        }
        let clause_end = sentence.clause_of(at).end;
        let is_noun = |&it: &usize| {
            nouns.contains(&stem(sentence.word(it))) || RESULTS.has(sentence.word(it))
        };
        let Some(noun) = (at..clause_end).take(REACH).find(is_noun) else {
            continue;
        };
        let is_of_the_request = |it: usize| {
            let word = sentence.word(it);
            is_stop_word(word)
                || negates(word)
                || knowledge.arguments().has_word(word)
                || is_sole_value(knowledge, sentence, it)
                || DENYING.has_exactly(word)
                || READING_STEMS.iter().any(|it| word.starts_with(it))
        };
        if (at..clause_end)
            .filter(|&it| it != noun)
            .all(is_of_the_request)
            && !(at..clause_end).any(|it| FURTHER.has(sentence.word(it)))
        {
            return Err(sentence.object_to_all(Flaw::DeniesResult));
        }
    }
    Ok(())
}

/// Whether the word is part of the one value that its clause gives, and some row has that value.
fn is_sole_value(knowledge: &Knowledge, sentence: &Sentence, at: usize) -> bool {
    let clause = sentence.span_of(sentence.clause_of(at));
    let mut values = sentence
        .cites
        .iter()
        .filter(|it| it.basis != Basis::Echo && clause.contains(&it.span.start));
    let is_it = |cite: &Cite| {
        let fact = &knowledge.facts[cite.facts[0]];
        let is_in_a_row = fact.row.is_some() && matches!(fact.value, Typed::Text(_));
        is_in_a_row && cite.basis == Basis::Value && sentence.words_in(&cite.span).contains(&at)
    };
    values.next().is_some_and(is_it) && values.next().is_none()
}

/// Refuses "no guest passes" where the result counts some.
fn refuse_denied_count(knowledge: &Knowledge, sentence: &Sentence) -> Verdict {
    let facts = knowledge.facts;
    for at in (1..sentence.words.len()).filter(|&at| matches!(sentence.word(at - 1), "no" | "sin"))
    {
        let fields = counted_fields(facts, sentence, at);
        let mut counts = facts
            .all()
            .filter(|(_, it)| fields.contains(&it.field))
            .peekable();
        let has_some = |(_, fact): (_, &Fact)| {
            fact.row.is_none() && fact.amount().is_some_and(|it| !it.value.is_zero())
        };
        if counts.peek().is_some() && counts.all(has_some) && !sentence.is_supposed(at) {
            return Err(sentence.object(Flaw::WrongState, sentence.span_of(at - 1..at + 1)));
        }
    }
    Ok(())
}

/// Refuses "with no fee" where the result has a fee.
fn refuse_denied_amount(knowledge: &Knowledge, sentence: &Sentence) -> Verdict {
    let facts = knowledge.facts;
    let is_charged = |kind: Kind, is_zero: bool| matches!(kind, Kind::Money(_)) && !is_zero;
    let ends_phrase =
        |at: usize| sentence.gap_before(at + 1) != " " || is_stop_word(sentence.word(at + 1));
    let denied = (1..sentence.words.len()).filter(|&at| {
        matches!(sentence.word(at - 1), "no" | "sin")
            && sentence.gap_before(at) == " "
            && ends_phrase(at)
    });
    for at in denied.filter(|&at| glossary::knows(sentence.word(at)) && !sentence.is_supposed(at)) {
        let mut amounts = facts.all().filter(|(_, it)| {
            it.row.is_none()
                && it
                    .amount()
                    .is_some_and(|it| is_charged(it.kind, it.value.is_zero()))
        });
        let word = stem(sentence.word(at));
        let is_named =
            |id| matches!(&label_stems(facts.field_of(id))[..], [only] if only.contains(&word));
        if amounts.any(|(id, _)| is_named(id)) {
            return Err(sentence.object(Flaw::WrongState, sentence.span_of(at - 1..at + 1)));
        }
    }
    Ok(())
}

/// Refuses "it has noise cancelling" where the text that it repeats says "no noise cancelling".
fn refuse_dropped_negation(knowledge: &Knowledge, sentence: &Sentence) -> Verdict {
    for cite in sentence
        .cites
        .iter()
        .filter(|it| sentence.words_in(&it.span).len() > 1)
    {
        let said: Vec<_> = sentence
            .words_in(&cite.span)
            .map(|at| sentence.word(at))
            .collect();
        let is_denied_in = |&id: &usize| {
            let Typed::Text(text) = knowledge.facts[id].value else {
                return false;
            };
            let folded = fold(text);
            let written: Vec<_> = words(&folded).collect();
            let mut places = (0..written.len())
                .filter(|&at| written[at..].starts_with(&said))
                .peekable();
            places.peek().is_some() && places.all(|at| at > 0 && negates(written[at - 1]))
        };
        if !sentence.is_supposed(sentence.words_in(&cite.span).start)
            && cite.facts.iter().all(is_denied_in)
        {
            return Err(sentence.object(Flaw::WrongState, cite.span.clone()));
        }
    }
    Ok(())
}
