//! Words that count from today, and in a follow-up may count from the dates in play instead.

use super::period::{Length, MONTH, YEAR};
use super::terms::Term;
use super::{Period, Reader};
use crate::words;

impl Reader<'_> {
    /// The further readings of the mention that has `length` terms.
    pub(super) fn moved(&self, at: usize, length: usize) -> Vec<Period> {
        use Term::{Ago, FromThen, FromToday, Number};

        let before = &self.text[..self.spans[at].start];
        let is_anchored = !self.calendar.anchors.is_empty();
        let says_same = || {
            let mut last_words = words(before).rev().take(5);
            last_words.any(|it| it == "same" || it.starts_with("mism"))
        };
        // "The same month last year" is not the one in play.
        let points_back = || {
            let last = words(before).next_back();
            matches!(
                last,
                Some("that" | "same" | "ese" | "esa" | "mismo" | "misma")
            ) && !self.terms[at + 1..].contains(&Term::Length(YEAR))
        };
        match self.terms[at..at + length] {
            [FromToday(count) | FromThen(count), Term::Length(YEAR)]
            | [Term::Length(YEAR), FromToday(count) | FromThen(count)]
                if says_same() =>
            {
                self.in_another_year(count)
            }
            // "And the next day?"
            [FromToday(1), Term::Length(unit)] | [FromToday(1), Number(1), Term::Length(unit)]
                if is_anchored && (unit == Length::Day || before.ends_with("the ")) =>
            {
                self.counted_from_then(unit, 1)
            }
            // "That week", "el mismo mes".
            [Term::Length(unit)] if is_anchored && points_back() => self.counted_from_then(unit, 0),
            // To "push it back a week" is later, and to "go back a week" is earlier.
            [Ago, Number(count), Term::Length(unit)] if is_anchored && self.word(at) == "back" => {
                let moved =
                    |sign: i32| shifted(&self.calendar.anchors, unit, sign * count.cast_signed());
                [moved(1), moved(-1)].concat()
            }
            _ => Vec::new(),
        }
    }

    /// The dates in play, or else this month, week and day, `count` years on.
    fn in_another_year(&self, count: i32) -> Vec<Period> {
        let mut origins = self.calendar.anchors.clone();
        if origins.is_empty() {
            let now = [MONTH, Length::Week, Length::Day].map(|it| it.periods_from(self.today(), 0));
            origins = now.concat();
        }
        shifted(&origins, YEAR, count)
    }
}

fn shifted(periods: &[Period], length: Length, count: i32) -> Vec<Period> {
    let moved = |it: &Period| {
        let [first, last] = [it.first, it.last].map(|day| length.shift(day, count));
        Some(Period::between(first?, last?))
    };
    periods.iter().filter_map(moved).collect()
}
