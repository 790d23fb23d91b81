//! The words that dates are made of, as terms that are the same in both languages.

use std::ops::Range;
use std::sync::LazyLock;

use chrono::Weekday;
use regex::Regex;

use super::misspelt;
use super::period::{Length, MONTH, QUARTER, YEAR};
use crate::dates::{full_year, month_named, weekday_named};
use crate::tokens::word_spans;
use crate::{ends_with_digit, is_stop_word, pattern, starts_with_digit};

/// Before a length, these are the number 1.
const INDEFINITE: [&str; 3] = ["a", "un", "una"];

const UNCOUNTED: [&str; 8] = [
    "next", "coming", "last", "past", "proximos", "proximas", "ultimos", "ultimas",
];
const ADJOINING: [&str; 5] = ["following", "previous", "prior", "siguiente", "anterior"];
const EASTER: Term = Term::Feast((3, 15), (4, 26));

/// Two or three numbers with the marks of a date between them, and nothing else joined to them.
static FIGURES: LazyLock<Regex> = LazyLock::new(|| {
    let three = ["-", "/", r"\."].map(|mark| ["[0-9]{1,4}", "[0-9]{1,2}", "[0-9]{1,4}"].join(mark));
    let three = three.join("|");
    let two = "[0-9]{1,4}/[0-9]{1,4}|[0-9]{4}-[0-9]{2}|[0-9]{1,2}-[0-9]{4}";
    pattern(&format!(
        r"(?:^|[^[:word:]/.-]|[0-9]-)(?<date>{three}|{two})(?:t[0-9]|(?-u:\b))"
    ))
});

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Term {
    Number(u32),
    /// A date in figures, such as `03/12/2027` or `11/2026`.
    Figures(u32, u32, Option<u32>),
    Month(u32),
    Weekday(Weekday),
    Length(Length),
    /// "Q3".
    Quarter(u32),
    /// A day that is named by its distance from today.
    Near(i32),
    /// A month and a day.
    Holiday(u32, u32),
    /// A feast that moves, with the month and day on which it may first and last fall.
    Feast((u32, u32), (u32, u32)),
    /// The month in which it begins in the north.
    Season(u32),
    Hours,
    /// "Last" is -1, "this" is 0 and "next" is 1.
    FromToday(i32),
    /// "Past" and "último", which may count back from today or name the last whole period.
    Latest,
    /// "Before" is -1 and "after" is 1. They count from a date that is already in play.
    FromThen(i32),
    Ago,
    /// "Recently" is -1 and "soon" is 1.
    Vague(i32),
    /// "Morning" or "tarde", which is a date only in "this morning".
    PartOfDay,
    /// "Early", "mid" or "fines", which leave it to the reader where the part begins and ends.
    Portion,
    /// "Half" or "quincena", which is a portion unless it is the first or the second of a period.
    Half,
    Since,
    Until,
    /// What stands between the ends of a range, such as "al" or a dash.
    To,
    /// It makes a length count forwards: "in 3 days", "de hoy en ocho".
    In,
    More,
    /// The "now" of "from now", which is today only where a range goes on from it.
    Now,
    /// The day before a holiday.
    Eve,
    StopWord,
    Other,
}

/// The terms of a folded text, each with its span. Articles and "of" are left out.
pub(super) fn terms(text: &str) -> (Vec<Term>, Vec<Range<usize>>) {
    // The next search begins at the last digit, so that it sees the dash of "12/1-12/15" follow one.
    let date_from = |at: usize| FIGURES.captures_at(text, at)?.name("date");
    let mut dates = std::iter::successors(date_from(0), |it| date_from(it.end() - 1)).peekable();
    let mut found = Vec::new();
    let mut previous = "";
    let mut read_until = 0;
    for span in word_spans(text) {
        let word = &text[span.clone()];
        let before = &text[..span.start];
        if span.start >= read_until && before.trim_end().ends_with(['-', '–']) && is_number(word)
        {
            found.extend(is_dash_of_range(&found).then_some((Term::To, span.start..span.start)));
        }
        // The 6 of "party of 6, March 3" is no day, but "Dec 5, 2025" is one date.
        let follows_number = matches!(found.last(), Some((Term::Number(_), _)));
        if follows_number && before.ends_with(", ") && !starts_with_digit(word) {
            found.push((Term::StopWord, span.start..span.start));
        }
        if let Some(date) = dates.next_if(|date| date.start() <= span.start) {
            found.push((figures(date.as_str()), date.range()));
            read_until = date.end();
        } else if span.start >= read_until && is_part_of_a_time(text, &span) {
            found.push((Term::Other, span));
        } else if let Some(year) = clipped_year(before, word) {
            found.push((Term::Number(year), span));
        } else if let Some(pair) = pair(before, previous, word) {
            // The "a" of "a week" is no preposition.
            found.pop_if(|(term, _)| *term == Term::To && previous == "a");
            found.extend(pair.map(|term| (term, span.clone())));
        } else if span.start >= read_until {
            found.extend(term(previous, word).map(|term| (term, span)));
        }
        previous = word;
    }
    found.into_iter().unzip()
}

