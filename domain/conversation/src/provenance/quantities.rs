//! Whether a number in a call was said, in the unit that its field counts.

use forgium_core::schema;
use forgium_core::schema::annotations::{self, Quantity};
use forgium_text::currency::Currency;
use forgium_text::periods::{Mention, Period};
use forgium_text::units::Unit;
use forgium_text::{Lexicon, fold, humanise, is_negation, numbers, words};
use rust_decimal::Decimal;
use serde_json::Value;

use super::dates::{Dated, is_clipped_year, is_exact};
use super::field::Field;
use super::figures::{Counts, Figure};
use super::source::Source;
use super::{Known, Origin, changes, party};

static ONE: Lexicon = Lexicon::new("a an un una single only alone myself solo sola");
static NIGHTS: Lexicon = Lexicon::new("night noche");
static NONE: Lexicon = Lexicon::new("without sin free gratis");
static MINOR_UNITS: Lexicon = Lexicon::new("minor");
/// Beside one of these, the "min" of a field's name is minutes and no minimum.
static DURATION: Lexicon = Lexicon::new("duration duracion length time tiempo");
static AMOUNT: Lexicon = Lexicon::new("amount monto importe price precio total limit limite");

pub fn origin(known: &Known, field: &Field, written: &str) -> Option<Origin> {
    let reading = numbers::canonical(written.trim_start_matches('-'));
    let as_date = || Dated::of(known, field)?.origin(known, field);
    if is_said(&known.message, field, &reading)
        || is_length_of_stay(known, field, &reading)
        || is_clipped_year(known, field, &reading)
        || is_just_beyond(&known.message, field, &reading)
        || changes::gives_number(known, field, &reading)
    {
        return Some(Origin::Message);
    }
    let is_described = || is_said(&field.described(), field, &reading);
    as_date()
        .or_else(|| is_said(known.earlier(), field, &reading).then_some(Origin::Earlier))
        .or_else(|| {
            (is_described() || is_implied(known, field, &reading)).then_some(Origin::Chosen)
        })
}

fn is_said(source: &Source, field: &Field, reading: &str) -> bool {
    let figures = source.figures();
    // Digits in groups, in words or after a prefix are an identifier's, so no figure has them.
    let is_a_figure = || figures.iter().any(|it| has_reading(it, reading));
    // The "millón" of "medio millón" is no identifier.
    let is_scale = || reading.ends_with("000") && !source.has_phrase(reading);
    figures.iter().any(|figure| gives(figure, field, reading))
        || (!is_a_figure() && source.has_digits(reading) && !is_scale())
        || (is_a_count(field) && unit(field).is_none() && party::has_size(source, reading))
}

/// A count that is "more than 3" is at least 4, and one that is "under 18" is at most 17.
fn is_just_beyond(message: &Source, field: &Field, reading: &str) -> bool {
    let said: Vec<&str> = [""].into_iter().chain(words(message.plain())).collect();
    let nearest = |words: &[&str]| {
        let step = match words[..2] {
            ["more", "than"] | ["mas" | "mayores", "de"] | [_, "over" | "above"] => 1,
            ["less" | "fewer", "than"] | ["menos" | "menores", "de"] | [_, "under" | "below"] => -1,
            _ => return None,
        };
        words[2].parse::<i64>().ok()?.checked_add(step)
    };
    let mut bounds = said.windows(3).filter_map(nearest);
    let is_whole = schema::type_of(field.schema) == Some("integer");
    let is_in_its_unit = |bound: i64| {
        let mut said = [bound - 1, bound.saturating_add(1)].into_iter();
        said.any(|it| is_said(message, field, &it.to_string()))
    };
    is_whole
        && is_a_count(field)
        && bounds.any(|it| it.to_string() == reading && is_in_its_unit(it))
}

fn has_reading(figure: &Figure, reading: &str) -> bool {
    let mut readings = figure.readings.iter().chain(&figure.misreading);
    readings.any(|it| it == reading)
}

/// Whether the figure is `reading` once it is in the field's unit.
pub fn gives(figure: &Figure, field: &Field, reading: &str) -> bool {
    let is_shifted = |places| {
        let mut readings = figure.readings.iter();
        readings.any(|it| numbers::shifted(it, places) == reading)
    };
    let as_written = || minor_digits(field).into_iter().any(is_shifted);
    let in_unit = |said| match unit(field).and_then(|wanted| converted(figure, said, wanted)) {
        Some(values) => values.into_iter().any(|it| rounds_to(it, reading)),
        None => as_written(),
    };
    match figure.counts {
        Counts::Percent | Counts::Cents => is_shifted(0) || is_shifted(-2),
        Counts::Unit(said) => !belongs_to_a_sibling(field, said) && in_unit(said),
        Counts::PartIn(said) => !takes_whole_measure(field, said) && in_unit(said),
        Counts::Together => is_a_count(field) && unit(field).is_none() && is_shifted(0),
        Counts::Anything => as_written() || is_index_of(figure, field, reading),
    }
}

/// "The second" is 1 in a field that counts from zero.
fn is_index_of(figure: &Figure, field: &Field, reading: &str) -> bool {
    let place = reading.parse::<u32>().ok().and_then(|it| it.checked_add(1));
    let counts_from_zero = || {
        ["zero-based", "0-based"]
            .iter()
            .any(|it| field.description().contains(it))
    };
    figure.is_implied
        && place.is_some_and(|it| figure.readings[0] == it.to_string())
        && counts_from_zero()
}

