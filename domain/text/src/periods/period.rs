//! Runs of whole days, and the arithmetic of the calendar.

use std::fmt;

use chrono::{Datelike, Months, NaiveDate, TimeDelta, Weekday};

/// A run of days, with both ends included.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Period {
    pub first: NaiveDate,
    pub last: NaiveDate,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Length {
    Day,
    Weekend,
    Week,
    /// One month, two, a quarter, half a year or a year.
    Months(u32),
}

pub(super) const MONTH: Length = Length::Months(1);
pub(super) const QUARTER: Length = Length::Months(3);
pub(super) const YEAR: Length = Length::Months(12);

impl Period {
    pub fn day(date: NaiveDate) -> Self {
        Self::between(date, date)
    }

    /// The two days may come in either order.
    pub fn between(one: NaiveDate, other: NaiveDate) -> Self {
        Self {
            first: one.min(other),
            last: one.max(other),
        }
    }

    /// `count` whole months, of which `month` is the first.
    pub fn months(year: i32, month: u32, count: u32) -> Option<Self> {
        let first = NaiveDate::from_ymd_opt(year, month, 1)?;
        let last = first.checked_add_months(Months::new(count))?.pred_opt()?;
        Some(Self { first, last })
    }

    pub fn is_one_day(self) -> bool {
        self.first == self.last
    }

    pub fn contains(self, date: NaiveDate) -> bool {
        (self.first..=self.last).contains(&date)
    }

    pub fn covers(self, other: Self) -> bool {
        self.contains(other.first) && self.contains(other.last)
    }

    pub fn overlaps(self, other: Self) -> bool {
        self.first <= other.last && other.first <= self.last
    }

    /// The like period after this one, or before it if `sign` is -1. A part of a week, such as a
    /// weekend, comes again a week later.
    pub(super) fn adjoining(self, sign: i32) -> Vec<Self> {
        let fills =
            |count: &u32| Self::months(self.first.year(), self.first.month(), *count) == Some(self);
        if let Some(count) = (1..=12).find(fills) {
            let first = Length::Months(count).shift(self.first, sign);
            return Vec::from_iter(first.and_then(|it| Self::months(it.year(), it.month(), count)));
        }
        let days = (self.last - self.first).num_days() + 1;
        let moved = |step: i64| {
            let by = TimeDelta::try_days(step * i64::from(sign))?;
            let [first, last] = [self.first, self.last].map(|it| it.checked_add_signed(by));
            Some(Self::between(first?, last?))
        };
        let steps = (days < 7).then_some(7).into_iter().chain([days]);
        steps.filter_map(moved).collect()
    }

    /// How many days `date` is from the nearer end, or 0 if it is inside.
    pub(super) fn days_from(self, date: NaiveDate) -> i64 {
        (date.clamp(self.first, self.last) - date).num_days().abs()
    }

    pub(super) fn days(self) -> impl Iterator<Item = NaiveDate> {
        let all = self.first.iter_days();
        all.take_while(move |&day| day <= self.last)
    }
}

impl fmt::Display for Period {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.is_one_day() {
            true => write!(f, "{}", self.first),
            false => write!(f, "{} to {}", self.first, self.last),
        }
    }
}

impl Length {
    /// The day that is `count` of these after `date`, or before it if `count` is negative.
    pub fn shift(self, date: NaiveDate, count: i32) -> Option<NaiveDate> {
        let by_days = |days: i64| date.checked_add_signed(TimeDelta::try_days(days)?);
        match self {
            Self::Day => by_days(count.into()),
            Self::Week | Self::Weekend => by_days(i64::from(count) * 7),
            Self::Months(each) => {
                let months = Months::new(each.checked_mul(count.unsigned_abs())?);
                match count < 0 {
                    true => date.checked_sub_months(months),
                    false => date.checked_add_months(months),
                }
            }
        }
    }

    /// The period of this length that is `count` after the one that `date` is in. People disagree
    /// on where a week and a weekend begin and end, so those have several readings.
    pub fn periods_from(self, date: NaiveDate, count: i32) -> Vec<Period> {
        let Some(date) = self.shift(date, count) else {
            return Vec::new();
        };
        let in_week = |opening: Weekday, first: i32, last: i32| {
            let start = date.week(opening).checked_first_day()?;
            let day = |offset| Self::Day.shift(start, offset);
            Some(Period::between(day(first)?, day(last)?))
        };
        let readings = match self {
            Self::Day => vec![Some(Period::day(date))],
            Self::Weekend => vec![in_week(Weekday::Mon, 5, 6), in_week(Weekday::Mon, 4, 6)],
            Self::Week => vec![
                in_week(Weekday::Mon, 0, 6),
                in_week(Weekday::Mon, 0, 4),
                in_week(Weekday::Sun, 0, 6),
            ],
            Self::Months(count) => {
                let opening = date.month0() / count * count + 1;
                vec![Period::months(date.year(), opening, count)]
            }
        };
        readings.into_iter().flatten().collect()
    }
}
