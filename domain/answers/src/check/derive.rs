//! The figures that follow from a result by a step that code can repeat: a count, a total, a span
//! of days, one operation on two values, or whatever a template's tag computed.

use forgium_text::Lexicon;
use forgium_text::moment::Moment;
use forgium_text::units::Unit;
use rust_decimal::Decimal;

use super::aggregates::{Aggregate, MAX_COLUMNS, aggregates_of, distinct_counts, totals};
use super::amounts::{counted_by, is_of_kind, tells_converted};
use super::figure::Figure;
use super::knowledge::Knowledge;
use super::sentence::{Basis, Sentence};
use super::{Progress, pairs, tags};
use crate::facts::{Amount, FactId, Facts, Typed};

/// Bounds the work on a deeply nested result, which stays linear in its size.
const MAX_LISTS: usize = 64;

/// After one of these, the rows that a sentence names are only some of those that it adds up.
static PARTIAL: Lexicon = Lexicon::new(
    "including includes like example largest biggest latest showing first top incluye incluyendo incluido \
     ejemplo mayor muestro primeros primeras",
);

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
        if let Some(derived) = tags::find(self) {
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
        if let Some(part) = facts.parts().iter().find(|it| it.is_of_the_whole(count)) {
            return Some(vec![part.list]);
        }
        let named = self.named_rows();
        // "It has 3 spots" is about one row's field, whatever the number of rows.
        let is_of_one = named.len() == 1 || self.aggregates().is_empty();
        if is_of_one && !counted_by(self.knowledge, self.sentence, self.figure).is_empty() {
            return None;
        }
        if named.len() == count && count > 0 {
            return Some(vec![facts[named[0]].parent?]);
        }
        // "Three are late: A and B" must count those that it goes on to name.
        let after = &self.sentence.text[self.figure.span.end..];
        let is_only_count = !self.all.iter().any(|it| it.as_count() == Some(named.len()));
        if named.len() > 1
            && after.contains([':', '('])
            && is_only_count
            && !self.sentence.has_word(&PARTIAL)
        {
            return None;
        }
        if let Some(qualified) = self.qualified_rows().filter(|_| !self.is_the_whole()) {
            let row = qualified
                .into_iter()
                .find(|rows| rows.len() == count)?
                .into_iter()
                .next()?;
            return Some(vec![facts[row].parent?]);
        }
        let counted = self.aggregates().iter().find(|it| it.rows.len() == count);
        let distinct = || {
            self.aggregates()
                .iter()
                .filter(|it| it.is_whole_list)
                .find(|it| distinct_counts(facts, it.list).any(|n| n == count && n > 1))
        };
        let single = (count == 1 && self.aggregates().is_empty()).then(|| facts.roots()[0]);
        counted
            .or_else(distinct)
            .map(|it| it.list)
            .or(single)
            .map(|list| vec![list])
    }

    /// The 5 of "4 of your 5 are late" is not what the state is said of.
    fn is_the_whole(&self) -> bool {
        let at = self.sentence.words_in(&self.figure.span).start;
        let follows_a_count = self
            .all
            .iter()
            .any(|it| it.span.end < self.figure.span.start);
        follows_a_count
            && self
                .sentence
                .before(at, 2)
                .any(|word| matches!(word, "of" | "de"))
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
            .find(|it| may_cover_more(it));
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
        // The second is the 50 of "2 hours and 50 minutes".
        "minutes" => {
            let lengths = minutes.into_iter().flat_map(|it| [it.abs(), it.abs() % 60]);
            return lengths.filter(|&it| it > 0).map(Decimal::from).collect();
        }
        _ => None,
    };
    length
        .into_iter()
        .flat_map(|it| [it, it.floor(), it.round()])
        .filter(|it| !it.is_zero())
        .collect()
}
