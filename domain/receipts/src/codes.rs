//! Values in which every character matters: document numbers, CUIT, CBU and alias.

use std::ops::Range;
use std::sync::LazyLock;

use forgium_text::dates::find_dates;
use forgium_text::pattern;
use regex::Regex;

use super::ballot::{Ballot, Spelling};
use super::label;
use super::page::{Excerpt, Line, Page};
use super::party::{Paper, Party};

/// Met by two readings that agree, or by one whose check digits hold.
const FLOOR: f32 = 1.1;
const LEAD: f32 = 0.5;
const CHECK_DIGITS_HOLD: f32 = 1.0;
/// Nothing else can show that a document's number was misread.
const CLEAR: f32 = 0.7;
const HEADER_LINES: usize = 12;

static DIGITS: LazyLock<Regex> = LazyLock::new(|| pattern("[0-9]+(?:(?: ?- ?|[ .])[0-9]+)*"));
static CODE: LazyLock<Regex> = LazyLock::new(|| {
    pattern("^(?:[A-Z]{1,4}[- ]?)?[A-Za-z]*[0-9][0-9A-Za-z]*(?:(?: ?- ?|/)[0-9A-Za-z]+)*")
});
static CONTINUED: LazyLock<Regex> = LazyLock::new(|| pattern("^(?:[.,:][0-9]| [0-9]{3,}(?: |$))"));
/// Beside a digit, these letters are as likely to be digits themselves.
static LOOK_ALIKE: LazyLock<Regex> = LazyLock::new(|| pattern("[0-9][OoIl]|[OoIl][0-9]"));
static FISCAL_NUMBER: LazyLock<Regex> =
    LazyLock::new(|| pattern("(?:^|[^0-9-])([0-9]{4,5} ?- ?[0-9]{8})(?:$|[^0-9-])"));
/// OCR seldom gets the sign in "Nº" right.
static NUMBERED: LazyLock<Regex> =
    LazyLock::new(|| pattern("^(?:N[^ ]?[.: ]+|# ?)([A-Z0-9/-]*[0-9]{3}[A-Z0-9/-]*)$"));
static ALIAS: LazyLock<Regex> = LazyLock::new(|| pattern("^[A-Za-z0-9.-]{6,20}$"));

/// An Argentine number that ends in check digits.
#[derive(Clone, Copy)]
pub enum Checked {
    Cuit,
    Cbu,
}

impl Checked {
    fn length(self) -> usize {
        match self {
            Self::Cuit => 11,
            Self::Cbu => 22,
        }
    }

    fn cues(self) -> &'static str {
        match self {
            Self::Cuit => "cuit~, c u i t, c u i l",
            Self::Cbu => "cbu~, cvu, c b u",
        }
    }

    fn holds(self, digits: &str) -> bool {
        let sum = |digits: &str, weights: &[u32]| -> u32 {
            let values = digits.chars().filter_map(|digit| digit.to_digit(10));
            values
                .zip(weights)
                .map(|(value, weight)| value * weight)
                .sum()
        };
        match self {
            Self::Cuit => sum(digits, &[5, 4, 3, 2, 7, 6, 5, 4, 3, 2, 1]) % 11 == 0,
            Self::Cbu => {
                let (branch, account) = digits.split_at(8);
                sum(branch, &[7, 1, 3, 9, 7, 1, 3, 1]) % 10 == 0
                    && sum(account, &[3, 9, 7, 1, 3, 9, 7, 1, 3, 9, 7, 1, 3, 1]) % 10 == 0
            }
        }
    }

    /// The party's number, as digits alone.
    pub fn find(self, pages: &[Page], paper: Paper, party: Party) -> Option<String> {
        let first_on = |page: &Page| {
            let rows = match self {
                Self::Cuit => paper.rows(page, party),
                Self::Cbu => account_rows(page, paper, party),
            };
            rows.into_iter().find_map(|row| self.in_row(page, row))
        };
        pages
            .iter()
            .filter_map(first_on)
            .collect::<Ballot<_>>()
            .winner(FLOOR, LEAD)
    }

    fn in_row(self, page: &Page, row: usize) -> Option<(String, f32)> {
        let line = &page.lines[row];
        DIGITS.find_iter(&line.text).find_map(|found| {
            let digits = found.as_str().replace(['-', ' ', '.'], "");
            if digits.len() != self.length() {
                return None;
            }
            let holds = self.holds(&digits);
            let is_labelled = page.caption(row, 0, &found.range()).has(self.cues());
            // One telephone number in eleven would pass for a CUIT.
            let is_plain =
                holds && (matches!(self, Self::Cbu) || found.as_str().find('-') == Some(2));
            let bonus = if holds { CHECK_DIGITS_HOLD } else { 0.0 };
            (is_labelled || is_plain)
                .then(|| (digits, weight(&line.excerpt(found.range())) + bonus))
        })
    }
}

