//! Dates, times and months, compared by what they mean on the user's clock.

use std::ops::Range;
use std::sync::LazyLock;

use chrono::{Datelike, NaiveDate};
use forgium_text::dates::{WrittenDate, find_dates, month_named};
use forgium_text::times::find_times;
use forgium_text::{DateOrder, Lexicon, has_digit, pattern};
use regex::Regex;

use super::days::{Dated, TODAY, settle_relative_day, settle_weekday};
use super::figure::figures;
use super::index::{Clock, Index, Source};
use super::knowledge::Knowledge;
use super::sentence::{Basis, Sentence};
use super::{Flaw, MAX_CANDIDATES, Verdict};

static UTC: Lexicon = Lexicon::new("utc gmt z");
static NUMERIC_MONTH: LazyLock<Regex> = LazyLock::new(|| {
    let long = "(?<month>[0-9]{1,2})[/-](?<year>(?:19|20)[0-9]{2})|(?<year2>(?:19|20)[0-9]{2})-(?<month2>[0-9]{2})";
    pattern(&format!(
        r"(?-u:\b)(?:{long}|(?<month3>[01][0-9])/(?<year3>[0-9]{{2}}))(?-u:\b)"
    ))
});

pub(super) fn settle(knowledge: &Knowledge, sentence: &mut Sentence) -> Verdict {
    let clock = if sentence.has_word(&UTC) {
        Clock::Utc
    } else {
        Clock::Local
    };
    let mut dated = Dated::new();
    if has_digit(&sentence.unsettled) {
        settle_dates(knowledge, sentence, clock, &mut dated)?;
        settle_numeric_months(knowledge, sentence);
        settle_times(knowledge, sentence, clock)?;
    }
    for at in 0..sentence.words.len() {
        if !sentence.is_settled(at) && !sentence.words[at].is_quoted {
            settle_month(knowledge, sentence, at)?;
            settle_relative_day(knowledge, sentence, at)?;
            settle_weekday(knowledge, sentence, at, &dated)?;
        }
    }
    Ok(())
}

fn settle_dates(
    knowledge: &Knowledge,
    sentence: &mut Sentence,
    clock: Clock,
    dated: &mut Dated,
) -> Verdict {
    let today = knowledge.facts.reader.today();
    for date in find_dates(&sentence.unsettled) {
        let written = &sentence.text[date.span.clone()];
        let readings = readings(&date, written, knowledge.locale().date_order());
        let find = |index: &Index| days_in(index, &readings, date.year, clock, today.year());
        let first_word = sentence.words_in(&date.span).start;
        let is_today = readings.contains(&(today.month(), today.day()))
            && date.year.is_none_or(|it| it == today.year());

        let found = find(&knowledge.result);
        let may_repeat = !knowledge.has_result()
            || sentence.is_negated(first_word, 6)
            || sentence.is_supposed(first_word);
        let others = [knowledge.arguments(), knowledge.manifest()].into_iter();
        let others = others.chain(
            [knowledge.user(), knowledge.earlier()]
                .into_iter()
                .filter(|_| may_repeat),
        );
        let mut days: Vec<_> = found.iter().map(|(_, day)| *day).collect();
        if days.is_empty() {
            days.extend(others.flat_map(find).map(|(_, day)| day));
            days.extend((is_today && (sentence.has_word(&TODAY) || may_repeat)).then_some(today));
        }
        if days.is_empty() {
            // "3/5" and "2 may" are as often not dates, so their numbers are left to be checked.
            let is_doubtful =
                written.contains('/') || written.ends_with(" may") || written.ends_with(" set");
            if date.year.is_none() && is_doubtful && !reads_as_date(sentence, first_word, written) {
                continue;
            }
            return Err(sentence.object(Flaw::UnknownMoment, date.span));
        }
        sentence.cite(
            date.span.clone(),
            found.into_iter().map(|(source, _)| source).collect(),
            Basis::Value,
        );
        sentence.settle(date.span.clone());
        dated.push((date.span, days));
    }
    Ok(())
}

/// "El 16/12" is a date, where "3/5" may be three of five.
fn reads_as_date(sentence: &Sentence, at: usize, written: &str) -> bool {
    let is_introduced = sentence
        .before(at, 1)
        .any(|word| ["el", "del", "on", "by", "al"].contains(&word));
    is_introduced && written.contains('/')
}

/// The month and day that a date may mean. In figures alone, the locale says which comes first.
fn readings(date: &WrittenDate, written: &str, order: Option<DateOrder>) -> Vec<(u32, u32)> {
    let starts_with_year = written.bytes().take_while(u8::is_ascii_digit).count() == 4;
    let is_ambiguous =
        !starts_with_year && !written.contains(char::is_alphabetic) && date.day <= 12;
    let (as_read, swapped) = ((date.month, date.day), (date.day, date.month));
    match order {
        Some(DateOrder::MonthFirst) if is_ambiguous => vec![swapped],
        None if is_ambiguous => vec![as_read, swapped],
        _ => vec![as_read],
    }
}

fn days_in(
    index: &Index,
    readings: &[(u32, u32)],
    year: Option<i32>,
    clock: Clock,
    this_year: i32,
) -> Vec<(Source, NaiveDate)> {
    let of_reading = |&(month, day): &(u32, u32)| {
        let stated = index
            .calendar()
            .days
            .get(&(month, day))
            .into_iter()
            .flatten();
        stated
            .filter(move |(_, its_year, its_clock)| {
                agrees(year, *its_year) && [clock, Clock::Any].contains(its_clock)
            })
            .filter_map(move |&(source, its_year, _)| {
                Some((
                    source,
                    NaiveDate::from_ymd_opt(its_year.or(year).unwrap_or(this_year), month, day)?,
                ))
            })
    };
    readings
        .iter()
        .flat_map(of_reading)
        .take(MAX_CANDIDATES)
        .collect()
}

