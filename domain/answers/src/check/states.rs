//! Options and flags: what a sentence says that something is, or is not, must agree with its fact.

use std::collections::{BTreeMap, HashMap};
use std::ops::Range;

use forgium_core::document::plain;
use forgium_core::schema::annotations;
use forgium_text::{Language, Lexicon, fold, humanise, is_stop_word, words};

use super::knowledge::Knowledge;
use super::sentence::{Basis, Sentence, negates};
use super::{Flaw, Progress, Verdict};
use crate::facts::{FactId, Facts, FieldId, Typed};
use crate::glossary::{self, base_form};
use crate::labels::name_in_words;

/// After one of these, a word says what something is.
static COPULAS: Lexicon = Lexicon::new(
    "is are was were been has s still now currently remains already marked esta estan es son fue fueron \
     sigue siguen quedo quedaron ya sido figura encuentra va como",
);
/// After one of these, it says what something will or could be.
static FUTURE: Lexicon =
    Lexicon::new("be will ll being get gets sera seran ser estara estaran sea este");
/// The words of a flag's name that say nothing, and those that deny it after the fact: "auto-renew is off".
static FLAG_WORDS: Lexicon = Lexicon::new("is has enabled flag tiene habilitado");
static OFF: Lexicon = Lexicon::new(
    "off disabled false blocked restricted unavailable desactivado desactivada deshabilitado deshabilitada",
);
/// A phrase's words may have this many others between them: "pendiente de pago".
const MAX_SKIPPED: usize = 2;
const MAX_OPTIONS: usize = 64;

/// The ways to say each option and each flag of a result.
#[derive(Default)]
pub(super) struct Vocabulary {
    /// By their first word.
    phrases: HashMap<String, Vec<Phrase>>,
    /// The facts of each field that has options or is a flag.
    facts: BTreeMap<FieldId, Vec<FactId>>,
}

struct Phrase {
    words: Vec<String>,
    field: FieldId,
    /// `None` for the name of a flag.
    option: Option<String>,
}

impl Vocabulary {
    fn of(facts: &Facts) -> Self {
        let mut vocabulary = Self::default();
        for (id, fact) in facts
            .all()
            .filter(|(_, it)| matches!(it.value, Typed::Choice(_) | Typed::Flag(_)))
        {
            vocabulary.facts.entry(fact.field).or_default().push(id);
        }
        for (field, ids) in vocabulary.facts.clone() {
            match facts[ids[0]].value {
                Typed::Flag(_) => vocabulary.add_flag(facts, field),
                _ => vocabulary.add_options(facts, field, &ids),
            }
        }
        vocabulary
    }

    fn add_flag(&mut self, facts: &Facts, field: FieldId) {
        let name = fold(&name_in_words(facts.field(field).name));
        let telling: Vec<_> = words(&name)
            .filter(|it| !FLAG_WORDS.has_exactly(it) && !is_stop_word(it))
            .collect();
        // "Breached" alone says `sla_breached`, while "renew" alone does not say `auto_renew`.
        let participle = telling
            .last()
            .filter(|it| it.ends_with("ed"))
            .map(|it| (*it).to_owned());
        let name = participle.unwrap_or_else(|| telling.join(" "));
        for phrase in glossary::synonyms(&name) {
            self.add(phrase, field, None);
        }
    }

    fn add_options(&mut self, facts: &Facts, field: FieldId, ids: &[FactId]) {
        let schema = facts.field(field).schema;
        let mut options: Vec<String> = schema["enum"]
            .as_array()
            .into_iter()
            .flatten()
            .filter(|it| it.is_string())
            .map(plain)
            .collect();
        if options.is_empty() {
            options.extend(ids.iter().map(|&id| {
                facts[id]
                    .written()
                    .map_or_else(|| plain(facts[id].raw), str::to_owned)
            }));
            options.sort_unstable();
            options.dedup();
            // With no list of options, the usual states stand in for the others.
            if options.iter().all(|it| glossary::is_state(&humanise(it))) {
                options.extend(
                    glossary::states()
                        .filter_map(|it| it.all_spellings().next())
                        .map(str::to_owned),
                );
            }
        }
        for option in options.iter().take(2 * MAX_OPTIONS) {
            let phrase = humanise(option);
            let declared =
                [Language::Es, Language::En].map(|it| annotations::enum_label(schema, option, it));
            for spelling in glossary::synonyms(&phrase).chain(declared.into_iter().flatten()) {
                self.add(spelling, field, Some(option));
            }
        }
    }

