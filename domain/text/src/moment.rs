//! Dates and times as APIs write them.

use chrono::{DateTime, FixedOffset, NaiveDate, NaiveDateTime, NaiveTime};

use crate::Locale;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Moment {
    /// A calendar month, as its first day.
    Month(NaiveDate),
    Day(NaiveDate),
    Time(NaiveTime),
    /// A date and time with no offset, which no time zone can be applied to.
    Floating(NaiveDateTime),
    Instant(DateTime<FixedOffset>),
}

impl Moment {
    /// Reads ISO 8601 and its usual relaxations, such as a space for the `T`.
    pub fn parse(text: &str) -> Option<Self> {
        let bytes = text.as_bytes();
        if bytes.get(2) == Some(&b':') && bytes[0].is_ascii_digit() {
            return text.parse().ok().map(Self::Time);
        }
        if bytes.get(4) != Some(&b'-') || !bytes[..4].iter().all(u8::is_ascii_digit) {
            return None;
        }
        let floating = || {
            let text = text.replacen(' ', "T", 1);
            let without_seconds = |_| NaiveDateTime::parse_from_str(&text, "%Y-%m-%dT%H:%M");
            text.parse().or_else(without_seconds).map(Self::Floating)
        };
        match bytes.len() {
            // An invoice number such as 0001-04 is no month.
            7 if text.starts_with("19") || text.starts_with("20") => {
                format!("{text}-01").parse().ok().map(Self::Month)
            }
            10 => text.parse().ok().map(Self::Day),
            11.. => text.parse().map(Self::Instant).or_else(|_| floating()).ok(),
            _ => None,
        }
    }

    pub fn from_unix_milliseconds(milliseconds: i64) -> Option<Self> {
        DateTime::from_timestamp_millis(milliseconds).map(|it| Self::Instant(it.fixed_offset()))
    }

    /// The day that it falls on for the user.
    pub fn date(self, locale: &Locale) -> Option<NaiveDate> {
        match self {
            Self::Day(date) => Some(date),
            _ => self.local(locale).map(|it| it.date()),
        }
    }

    /// The time that the user's clock shows.
    pub fn time(self, locale: &Locale) -> Option<NaiveTime> {
        match self {
            Self::Time(time) => Some(time),
            _ => self.local(locale).map(|it| it.time()),
        }
    }

    pub fn local(self, locale: &Locale) -> Option<NaiveDateTime> {
        match self {
            Self::Floating(moment) => Some(moment),
            Self::Instant(moment) => Some(locale.local(moment.to_utc())),
            Self::Month(_) | Self::Day(_) | Self::Time(_) => None,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Language;

    #[test]
    fn only_an_instant_moves_with_the_zone() {
        let locale = Locale::from(Language::Es).in_zone("America/Bogota".parse().unwrap());
        let day = |text| Some(Moment::parse(text)?.date(&locale)?.to_string());
        assert_eq!(day("2027-01-05T02:00:00Z").unwrap(), "2027-01-04");
        assert_eq!(day("2027-01-05 02:00:00+00:00").unwrap(), "2027-01-04");
        assert_eq!(day("2027-01-05 02:00").unwrap(), "2027-01-05");
        assert_eq!(day("2027-01-05").unwrap(), "2027-01-05");
        for text in ["0001-04", "2027-13", "2027-0042", "añ", "25:00"] {
            assert_eq!(Moment::parse(text), None, "{text}");
        }
    }
}
