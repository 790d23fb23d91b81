//! What one source states, arranged for looking up. Each part is built on first use, in one pass.

use std::borrow::Cow;
use std::collections::HashMap;
use std::sync::OnceLock;

use chrono::{Datelike, NaiveDate, NaiveTime, Timelike};
use forgium_text::dates::{find_dates, month_named};
use forgium_text::moment::Moment;
use forgium_text::times::find_times;
use forgium_text::tokens::{address_key, host, tokens};
use forgium_text::{Locale, fold, has_digit, words};
use rust_decimal::Decimal;

use super::figure::{Figure, Mark, Sign, figures};
use crate::facts::{Amount, Facts, Kind, Typed};
use crate::glossary::base_form;

/// A phone number is told by this many of its last digits, whatever prefix it is dialled with.
pub(super) const PHONE_DIGITS: usize = 7;

/// What a source numbers its values by. In a result it is a fact's id.
pub(super) type Source = usize;

pub(super) struct Index<'a> {
    locale: Locale,
    texts: Vec<(Source, Cow<'a, str>)>,
    amounts: Vec<(Source, Amount)>,
    moments: Vec<(Source, Moment)>,
    spellings: OnceLock<Spellings>,
    numbers: OnceLock<Vec<Stated>>,
    calendar: OnceLock<Calendar>,
}

#[derive(Default)]
struct Spellings {
    words: HashMap<String, Vec<Source>>,
    codes: HashMap<String, Vec<Source>>,
    addresses: HashMap<String, Vec<Source>>,
    /// The digits of each long number, by its last ones.
    long_numbers: HashMap<String, Vec<(Source, String)>>,
}

/// A number that the source holds, as a value of its own or inside a text.
#[derive(Clone)]
pub(super) struct Stated {
    pub source: Source,
    pub amount: Amount,
    /// For money inside a text, the currencies that it may be in.
    pub mark: Option<Mark>,
    pub is_in_text: bool,
}

/// Where a day is stated, with its year if that is known.
type StatedDay = (Source, Option<i32>, Clock);

/// Which clock a date or a time was read from.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Clock {
    /// It has no zone, so it is the same on every clock.
    Any,
    Local,
    Utc,
}

#[derive(Default)]
pub(super) struct Calendar {
    /// By month and day.
    pub days: HashMap<(u32, u32), Vec<StatedDay>>,
    pub months: HashMap<u32, Vec<(Source, Option<i32>)>>,
    pub times: HashMap<(u32, u32), Vec<(Source, Clock)>>,
    /// The days whose year is known, as the user's calendar has them.
    pub dates: Vec<(Source, NaiveDate)>,
}

impl<'a> Index<'a> {
    pub fn of_texts(locale: Locale, texts: impl IntoIterator<Item = Cow<'a, str>>) -> Self {
        let mut index = Self {
            locale,
            texts: Vec::new(),
            amounts: Vec::new(),
            moments: Vec::new(),
            spellings: OnceLock::new(),
            numbers: OnceLock::new(),
            calendar: OnceLock::new(),
        };
        for (source, text) in texts.into_iter().enumerate() {
            index
                .moments
                .extend(Moment::parse(&text).map(|moment| (source, moment)));
            index.texts.push((source, text));
        }
        index
    }

    pub fn of_facts(facts: &Facts<'a>) -> Self {
        let mut index = Self::of_texts(facts.reader.locale, []);
        for (id, fact) in facts.all() {
            match fact.value {
                Typed::Text(text) | Typed::Choice(text) => index.texts.push((id, text.into())),
                Typed::Number(amount) => index.amounts.push((id, amount)),
                Typed::Moment(moment) => index.moments.push((id, moment)),
                _ => {}
            }
        }
        index
    }

    pub fn texts(&self) -> impl Iterator<Item = &str> {
        self.texts.iter().map(|(_, text)| &**text)
    }

    /// The sources that have a folded word, in any number and gender. They are in order.
    pub fn with_word(&self, word: &str) -> &[Source] {
        self.spellings()
            .words
            .get(&base_form(word))
            .map_or(&[], Vec::as_slice)
    }

    pub fn has_word(&self, word: &str) -> bool {
        !self.with_word(word).is_empty()
    }

    pub fn with_code(&self, code: &str) -> &[Source] {
        self.spellings()
            .codes
            .get(&code_key(code))
            .map_or(&[], Vec::as_slice)
    }

