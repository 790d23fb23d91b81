//! The figures that follow from a result by a step that code can repeat: a count, a total, a span
//! of days, one operation on two values, or whatever a template's tag computed.

use std::collections::HashMap;

use forgium_text::Lexicon;
use forgium_text::moment::Moment;
use forgium_text::units::Unit;
use rust_decimal::Decimal;

use super::amounts::{is_of_kind, tells_converted};
use super::figure::Figure;
use super::knowledge::Knowledge;
use super::sentence::{Basis, Sentence};
use super::{Progress, pairs};
use crate::facts::{Amount, FactId, Facts, FieldId, Kind, Typed};
use crate::plain::sum;

/// These bound the work on a wide or deeply nested result, which stays linear in its size.
const MAX_LISTS: usize = 64;
const MAX_COLUMNS: usize = 8;
const MAX_GROUPS: usize = 16;

/// After one of these, the rows that a sentence names are only some of those that it adds up.
static PARTIAL: Lexicon = Lexicon::new(
    "including includes like example largest biggest latest showing first top incluye incluyendo incluido \
     ejemplo mayor muestro primeros primeras",
);

/// Some rows of one list, which an answer may count and add up without naming them.
pub(super) struct Aggregate {
    list: FactId,
    rows: Vec<FactId>,
    totals: Vec<Amount>,
    is_whole_list: bool,
}

pub(super) struct Derived {
    pub sources: Vec<FactId>,
    /// A number of the user's that went into it, and that the sentence may therefore repeat.
    pub given_operand: Option<Decimal>,
}

impl From<Vec<FactId>> for Derived {
    fn from(sources: Vec<FactId>) -> Self {
        Self {
            sources,
            given_operand: None,
        }
    }
}

pub(super) struct Derivation<'d, 'a> {
    pub knowledge: &'d Knowledge<'a>,
    pub progress: &'d Progress<'d>,
    pub sentence: &'d Sentence<'d>,
    pub figure: &'d Figure,
    /// Every figure of the sentence.
    pub all: &'d [Figure],
}

impl Derivation<'_, '_> {
    pub fn find(&self) -> Option<Derived> {
        if !self.knowledge.has_result() {
            return None;
        }
        if let Some(derived) = self.computed_by_tag() {
            return Some(derived);
        }
        let simple = self
            .span_of_time()
            .or_else(|| self.count())
            .or_else(|| self.total());
        simple.map(Derived::from).or_else(|| pairs::find(self))
    }

    pub fn tells(&self, amount: Amount) -> bool {
        let is_plain =
            is_of_kind(self.knowledge, self.figure, amount.kind) && self.figure.tells(amount.value);
        is_plain || tells_converted(self.figure, amount)
    }

