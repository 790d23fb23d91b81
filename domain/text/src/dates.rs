//! Calendar dates as people write them, in Spanish or English.
//!
//! Numbers are read day first, and month first only where that alone makes a date (`12/25/2026`).
//! A caller that knows the writer's order applies it with [`WrittenDate::in_order`].
//! Relative dates such as "tomorrow" are left out: they need a clock.

use std::iter::repeat;
use std::ops::Range;
use std::sync::LazyLock;

use chrono::{NaiveDate, Weekday};
use regex::{Captures, Regex};

use super::{DateOrder, pattern, starts_with_digit};

/// The names of each month, in full and abbreviated.
const MONTHS: [&str; 12] = [
    "enero|january|ene|jan",
    "febrero|february|feb",
    "marzo|march|mar",
    "abril|april|abr|apr",
    "mayo|may",
    "junio|june|jun",
    "julio|july|jul",
    "agosto|august|ago|aug",
    "septiembre|setiembre|september|sept|sep|set",
    "octubre|october|oct",
    "noviembre|november|nov",
    "diciembre|december|dic|dec",
];

/// Stands in for a year that was not written, so that "29 February" is a date.
const LEAP_YEAR: i32 = 2000;

/// The ways to write a date. Where two match the same text, the earlier one wins.
static FORMS: LazyLock<Vec<Regex>> = LazyLock::new(|| {
    let long_year = "(?:19|20)[0-9]{2}";
    let year = format!("(?<year>{long_year}|[0-9]{{2}})");
    let day = "(?<day>[0-9]{1,2})";
    let nth_day = format!("{day}(?:st|nd|rd|th|ro|[º°])?");
    let month = "(?<month>[0-9]{1,2})";
    let name = format!("(?<name>{})", MONTHS.join("|"));
    let in_year = format!(r"(?:\.?,? *(?:del? +|of +)?(?<year>{long_year}))?");
    [
        format!("(?<year>{long_year})[-/.]{month}[-/.]{day}"),
        format!("{day}/{month}/{year}"),
        format!("{day}-{month}-{year}"),
        format!(r"{day}\.{month}\.{year}"),
        format!(r"{day}[-/.]{name}\.?[-/.]?{year}"),
        format!(r"{nth_day}(?:[-/]| *(?:de +|of +)?){name}{in_year}"),
        format!(r"\b{name}\.? +{nth_day}{in_year}"),
        format!("{day}/{month}"),
    ]
    .iter()
    .map(|form| pattern(&format!("(?i){form}")))
    .collect()
});

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct WrittenDate {
    /// Where it stands in the text, in bytes.
    pub span: Range<usize>,
    pub year: Option<i32>,
    pub month: u32,
    pub day: u32,
    /// The order in which its numbers were read. A month's name or a leading year needs none.
    pub order: Option<DateOrder>,
}

impl WrittenDate {
    /// Whether it would be another date with its day and month the other way round.
    pub fn is_ambiguous(&self) -> bool {
        self.order.is_some() && self.day <= 12 && self.day != self.month
    }

    /// The date as someone who writes in `order` means it.
    #[must_use]
    pub fn in_order(&self, order: DateOrder) -> Self {
        let mut date = self.clone();
        if self.is_ambiguous() && self.order != Some(order) {
            (date.day, date.month, date.order) = (self.month, self.day, Some(order));
        }
        date
    }

    /// The date, if its year was written. It displays as ISO 8601.
    pub fn complete(&self) -> Option<NaiveDate> {
        self.or_in_year(self.year?)
    }

    /// The date, taking `year` if none was written.
    pub fn or_in_year(&self, year: i32) -> Option<NaiveDate> {
        NaiveDate::from_ymd_opt(self.year.unwrap_or(year), self.month, self.day)
    }
}

/// Every real date in `text`, in order and without overlaps.
pub fn find_dates(text: &str) -> Vec<WrittenDate> {
    let mut dates: Vec<WrittenDate> = FORMS
        .iter()
        .flat_map(|form| form.captures_iter(text))
        .filter_map(|parts| read(&parts))
        .filter(|date| stands_alone(text, &date.span))
        .collect();
    dates.sort_by_key(|date| date.span.start);
    dates.dedup_by(|later, earlier| later.span.start < earlier.span.end);
    dates
}

fn read(parts: &Captures) -> Option<WrittenDate> {
    let number = |name| parts.name(name)?.as_str().parse::<u32>().ok();
    let year = number("year").map(full_year);
    let day = number("day")?;
    let month = number("month").or_else(|| month_named(&parts["name"]))?;
    let date = |month, day, order| {
        NaiveDate::from_ymd_opt(year.unwrap_or(LEAP_YEAR), month, day)?;
        let span = parts.get_match().range();
        Some(WrittenDate {
            span,
            year,
            month,
            day,
            order,
        })
    };
    let start = |name| parts.name(name).map(|part| part.start());
    let is_in_numbers = start("month").is_some() && start("day") < start("month");
    let month_first = || date(day, month, Some(DateOrder::MonthFirst));
    // Without a year, `3/15` is as likely a fraction or a score.
    date(month, day, is_in_numbers.then_some(DateOrder::DayFirst))
        .or_else(|| month_first().filter(|_| is_in_numbers && year.is_some()))
}

