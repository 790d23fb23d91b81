//! Words: those that repeat a result's text are cited, and a proper name must come from somewhere.

use std::ops::Range;

use forgium_text::names::{AFTER_A_SUBJECT, COMMON, has_common_ending, is_common};
use forgium_text::{Lexicon, fold, has_digit, is_stop_word, words};

use super::figure::Mark;
use super::knowledge::Knowledge;
use super::sentence::{Basis, Sentence};
use super::{Flaw, MAX_CANDIDATES, Verdict};
use crate::facts::{FactId, Typed};
use crate::focus::{label_stems, stem};
use crate::glossary;

/// Fields that name a person, whose value may well be in lower case.
static PERSON: Lexicon = Lexicon::new(
    "assignee assigned owner author creator reporter manager responsable asignado propietario dueno encargado autor",
);
static BEFORE_A_VALUE: Lexicon = Lexicon::new("to by is was a por es fue");
/// A run of this many words is a quotation, whose language and claims are its author's.
const QUOTATION_WORDS: usize = 5;

/// Cites each run of words that stand together in one of the result's texts.
pub(super) fn cite_passages(knowledge: &Knowledge, sentence: &mut Sentence) {
    let mut start = 0;
    while start < sentence.words.len() {
        let (mut facts, mut end) = (knowledge.result.with_word(sentence.word(start)), start + 1);
        if facts.is_empty() || sentence.is_settled(start) {
            start = end;
            continue;
        }
        let mut narrowed;
        while end < sentence.words.len() && !sentence.gap_before(end).contains(['|', '\n']) {
            let shared = intersection(facts, knowledge.result.with_word(sentence.word(end)));
            if shared.is_empty() {
                break;
            }
            narrowed = shared;
            (facts, end) = (&narrowed, end + 1);
        }
        cite_passage(
            knowledge,
            sentence,
            start..end,
            &facts[..facts.len().min(MAX_CANDIDATES)],
        );
        start = end;
    }
}

fn cite_passage(
    knowledge: &Knowledge,
    sentence: &mut Sentence,
    mut run: Range<usize>,
    facts: &[FactId],
) {
    let is_content = |at: usize| {
        !is_stop_word(sentence.word(at))
            || (at > 0 && is_capitalised(sentence, at) && sentence.word(at) != "i")
    };
    let is_lettered =
        |at: usize| is_content(at) && !sentence.word(at).bytes().all(|it| it.is_ascii_digit());
    if !run.clone().any(is_lettered) {
        return;
    }
    let whole_run = run.clone();
    // An article may belong to the next value: "de Ana" after "Torres del".
    while !is_content(run.end - 1) {
        run.end -= 1;
    }
    while !is_content(run.start) {
        run.start += 1;
    }
    let is_text = |id: &FactId| matches!(knowledge.facts[*id].value, Typed::Text(_));
    let word_count = |id: FactId| {
        words(knowledge.facts[id].written().unwrap_or_default())
            .take(run.len() + 2)
            .count()
    };
    let mut facts: Vec<_> = facts.iter().copied().filter(is_text).collect();
    let is_whole = facts.iter().any(|&id| word_count(id) <= run.len());
    // Of the texts that have these words, those that are nothing else come first.
    facts.sort_by_key(|&id| word_count(id));
    let is_name = run
        .clone()
        .any(|at| is_capitalised(sentence, at) && at > 0 && !COMMON.has(sentence.word(at)));
    let is_label = run.len() == 1
        && knowledge
            .facts
            .fields()
            .take(MAX_CANDIDATES)
            .any(|(_, it)| fold(it.name).contains(sentence.word(run.start)));
    let basis = match run.len() {
        _ if facts
            .iter()
            .any(|&id| knowledge.facts.field_of(id).holds_currency()) =>
        {
            Basis::Echo
        }
        _ if (is_name || is_whole) && !is_label => Basis::Value,
        3.. => Basis::Likely,
        _ => Basis::Echo,
    };
    if whole_run.len() >= QUOTATION_WORDS && !facts.is_empty() {
        whole_run.for_each(|at| sentence.words[at].is_quoted = true);
    }
    sentence.cite(sentence.span_of(run), facts, basis);
}

/// Both lists are in order.
fn intersection(a: &[FactId], b: &[FactId]) -> Vec<FactId> {
    let (shorter, longer) = if a.len() <= b.len() { (a, b) } else { (b, a) };
    shorter
        .iter()
        .copied()
        .filter(|it| longer.binary_search(it).is_ok())
        .collect()
}

pub(super) fn check(knowledge: &Knowledge, sentence: &Sentence) -> Verdict {
    for at in 0..sentence.words.len() {
        if !sentence.is_settled(at)
            && is_proper(knowledge, sentence, at)
            && !is_accounted_for(knowledge, sentence, at)
        {
            return Err(sentence.object(Flaw::UnknownName, sentence.words[at].span.clone()));
        }
    }
    refuse_mixed_names(knowledge, sentence)?;
    refuse_wrong_person(knowledge, sentence)
}

