//! The sums that a plain answer gives for some rows. It gives none where the column is in doubt.

use forgium_text::Lexicon;

use crate::facts::{Amount, FactId, Facts, Kind, sum};
use crate::focus::Focus;

const MAX_STATES: usize = 5;

/// The prices of different things do not add up to anything.
static PRICE: Lexicon = Lexicon::new("price precio rate tarifa");

pub struct Total {
    /// The column's label, and the state if the rows have several.
    pub label: String,
    pub amount: Amount,
}

/// What is paid and what is overdue do not belong in one sum, so each state gets its own.
pub fn totals(facts: &Facts, focus: &Focus, rows: &[FactId]) -> Vec<Total> {
    let groups = by_state(facts, rows).unwrap_or_default();
    let is_split = groups.len() > 1;
    let total = |Group { state, rows }| {
        let column = column_to_add(facts, focus, *rows.first()?)?;
        let label = match state.filter(|_| is_split) {
            Some(state) => format!("{}, {state}", facts.label(column)),
            None => facts.label(column),
        };
        let amount = add_up(facts, &rows, column)?;
        Some(Total { label, amount })
    };
    let of_several = groups.into_iter().filter(|it| it.rows.len() > 1);
    of_several.filter_map(total).collect()
}

struct Group {
    state: Option<String>,
    rows: Vec<FactId>,
}

/// `None` if there are too many states.
fn by_state(facts: &Facts, rows: &[FactId]) -> Option<Vec<Group>> {
    let mut groups: Vec<Group> = Vec::new();
    for &row in rows {
        let is_state = |&id: &FactId| facts.field_of(id).holds_state() && facts.pair(row).is_none();
        let state = facts.children(row).find(is_state).map(|id| facts.show(id));
        match groups.iter().position(|it| it.state == state) {
            Some(at) => groups[at].rows.push(row),
            None if groups.len() == MAX_STATES => return None,
            None => groups.push(Group {
                state,
                rows: vec![row],
            }),
        }
    }
    Some(groups)
}

/// The member of `row` that was asked for, or else its only one of money, or a map's count.
fn column_to_add(facts: &Facts, focus: &Focus, row: FactId) -> Option<FactId> {
    let of_kind = |is_wanted: fn(Kind) -> bool| {
        let has_it = move |&id: &FactId| facts[id].amount().is_some_and(|it| is_wanted(it.kind));
        facts.children(row).filter(has_it)
    };
    let mut summable = of_kind(|kind| !matches!(kind, Kind::Identifier | Kind::Percent));
    let mut money = of_kind(|kind| matches!(kind, Kind::Money(_)));

    let asked = summable.find(|&id| focus.is_asked(id));
    let only_money = money.next().filter(|_| money.next().is_none());
    let tally = facts
        .pair(row)
        .and(of_kind(|kind| kind == Kind::Count).next());
    let column = asked.or(only_money).or(tally);
    column.filter(|&id| !facts.field_of(id).is_named_with(&PRICE))
}

/// `None` unless every row has an amount in the field of `column`.
fn add_up(facts: &Facts, rows: &[FactId], column: FactId) -> Option<Amount> {
    let amount_in = |&row: &FactId| {
        let is_in_column = |&id: &FactId| facts[id].field == facts[column].field;
        facts[facts.children(row).find(is_in_column)?].amount()
    };
    sum(&rows.iter().map(amount_in).collect::<Option<Vec<_>>>()?)
}
