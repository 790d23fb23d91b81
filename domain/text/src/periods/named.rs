//! Days and months that are named by the calendar: "16 de enero", "Q3", "03/12/2027", "Saturday".

use chrono::{Datelike, NaiveDate, Weekday};

use super::period::{Length, MONTH, QUARTER, YEAR};
use super::terms::Term;
use super::{Certainty, Found, Period, Reader};
use crate::dates::full_year;
use crate::locale::DateOrder;

const YEARS: std::ops::RangeInclusive<u32> = 1900..=2100;
/// A date with no year may be its last or its next occurrence, unless that is further off than this.
/// So in January, "December" is last month, while "March" may be either.
const MAX_DAYS_WITHOUT_YEAR: i64 = 320;

impl Reader<'_> {
    pub(super) fn named(&self, terms: &[Term]) -> Option<Found> {
        use Term::{Figures, Holiday, Month, Number, Quarter};

        Some(match *terms {
            [Figures(first, second, third), ..] => {
                Found::exact(1, self.in_figures(first, second, third))
            }
            [
                Number(nth @ 1..=4),
                Term::Weekday(weekday),
                Month(month),
                ..,
            ] => {
                let nth = u8::try_from(nth).ok()?;
                self.with_year(terms, 3, |year| {
                    NaiveDate::from_weekday_of_month_opt(year, month, weekday, nth).map(Period::day)
                })
            }
            [Number(day @ 1..=31), Month(month), ..] => {
                self.with_year(terms, 2, |year| one_day(year, month, day))
            }
            [Month(month), Number(day @ 1..=31), ..] => {
                let mut found = self.with_year(terms, 2, |year| one_day(year, month, day));
                // "Dic 26" may be a month of 2026.
                let month_of_year = Period::months(full_year(day), month, 1);
                let is_near = |it: &Period| it.days_from(self.today()) <= MAX_DAYS_WITHOUT_YEAR;
                found.readings.extend(month_of_year.filter(is_near));
                found
            }
            [Holiday(month, day), Term::Eve, ..] | [Term::Eve, Holiday(month, day), ..] => self
                .with_year(terms, 2, |year| {
                    let eve = NaiveDate::from_ymd_opt(year, month, day)?.pred_opt()?;
                    eve.with_year(year).map(Period::day)
                }),
            [Holiday(month, day), ..] => self.with_year(terms, 1, |year| one_day(year, month, day)),
            [Term::Feast(first, last), ..] => Found {
                certainty: Certainty::Within,
                ..self.with_year(terms, 1, |year| {
                    let day = |(month, day)| NaiveDate::from_ymd_opt(year, month, day);
                    Some(Period::between(day(first)?, day(last)?))
                })
            },
            [Term::Season(month), ..] => self.season(terms, month),
            [Term::FromToday(offset), Term::Season(month), ..] => self.near_season(month, offset),
            [Month(month), ..] => self.with_year(terms, 1, |year| Period::months(year, month, 1)),
            [Quarter(nth), ..] => self.with_year(terms, 1, |year| nth_of(year, nth, 3)),
            [Number(nth @ 1..=4), Term::Length(QUARTER), ..] => {
                self.with_year(terms, 2, |year| nth_of(year, nth, 3))
            }
            [Number(nth @ 1..=2), Term::Length(Length::Months(6)), ..] => {
                self.with_year(terms, 2, |year| nth_of(year, nth, 6))
            }
            _ => return self.in_a_week(terms).or_else(|| self.weekday(terms)),
        })
    }

    /// "Week 48", as ISO 8601 counts them. "The week of the 14th" is another thing.
    pub(super) fn numbered_week(&self, at: usize) -> Option<Found> {
        let terms = &self.terms[at..];
        let [
            Term::Length(Length::Week),
            Term::Number(week),
            ref rest @ ..,
        ] = *terms
        else {
            return None;
        };
        let is_a_day = matches!(rest, [Term::Month(_), ..]) || self.word(at) == "c";
        let in_year = |year| {
            let day = |weekday| NaiveDate::from_isoywd_opt(year, week, weekday);
            Some(Period::between(day(Weekday::Mon)?, day(Weekday::Sun)?))
        };
        (self.gap_before(at + 1) == " " && !is_a_day).then(|| Found {
            certainty: Certainty::Possible,
            ..self.with_year(terms, 2, in_year)
        })
    }

    /// The season that begins in `month` in the north. To some it opens with that month and to others
    /// three weeks later, so it allows any day of either.
    fn seasons(&self, month: u32, year: i32) -> impl Iterator<Item = Period> {
        let openings = [(false, month), (true, (month + 5) % 12 + 1)].into_iter();
        let here = openings.filter(|it| self.calendar.is_southern.is_none_or(|own| own == it.0));
        here.filter_map(move |(_, month)| {
            let first = NaiveDate::from_ymd_opt(year, month, 1)?;
            Some(Period::between(
                first,
                QUARTER.shift(first.with_day(23)?, 1)?,
            ))
        })
    }

    fn season(&self, terms: &[Term], month: u32) -> Found {
        match *terms {
            [_, Term::Number(year), ..] if YEARS.contains(&year) => {
                let year = full_year(year);
                let begun = (year - 1..=year).flat_map(|it| self.seasons(month, it));
                Found::vague(2, begun.filter(|it| it.last.year() >= year).collect())
            }
            [_, Term::FromToday(offset), ref rest @ ..]
                if !matches!(rest, [Term::Length(_), ..]) =>
            {
                self.near_season(month, offset)
            }
            _ => Found {
                length: 1,
                ..self.near_season(month, 0)
            },
        }
    }

    /// The last such season if `offset` is negative, the next if it is positive, and else either.
    fn near_season(&self, month: u32, offset: i32) -> Found {
        let today = self.today();
        let all = (-2..=1).flat_map(|it| self.seasons(month, today.year() + it));
        let is_meant = |it: &Period| match offset {
            ..0 => it.last < today && it.days_from(today) <= 366,
            0 => it.days_from(today) <= MAX_DAYS_WITHOUT_YEAR,
            1.. => it.first > today && it.days_from(today) <= 366,
        };
        Found::vague(2, all.filter(is_meant).collect())
    }

    /// A number on its own, which may be a year or a day of the month, or no date at all.
    pub(super) fn lone_number(&self, number: u32) -> Option<Found> {
        let readings = match number {
            1..=31 => self.day_of_month(number),
            _ if YEARS.contains(&number) => {
                Vec::from_iter(Period::months(full_year(number), 1, 12))
            }
            _ => return None,
        };
        Some(Found::possible(1, readings))
    }

    fn in_figures(&self, first: u32, second: u32, third: Option<u32>) -> Vec<Period> {
        let is_year = |number| YEARS.contains(&number);
        let month_of = |year, month| Vec::from_iter(Period::months(full_year(year), month, 1));
        match third {
            Some(day) if is_year(first) => Vec::from_iter(one_day(full_year(first), second, day)),
            Some(year) => self.in_order(first, second, |month, day| {
                Vec::from_iter(one_day(full_year(year), month, day))
            }),
            None if is_year(first) => month_of(first, second),
            None if is_year(second) => month_of(second, first),
            None => {
                let mut readings = self.in_order(first, second, |month, day| {
                    self.in_likely_years(|year| one_day(year, month, day))
                });
                readings.extend(month_of(second, first).into_iter().filter(|_| second > 12));
                readings
            }
        }
    }

    /// Reads two numbers as the locale does, unless only the other order makes a date.
    fn in_order(
        &self,
        first: u32,
        second: u32,
        read: impl Fn(u32, u32) -> Vec<Period>,
    ) -> Vec<Period> {
        let (day_first, month_first) = (read(second, first), read(first, second));
        match self.calendar.order {
            Some(DateOrder::DayFirst) if !day_first.is_empty() => day_first,
            Some(DateOrder::MonthFirst) if !month_first.is_empty() => month_first,
            _ => [day_first, month_first].concat(),
        }
    }

    /// The period that the first `length` terms name, in the year that follows them if one does.
    fn with_year(
        &self,
        terms: &[Term],
        length: usize,
        in_year: impl Fn(i32) -> Option<Period>,
    ) -> Found {
        let this_year = self.today().year();
        let (year, more) = match terms[length..] {
            [Term::Number(year), ..] if YEARS.contains(&year) => (full_year(year), 1),
            [Term::Length(YEAR), Term::FromToday(offset), ..]
            | [Term::FromToday(offset), Term::Length(YEAR), ..] => (this_year + offset, 2),
            _ => return Found::exact(length, self.in_likely_years(in_year)),
        };
        Found::exact(length + more, Vec::from_iter(in_year(year)))
    }

    /// The occurrences near today, and those in the years that are already in play.
    fn in_likely_years(&self, in_year: impl Fn(i32) -> Option<Period>) -> Vec<Period> {
        let today = self.today();
        let mut near: Vec<Period> = (-1..=1).flat_map(|it| in_year(today.year() + it)).collect();
        near.retain(|it| it.days_from(today) <= MAX_DAYS_WITHOUT_YEAR);
        near.sort_by_key(|it| it.days_from(today));

        let written = self.terms.iter().filter_map(|term| match *term {
            Term::Number(year) if YEARS.contains(&year) => Some(full_year(year)),
            _ => None,
        });
        let anchored = self.calendar.anchors.iter().map(|it| it.first.year());
        near.extend(written.chain(anchored).flat_map(in_year));
        near
    }

    /// That day in the months that the text names, or else in those near today and the anchors.
    pub(super) fn day_of_month(&self, day: u32) -> Vec<Period> {
        let mut months: Vec<NaiveDate> = self.frames.iter().map(|it| it.first).collect();
        if months.is_empty() {
            months.extend((-1..=1).flat_map(|offset| MONTH.shift(self.today(), offset)));
            months.extend(self.calendar.anchors.iter().map(|it| it.first));
        }
        let days = months.into_iter().flat_map(|month| month.with_day(day));
        days.map(Period::day).collect()
    }

    /// "El martes de la semana que viene", "next week on Tuesday", "the Tuesday after next".
    fn in_a_week(&self, terms: &[Term]) -> Option<Found> {
        use Term::{FromThen, FromToday, StopWord, Weekday as Day};
        const WEEK: Term = Term::Length(Length::Week);

        let (weekday, weeks, length) = match *terms {
            [Day(day), WEEK, FromThen(sign), ..] | [FromThen(sign), WEEK, Day(day), ..] => {
                let mut days = days_among(self.counted_from_then(Length::Week, sign), day);
                if self.calendar.anchors.is_empty() {
                    days.extend(self.days_named(day, sign));
                }
                return Some(Found::exact(3, days));
            }
            [Day(day), WEEK, FromToday(weeks), ..]
            | [Day(day), FromToday(weeks), WEEK, ..]
            | [WEEK, FromToday(weeks), Day(day), ..]
            | [FromToday(weeks), WEEK, Day(day), ..] => (day, weeks..=weeks, 3),
            [FromToday(weeks), WEEK, StopWord, Day(day), ..] => (day, weeks..=weeks, 4),
            [Day(day), FromThen(1), FromToday(1), ..] => (day, 1..=2, 3),
            _ => return None,
        };
        let weeks = weeks.flat_map(|it| Length::Week.periods_from(self.today(), it));
        Some(Found::exact(length, days_among(weeks, weekday)))
    }

    fn weekday(&self, terms: &[Term]) -> Option<Found> {
        use Term::{FromToday, Latest, Month, Number};

        let (weekday, offset, length) = match *terms {
            // The date that follows is more exact than the weekday.
            [Term::Weekday(_), Number(_), Month(_), ..]
            | [Term::Weekday(_), Month(_) | Term::Figures(..), ..] => return None,
            [Term::Weekday(weekday), FromToday(_), Term::Length(_), ..] => (weekday, 0, 1),
            [FromToday(offset), Term::Weekday(weekday), ..]
            | [Term::Weekday(weekday), FromToday(offset), ..] => (weekday, offset, 2),
            [Latest, Term::Weekday(weekday), ..] => (weekday, -1, 2),
            [Term::Weekday(weekday), ..] => (weekday, 0, 1),
            _ => return None,
        };
        if let [Term::Weekday(_), Number(day), ..] = *terms {
            let mut days = self.day_of_month(day);
            days.retain(|it| it.first.weekday() == weekday);
            if !days.is_empty() {
                return Some(Found::exact(2, days));
            }
        }
        Some(Found::exact(length, self.days_named(weekday, offset)))
    }

    /// `offset` is that of "last" or "next", which to some is the nearest such day and to others the
    /// one in that week.
    fn days_named(&self, weekday: Weekday, offset: i32) -> Vec<Period> {
        let today = self.today();
        let from_today = |first, last| {
            let day = |days| Length::Day.shift(today, days);
            Some(Period::between(day(first)?, day(last)?))
        };
        let is_a_week = |it: &&Period| (it.last - it.first).num_days() == 6;
        let mut weeks: Vec<Period> = self.frames.iter().filter(is_a_week).copied().collect();
        if weeks.is_empty() && offset != 0 {
            weeks.extend(from_today(offset.signum(), offset.signum() * 7));
            weeks.extend(Length::Week.periods_from(today, offset).first());
        } else if weeks.is_empty() {
            weeks.extend(from_today(0, 7).into_iter().chain(from_today(-6, -1)));
            let anchors = self.calendar.anchors.iter();
            weeks.extend(anchors.flat_map(|it| Length::Week.periods_from(it.first, 0)));
        }
        days_among(weeks, weekday)
    }
}

fn days_among(weeks: impl IntoIterator<Item = Period>, weekday: Weekday) -> Vec<Period> {
    let days = weeks.into_iter().flat_map(Period::days);
    let named = days.filter(|day| day.weekday() == weekday);
    named.map(Period::day).collect()
}

fn one_day(year: i32, month: u32, day: u32) -> Option<Period> {
    NaiveDate::from_ymd_opt(year, month, day).map(Period::day)
}

/// The `nth` run of `months` months in a year, counted from 1.
fn nth_of(year: i32, nth: u32, months: u32) -> Option<Period> {
    Period::months(year, (nth - 1) * months + 1, months)
}
