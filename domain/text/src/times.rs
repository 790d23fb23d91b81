//! Times of day as people write them.
//!
//! A colon or a part of the day makes a time beyond doubt: `14:30`, `2 de la tarde`. A loose one,
//! such as `14.30` or `09`, needs the words around it, and may still be some other number.

use std::collections::HashSet;
use std::ops::Range;
use std::sync::LazyLock;

use regex::{Captures, Regex};

use crate::tokens::{Token, tokens};
use crate::{ends_with_digit, pattern, starts_with_digit};

const UNIT: &str = "(?:hs?|hrs?|horas?)";
const RANGE_WORD: &str = "(?:a|y|hasta|to|and|[-–])";

static TIME: LazyLock<Regex> = LazyLock::new(|| {
    let seconds = r"(?::[0-9]{2}(?:\.[0-9]+)?)?";
    let clock = format!(r"(?<hour>[0-9]{{1,2}})(?:[:.](?<minute>[0-9]{{2}}){seconds})?");
    let morning = r"(?<am>a\.? ?m|de la mañana|in the morning)";
    let evening = r"(?<pm>p\.? ?m|de la (?:tarde|noche)|in the (?:afternoon|evening))";
    pattern(&format!(
        r"(?i){clock}(?:\s?(?:{morning}|{evening})(?-u:\b))?"
    ))
});
static LOOSE_TIME: LazyLock<Regex> = LazyLock::new(|| {
    pattern(&format!(
        "(?i)^(?<hour>[0-9]{{1,2}})(?:[.h](?<minute>[0-9]{{2}}))?{UNIT}?$"
    ))
});
static BEFORE_A_TIME: LazyLock<Regex> = LazyLock::new(|| {
    pattern(&format!(
        r"(?i)(?:(?-u:\b)(?:las|a la|at)|[0-9] ?{UNIT}?\.? ?{RANGE_WORD}) $"
    ))
});
static AFTER_A_TIME: LazyLock<Regex> = LazyLock::new(|| {
    pattern(&format!(
        r"(?i)^\s(?:{UNIT}(?-u:\b)|{RANGE_WORD} (?:las )?[0-9])"
    ))
});

static SURELY_BEFORE: LazyLock<Regex> =
    LazyLock::new(|| pattern(&format!(r"(?i)(?-u:\b)las (?:[0-9.]+ {RANGE_WORD} )?$")));
static SURELY_FROM: LazyLock<Regex> = LazyLock::new(|| {
    pattern(&format!(
        r"(?i)^[0-9.]+(?: ?{RANGE_WORD} ?[0-9.]+)? ?{UNIT}(?:[0-9]|(?-u:\b))"
    ))
});

pub struct WrittenTime {
    pub span: Range<usize>,
    /// Hours and minutes: two where the time may be before or after noon.
    pub readings: Vec<(u32, u32)>,
    pub is_loose: bool,
}

impl WrittenTime {
    /// Whether the words around it show that it is a time. "12.50 to 14.30" could be prices.
    pub fn is_certain(&self, text: &str) -> bool {
        let (before, from) = text.split_at(self.span.start);
        !self.is_loose || SURELY_BEFORE.is_match(before) || SURELY_FROM.is_match(from)
    }
}

/// The times beyond doubt, and then the loose ones.
pub fn find_times(text: &str) -> Vec<WrittenTime> {
    let mut times: Vec<_> = TIME
        .captures_iter(text)
        .filter(|parts| parts[0].contains(|it: char| it == ':' || it.is_alphabetic()))
        .map(|parts| read(&parts, 0, false))
        .filter(|time| !ends_with_digit(&text[..time.span.start]))
        .collect();
    let taken: HashSet<usize> = times.iter().map(|time| time.span.start).collect();
    let loose = tokens(text)
        .filter(|token| starts_with_digit(token.text))
        .filter_map(|token| loose_times(text, token))
        .flatten();
    times.extend(loose.filter(|time| !taken.contains(&time.span.start)));
    times
}

/// The time that a token is, or both ends of a range such as `09-18`.
fn loose_times(text: &str, token: Token) -> Option<Vec<WrittenTime>> {
    let mut times = Vec::new();
    let mut start = token.start;
    for written in token.text.split('-') {
        let parts = LOOSE_TIME.captures(written)?;
        // The 6 of "6 horas" must not be taken for 18:00.
        if parts.name("minute").is_some() || written.starts_with('0') {
            times.push(read(&parts, start, true));
        }
        start += written.len() + 1;
    }
    let is_marked = token.text.contains(['h', 'H'])
        || BEFORE_A_TIME.is_match(&text[..token.start])
        || AFTER_A_TIME.is_match(&text[token.end()..]);
    is_marked.then_some(times)
}

/// `offset` is where the text that gave `parts` begins.
fn read(parts: &Captures, offset: usize, is_loose: bool) -> WrittenTime {
    let number = |name| parts.name(name)?.as_str().parse::<u32>().ok();
    let (hour, minute) = (number("hour").unwrap_or(0), number("minute").unwrap_or(0));
    let hours = match (parts.name("am"), parts.name("pm")) {
        (Some(_), _) => vec![hour % 12],
        (_, Some(_)) => vec![hour % 12 + 12],
        _ if parts["hour"].len() == 2 => vec![hour],
        _ => vec![hour, hour + 12],
    };
    let found = parts.get_match();
    WrittenTime {
        span: offset + found.start()..offset + found.end(),
        readings: hours.into_iter().map(|hour| (hour, minute)).collect(),
        is_loose,
    }
}
