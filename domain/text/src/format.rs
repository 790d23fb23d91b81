//! Numbers, money, dates and lists as a locale writes them, from the CLDR data in ICU4X.

use std::fmt::Display;

use chrono::{Datelike, NaiveDate, NaiveDateTime, NaiveTime, Timelike};
use icu_calendar::Gregorian;
use icu_datetime::fieldsets::{E, T, YM, YMD};
use icu_datetime::input::{Date, DateTime, Time};
use icu_datetime::{FixedCalendarDateTimeFormatter as Formatter, NoCalendarFormatter};
use icu_decimal::DecimalFormatter;
use icu_experimental::dimension::currency::CurrencyType;
use icu_experimental::dimension::currency::formatter::CurrencyFormatter;
use icu_list::ListFormatter;
use rust_decimal::Decimal;

use crate::currency::Currency;
use crate::moment::Moment;
use crate::{Locale, TimeZone};

const HAS_DATA: &str = "ICU's data for Spanish and English is compiled in";

/// Keeps the decimals that `value` has, so 1.10 stays 1.10.
pub fn number(locale: &Locale, value: Decimal) -> String {
    let formatter = DecimalFormatter::try_new(locale.icu().into(), Default::default());
    formatter.expect(HAS_DATA).format(&fixed(value)).to_string()
}

/// Never rounds: an amount that is finer than its currency's usual digits keeps all of its own.
pub fn money(locale: &Locale, amount: Decimal, currency: Option<Currency>) -> String {
    let mut padded = amount.normalize();
    padded.rescale(padded.scale().max(Currency::minor_digits(currency)));
    let Some(currency) = currency else {
        return number(locale, padded);
    };
    let significant = |text: &str| {
        let digits: String = text.chars().filter(char::is_ascii_digit).collect();
        digits.trim_matches('0').to_owned()
    };
    with_symbol(locale, padded, currency)
        .filter(|text| significant(text) == significant(&padded.to_string()))
        .unwrap_or_else(|| format!("{} {currency}", number(locale, padded)))
}

fn with_symbol(locale: &Locale, amount: Decimal, currency: Currency) -> Option<String> {
    let code = CurrencyType::try_from_str(currency.as_str()).ok()?;
    let formatter =
        CurrencyFormatter::try_new_symbol(locale.icu().into(), code, Default::default());
    Some(with_plain_spaces(
        formatter.ok()?.format_fixed_decimal(&fixed(amount)),
    ))
}

/// A month, a day, a time or both, whichever the moment is.
pub fn moment(locale: &Locale, moment: Moment) -> String {
    match moment {
        Moment::Month(first_day) => month(locale, first_day),
        Moment::Day(day) => date(locale, day),
        Moment::Time(of_day) => time(locale, of_day),
        Moment::Floating(local) => date_and_time(locale, local),
        Moment::Instant(instant) => {
            date_and_time(locale, locale.local(instant.to_utc())) + zone_suffix(locale, moment)
        }
    }
}

/// UTC is only the default zone, so a time in it is marked, or it would be taken for a local one.
pub fn zone_suffix(locale: &Locale, moment: Moment) -> &'static str {
    match moment {
        Moment::Instant(_) if locale.zone == TimeZone::UTC => " UTC",
        _ => "",
    }
}

pub fn date(locale: &Locale, day: NaiveDate) -> String {
    let formatter = Formatter::try_new(locale.icu().into(), YMD::long()).expect(HAS_DATA);
    gregorian(day).map_or_else(|| day.to_string(), |it| formatter.format(&it).to_string())
}

pub fn weekday(locale: &Locale, day: NaiveDate) -> String {
    let formatter = Formatter::try_new(locale.icu().into(), E::long()).expect(HAS_DATA);
    gregorian(day).map_or_else(String::new, |it| formatter.format(&it).to_string())
}

