//! A part of a longer period: "the second week of December", "el último viernes del mes".

use chrono::{Datelike, NaiveDate, Weekday};

use super::period::{Length, MONTH};
use super::terms::Term;
use super::{Found, Period, Reader};

#[derive(Clone, Copy)]
enum Part {
    /// `count` lengths, after `skipped` of them.
    FromStart {
        length: Length,
        skipped: i32,
        count: i32,
    },
    AtEnd(Length, i32),
    /// The first or the second.
    Half(u32),
    /// The nth such day, or else the last.
    Weekday(Weekday, Option<usize>),
}

impl Reader<'_> {
    pub(super) fn part_of_a_period(&self, at: usize) -> Option<Found> {
        let (part, length) = self.part(at)?;
        let rest = self.terms.get(at + length..).filter(|it| !it.is_empty())?;
        if !self.follows_of(at + length) {
            return None;
        }
        let year = || match rest[0] {
            Term::Number(year @ 1000..) => self.lone_number(year),
            _ => None,
        };
        let whole = self.named(rest).or_else(|| self.adjacent(rest));
        let whole = whole.or_else(year)?;
        let inside = |whole: &Period| {
            let mut parts = part.of(*whole);
            parts.retain(|it| !it.covers(*whole) && it.overlaps(*whole));
            parts
        };
        let readings: Vec<Period> = whole.readings.iter().flat_map(inside).collect();
        (!readings.is_empty()).then(|| Found::exact(length + whole.length, readings))
    }

    /// The part that the terms open with, and how many of them name it.
    fn part(&self, at: usize) -> Option<(Part, usize)> {
        use Term::{FromToday, Latest, Number};

        let from_start = |length, skipped: u32, count: u32| Part::FromStart {
            length,
            skipped: skipped.cast_signed(),
            count: count.cast_signed(),
        };
        // "2 weeks" and "a week" are lengths, while "2nd week" is a place.
        let is_a_place = || {
            let word = self.word(at + 1);
            self.spans[at] != self.spans[at + 1] && (!word.ends_with('s') || word == "mes")
        };
        Some(match self.terms[at..] {
            [Number(day @ 1..=31), Term::Length(MONTH), ..]
            | [Number(day @ 1..=31), FromToday(_), Term::Length(MONTH), ..]
                if self.follows_of(at + 1) =>
            {
                (from_start(Length::Day, day - 1, 1), 1)
            }
            [Number(1), Number(count @ 2..), Term::Length(length), ..] => {
                (from_start(length, 0, count), 3)
            }
            [Number(nth @ 1..), Term::Length(length), ..] if is_a_place() => {
                (from_start(length, nth - 1, 1), 2)
            }
            [
                Latest | FromToday(-1),
                Number(count @ 2..),
                Term::Length(length),
                ..,
            ] => (Part::AtEnd(length, count.cast_signed()), 3),
            [Latest | FromToday(-1), Term::Length(length), ..] => (Part::AtEnd(length, 1), 2),
            [Number(nth @ 1..=2), Term::Half, ..] => (Part::Half(nth), 2),
            [Number(nth @ 1..=5), Term::Weekday(day), ..] => {
                (Part::Weekday(day, Some(nth as usize)), 2)
            }
            [Latest | FromToday(-1), Term::Weekday(day), ..] => (Part::Weekday(day, None), 2),
            _ => return None,
        })
    }
}

impl Part {
    fn of(self, whole: Period) -> Vec<Period> {
        match self {
            Self::FromStart {
                length,
                skipped,
                count,
            } => {
                let start = length.shift(whole.first, skipped);
                let block = start.and_then(|it| block(it, length, count));
                let origins = [Some(whole.first), first_whole_week(length, whole.first, 1)];
                with_calendar_runs(whole, block, length, origins, skipped, count)
            }
            Self::AtEnd(length, count) => {
                let start = whole.last.succ_opt();
                let start = start.and_then(|it| length.shift(it, -count));
                let block = start.and_then(|it| block(it, length, count));
                let origins = [Some(whole.last), first_whole_week(length, whole.last, -1)];
                with_calendar_runs(whole, block, length, origins, 1 - count, count)
            }
            Self::Half(nth) => halves(whole, nth),
            Self::Weekday(weekday, nth) => {
                let mut days = whole.days().filter(|it| it.weekday() == weekday);
                let day = match nth {
                    Some(nth) => days.nth(nth - 1),
                    None => days.last(),
                };
                Vec::from_iter(day.map(Period::day))
            }
        }
    }
}

/// `count` lengths from `start`, whatever day of the week that is.
fn block(start: NaiveDate, length: Length, count: i32) -> Option<Period> {
    let last = length.shift(start, count)?.pred_opt()?;
    (length != Length::Weekend).then(|| Period::between(start, last))
}

/// Some people do not count a week that lies partly in another month. This is a day of the one that
/// they count first, going in the direction of `sign`.
fn first_whole_week(length: Length, end: NaiveDate, sign: i32) -> Option<NaiveDate> {
    let days = match length {
        Length::Week => 6,
        Length::Weekend => 1,
        _ => return None,
    };
    Length::Day.shift(end, sign * days)
}

/// Adds the same run in weeks of the calendar, both whole and cut at the ends of the period.
fn with_calendar_runs(
    whole: Period,
    block: Option<Period>,
    length: Length,
    origins: [Option<NaiveDate>; 2],
    skipped: i32,
    count: i32,
) -> Vec<Period> {
    let runs = origins.into_iter().flatten().flat_map(|origin| {
        let firsts = length.periods_from(origin, skipped).into_iter();
        let lasts = length.periods_from(origin, skipped + count - 1);
        firsts
            .zip(lasts)
            .map(|(first, last)| Period::between(first.first, last.last))
    });
    let cut = |it: Period| Period::between(it.first.max(whole.first), it.last.min(whole.last));
    let all = block.into_iter().chain(runs);
    all.filter(|it| it.overlaps(whole))
        .flat_map(|it| [cut(it), it])
        .collect()
}

/// The 15th may be counted in either half of its month.
fn halves(whole: Period, nth: u32) -> Vec<Period> {
    let (year, month) = (whole.first.year(), whole.first.month());
    if Period::months(year, 1, 12) == Some(whole) {
        return Vec::from_iter(Period::months(year, nth * 6 - 5, 6));
    }
    let (end, middles) = match nth {
        1 => (whole.first, [15, 14]),
        _ => (whole.last, [16, 15]),
    };
    let middles = middles.into_iter().flat_map(|it| whole.first.with_day(it));
    let is_a_month = Period::months(year, month, 1) == Some(whole);
    let halves = middles.map(|middle| Period::between(end, middle));
    halves.filter(|_| is_a_month).collect()
}
