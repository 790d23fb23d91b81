//! One reading of an image: lines of words, with where each stands and how sure OCR was of it.

use std::ops::Range;

use forgium_text::has_digit;
use forgium_text::terms::Terms;

/// Parts a line's columns.
const COLUMN_BREAK: char = '\t';

const SPANISH: &str = "fecha, factura, importe, comprobante, transferencia, recibo, efectivo, cuit";

pub struct Word {
    pub text: String,
    /// From 0 to 1.
    pub confidence: f32,
    /// In pixels from the left edge.
    pub across: Range<u32>,
    pub height: u32,
}

pub struct Line {
    pub(super) text: String,
    pub(super) terms: Terms,
    /// Each word, with its bytes in `text`.
    words: Vec<(Range<usize>, Word)>,
}

impl Line {
    pub fn new(words: Vec<Word>) -> Self {
        let mut text = String::new();
        let mut placed: Vec<(Range<usize>, Word)> = Vec::new();
        for word in words {
            if let Some((_, previous)) = placed.last() {
                let gap = word.across.start.saturating_sub(previous.across.end);
                let is_far = gap > 2 * word.height.max(previous.height);
                text.push(if is_far { COLUMN_BREAK } else { ' ' });
            }
            let start = text.len();
            text.push_str(&word.text);
            placed.push((start..text.len(), word));
        }
        Self {
            terms: Terms::of(&text),
            text,
            words: placed,
        }
    }

    pub(super) fn excerpt(&self, span: Range<usize>) -> Excerpt<'_> {
        Excerpt { line: self, span }
    }

    pub(super) fn columns(&self) -> impl Iterator<Item = Excerpt<'_>> {
        self.text.split(COLUMN_BREAK).scan(0, |start, column| {
            let span = *start..*start + column.len();
            *start = span.end + COLUMN_BREAK.len_utf8();
            Some(self.excerpt(span))
        })
    }
}

/// A stretch of one line.
#[derive(Clone)]
pub(super) struct Excerpt<'a> {
    pub line: &'a Line,
    pub span: Range<usize>,
}

impl<'a> Excerpt<'a> {
    pub fn text(&self) -> &'a str {
        &self.line.text[self.span.clone()]
    }

    /// The text of its line before it, and after it.
    pub fn surroundings(&self) -> (&'a str, &'a str) {
        let text = &self.line.text;
        (&text[..self.span.start], &text[self.span.end..])
    }

    pub fn terms(&self) -> Terms {
        Terms::of(self.text())
    }

    /// `within` counts from this excerpt's start.
    pub fn part(&self, within: Range<usize>) -> Self {
        self.line
            .excerpt(self.span.start + within.start..self.span.start + within.end)
    }

    pub fn before(&self, end: usize) -> Self {
        self.part(0..end)
    }

    pub fn after(&self, start: usize) -> Self {
        self.part(start..self.span.len())
    }

    /// Without the punctuation and specks at its ends. A closing point or bracket stays: "S.A.".
    pub fn trimmed(&self) -> Self {
        let text = self.text();
        let rest = text.trim_start_matches(|first: char| !first.is_alphanumeric());
        let core = rest.trim_end_matches(|last: char| !last.is_alphanumeric());
        let closes = match rest[core.len()..].chars().next() {
            Some('.') => true,
            Some(')') => core.contains('('),
            _ => false,
        };
        let start = text.len() - rest.len();
        self.part(start..start + core.len() + usize::from(closes))
    }

    pub fn words(&self) -> impl Iterator<Item = (Self, &'a Word)> {
        let touched = self
            .line
            .words
            .iter()
            .filter(|(at, _)| overlap(at, &self.span));
        touched.map(|(at, word)| (self.line.excerpt(at.clone()), word))
    }

    /// The mean over its letters and digits.
    pub fn confidence(&self) -> f32 {
        let (mut sum, mut letters) = (0.0, 0.0);
        for (_, word) in self.words() {
            let count = word.text.chars().filter(|it| it.is_alphanumeric()).count() as f32;
            sum += count * word.confidence;
            letters += count;
        }
        sum / f32::max(letters, 1.0)
    }

    pub fn is_in_line_with(&self, other: &Self) -> bool {
        let across = |excerpt: &Self| {
            let edges = excerpt.words().map(|(_, word)| word.across.clone());
            edges
                .reduce(|left, right| left.start..right.end)
                .unwrap_or_default()
        };
        overlap(&across(self), &across(other))
    }
}

pub struct Page {
    pub lines: Vec<Line>,
}

impl Page {
    pub fn text(&self) -> String {
        let lines: Vec<&str> = self.lines.iter().map(|line| line.text.as_str()).collect();
        lines.join("\n")
    }

    pub(super) fn is_in_spanish(&self) -> bool {
        self.lines.iter().any(|line| line.terms.has(SPANISH))
    }

    /// What names the value at `span` of a line: the words since `from`, or else those above it.
    pub(super) fn caption(&self, row: usize, from: usize, span: &Range<usize>) -> Terms {
        let line = &self.lines[row];
        let beside = line.excerpt(from..span.start).terms();
        let value = line.excerpt(span.clone());
        let above = self.lines[..row]
            .last()
            .filter(|_| beside.is_empty())
            .and_then(|above| {
                let mut columns = above.columns();
                columns.find(|column| column.is_in_line_with(&value))
            });
        above
            .filter(|column| !has_digit(column.text()))
            .map_or(beside, |column| column.terms())
    }
}

pub(super) fn overlap<T: Ord>(one: &Range<T>, other: &Range<T>) -> bool {
    one.start < other.end && other.start < one.end
}