/// Neither number of "9:30" is a day, nor is that of "a las 9".
fn is_part_of_a_time(text: &str, span: &Range<usize>) -> bool {
    let (before, after) = (&text[..span.start], &text[span.end..]);
    let has_minutes = after.strip_prefix(':').is_some_and(starts_with_digit);
    let has_hour = before.strip_suffix(':').is_some_and(ends_with_digit);
    is_number(&text[span.clone()]) && (has_minutes || has_hour || before.ends_with(" a las "))
}

fn is_number(word: &str) -> bool {
    word.len() <= 2 && starts_with_digit(word)
}

/// Whether a dash after these terms joins two days, as it does in "dec 20-24" and "20-24 dec".
fn is_dash_of_range(found: &[(Term, Range<usize>)]) -> bool {
    matches!(found.last(), Some((Term::Number(1..=31), _)))
}

/// The two terms that one word stands for.
fn pair(before: &str, previous: &str, word: &str) -> Option<[Term; 2]> {
    let from_today = |count, length| Some([Term::FromToday(count), Term::Length(length)]);
    match (previous, word) {
        (_, "eow") => from_today(0, Length::Week),
        (_, "eom") => from_today(0, MONTH),
        (_, "fortnight") => Some([Term::Number(2), Term::Length(Length::Week)]),
        (_, "h1") => Some([Term::Number(1), Term::Length(Length::Months(6))]),
        (_, "h2") => Some([Term::Number(2), Term::Length(Length::Months(6))]),
        ("primeros" | "primeras", _) => Some([Term::Number(1), numbered(word)?]),
        ("otro", "dia") if before.ends_with("al otro ") => {
            Some([Term::Length(Length::Day), Term::FromThen(1)])
        }
        ("otra", "semana") => from_today(1, Length::Week),
        // "The following Friday" is the Friday of the following week.
        _ if ADJOINING.contains(&previous) && weekday_named(word).is_some() => {
            Some([Term::Length(Length::Week), term(previous, word)?])
        }
        _ if ADJOINING.contains(&word) && weekday_named(previous).is_some() => {
            Some([Term::Length(Length::Week), term(previous, word)?])
        }
        // "The next week" may begin today, while "next week" does not.
        _ if INDEFINITE.contains(&previous)
            || (before.ends_with("the next ") && word == "week") =>
        {
            Some([Term::Number(1), Term::Length(length(word)?)])
        }
        _ => glued(word),
    }
}

/// A number that touches its month or its length: "15ene", "jan15", "90d".
fn glued(word: &str) -> Option<[Term; 2]> {
    let letters = word.trim_matches(|it: char| it.is_ascii_digit());
    let month = month_named(letters).map(Term::Month);
    let count = |digits: &str| digits.parse().ok().filter(|_| digits.len() <= 3);
    if let Some(digits) = word.strip_prefix(letters) {
        return Some([month?, Term::Number(count(digits)?)]);
    }
    let count = count(word.strip_suffix(letters)?)?;
    // "3d" and "7d" are as often a flat or a seat.
    let days = (letters == "d" && count > 9).then_some(Length::Day);
    let length = length(letters).or(days).map(Term::Length);
    Some([Term::Number(count), month.or(length)?])
}

/// The 2014 of "a song from '14".
fn clipped_year(before: &str, word: &str) -> Option<u32> {
    let is_clipped = word.len() == 2 && (before.ends_with(" '") || before.ends_with(" ’"));
    let written = word.parse().ok().filter(|_| is_clipped)?;
    Some(full_year(written).cast_unsigned())
}

fn figures(written: &str) -> Term {
    let mut numbers = written.split(['-', '/', '.']).flat_map(str::parse);
    match (numbers.next(), numbers.next()) {
        (Some(first), Some(second)) => Term::Figures(first, second, numbers.next()),
        _ => Term::Other,
    }
}