    /// A bare domain may be that of a known e-mail address or URL.
    pub fn with_address(&self, address: &str) -> &[Source] {
        let (known, key) = (&self.spellings().addresses, address_key(address));
        let as_host = || {
            known
                .get(&format!("@{key}"))
                .filter(|_| !address.contains(['@', '/']))
        };
        known.get(&key).or_else(as_host).map_or(&[], Vec::as_slice)
    }

    /// `0113 496 0321` is `+441134960321` without its country, and with the 0 of a national call.
    pub fn with_digits(&self, digits: &str) -> Vec<Source> {
        const LONGEST_PREFIX: usize = 4;

        let known = self
            .spellings()
            .long_numbers
            .get(&digits[digits.len() - PHONE_DIGITS..]);
        let said = digits.trim_start_matches('0');
        let is_same = |(_, stated): &&(Source, String)| {
            let (short, long) = if said.len() <= stated.len() {
                (said, &**stated)
            } else {
                (&**stated, said)
            };
            let has_room_for_prefix = short.len() > PHONE_DIGITS || short == long;
            long.ends_with(short)
                && long.len() - short.len() <= LONGEST_PREFIX
                && has_room_for_prefix
        };
        known
            .into_iter()
            .flatten()
            .filter(is_same)
            .map(|(source, _)| *source)
            .collect()
    }

    /// The numbers that may round to the figure.
    pub fn near<'s>(&'s self, figure: &'s Figure) -> impl Iterator<Item = &'s Stated> {
        let all = self.numbers();
        figure.readings.iter().flat_map(move |reading| {
            let around = reading.neighbourhood();
            let first = all.partition_point(|it| it.amount.value.abs() < *around.start());
            let exact = all.partition_point(|it| it.amount.value.abs() < reading.value);
            let last = all.partition_point(|it| it.amount.value.abs() <= *around.end());
            all[exact..last].iter().chain(&all[first..exact])
        })
    }

    /// In order of size, whatever their sign.
    pub fn numbers(&self) -> &[Stated] {
        self.numbers.get_or_init(|| {
            let typed = self.amounts.iter().map(|&(source, amount)| Stated {
                source,
                amount,
                mark: None,
                is_in_text: false,
            });
            let mut all: Vec<_> = typed.collect();
            for (source, text) in &self.texts {
                add_numbers_in(*source, text, &mut all);
            }
            all.sort_by_key(|it| it.amount.value.abs());
            all
        })
    }

    pub fn calendar(&self) -> &Calendar {
        self.calendar.get_or_init(|| {
            let mut calendar = Calendar::default();
            for &(source, moment) in &self.moments {
                calendar.add_moment(source, moment, &self.locale);
            }
            for (source, text) in &self.texts {
                calendar.add_text(*source, text);
            }
            calendar
        })
    }

    fn spellings(&self) -> &Spellings {
        self.spellings.get_or_init(|| {
            let mut spellings = Spellings::default();
            for (source, text) in &self.texts {
                spellings.add_text(*source, text);
            }
            for (source, amount) in self.amounts.iter().filter(|(_, it)| it.value.scale() == 0) {
                if matches!(amount.kind, Kind::Identifier | Kind::Count) {
                    spellings.add_digits(*source, &amount.value.to_string());
                }
            }
            spellings
        })
    }
}

impl Spellings {
    fn add_text(&mut self, source: Source, text: &str) {
        let add = |map: &mut HashMap<String, Vec<Source>>, key: String| {
            let sources = map.entry(key).or_default();
            if sources.last() != Some(&source) {
                sources.push(source);
            }
        };
        for word in words(&fold(text)) {
            add(&mut self.words, base_form(word));
        }
        for token in tokens(text) {
            if token.is_address {
                let key = address_key(token.text);
                add(&mut self.addresses, format!("@{}", host(&key)));
                add(&mut self.addresses, key);
            } else if has_digit(token.text) || token.text.contains('_') {
                add(&mut self.codes, code_key(token.text));
                // "CH520" names the WH-CH520.
                for part in token
                    .text
                    .split(['-', '/'])
                    .filter(|it| it.len() > 2 && has_digit(it))
                {
                    add(&mut self.codes, code_key(part));
                }
            }
        }
        if has_digit(text) {
            // "AB 123" may be written AB-123.
            add(&mut self.codes, code_key(text));
            text.split(|it: char| it.is_alphabetic() || ",;:\n".contains(it))
                .for_each(|run| self.add_digits(source, run));
        }
    }

