//! Whether the figures, identifiers, proper names and addresses of a text are all in evidence.
//!
//! A sentence goes through the checks from the most specific to the least. Each masks what it has
//! settled, so that the day of a date, say, is not asked about again as a figure.

use std::cell::OnceCell;
use std::collections::HashSet;
use std::ops::Range;

use forgium_text::Lexicon;
use forgium_text::dates::find_dates;
use forgium_text::numbers::{self, Number};
use forgium_text::sentences::Sentences;
use forgium_text::times::find_times;
use forgium_text::tokens::{Token, is_group_gap, tokens};
use forgium_text::{fold, has_digit, starts_with_digit, words};
use serde_json::Value;

use super::phrases::Phrase;
use super::{Evidence, figures, full_names, names};

const MASK: &str = "~";
/// Number words that are as often something else: "once", "ten en cuenta", "mil gracias".
const DOUBTFUL_NUMBERS: [&str; 5] = ["one", "uno", "once", "ten", "mil"];
/// What a speaker counts about the conversation itself, as in "I need two details".
static TALK: Lexicon = Lexicon::new(
    "things details options ways pieces questions steps cosas datos opciones formas maneras \
     preguntas pasos",
);
const MAX_TALK_COUNT: usize = 10;

/// Checks the sentences of one text, in order.
pub struct Grounding<'a> {
    evidence: Evidence<'a>,
    progress: Progress<'a>,
}

impl<'a> Grounding<'a> {
    /// A sentence may also state how many rows `result` has.
    pub fn new(evidence: Evidence<'a>, result: Option<&'a Value>) -> Self {
        let progress = Progress {
            result,
            ..Progress::default()
        };
        Self { evidence, progress }
    }

    pub fn supports_sentence(&mut self, sentence: &str) -> bool {
        self.progress.supports(&self.evidence, sentence)
    }

    pub fn supports(mut self, text: &str) -> bool {
        Sentences::of(text).all(|sentence| self.supports_sentence(sentence))
    }
}

#[derive(Default)]
struct Progress<'a> {
    result: Option<&'a Value>,
    counts: OnceCell<HashSet<usize>>,
    /// The highest list number so far.
    items: usize,
    is_fragment: bool,
}

impl Progress<'_> {
    fn supports(&mut self, evidence: &Evidence, sentence: &str) -> bool {
        let sentence = &*figures::set_apart(sentence);
        let mut rest = sentence.to_owned();
        for token in tokens(sentence) {
            if token.is_address && !evidence.has_address(token.text) {
                return false;
            }
            if token.text.contains(is_foreign_digit) && !evidence.has_phrase(token.text) {
                return false;
            }
            if token.is_address || (is_code(token.text) && is_known_code(evidence, token.text)) {
                mask(&mut rest, token.span());
            }
        }
        if has_digit(&rest) {
            if !settle_dates(evidence, &mut rest) || !settle_times(evidence, &mut rest) {
                return false;
            }
            settle_digit_groups(evidence, &mut rest);
        }
        let is_unknown_code = |token: Token| is_code(token.text) && !is_measure(token.text);
        let may_hold_code = has_digit(&rest) || rest.contains('_');
        let has_unknown_code = may_hold_code && tokens(&rest).any(is_unknown_code);
        !has_unknown_code
            && numbers::find(&rest)
                .iter()
                .all(|number| self.allows(evidence, &rest, number))
            && names::are_known(evidence, &rest, self.is_fragment)
            && full_names::are_unmixed(evidence, &rest)
    }

    fn allows(&mut self, evidence: &Evidence, sentence: &str, number: &Number) -> bool {
        let (before, after) = (&sentence[..number.span.start], &sentence[number.span.end..]);
        let written = &sentence[number.span.clone()];
        let is_amount = figures::is_amount(before, after);
        let count = number.readings[0].parse().ok().filter(|_| !is_amount);
        if number.in_words && !is_amount && DOUBTFUL_NUMBERS.contains(&fold(written).as_str()) {
            return true;
        }
        if count.is_some_and(|count| self.is_list_number(before, count, after)) {
            return true;
        }
        // An amount of money must be a whole figure in the evidence, not a piece of a date or an ID.
        let has = |reading: &str| match is_amount {
            true => evidence.any(|source| source.figures().contain_whole(reading)),
            false => evidence.has_figure(reading),
        };
        let is_stated = |reading: &str| {
            has(reading)
                || (figures::is_percentage(after)
                    && evidence.has_figure(&numbers::shifted(reading, -2)))
        };
        figures::likely_readings(sentence, number).any(is_stated)
            || has(written)
            || count
                .is_some_and(|count| self.is_count(count, after) || is_day_or_hour(evidence, count))
    }

    fn is_list_number(&mut self, before: &str, number: usize, after: &str) -> bool {
        let is_marked = after.starts_with(['.', ')']) || after.starts_with(" |");
        let opens = !before.trim_end().ends_with(char::is_alphanumeric);
        let continues = self.items > 0 && number == self.items + 1;
        let fits = is_marked && (1..=self.items + 1).contains(&number) && (opens || continues);
        if fits {
            self.items = self.items.max(number);
        }
        fits
    }

    fn is_count(&self, count: usize, after: &str) -> bool {
        let is_of_rows = |result| {
            self.counts
                .get_or_init(|| figures::counts(result))
                .contains(&count)
        };
        let is_of_talk =
            count <= MAX_TALK_COUNT && words(after).next().is_some_and(|it| TALK.has(it));
        is_of_talk || self.result.is_some_and(is_of_rows)
    }
}

