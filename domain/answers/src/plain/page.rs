//! Lays a result out as lines of fields and rows, within a screenful, and cites each value.

use std::ops::Range;

use forgium_core::capability::is_about_paging;
use forgium_text::units::Unit;
use forgium_text::{clipped, fold, format, humanise};

use super::members::{Members, has_content, is_money};
use super::totals::totals;
use super::{MAX_FIELDS, MAX_ROW_TEXT_CHARACTERS, MAX_ROWS};
use crate::caveats::Worded;
use crate::facts::{FactId, Facts, Kind, Typed};
use crate::focus::{Focus, Weight};
use crate::labels::capitalised;

const MAX_VALUES_IN_A_ROW: usize = 6;
/// Once the text is this long, no further row or field is begun.
const SCREENFUL_BYTES: usize = 1_400;
const MAX_TEXT_CHARACTERS: usize = 400;

/// The text that follows an answer's heading.
pub fn lay_out(facts: &Facts, focus: &Focus, root: FactId) -> Worded {
    let mut page = Page {
        facts,
        focus,
        members: Members { facts, focus },
        text: String::new(),
        sources: Vec::new(),
    };
    match facts[root].value {
        Typed::List => page.rows(root, ""),
        Typed::Record => page.fields(root),
        _ => page.lone_value(root),
    }
    let Page { text, sources, .. } = page;
    Worded { text, sources }
}

struct Page<'a> {
    facts: &'a Facts<'a>,
    focus: &'a Focus<'a>,
    members: Members<'a>,
    text: String,
    sources: Vec<(Range<usize>, FactId)>,
}