/// An account anywhere on an invoice is the one to pay into.
fn account_rows(page: &Page, paper: Paper, party: Party) -> Vec<usize> {
    match (paper, party) {
        (Paper::Transfer, _) => paper.rows(page, party),
        (Paper::Sale, Party::Payee) => (0..page.lines.len()).collect(),
        (Paper::Sale, Party::Payer) => Vec::new(),
    }
}

/// A code is in no dictionary, so Tesseract is seldom sure of one: agreement counts for more.
fn weight(code: &Excerpt) -> f32 {
    (1.0 + code.confidence()) / 2.0
}

fn agreed<'a>(codes: impl Iterator<Item = Excerpt<'a>>) -> Option<String> {
    let votes = codes.map(|code| (Spelling(code.text().replace(' ', "")), weight(&code)));
    votes
        .collect::<Ballot<_>>()
        .winner(FLOOR, LEAD)
        .map(|code| code.0)
}

pub fn alias(pages: &[Page], paper: Paper, party: Party) -> Option<String> {
    const LABELS: &str =
        "alias, alias cbu, alias cvu, alias destin*, alias origen, alias de* destin*";
    let first_on = |page| {
        let rows = account_rows(page, paper, party);
        let mut values = rows.into_iter().filter_map(|row| after(page, row, LABELS));
        values.find(|value| ALIAS.is_match(&value.text().replace(". ", ".")))
    };
    agreed(pages.iter().filter_map(first_on))
}

fn after<'a>(page: &'a Page, row: usize, cues: &str) -> Option<Excerpt<'a>> {
    label::value_of(page, row, &page.lines[row].terms.find(cues)?)
}

/// The code that follows one of `cues`, past any "No." or "number".
fn code_after<'a>(page: &'a Page, cues: &str) -> Option<Excerpt<'a>> {
    const NUMBER: &str = "n, no, nro, num, numero, number, id, ref";
    page.lines.iter().enumerate().find_map(|(row, line)| {
        line.terms.find_all(cues).find_map(|mut label| {
            let is_next = |word: &Range<usize>| {
                let between = line.text.get(label.end..word.start);
                between.is_some_and(|between| !between.contains(char::is_alphanumeric))
            };
            if let Some(word) = line.terms.find_all(NUMBER).find(is_next) {
                let misread_sign = line.text[word.end..].starts_with("2 ")
                    || line.text[word.end..].starts_with("9 ");
                label.end = word.end + usize::from(misread_sign);
            }
            let value = label::value_of(page, row, &label)?;
            let code = value.part(CODE.find(value.text())?.range());
            let is_date = !find_dates(code.text()).is_empty();
            let is_whole = !CONTINUED.is_match(&value.text()[code.span.len()..]);
            (code.span.len() >= 3 && is_whole && !is_date).then_some(code)
        })
    })
}

/// The number of an invoice, a receipt or a transfer.
pub fn document_number(pages: &[Page]) -> Option<String> {
    const LABELS: [&str; 3] = [
        "invoice~, inv, factura~, comprobante~, comp, operacion~, transaccion, transaction",
        "receipt~, recibo, ticket, tique, bill, doc, document, folio, reference, referencia, ref",
        "nro, numero, number",
    ];
    let codes = pages.iter().filter_map(|page| {
        let labelled = || LABELS.iter().find_map(|cues| code_after(page, cues));
        fiscal_number(page)
            .or_else(labelled)
            .or_else(|| numbered(page))
    });
    let is_clear = |code: &Excerpt| code.confidence() >= CLEAR && !LOOK_ALIKE.is_match(code.text());
    let number = agreed(codes.filter(is_clear))?;
    // An Argentine invoice prints the two halves of its number apart.
    let point_of_sale = pages
        .iter()
        .filter_map(|page| code_after(page, "punto de venta, pto vta"));
    Some(match agreed(point_of_sale) {
        Some(prefix) if !number.contains('-') => format!("{prefix}-{number}"),
        _ => number,
    })
}

/// An Argentine point of sale and serial number, known by their shape.
fn fiscal_number(page: &Page) -> Option<Excerpt<'_>> {
    let mut lines = page.lines.iter().take(HEADER_LINES);
    lines.find_map(|line| Some(line.excerpt(FISCAL_NUMBER.captures(&line.text)?.get(1)?.range())))
}

/// A column of the header that holds only "Nº 123".
fn numbered(page: &Page) -> Option<Excerpt<'_>> {
    let mut columns = page.lines.iter().take(HEADER_LINES).flat_map(Line::columns);
    columns.find_map(|column| Some(column.part(NUMBERED.captures(column.text())?.get(1)?.range())))
}

/// A tax number other than a CUIT.
pub fn tax_id(pages: &[Page]) -> Option<String> {
    const LABELS: &str =
        "tax id, vat, vat reg, gst, gst reg, nif, cif, rut, ruc, nit, rfc, ein, abn";
    agreed(
        pages
            .iter()
            .filter_map(|page| code_after(page, LABELS))
            .filter(|code| code.span.len() >= 8),
    )
}