fn is_day_or_hour(evidence: &Evidence, number: usize) -> bool {
    let is_part = |number| evidence.any(|source| source.moments().have_part(number));
    u32::try_from(number).is_ok_and(|number| number <= 31 && is_part(number))
}

/// Anything with digits or underscores that is not a plain number.
fn is_code(token: &str) -> bool {
    let is_number = || {
        token
            .bytes()
            .all(|it| it.is_ascii_digit() || b".,".contains(&it))
            && numbers::in_digits(token).len() == 1
            && !figures::is_zero_padded(token)
    };
    (has_digit(token) || token.contains('_')) && !is_number()
}

/// A digit of another script, which no figure is read from. Not a sign such as `²`, `½` or `①`.
fn is_foreign_digit(character: char) -> bool {
    !matches!(character, '\0'..='\u{ff}' | '\u{2000}'..='\u{27ff}') && character.is_numeric()
}

fn is_known_code(evidence: &Evidence, code: &str) -> bool {
    let code = code.trim_end_matches("'s").trim_end_matches("’s");
    let is_known_pair = |(first, second): (&str, &str)| {
        if first.starts_with(char::is_alphabetic) {
            return code.split('/').all(|it| evidence.has_phrase(it));
        }
        // `03/2026` for `2026-03`.
        (first.len(), second.len()) == (2, 4) && evidence.has_phrase(&format!("{second}-{first}"))
    };
    evidence.has_phrase(code) || code.split_once('/').is_some_and(is_known_pair)
}

/// A number with a unit, a range or a list: `10km`, `3rd`, `3-bedroom`, `3-5`, `1,2`.
fn is_measure(token: &str) -> bool {
    let unit_start = token.find(char::is_alphabetic).unwrap_or(token.len());
    let (quantity, unit) = token.split_at(unit_start);
    let is_word = unit.len() > 1
        && unit
            .chars()
            .all(|it| it.is_lowercase() || "/-".contains(it));
    let is_unit =
        is_word || ["", "m", "h", "g", "l", "s", "x", "k", "K", "m2", "m²"].contains(&unit);
    let mut bounds = quantity.split(['-', '/']).filter(|it| !it.is_empty());
    starts_with_digit(token)
        && is_unit
        && quantity.matches('.').count() <= 2
        && bounds.clone().count() <= 2
        && !bounds.any(figures::is_zero_padded)
}

fn settle_dates(evidence: &Evidence, sentence: &mut String) -> bool {
    find_dates(sentence).into_iter().all(|date| {
        let written = &sentence[date.span.clone()];
        if evidence.any(|source| source.moments().have_date(&date, written))
            || evidence.has_phrase(written)
        {
            mask(sentence, date.span);
            return true;
        }
        // "3/5" and "2 may" are as often not dates, so their numbers are left to be checked.
        date.year.is_none()
            && (written.contains('/') || written.ends_with(" may") || written.ends_with(" set"))
    })
}

fn settle_times(evidence: &Evidence, sentence: &mut String) -> bool {
    find_times(sentence).into_iter().all(|time| {
        let (before, after) = (&sentence[..time.span.start], &sentence[time.span.end..]);
        if time.is_loose && figures::is_amount(before, after) {
            return true;
        }
        if evidence.any(|source| source.moments().have_time(&time)) {
            mask(sentence, time.span);
            return true;
        }
        // A loose time is left to be checked as a figure, but "14.00 hs" must not pass as the 14
        // of 14:30.
        let is_stated = |hour| evidence.any(|source| source.figures().contain_whole(hour));
        let on_the_hour = sentence[time.span].split_once(".00");
        time.is_loose && on_the_hour.is_none_or(|(hour, _)| is_stated(hour))
    })
}

/// Settles one known number that was written in groups: `45 000`, `(11) 4555-1234`.
fn settle_digit_groups(evidence: &Evidence, sentence: &mut String) {
    let is_digits = |token: &Token| !token.text.contains(char::is_alphabetic);
    let groups: Vec<_> = tokens(sentence)
        .filter(is_digits)
        .map(|it| it.span())
        .collect();
    let runs: Vec<_> = groups
        .chunk_by(|left, right| is_group_gap(&sentence[left.end..right.start]))
        .filter(|run| run.len() > 1)
        .map(|run| run[0].start..run[run.len() - 1].end)
        .collect();
    for run in runs {
        let written = &sentence[run.clone()];
        let reading = numbers::canonical(Phrase::new(written).squeezed());
        if evidence.has_phrase(written) || evidence.has_figure(&reading) {
            mask(sentence, run);
        }
    }
}

fn mask(sentence: &mut String, span: Range<usize>) {
    let cover = MASK.repeat(span.len());
    sentence.replace_range(span, &cover);
}
