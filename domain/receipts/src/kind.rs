//! What kind of document a page shows.

use forgium_core::capability::DocumentKind;

use super::amounts::{Amount, Role};
use super::page::Page;

const TRANSFER: &str = "transferencia~, transfer, transferiste, enviaste, you sent, \
    envio de dinero, cuenta destino, cuenta origen, cbu destino, destinatario, beneficiary";
const INVOICE: &str = "invoice~, factura~, bill to, cae";
const RECEIPT: &str = "receipt~, recibo, ticket, tique, boleta, cashier, cajero, cajera";

/// Every kind that it may be taken for, the likeliest first: a till roll headed "tax invoice" is
/// both an invoice and a receipt.
pub fn kinds(pages: &[Page], amounts: &[Vec<Amount>]) -> Vec<DocumentKind> {
    let first_row = |cues| {
        let row_in = |page: &Page| page.lines.iter().position(|line| line.terms.has(cues));
        pages.iter().filter_map(row_in).min()
    };
    let has = |roles: &[Role]| amounts.iter().flatten().any(|it| roles.contains(&it.role));
    let (invoice, receipt) = (first_row(INVOICE), first_row(RECEIPT));
    // An invoice may ask for a transfer, and a transfer may name an invoice: the title comes first.
    let is_title = |row| {
        invoice.is_none_or(|other| row < other) && receipt.is_none_or(|other| row <= other + 2)
    };
    if first_row(TRANSFER).is_some_and(is_title) && !has(&[Role::Change, Role::Subtotal]) {
        return vec![DocumentKind::BankTransferReceipt];
    }
    let was_paid = receipt.is_some() || has(&[Role::Paid, Role::Change]);
    match invoice {
        Some(_) if was_paid => vec![DocumentKind::Receipt, DocumentKind::Invoice],
        Some(_) => vec![DocumentKind::Invoice],
        None if was_paid || has(&[Role::Due, Role::Total, Role::Subtotal]) => {
            vec![DocumentKind::Receipt]
        }
        None => Vec::new(),
    }
}