    fn add(&mut self, phrase: &str, field: FieldId, option: Option<&str>) {
        let words: Vec<_> = words(&fold(phrase))
            .filter(|it| !is_stop_word(it) && *it != "under")
            .map(base_form)
            .collect();
        if let Some(first) = words
            .first()
            .filter(|it| it.len() > 2 || words.len() > 1)
            .cloned()
        {
            let option = option.map(str::to_owned);
            self.phrases.entry(first).or_default().push(Phrase {
                words,
                field,
                option,
            });
        }
    }

    /// The longest phrases that begin at a word, and where they end.
    fn find(&self, sentence: &Sentence, at: usize, first: &str) -> Option<(usize, Vec<&Phrase>)> {
        let end_of = |phrase: &Phrase| {
            phrase.words[1..].iter().try_fold(at + 1, |next, wanted| {
                let skipped = (next..next + MAX_SKIPPED)
                    .take_while(|&it| is_stop_word(sentence.word(it)))
                    .count();
                (base_form(sentence.word(next + skipped)) == *wanted).then_some(next + skipped + 1)
            })
        };
        let found: Vec<_> = self
            .phrases
            .get(&base_form(first))?
            .iter()
            .filter_map(|it| Some((end_of(it)?, it)))
            .collect();
        let end = found.iter().map(|(end, _)| *end).max()?;
        Some((
            end,
            found
                .into_iter()
                .filter(|(it, _)| *it == end)
                .map(|(_, phrase)| phrase)
                .collect(),
        ))
    }
}

/// A state as a sentence says it.
struct Said<'v> {
    words: Range<usize>,
    phrases: Vec<&'v Phrase>,
    /// It has a negating prefix, as "unpaid" has.
    is_prefixed: bool,
}

pub(super) fn check(
    knowledge: &Knowledge,
    progress: &Progress,
    sentence: &mut Sentence,
) -> Verdict {
    let vocabulary = knowledge
        .vocabulary
        .get_or_init(|| Vocabulary::of(knowledge.facts));
    let mut contradictions = Vec::new();
    let mut at = 0;
    while at < sentence.words.len() && !vocabulary.phrases.is_empty() {
        let Some(said) = said_at(vocabulary, sentence, at) else {
            at += 1;
            continue;
        };
        at = said.words.end;
        let is_negated = is_denied(sentence, &said);
        let agreeing = agreeing(knowledge.facts, vocabulary, &said, is_negated);
        let is_asserted = is_asserted(sentence, &said);
        let span = sentence.span_of(said.words.clone());
        if agreeing.is_empty() && is_asserted {
            contradictions.push((said, is_negated));
        } else if !sentence.is_supposed(said.words.start) {
            sentence.settle(span.clone());
            sentence.cite(
                span,
                agreeing,
                if is_asserted || is_negated {
                    Basis::State
                } else {
                    Basis::Likely
                },
            );
        }
    }
    for (said, is_negated) in contradictions {
        // "It was sent, and is now in review" tells the true state too.
        let is_field = |id: &FactId| {
            said.phrases
                .iter()
                .any(|it| it.field == knowledge.facts[*id].field)
        };
        let affirmed = sentence
            .cites
            .iter()
            .filter(|it| it.basis == Basis::State)
            .map(|it| &it.facts[0]);
        let is_single = said
            .phrases
            .iter()
            .all(|it| it.option.is_some() && vocabulary.facts[&it.field].len() == 1);
        let tells_truth_too =
            is_single && !is_negated && affirmed.chain(&progress.cited).any(is_field);
        let is_in_text = knowledge
            .result
            .with_word(sentence.word(said.words.start))
            .iter()
            .any(|&id| matches!(knowledge.facts[id].value, Typed::Text(_)));
        if !tells_truth_too && !is_in_text {
            return Err(sentence.object(Flaw::WrongState, sentence.span_of(said.words)));
        }
    }
    Ok(())
}

