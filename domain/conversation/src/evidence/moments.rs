//! Dates and times of day, compared by what they mean rather than by how they are written.

use std::collections::HashSet;

use forgium_text::dates::{WrittenDate, find_dates, month_named};
use forgium_text::times::{WrittenTime, find_times};
use forgium_text::words;

#[derive(Default)]
pub struct Moments {
    dates: HashSet<(Option<i32>, u32, u32)>,
    days_of_year: HashSet<(u32, u32)>,
    months: HashSet<u32>,
    times: HashSet<(u32, u32)>,
    /// Days of the month and hours, which a sentence may give alone.
    parts: HashSet<u32>,
}

impl Moments {
    pub fn of(text: &str) -> Self {
        let mut moments = Self::default();
        for date in find_dates(text) {
            moments.dates.insert((date.year, date.month, date.day));
            moments.days_of_year.insert((date.month, date.day));
            moments.months.insert(date.month);
            moments.parts.insert(date.day);
        }
        for time in find_times(text)
            .into_iter()
            .filter(|it| it.is_certain(text))
        {
            if !time.is_loose {
                moments.parts.extend(time.readings.iter().map(|it| it.0));
            }
            moments.times.extend(time.readings);
        }
        let distinct: HashSet<&str> = words(text).collect();
        moments
            .months
            .extend(distinct.into_iter().filter_map(month_named));
        moments
            .months
            .extend(text.lines().filter_map(month_of_period));
        moments
    }

    /// `written` is the date's text: in figures alone, the day and the month may be either way round.
    pub fn have_date(&self, date: &WrittenDate, written: &str) -> bool {
        let has = |month, day| match date.year {
            None => self.days_of_year.contains(&(month, day)),
            year => [year, None]
                .iter()
                .any(|&year| self.dates.contains(&(year, month, day))),
        };
        let starts_with_year = written.bytes().take_while(u8::is_ascii_digit).count() == 4;
        let may_swap = !starts_with_year && !written.contains(char::is_alphabetic);
        has(date.month, date.day) || (may_swap && has(date.day, date.month))
    }

    pub fn have_month(&self, month: u32) -> bool {
        self.months.contains(&month)
    }

    pub fn have_time(&self, time: &WrittenTime) -> bool {
        time.readings.iter().any(|it| self.times.contains(it))
    }

    pub fn have_part(&self, number: u32) -> bool {
        self.parts.contains(&number)
    }
}

/// The month of a value such as `2026-03`.
fn month_of_period(value: &str) -> Option<u32> {
    let (year, month) = value.split_once('-')?;
    year.parse::<u16>().ok().and(month.parse().ok())
}
