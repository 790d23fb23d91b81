//! The value that a label introduces: beside it, in the next column or underneath.

use std::ops::Range;

use super::page::{Excerpt, Page};

/// The value of the label at `label` of line `row`.
pub fn value_of<'a>(page: &'a Page, row: usize, label: &Range<usize>) -> Option<Excerpt<'a>> {
    let line = &page.lines[row];
    let mut onward = line
        .columns()
        .skip_while(|column| column.span.end < label.end);
    let beside = line.excerpt(label.end..onward.next()?.span.end);
    let in_next_column = onward.next().filter(|column| !column.text().contains(':'));
    let label = line.excerpt(label.clone());
    let underneath = page.lines.get(row + 1).and_then(|next| {
        let mut columns = next.columns();
        columns.find(|column| column.is_in_line_with(&label))
    });
    let places = [Some(beside), in_next_column, underneath]
        .into_iter()
        .flatten();
    places
        .map(|place| place.trimmed())
        .find(|value| !value.span.is_empty())
}

/// What may be a label in each column: the text before a colon, or else all of it.
pub fn labels(page: &Page) -> impl Iterator<Item = (usize, Excerpt<'_>)> {
    page.lines.iter().enumerate().flat_map(|(row, line)| {
        line.columns().map(move |column| {
            let end = column.text().find(':').unwrap_or(column.span.len());
            (row, column.before(end))
        })
    })
}

/// The values of the labels that `is_wanted` accepts, from the top down.
pub fn values(
    page: &Page,
    is_wanted: impl Fn(&Excerpt) -> bool,
) -> impl Iterator<Item = Excerpt<'_>> {
    let wanted = labels(page).filter(move |(_, label)| is_wanted(label));
    wanted.filter_map(|(row, label)| value_of(page, row, &label.span))
}