fn said_at<'v>(vocabulary: &'v Vocabulary, sentence: &Sentence, at: usize) -> Option<Said<'v>> {
    if sentence.words[at].is_quoted {
        return None;
    }
    let word = sentence.word(at);
    let plain = vocabulary
        .find(sentence, at, word)
        .map(|found| (found, false));
    let prefixed = || {
        Some((
            vocabulary.find(
                sentence,
                at,
                ["un", "des", "non"]
                    .iter()
                    .find_map(|it| word.strip_prefix(it))?,
            )?,
            true,
        ))
    };
    let ((end, phrases), is_prefixed) = plain.or_else(prefixed)?;
    Some(Said {
        words: at..end,
        phrases,
        is_prefixed,
    })
}

fn is_denied(sentence: &Sentence, said: &Said) -> bool {
    let is_flag = said.phrases.iter().all(|it| it.option.is_none());
    let clause = sentence.clause_of(said.words.start);
    let answered_no = (said.words.end..clause.end).take(4).any(|at| {
        OFF.has_exactly(sentence.word(at))
            || (negates(sentence.word(at)) && (is_flag || sentence.gap_before(at).contains(':')))
    });
    let reach = if is_flag { 8 } else { 4 };
    said.is_prefixed ^ (sentence.is_negated(said.words.start, reach) || (answered_no && is_flag))
}

/// The facts that are as the sentence says.
fn agreeing(facts: &Facts, vocabulary: &Vocabulary, said: &Said, is_negated: bool) -> Vec<FactId> {
    let mut fields: Vec<_> = said.phrases.iter().map(|it| it.field).collect();
    fields.sort_unstable();
    fields.dedup();
    let holds = |id: FactId| match facts[id].value {
        Typed::Flag(flag) => flag,
        Typed::Choice(code) => said
            .phrases
            .iter()
            .any(|it| it.field == facts[id].field && it.option.as_deref() == Some(code)),
        _ => false,
    };
    fields
        .iter()
        .flat_map(|field| &vocabulary.facts[field])
        .copied()
        .filter(|&id| holds(id) != is_negated)
        .collect()
}

/// Whether the words say what something is now, and are not merely used: "please review it".
fn is_asserted(sentence: &Sentence, said: &Said) -> bool {
    let (start, end) = (said.words.start, said.words.end);
    if sentence.is_supposed(start)
        || sentence
            .before(start, 2)
            .any(|word| FUTURE.has_exactly(word))
    {
        return false;
    }
    let first = (sentence.clause_of(start).start..=start)
        .rev()
        .take_while(|&at| at == start || is_stop_word(sentence.word(at)))
        .last()
        .unwrap_or(start);
    let stands_alone = sentence
        .gap_before(first)
        .contains([':', '|', '(', '–', '—', ',', '·'])
        && sentence.gap_before(end) != " ";
    let tells_when = matches!(sentence.word(end), "on" | "el" | "last")
        && sentence.gap_before(end) == " "
        && said.phrases.iter().all(|it| it.option.is_some());
    let has_label = ["priority", "prioridad", "status", "estado"]
        .iter()
        .any(|it| [sentence.word(end), sentence.word(start.wrapping_sub(1))].contains(it));
    let is_flag = said.phrases.iter().all(|it| it.option.is_none());
    let follows_copula = sentence
        .before(start, 4)
        .any(|word| COPULAS.has_exactly(word));
    let precedes_copula = is_flag
        && (end..sentence.clause_of(start).end).take(3).any(|at| {
            COPULAS.has_exactly(sentence.word(at)) || sentence.gap_before(at).contains(':')
        });
    // A flag with a verb in its name needs no copula: "it accepts hazardous goods".
    let is_whole_flag = is_flag && said.words.len() > 1;
    stands_alone || is_whole_flag || has_label || precedes_copula || (follows_copula && !tells_when)
}