fn is_capitalised(sentence: &Sentence, at: usize) -> bool {
    at < sentence.words.len() && sentence.written(at).contains(char::is_uppercase)
}

fn is_ordinary(word: &str) -> bool {
    is_common(word) || glossary::knows(word)
}

/// Whether a word is written as only a name would be.
fn is_proper(knowledge: &Knowledge, sentence: &Sentence, at: usize) -> bool {
    let (word, written) = (sentence.word(at), sentence.written(at));
    // A script without capitals gives no other sign, and is no language of ours.
    if word.contains(|it: char| it.is_alphabetic() && it > '\u{24f}') {
        return true;
    }
    // The letter of "Studio C", where the result has a Studio B.
    if word.len() == 1 && at > 0 && written != "I" && is_capitalised(sentence, at) {
        let follows_a_name = sentence.gap_before(at) == " "
            && is_capitalised(sentence, at - 1)
            && knowledge.result.has_word(sentence.word(at - 1));
        return follows_a_name && !knowledge.result.has_word(word);
    }
    if !is_capitalised(sentence, at) || word.len() < 2 || has_digit(word) || sentence.is_heading {
        return false;
    }
    if knowledge.result.has_word(word) || is_ordinary(word) {
        return false;
    }
    let has_inner_capital = written.chars().skip(1).any(char::is_uppercase);
    has_inner_capital || !opens(sentence, at) || stands_out(knowledge, sentence, at)
}

/// Whether a word stands where any word would be capitalised.
fn opens(sentence: &Sentence, at: usize) -> bool {
    let gap = sentence.gap_before(at);
    let follows_numbering = at == 1 && sentence.word(0).bytes().all(|it| it.is_ascii_digit());
    let follows_label = gap.contains(':') && sentence.words.len() - at > 3;
    let follows_pictograph = gap.contains(|it: char| it >= '\u{2600}');
    at == 0
        || follows_numbering
        || follows_label
        || follows_pictograph
        || gap.contains(['|', '¿', '¡', '!', '?', '"', '“', '«'])
}

/// Whether something besides its capital marks an opening word as a name.
fn stands_out(knowledge: &Knowledge, sentence: &Sentence, at: usize) -> bool {
    if has_common_ending(sentence.word(at)) {
        return false;
    }
    let gap_after = sentence.gap_before(at + 1);
    let is_subject =
        AFTER_A_SUBJECT.has_exactly(sentence.word(at + 1)) && !gap_after.contains([',', ':']);
    let before = &sentence.text[..sentence.words[at].span.start];
    let is_item = before
        .trim_start()
        .starts_with(|it: char| "-*•|".contains(it) || it.is_ascii_digit())
        && !before.trim_start().starts_with("**");
    let stands_alone = gap_after != " ";
    // In a list of rows, a word that heads a row's values stands for that row's name.
    let mut cited = sentence
        .cites
        .iter()
        .filter(|it| it.basis == Basis::Value)
        .map(|it| it.facts[0]);
    let heads_a_row = cited
        .clone()
        .any(|id| knowledge.facts.list_of(id).is_some())
        && !cited.any(|id| matches!(knowledge.facts[id].value, Typed::Text(_)));
    let fills_item = is_item
        && stands_alone
        && (heads_a_row || (sentence.words.len() == at + 1 && knowledge.has_result()));
    let is_beside_a_name = (gap_after == " " || gap_after == ", " && is_item)
        && is_capitalised(sentence, at + 1)
        && is_end_of_a_name(knowledge, sentence, at + 1);
    is_subject || fills_item || is_beside_a_name
}

/// "Pedro Gómez" opens with an invented name where the result has "Juan Gómez". "Debe Juan" does not.
fn is_end_of_a_name(knowledge: &Knowledge, sentence: &Sentence, at: usize) -> bool {
    let texts = knowledge
        .result
        .with_word(sentence.word(at))
        .iter()
        .take(MAX_CANDIDATES);
    let opens_text = |&id: &FactId| {
        words(knowledge.facts[id].written().unwrap_or_default())
            .next()
            .map(fold)
            .as_deref()
            == Some(sentence.word(at))
    };
    let is_partial = !is_capitalised(sentence, at + 1) || sentence.gap_before(at + 1) != " ";
    texts.clone().next().is_some()
        && is_partial
        && !texts.clone().any(opens_text)
        && sentence.words.len() > 1
}

fn is_accounted_for(knowledge: &Knowledge, sentence: &Sentence, at: usize) -> bool {
    let word = sentence.word(at);
    let is_currency =
        Mark::of_word(sentence.written(at)).is_some_and(|mark| knowledge.is_usual_currency(&mark));
    let names_a_currency = Mark::of_word(sentence.word(at + 1)).is_some();
    knowledge.result.has_word(word)
        || is_currency
        || names_a_currency
        || knowledge.is_given(|index| index.has_word(word))
        || is_earlier(knowledge, sentence, word)
        || is_respelled(knowledge, word)
}

