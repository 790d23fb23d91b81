//! What a field of an extraction schema asks for, going by its name, title and description.
//!
//! A meaning must account for every word: `total` is the total, but `total_items` and `tip_amount`
//! are not, and are looked for under labels of their own.

use forgium_text::terms::Terms;
use forgium_text::{FieldLabel, content_words, is_stop_word};
use serde_json::Value;

use super::party::{NAME, Paper, Party};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum KnownField {
    Currency,
    Cbu,
    Alias,
    TaxId,
    DueDate,
    IssueDate,
    Subtotal,
    Tax,
    Total,
    DocumentNumber,
    Name,
}

impl KnownField {
    pub fn is_sum_or_date(self) -> bool {
        matches!(
            self,
            Self::Total | Self::Subtotal | Self::Tax | Self::IssueDate | Self::DueDate
        )
    }
}

/// Each meaning, the words that signal it, and the words that may go with those.
const MEANINGS: [(KnownField, &str, &str); 10] = [
    (
        KnownField::Currency,
        "currency, moneda, divisa",
        "code, codigo",
    ),
    (KnownField::Cbu, "cbu, cvu", "number, numero, digit*, alias"),
    (KnownField::Alias, "alias", "cbu, cvu"),
    (
        KnownField::TaxId,
        "cuit, cuil, tax id*, vat number, vat id, nif, cif, rut, ruc, nit, rfc",
        "number, numero",
    ),
    (
        KnownField::DueDate,
        "due, vencimiento, vence, vto",
        "date, fecha",
    ),
    (
        KnownField::IssueDate,
        "date, fecha, issued, day, dia, paid at, paid on, transferred at",
        "issue, emision, emitid*",
    ),
    (
        KnownField::Subtotal,
        "subtotal, sub total, neto, net",
        "amount, importe, monto, gravado",
    ),
    (
        KnownField::Tax,
        "tax, taxes, vat, gst, iva, impuesto*",
        "amount, importe, monto, total",
    ),
    (
        KnownField::Total,
        "total, amount, importe, monto, sum, suma, valor",
        "final, grand, due, payable, pay, paid, pagar, pagado, abonado, charged, transferred, \
         transferido, sent, enviado, spent, price, precio, cents, centavos",
    ),
    (
        KnownField::DocumentNumber,
        "number, numero, nro, num, no, id, reference, referencia, folio",
        "code, codigo",
    ),
];

/// Words for the document itself, which say nothing of the field.
const DOCUMENT: &str = "document*, invoice, receipt, bill, ticket, transfer, transaction, operation, \
    purchase, payment, expense, fiscal, bank transfer, account, factura, recibo, comprobante, \
    transferencia, transaccion, operacion, compra, pago, gasto, cuenta, bancaria, iso, legal, full";

/// Labels that mean the same, for fields that have no rule of their own.
const SYNONYMS: [&str; 9] = [
    "concept concepto motivo reason memo description descripcion",
    "bank banco entidad",
    "address direccion domicilio",
    "phone telephone tel telefono",
    "method forma medio metodo",
    "payment pago",
    "tip propina",
    "discount descuento",
    "status estado",
];

pub struct Field<'a> {
    pub name: String,
    pub schema: &'a Value,
}

impl Field<'_> {
    pub fn label(&self) -> FieldLabel<'_> {
        FieldLabel::of(&self.name, self.schema)
    }

    /// What it asks for, and of whom. If it does not say, that is the payee.
    pub fn meaning(&self, paper: Paper) -> Option<(KnownField, Party)> {
        let phrases: Vec<Terms> = self.label().phrases().map(Terms::of).collect();
        let party = phrases.iter().find_map(|terms| {
            [Party::Payer, Party::Payee]
                .into_iter()
                .find(|&party| terms.has(paper.cues(party)))
        });
        let party = party.unwrap_or(Party::Payee);
        let meaning = phrases
            .iter()
            .find_map(|terms| meaning_of(terms, paper.cues(party)))?;
        Some((meaning, party))
    }

    /// Whether a label says what the field's name or description does, or how one of them begins.
    pub fn answers_to(&self, label: &str) -> bool {
        let label = concepts(label);
        self.label().phrases().any(|phrase| {
            let phrase = concepts(phrase);
            let is_within = label.iter().all(|word| phrase.contains(word));
            is_within
                && phrase.first().is_some_and(|first| label.contains(first))
                && (label.len() == phrase.len() || !has_own_rule(&label))
        })
    }
}

fn meaning_of(terms: &Terms, party_cues: &str) -> Option<KnownField> {
    let is_all = |cues: &[&str]| terms.besides(cues).into_iter().all(is_stop_word);
    let listed = MEANINGS.iter().find(|(meaning, signals, company)| {
        // A supplier's number or a customer's ID is not the document's.
        let owner = if *meaning == KnownField::DocumentNumber {
            ""
        } else {
            party_cues
        };
        let is_account = *meaning == KnownField::DocumentNumber && terms.has("account, cuenta");
        terms.has(signals) && !is_account && is_all(&[signals, company, owner, DOCUMENT])
    });
    let is_name = (terms.has(party_cues) || terms.has("razon social"))
        && !terms.has("account, cuenta")
        && is_all(&[party_cues, NAME, DOCUMENT]);
    listed
        .map(|(meaning, ..)| *meaning)
        .or(is_name.then_some(KnownField::Name))
}

/// Whether a text is only a label, as the next heading of a table is.
pub fn is_heading(text: &str) -> bool {
    let words = concepts(text);
    !words.is_empty() && has_own_rule(&words)
}

/// "Total" alone is not a label for `total_items`, nor "Cliente" for `cliente_email`.
fn has_own_rule(label: &[String]) -> bool {
    let parties = [Paper::Sale, Paper::Transfer]
        .map(|paper| [Party::Payee, Party::Payer].map(|it| paper.cues(it)));
    let signals = MEANINGS.iter().map(|(_, signals, _)| *signals);
    let cues = signals.chain(parties.into_iter().flatten());
    let stems: Vec<String> = cues.flat_map(content_words).collect();
    label.iter().all(|word| stems.contains(word))
}

/// The content words, with one word standing for each set of synonyms.
fn concepts(text: &str) -> Vec<String> {
    let concept = |word: String| {
        let mut sets = SYNONYMS.iter().map(|set| content_words(set));
        sets.find(|set| set.contains(&word))
            .map_or(word, |mut set| set.swap_remove(0))
    };
    content_words(text).into_iter().map(concept).collect()
}