    /// A tag's number is right if the tag uses no constant of the model's own, and keeps the scale
    /// and the currency of what it read.
    fn computed_by_tag(&self) -> Option<Derived> {
        const CONVERSIONS: [i64; 10] = [7, 12, 24, 30, 52, 60, 365, 1_000, 1_024, 3_600];

        let (tag, facts) = (
            self.progress
                .computation_at(self.sentence, &self.figure.span)?,
            self.knowledge.facts,
        );
        let is_known = |constant: &Decimal| {
            let indexes = [
                self.knowledge.user(),
                self.knowledge.arguments(),
                self.knowledge.manifest(),
                self.knowledge.earlier(),
            ];
            let is_it = |value: Decimal| {
                value == *constant || value.checked_mul(Decimal::ONE_HUNDRED) == Some(*constant)
            };
            constant.is_zero()
                || indexes
                    .iter()
                    .any(|index| index.numbers().iter().any(|it| is_it(it.amount.value)))
        };
        let is_percent = |factor: &Decimal| {
            *factor == Decimal::ONE_HUNDRED && (tag.is_ratio || self.figure.is_percent)
        };
        let is_factor = |factor: &Decimal| {
            !factor.is_zero()
                && (CONVERSIONS.iter().any(|&it| *factor == it.into())
                    || is_percent(factor)
                    || is_known(factor))
        };
        if !tag.factors.iter().all(is_factor) || !tag.terms.iter().all(is_known) {
            return None;
        }
        let is_read = |id: &FactId| {
            tag.fields.iter().any(|name| {
                name == facts.field_of(*id).name
                    || (name == "result" && facts[*id].parent.is_none())
            })
        };
        let read: Vec<_> = facts.all().map(|(id, _)| id).filter(is_read).collect();
        let values: Vec<_> = read
            .iter()
            .copied()
            .filter(|&id| matches!(facts[id].value, Typed::Number(_) | Typed::Moment(_)))
            .collect();
        let money: Vec<_> = values
            .iter()
            .filter_map(|&id| Some((id, facts[id].amount()?)))
            .filter(|(_, it)| matches!(it.kind, Kind::Money(_)))
            .collect();
        let is_sound = match money.first() {
            _ if tag.counts => !self.figure.is_money(),
            Some(_) if tag.is_ratio && !self.figure.is_money() => true,
            Some(&(id, first)) => {
                let is_minor =
                    facts[id].raw.to_string().trim_matches('"').parse() != Ok(first.value);
                let has_one_currency =
                    tag.selects || money.iter().all(|(_, it)| it.kind == first.kind);
                let suits = money
                    .iter()
                    .any(|(_, it)| is_of_kind(self.knowledge, self.figure, it.kind));
                has_one_currency
                    && suits
                    && (is_minor == tag.converts_minor_units || first.value.is_zero())
            }
            None => {
                !values.is_empty()
                    && is_of_kind(self.knowledge, self.figure, Kind::Unknown)
                    && !tag.converts_minor_units
            }
        };
        let lists = read
            .iter()
            .copied()
            .filter(|&id| facts[id].value == Typed::List);
        let mut sources: Vec<_> = values
            .iter()
            .map(|&id| facts.list_of(id).unwrap_or(id))
            .collect();
        if sources.is_empty() {
            sources.extend(lists);
        }
        sources.sort_unstable();
        sources.dedup();
        sources.truncate(MAX_COLUMNS);
        let given_operand = tag.factors.iter().chain(&tag.terms).next().copied();
        (is_sound && !sources.is_empty()).then_some(Derived {
            sources,
            given_operand,
        })
    }

    /// The time from now to a date of the result, or between two that stand in one record.
    fn span_of_time(&self) -> Option<Vec<FactId>> {
        let unit = self.figure.unit.filter(|unit| unit.is_duration())?;
        let (facts, reader) = (self.knowledge.facts, self.knowledge.facts.reader);
        let now = Moment::Instant(reader.now.utc().fixed_offset());
        let moments = facts.all().filter_map(|(id, fact)| match fact.value {
            Typed::Moment(moment) => Some((id, moment)),
            _ => None,
        });
        let moments: Vec<_> = moments.collect();
        let tells_span = |from: Moment, to: Moment| {
            lengths(from, to, unit, &reader.locale)
                .into_iter()
                .any(|it| self.figure.tells(it))
        };
        let from_now = moments
            .iter()
            .find(|(_, moment)| tells_span(now, *moment))
            .map(|(id, _)| vec![*id]);
        from_now.or_else(|| {
            moments.iter().enumerate().find_map(|(at, &(id, moment))| {
                let mut neighbours = moments[at + 1..]
                    .iter()
                    .take(MAX_COLUMNS)
                    .filter(|(it, _)| facts[*it].row == facts[id].row);
                neighbours
                    .find(|(_, other)| tells_span(moment, *other))
                    .map(|(other, _)| vec![id, *other])
            })
        })
    }