/// An earlier result's name may stand beside the one that has replaced it, and never in its place.
fn is_earlier(knowledge: &Knowledge, sentence: &Sentence, word: &str) -> bool {
    let sources = knowledge.earlier().with_word(word);
    let cites = |name: &&str| {
        let mut cited = sentence
            .cites
            .iter()
            .filter(|it| it.basis == Basis::Value)
            .flat_map(|it| &it.facts);
        cited.any(|&id| knowledge.facts.field_of(id).name == *name)
    };
    !sources.is_empty()
        && knowledge
            .superseding_fields(sources)
            .is_none_or(|fields| fields.is_empty() || fields.iter().any(cites))
}

/// "Exprés" for the code `express`, and "Corporation" for the CORP of a bank statement.
fn is_respelled(knowledge: &Knowledge, word: &str) -> bool {
    const MAX_TEXTS: usize = 200;
    const LEAST_LIKENESS: f64 = 0.85;

    knowledge.result.texts().take(MAX_TEXTS).any(|text| {
        let is_code = !text.contains(|it: char| it.is_uppercase() || it == ' ');
        let is_abbreviated =
            |part: &str| part.len() >= 3 && part.bytes().all(|it| it.is_ascii_uppercase());
        let is_like = |part: &str| strsim::jaro_winkler(&fold(part), word) >= LEAST_LIKENESS;
        words(text).take(QUOTATION_WORDS).any(|part| {
            (is_code && is_like(part)) || (is_abbreviated(part) && abbreviates(&fold(part), word))
        })
    })
}

/// Whether `short` is `word` with letters left out, or opens with it.
fn abbreviates(short: &str, word: &str) -> bool {
    let mut letters = word.chars();
    let is_contraction = short.chars().next() == word.chars().next()
        && short.chars().all(|it| letters.any(|letter| letter == it));
    is_contraction || (word.len() >= 4 && short.starts_with(word))
}

/// "Ana Ruiz", where the rows have Ana Paz and Eva Ruiz.
fn refuse_mixed_names(knowledge: &Knowledge, sentence: &Sentence) -> Verdict {
    let facts = knowledge.facts;
    let mut names: Vec<_> = sentence
        .cites
        .iter()
        .filter(|it| it.basis != Basis::State && matches!(facts[it.facts[0]].value, Typed::Text(_)))
        .collect();
    names.sort_by_key(|it| it.span.start);
    for pair in names.windows(2) {
        let gap = sentence.text.get(pair[0].span.end..pair[1].span.start);
        let are_capitalised = pair
            .iter()
            .all(|it| sentence.text[it.span.clone()].starts_with(char::is_uppercase));
        let same_field = pair[0].facts.iter().any(|&a| {
            pair[1]
                .facts
                .iter()
                .any(|&b| facts[a].field == facts[b].field)
        });
        let same_row = pair[0]
            .facts
            .iter()
            .any(|&a| pair[1].facts.iter().any(|&b| facts[a].row == facts[b].row));
        if gap == Some(" ") && are_capitalised && same_field && !same_row {
            return Err(sentence.object(Flaw::UnknownName, pair[0].span.start..pair[1].span.end));
        }
    }
    Ok(())
}

/// What follows "assigned to" must be the assignee, however it is capitalised.
fn refuse_wrong_person(knowledge: &Knowledge, sentence: &Sentence) -> Verdict {
    let facts = knowledge.facts;
    for (field, described) in facts.fields().filter(|(_, it)| it.is_named_with(&PERSON)) {
        let labels: Vec<_> = label_stems(described).into_iter().flatten().collect();
        let is_its_value = |id: FactId| {
            std::iter::successors(Some(facts[id].field), |&it| facts.field(it).parent).any(|it| {
                facts.field(it).name == facts.field(field).name
                    || facts.field(it).is_named_with(&PERSON)
                        && facts.field(it).parent == described.parent
            })
        };
        for at in 2..sentence.words.len() {
            if !BEFORE_A_VALUE.has_exactly(sentence.word(at - 1))
                || sentence.words[at].is_quoted
                || !labels.contains(&stem(sentence.word(at - 2)))
            {
                continue;
            }
            let cite = sentence
                .cites
                .iter()
                .find(|it| it.span.contains(&sentence.words[at].span.start));
            let is_right = match cite {
                Some(cite) if cite.basis == Basis::Value => cite
                    .facts
                    .iter()
                    .any(|&id| is_its_value(id) || !matches!(facts[id].value, Typed::Text(_))),
                Some(_) => true,
                None => {
                    is_ordinary(sentence.word(at))
                        || sentence.word(at).ends_with("ed")
                        || sentence.is_settled(at)
                }
            };
            if !is_right && !sentence.is_negated(at, 6) && !sentence.is_supposed(at) {
                return Err(sentence.object(Flaw::UnknownName, sentence.words[at].span.clone()));
            }
        }
    }
    Ok(())
}
