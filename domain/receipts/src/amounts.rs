//! The sums of money on a page, each with the part that its label gives it.

use std::sync::LazyLock;

use forgium_text::pattern;
use forgium_text::terms::Terms;
use regex::Regex;

use super::currency;
use super::figures::{self, Figure, Style};
use super::grouping::{Cents, Grouping};
use super::page::{Line, Page};
use super::sign::Sign;

/// In "Items: 3 Total 12.00" the label begins at "Total".
static COUNT_THEN_TOTAL: LazyLock<Regex> = LazyLock::new(|| pattern("[0-9][ \t]+(T(?i:otal))"));

/// Bounds the search for sums. A document's totals are at its end, so the last ones are kept.
const MAX_AMOUNTS: usize = 150;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// A total that says it is the last: "grand total", "total a pagar".
    Due,
    Total,
    Subtotal,
    Tax,
    Rounding,
    Paid,
    Change,
    /// A count, a discount, a balance or a fee.
    Aside,
    /// Under the heading of a tax breakdown, whose "total" is not the document's.
    Breakdown,
    Other,
}

const TOTAL: &str = "total~, ttl, tot";
const TAX: &str = "tax, taxes, vat, gst, sst, hst, iva, i v a, igv, impuesto*";
const WITH_TAX: &str = "inc, incl~, inclu*, inclusive~, with, after, con";
const ROUNDING: &str = "round, rounding~, rounded, rnd, adj*, redondeo~, ajuste";
const BREAKDOWN: &str = "summary~, analysis, breakdown, desglose, transparencia fiscal";

/// The first that a label has decides.
const ROLES: [(Role, &str); 6] = [
    (Role::Change, "change, chang*, cambio, vuelto"),
    (
        Role::Aside,
        "qty~, quantity, items, item s, cantidad, articulos, unidades, saving*, saved, ahorro*, \
         disc, discount~, descuento*, bonif*, points, puntos, saldo, comision, tributos",
    ),
    (
        Role::Subtotal,
        "subtotal~, sub total~, excl~, exclu*, excluding~, before, taxable, sin iva, neto, base imponible",
    ),
    (
        Role::Due,
        "grand total~, net total~, nett, net amount, net amt, total~ due, amount~ due, amt~ due, \
         balance due, amount~ payable~, amt~ payable~, total~ payable~, to pay, to be paid, \
         a pagar, a abonar, total~ final, importe total~, rounded total~, total~ rounded, \
         after round*, after adj*",
    ),
    (
        Role::Paid,
        "cash, paid, pay, payment, tender*, received, card, visa, master*, amex, credit, debit, \
         efectivo, pago, pagos, recibido, recibi, entregado, tarjeta, debito, credito",
    ),
    (
        Role::Total,
        "total~, ttl, tot, transferiste, enviaste, pagaste, you sent, transferid*",
    ),
];
/// These name a total only when nothing qualifies them.
const BARE_TOTAL: &str = "amount, amt, importe, monto, valor";

const OF_THE_TOTAL: &str =
    "ars, usd, eur, del, transfer*, sent, enviado, debitado, operacion, pagado, abonado";

#[derive(Clone, Copy)]
pub struct Amount {
    /// The amount without its sign, so that a lost or invented dash cannot upset the arithmetic.
    pub cents: Cents,
    pub sign: Sign,
    pub grouping: Grouping,
    pub role: Role,
    pub confidence: f32,
    pub has_currency_sign: bool,
}

impl Amount {
    fn new(line: &Line, figure: &Figure, role: Role) -> Self {
        Self {
            cents: figure.cents,
            sign: figure.sign,
            grouping: figure.grouping,
            role,
            confidence: line.excerpt(figure.span.clone()).confidence(),
            has_currency_sign: figure.has_currency_sign,
        }
    }
}

/// The amounts on a page, from the top down.
pub fn on(page: &Page) -> Vec<Amount> {
    let figures: Vec<_> = page.lines.iter().map(figures::on).collect();
    let style = Style::of(figures.iter().flatten());
    let mut amounts = Vec::new();
    let mut in_breakdown = false;
    for (row, line) in page.lines.iter().enumerate() {
        let has_total = amounts
            .iter()
            .any(|it: &Amount| matches!(it.role, Role::Due | Role::Total));
        in_breakdown |= has_total && line.terms.has(BREAKDOWN);
        let mut from = 0;
        for figure in figures[row].iter().filter(|figure| style.is_money(figure)) {
            let count = COUNT_THEN_TOTAL.captures(&line.text[from..figure.span.start]);
            from += count
                .and_then(|parts| parts.get(1))
                .map_or(0, |total| total.start());
            let role = match role_at(page, row, from, figure) {
                Role::Total | Role::Other | Role::Tax if in_breakdown => Role::Breakdown,
                role => role,
            };
            amounts.push(Amount::new(line, figure, role));
            from = figure.span.end;
        }
    }
    amounts.split_off(amounts.len().saturating_sub(MAX_AMOUNTS))
}

/// The amounts that there would be if OCR had lost their decimal marks, as it does in faint print.
/// They may confirm a total, but never be one.
pub fn unpointed(page: &Page) -> Vec<Amount> {
    let amount = |(row, line)| {
        let figure = figures::unpointed(line)?;
        Some(Amount::new(line, &figure, role_at(page, row, 0, &figure)))
    };
    let from_the_end = page.lines.iter().enumerate().rev();
    from_the_end.filter_map(amount).take(MAX_AMOUNTS).collect()
}

/// A figure that is alone on its line belongs to a label that is alone on the line above, however
/// the two are aligned.
fn role_at(page: &Page, row: usize, from: usize, figure: &Figure) -> Role {
    let text = &page.lines[row].text;
    let before = &text[..figure.span.start];
    let before = currency::strip_from_end(before).unwrap_or(before);
    let is_alone = !before.contains(char::is_alphanumeric)
        && !text[figure.span.end..].contains(char::is_numeric);
    let is_label = |line: &&Line| {
        let worded = line.columns().filter(|column| !column.terms().is_empty());
        worded.count() == 1 && !line.text.contains(char::is_numeric)
    };
    match page.lines[..row].last().filter(is_label) {
        Some(above) if is_alone => role(&above.terms),
        _ => role(&page.caption(row, from, &figure.span)),
    }
}

fn role(label: &Terms) -> Role {
    let named = ROLES
        .iter()
        .find(|(_, cues)| label.has(cues))
        .map(|(role, _)| *role);
    let is_tax = label.has(TAX) && !(label.has(WITH_TAX) && opens_with_total(label));
    let is_bare = || {
        label
            .besides(&[BARE_TOTAL, OF_THE_TOTAL])
            .iter()
            .all(|term| term.len() <= 2)
    };
    match named {
        None | Some(Role::Total) if is_tax => Role::Tax,
        Some(Role::Due) if label.opens_with(TAX) => Role::Tax,
        None if label.has("change~") && !label.has("charge") => Role::Change,
        None if label.has(ROUNDING) => Role::Rounding,
        None if label.has(WITH_TAX) => Role::Subtotal,
        None if label.has(BARE_TOTAL) && is_bare() => Role::Total,
        named => named.unwrap_or(Role::Other),
    }
}

/// Tells "Total incl. VAT" from "VAT included in total" and "Total VAT included".
fn opens_with_total(label: &Terms) -> bool {
    let start = |cues| label.find(cues).map(|span| span.start);
    let says_included =
        label.has("includes") || label.has("included") && start(TAX) < start(WITH_TAX);
    start(TOTAL).is_some() && start(TOTAL) < start(TAX) && !says_included
}
