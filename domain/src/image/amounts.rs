//! The sums of money on a page, each with the part that its label gives it.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::page::{Line, Page};
use super::terms::Terms;
use crate::text::numbers;

pub type Cents = i64;

/// OCR often puts a space beside the decimal mark.
static FIGURE: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"[0-9]+(?:[.,][0-9]+)*(?:(?: [.,]|[.,] )[0-9]{2}(?-u:\b))?";
    Regex::new(pattern).expect("the pattern is valid")
});

/// In "Items: 3 Total 12.00" the label begins at "Total".
static COUNT_THEN_TOTAL: LazyLock<Regex> =
    LazyLock::new(|| Regex::new("[0-9][ \t]+(T(?i:otal))").expect("the pattern is valid"));

/// Keeps sums of amounts far from overflow.
const MAX_FIGURE_BYTES: usize = 16;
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
const WITH_TAX: &str = "inc, incl~, inclu*, with, after, con";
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
        "subtotal~, sub total~, excl~, exclu*, before, taxable, sin iva, neto, base imponible",
    ),
    (
        Role::Due,
        "grand total~, net total~, nett, net amount, net amt, total~ due, amount due, balance due, \
         amount payable~, amt payable~, total~ payable~, to pay, a pagar, total~ final, \
         importe total~, rounded total~, total~ rounded, after round*, after adj*",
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
const BARE_TOTAL: &str = "amount, importe, monto, valor";

const OF_THE_TOTAL: &str =
    "ars, usd, eur, del, transfer*, sent, enviado, debitado, operacion, pagado, abonado";

#[derive(Clone, Copy)]
pub struct Amount {
    pub cents: Cents,
    pub role: Role,
    pub confidence: f32,
    pub has_currency_sign: bool,
}

/// From the top down. Signs are dropped: OCR loses and invents too many of them.
pub fn on(page: &Page) -> Vec<Amount> {
    let figures: Vec<_> = page.lines.iter().map(figures).collect();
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
            let role = match role(&page.caption(row, from, &figure.span)) {
                Role::Total | Role::Other | Role::Tax if in_breakdown => Role::Breakdown,
                role => role,
            };
            amounts.push(Amount {
                cents: figure.cents,
                role,
                confidence: line.excerpt(figure.span.clone()).confidence(),
                has_currency_sign: figure.has_currency_sign,
            });
            from = figure.span.end;
        }
    }
    amounts.split_off(amounts.len().saturating_sub(MAX_AMOUNTS))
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

struct Figure {
    span: Range<usize>,
    cents: Cents,
    /// The last point or comma, and how many digits follow it.
    tail: Option<(char, usize)>,
    has_currency_sign: bool,
}

fn figures(line: &Line) -> Vec<Figure> {
    let read = |found: regex::Match| {
        let (before, after) = (&line.text[..found.start()], &line.text[found.end()..]);
        if found.len() > MAX_FIGURE_BYTES || is_code_or_rate(before, after) {
            return None;
        }
        let digits = found.as_str().replace(' ', "");
        let [number] = numbers::in_digits(&digits).try_into().ok()?;
        let tail = digits
            .chars()
            .rev()
            .zip(0..)
            .find(|(it, _)| !it.is_ascii_digit());
        Some(Figure {
            span: found.range(),
            cents: numbers::shifted(number.readings.first()?, 2).parse().ok()?,
            tail,
            has_currency_sign: before.trim_end().ends_with(['$', '€', '£'])
                || after.trim_start().starts_with('€'),
        })
    };
    FIGURE.find_iter(&line.text).filter_map(read).collect()
}

fn is_code_or_rate(before: &str, after: &str) -> bool {
    const JOINTS: [char; 3] = ['-', '/', ':'];
    let is_digit = |character: char| character.is_ascii_digit();
    after.trim_start().starts_with('%')
        || before
            .strip_suffix(JOINTS)
            .is_some_and(|rest| rest.ends_with(is_digit))
        || after
            .strip_prefix(JOINTS)
            .is_some_and(|rest| rest.starts_with(is_digit))
}

/// How a page writes money. Where it uses cents, `5142` has lost its point and `57.005` has gained
/// a digit; where it does not, both are amounts.
enum Style {
    Cents { mark: char },
    Whole,
}

impl Style {
    fn of<'a>(figures: impl Iterator<Item = &'a Figure>) -> Self {
        let tails: Vec<_> = figures.filter_map(|figure| figure.tail).collect();
        let count = |mark| tails.iter().filter(|&&tail| tail == (mark, 2)).count();
        match (count('.'), count(',')) {
            (points, commas) if points + commas < 2 => Self::Whole,
            (points, commas) if points >= commas => Self::Cents { mark: '.' },
            _ => Self::Cents { mark: ',' },
        }
    }

    fn is_money(&self, figure: &Figure) -> bool {
        match (self, figure.tail) {
            (_, Some((_, 2))) | (Self::Whole, Some((_, 3))) => true,
            (Self::Cents { mark }, Some((last, 3))) => last != *mark && figure.has_currency_sign,
            (Self::Whole, None) => figure.has_currency_sign,
            _ => false,
        }
    }
}
