//! Whether a number in a call was said, in the unit that its field counts.

use forgium_core::schema::annotations::{self, Quantity};
use forgium_text::currency::Currency;
use forgium_text::units::Unit;
use forgium_text::{Lexicon, fold, humanise, is_negation, numbers, words};
use rust_decimal::Decimal;

use super::dates::Dated;
use super::field::Field;
use super::figures::{Counts, Figure};
use super::source::Source;
use super::{Known, Origin, texts};

static ONE: Lexicon = Lexicon::new("a an un una single only alone myself solo sola");
static NONE: Lexicon = Lexicon::new("without sin free gratis");
static MINOR_UNITS: Lexicon = Lexicon::new("minor pence");
/// "An order" is not order 1, and "no price" is not a price of 0.
static NEVER_IMPLIED: Lexicon = Lexicon::new(
    "id identifier code codigo no nro ref amount monto importe price precio total limit limite",
);

pub fn origin(known: &Known, field: &Field, written: &str) -> Option<Origin> {
    let reading = numbers::canonical(written.trim_start_matches('-'));
    let as_date = || Dated::of(known, field)?.origin(known, field);
    if is_said(&known.message, field, &reading) {
        return Some(Origin::Message);
    }
    let is_described = || is_said(&texts::described(field), field, &reading);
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
}

fn has_reading(figure: &Figure, reading: &str) -> bool {
    figure.readings.iter().any(|it| it == reading)
}

/// Whether the figure is `reading` once it is in the field's unit.
pub fn gives(figure: &Figure, field: &Field, reading: &str) -> bool {
    let is_shifted = |places| {
        let mut readings = figure.readings.iter();
        readings.any(|it| numbers::shifted(it, places) == reading)
    };
    match figure.counts {
        Counts::Percent => is_shifted(0) || is_shifted(-2),
        Counts::Cents => is_shifted(0) || is_shifted(-2),
        Counts::Unit(said) => {
            match unit(field).and_then(|wanted| converted(figure, said, wanted)) {
                Some(values) => values.into_iter().any(|it| rounds_to(it, reading)),
                None => is_shifted(0),
            }
        }
        Counts::Anything => minor_digits(field).into_iter().any(is_shifted),
    }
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

/// The unit that the schema declares, or that the name or an "in days" of the description gives.
fn unit(field: &Field) -> Option<&'static Unit> {
    let described = || {
        let description = fold(field.description());
        let all: Vec<&str> = words(&description).collect();
        let mut after_in = all.windows(2).filter(|it| matches!(it[0], "in" | "en"));
        after_in.find_map(|pair| Unit::spelled(pair[1]))
    };
    annotations::unit(field.schema)
        .or_else(|| words(&humanise(field.name)).find_map(Unit::spelled))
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
    is_implied && !field.label().is_named_with(&NEVER_IMPLIED)
}
