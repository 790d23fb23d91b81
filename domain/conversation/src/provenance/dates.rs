//! Whether a date in a call agrees with what the user said.

use chrono::{Datelike, NaiveDate, NaiveTime};
use forgium_core::document::plain;
use forgium_core::schema::annotations::{self, Quantity};
use forgium_text::dates::month_named;
use forgium_text::moment::Moment;
use forgium_text::periods::{Calendar, Certainty, Mention, Period, find_periods};
use forgium_text::{FieldLabel, Lexicon, fold, has_digit, humanise, words};
use serde_json::Value;

use super::field::Field;
use super::figures::{Counts, Figure};
use super::{Known, Origin, Reason, times};
use crate::hidden;

static START: Lexicon =
    Lexicon::new("from since after start begin min gte gt desde inicio inicial despues");
static END: Lexicon = Lexicon::new("to until before end max lte lt hasta fin final antes");
/// A stay has two ends too, but "next week" does not say on which of its days they fall.
static ARRIVAL: Lexicon = Lexicon::new("in checkin pickup entrada ingreso ida");
static RETURN: Lexicon =
    Lexicon::new("out checkout return dropoff salida egreso vuelta devolucion");
static EXCLUSIVE: Lexicon = Lexicon::new("after before gt lt exclusive despues antes exclusivo");
static TEMPORAL: Lexicon =
    Lexicon::new("date fecha time timestamp ts at since until from to before after start end");
static PARTS: [(Part, Lexicon); 4] = [
    (Part::Year, Lexicon::new("year ano anio ejercicio")),
    (Part::Quarter, Lexicon::new("quarter trimestre")),
    (Part::Month, Lexicon::new("month mes")),
    (Part::Day, Lexicon::new("day dia")),
];

#[derive(Clone, Copy)]
enum Part {
    Year,
    Quarter,
    Month,
    Day,
}

/// Which end of a range or of a stay a field holds.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum End {
    First,
    Last,
}

impl End {
    pub fn of(field: &Field) -> Option<Self> {
        let has =
            |lexicons: [&Lexicon; 2]| lexicons.iter().any(|it| field.label().is_named_with(it));
        match (has([&START, &ARRIVAL]), has([&END, &RETURN])) {
            (true, false) => Some(Self::First),
            (false, true) => Some(Self::Last),
            _ => None,
        }
    }
}

/// A value that is a date.
pub enum Dated {
    /// It may stand for any of these, since a host may read a moment in its own zone or in the user's.
    Days(Vec<Period>),
    /// One number of a date, in a field such as `month`.
    Part(fn(NaiveDate) -> i64, i64),
}

impl Dated {
    pub fn of(known: &Known, field: &Field) -> Option<Self> {
        let written = plain(field.value);
        let days = match moment(field, &written) {
            Some(moment) => days_of(known, field, moment),
            None => in_other_format(known, field, &written),
        };
        match days.is_empty() {
            true => part(field, &written),
            false => Some(Self::Days(days)),
        }
    }

    pub fn agrees_with(&self, known: &Known, field: &Field, mention: &Mention) -> bool {
        let today = known.calendar(Vec::new()).today;
        let agrees = |said: &Period| match self {
            Self::Days(days)
                if matches!(mention.certainty, Certainty::Vague | Certainty::Within) =>
            {
                days.iter().any(|it| it.overlaps(*said))
            }
            Self::Days(days) => days.iter().any(|it| bounds(field, *it, *said, today)),
            Self::Part(of, number) => [said.first, said.last].map(of).contains(number),
        };
        mention.readings.iter().any(agrees)
    }

    /// The day that it is, if it is no longer period.
    pub fn day(&self) -> Option<NaiveDate> {
        match self {
            Self::Days(days) => days.first().filter(|it| it.is_one_day()).map(|it| it.first),
            Self::Part(..) => None,
        }
    }

    /// A stay "tonight" or on "Friday night" ends on the next day.
    fn ends_a_night(&self, known: &Known, field: &Field) -> bool {
        let eve = self.day().and_then(|it| it.pred_opt()).map(Period::day);
        let is_eve =
            |it: &Mention| is_exact(it) && eve.is_some_and(|eve| it.readings.contains(&eve));
        End::of(field) == Some(End::Last)
            && known
                .message
                .has_word(|word| matches!(word, "tonight" | "night" | "noche"))
            && known.dates_said().iter().any(is_eve)
    }