fn agrees(said: Option<i32>, stated: Option<i32>) -> bool {
    said.is_none() || stated.is_none() || said == stated
}

/// `11/2026`, `2026-11` and a card's `09/28`; and the 12/25 that is a date only month first.
fn settle_numeric_months(knowledge: &Knowledge, sentence: &mut Sentence) {
    let unsettled = sentence.unsettled.clone();
    for parts in NUMERIC_MONTH.captures_iter(&unsettled) {
        let number = |names: [&str; 3]| {
            names
                .iter()
                .find_map(|it| parts.name(it))?
                .as_str()
                .parse::<u32>()
                .ok()
        };
        let Some((month, second)) =
            number(["month", "month2", "month3"]).zip(number(["year", "year2", "year3"]))
        else {
            continue;
        };
        let span = parts.get_match().range();
        let as_day = days_in(
            &knowledge.result,
            &[(month, second)],
            None,
            Clock::Local,
            2000,
        );
        let year = (second as i32) + if second < 100 { 2000 } else { 0 };
        if !as_day.is_empty() {
            sentence.cite(
                span.clone(),
                as_day.into_iter().map(|(source, _)| source).collect(),
                Basis::Value,
            );
            sentence.settle(span);
        } else {
            settle_month_of(knowledge, sentence, span, month, Some(year));
        }
    }
}

fn settle_month_of(
    knowledge: &Knowledge,
    sentence: &mut Sentence,
    span: Range<usize>,
    month: u32,
    year: Option<i32>,
) -> bool {
    let find = |index: &Index| -> Vec<Source> {
        let stated = index.calendar().months.get(&month).into_iter().flatten();
        stated
            .filter(|(_, its_year)| agrees(year, *its_year))
            .map(|(source, _)| *source)
            .take(MAX_CANDIDATES)
            .collect()
    };
    let facts = find(&knowledge.result);
    // A month that the user asked about cannot stand in for the one of a lone date in the result.
    let is_asked = || {
        !find(knowledge.user()).is_empty()
            && (knowledge.result.calendar().months.is_empty()
                || sentence.is_negated(sentence.words_in(&span).start, 8))
    };
    let is_earlier = || !knowledge.has_result() && !find(knowledge.earlier()).is_empty();
    let is_known = !facts.is_empty()
        || !find(knowledge.arguments()).is_empty()
        || !find(knowledge.manifest()).is_empty()
        || is_asked()
        || is_earlier();
    if is_known {
        sentence.cite(span.clone(), facts, Basis::Likely);
        sentence.settle(span);
    }
    is_known
}

/// A month by its name, with the year that follows it.
fn settle_month(knowledge: &Knowledge, sentence: &mut Sentence, at: usize) -> Verdict {
    let Some(month) = month_named(sentence.word(at)) else {
        return Ok(());
    };
    let year_at = at + 1 + usize::from(matches!(sentence.word(at + 1), "de" | "del" | "of"));
    let year = sentence
        .word(year_at)
        .parse()
        .ok()
        .filter(|it| (1900..2100).contains(it));
    // "APR" is a rate, and "Apr" a month.
    let written = sentence.written(at);
    let is_capitalised =
        at > 0 && written.starts_with(char::is_uppercase) && written.contains(char::is_lowercase);
    let is_also_a_word = sentence.word(at).len() <= 3 || sentence.word(at) == "march";
    if is_also_a_word && year.is_none() && !is_capitalised {
        return Ok(());
    }
    let span = sentence.span_of(at..if year.is_some() { year_at } else { at } + 1);
    // "Julio" and "April" are also people.
    let is_name = year.is_none() && knowledge.result.has_word(sentence.word(at));
    match is_name || settle_month_of(knowledge, sentence, span.clone(), month, year) {
        true => Ok(()),
        false => Err(sentence.object(Flaw::UnknownMoment, span)),
    }
}

fn settle_times(knowledge: &Knowledge, sentence: &mut Sentence, clock: Clock) -> Verdict {
    let amounts = figures(sentence.text, &sentence.unsettled);
    let is_amount = |span: &Range<usize>| {
        amounts
            .iter()
            .flatten()
            .any(|it| it.span.contains(&span.start) && (it.is_money() || it.is_percent))
    };
    for time in find_times(&sentence.unsettled) {
        if time.is_loose && is_amount(&time.span) {
            continue;
        }
        let find = |index: &Index| times_in(index, &time.readings, clock);
        let facts = find(&knowledge.result);
        let is_earlier = || !knowledge.has_result() && !find(knowledge.earlier()).is_empty();
        let first_word = sentence.words_in(&time.span).start;
        let is_asked = || {
            !find(knowledge.user()).is_empty()
                && (!knowledge.has_result() || sentence.is_negated(first_word, 8))
        };
        let is_given =
            || !find(knowledge.arguments()).is_empty() || !find(knowledge.manifest()).is_empty();
        if !facts.is_empty() || is_given() || is_asked() || is_earlier() {
            sentence.cite(time.span.clone(), facts, Basis::Value);
            sentence.settle(time.span);
        } else if !time.is_loose {
            return Err(sentence.object(Flaw::UnknownMoment, time.span));
        }
    }
    Ok(())
}

pub(super) fn times_in(index: &Index, readings: &[(u32, u32)], clock: Clock) -> Vec<Source> {
    let stated = readings
        .iter()
        .filter_map(|it| index.calendar().times.get(it))
        .flatten();
    let on_clock = stated.filter(|(_, its_clock)| [clock, Clock::Any].contains(its_clock));
    on_clock
        .map(|(source, _)| *source)
        .take(MAX_CANDIDATES)
        .collect()
}