impl Page<'_> {
    /// A result that is one string, number or boolean. Only its schema can give it a label.
    fn lone_value(&mut self, id: FactId) {
        self.text += &match self.facts.label(id).as_str() {
            "" => " ".to_owned(),
            label => format!("\n- {}: ", capitalised(label)),
        };
        self.value(id, MAX_TEXT_CHARACTERS);
    }

    /// One line for each field of a record, and then its lists.
    fn fields(&mut self, record: FactId) {
        let members = self.members.telling(record);
        let (lists, mut singles): (Vec<_>, Vec<_>) =
            members.into_iter().partition(|&id| self.has_rows(id));
        if lists.iter().any(|&list| self.facts.part(list).is_some()) {
            // The answer ends by saying how much it covers.
            singles.retain(|&id| !is_about_paging(self.facts.field_of(id).name));
        }
        let asked: Vec<_> = singles
            .iter()
            .copied()
            .filter(|&id| self.focus.is_asked(id))
            .collect();
        let is_narrow = self.focus.asks_only_for(&asked);
        let identity = self.members.identity(record);
        if is_narrow {
            singles.retain(|&id| asked.contains(&id) || Some(id) == identity);
        }
        let shown = self.members.most_telling(&singles, identity, MAX_FIELDS);
        let mut left_out = singles.len() - shown.len();
        for &id in &shown {
            if self.is_full() && !asked.contains(&id) {
                left_out += 1;
                continue;
            }
            self.text += &format!("\n- {}: ", capitalised(&self.facts.label(id)));
            self.value(id, MAX_TEXT_CHARACTERS);
        }
        let is_wrapper = singles.is_empty() && lists.len() == 1;
        for list in lists.into_iter().filter(|_| !is_narrow) {
            if is_wrapper {
                self.rows(list, "");
            } else if self.is_full() {
                left_out += 1;
            } else {
                self.text += &format!("\n- {}:", capitalised(&self.facts.label(list)));
                self.rows(list, "  ");
            }
        }
        self.note_left_out(left_out, ["dato", "datos"], ["detail", "details"], "");
    }

    fn rows(&mut self, list: FactId, indent: &str) {
        let all: Vec<_> = self
            .facts
            .children(list)
            .filter(|&row| has_content(self.facts, row))
            .collect();
        let named = self.focus.named_rows(list);
        let wanted = if named.is_empty() { &all } else { &named };
        let most_characters = if wanted.len() > 2 {
            MAX_ROW_TEXT_CHARACTERS
        } else {
            MAX_TEXT_CHARACTERS
        };
        let mut shown = 0;
        for &row in wanted.iter().take(MAX_ROWS) {
            if shown > 0 && self.is_full() {
                break;
            }
            self.text += &format!("\n{indent}- ");
            self.value(row, most_characters);
            shown += 1;
        }
        let part = self.facts.part(list);
        if named.is_empty() && part.is_some_and(|it| it.goes_on || it.rows_before > 0) {
            shown += self.name_rows(&all[shown..], indent);
        }
        self.note_left_out(
            all.len() - shown,
            ["resultado", "resultados"],
            ["result", "results"],
            indent,
        );
        if self.focus.asks_total && part.is_none() {
            self.totals(list, wanted, indent);
        }
    }

    /// "Show more" goes on from the end of a page, so the rest of one is named and not skipped. Gives
    /// the number of rows that it named.
    fn name_rows(&mut self, rows: &[FactId], indent: &str) -> usize {
        const MAX_NAMES: usize = 90;
        const MAX_NAME_CHARACTERS: usize = 40;

        let names = Vec::from_iter(
            rows.iter()
                .filter_map(|&row| self.members.identity(row))
                .take(MAX_NAMES),
        );
        let opening = format!(
            "\n{indent}{}: ",
            self.facts.language().pick("También", "Also")
        );
        for (position, &name) in names.iter().enumerate() {
            self.text += if position == 0 { &opening } else { "; " };
            self.value(name, MAX_NAME_CHARACTERS);
        }
        names.len()
    }

    fn totals(&mut self, list: FactId, rows: &[FactId], indent: &str) {
        let opening = self.facts.language().pick("Suma", "Sum");
        for total in totals(self.facts, self.focus, rows) {
            self.text += &match total.label.as_str() {
                "" => format!("\n{indent}{opening}: "),
                label => format!("\n{indent}{opening} ({label}): "),
            };
            self.cite(&self.facts.show_amount(total.amount), list);
        }
    }

    /// Any value, on the current line.
    fn value(&mut self, id: FactId, most_characters: usize) {
        let facts = self.facts;
        match facts[id].value {
            Typed::Record => self.record_inline(id, most_characters),
            Typed::List => self.list_inline(id),
            Typed::Text(_) if facts.field_of(id).holds_free_text() => {
                // The marks show that these are somebody's words, and not Forgium's.
                let (open, close) = facts.language().pick(('«', '»'), ('“', '”'));
                self.text.push(open);
                self.cite(&clipped(facts.show(id), most_characters), id);
                self.text.push(close);
            }
            Typed::Text(text)
                if is_words_in_code(text)
                    && !facts.field_of(id).holds_identifier()
                    && !facts.field_of(id).holds_name() =>
            {
                self.cite(&humanise(text), id)
            }
            // Half a link or half a code would be a wrong one.
            Typed::Text(text) if !text.contains(' ') && text.len() <= MAX_TEXT_CHARACTERS => {
                self.cite(text.trim(), id)
            }
            Typed::Moment(moment) => {
                self.cite(&facts.show(id), id);
                if let Some(day) = moment
                    .date(&facts.reader.locale)
                    .filter(|_| self.focus.asks_days)
                {
                    self.days_from_today((day - facts.reader.today()).num_days(), id);
                }
            }
            _ => self.cite(&clipped(facts.show(id), most_characters), id),
        }
    }

    fn record_inline(&mut self, record: FactId, most_characters: usize) {
        if let Some((key, value)) = self.facts.pair(record) {
            self.value(key, MAX_ROW_TEXT_CHARACTERS);
            self.text.push_str(": ");
            return self.value(value, most_characters);
        }
        let identity = self.members.identity(record);
        let mut members = self.members.telling(record);
        if members.len() > MAX_VALUES_IN_A_ROW / 2
            && identity.is_some()
            && most_characters < MAX_TEXT_CHARACTERS
        {
            members.retain(|&id| Some(id) == identity || self.focus.weight(id) < Weight::Technical);
        }
        let shown = self
            .members
            .most_telling(&members, identity, MAX_VALUES_IN_A_ROW);
        let amounts = shown.iter().filter(|&&id| is_money(self.facts, id)).count();
        for (position, &id) in shown.iter().enumerate() {
            if position > 0 {
                self.text.push_str(" · ");
            }
            let is_number = self.facts[id].amount().is_some();
            let speaks_for_itself = (Some(id) == identity && !is_number)
                || self.facts.field_of(id).holds_state()
                || (amounts == 1 && is_money(self.facts, id))
                || Unit::spelled(&fold(&self.facts.label(id))).is_some_and(|it| self.is_in(id, it));
            if !speaks_for_itself {
                self.text += &format!("{}: ", self.facts.label(id));
            }
            // A record inside a row is known by its name alone.
            let is_record = self.facts[id].value == Typed::Record;
            self.value(
                self.members
                    .identity(id)
                    .filter(|_| is_record)
                    .unwrap_or(id),
                most_characters,
            );
        }
    }

    fn list_inline(&mut self, list: FactId) {
        let items: Vec<_> = self
            .facts
            .children(list)
            .filter(|&item| has_content(self.facts, item))
            .collect();
        let names: Vec<_> = items
            .iter()
            .filter_map(|&item| {
                self.facts
                    .pair(item)
                    .map(|_| item)
                    .or(self.members.identity(item))
            })
            .take(MAX_ROWS / 2)
            .collect();
        for (position, &name) in names.iter().enumerate() {
            self.text.push_str(if position > 0 { ", " } else { "" });
            self.value(name, MAX_ROW_TEXT_CHARACTERS);
        }
        match (names.len(), items.len() - names.len()) {
            (0, 0) => self.text += self.facts.language().pick("ninguno", "none"),
            (0, count) => self.cite(&count.to_string(), list),
            (_, 0) => {}
            (_, more) => self.text += &format!(" (+{more})"),
        }
    }

    fn days_from_today(&mut self, days: i64, id: FactId) {
        let count = days.unsigned_abs();
        let (spanish, english) = match days {
            0 => ("hoy".to_owned(), "today".to_owned()),
            1 => ("mañana".to_owned(), "tomorrow".to_owned()),
            -1 => ("ayer".to_owned(), "yesterday".to_owned()),
            2.. => (format!("en {count} días"), format!("in {count} days")),
            _ => (format!("hace {count} días"), format!("{count} days ago")),
        };
        self.text.push_str(" (");
        self.cite(&self.facts.language().pick(spanish, english), id);
        self.text.push(')');
    }

    fn note_left_out(
        &mut self,
        count: usize,
        spanish: [&str; 2],
        english: [&str; 2],
        indent: &str,
    ) {
        if count == 0 {
            return;
        }
        let (form, number) = (
            usize::from(count > 1),
            format::number(&self.facts.reader.locale, count.into()),
        );
        self.text += &self.facts.language().pick(
            format!("\n{indent}Y {number} {} más.", spanish[form]),
            format!("\n{indent}And {number} more {}.", english[form]),
        );
    }

    fn is_in(&self, id: FactId, unit: &'static Unit) -> bool {
        self.facts[id]
            .amount()
            .is_some_and(|it| it.kind == Kind::Measure(unit))
    }

    /// Whether it is a list that is worth a line for each item.
    fn has_rows(&self, id: FactId) -> bool {
        let is_alone = self.facts[id]
            .parent
            .is_some_and(|record| self.facts.children(record).count() == 1);
        let has_records = self
            .facts
            .children(id)
            .any(|item| self.facts[item].value == Typed::Record);
        self.facts[id].value == Typed::List
            && (has_records || (is_alone && has_content(self.facts, id)))
    }

    fn is_full(&self) -> bool {
        self.text.len() > SCREENFUL_BYTES
    }

    fn cite(&mut self, shown: &str, id: FactId) {
        let start = self.text.len();
        self.text.push_str(shown);
        self.sources.push((start..self.text.len(), id));
    }
}

/// Whether it is written as `public_services` is.
fn is_words_in_code(text: &str) -> bool {
    text.contains('_') && text.bytes().all(|it| it.is_ascii_lowercase() || it == b'_')
}
