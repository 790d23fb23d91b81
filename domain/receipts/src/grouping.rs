//! The value of a figure, however its thousands are grouped: `1.234,50`, `1 234,50`, `1'234.50`
//! or `1,23,456.50`.

use forgium_text::tokens::word_spans;
use forgium_text::{ends_with_digit, numbers};

pub type Cents = i64;

/// Besides the apostrophes themselves, these are what OCR takes one for.
pub const APOSTROPHES: &str = "'’‘´`\"”°·";

/// How sure it is that a figure's digits are one whole number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Grouping {
    Clear,
    /// Only a space joins its groups, so `3 120.00` may be a quantity and then a price.
    Spaced,
    /// Some of its first digits may have been lost or misread.
    Broken,
}

pub struct Digits {
    pub cents: Cents,
    /// The last mark, and how many digits follow it.
    pub tail: Option<(char, usize)>,
    pub grouping: Grouping,
}

impl Digits {
    /// `before` is the text of the line up to the figure.
    pub fn read(written: &str, before: &str) -> Option<Self> {
        let spans: Vec<_> = word_spans(written).collect();
        let groups: Vec<&str> = spans.iter().map(|span| &written[span.clone()]).collect();
        let gaps = spans.windows(2).map(|it| &written[it[0].end..it[1].start]);
        let marks: Vec<char> = gaps.map(mark_in).collect();
        let tail = marks.last().copied().zip(groups.last().map(|it| it.len()));

        let has_fraction = matches!(tail, Some(('.' | ',', 1 | 2)));
        let (whole, fraction) = groups.split_at(groups.len() - usize::from(has_fraction));
        if !is_grouped(whole) {
            return None;
        }
        let decimal = format!("{}.{}", whole.concat(), fraction.concat());
        Some(Self {
            cents: numbers::shifted(&decimal, 2).parse().ok()?,
            tail,
            grouping: grouping(whole, &marks[..whole.len() - 1], before),
        })
    }
}

/// OCR often puts a space beside a mark.
fn mark_in(gap: &str) -> char {
    gap.trim().chars().next().unwrap_or(' ')
}

/// Groups have three digits, or in India two, except for the last.
fn is_grouped(groups: &[&str]) -> bool {
    let [first, middle @ .., last] = groups else {
        return true;
    };
    let all_have = |digits| middle.iter().all(|group| group.len() == digits);
    first.len() <= 3 && !first.starts_with('0') && last.len() == 3 && (all_have(3) || all_have(2))
}

fn grouping(groups: &[&str], marks: &[char], before: &str) -> Grouping {
    let spaces = marks.iter().filter(|mark| **mark == ' ').count();
    let may_continue_another = groups[0].len() == 3 && ends_like_a_group(before);
    if may_continue_another || (1..marks.len()).contains(&spaces) {
        Grouping::Broken
    } else if spaces == 1 {
        Grouping::Spaced
    } else {
        Grouping::Clear
    }
}

/// Whether the text ends as the start of a longer figure would, like the `l,` of `l,234.50`.
fn ends_like_a_group(before: &str) -> bool {
    let is_mark = |it: char| ".,;".contains(it) || APOSTROPHES.contains(it);
    let unspaced = before.strip_suffix(' ').unwrap_or(before);
    let last_word = |text: &'_ str| text.rsplit([' ', '\t']).next().map_or(0, str::len);
    match unspaced.strip_suffix(is_mark) {
        Some(rest) => {
            let letters = rest.chars().rev().take_while(|it| it.is_alphabetic());
            ends_with_digit(rest) || letters.count() == 1
        }
        // A word with a decimal mark is an amount of its own, which is longer than any group.
        None => ends_with_digit(unspaced) && last_word(unspaced) <= 3,
    }
}
