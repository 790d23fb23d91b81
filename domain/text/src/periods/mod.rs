//! The days that a message speaks of, worked out for the user's today and locale.
//!
//! Words that people use in more than one way, such as "next Friday", get every fair reading. The
//! readings are for checking a date that someone else chose, and none of them is "the" answer.

mod misspelt;
mod moved;
mod named;
mod parts;
mod period;
mod relative;
mod terms;
#[cfg(test)]
mod tests;

use std::ops::Range;

use chrono::{Datelike, NaiveDate};

pub use period::Period;
use period::{Length, MONTH};
use terms::Term;

use crate::locale::DateOrder;
use crate::words;

/// Some readings multiply with the other dates of a text, so only this many terms are read.
const MAX_TERMS: usize = 4_000;
const MAX_FRAMES: usize = 16;
/// On their own, these are as likely another word or someone's name as a date.
const HOMONYMS: [&str; 9] = [
    "may", "mar", "set", "sat", "sun", "dom", "jan", "julio", "reyes",
];

/// What the meaning of a date depends on.
pub struct Calendar {
    pub today: NaiveDate,
    pub order: Option<DateOrder>,
    /// Whether summer begins in December, if that is known.
    pub is_southern: Option<bool>,
    /// The dates that are already in play, from which "the month before" counts.
    pub anchors: Vec<Period>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Certainty {
    /// The words are a date.
    Exact,
    /// The words are a part of the reading, as "mid-March" is.
    Within,
    /// The words may be something else, as the 15 of "el 15" may be a ticket.
    Possible,
    /// The words allow any day of the reading, as "recently" does.
    Vague,
}

#[derive(Debug)]
pub struct Mention {
    pub span: Range<usize>,
    /// The likeliest comes first.
    pub readings: Vec<Period>,
    pub certainty: Certainty,
}

/// Every mention of a date, in order. `text` is as [`crate::plain::plain`] gives it.
pub fn find_periods(text: &str, calendar: &Calendar) -> Vec<Mention> {
    // The same length keeps every span in place.
    let (mut terms, spans) = terms::terms(&text.replace("fin de semana", "finde        "));
    terms.truncate(MAX_TERMS);
    let read = |frames: &[Period]| {
        let reader = Reader {
            calendar,
            text,
            terms: &terms,
            spans: &spans,
            frames,
        };
        reader.read_all()
    };
    // One date may lean on another, as the 5 of "del 5 al 12 de diciembre" does. The first pass finds
    // the dates that stand alone.
    let alone = read(&[]);
    let standing = alone
        .iter()
        .filter(|(at, it)| it.stands_alone(&terms[*at..]));
    let frames = standing.flat_map(|(_, it)| it.readings.iter().copied());
    let mut found = read(&frames.take(MAX_FRAMES).collect::<Vec<_>>());

    settle_ends_of_ranges(&terms, &mut found);
    let exact = found.iter().filter(|it| it.1.certainty == Certainty::Exact);
    let is_only_date = exact.count() <= 1;
    for (at, date) in &mut found {
        let cue = at.checked_sub(1).map(|before| terms[before]);
        date.open_up(cue, is_only_date.then_some(calendar.today));
    }
    let mention = |(at, found): (usize, Found)| {
        let span = spans[at].start..spans[at + found.length - 1].end;
        // "Set 2 alarms" has no more of a date than "set" has.
        let counts_things = found.length == 2 && terms.get(at + 2) == Some(&Term::Other);
        let word = &text[spans[at].clone()];
        let is_homonym = HOMONYMS.contains(&word) || misspelt::meant_by(word).is_some();
        let certainty = match is_homonym && (found.length == 1 || counts_things) {
            true => Certainty::Possible,
            false => found.certainty,
        };
        Mention {
            span,
            readings: found.readings,
            certainty,
        }
    };
    let mut mentions: Vec<Mention> = found.into_iter().map(mention).collect();
    // A date says which days a vague word means, as in "the upcoming ones this week".
    if mentions.iter().any(|it| it.certainty == Certainty::Exact) {
        mentions.retain(|it| it.certainty != Certainty::Vague);
    }
    mentions
}

/// A number that is joined to a day, as the 24 of "dec 20-24" is, is a day too.
fn settle_ends_of_ranges(terms: &[Term], found: &mut [(usize, Found)]) {
    use Term::{Month, Number, Other, To, Until, Weekday};

    for index in 1..found.len() {
        let [(start, first), (end, last)] = &mut found[index - 1..=index] else {
            continue;
        };
        let (one, gap) = terms[*start..*end].split_at(first.length);
        let (other, rest) = terms[*end..].split_at(last.length);
        let has_month =
            |date: &[Term]| matches!(date, [Number(_), Month(_), ..] | [Month(_), Number(_), ..]);
        match (one, gap, other) {
            // The 4 of "feb 12 to 4 people" counts something.
            (_, [To | Until], [Number(1..=31)])
                if has_month(one) && rest.first() != Some(&Other) =>
            {
                last.settle_beside(first, 1);
            }
            ([Number(1..=31)], [To | Until], _) if has_month(other) => {
                first.settle_beside(last, -1)
            }
            // The Thursday of "next Tuesday to Thursday" is the one after that Tuesday.
            (_, [To | Until], [Weekday(weekday)]) => {
                let starts = first.readings.iter().filter(|it| it.is_one_day());
                let next = |it: &Period| it.last.iter_days().find(|it| it.weekday() == *weekday);
                last.readings.extend(starts.flat_map(next).map(Period::day));
            }
            _ => {}
        }
    }
}

struct Reader<'a> {
    calendar: &'a Calendar,
    text: &'a str,
    terms: &'a [Term],
    /// Where each term stands in the text.
    spans: &'a [Range<usize>],
    /// The readings of the text's own dates that stand alone.
    frames: &'a [Period],
}