    fn count(&self) -> Option<Vec<FactId>> {
        let count = self
            .figure
            .as_count()
            .filter(|_| self.figure.unit.is_none_or(|it| it.name == "days"))?;
        let facts = self.knowledge.facts;
        let named = self.named_rows();
        if named.len() == count && count > 0 {
            return Some(vec![facts[named[0]].parent?]);
        }
        // "Three are late: A and B" must count those that it goes on to name.
        let after = &self.sentence.text[self.figure.span.end..];
        let is_last_count = !self
            .all
            .iter()
            .any(|it| it.span.start > self.figure.span.start && it.as_count() == Some(named.len()));
        if named.len() > 1
            && after.contains([':', '('])
            && is_last_count
            && !self.sentence.has_word(&PARTIAL)
        {
            return None;
        }
        if let Some(qualified) = self.qualified_rows() {
            let row = qualified
                .into_iter()
                .find(|rows| rows.len() == count)?
                .into_iter()
                .next()?;
            return self
                .is_countable(facts[row].parent?)
                .then(|| vec![facts[row].parent.unwrap_or(row)]);
        }
        let counted = self
            .aggregates()
            .iter()
            .find(|it| it.rows.len() == count && self.is_countable(it.list));
        let distinct = || {
            self.aggregates()
                .iter()
                .filter(|it| it.is_whole_list && self.is_countable(it.list))
                .find(|it| distinct_counts(facts, it.list).any(|n| n == count && n > 1))
        };
        let single = (count == 1 && self.aggregates().is_empty()).then(|| facts.roots()[0]);
        counted
            .or_else(distinct)
            .map(|it| it.list)
            .or(single)
            .map(|list| vec![list])
    }

    /// The rows of a page may be counted only as a part of the whole.
    fn is_countable(&self, list: FactId) -> bool {
        self.knowledge.facts.larger_total(list).is_none_or(|total| {
            self.sentence.has_word(&PARTIAL)
                || self.progress.has_cited(total)
                || self
                    .sentence
                    .cites
                    .iter()
                    .any(|it| it.facts.contains(&total))
        })
    }

    /// For "two are overdue", the rows of each state that follows in the clause, and of all together.
    fn qualified_rows(&self) -> Option<Vec<Vec<FactId>>> {
        let (sentence, facts) = (self.sentence, self.knowledge.facts);
        let words = sentence.words_in(&self.figure.span);
        let clause_end = sentence.span_of(sentence.clause_of(words.start)).end;
        let next_figure = self
            .all
            .iter()
            .map(|it| it.span.start)
            .find(|&start| start > self.figure.span.start);
        let reach = self.figure.span.end..next_figure.map_or(clause_end, |it| it.min(clause_end));
        let states = sentence
            .cites
            .iter()
            .filter(|it| it.basis == Basis::State && reach.contains(&it.span.start));
        let mut groups: Vec<Vec<_>> = states
            .map(|it| it.facts.iter().filter_map(|&id| facts[id].row).collect())
            .collect();
        groups.retain(|rows| !rows.is_empty());
        let mut together: Vec<_> = groups.concat();
        together.sort_unstable();
        together.dedup();
        let in_all = together
            .iter()
            .copied()
            .filter(|row| groups.iter().all(|rows| rows.binary_search(row).is_ok()))
            .collect();
        (!groups.is_empty()).then(|| [groups, vec![together, in_all]].concat())
    }

    fn total(&self) -> Option<Vec<FactId>> {
        let facts = self.knowledge.facts;
        let named = self.named_rows();
        let so_far = same_list(facts, self.progress.rows.iter().chain(&named).copied());
        for rows in [&named, &so_far].into_iter().filter(|rows| rows.len() > 1) {
            if totals(facts, rows).into_iter().any(|it| self.tells(it)) {
                return Some(vec![facts[rows[0]].parent?]);
            }
        }
        // A total that stands beside its parts must be theirs, unless the sentence says that there are more.
        let may_cover_more = |aggregate: &Aggregate| {
            let is_counted = self
                .all
                .iter()
                .any(|it| it.as_count() == Some(aggregate.rows.len()));
            named.len() < 2 || is_counted || self.sentence.has_word(&PARTIAL)
        };
        let is_it =
            |it: &&Aggregate| it.rows.len() > 1 && it.totals.iter().any(|&total| self.tells(total));
        let found = self
            .aggregates()
            .iter()
            .filter(is_it)
            .find(|it| may_cover_more(it) && self.is_countable(it.list));
        found.map(|it| vec![it.list])
    }

