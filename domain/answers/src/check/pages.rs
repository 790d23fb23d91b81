//! A page's count or sum may be given only as the page's, and never as the whole list's.

use std::collections::HashSet;

use forgium_text::Lexicon;

use super::figure::Figure;
use super::knowledge::Knowledge;
use super::rows::certain_rows;
use super::sentence::{Basis, Cite, Sentence};
use super::{Flaw, Progress, Verdict};
use crate::facts::{Facts, Part};

static OF_THE_PAGE: Lexicon = Lexicon::new(
    "showing shown listed page these here first latest recent next least \
     muestro mostrando muestran mostrados pagina estos estas aqui aca primeros primeras ultimos ultimas \
     recientes siguientes",
);

/// It runs once the sentence's figures and names have been cited.
pub(super) fn check(
    knowledge: &Knowledge,
    progress: &mut Progress,
    sentence: &Sentence,
    figures: &[Figure],
) -> Verdict {
    let facts = knowledge.facts;
    for part in facts.parts() {
        let is_total = |figure: &Figure| part.total.is_some() && figure.as_count() == part.total;
        progress.has_told_a_total |= figures.iter().any(is_total);
        let named = certain_rows(facts, &sentence.cites)
            .filter(|&row| facts[row].parent == Some(part.list));
        let named = HashSet::<_>::from_iter(named).len();
        for figure in figures {
            let Some(cite) = sentence.cites.iter().find(|it| it.span == figure.span) else {
                continue;
            };
            let count = figure.as_count();
            let is_length = count == Some(part.rows) && !is_of_a_row(facts, sentence, cite);
            let is_allowed = is_said_of_the_page(sentence, figure)
                || count.is_some_and(|it| part.is_of_the_whole(it) && it != part.rows)
                || (is_length && progress.has_told_a_total);
            let counts_those_named = named > 1 && count == Some(named);
            if (is_length || counts_those_named || sums_up(cite, part)) && !is_allowed {
                return Err(sentence.object(Flaw::PageAsWhole, figure.span.clone()));
            }
        }
    }
    Ok(())
}

fn sums_up(cite: &Cite, part: &Part) -> bool {
    cite.basis == Basis::Derived && cite.facts.contains(&part.list)
}

/// A page of 30 issues may well hold an issue 30, which the sentence then has to name in some other way too.
fn is_of_a_row(facts: &Facts, sentence: &Sentence, cite: &Cite) -> bool {
    let rows = |cite: &Cite| Vec::from_iter(cite.facts.iter().filter_map(|&id| facts[id].row));
    let own = rows(cite);
    let shares_a_row = |other: &Cite| {
        other.basis == Basis::Value
            && other.span != cite.span
            && rows(other).iter().any(|it| own.contains(it))
    };
    let is_numbered = sentence.text[..cite.span.start].ends_with('#');
    !own.is_empty() && (is_numbered || sentence.cites.iter().any(shares_a_row))
}

/// Only the words up to the end of the figure's clause count, so "30 in all, and here they are" does not.
fn is_said_of_the_page(sentence: &Sentence, figure: &Figure) -> bool {
    let at = sentence.words_in(&figure.span).start;
    (0..sentence.clause_of(at).end).any(|it| OF_THE_PAGE.has_exactly(sentence.word(it)))
}