/// A mention, measured in terms.
struct Found {
    length: usize,
    readings: Vec<Period>,
    certainty: Certainty,
}

impl Reader<'_> {
    fn today(&self) -> NaiveDate {
        self.calendar.today
    }

    fn word(&self, at: usize) -> &str {
        &self.text[self.spans[at].clone()]
    }

    /// The words that were left out before a term, such as its article.
    fn gap_before(&self, at: usize) -> &str {
        let gap = self.spans[at - 1].end..self.spans[at].start;
        self.text.get(gap).unwrap_or_default()
    }

    fn follows_of(&self, at: usize) -> bool {
        words(self.gap_before(at)).any(|it| matches!(it, "of" | "de" | "del"))
    }

    /// Each mention, with the position of its first term.
    fn read_all(&self) -> Vec<(usize, Found)> {
        let mut all = Vec::new();
        let mut at = 0;
        while at < self.terms.len() {
            let found = self.read(at).filter(|it| !it.readings.is_empty());
            let length = found.as_ref().map_or(1, |it| it.length);
            all.extend(found.map(|found| (at, found)));
            at += length;
        }
        all
    }

    fn read(&self, at: usize) -> Option<Found> {
        let rest = &self.terms[at..];
        let lone_number = || match rest[0] {
            Term::Number(number) => self.lone_number(number),
            _ => None,
        };
        let mut found = (self.part_of_a_period(at))
            .or_else(|| self.numbered_week(at))
            .or_else(|| self.named(rest))
            .or_else(|| self.counted(rest))
            .or_else(|| self.adjacent(rest))
            .or_else(lone_number)?;
        found.readings.extend(self.moved(at, found.length));
        Some(found)
    }
}

impl Found {
    fn exact(length: usize, readings: Vec<Period>) -> Self {
        Self {
            length,
            readings,
            certainty: Certainty::Exact,
        }
    }

    fn possible(length: usize, readings: Vec<Period>) -> Self {
        Self {
            certainty: Certainty::Possible,
            ..Self::exact(length, readings)
        }
    }

    fn vague(length: usize, readings: Vec<Period>) -> Self {
        Self {
            certainty: Certainty::Vague,
            ..Self::exact(length, readings)
        }
    }

    /// Makes a lone number the day that comes after the `other` end, or before it if `side` is -1.
    /// The 2 of "jan 30 to the 2nd" is in February.
    fn settle_beside(&mut self, other: &Self, side: i32) {
        self.certainty = Certainty::Exact;
        let day_of = |it: &Self| it.readings.first().map(|it| it.first.day());
        if day_of(self).cmp(&day_of(other)) == 0.cmp(&side) {
            let moved = self
                .readings
                .iter()
                .flat_map(|it| MONTH.shift(it.first, side));
            self.readings = moved.map(Period::day).collect();
        }
    }

    /// Whether another date may count from this one. `terms` begin with its own.
    fn stands_alone(&self, terms: &[Term]) -> bool {
        let leans = |term: &Term| matches!(term, Term::FromThen(_));
        self.certainty == Certainty::Exact && !terms[..self.length].iter().any(leans)
    }

    /// Adds what the word before the date makes of it: "after Friday" begins on Saturday, "since
    /// Friday" ends `today`, which is given if no other date could be its end, "the week of May 3" is
    /// that week, and "late May" is a part.
    fn open_up(&mut self, cue: Option<Term>, today: Option<NaiveDate>) {
        let ends = |period: &Period| match cue {
            Some(Term::Since) => vec![period.first],
            Some(Term::Until) => vec![period.last],
            Some(Term::FromThen(1)) => Vec::from_iter(period.last.succ_opt()),
            Some(Term::FromThen(_)) => Vec::from_iter(period.first.pred_opt()),
            _ => Vec::new(),
        };
        let opened = |end| [end].into_iter().chain(today).map(Period::day);
        let more: Vec<Period> = self
            .readings
            .iter()
            .flat_map(ends)
            .flat_map(opened)
            .collect();
        self.readings.extend(more);
        if let Some(Term::Length(around @ (Length::Week | Length::Weekend))) = cue {
            let days = self.readings.iter().filter(|it| it.is_one_day());
            let weeks: Vec<_> = days
                .flat_map(|it| around.periods_from(it.first, 0))
                .collect();
            self.readings.extend(weeks);
        }
        let is_a_part = matches!(
            cue,
            Some(Term::Portion | Term::Half | Term::Length(Length::Week))
        );
        if is_a_part && self.certainty == Certainty::Exact {
            self.certainty = Certainty::Within;
        }
    }
}
