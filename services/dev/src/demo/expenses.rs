//! One user's expenses, and the rules for changing them. Preparation and mutation ask the same
//! question, [`Ledger::allows`], each at its own moment.

use forgium_text::dates::{find_dates, month_named};
use forgium_text::{Language, content_words, fold, words};
use serde::{Deserialize, Serialize};
use serde_json::Number;

#[derive(Clone, Serialize)]
pub struct Expense {
    concept: String,
    period: String,
    amount: String,
    cancelled: bool,
    /// A sample's concept, period and amount in English.
    #[serde(skip)]
    english: Option<[&'static str; 3]>,
    #[serde(skip)]
    invoice: Option<[String; 2]>,
}

impl Expense {
    /// Its concept, period and amount.
    fn texts(&self, language: Language) -> [&str; 3] {
        let spanish = [&self.concept, &self.period, &self.amount].map(String::as_str);
        language.pick(spanish, self.english.unwrap_or(spanish))
    }
}

#[derive(Clone, Deserialize)]
pub struct Invoice {
    supplier: String,
    invoice_number: String,
    total: Number,
    issued_at: Option<String>,
    currency: Option<String>,
}

impl Invoice {
    fn identity(&self) -> Option<[String; 2]> {
        Some([fold(&self.supplier), fold(&self.invoice_number)])
    }
}

#[derive(Clone)]
pub enum LedgerEdit {
    /// The expense at this place in the ledger.
    Cancel(usize),
    Register(Invoice),
}

impl LedgerEdit {
    pub fn operation(&self) -> &'static str {
        match self {
            Self::Cancel(_) => "cancel_expense",
            Self::Register(_) => "register_expense",
        }
    }
}

#[derive(Serialize)]
pub struct Preview {
    title: &'static str,
    fields: Vec<Field>,
}

#[derive(Serialize)]
struct Field {
    label: &'static str,
    value: String,
}

impl Preview {
    fn new<const N: usize>(title: &'static str, fields: [(&'static str, Option<&str>); N]) -> Self {
        let given = fields.into_iter().filter_map(|(label, value)| {
            let value = value?.replace(char::is_control, " ");
            (!value.trim().is_empty()).then_some(Field { label, value })
        });
        let fields = given.collect();
        Self { title, fields }
    }

    /// The values on one line, to tell options apart.
    pub fn label(&self) -> String {
        const MAX_CHARACTERS: usize = 200;
        let values = Vec::from_iter(self.fields.iter().map(|field| field.value.as_str()));
        values.join(" — ").chars().take(MAX_CHARACTERS).collect()
    }
}

#[derive(Clone, Serialize)]
pub struct Ledger {
    expenses: Vec<Expense>,
}

/// What every user starts with: a concept with two expenses, some with one, and one whose only
/// expense is cancelled already.
impl Default for Ledger {
    #[rustfmt::skip]
    fn default() -> Self {
        let samples = [
            ("Internet",   "Agosto", "$45.000",  false, ["Internet", "August", "$45,000"]),
            ("Internet",   "Julio",  "$42.000",  false, ["Internet", "July", "$42,000"]),
            ("Ascensor",   "Agosto", "$120.000", false, ["Elevator", "August", "$120,000"]),
            ("Jardinería", "Julio",  "$38.500",  false, ["Gardening", "July", "$38,500"]),
            ("Limpieza",   "Agosto", "$80.000",  true,  ["Cleaning", "August", "$80,000"]),
        ];
        let expenses = samples.map(|(concept, period, amount, cancelled, english)| Expense {
            concept: concept.into(),
            period: period.into(),
            amount: amount.into(),
            cancelled,
            english: Some(english),
            invoice: None,
        });
        Self { expenses: expenses.into() }
    }
}

impl Ledger {
    /// A cancellation for each expense whose concept the query names, narrowed by period if it
    /// names one. Whether each is allowed is a separate question.
    pub fn cancellations(&self, query: &str) -> Vec<LedgerEdit> {
        let asked = content_words(query);
        let mentions = |texts: [&str; 2]| {
            let mut words = texts.into_iter().flat_map(content_words);
            words.any(|word| asked.contains(&word))
        };
        // A month with no expense matches nothing, rather than every month.
        let months: Vec<_> = months_in(query).collect();
        let in_period = |expense: &Expense| {
            months.is_empty() || months_in(&expense.period).any(|month| months.contains(&month))
        };
        let matches = self.expenses.iter().enumerate().filter(|(_, expense)| {
            mentions([&expense.concept, expense.texts(Language::En)[0]]) && in_period(expense)
        });
        matches
            .map(|(place, _)| LedgerEdit::Cancel(place))
            .collect()
    }

    pub fn allows(&self, change: &LedgerEdit) -> bool {
        match change {
            LedgerEdit::Cancel(place) => !self.expenses[*place].cancelled,
            LedgerEdit::Register(invoice) => {
                let identity = invoice.identity();
                let is_twin = |expense: &Expense| !expense.cancelled && expense.invoice == identity;
                let is_positive = invoice.total.as_f64().is_some_and(|total| total > 0.0);
                is_positive && !self.expenses.iter().any(is_twin)
            }
        }
    }

    pub fn apply(&mut self, change: &LedgerEdit) {
        match change {
            LedgerEdit::Cancel(place) => self.expenses[*place].cancelled = true,
            LedgerEdit::Register(invoice) => {
                let currency = invoice.currency.as_deref().unwrap_or("$");
                self.expenses.push(Expense {
                    concept: invoice.supplier.clone(),
                    period: invoice.issued_at.clone().unwrap_or_default(),
                    amount: format!("{currency} {}", invoice.total),
                    cancelled: false,
                    english: None,
                    invoice: invoice.identity(),
                });
            }
        }
    }

    pub fn preview(&self, change: &LedgerEdit, language: Language) -> Preview {
        match change {
            LedgerEdit::Cancel(place) => {
                let [concept, period, amount] = self.expenses[*place].texts(language);
                let fields = [
                    (language.pick("Concepto", "Concept"), Some(concept)),
                    (language.pick("Período", "Period"), Some(period)),
                    (language.pick("Importe", "Amount"), Some(amount)),
                ];
                Preview::new(language.pick("Cancelar gasto", "Cancel expense"), fields)
            }
            LedgerEdit::Register(invoice) => {
                let fields = [
                    (
                        language.pick("Proveedor", "Supplier"),
                        Some(invoice.supplier.as_str()),
                    ),
                    (
                        language.pick("Factura", "Invoice"),
                        Some(&invoice.invoice_number),
                    ),
                    ("Total", Some(invoice.total.as_str())),
                    (
                        language.pick("Moneda", "Currency"),
                        invoice.currency.as_deref(),
                    ),
                    (language.pick("Fecha", "Date"), invoice.issued_at.as_deref()),
                ];
                Preview::new(language.pick("Registrar gasto", "Register expense"), fields)
            }
        }
    }
}

/// The months that a text names, in words or in dates.
fn months_in(text: &str) -> impl Iterator<Item = u32> {
    let in_dates = find_dates(text).into_iter().map(|date| date.month);
    words(text).filter_map(month_named).chain(in_dates)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_month_narrows_a_search_even_to_nothing() {
        for (query, matches) in [
            ("internet", 2),
            ("internet de julio", 1),
            ("August elevator", 1),
            ("ascensor de marzo", 0),
            ("ascensor 15/03/2026", 0),
        ] {
            assert_eq!(
                Ledger::default().cancellations(query).len(),
                matches,
                "{query}"
            );
        }
    }
}
