//! The answer that code writes alone: what was asked for, formatted, in a screenful.
//!
//! It adds nothing to the facts but a total and a count of days, and says what it left out.

mod members;
mod page;
mod totals;

use std::ops::Range;

use forgium_text::{clipped, fold, format};

use crate::caveats::Worded;
use crate::facts::{FactId, Facts, Lookup};
use crate::focus::Focus;

const MAX_ROWS: usize = 10;
const MAX_FIELDS: usize = 12;
/// For a text in one of several rows.
const MAX_ROW_TEXT_CHARACTERS: usize = 90;

/// Answers from the last lookup. Any before it only led there.
pub(crate) fn plain_answer(lookups: &[Lookup], facts: &Facts, message: &str) -> Worded {
    let Some(&root) = facts.roots().last() else {
        return Worded::default();
    };
    let focus = Focus::new(facts, lookups, message);
    let page = page::lay_out(facts, &focus, root);

    let arguments = Facts::of_arguments(&lookups[lookups.len() - 1..], facts.reader);
    let body = fold(&page.text);
    let unseen = describe(&arguments, |value| !body.contains(&fold(value)));
    let (opening, total) = opening(facts, root, &focus);
    let heading = match unseen.is_empty() {
        true => format!("{opening}:"),
        false => format!("{opening} ({unseen}):"),
    };
    let shift = |(span, id): (Range<usize>, FactId)| {
        (span.start + heading.len()..span.end + heading.len(), id)
    };
    let sources = Vec::from_iter(total.into_iter().chain(page.sources.into_iter().map(shift)));
    let text = heading + &page.text;
    Worded { text, sources }
}

/// A page cannot be counted, so the answer to "how many" opens with its list's total, which it cites.
fn opening(facts: &Facts, root: FactId, focus: &Focus) -> (String, Option<(Range<usize>, FactId)>) {
    let language = facts.language();
    let part = facts.parts().iter().find(|it| it.list >= root);
    let total = part.and_then(|it| Some((it.list, it.total?)));
    let Some((list, total)) = total.filter(|_| focus.asks_total) else {
        let opening = language.pick("Esto es lo que encontré", "This is what I found");
        return (opening.to_owned(), None);
    };
    let number = format::number(&facts.reader.locale, total.into());
    let (before, after) = language.pick(("Hay ", " resultados"), ("There are ", " results"));
    let span = before.len()..before.len() + number.len();
    (format!("{before}{number}{after}"), Some((span, list)))
}

/// The values that pass `is_wanted`, on one line and each with its label.
pub fn describe(facts: &Facts, is_wanted: impl Fn(&str) -> bool) -> String {
    let mut groups: Vec<(FactId, Vec<String>)> = Vec::new();
    for (id, fact) in facts.all().filter(|(_, fact)| fact.is_scalar()) {
        let shown = clipped(facts.show(id), MAX_ROW_TEXT_CHARACTERS);
        match groups.last_mut() {
            _ if !is_wanted(&shown) => {}
            Some((first, values)) if facts[*first].field == fact.field => values.push(shown),
            _ => groups.push((id, vec![shown])),
        }
    }
    let labelled = |(id, values): &(FactId, Vec<String>)| {
        let values = &values[..values.len().min(MAX_ROWS)];
        format!("{}: {}", facts.label(*id), values.join(", "))
    };
    groups
        .iter()
        .take(MAX_FIELDS)
        .map(labelled)
        .collect::<Vec<_>>()
        .join("; ")
}
