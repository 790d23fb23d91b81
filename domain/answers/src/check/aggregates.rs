//! The groups of rows that an answer may count and add up, and their totals.

use std::collections::{BTreeMap, HashMap};

use rust_decimal::Decimal;

use crate::facts::{Amount, FactId, Facts, FieldId, Kind, Typed, sum};

/// These bound the work on a wide result, which stays linear in its size.
pub(super) const MAX_COLUMNS: usize = 8;
const MAX_GROUPS: usize = 16;

/// Some rows of one list, which an answer may count and add up without naming them.
pub(super) struct Aggregate {
    pub list: FactId,
    pub rows: Vec<FactId>,
    pub totals: Vec<Amount>,
    pub is_whole_list: bool,
}

/// The whole list, and for each field the rows that share a value and those that have another.
pub(super) fn aggregates_of(facts: &Facts, list: FactId) -> Vec<Aggregate> {
    let all: Vec<_> = facts.children(list).collect();
    let aggregate = |rows: Vec<FactId>| Aggregate {
        list,
        totals: totals(facts, &rows),
        is_whole_list: rows.len() == all.len(),
        rows,
    };
    let mut aggregates = vec![aggregate(all.clone())];
    for groups in groupings(facts, list)
        .into_values()
        .filter(|groups| (2..=MAX_GROUPS).contains(&groups.len()))
        .take(MAX_COLUMNS)
    {
        for (class, rows) in groups {
            if !matches!(class, Class::Text(_)) {
                aggregates.push(aggregate(
                    all.iter()
                        .copied()
                        .filter(|row| rows.binary_search(row).is_err())
                        .collect(),
                ));
            }
            aggregates.push(aggregate(rows));
        }
    }
    aggregates
}

/// What rows are grouped by.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Class<'a> {
    Absent,
    Flag(bool),
    Choice(&'a str),
    Text(&'a str),
    Sign(std::cmp::Ordering),
}

fn groupings<'a>(
    facts: &Facts<'a>,
    list: FactId,
) -> BTreeMap<FieldId, HashMap<Class<'a>, Vec<FactId>>> {
    let mut groupings = BTreeMap::<_, HashMap<_, Vec<_>>>::new();
    for row in facts.children(list) {
        for id in facts.subtree(row).filter(|&id| facts[id].row == Some(row)) {
            let class = match facts[id].value {
                Typed::Absent => Class::Absent,
                Typed::Flag(flag) => Class::Flag(flag),
                Typed::Choice(code) => Class::Choice(code),
                Typed::Text(text) => Class::Text(text),
                Typed::Number(amount) => Class::Sign(amount.value.cmp(&Decimal::ZERO)),
                _ => continue,
            };
            groupings
                .entry(facts[id].field)
                .or_default()
                .entry(class)
                .or_default()
                .push(row);
        }
    }
    groupings
}

/// "Three purchases at two shops."
pub(super) fn distinct_counts(facts: &Facts, list: FactId) -> impl Iterator<Item = usize> {
    let of_texts = |groups: &HashMap<Class, _>| {
        groups
            .keys()
            .filter(|it| matches!(it, Class::Text(_)))
            .count()
    };
    let counts: Vec<_> = groupings(facts, list).values().map(of_texts).collect();
    counts.into_iter()
}

/// The sum and the mean of each column of numbers, and the sum of each quantity times a price.
pub(super) fn totals(facts: &Facts, rows: &[FactId]) -> Vec<Amount> {
    let mut columns = BTreeMap::<FieldId, Vec<Amount>>::new();
    for &row in rows {
        for id in facts.subtree(row).filter(|&id| facts[id].row == Some(row)) {
            let amount = facts[id].amount().filter(|it| it.kind != Kind::Identifier);
            columns.entry(facts[id].field).or_default().extend(amount);
        }
    }
    columns.retain(|field, _| !facts.unavailable().contains(field));
    let columns: Vec<_> = columns
        .into_values()
        .filter(|it| !it.is_empty())
        .take(MAX_COLUMNS)
        .collect();
    let mut totals = Vec::new();
    for column in &columns {
        let Some(total) = sum(column) else { continue };
        let is_averaged = total.kind != Kind::Count;
        totals.push(total);
        totals.extend(is_averaged.then(|| Amount {
            value: total.value / Decimal::from(column.len()),
            ..total
        }));
        let counts = columns.iter().filter(|it| {
            it[0].kind == Kind::Count && it.len() == column.len() && total.kind != Kind::Count
        });
        for quantities in counts {
            let line = |(price, quantity): (&Amount, &Amount)| {
                Some(Amount {
                    value: price.value.checked_mul(quantity.value)?,
                    ..*price
                })
            };
            totals.extend(
                column
                    .iter()
                    .zip(quantities)
                    .map(line)
                    .collect::<Option<Vec<_>>>()
                    .and_then(|it| sum(&it)),
            );
        }
    }
    totals
}
