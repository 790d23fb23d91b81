//! Whether a model's words may be shown.
//!
//! Each value in a sentence is resolved to the facts that it could be, and those citations are what
//! the later checks reason about. Anything that resolves to nothing is refused. A sentence is judged
//! by itself and by those before it, so a stream can release it as soon as it is complete.

mod actions;
mod aggregates;
mod amounts;
mod calendar;
mod codes;
mod days;
mod denial;
mod derive;
mod fields;
mod figure;
mod index;
mod knowledge;
mod names;
mod pages;
mod pairs;
mod rows;
mod sentence;
mod speech;
mod states;
mod tags;

use std::ops::Range;

use forgium_text::{fold, words};
use rust_decimal::Decimal;

pub use knowledge::Context;
use knowledge::Knowledge;
use sentence::{Basis, Sentence, negates};

use crate::facts::{FactId, Facts, Lookup};
use crate::objection::{Flaw, Objection};
use crate::template::Computation;

/// A value that more facts than this have says nothing about any one of them.
const MAX_CANDIDATES: usize = 64;
/// A check compares the values of a sentence with each other, so a sentence is kept to this size.
const MAX_SENTENCE_BYTES: usize = 4_000;

type Verdict = Result<(), Objection>;

/// Checks the sentences of one answer, in order.
pub(crate) struct Checker<'a> {
    knowledge: Knowledge<'a>,
    progress: Progress<'a>,
}

/// What the sentences so far have shown.
#[derive(Default)]
struct Progress<'a> {
    computed: &'a [(Range<usize>, Computation)],
    sources: Vec<(Range<usize>, FactId)>,
    cited: Vec<FactId>,
    rows: Vec<FactId>,
    derived: Vec<(Decimal, Vec<FactId>)>,
    /// The highest list number.
    list_items: usize,
    is_in_table: bool,
    /// The size of a whole list has been given, of which the result has only a part.
    has_told_a_total: bool,
    is_grounded: bool,
}

impl<'a> Checker<'a> {
    pub fn new(
        facts: &'a Facts<'a>,
        lookups: &'a [Lookup<'a>],
        context: &'a Context<'a>,
        computed: &'a [(Range<usize>, Computation)],
    ) -> Self {
        Self {
            knowledge: Knowledge::new(facts, lookups, context),
            progress: Progress {
                computed,
                ..Progress::default()
            },
        }
    }

    /// `span` is the next sentence of `answer`.
    pub fn check(&mut self, answer: &str, span: Range<usize>) -> Verdict {
        let mut sentence = self.begin(answer, span)?;
        self.resolve(&mut sentence)?;
        self.judge(&mut sentence)?;
        self.record(&sentence);
        Ok(())
    }

    /// Finds what citations it can in a sentence that needs no check.
    pub fn cite(&mut self, answer: &str, span: Range<usize>) {
        if let Ok(mut sentence) = self.begin(answer, span) {
            let _ = self.resolve(&mut sentence);
            let _ = rows::check_rows(&self.knowledge, &self.progress, &mut sentence);
            self.record(&sentence);
        }
    }

    /// Whether the sentences so far have told something that the result holds.
    pub fn is_grounded(&self) -> bool {
        self.progress.is_grounded || !self.knowledge.has_result()
    }

    /// The spans that were cited, in bytes, each with its fact.
    pub fn into_sources(self) -> Vec<(Range<usize>, FactId)> {
        self.progress.sources
    }

    fn begin<'t>(
        &mut self,
        answer: &'t str,
        span: Range<usize>,
    ) -> Result<Sentence<'t>, Objection> {
        let text = &answer[span.clone()];
        if text.len() > MAX_SENTENCE_BYTES {
            return Err(Objection::new(Flaw::TooLong, ""));
        }
        let (line, is_new_line) = (text.trim_start(), span.start == 0 || text.starts_with('\n'));
        let opens_table = is_new_line && line.starts_with('|') && !self.progress.is_in_table;
        if is_new_line {
            self.progress.is_in_table = line.starts_with('|');
        }
        let is_heading = line.trim_start_matches('#').starts_with(' ');
        Ok(Sentence::new(text, span.start, opens_table || is_heading))
    }

    /// Settles the values, from the most specific kind to the least.
    fn resolve(&mut self, sentence: &mut Sentence) -> Verdict {
        let knowledge = &self.knowledge;
        codes::settle_known(knowledge, sentence)?;
        names::cite_passages(knowledge, sentence);
        speech::refuse_raw_data(sentence)?;
        calendar::settle(knowledge, sentence)?;
        codes::settle_digit_groups(knowledge, sentence);
        codes::refuse_unknown(sentence)?;
        let figures = amounts::read(sentence)?;
        states::check(knowledge, &self.progress, sentence)?;
        amounts::settle(knowledge, &mut self.progress, sentence, &figures)?;
        names::check(knowledge, sentence)?;
        pages::check(knowledge, &mut self.progress, sentence, &figures)
    }

    /// Judges what the sentence says with them.
    fn judge(&self, sentence: &mut Sentence) -> Verdict {
        let knowledge = &self.knowledge;
        speech::check_language(knowledge, sentence)?;
        actions::refuse_claims(knowledge, sentence)?;
        if !knowledge.has_result() {
            return speech::refuse_statements(knowledge, sentence);
        }
        rows::check_rows(knowledge, &self.progress, sentence)?;
        fields::check(knowledge, sentence)?;
        denial::check(knowledge, sentence)?;
        speech::refuse_obedience(knowledge, sentence)?;
        speech::refuse_unsupported(knowledge, sentence)
    }

    fn record(&mut self, sentence: &Sentence) {
        let (facts, progress) = (self.knowledge.facts, &mut self.progress);
        let rows = Vec::from_iter(rows::certain_rows(facts, &sentence.cites));
        progress.rows.extend(&rows);
        progress.is_grounded = progress.is_grounded || is_grounded(&self.knowledge, sentence);
        let mut covered: Option<(usize, FactId)> = None;
        let mut cites: Vec<_> = sentence
            .cites
            .iter()
            .filter(|it| it.basis != Basis::Echo)
            .collect();
        cites.sort_by_key(|it| (it.span.start, std::cmp::Reverse(it.span.end)));
        for cite in cites {
            let span = sentence.offset + cite.span.start..sentence.offset + cite.span.end;
            if cite.basis == Basis::Derived {
                progress
                    .sources
                    .extend(cite.facts.iter().map(|&id| (span.clone(), id)));
                continue;
            }
            let in_told_row = cite
                .facts
                .iter()
                .find(|&&id| facts[id].row.is_some_and(|row| rows.contains(&row)));
            let id = *in_told_row.unwrap_or(&cite.facts[0]);
            // The 5120 of a cited "Av. Rivadavia 5120" needs no citation of its own.
            if !covered.is_some_and(|(end, outer)| span.end <= end && cite.facts.contains(&outer)) {
                covered = Some((span.end, id));
                progress.cited.push(id);
                progress.sources.push((span, id));
            }
        }
    }
}