fn term(previous: &str, word: &str) -> Option<Term> {
    Some(match word {
        "the" | "of" | "el" | "la" | "los" | "las" | "de" | "del" | "que" | "un" | "una" => {
            return None;
        }
        "commencing" | "s" => return None,
        "now" | "ahora" if matches!(previous, "between" | "entre") => Term::Near(0),
        "now" | "ahora" | "aqui" | "aca" if matches!(previous, "from" | "de" | "desde") => {
            Term::Now
        }
        "c" if previous == "w" => Term::Length(Length::Week),
        "eve" | "vispera" => Term::Eve,
        // With no number, "los próximos días" is as vague as "soon".
        "days" | "dias" | "weeks" | "semanas" if UNCOUNTED.contains(&previous) => return None,
        // "La mañana" is the morning.
        "manana" | "noche" if matches!(previous, "la" | "esta") => Term::PartOfDay,
        "morning" | "afternoon" | "evening" | "tarde" => Term::PartOfDay,
        "early" | "mid" | "late" | "beginning" | "start" | "end" => Term::Portion,
        "principios" | "comienzos" | "mediados" | "fin" | "fines" | "finales" => Term::Portion,
        "half" | "quincena" | "mitad" => Term::Half,
        "hours" | "hrs" | "horas" | "hs" if starts_with_digit(previous) => Term::Hours,
        "spring" | "primavera" => Term::Season(3),
        "summer" | "verano" => Term::Season(6),
        "autumn" | "fall" | "otono" => Term::Season(9),
        "winter" | "invierno" => Term::Season(12),
        "friday" if previous == "black" => Term::Feast((11, 23), (11, 29)),
        "day" if previous == "boxing" => Term::Holiday(12, 26),
        "nuevo" if previous == "ano" => Term::Holiday(1, 1),
        "year" | "years" if previous == "new" => Term::Holiday(1, 1),
        "ago" | "hace" | "atras" | "back" => Term::Ago,
        "last" | "pasado" | "pasada" | "pasados" | "pasadas" => Term::FromToday(-1),
        "antepasado" | "antepasada" => Term::FromToday(-2),
        "this" | "current" | "este" | "esta" | "actual" | "corriente" => Term::FromToday(0),
        "next" | "coming" | "viene" | "entrante" | "prox" => Term::FromToday(1),
        "proximo" | "proxima" | "proximos" | "proximas" => Term::FromToday(1),
        "past" | "ultimo" | "ultima" | "ultimos" | "ultimas" => Term::Latest,
        "before" | "previous" | "prior" | "earlier" => Term::FromThen(-1),
        "antes" | "anterior" | "anteriores" | "previo" | "previa" => Term::FromThen(-1),
        "after" | "following" | "later" | "despues" | "siguiente" => Term::FromThen(1),
        "recent" | "recently" | "lately" | "latest" => Term::Vague(-1),
        "reciente" | "recientes" | "recientemente" | "ultimamente" => Term::Vague(-1),
        "soon" | "soonest" | "upcoming" | "earliest" | "asap" | "pronto" => Term::Vague(1),
        "since" | "from" | "starting" | "desde" | "partir" => Term::Since,
        "until" | "till" | "by" | "through" | "thru" | "hasta" => Term::Until,
        "to" | "a" | "al" => Term::To,
        "en" | "in" | "dentro" | "within" => Term::In,
        "more" | "mas" | "extra" => Term::More,
        "santa" if previous == "semana" => EASTER,
        _ => named_day(word)
            .or_else(|| length(word).map(Term::Length))
            .or_else(|| weekday_named(word).map(Term::Weekday))
            .or_else(|| month_named(word).map(Term::Month))
            .or_else(|| numbered(word))
            .or_else(|| term(previous, misspelt::meant_by(word)?))
            .unwrap_or_else(|| match is_stop_word(word) {
                true => Term::StopWord,
                false => Term::Other,
            }),
    })
}

fn named_day(word: &str) -> Option<Term> {
    Some(match word {
        "anteayer" | "antier" | "anteanoche" => Term::Near(-2),
        "yesterday" | "ayer" | "anoche" => Term::Near(-1),
        "today" | "tonight" | "eod" | "hoy" => Term::Near(0),
        "tomorrow" | "tmrw" | "tmr" | "tmw" | "mnn" | "manana" => Term::Near(1),
        "nochebuena" => Term::Holiday(12, 24),
        "christmas" | "xmas" | "navidad" => Term::Holiday(12, 25),
        "nochevieja" | "nye" => Term::Holiday(12, 31),
        "valentin" | "valentine" | "valentines" => Term::Holiday(2, 14),
        "reyes" => Term::Holiday(1, 6),
        "halloween" => Term::Holiday(10, 31),
        "easter" | "pascua" | "pascuas" => EASTER,
        "carnaval" => Term::Feast((1, 29), (3, 10)),
        "thanksgiving" => Term::Feast((11, 21), (12, 1)),
        _ => return None,
    })
}

fn length(word: &str) -> Option<Length> {
    Some(match word.strip_suffix('s').unwrap_or(word) {
        "day" | "dia" | "night" | "noche" => Length::Day,
        "weekend" | "finde" => Length::Weekend,
        "week" | "wk" | "semana" => Length::Week,
        "month" | "mo" | "mtd" | "mese" => MONTH,
        "me" if word == "mes" => MONTH,
        "bimestre" => Length::Months(2),
        "quarter" | "qtd" | "trimestre" => QUARTER,
        "semester" | "semestre" => Length::Months(6),
        "year" | "yr" | "ytd" | "ano" | "anio" => YEAR,
        _ => return None,
    })
}

fn numbered(word: &str) -> Option<Term> {
    match word.strip_prefix(['q', 't']) {
        Some(quarter @ ("1" | "2" | "3" | "4")) => quarter.parse().ok().map(Term::Quarter),
        _ if word.len() <= 4 => word.parse().ok().map(Term::Number),
        _ => None,
    }
}
