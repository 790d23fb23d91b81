//! One sentence of an answer while it is checked: its words, what is settled, and what it cites.

use std::ops::Range;

use forgium_text::tokens::word_spans;
use forgium_text::{Lexicon, fold, is_negation};

use super::{Flaw, Objection};
use crate::facts::FactId;

static CONJUNCTIONS: Lexicon =
    Lexicon::new("and but so while because although though y pero aunque porque mientras sino");
static NONE: Lexicon =
    Lexicon::new("non none nobody neither nothing ningun ninguno ninguna nadie nada tampoco");
static CONDITIONAL: Lexicon = Lexicon::new("if once when until unless whether cuando");

pub(super) struct Sentence<'t> {
    pub text: &'t str,
    /// Where it begins in the answer.
    pub offset: usize,
    /// The text with each settled span covered, so that the day of a date is not read again as a figure.
    pub unsettled: String,
    pub words: Vec<Word>,
    pub cites: Vec<Cite>,
    /// It is a heading, or the first row of a table.
    pub is_heading: bool,
}

pub(super) struct Word {
    pub span: Range<usize>,
    pub folded: String,
    /// Commas, brackets and conjunctions part a sentence into clauses.
    pub clause: usize,
    /// It is part of a passage of the result's own text.
    pub is_quoted: bool,
}

/// A part of the sentence that the result accounts for.
pub(super) struct Cite {
    pub span: Range<usize>,
    /// Any one of these would do, unless the basis is `Derived`, which takes them all.
    pub facts: Vec<FactId>,
    pub basis: Basis,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Basis {
    /// It is that fact's value, and so says something about that fact's row.
    Value,
    /// It may be that fact's value, and may as well be a coincidence.
    Likely,
    /// It is an option or a flag, as the sentence affirms or denies it.
    State,
    Derived,
    /// An ordinary word of the result's text, which is not worth a citation.
    Echo,
}

impl<'t> Sentence<'t> {
    pub fn new(text: &'t str, offset: usize, is_heading: bool) -> Self {
        let (mut clause, mut previous_end) = (0, 0);
        let word = |span: Range<usize>| {
            let folded = fold(&text[span.clone()]);
            let gap = &text[previous_end..span.start];
            let parts = gap != ","
                && (gap.contains([',', ';', '(', ')', '—', '–', '·']) || gap.contains(" - "));
            clause += usize::from(parts || CONJUNCTIONS.has_exactly(&folded));
            previous_end = span.end;
            Word {
                span,
                folded,
                clause,
                is_quoted: false,
            }
        };
        Self {
            words: word_spans(text).map(word).collect(),
            unsettled: text.to_owned(),
            cites: Vec::new(),
            text,
            offset,
            is_heading,
        }
    }

    pub fn settle(&mut self, span: Range<usize>) {
        self.unsettled
            .replace_range(span.clone(), &"~".repeat(span.len()));
    }

    pub fn is_settled(&self, word: usize) -> bool {
        self.unsettled.as_bytes()[self.words[word].span.start] == b'~'
    }

    pub fn cite(&mut self, span: Range<usize>, facts: Vec<FactId>, basis: Basis) {
        if !facts.is_empty() {
            self.cites.push(Cite { span, facts, basis });
        }
    }

    pub fn object(&self, flaw: Flaw, span: Range<usize>) -> Objection {
        Objection::new(flaw, &self.text[span])
    }

    pub fn object_to_all(&self, flaw: Flaw) -> Objection {
        Objection::new(flaw, self.text)
    }

    /// The folded word at a position, or an empty text beyond either end.
    pub fn word(&self, at: usize) -> &str {
        self.words.get(at).map_or("", |word| &word.folded)
    }

    pub fn written(&self, at: usize) -> &'t str {
        &self.text[self.words[at].span.clone()]
    }

    /// What stands between a word and the one before it.
    pub fn gap_before(&self, at: usize) -> &'t str {
        let start = at
            .checked_sub(1)
            .map_or(0, |before| self.words[before].span.end);
        &self.text[start
            ..self
                .words
                .get(at)
                .map_or(self.text.len(), |word| word.span.start)]
    }

    /// The positions of the words that a span touches.
    pub fn words_in(&self, span: &Range<usize>) -> Range<usize> {
        let first = self
            .words
            .partition_point(|word| word.span.end <= span.start);
        first
            ..self
                .words
                .partition_point(|word| word.span.start < span.end)
                .max(first)
    }

    pub fn span_of(&self, words: Range<usize>) -> Range<usize> {
        self.words[words.start].span.start..self.words[words.end - 1].span.end
    }

    /// The positions of the words in the same clause as the word at `at`.
    pub fn clause_of(&self, at: usize) -> Range<usize> {
        let Some(clause) = self.words.get(at).map(|word| word.clause) else {
            return at..at;
        };
        self.words.partition_point(|it| it.clause < clause)
            ..self.words.partition_point(|it| it.clause <= clause)
    }

    /// Up to `count` words before `at` in its clause, nearest first.
    pub fn before(&self, at: usize, count: usize) -> impl Iterator<Item = &str> {
        (self.clause_of(at).start..at)
            .rev()
            .take(count)
            .map(|it| self.word(it))
    }

    pub fn has_word(&self, lexicon: &Lexicon) -> bool {
        self.words
            .iter()
            .any(|word| lexicon.has_exactly(&word.folded))
    }

    /// Whether a negation stands within `reach` words before `at`.
    pub fn is_negated(&self, at: usize, reach: usize) -> bool {
        self.before(at, reach).any(negates)
    }

    /// Whether any value, state or derived figure of the result stands in it.
    pub fn tells_a_fact(&self) -> bool {
        self.cites.iter().any(|it| it.basis != Basis::Echo)
    }

    pub fn is_question(&self) -> bool {
        let end = self
            .text
            .trim_end_matches(|it: char| !it.is_alphanumeric() && it != '?');
        end.ends_with('?')
    }

    /// Whether the word at `at` is only asked about or supposed. "Sí" affirms, and "si" supposes.
    pub fn is_supposed(&self, at: usize) -> bool {
        let supposes = |it: usize| {
            CONDITIONAL.has_exactly(self.word(it)) || self.written(it).eq_ignore_ascii_case("si")
        };
        let question_start = self.text.find('¿').unwrap_or(0);
        let is_asked = self.is_question()
            && self
                .words
                .get(at)
                .is_some_and(|it| it.span.start >= question_start);
        is_asked || (self.clause_of(at).start..at).rev().take(12).any(supposes)
    }
}

/// "Menos" turns a request round, but in an answer it only compares.
pub(super) fn negates(word: &str) -> bool {
    (is_negation(word) && word != "menos") || NONE.has_exactly(word)
}
