//! Tesseract's table of words, as a page.

use forgium_receipts::{Line, Page, Word};

/// Bounds the work of extraction. A dense A4 page has a fifth of this.
const MAX_WORDS: usize = 4_000;

/// Text that is sideways or upside down is read as short or doubtful words.
const CLEAR_CONFIDENCE: f32 = 0.75;
const CLEAR_LENGTH: usize = 3;
const MIN_CLEAR_LETTERS: usize = 12;

/// How much of a reading is made of clear words.
#[derive(Clone, Copy, Default)]
pub struct Legibility {
    pub clear_letters: usize,
    letters: usize,
}

impl Legibility {
    pub fn of(table: &str) -> Self {
        let mut legibility = Self::default();
        for (_, word) in table.lines().filter_map(word) {
            let letters = word.text.chars().filter(|it| it.is_alphabetic()).count();
            legibility.letters += letters;
            if letters >= CLEAR_LENGTH && word.confidence >= CLEAR_CONFIDENCE {
                legibility.clear_letters += letters;
            }
        }
        legibility
    }

    /// Whether the text is surely the right way up.
    pub fn is_good(self) -> bool {
        self.clear_letters >= MIN_CLEAR_LETTERS.max(self.letters / 3)
    }
}

pub fn page(table: &str) -> Page {
    let mut lines: Vec<Vec<Word>> = Vec::new();
    let mut current = None;
    for (line, word) in table.lines().filter_map(word).take(MAX_WORDS) {
        match lines.last_mut() {
            Some(words) if current == Some(line) => words.push(word),
            _ => lines.push(vec![word]),
        }
        current = Some(line);
    }
    Page {
        lines: lines.into_iter().map(Line::new).collect(),
    }
}

/// A row that holds a word, and what identifies its line.
fn word(row: &str) -> Option<([&str; 3], Word)> {
    let cells: Vec<&str> = row.split('\t').collect();
    let [
        "5",
        _,
        block,
        paragraph,
        line,
        _,
        left,
        _,
        width,
        height,
        confidence,
        text,
    ] = cells[..]
    else {
        return None;
    };
    // The paper's edge and a table's rules are read as bars.
    let text = text.trim_matches(['|', '_', ' ']);
    let left: u32 = left.parse().ok()?;
    let word = Word {
        text: text.to_owned(),
        confidence: confidence.parse::<f32>().ok()? / 100.0,
        across: left..left + width.parse::<u32>().ok()?,
        height: height.parse().ok()?,
    };
    (!text.is_empty()).then_some(([block, paragraph, line], word))
}