    fn add_digits(&mut self, source: Source, run: &str) {
        let digits: String = run.chars().filter(char::is_ascii_digit).collect();
        if let Some(last) = digits
            .len()
            .checked_sub(PHONE_DIGITS)
            .map(|at| digits[at..].to_owned())
        {
            let significant = digits.trim_start_matches('0').to_owned();
            self.long_numbers
                .entry(last)
                .or_default()
                .push((source, significant));
        }
    }
}

/// A code with letters is the same whatever its case and marks. In one without, the marks matter.
fn code_key(code: &str) -> String {
    const LONGEST_CODE: usize = 256;

    let mut key = fold(&code[..code.floor_char_boundary(LONGEST_CODE)]);
    if key.contains(char::is_alphabetic) {
        key.retain(|it| it.is_alphanumeric() || it == '.');
    }
    key
}

fn add_numbers_in(source: Source, text: &str, all: &mut Vec<Stated>) {
    let mut unsettled = Cow::Borrowed(text);
    if has_digit(text) {
        // The parts of a date or an address vouch for no figure.
        let dates = find_dates(text)
            .into_iter()
            .filter(|it| it.year.is_some())
            .map(|it| it.span);
        for span in dates.chain(tokens(text).filter(|it| it.is_address).map(|it| it.span())) {
            unsettled
                .to_mut()
                .replace_range(span.clone(), &"~".repeat(span.len()));
        }
    }
    for figure in figures(text, &unsettled).into_iter().flatten() {
        let kind = match figure.unit {
            _ if figure.is_money() => Kind::Money(None),
            _ if figure.is_percent => Kind::Percent,
            Some(unit) => Kind::Measure(unit),
            None if figure.span.len() == text.trim().len() && !text.starts_with('0') => {
                Kind::Unknown
            }
            None => Kind::Count,
        };
        let sign = if figure.sign == Some(Sign::Minus) {
            Decimal::NEGATIVE_ONE
        } else {
            Decimal::ONE
        };
        all.extend(figure.readings.iter().map(|reading| Stated {
            amount: Amount {
                value: reading.value * sign,
                kind,
            },
            mark: figure.currency.clone(),
            is_in_text: true,
            source,
        }));
    }
}

impl Calendar {
    fn add_moment(&mut self, source: Source, moment: Moment, locale: &Locale) {
        self.dates
            .extend(moment.date(locale).map(|date| (source, date)));
        match moment {
            Moment::Month(first) => self
                .months
                .entry(first.month())
                .or_default()
                .push((source, Some(first.year()))),
            Moment::Day(date) => self.add_day(source, date, Clock::Any),
            Moment::Time(time) => self.add_time(source, time, Clock::Any),
            Moment::Floating(local) => {
                self.add_day(source, local.date(), Clock::Any);
                self.add_time(source, local.time(), Clock::Any);
            }
            Moment::Instant(instant) => {
                // A host that writes an offset means that clock, as with a flight's departure.
                let as_written = (instant.offset().local_minus_utc() != 0)
                    .then(|| (instant.naive_local(), Clock::Local));
                let readings = [
                    (locale.local(instant.to_utc()), Clock::Local),
                    (instant.naive_utc(), Clock::Utc),
                ];
                for (reading, clock) in readings.into_iter().chain(as_written) {
                    self.add_day(source, reading.date(), clock);
                    self.add_time(source, reading.time(), clock);
                }
            }
        }
    }

    fn add_day(&mut self, source: Source, date: NaiveDate, clock: Clock) {
        let year = Some(date.year());
        self.days
            .entry((date.month(), date.day()))
            .or_default()
            .push((source, year, clock));
        self.months
            .entry(date.month())
            .or_default()
            .push((source, year));
    }

    fn add_time(&mut self, source: Source, time: NaiveTime, clock: Clock) {
        self.times
            .entry((time.hour(), time.minute()))
            .or_default()
            .push((source, clock));
    }

    fn add_text(&mut self, source: Source, text: &str) {
        for month in words(text).filter_map(month_named) {
            self.months.entry(month).or_default().push((source, None));
        }
        if !has_digit(text) || Moment::parse(text).is_some() {
            return;
        }
        for date in find_dates(text) {
            self.days.entry((date.month, date.day)).or_default().push((
                source,
                date.year,
                Clock::Any,
            ));
            self.months
                .entry(date.month)
                .or_default()
                .push((source, date.year));
            self.dates.extend(date.complete().map(|it| (source, it)));
        }
        for time in find_times(text)
            .into_iter()
            .filter(|it| it.is_certain(text))
        {
            for reading in time.readings {
                self.times
                    .entry(reading)
                    .or_default()
                    .push((source, Clock::Any));
            }
        }
    }
}
