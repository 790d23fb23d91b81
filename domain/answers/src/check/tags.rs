//! A figure that a template's tag computed. It is right if the tag uses no constant of the model's
//! own, and keeps the scale and the currency of what it read.

use rust_decimal::Decimal;

use super::aggregates::MAX_COLUMNS;
use super::amounts::is_of_kind;
use super::derive::{Derivation, Derived};
use super::index::Index;
use super::knowledge::Knowledge;
use crate::facts::{FactId, Kind, Typed};
use crate::template::Computation;

/// The factors between units of time, of weight and of data.
const CONVERSIONS: [i64; 10] = [7, 12, 24, 30, 52, 60, 365, 1_000, 1_024, 3_600];

pub(super) fn find(derivation: &Derivation) -> Option<Derived> {
    let (facts, span) = (derivation.knowledge.facts, &derivation.figure.span);
    let tag = derivation
        .progress
        .computation_at(derivation.sentence, span)?;
    let is_read = |id: &FactId| {
        let is_it = |name: &String| {
            name == facts.field_of(*id).name || (name == "result" && facts[*id].parent.is_none())
        };
        tag.fields.iter().any(is_it)
    };
    let read = facts.all().map(|(id, _)| id).filter(is_read);
    let (values, others): (Vec<_>, Vec<_>) =
        read.partition(|&id| matches!(facts[id].value, Typed::Number(_) | Typed::Moment(_)));
    let lacks_rows = |&id: &FactId| facts.unavailable().contains(&facts[id].field);
    if values.iter().any(lacks_rows)
        || !has_known_constants(derivation, tag)
        || !keeps_its_kind(derivation, tag, &values)
    {
        return None;
    }
    let mut sources: Vec<_> = values
        .iter()
        .map(|&id| facts.list_of(id).unwrap_or(id))
        .collect();
    if sources.is_empty() {
        sources.extend(others.iter().filter(|&&id| facts[id].value == Typed::List));
    }
    sources.sort_unstable();
    sources.dedup();
    sources.truncate(MAX_COLUMNS);
    (!sources.is_empty()).then(|| Derived {
        sources,
        given_operand: tag.factors.iter().chain(&tag.terms).next().copied(),
    })
}

fn has_known_constants(derivation: &Derivation, tag: &Computation) -> bool {
    let is_given = |constant: &Decimal| is_given(derivation.knowledge, *constant);
    let gives_percent = tag.is_ratio || derivation.figure.is_percent;
    let is_factor = |factor: &Decimal| {
        CONVERSIONS.iter().any(|&it| *factor == it.into())
            || (*factor == Decimal::ONE_HUNDRED && gives_percent)
            || is_given(factor)
    };
    tag.factors.iter().all(|it| !it.is_zero() && is_factor(it))
        && tag.terms.iter().all(|it| it.is_zero() || is_given(it))
}

/// Whether the conversation or the manifest has the constant, perhaps in whole units for its cents.
fn is_given(knowledge: &Knowledge, constant: Decimal) -> bool {
    let is_it = |value: Decimal| {
        value == constant || value.checked_mul(Decimal::ONE_HUNDRED) == Some(constant)
    };
    let has_it = |index: &Index| index.numbers().iter().any(|it| is_it(it.amount.value));
    knowledge.is_given(has_it) || has_it(knowledge.earlier())
}

fn keeps_its_kind(derivation: &Derivation, tag: &Computation, values: &[FactId]) -> bool {
    let (knowledge, figure) = (derivation.knowledge, derivation.figure);
    let facts = knowledge.facts;
    let money: Vec<_> = values
        .iter()
        .filter_map(|&id| Some((id, facts[id].amount()?)))
        .filter(|(_, it)| matches!(it.kind, Kind::Money(_)))
        .collect();
    match money.first() {
        _ if tag.counts => !figure.is_money(),
        Some(_) if tag.is_ratio && !figure.is_money() => true,
        Some(&(id, first)) => {
            let is_minor = facts[id].raw.to_string().trim_matches('"').parse() != Ok(first.value);
            let has_one_currency = tag.selects || money.iter().all(|(_, it)| it.kind == first.kind);
            let suits = money
                .iter()
                .any(|(_, it)| is_of_kind(knowledge, figure, it.kind));
            let keeps_scale = is_minor == tag.converts_minor_units || first.value.is_zero();
            has_one_currency && suits && keeps_scale
        }
        None => {
            !values.is_empty()
                && is_of_kind(knowledge, figure, Kind::Unknown)
                && !tag.converts_minor_units
        }
    }
}