    /// The rows of one list that the sentence leaves in no doubt.
    fn named_rows(&self) -> Vec<FactId> {
        same_list(
            self.knowledge.facts,
            super::rows::certain_rows(self.knowledge.facts, &self.sentence.cites),
        )
    }

    fn aggregates(&self) -> &[Aggregate] {
        self.knowledge.aggregates.get_or_init(|| {
            let facts = self.knowledge.facts;
            let lists = facts
                .all()
                .filter(|(_, fact)| fact.value == Typed::List)
                .take(MAX_LISTS);
            lists
                .flat_map(|(list, _)| aggregates_of(facts, list))
                .collect()
        })
    }
}

/// Those of `rows` that are in the same list as the first, in order and once each.
fn same_list(facts: &Facts, rows: impl IntoIterator<Item = FactId>) -> Vec<FactId> {
    let mut rows: Vec<_> = rows.into_iter().collect();
    let list = rows.last().map(|&row| facts[row].parent);
    rows.retain(|&row| Some(facts[row].parent) == list);
    rows.sort_unstable();
    rows.dedup();
    rows
}

/// The whole list, and for each field the rows that share a value and those that have another.
fn aggregates_of(facts: &Facts, list: FactId) -> Vec<Aggregate> {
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
) -> std::collections::BTreeMap<FieldId, HashMap<Class<'a>, Vec<FactId>>> {
    let mut groupings = std::collections::BTreeMap::<_, HashMap<_, Vec<_>>>::new();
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
fn distinct_counts(facts: &Facts, list: FactId) -> impl Iterator<Item = usize> {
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
fn totals(facts: &Facts, rows: &[FactId]) -> Vec<Amount> {
    let mut columns = std::collections::BTreeMap::<FieldId, Vec<Amount>>::new();
    for &row in rows {
        for id in facts.subtree(row).filter(|&id| facts[id].row == Some(row)) {
            let amount = facts[id].amount().filter(|it| it.kind != Kind::Identifier);
            columns.entry(facts[id].field).or_default().extend(amount);
        }
    }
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

/// How long it is between two moments in `unit`, by the calendar and by the clock.
fn lengths(from: Moment, to: Moment, unit: &Unit, locale: &forgium_text::Locale) -> Vec<Decimal> {
    let days = from
        .date(locale)
        .zip(to.date(locale))
        .map(|(from, to)| Decimal::from((to - from).num_days().abs()));
    let minutes = match (from, to) {
        (Moment::Time(from), Moment::Time(to)) => Some((to - from).num_minutes()),
        _ => from
            .local(locale)
            .zip(to.local(locale))
            .map(|(from, to)| (to - from).num_minutes()),
    };
    let in_unit = |days_in_one: &str| days.and_then(|it| it.checked_div(days_in_one.parse().ok()?));
    let length = match unit.name {
        "days" => return days.into_iter().collect(),
        "weeks" => in_unit("7"),
        "months" => in_unit("30.4375"),
        "years" => in_unit("365.25"),
        "hours" => minutes.map(|it| Decimal::from(it.abs()) / Decimal::from(60)),
        "minutes" => minutes.map(|it| it.abs().into()),
        _ => None,
    };
    length
        .into_iter()
        .flat_map(|it| [it, it.floor(), it.round()])
        .filter(|it| !it.is_zero())
        .collect()
}