    /// A stay that is moved to another day, as by "from the 20th instead", keeps its length.
    fn ends_a_moved_stay(&self, known: &Known, field: &Field) -> bool {
        let ([said], Some(End::Last), Some(day)) = (known.dates_said(), End::of(field), self.day())
        else {
            return false;
        };
        let [one, other] = known.anchors()[..] else {
            return false;
        };
        let length = (other.first - one.first).abs();
        let is_start = |it: &Period| it.is_one_day() && day - it.first == length;
        known.last_call().is_some() && said.readings.iter().any(is_start)
    }

    fn is_now(&self, today: NaiveDate) -> bool {
        match self {
            Self::Days(days) => days.iter().any(|it| it.contains(today)),
            Self::Part(of, number) => of(today) == *number,
        }
    }

    pub fn origin(&self, known: &Known, field: &Field) -> Option<Origin> {
        let agrees = |mention: &Mention| self.agrees_with(known, field, mention);
        let said = known.dates_said();
        let at_another_time = |it| !times::agrees(known, it, field.label().is_named_with(&END));
        if moment(field, &plain(field.value)).is_some_and(at_another_time) {
            return None;
        }
        if said.iter().any(agrees)
            || self.ends_a_night(known, field)
            || self.ends_a_moved_stay(known, field)
        {
            return Some(Origin::Message);
        }
        let mut looked_up = known
            .looked_up
            .iter()
            .filter_map(|it| known.period_of(&it.value));
        let is_within = |days: &[Period], found| days.iter().any(|it| it.covers(found));
        if matches!(self, Self::Days(days) if looked_up.any(|found| is_within(days, found))) {
            return Some(Origin::Lookup);
        }
        let calendar = known.calendar(Vec::new());
        let mut earlier = find_periods(known.earlier().plain(), &calendar);
        earlier.retain(is_exact);
        if earlier.iter().any(agrees) {
            return Some(Origin::Earlier);
        }
        // A request that names no date is about now.
        (self.is_now(calendar.today) && !said.iter().any(is_exact)).then_some(Origin::Chosen)
    }
}

pub fn is_exact(mention: &Mention) -> bool {
    matches!(mention.certainty, Certainty::Exact | Certainty::Within)
}

/// Why a date was refused, if the message gives another.
pub fn why_not(known: &Known, field: &Field) -> Option<Reason> {
    const MAX_TOLD: usize = 4;

    Dated::of(known, field)?;
    let said = known.dates_said().iter().filter(|it| is_exact(it));
    let mut likeliest: Vec<Period> = said.map(|it| it.readings[0]).take(MAX_TOLD).collect();
    likeliest.first()?;
    // "The month before" may count from a hidden result, and would give its date away.
    let mut exchanges = known.turn.conversation.0.iter();
    if exchanges.any(|it| hidden::is_hidden_memory(&known.turn, &it.memory)) {
        likeliest.clear();
    }
    Some(Reason::OtherDate(likeliest))
}

/// Whether `value` is what the field should hold for the period that was `said`. A range must keep
/// to its ends, though one that is still running may be cut at today.
fn bounds(field: &Field, value: Period, said: Period, today: NaiveDate) -> bool {
    let label = field.label();
    let is_exclusive = || {
        let explains = words(field.description()).any(|word| word.starts_with("exclu"));
        label.is_named_with(&EXCLUSIVE) || explains
    };
    let is_today = value == Period::day(today) && said.contains(today);
    match (label.is_named_with(&START), label.is_named_with(&END)) {
        (true, false) => {
            value.contains(said.first)
                || (is_today && today < said.last)
                || (is_exclusive() && value.last.succ_opt() == Some(said.first))
        }
        (false, true) => {
            value.contains(said.last)
                || (is_today && said.first < today)
                || (is_exclusive() && value.first.pred_opt() == Some(said.last))
        }
        _ => said.covers(value) || value.covers(said),
    }
}

