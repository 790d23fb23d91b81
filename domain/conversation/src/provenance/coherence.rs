//! Whether values that each have a source also fit together.
//!
//! Words that give one value do not give another: the 12 of "feb 12" is no count of guests.

use std::ops::Range;

use chrono::NaiveDate;
use forgium_core::document::plain;
use forgium_text::moment::Moment;
use forgium_text::periods::{Certainty, Mention};
use forgium_text::spoken_times::as_on_a_clock;
use forgium_text::times::find_times;
use forgium_text::{Lexicon, ends_with_digit, words};

use super::dates::{Dated, End};
use super::field::Field;
use super::figures::{Counts, opens_with_a_noun};
use super::{Known, Origin, Traced, ends, quantities};

static OF_A_CLOCK: Lexicon = Lexicon::new("hour hora time minute minuto");

/// Whether a value of the message is at odds with the rest of the call.
pub fn is_at_odds(known: &Known, field: &Field, all: &[Traced]) -> bool {
    let Some(date) = Dated::of(known, field) else {
        return ends::are_swapped(known, field, all)
            || (field.value.is_number() && is_taken_from_a_date(known, field, all));
    };
    let Some(day) = date.day() else {
        return false;
    };
    let is_last = End::of(field) == Some(End::Last);
    let first = is_last.then(|| start_of_only_range(known, all)).flatten();
    // The call may not pass over a plain date for "order 15", or to end a range where it began.
    let is_doubtful = first == Some(day) || rests_on_a_bare_number(known, field, &date);
    first.is_some_and(|first| day < first) || (is_doubtful && ignores_a_date(known, all))
}

fn dates_in<'a>(known: &Known, all: &'a [Traced<'a>]) -> Vec<(&'a Field<'a>, Dated)> {
    let dated = |it: &'a Traced<'a>| Some((&it.field, Dated::of(known, &it.field)?));
    all.iter().filter_map(dated).collect()
}

/// With several ranges, nothing says which ends belong together.
fn start_of_only_range(known: &Known, all: &[Traced]) -> Option<NaiveDate> {
    let dates = dates_in(known, all);
    let with = |end| dates.iter().filter(move |(it, _)| End::of(it) == Some(end));
    let is_only = with(End::First).count() == 1 && with(End::Last).count() == 1;
    with(End::First).next().filter(|_| is_only)?.1.day()
}

fn rests_on_a_bare_number(known: &Known, field: &Field, date: &Dated) -> bool {
    let text = known.message.plain();
    let is_bare = |it: &Mention| {
        let has_article = matches!(
            words(&text[..it.span.start]).next_back(),
            Some("el" | "the")
        );
        it.certainty == Certainty::Possible
            && text[it.span.clone()].parse::<u32>().is_ok()
            && !has_article
    };
    let said = known.dates_said().iter();
    let mut sources = said.filter(|it| date.agrees_with(known, field, it));
    sources.next().is_some_and(is_bare) && sources.all(is_bare)
}

fn ignores_a_date(known: &Known, all: &[Traced]) -> bool {
    let dates = dates_in(known, all);
    let is_used = |said| {
        dates
            .iter()
            .any(|(field, date)| date.agrees_with(known, field, said))
    };
    let mut said = known.dates_said().iter();
    said.any(|it| it.certainty == Certainty::Exact && !is_used(it))
}

/// Whether the message has the number only inside a date or a time, and the call takes one of those.
fn is_taken_from_a_date(known: &Known, field: &Field, all: &[Traced]) -> bool {
    let number = plain(field.value);
    let giving = || {
        let figures = known.message.figures().iter();
        figures.filter(|it| quantities::gives(it, field, &number))
    };
    // "The past 7 days" is a date and a quantity at once.
    let is_bare = giving().all(|it| it.counts == Counts::Anything && it.readings.contains(&number));
    let is_moment = |it: &Traced| {
        it.origin == Some(Origin::Message)
            && (Dated::of(known, &it.field).is_some()
                || Moment::parse(&plain(it.field.value)).is_some())
    };
    let has_it =
        |text: &str| words(text).any(|word| word.trim_end_matches(char::is_alphabetic) == number);
    is_bare
        && all.iter().any(is_moment)
        && !field.label().is_named_with(&OF_A_CLOCK)
        && !quantities::is_length_of_stay(known, field, &number)
        && has_it(known.message.plain())
        && !has_it(&without_dates_and_times(known))
}

fn without_dates_and_times(known: &Known) -> String {
    let blank = |text: &mut String, span: Range<usize>| {
        text.replace_range(span.clone(), &" ".repeat(span.len()));
    };
    let mut text = known.message.plain().to_owned();
    let dates = known.dates_said().iter();
    // The 8 of "friday 8 people" counts them, though that Friday may be the 8th.
    let counts = |date: &Mention| {
        let (before, after) = known.message.plain().split_at(date.span.end);
        ends_with_digit(before) && opens_with_a_noun(after)
    };
    for date in dates.filter(|it| it.certainty == Certainty::Exact && !counts(it)) {
        blank(&mut text, date.span.clone());
    }
    let mut text = as_on_a_clock(&text);
    for time in find_times(&text).into_iter().filter(|it| !it.is_loose) {
        blank(&mut text, time.span);
    }
    text
}