/// To repeat the request tells nothing about the result, unless the sentence answers it with a yes.
fn is_grounded(knowledge: &Knowledge, sentence: &Sentence) -> bool {
    const FEWEST_ECHOES: usize = 2;

    let is_negative = sentence.words.iter().any(|word| negates(&word.folded));
    let affirms = !is_negative && matches!(sentence.word(0), "yes" | "si");
    let is_new = |span: &Range<usize>| {
        sentence
            .words_in(span)
            .any(|at| !knowledge.is_in_request(sentence.word(at)))
    };
    let (echoes, told): (Vec<_>, Vec<_>) = sentence
        .cites
        .iter()
        .partition(|it| it.basis == Basis::Echo);
    let new_echoes = echoes.iter().filter(|it| is_new(&it.span));
    let is_judged = |basis| matches!(basis, Basis::State | Basis::Derived);
    told.iter()
        .any(|it| affirms || is_judged(it.basis) || is_new(&it.span))
        || new_echoes
            .map(|it| sentence.words_in(&it.span).len())
            .sum::<usize>()
            >= FEWEST_ECHOES
        || (!told.is_empty() && only_confirms(knowledge))
}

/// Whether the result holds nothing but what was asked about, so that no answer could add to it.
fn only_confirms(knowledge: &Knowledge) -> bool {
    let is_asked = |text: &str| words(&fold(text)).all(|word| knowledge.is_in_request(word));
    let mut values = knowledge.facts.all().filter(|(_, fact)| fact.is_scalar());
    values.all(|(_, fact)| fact.written().is_some_and(is_asked))
}

impl Progress<'_> {
    /// The tag that printed a span of the sentence, if it only computes.
    fn computation_at(&self, sentence: &Sentence, span: &Range<usize>) -> Option<&Computation> {
        let digits = sentence.text[span.clone()].trim_matches(|it: char| !it.is_ascii_digit());
        let start = sentence.offset + span.start + sentence.text[span.clone()].find(digits)?;
        let (printed, computation) = self
            .computed
            .get(self.computed.partition_point(|(it, _)| it.end <= start))?;
        let has_scale = sentence.text[span.start..span.end].contains(['k', 'K'])
            || sentence.text[span.clone()].contains("mil");
        (printed.start <= start
            && start + digits.len() <= printed.end
            && !digits.is_empty()
            && !has_scale)
            .then_some(computation)
    }
}