fn moment(field: &Field, written: &str) -> Option<Moment> {
    let in_unix_time = || {
        let number: i64 = written.parse().ok()?;
        let is_named_so = || field.label().is_named_with(&TEMPORAL);
        let milliseconds = match (annotations::quantity(field.schema), written.len()) {
            (Some(Quantity::UnixSeconds), _) => number.checked_mul(1_000)?,
            (Some(Quantity::UnixMilliseconds), _) => number,
            (None, 10) if is_named_so() => number * 1_000,
            (None, 13) if is_named_so() => number,
            _ => return None,
        };
        Moment::from_unix_milliseconds(milliseconds)
    };
    Moment::parse(written).or_else(in_unix_time)
}

fn days_of(known: &Known, field: &Field, moment: Moment) -> Vec<Period> {
    let clocks = match moment {
        Moment::Month(first) => {
            return Vec::from_iter(Period::months(first.year(), first.month(), 1));
        }
        Moment::Day(day) => return vec![Period::day(day)],
        Moment::Time(_) => return Vec::new(),
        Moment::Floating(clock) => vec![clock],
        Moment::Instant(it) => vec![it.naive_local(), known.turn.locale.local(it.to_utc())],
    };
    // A range that ends at midnight ends with the day before.
    let at_midnight = clocks.iter().filter(|it| it.time() == NaiveTime::MIN);
    let ended = at_midnight.filter(|_| field.label().is_named_with(&END));
    let days = clocks.iter().map(|it| it.date());
    let days = days.chain(ended.flat_map(|it| it.date().pred_opt()));
    days.map(Period::day).collect()
}

/// Reads a value such as `05-12-2022`, `2026-Q4` or `20261205`. Its order is the host's, and unknown.
fn in_other_format(known: &Known, field: &Field, written: &str) -> Vec<Period> {
    const LONGEST_DATE: usize = 30;

    if !has_digit(written) || written.len() > LONGEST_DATE {
        return Vec::new();
    }
    if written.len() == 8 && field.label().is_named_with(&TEMPORAL) {
        let compact = NaiveDate::parse_from_str(written, "%Y%m%d");
        if let Ok(day) = compact {
            return vec![Period::day(day)];
        }
    }
    let folded = fold(written);
    let text = match folded.split_once("-q") {
        Some((year, quarter)) => format!("q{quarter} {year}"),
        None => folded,
    };
    let calendar = Calendar {
        order: None,
        ..known.calendar(Vec::new())
    };
    let has_year = words(&text).any(|word| word.len() == 4 && has_digit(word));
    let is_all = |it: &Mention| has_year && is_exact(it) && it.span == (0..text.len());
    let whole = find_periods(&text, &calendar).into_iter().find(is_all);
    whole.map(|it| it.readings).unwrap_or_default()
}

/// A name in the plural, such as `days`, is a quantity and no part of a date.
fn part(field: &Field, written: &str) -> Option<Dated> {
    let name = humanise(field.name);
    let is_plural = words(&name).any(|word| word.ends_with('s') && word != "mes");
    let part = field.label().classify(&PARTS).filter(|_| !is_plural)?;
    let as_month = || month_named(&fold(written)).map(i64::from);
    let number = written
        .trim_start_matches('Q')
        .parse()
        .ok()
        .or_else(as_month)?;
    let of: fn(NaiveDate) -> i64 = match part {
        Part::Year => |date| date.year().into(),
        Part::Quarter => |date| date.quarter().into(),
        Part::Month => |date| date.month().into(),
        Part::Day => |date| date.day().into(),
    };
    Some(Dated::Part(of, number))
}

/// The year that an argument such as `"year": 2026` gives.
pub fn year_in((name, value): (&String, &Value)) -> Option<Period> {
    let part = FieldLabel::of(name, &Value::Null).classify(&PARTS)?;
    let year = plain(value).parse().ok().filter(|it| *it > 999)?;
    Period::months(year, 1, 12).filter(|_| matches!(part, Part::Year))
}

/// Whether the message gives the year by its last two digits, as "modelo 18" does.
pub fn is_clipped_year(known: &Known, field: &Field, year: &str) -> bool {
    let is_year = matches!(field.label().classify(&PARTS), Some(Part::Year));
    let clipped = year
        .strip_prefix("20")
        .filter(|it| is_year && it.len() == 2);
    let is_it = |it: &Figure| {
        it.counts == Counts::Anything && Some(&known.message.text()[it.span.clone()]) == clipped
    };
    known.message.figures().iter().any(is_it) && !known.dates_said().iter().any(is_exact)
}
