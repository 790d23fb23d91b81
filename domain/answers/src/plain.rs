//! The answer that code writes alone: what was asked for, formatted, in a screenful.
//!
//! It adds nothing to the facts but a total and a count of days, and says what it left out.

use std::ops::Range;

use forgium_core::capability::is_about_paging;
use forgium_text::units::Unit;
use forgium_text::{fold, format, humanise};

use crate::caveats::Worded;
use crate::facts::{Amount, FactId, Facts, Kind, Lookup, Role, Typed};
use crate::focus::{Focus, Weight};
use crate::labels::capitalised;

const MAX_ROWS: usize = 10;
const MAX_FIELDS: usize = 12;
const MAX_VALUES_IN_A_ROW: usize = 6;
/// Once the text is this long, no further row or field is begun.
const SCREENFUL_BYTES: usize = 1_400;
const MAX_TEXT_CHARACTERS: usize = 400;
/// The same for a text in one of several rows.
const MAX_ROW_TEXT_CHARACTERS: usize = 90;

/// Answers from the last lookup. Any before it only led there.
pub(crate) fn plain_answer(lookups: &[Lookup], facts: &Facts, message: &str) -> Worded {
    let Some(&root) = facts.roots().last() else {
        return Worded::default();
    };
    let mut page = Page {
        facts,
        focus: Focus::new(facts, lookups, message),
        text: String::new(),
        sources: Vec::new(),
    };
    match facts[root].value {
        Typed::List => page.rows(root, ""),
        Typed::Record => page.fields(root),
        _ => page.lone_value(root),
    }

    let arguments = Facts::of_arguments(&lookups[lookups.len() - 1..], facts.reader);
    let body = fold(&page.text);
    let unseen = describe(&arguments, |value| !body.contains(&fold(value)));
    let (opening, total) = opening(facts, root, &page.focus);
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

struct Page<'a> {
    facts: &'a Facts<'a>,
    focus: Focus<'a>,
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
        let members = self.telling_members(record);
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
        let identity = self.identity(record);
        if is_narrow {
            singles.retain(|&id| asked.contains(&id) || Some(id) == identity);
        }
        let shown = self.most_telling(&singles, identity, MAX_FIELDS);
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
            .filter(|&row| self.has_content(row))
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
        if named.is_empty()
            && self
                .facts
                .part(list)
                .is_some_and(|it| it.goes_on || it.rows_before > 0)
        {
            shown += self.name_rows(&all[shown..], indent);
        }
        self.note_left_out(
            all.len() - shown,
            ["resultado", "resultados"],
            ["result", "results"],
            indent,
        );
        if self.focus.asks_total && self.facts.part(list).is_none() {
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
                .filter_map(|&row| self.identity(row))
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

    /// What is paid and what is overdue do not belong in one sum, so each state gets its own.
    fn totals(&mut self, list: FactId, rows: &[FactId], indent: &str) {
        let facts = self.facts;
        let mut by_state: Vec<(Option<String>, Vec<FactId>)> = Vec::new();
        for &row in rows {
            let is_state =
                |&id: &FactId| facts.field_of(id).holds_state() && facts.pair(row).is_none();
            let state = facts.children(row).find(is_state).map(|id| facts.show(id));
            match by_state.iter().position(|(it, _)| *it == state) {
                Some(at) => by_state[at].1.push(row),
                None if by_state.len() == MAX_ROWS / 2 => return,
                None => by_state.push((state, vec![row])),
            }
        }
        let is_split = by_state.len() > 1;
        for (state, rows) in by_state.into_iter().filter(|(_, rows)| rows.len() > 1) {
            self.total(list, &rows, state.filter(|_| is_split), indent);
        }
    }

    /// Adds up the column that was asked for, or else the only one of money, or a map's counts.
    fn total(&mut self, list: FactId, rows: &[FactId], state: Option<String>, indent: &str) {
        let facts = self.facts;
        let is_summable = |id: &FactId| {
            facts[*id]
                .amount()
                .is_some_and(|it| !matches!(it.kind, Kind::Identifier | Kind::Percent))
        };
        let columns: Vec<_> = facts.children(rows[0]).filter(is_summable).collect();
        let is_money = |id: &&FactId| {
            facts[**id]
                .amount()
                .is_some_and(|it| matches!(it.kind, Kind::Money(_)))
        };
        let is_a_price = |id: &&FactId| facts.field_of(**id).is_named_with(&PRICE);
        let asked = columns.iter().find(|&&id| self.focus.is_asked(id));
        let mut money = columns.iter().filter(is_money);
        let column = asked.or(money.next().filter(|_| money.next().is_none()));
        let is_count = |id: &&FactId| {
            facts[**id]
                .amount()
                .is_some_and(|it| it.kind == Kind::Count)
        };
        let tallies = facts.pair(rows[0]).and(columns.iter().find(is_count));
        let Some(&first) = column.or(tallies).filter(|id| !is_a_price(id)) else {
            return;
        };
        let in_column = |&row: &FactId| {
            facts
                .children(row)
                .find(|&id| facts[id].field == facts[first].field)
        };
        let amounts: Option<Vec<Amount>> = rows
            .iter()
            .map(|row| facts[in_column(row)?].amount())
            .collect();
        let Some(total) = amounts.and_then(|amounts| sum(&amounts)) else {
            return;
        };
        let opening = facts.language().pick("Suma", "Sum");
        let state = state.map(|it| format!(", {it}")).unwrap_or_default();
        self.text += &match facts.label(first) + &state {
            what if what.is_empty() => format!("\n{indent}{opening}: "),
            what => format!("\n{indent}{opening} ({what}): "),
        };
        self.cite(&facts.show_amount(total), list);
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
        let identity = self.identity(record);
        let mut members = self.telling_members(record);
        if members.len() > MAX_VALUES_IN_A_ROW / 2
            && identity.is_some()
            && most_characters < MAX_TEXT_CHARACTERS
        {
            members.retain(|&id| Some(id) == identity || self.focus.weight(id) < Weight::Technical);
        }
        let shown = self.most_telling(&members, identity, MAX_VALUES_IN_A_ROW);
        let amounts = shown.iter().filter(|&&id| self.is_money(id)).count();
        for (position, &id) in shown.iter().enumerate() {
            if position > 0 {
                self.text.push_str(" · ");
            }
            let is_number = self.facts[id].amount().is_some();
            let speaks_for_itself = (Some(id) == identity && !is_number)
                || self.facts.field_of(id).holds_state()
                || (amounts == 1 && self.is_money(id))
                || Unit::spelled(&fold(&self.facts.label(id))).is_some_and(|it| self.is_in(id, it));
            if !speaks_for_itself {
                self.text += &format!("{}: ", self.facts.label(id));
            }
            // A record inside a row is known by its name alone.
            let is_record = self.facts[id].value == Typed::Record;
            self.value(
                self.identity(id).filter(|_| is_record).unwrap_or(id),
                most_characters,
            );
        }
    }

    fn list_inline(&mut self, list: FactId) {
        let items: Vec<_> = self
            .facts
            .children(list)
            .filter(|&item| self.has_content(item))
            .collect();
        let names: Vec<_> = items
            .iter()
            .filter_map(|&item| self.facts.pair(item).map(|_| item).or(self.identity(item)))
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

    /// The value that a record is known by: its name, else its code, else its first text.
    fn identity(&self, id: FactId) -> Option<FactId> {
        let facts = self.facts;
        if facts[id].is_scalar() {
            return Some(id);
        }
        let rank = |&member: &FactId| {
            let (field, weight) = (facts.field_of(member), self.focus.weight(member));
            let is_text = matches!(facts[member].value, Typed::Text(_));
            match () {
                () if !facts[member].is_scalar() || weight == Weight::Redundant => None,
                () if field.role == Role::Key || is_text && field.holds_name() => Some(0),
                () if field.holds_identifier() && weight != Weight::Technical => Some(1),
                () if is_text && weight < Weight::FreeText && !field.holds_free_text() => Some(2),
                () => field.holds_identifier().then_some(3),
            }
        };
        facts
            .children(id)
            .filter_map(|member| Some((rank(&member)?, member)))
            .min()
            .map(|(_, member)| member)
    }

    /// At most `most` of `members`: the identity, and then the others in the host's order.
    fn most_telling(
        &self,
        members: &[FactId],
        identity: Option<FactId>,
        most: usize,
    ) -> Vec<FactId> {
        let mut shown = members.to_vec();
        shown.sort_by_cached_key(|&id| (Some(id) != identity, self.focus.weight(id)));
        shown.truncate(most);
        shown.sort_by_key(|&id| (Some(id) != identity, id));
        shown
    }

    fn telling_members(&self, record: FactId) -> Vec<FactId> {
        let has_money = self.facts.subtree(record).any(|id| self.is_money(id));
        let is_telling = |&id: &FactId| match self.focus.weight(id) {
            Weight::Redundant => !has_money,
            Weight::Asked if self.facts[id].value == Typed::List => true,
            Weight::Asked => self.has_content(id),
            _ => self.has_content(id) && !self.is_unset(id),
        };
        self.facts.children(record).filter(is_telling).collect()
    }

    /// Some languages cannot leave a field out, and send a reference to 0 or the start of time instead.
    fn is_unset(&self, id: FactId) -> bool {
        const STARTS_OF_TIME: [&str; 2] = ["0001-01-01T00:00:00Z", "1970-01-01T00:00:00Z"];

        let fact = &self.facts[id];
        let is_reference = || humanise(self.facts.field_of(id).name).ends_with(" id");
        STARTS_OF_TIME.iter().any(|it| fact.raw == it) || (*fact.raw == 0 && is_reference())
    }

    fn is_money(&self, id: FactId) -> bool {
        matches!(
            self.facts[id].value,
            Typed::Number(Amount {
                kind: Kind::Money(Some(_)),
                ..
            })
        )
    }

    fn is_in(&self, id: FactId, unit: &'static Unit) -> bool {
        self.facts[id]
            .amount()
            .is_some_and(|it| it.kind == Kind::Measure(unit))
    }

    fn has_content(&self, id: FactId) -> bool {
        let is_value = |inner| self.facts.field_of(inner).role != Role::Key;
        let mut inside = self.facts.subtree(id);
        inside.any(|inner| self.facts[inner].is_scalar() && (inner == id || is_value(inner)))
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
        self.facts[id].value == Typed::List && (has_records || (is_alone && self.has_content(id)))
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

/// The prices of different things do not add up to anything.
static PRICE: forgium_text::Lexicon = forgium_text::Lexicon::new("price precio rate tarifa");

/// `None` unless the amounts are all of one kind, and so of one currency.
pub(crate) fn sum(amounts: &[Amount]) -> Option<Amount> {
    let (first, others) = amounts.split_first()?;
    others.iter().try_fold(*first, |total, next| {
        let value = total.value.checked_add(next.value)?;
        (next.kind == total.kind).then_some(Amount { value, ..total })
    })
}

/// Whether it is written as `public_services` is.
fn is_words_in_code(text: &str) -> bool {
    text.contains('_') && text.bytes().all(|it| it.is_ascii_lowercase() || it == b'_')
}

/// Cuts between words.
pub(crate) fn clipped(mut text: String, most_characters: usize) -> String {
    if let Some((limit, _)) = text.char_indices().nth(most_characters) {
        text.truncate(text[..limit].rfind(' ').unwrap_or(limit));
        text.push('…');
    }
    text
}