/// Two digits fall in 1969 to 2068, as they do in POSIX.
pub(crate) fn full_year(written: u32) -> i32 {
    let century = match written {
        0..69 => 2000,
        69..100 => 1900,
        _ => 0,
    };
    (century + written).cast_signed()
}

pub fn month_named(name: &str) -> Option<u32> {
    static NUMBERED: LazyLock<Vec<(&str, u32)>> = LazyLock::new(|| {
        let numbered = |(names, number): (&'static str, u32)| names.split('|').zip(repeat(number));
        MONTHS.into_iter().zip(1..).flat_map(numbered).collect()
    });
    let found = NUMBERED.iter().find(|it| it.0.eq_ignore_ascii_case(name));
    found.map(|&(_, number)| number)
}

/// Whether the span is more than a piece of a longer word or code, such as `10.1.12.20`.
fn stands_alone(text: &str, span: &Range<usize>) -> bool {
    let after = &text[span.end..];
    let time_follows = after.strip_prefix('T').is_some_and(starts_with_digit);
    let joined_by = |joint| text[span.clone()].contains(joint);
    let continues = |next: Option<char>, beyond: Option<char>| match next {
        Some(joint @ ('-' | '/' | '.')) => joined_by(joint) && beyond.is_some_and(char::is_numeric),
        other => other.is_some_and(char::is_alphanumeric),
    };
    let (mut left, mut right) = (text[..span.start].chars().rev(), after.chars());
    !continues(left.next(), left.next()) && (time_follows || !continues(right.next(), right.next()))
}

/// A Spanish "mar" is as often March or the sea, so it is no weekday.
pub fn weekday_named(folded_word: &str) -> Option<Weekday> {
    Some(match folded_word {
        "lunes" | "lun" => Weekday::Mon,
        "martes" | "tues" => Weekday::Tue,
        "miercoles" | "mie" | "weds" => Weekday::Wed,
        "jueves" | "jue" | "thur" | "thurs" => Weekday::Thu,
        "viernes" | "vie" => Weekday::Fri,
        "sabado" | "sabados" | "sab" => Weekday::Sat,
        "domingo" | "domingos" | "dom" => Weekday::Sun,
        english if english.ends_with("days") => return english[..english.len() - 1].parse().ok(),
        english => return english.parse().ok(),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each date as written and as read, in 2030 if it has no year.
    fn found(text: &str) -> Vec<(&str, String)> {
        let show = |date: WrittenDate| {
            let iso = date.or_in_year(2030).unwrap().to_string();
            (&text[date.span], iso)
        };
        find_dates(text).into_iter().map(show).collect()
    }

    #[test]
    fn every_form_is_read() {
        for (written, iso) in [
            ("2026-09-02", "2026-09-02"),
            ("2026/9/2", "2026-09-02"),
            ("02/09/2026", "2026-09-02"),
            ("2-9-26", "2026-09-02"),
            ("02.09.98", "1998-09-02"),
            ("12/25/2026", "2026-12-25"),
            ("02-SEP-26", "2026-09-02"),
            ("02/dic/2026", "2026-12-02"),
            ("02 Mar 2026", "2026-03-02"),
            ("2 de setiembre del 2026", "2026-09-02"),
            ("1º de mayo", "2030-05-01"),
            ("3rd of August, 2026", "2026-08-03"),
            ("Sept. 2nd, 2026", "2026-09-02"),
            ("March 15", "2030-03-15"),
            ("15/3", "2030-03-15"),
        ] {
            let text = format!("día: {written}, sí");
            assert_eq!(found(&text), [(written, iso.to_owned())]);
        }
    }

    #[test]
    fn several_dates_come_in_order() {
        let dates = found("del 1 de marzo al 2026-04-30T10:00 o 01/05/26-02/05/26");
        let iso: Vec<_> = dates.iter().map(|(_, iso)| iso).collect();
        assert_eq!(
            iso,
            ["2030-03-01", "2026-04-30", "2026-05-01", "2026-05-02"]
        );
    }

    #[test]
    fn codes_amounts_and_impossible_days_are_not_dates() {
        for text in [
            "31/02/2026",
            "2026-13-01",
            "10.1.12.20",
            "45.000,50",
            "20-12345678-9",
            "A1/2/2026",
            "3 marcas",
            "March 2026",
            "100/10",
        ] {
            assert_eq!(found(text), [], "{text}");
        }
    }

    #[test]
    fn only_an_ambiguous_date_follows_the_writers_order() {
        for (written, iso) in [
            ("03/10/2026", "2026-03-10"),
            ("25/03/2026", "2026-03-25"),
            ("2026-10-03", "2026-10-03"),
            ("3 Oct 2026", "2026-10-03"),
        ] {
            let date = find_dates(written)[0].in_order(DateOrder::MonthFirst);
            assert_eq!(date.complete().unwrap().to_string(), iso);
        }
    }

    #[test]
    fn a_date_is_complete_only_with_its_year() {
        assert_eq!(find_dates("29 de febrero")[0].complete(), None);
        assert_eq!(
            find_dates("29/2/2024")[0].complete(),
            NaiveDate::from_ymd_opt(2024, 2, 29)
        );
    }
}