pub fn time(locale: &Locale, time: NaiveTime) -> String {
    let formatter = NoCalendarFormatter::try_new(locale.icu().into(), T::hm()).expect(HAS_DATA);
    with_plain_spaces(formatter.format(&clock(time)))
}

/// "a, b and c".
pub fn list(locale: &Locale, items: &[String]) -> String {
    let formatter = ListFormatter::try_new_and(locale.icu().into(), Default::default());
    let listed = formatter.expect(HAS_DATA).format(items.iter()).to_string();
    // ICU writes "e" before an i, but not before an accented one.
    match items.last().filter(|it| it.starts_with(['í', 'Í'])) {
        Some(last) => listed.replace(&format!(" y {last}"), &format!(" e {last}")),
        None => listed,
    }
}

fn month(locale: &Locale, day: NaiveDate) -> String {
    let formatter = Formatter::try_new(locale.icu().into(), YM::long()).expect(HAS_DATA);
    gregorian(day).map_or_else(|| day.to_string(), |it| formatter.format(&it).to_string())
}

fn date_and_time(locale: &Locale, local: NaiveDateTime) -> String {
    let fields = YMD::long().with_time_hm();
    let formatter = Formatter::try_new(locale.icu().into(), fields).expect(HAS_DATA);
    let time = clock(local.time());
    match gregorian(local.date()) {
        Some(date) => with_plain_spaces(formatter.format(&DateTime { date, time })),
        None => local.to_string(),
    }
}

fn gregorian(day: NaiveDate) -> Option<Date<Gregorian>> {
    Date::try_new_gregorian(day.year(), day.month() as u8, day.day() as u8).ok()
}

fn clock(time: NaiveTime) -> Time {
    let clock = Time::try_new(time.hour() as u8, time.minute() as u8, 0, 0);
    clock.expect("chrono's hours and minutes are in range")
}

fn fixed(value: Decimal) -> fixed_decimal::Decimal {
    value
        .to_string()
        .parse()
        .expect("a decimal prints as digits")
}

/// ICU separates with no-break spaces, which nobody can search a chat for. Those inside a number
/// stay, since they hold it together.
fn with_plain_spaces(formatted: impl Display) -> String {
    let characters: Vec<char> = formatted.to_string().chars().collect();
    let is_digit = |at: usize| characters.get(at).is_some_and(char::is_ascii_digit);
    let plain = |(at, &character): (usize, &char)| {
        let groups_digits = is_digit(at.wrapping_sub(1)) && is_digit(at + 1);
        if character.is_whitespace() && !groups_digits {
            ' '
        } else {
            character
        }
    };
    characters.iter().enumerate().map(plain).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn money_follows_the_locale_and_loses_no_digit() {
        for (tag, amount, code, expected) in [
            ("en-US", "-17.99", "USD", "-$17.99"),
            ("es-AR", "226300.5", "ARS", "$ 226.300,50"),
            ("es-ES", "12345.6", "EUR", "12.345,60 €"),
            ("en-GB", "214.37", "GBP", "£214.37"),
            ("en-US", "50000", "JPY", "¥50,000"),
            ("en-US", "0.0042", "USD", "0.0042 USD"),
            ("en-US", "17.9", "", "17.90"),
        ] {
            let locale = Locale::parse(tag).unwrap();
            assert_eq!(
                money(&locale, amount.parse().unwrap(), Currency::parse(code)),
                expected
            );
        }
    }

    #[test]
    fn an_instant_is_shown_in_the_users_zone() {
        let instant = Moment::parse("2027-01-05T01:30:00Z").unwrap();
        let english = Locale::parse("en-US").unwrap();
        assert_eq!(moment(&english, instant), "January 5, 2027 at 1:30 AM UTC");
        let spanish = Locale::parse("es-ES")
            .unwrap()
            .in_zone("America/Lima".parse().unwrap());
        assert_eq!(moment(&spanish, instant), "4 de enero de 2027 a las 20:30");
    }
}