/// "48 months" is no `amount` where another field takes the term.
fn belongs_to_a_sibling(field: &Field, said: &Unit) -> bool {
    let mut others = field.siblings().filter_map(|(name, it)| unit_of(name, it));
    said.is_duration()
        && unit(field).is_none()
        && field.label().is_named_with(&AMOUNT)
        && others.any(|it| it.measures_the_same_as(said))
}

/// A field for the minutes alone has one for the hours beside it.
fn takes_whole_measure(field: &Field, said: &Unit) -> bool {
    let is_alike = |unit: Option<&Unit>| unit.is_some_and(|it| it.measures_the_same_as(said));
    let mut others = field.siblings().map(|(name, schema)| unit_of(name, schema));
    is_alike(unit(field)) && !others.any(|other| is_alike(other) && other != unit(field))
}

/// The powers of ten by which the field's number may differ from an amount that a user says.
fn minor_digits(field: &Field) -> Vec<i32> {
    let currency = annotations::currency(field.schema).and_then(Currency::parse);
    let label = field.label();
    let is_minor = annotations::quantity(field.schema) == Some(Quantity::MinorCurrency)
        || label.is_named_with(&MINOR_UNITS)
        || field.description().contains("minor unit");
    match annotations::quantity(field.schema) {
        _ if is_minor && currency.is_some() => vec![Currency::minor_digits(currency).cast_signed()],
        // The currency is unknown, and some have no cents.
        _ if is_minor => vec![2, 0],
        None if label.is_in_cents() => vec![2],
        _ => vec![0],
    }
}

fn unit(field: &Field) -> Option<&'static Unit> {
    unit_of(field.name, field.schema)
}

/// The unit that the schema declares, or that the name or an "in days" of the description gives.
fn unit_of(name: &str, schema: &Value) -> Option<&'static Unit> {
    let name = humanise(name);
    let abbreviated = || {
        let last = words(&name).next_back()?;
        let is_minimum = last == "min" && !words(&name).any(|word| DURATION.has(word));
        Unit::after_a_number(last).filter(|_| !is_minimum && last != name)
    };
    let described = || {
        let description = fold(schema["description"].as_str()?);
        let all: Vec<&str> = words(&description).collect();
        let mut after_in = all.windows(2).filter(|it| matches!(it[0], "in" | "en"));
        after_in.find_map(|pair| Unit::spelled(pair[1]))
    };
    annotations::unit(schema)
        .or_else(|| words(&name).find_map(Unit::spelled))
        .or_else(abbreviated)
        .or_else(described)
}

/// `None` if the two units measure different things.
fn converted(figure: &Figure, said: &Unit, wanted: &Unit) -> Option<Vec<Decimal>> {
    let values = figure.readings.iter().flat_map(|it| it.parse::<Decimal>());
    let convert = |value: Decimal| match (said.name, wanted.name) {
        // Neither is a fixed number of days, but people count them so.
        ("months", "days") => Vec::from_iter(value.checked_mul(30.into())),
        ("years", "days") => Vec::from_iter(value.checked_mul(365.into())),
        _ => said.convert(value, wanted),
    };
    Some(values.flat_map(convert).collect()).filter(|all: &Vec<_>| !all.is_empty())
}

/// A conversion such as pounds to kilos has to be rounded, but not by more than a hundredth.
fn rounds_to(exact: Decimal, reading: &str) -> bool {
    reading.parse::<Decimal>().is_ok_and(|given| {
        let is_close = (exact - given).abs() <= exact / Decimal::ONE_HUNDRED;
        exact.round_dp(given.scale()) == given && is_close
    })
}

/// Users say 1 and 0 without a number, as in "a room" and "no children".
fn is_implied(known: &Known, field: &Field, reading: &str) -> bool {
    let says = |is_it: fn(&str) -> bool| known.message.has_word(is_it);
    let is_implied = match reading {
        "1" => says(|word| ONE.has(word)),
        "0" => says(|word| is_negation(word) || NONE.has(word)),
        _ => false,
    };
    is_implied && is_a_count(field)
}

/// "An order" is not order 1, and "no price" is not a price of 0.
fn is_a_count(field: &Field) -> bool {
    !field.is_identifier() && !field.label().is_named_with(&AMOUNT)
}

/// "Feb 12 to 15" is 3 nights, and 3 or 4 days.
pub fn is_length_of_stay(known: &Known, field: &Field, reading: &str) -> bool {
    let Ok(given) = reading.parse::<i64>() else {
        return false;
    };
    let counts_nights = field.label().is_named_with(&NIGHTS);
    let is_apart = |first: &Period, last: &Period| {
        let nights = (last.first - first.first).num_days();
        nights > 0 && (given == nights || (given == nights + 1 && !counts_nights))
    };
    let spans_it = |pair: &[Mention]| {
        let days = |at: usize| pair[at].readings.iter().filter(|it| it.is_one_day());
        pair.iter().any(is_exact) && days(0).any(|first| days(1).any(|last| is_apart(first, last)))
    };
    unit(field).is_some_and(|it| it.name == "days") && known.dates_said().windows(2).any(spans_it)
}
