//! Days that a sentence calls by a word: "tomorrow" and "Friday".

use std::ops::Range;

use chrono::{Datelike, Days, NaiveDate, Weekday};
use forgium_text::dates::weekday_named;
use forgium_text::{Lexicon, fold, has_digit, words};

use super::index::{Index, Source};
use super::knowledge::Knowledge;
use super::sentence::{Basis, Sentence};
use super::{Flaw, MAX_CANDIDATES, Verdict};

pub(super) static TODAY: Lexicon = Lexicon::new("today tonight hoy");
/// After these, "today" is when the answer is given and not when something happens.
static AS_OF: Lexicon = Lexicon::new("of from for de desde hasta por a");
/// After these, "mañana" is the morning.
static MORNING: Lexicon = Lexicon::new("la esta una cada media");
static WORKING_DAY: Lexicon = Lexicon::new("weekday laborable");
static BETWEEN_WEEKDAY_AND_DATE: Lexicon = Lexicon::new("the el dia a is un es");

/// The dates that a sentence gives, each with where it stands.
pub(super) type Dated = Vec<(Range<usize>, Vec<NaiveDate>)>;

pub(super) fn settle_relative_day(
    knowledge: &Knowledge,
    sentence: &mut Sentence,
    at: usize,
) -> Verdict {
    let previous = sentence.word(at.wrapping_sub(1));
    let today = knowledge.facts.reader.today();
    let day = match sentence.word(at) {
        "manana" if MORNING.has_exactly(previous) => return Ok(()),
        "manana" | "tomorrow" if matches!(previous, "pasado" | "after") => today + Days::new(2),
        "manana" | "tomorrow" => today + Days::new(1),
        "ayer" | "yesterday" | "anoche" => today - Days::new(1),
        word if TODAY.has_exactly(word) => today,
        _ => return Ok(()),
    };
    let on_day = |index: &Index| dates_that(index, |date| date == day);
    let (facts, span) = (on_day(&knowledge.result), sentence.words[at].span.clone());
    let has_dates = !knowledge.result.calendar().dates.is_empty();
    let gives_figures = sentence.text.contains(|it: char| it.is_ascii_digit())
        && !sentence.cites.iter().any(|it| it.span.start < span.start)
        || has_digit(&sentence.unsettled);
    let is_now = day == today
        && (!has_dates
            || AS_OF.has_exactly(previous)
            || gives_figures
            || sentence.text.trim_end().ends_with('!'));
    let is_asked = || !has_dates && knowledge.user().has_word(sentence.word(at));
    let is_free = sentence.is_supposed(at)
        || sentence.is_negated(at, 6)
        || is_now
        || knowledge.result.has_word(sentence.word(at));
    if facts.is_empty() && !is_free && on_day(knowledge.arguments()).is_empty() && !is_asked() {
        return Err(sentence.object(Flaw::UnknownMoment, span));
    }
    let basis = if day == today {
        Basis::Likely
    } else {
        Basis::Value
    };
    sentence.cite(span.clone(), facts, basis);
    sentence.settle(span);
    Ok(())
}

/// A weekday must be that of the date beside it, or else of some date in the result.
pub(super) fn settle_weekday(
    knowledge: &Knowledge,
    sentence: &mut Sentence,
    at: usize,
    dated: &Dated,
) -> Verdict {
    let Some(weekday) = weekday_named(sentence.word(at)) else {
        return Ok(());
    };
    let span = sentence.words[at].span.clone();
    let is_capitalised = at > 0 && sentence.written(at).starts_with(char::is_uppercase);
    match date_beside(sentence, &span, dated) {
        Some(days) if days.iter().any(|day| day.weekday() == weekday) => sentence.settle(span),
        Some(_) => return Err(sentence.object(Flaw::UnknownMoment, span)),
        // "Sun" and "sat" are also ordinary words.
        None if sentence.word(at).len() <= 3 && !is_capitalised => {}
        None => settle_lone_weekday(knowledge, sentence, at, weekday)?,
    }
    Ok(())
}

fn date_beside<'d>(
    sentence: &Sentence,
    span: &Range<usize>,
    dated: &'d Dated,
) -> Option<&'d [NaiveDate]> {
    let mut beside = dated.iter().filter(|(date, _)| {
        let gap = &sentence.text[date.end.min(span.end)..date.start.max(span.start)];
        words(gap).all(|it| BETWEEN_WEEKDAY_AND_DATE.has_exactly(it))
            && !gap.contains([';', '|', '\n'])
    });
    let following = beside.clone().find(|(date, _)| date.start > span.start);
    following.or(beside.next()).map(|(_, days)| days.as_slice())
}

fn settle_lone_weekday(
    knowledge: &Knowledge,
    sentence: &mut Sentence,
    at: usize,
    weekday: Weekday,
) -> Verdict {
    // "El miércoles 6" gives the day of the month too.
    let day_at = at + 1 + usize::from(sentence.word(at + 1) == "the");
    let digits = sentence.word(day_at).trim_end_matches(char::is_alphabetic);
    let day_of_month = digits
        .parse::<u32>()
        .ok()
        .filter(|_| !sentence.is_settled(day_at) && sentence.gap_before(day_at) == " ");
    let fits = |date: NaiveDate| {
        date.weekday() == weekday && day_of_month.is_none_or(|it| it == date.day())
    };
    let facts = dates_that(&knowledge.result, fits);
    let is_dated = !facts.is_empty() || !dates_that(knowledge.arguments(), fits).is_empty();

    let mut span = sentence.words[at].span.clone();
    if !is_dated && !may_name(knowledge, sentence, at, weekday) {
        return Err(sentence.object(Flaw::UnknownMoment, span));
    }
    if is_dated && day_of_month.is_some() {
        span.end = sentence.words[day_at].span.end;
    }
    sentence.cite(span.clone(), facts, Basis::Value);
    sentence.settle(span);
    Ok(())
}

/// Whether a weekday that no date falls on has another ground, such as a shop's opening hours.
fn may_name(knowledge: &Knowledge, sentence: &Sentence, at: usize, weekday: Weekday) -> bool {
    let is_named = |index: &Index| {
        let is_it = |word: &str| weekday_named(&fold(word)) == Some(weekday);
        index.texts().flat_map(words).any(is_it)
    };
    let has_dates = !knowledge.result.calendar().dates.is_empty();
    let is_today = knowledge.facts.reader.today().weekday() == weekday && sentence.has_word(&TODAY);
    let bounds_working_week = matches!(weekday, Weekday::Mon | Weekday::Fri)
        && WORKING_DAY
            .listed()
            .any(|it| knowledge.manifest().has_word(it));
    is_today
        || bounds_working_week
        || sentence.is_supposed(at)
        || is_named(&knowledge.result)
        || is_named(knowledge.manifest())
        || (is_named(knowledge.user()) && (!has_dates || sentence.is_negated(at, 8)))
}

fn dates_that(index: &Index, fits: impl Fn(NaiveDate) -> bool) -> Vec<Source> {
    let dates = index.calendar().dates.iter();
    dates
        .filter(|(_, date)| fits(*date))
        .map(|(source, _)| *source)
        .take(MAX_CANDIDATES)
        .collect()
}
