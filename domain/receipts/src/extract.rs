//! Fills an extraction schema from the readings of one image.

use std::cmp::Reverse;

use chrono::Datelike;
use forgium_core::capability::DocumentKind;
use forgium_core::schema::{self, Validator};
use forgium_core::time::Timestamp;
use forgium_text::dates::find_dates;
use forgium_text::{humanise, numbers};
use serde_json::{Map, Value};

use super::amounts::{self, Amount, Role};
use super::ballot::{Ballot, Spelling};
use super::codes::{self, Checked};
use super::field::{Field, KnownField, is_heading};
use super::figures::Cents;
use super::page::Page;
use super::party::{self, Paper, Party};
use super::{currency, dates, kind, label, total};

/// Free text needs two readings that agree.
const AGREED: f32 = 1.2;
const SPANISH: &str = "fecha, factura, importe, comprobante, transferencia, recibo, efectivo, cuit";
const ACCENTED: [char; 12] = ['á', 'é', 'í', 'ó', 'ú', 'ñ', 'Á', 'É', 'Í', 'Ó', 'Ú', 'Ñ'];

/// The readings of one image, the best first.
pub struct Document {
    pages: Vec<Page>,
    amounts: Vec<Vec<Amount>>,
    kinds: Vec<DocumentKind>,
}

impl Document {
    pub fn new(mut pages: Vec<Page>) -> Self {
        // Of two spellings that agree the first is kept, and in Spanish it should have its accents.
        let is_spanish = |page: &Page| page.lines.iter().any(|line| line.terms.has(SPANISH));
        if pages.iter().any(is_spanish) {
            pages.sort_by_cached_key(|page| Reverse(page.text().matches(ACCENTED).count()));
        }
        let amounts: Vec<_> = pages.iter().map(amounts::on).collect();
        let kinds = kind::kinds(&pages, &amounts);
        Self {
            pages,
            amounts,
            kinds,
        }
    }

    /// The likeliest first. None for an image of anything else.
    pub fn kinds(&self) -> &[DocumentKind] {
        &self.kinds
    }

    /// For a model to read. It must go nowhere else.
    pub fn text(&self) -> String {
        self.pages.first().map(Page::text).unwrap_or_default()
    }

    /// The fields of `schema` that the document leaves in no doubt.
    pub fn extract(&self, schema: &Value, now: Timestamp) -> Map<String, Value> {
        self.members("", schema, now)
    }

    fn members(&self, parent: &str, schema: &Value, now: Timestamp) -> Map<String, Value> {
        let member = |(key, schema): (&str, &Value)| {
            let name = format!("{parent} {key}");
            let value = if schema::type_of(schema) == Some("object") {
                let members = self.members(&name, schema, now);
                (!members.is_empty()).then_some(members.into())
            } else {
                let spellings = self.spellings(&Field { name, schema }, now);
                spellings.iter().find_map(|text| typed(text, schema))
            };
            Some((key.to_owned(), value?))
        };
        schema::properties(schema).filter_map(member).collect()
    }

    /// The ways to write the field's value, the most usual first.
    fn spellings(&self, field: &Field, now: Timestamp) -> Vec<String> {
        let pages = &self.pages;
        let paper = match self.kinds[..] {
            [DocumentKind::BankTransferReceipt] => Paper::Transfer,
            _ => Paper::Sale,
        };
        let Some((meaning, party)) = field.meaning(paper) else {
            return Vec::from_iter(self.under_label(field));
        };
        let money = |cents: Cents| {
            numbers::shifted(
                &cents.to_string(),
                if field.label().is_in_cents() { 0 } else { -2 },
            )
        };
        Vec::from_iter(match meaning {
            KnownField::Total => {
                let hints: Vec<_> = pages.iter().flat_map(amounts::unpointed).collect();
                total::total(&self.amounts, &hints).map(money)
            }
            KnownField::Subtotal => total::only(&self.amounts, Role::Subtotal).map(money),
            KnownField::Tax => total::only(&self.amounts, Role::Tax).map(money),
            KnownField::IssueDate => {
                dates::issued(pages, now.utc().year()).map(|it| it.to_string())
            }
            KnownField::DueDate => dates::due(pages).map(|it| it.to_string()),
            KnownField::Name => party::name(pages, paper, party),
            KnownField::DocumentNumber => codes::document_number(pages),
            KnownField::Currency => currency::named(pages).map(str::to_owned),
            KnownField::Alias => codes::alias(pages, paper, party),
            KnownField::Cbu => Checked::Cbu.find(pages, paper, party),
            KnownField::TaxId => match Checked::Cuit.find(pages, paper, party) {
                Some(cuit) => {
                    return vec![
                        format!("{}-{}-{}", &cuit[..2], &cuit[2..10], &cuit[10..]),
                        cuit,
                    ];
                }
                None => codes::tax_id(pages).filter(|_| party == Party::Payee),
            },
        })
    }

    /// The value under a label that says what the field does.
    fn under_label(&self, field: &Field) -> Option<String> {
        let votes = self.pages.iter().flat_map(|page| {
            let values = label::values(page, |label| field.answers_to(label.text()));
            values
                .filter(|value| !is_heading(value.text()))
                .map(|value| Spelling::vote(&value))
        });
        let Spelling(text) = votes.collect::<Ballot<_>>().winner(AGREED, AGREED / 2.0)?;
        if matches!(schema::type_of(field.schema), Some("number" | "integer")) {
            let [number] = numbers::in_digits(&text).try_into().ok()?;
            let [reading] = number.readings.try_into().ok()?;
            return Some(reading);
        }
        let date = find_dates(&text)
            .into_iter()
            .find(|date| date.span.len() == text.len());
        Some(
            date.and_then(|date| date.complete())
                .map_or(text, |date| date.to_string()),
        )
    }
}

/// `text` as a value that `schema` accepts.
fn typed(text: &str, schema: &Value) -> Option<Value> {
    let mut choices = schema["enum"]
        .as_array()
        .into_iter()
        .flatten()
        .filter_map(Value::as_str);
    let choice = choices.find(|choice| Spelling(humanise(choice)) == Spelling(text.to_owned()));
    let value = match schema::type_of(schema) {
        Some("number" | "integer") => Value::Number(text.parse().ok()?),
        _ => choice.unwrap_or(text).into(),
    };
    accepts(schema, &value).then_some(value)
}

fn accepts(schema: &Value, value: &Value) -> bool {
    Validator::for_input(schema).is_ok_and(|validator| validator.is_valid(value))
}

/// Of what a model says it read, the values that `schema` declares and accepts.
pub fn declared_only(schema: &Value, read: &Value) -> Map<String, Value> {
    let member = |(name, property): (&str, &Value)| {
        let value = match read.get(name)? {
            Value::Null => None,
            Value::String(text) if text.trim().is_empty() || text.contains('\0') => None,
            nested @ Value::Object(_) => {
                let members = declared_only(property, nested);
                (!members.is_empty()).then_some(members.into())
            }
            value => accepts(property, value).then(|| value.clone()),
        };
        Some((name.to_owned(), value?))
    };
    schema::properties(schema).filter_map(member).collect()
}
