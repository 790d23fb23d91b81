//! Numbers that are read together, because one alone would give the wrong quantity.

use std::sync::LazyLock;

use forgium_text::units::Unit;
use forgium_text::{fold, numbers, pattern, words};
use regex::Regex;
use rust_decimal::Decimal;

use super::figures::{Counts, Figure, opens_with_a_noun};

/// More than this is no count of people or things, and is not added up.
const MAX_COUNT: u32 = 50;

static SHARES: LazyLock<Regex> =
    LazyLock::new(|| pattern("(?i)^ ?(?:[-–x×]|by|por|to|a|and|y|or|o) ?[$€£]?$"));
static CONTINUES: LazyLock<Regex> =
    LazyLock::new(|| pattern("(?i)^ ?[a-zñ]+\\.? (?:(?:and|y|con|of|de|at) )?$"));
static ADDS: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?i)^ \p{L}+(?:,|,? (?:and|y|plus|con|\+)) $"));

static ADDS_ONE: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?i)^ \p{L}+,? (?:and|y|plus|con|\+) (?:an?|una?) \p{L}"));

/// Reads the `figures` of `text` as ranges, measures, products and sums, and adds those that they make up.
pub fn read_together(text: &str, figures: &mut Vec<Figure>) {
    let mut made = Vec::from_iter(sum(text, figures));
    // Backwards, so that the last number's unit reaches the first.
    for at in (1..figures.len()).rev() {
        let [first, second] = &mut figures[at - 1..=at] else {
            continue;
        };
        let gap = gap(text, first, second);
        if SHARES.is_match(gap) {
            share_scale(text, first, second);
            if first.counts == Counts::Anything {
                first.counts = second.counts;
            }
        } else if CONTINUES.is_match(gap) {
            made.extend(measure(text, first, second).or_else(|| product(first, second)));
        }
    }
    figures.append(&mut made);
}

fn gap<'a>(text: &'a str, first: &Figure, second: &Figure) -> &'a str {
    &text[first.span.end..second.span.start]
}

/// The 2 of "between 2 and 3k" is 2,000. That of "order 2 and 3k" may be either.
fn share_scale(text: &str, first: &mut Figure, second: &Figure) -> Option<()> {
    let written = &text[second.span.clone()];
    let digits = written.split(char::is_alphabetic).next()?.trim();
    let unscaled: Decimal = numbers::in_digits(digits).first()?.readings[0]
        .parse()
        .ok()?;
    let (low, high) = (first.value()?, second.value()?);
    if high == unscaled || low >= unscaled {
        return None;
    }
    let scaled = low.checked_mul(high.checked_div(unscaled)?)?;
    let opener = words(&text[..first.span.start]).next_back().map(fold);
    let is_range = matches!(opener.as_deref(), Some("between" | "entre"))
        || gap(text, first, second).contains(['-', '–']);
    if is_range {
        first.misreading = first.readings.drain(..).next();
    }
    first.readings.push(scaled.normalize().to_string());
    Some(())
}

/// "5 lb 8 oz" and "1 hora 45" are one measure each.
fn measure(text: &str, first: &mut Figure, second: &mut Figure) -> Option<Figure> {
    let Counts::Unit(large) = first.counts else {
        return None;
    };
    let small: &Unit = match second.counts {
        Counts::Unit(small) => small,
        Counts::Anything if !opens_with_a_noun(&text[second.span.end..]) => large.subdivision()?,
        _ => return None,
    };
    let rest = *small.convert(second.value()?, large).first()?;
    let whole = *large.convert(first.value()?, small).first()?;
    if small == large || rest >= Decimal::ONE {
        return None;
    }
    let total = whole.checked_add(second.value()?)?;
    (first.counts, second.counts) = (Counts::PartIn(large), Counts::PartIn(small));
    Some(made_of(first, second, total, Counts::Unit(small)))
}

/// "3 boxes of 20 kg" weigh 60.
fn product(count: &Figure, each: &Figure) -> Option<Figure> {
    let is_measure = matches!(each.counts, Counts::Unit(it) if !it.is_duration());
    let total = count.value()?.checked_mul(each.value()?)?;
    (is_count(count) && is_measure).then(|| made_of(count, each, total, each.counts))
}

fn is_count(figure: &Figure) -> bool {
    let is_small = figure.readings[0]
        .parse()
        .is_ok_and(|it: u32| it <= MAX_COUNT);
    figure.counts == Counts::Anything && is_small
}

/// "2 adults, 2 teens and a baby".
fn sum(text: &str, figures: &[Figure]) -> Option<Figure> {
    let adds = |one: &Figure, next: &Figure| {
        is_count(one) && is_count(next) && ADDS.is_match(gap(text, one, next))
    };
    let adds_one = |counts: &[Figure]| {
        let is_followed =
            |last: &Figure| is_count(last) && ADDS_ONE.is_match(&text[last.span.end..]);
        counts.last().is_some_and(is_followed)
    };
    let counts = figures
        .chunk_by(adds)
        .find(|it| it.len() > 1 || adds_one(it))?;
    let one_more = adds_one(counts).then_some(Decimal::ONE);
    let total = counts
        .iter()
        .filter_map(Figure::value)
        .chain(one_more)
        .sum();
    Some(made_of(&counts[0], counts.last()?, total, Counts::Together))
}

fn made_of(first: &Figure, last: &Figure, total: Decimal, counts: Counts) -> Figure {
    Figure::made(total, counts, first.span.start..last.span.end)
}
