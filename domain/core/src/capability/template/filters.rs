//! The filters that write values as the reader would: in their locale and time zone.
//!
//! An absent or null value gives an empty text, as it does when it is printed bare.

use chrono::NaiveDate;
use forgium_text::currency::Currency;
use forgium_text::moment::Moment;
use forgium_text::{Locale, fold, format};
use minijinja::value::{Object, ValueKind};
use minijinja::{Environment, Error, ErrorKind, State, Value};
use rust_decimal::{Decimal, RoundingStrategy};

use super::as_written;
use crate::time::Timestamp;

/// The variable that holds the [`Reader`]. No template can spell this name.
pub(super) const READER: &str = "the reader";
pub(super) const NAMES: [&str; 10] = [
    "cents",
    "date",
    "datetime",
    "days_from_today",
    "join_and",
    "money",
    "number",
    "plural",
    "time",
    "weekday",
];
/// More decimals than this come from binary arithmetic or from a division, and not from a host.
const MAX_EXACT_DECIMALS: u32 = 8;

/// Whom a template is rendered for, and when.
#[derive(Clone, Copy, Debug)]
pub struct Reader {
    pub locale: Locale,
    pub now: Timestamp,
}

impl Object for Reader {}

impl Reader {
    pub fn today(&self) -> NaiveDate {
        self.locale.today(self.now.utc())
    }
}

pub(super) fn add_to(environment: &mut Environment) {
    environment.add_filter("money", money);
    environment.add_filter("cents", cents);
    environment.add_filter("number", number);
    environment.add_filter("date", date);
    environment.add_filter("time", time);
    environment.add_filter("datetime", datetime);
    environment.add_filter("weekday", weekday);
    environment.add_filter("days_from_today", days_from_today);
    environment.add_filter("plural", plural);
    environment.add_filter("join_and", join_and);
    environment.add_test("like", like);
}

fn money(state: &State, amount: &Value, code: Option<&str>) -> Result<String, Error> {
    let currency = code.and_then(Currency::parse);
    with_number(state, amount, |locale, amount| {
        format::money(
            locale,
            rounded(amount, Currency::minor_digits(currency)),
            currency,
        )
    })
}

fn cents(state: &State, minor_units: &Value, code: Option<&str>) -> Result<String, Error> {
    let currency = code.and_then(Currency::parse);
    let unit = Decimal::new(1, Currency::minor_digits(currency));
    with_number(state, minor_units, |locale, minor_units| {
        format::money(locale, rounded(minor_units, 0) * unit, currency)
    })
}

fn number(state: &State, value: &Value) -> Result<String, Error> {
    with_number(state, value, |locale, value| {
        format::number(locale, rounded(value, 2))
    })
}

fn date(state: &State, value: &Value) -> Result<String, Error> {
    with_moment(state, value, |locale, moment| match moment {
        Moment::Month(_) => Some(format::moment(locale, moment)),
        _ => Some(format::date(locale, moment.date(locale)?)),
    })
}

fn time(state: &State, value: &Value) -> Result<String, Error> {
    with_moment(state, value, |locale, moment| {
        Some(format::time(locale, moment.time(locale)?) + format::zone_suffix(locale, moment))
    })
}

fn datetime(state: &State, value: &Value) -> Result<String, Error> {
    with_moment(state, value, |locale, moment| {
        Some(format::moment(locale, moment))
    })
}

fn weekday(state: &State, value: &Value) -> Result<String, Error> {
    with_moment(state, value, |locale, moment| {
        Some(format::weekday(locale, moment.date(locale)?))
    })
}

/// Negative for a day that has passed.
fn days_from_today(state: &State, value: &Value) -> Result<i64, Error> {
    let reader = reader(state)?;
    let day = moment(value).and_then(|it| it.date(&reader.locale));
    Ok((day.ok_or_else(|| expected("a date"))? - reader.today()).num_days())
}

/// Takes a count, or the list to count.
fn plural(count: &Value, one: Value, many: Value) -> Value {
    let is_one = match count.kind() {
        ValueKind::Number => f64::try_from(count.clone()).is_ok_and(|it| it.abs() == 1.0),
        _ => count.len() == Some(1),
    };
    if is_one { one } else { many }
}

fn join_and(state: &State, items: &Value) -> Result<String, Error> {
    const MAX_BYTES: usize = super::MAX_OUTPUT_BYTES;

    let (mut texts, mut bytes) = (Vec::new(), 0);
    for item in items.try_iter()?.filter(|item| !is_absent(item)) {
        texts.push(as_written(state, &item));
        bytes += texts[texts.len() - 1].len() + 2;
        if bytes > MAX_BYTES {
            return Err(expected("a shorter list"));
        }
    }
    Ok(format::list(&reader(state)?.locale, &texts))
}

/// Containment, whatever the case and accents.
fn like(text: &Value, part: &Value) -> bool {
    !is_absent(text) && fold(&text.to_string()).contains(&fold(&part.to_string()))
}

fn with_number(
    state: &State,
    value: &Value,
    write: impl FnOnce(&Locale, Decimal) -> String,
) -> Result<String, Error> {
    if is_absent(value) {
        return Ok(String::new());
    }
    let written = as_written(state, value);
    // A division gives a float even when it comes out whole.
    let digits = written.strip_suffix(".0").unwrap_or(&written);
    let number = digits.parse().or_else(|_| Decimal::from_scientific(digits));
    Ok(write(
        &reader(state)?.locale,
        number.map_err(|_| expected("a number"))?,
    ))
}

/// A text that is no date, such as "next week", is printed as it is.
fn with_moment(
    state: &State,
    value: &Value,
    write: impl FnOnce(&Locale, Moment) -> Option<String>,
) -> Result<String, Error> {
    let locale = reader(state)?.locale;
    let written = moment(value).and_then(|moment| write(&locale, moment));
    Ok(written.unwrap_or_else(|| as_written(state, value)))
}

/// A number is Unix time, in seconds unless it is too large to be.
fn moment(value: &Value) -> Option<Moment> {
    const LATEST_IN_SECONDS: i64 = 100_000_000_000;

    match value.as_i64() {
        Some(seconds @ 0..LATEST_IN_SECONDS) => Moment::from_unix_milliseconds(seconds * 1_000),
        Some(milliseconds) => Moment::from_unix_milliseconds(milliseconds),
        None => Moment::parse(value.as_str()?),
    }
}

/// Clears the noise of binary arithmetic, and cuts an endless quotient to `decimals`.
fn rounded(value: Decimal, decimals: u32) -> Decimal {
    if value.scale() <= MAX_EXACT_DECIMALS {
        return value;
    }
    let cleared = value.round_dp(MAX_EXACT_DECIMALS - 2).normalize();
    match cleared.scale() + 4 > MAX_EXACT_DECIMALS && cleared.abs() >= Decimal::new(1, 2) {
        true => value.round_dp_with_strategy(decimals, RoundingStrategy::MidpointAwayFromZero),
        false => cleared,
    }
}

fn reader(state: &State) -> Result<Reader, Error> {
    let reader = state
        .lookup(READER)
        .and_then(|it| it.downcast_object_ref().copied());
    reader.ok_or_else(|| expected("a reader"))
}

fn is_absent(value: &Value) -> bool {
    value.is_none() || value.is_undefined()
}

fn expected(what: &str) -> Error {
    Error::new(ErrorKind::InvalidOperation, format!("expected {what}"))
}
