//! Days that are counted from another: "ayer", "the past 7 days", "el mes anterior".

use chrono::{Datelike, NaiveDate, Weekday};

use super::period::{Length, YEAR};
use super::terms::Term;
use super::{Found, MAX_FRAMES, Period, Reader};

/// How far "recently" and "soon" may reach.
const VAGUE_DAYS: i32 = 92;

impl Reader<'_> {
    /// A distance that is given with a number.
    pub(super) fn counted(&self, terms: &[Term]) -> Option<Found> {
        use Term::{Ago, FromThen, FromToday, Latest, Length, More, Number};

        Some(match *terms {
            [Ago, Number(count), Length(length), ..] | [Number(count), Length(length), Ago, ..] => {
                Found::exact(3, self.ago(length, count.cast_signed()))
            }
            [Number(count), Term::Weekday(day), Ago, ..]
            | [Ago, Number(count), Term::Weekday(day), ..] => {
                Found::exact(3, Vec::from_iter(self.weekdays_ago(day, count)))
            }
            [Latest | FromToday(-1), Number(count), Term::Hours, ..] => {
                Found::exact(3, self.reaching_by_hours(count, -1))
            }
            [FromToday(1), Number(count), Term::Hours, ..] => {
                Found::exact(3, self.reaching_by_hours(count, 1))
            }
            [Ago, Length(length), ..] | [Length(length), Ago, ..] => {
                Found::exact(2, self.ago(length, 1))
            }
            [Latest | FromThen(-1), Number(count), Length(length), ..]
            | [Number(count), Latest, Length(length), ..] => {
                Found::exact(3, self.reaching(length, -count.cast_signed()))
            }
            [
                FromToday(sign @ (-1 | 1)),
                Number(count),
                Length(length),
                ..,
            ] => Found::exact(3, self.reaching(length, sign * count.cast_signed())),
            [Number(count), Length(length), FromThen(sign), ..] => Found::exact(
                3,
                self.counted_from_then(length, sign * count.cast_signed()),
            ),
            // "2 días más tarde" moves a date, while "2 días más" lengthens a stay.
            [Number(count), Length(length), More, Term::PartOfDay, ..] => {
                Found::exact(4, self.counted_from_then(length, count.cast_signed()))
            }
            [Number(count), More, Length(length), ..]
            | [Number(count), Length(length), More, ..]
                if !self.calendar.anchors.is_empty() =>
            {
                Found::exact(3, self.lengthened(length, count.cast_signed()))
            }
            [Term::In, Number(count), Length(length), ref rest @ ..]
                if rest.first() != Some(&Ago) && self.named(&terms[1..]).is_none() =>
            {
                let mut ahead = self.lasting(length, count.cast_signed());
                let has_origin = !self.frames.is_empty();
                ahead.retain(|it| has_origin || it.first >= self.today());
                Found::possible(3, ahead)
            }
            // "36 months" is as likely a quantity as a date.
            [Number(count), Length(length), ..] => {
                Found::possible(2, self.lasting(length, count.cast_signed()))
            }
            _ => return None,
        })
    }

    /// A distance that is given in words alone.
    pub(super) fn adjacent(&self, terms: &[Term]) -> Option<Found> {
        use Term::{FromThen, FromToday, Latest, Near, Vague};

        let from_today = |length: Length, count| length.periods_from(self.today(), count);
        Some(match *terms {
            [Term::Length(Length::Day), FromThen(sign), Near(days), ..] => {
                Found::exact(3, from_today(Length::Day, days + sign))
            }
            // "El día antes del 15". A day that has its month is a frame, and is counted from below.
            [
                Term::Length(Length::Day),
                FromThen(sign),
                Term::Number(day @ 1..=31),
                ref rest @ ..,
            ] if !matches!(rest, [Term::Month(_) | Term::Other, ..]) => {
                let days = self.day_of_month(day).into_iter();
                let moved = days.flat_map(|it| Length::Day.periods_from(it.first, sign));
                Found::exact(3, moved.collect())
            }
            [FromThen(-1), Near(-1), ..] => Found::exact(2, from_today(Length::Day, -2)),
            // "Pasado mañana" is the day after tomorrow.
            [FromToday(-1), Near(1), ..] => Found::exact(2, from_today(Length::Day, 2)),
            [FromToday(0), Term::PartOfDay, ..] => Found::exact(2, from_today(Length::Day, 0)),
            // "De hoy en ocho" counts both ends of a week, and "en quince" may count those of two.
            [
                Near(days),
                Term::In,
                Term::Number(count @ (8 | 15)),
                ref rest @ ..,
            ] if rest.first() != Some(&Term::Other) => {
                let count = count.cast_signed();
                let readings = [count - 1, count].map(|it| from_today(Length::Day, days + it));
                let has_unit = rest.first() == Some(&Term::Length(Length::Day));
                Found::exact(3 + usize::from(has_unit), readings.concat())
            }
            [Near(days), ..] => Found::exact(1, from_today(Length::Day, days)),
            // "The month before last", "the week after next".
            [Term::Length(length), FromThen(sign), FromToday(count), ..] if sign == count => {
                Found::exact(3, from_today(length, sign + count))
            }
            // The "last" of "the same month last year" belongs to the year.
            [Term::Length(_), FromToday(_), Term::Length(YEAR), ..] => return None,
            [FromToday(count), Term::Length(length), ..]
            | [Term::Length(length), FromToday(count), ..] => {
                Found::exact(2, self.whole(length, count))
            }
            [Latest, Term::Length(length), ..] => Found::exact(2, self.reaching(length, -1)),
            [FromThen(sign), Term::Length(length), ..]
            | [Term::Length(length), FromThen(sign), ..] => {
                Found::exact(2, self.counted_from_then(length, sign))
            }
            [FromThen(sign)] | [FromThen(sign), Term::StopWord] => {
                Found::possible(1, self.adjoining(sign)?)
            }
            [Term::Now, Term::To | Term::Until, ..] => {
                Found::possible(1, from_today(Length::Day, 0))
            }
            // The "day" of "Valentine's day" is not today.
            [Term::Length(Length::Day), ..] => return None,
            // "Fin de mes", "the weekend".
            [Term::Length(length), ..] => Found::possible(1, from_today(length, 0)),
            // "¿Y pasado?" is short for "pasado mañana".
            [FromToday(-1)] => Found::possible(1, from_today(Length::Day, 2)),
            [Vague(sign) | FromToday(sign @ 1), ..] => self.vaguely(sign)?,
            [Latest | FromToday(-1), ..] => self.vaguely(-1)?,
            _ => return None,
        })
    }

    /// "Last month" is a month of the calendar, but "last week" may also be the past seven days.
    fn whole(&self, length: Length, count: i32) -> Vec<Period> {
        let mut readings = length.periods_from(self.today(), count);
        match length {
            Length::Week if count < 0 => readings.extend(self.reaching(length, count)),
            Length::Weekend if count > 0 => readings.extend(length.periods_from(self.today(), 0)),
            _ => {}
        }
        readings
    }

    fn ago(&self, length: Length, count: i32) -> Vec<Period> {
        let that_day = length.shift(self.today(), -count).map(Period::day);
        let around_it = length.periods_from(self.today(), -count);
        that_day.into_iter().chain(around_it).collect()
    }

    fn weekdays_ago(&self, weekday: Weekday, count: u32) -> Option<Period> {
        let start = Length::Week.shift(self.today(), -count.cast_signed())?;
        let day = start.iter_days().find(|it| it.weekday() == weekday);
        day.map(Period::day)
    }

    fn reaching_by_hours(&self, hours: u32, sign: i32) -> Vec<Period> {
        self.reaching(Length::Day, sign * hours.div_ceil(24).cast_signed())
    }

    /// The last or the next `count`, with today or without it, and in whole periods or not.
    fn reaching(&self, length: Length, count: i32) -> Vec<Period> {
        let (today, sign) = (self.today(), count.signum());
        let rolling = || {
            let far = length.shift(today, count)?;
            Some([
                Period::between(far, today),
                Period::between(Length::Day.shift(far, -sign)?, today),
                Period::between(far, Length::Day.shift(today, sign)?),
            ])
        };
        let whole = |near, far| {
            let ends = length.periods_from(today, near).into_iter();
            ends.zip(length.periods_from(today, far))
                .map(|(near, far)| {
                    Period::between(near.first.min(far.first), near.last.max(far.last))
                })
        };
        let rolling = rolling().into_iter().flatten();
        let with_this_one = whole(0, count - sign).filter(|_| count != sign);
        let readings = rolling.chain(whole(sign, count)).chain(with_this_one);
        readings.collect()
    }

    /// Counts from the dates that are in play, or from today if there are none.
    pub(super) fn counted_from_then(&self, length: Length, count: i32) -> Vec<Period> {
        let mut origins = [self.frames, &self.calendar.anchors].concat();
        if origins.is_empty() {
            origins.push(Period::day(self.today()));
        }
        let from = |origin: Period| {
            let same_day = length.shift(origin.first, count).map(Period::day);
            let around_it = length.periods_from(origin.first, count).into_iter();
            around_it.chain(same_day.filter(|_| origin.is_one_day()))
        };
        origins.into_iter().flat_map(from).collect()
    }

    /// "The one after" is the period in play, moved by its own length.
    fn adjoining(&self, sign: i32) -> Option<Vec<Period>> {
        let anchors = self.calendar.anchors.iter();
        let first = anchors.clone().map(|it| it.first).min()?;
        let whole = Period::between(first, anchors.map(|it| it.last).max()?);
        Some(whole.adjoining(sign))
    }

    /// The new end of the stay that is in play.
    fn lengthened(&self, length: Length, count: i32) -> Vec<Period> {
        let end = self.calendar.anchors.iter().map(|it| it.last).max();
        Vec::from_iter(end.and_then(|it| length.shift(it, count)).map(Period::day))
    }

    /// The far end of a stay or a wait, which begins on a day that the text names, or else on one
    /// that is in play, or today.
    fn lasting(&self, length: Length, count: i32) -> Vec<Period> {
        let in_month = self.terms.windows(2).flat_map(|pair| match *pair {
            [Term::Since, Term::Number(day)] => self.day_of_month(day),
            _ => Vec::new(),
        });
        let named = self.frames.iter().copied().chain(in_month.take(MAX_FRAMES));
        let in_play = self.calendar.anchors.iter().copied();
        let named = named.chain(in_play.filter(|_| self.frames.is_empty()));
        let named = named.filter(|it| it.is_one_day());
        let starts = named.map(|it| it.first).chain([self.today()]);
        let after: Vec<NaiveDate> = starts.flat_map(|it| length.shift(it, count)).collect();
        let last_days = after.iter().flat_map(NaiveDate::pred_opt);
        let last_days = last_days.filter(|_| !self.frames.is_empty());
        let before = length.shift(self.today(), -count);
        let ends = after.iter().copied().chain(last_days).chain(before);
        ends.map(Period::day).collect()
    }

    fn vaguely(&self, sign: i32) -> Option<Found> {
        let far = Length::Day.shift(self.today(), sign * VAGUE_DAYS)?;
        Some(Found::vague(1, vec![Period::between(self.today(), far)]))
    }
}
