//! Fills an extraction schema from the readings of one image.

use std::cmp::Reverse;

use chrono::NaiveDate;
use forgium_core::capability::{DocumentKind, Reader};
use forgium_core::document::plain;
use forgium_core::schema;
use forgium_text::dates::find_dates;
use forgium_text::numbers;
use serde_json::{Map, Value};

use super::amounts::{self, Amount, Role};
use super::ballot::{Ballot, Spelling};
use super::codes::{self, Checked};
use super::date_order::Shown;
use super::dates::Printed;
use super::field::{Field, KnownField, is_heading};
use super::finding::{Extraction, Finding};
use super::grouping::Cents;
use super::page::{Excerpt, Page};
use super::party::{self, Paper, Party};
use super::sign::Sign;
use super::typed::typed;
use super::{currency, dates, kind, label, money};

/// Free text needs two readings that agree.
const AGREED: f32 = 1.2;
const ACCENTED: [char; 12] = ['á', 'é', 'í', 'ó', 'ú', 'ñ', 'Á', 'É', 'Í', 'Ó', 'Ú', 'Ñ'];

/// The readings of one image, the best first.
pub struct Document {
    pages: Vec<Page>,
    amounts: Vec<Vec<Amount>>,
    kinds: Vec<DocumentKind>,
    date_order: Shown,
}

impl Document {
    pub fn new(mut pages: Vec<Page>) -> Self {
        // Of two spellings that agree the first is kept, and in Spanish it should have its accents.
        if pages.iter().any(Page::is_in_spanish) {
            pages.sort_by_cached_key(|page| Reverse(page.text().matches(ACCENTED).count()));
        }
        let amounts: Vec<_> = pages.iter().map(amounts::on).collect();
        Self {
            kinds: kind::kinds(&pages, &amounts),
            date_order: Shown::by(&pages),
            pages,
            amounts,
        }
    }

    /// The kinds that it may be, the likeliest first. An image of anything else has none.
    pub fn kinds(&self) -> &[DocumentKind] {
        &self.kinds
    }

    /// The text of the best reading, for a model to read. It must go nowhere else.
    pub fn text(&self) -> String {
        self.pages.first().map(Page::text).unwrap_or_default()
    }

    /// Whether the readings so far leave its total, its date or its issuer unsettled.
    pub fn needs_another_reading(&self) -> bool {
        let is_settled = || {
            money::total(&self.pages, &self.amounts) != Finding::Absent
                && dates::printed_issue_date(&self.pages, i32::MAX).is_some()
                && party::name(&self.pages, self.paper(), Party::Payee).is_some()
        };
        !self.kinds.is_empty() && !is_settled()
    }

    /// The fields of `schema` that the document leaves in no doubt, and those that it shows
    /// ambiguously.
    pub fn extract(&self, schema: &Value, reader: Reader) -> Extraction {
        each_field("", schema, &Value::Null, &|field, _| {
            self.value(field, reader)
        })
    }

    /// Checks the sums and dates that a model read from this document's text. One that the rules
    /// read otherwise, or find ambiguous, is left to the user.
    pub fn review(&self, schema: &Value, read: Map<String, Value>, reader: Reader) -> Extraction {
        each_field("", schema, &read.into(), &|field, given| {
            let known = field.meaning(self.paper()).map(|(known, _)| known);
            let is_figure = known.is_some_and(KnownField::is_sum_or_date)
                || matches!(schema::type_of(field.schema), Some("number" | "integer"));
            match self.value(field, reader) {
                Finding::Ambiguous => Finding::Ambiguous,
                _ if given.is_null() => Finding::Absent,
                Finding::Found(own) if is_figure && says_the_same(given, &own) => {
                    Finding::Found(own)
                }
                Finding::Found(_) if is_figure => Finding::Ambiguous,
                _ if self.may_swap_day_and_month(given, reader) => Finding::Ambiguous,
                _ => Finding::Found(given.clone()),
            }
        })
    }

    /// Whether `given` is a printed date read in an order that the document does not bear out.
    fn may_swap_day_and_month(&self, given: &Value, reader: Reader) -> bool {
        let Some(date) = given.as_str().and_then(|it| it.parse::<NaiveDate>().ok()) else {
            return false;
        };
        let sightings = dates::sightings(&self.pages).filter(|it| it.date.may_be(date));
        let meant: Vec<_> = sightings
            .map(|it| it.date.resolve(self.date_order, reader))
            .collect();
        !meant.is_empty() && !meant.contains(&Finding::Found(date))
    }

    fn paper(&self) -> Paper {
        match self.kinds[..] {
            [DocumentKind::BankTransferReceipt] => Paper::Transfer,
            _ => Paper::Sale,
        }
    }

    fn value(&self, field: &Field, reader: Reader) -> Finding<Value> {
        let known = field.meaning(self.paper());
        let text = match known {
            Some((known, party)) => self.known_text(field, known, party, reader),
            None => self.under_label(field, reader),
        };
        text.and_then(|text| {
            // A tax ID may be written without its hyphens, where a schema has no room for them.
            let is_tax_id = matches!(known, Some((KnownField::TaxId, _)));
            let compact = || typed(&text.replace('-', ""), field.schema).filter(|_| is_tax_id);
            typed(&text, field.schema).or_else(compact).into()
        })
    }

    fn known_text(
        &self,
        field: &Field,
        known: KnownField,
        party: Party,
        reader: Reader,
    ) -> Finding<String> {
        let (pages, paper, order) = (&self.pages, self.paper(), self.date_order);
        let exponent = if field.label().is_in_cents() { 0 } else { -2 };
        let sum = |cents: Cents| numbers::canonical(&format!("{cents}e{exponent}"));
        match known {
            KnownField::Total => money::total(pages, &self.amounts).map(sum),
            KnownField::Subtotal => money::only(&self.amounts, Role::Subtotal).map(sum),
            KnownField::Tax => money::only(&self.amounts, Role::Tax).map(sum),
            KnownField::IssueDate => dates::issued(pages, order, reader).map(|it| it.to_string()),
            KnownField::DueDate => dates::due(pages, order, reader).map(|it| it.to_string()),
            KnownField::Name => party::name(pages, paper, party).into(),
            KnownField::DocumentNumber => codes::document_number(pages).into(),
            KnownField::Currency => currency::named(pages).map(str::to_owned).into(),
            KnownField::Alias => codes::alias(pages, paper, party).into(),
            KnownField::Cbu => Checked::Cbu.find(pages, paper, party).into(),
            KnownField::TaxId => {
                let cuit = Checked::Cuit.find(pages, paper, party);
                let cuit = cuit.map(|it| format!("{}-{}-{}", &it[..2], &it[2..10], &it[10..]));
                let other = || codes::tax_id(pages).filter(|_| party == Party::Payee);
                cuit.or_else(other).into()
            }
        }
    }

    /// The value under a label that says what the field does.
    fn under_label(&self, field: &Field, reader: Reader) -> Finding<String> {
        let labelled = |page| label::values(page, |label| field.answers_to(label.text()));
        let values = self.pages.iter().flat_map(labelled);
        let values: Vec<_> = values.filter(|it| !is_heading(it.text())).collect();
        let ballot: Ballot<_> = values.iter().map(Spelling::vote).collect();
        let Some(Spelling(text)) = ballot.winner(AGREED, AGREED / 2.0) else {
            return Finding::Absent;
        };
        if matches!(schema::type_of(field.schema), Some("number" | "integer")) {
            return number_in(&values);
        }
        let mut dates = find_dates(&text).into_iter();
        let date = dates.find(|date| date.span.len() == text.len());
        match date.as_ref().and_then(Printed::of) {
            Some(date) => date
                .resolve(self.date_order, reader)
                .map(|it| it.to_string()),
            None => Finding::Found(text),
        }
    }
}

/// Asks `find` for each scalar field of `schema`, at any depth, with the value that `given` has
/// for it.
fn each_field(
    parent: &str,
    schema: &Value,
    given: &Value,
    find: &impl Fn(&Field, &Value) -> Finding<Value>,
) -> Extraction {
    let mut extraction = Extraction::default();
    for (key, schema) in schema::properties(schema) {
        let name = format!("{parent} {key}");
        if schema::type_of(schema) == Some("object") {
            extraction.add_nested(key, each_field(&name, schema, &given[key], find));
        } else {
            extraction.add(key, find(&Field { name, schema }, &given[key]));
        }
    }
    extraction
}

/// The number that every reading of a labelled value gives, with its sign.
fn number_in(values: &[Excerpt]) -> Finding<String> {
    let read = |value: &Excerpt| {
        let [number] = numbers::in_digits(value.text()).try_into().ok()?;
        let (before, after) = value.part(number.span).surroundings();
        Some((number.readings, Sign::between(before, after)))
    };
    let (readings, signs): (Vec<_>, Vec<_>) = values.iter().filter_map(read).unzip();
    let mut magnitudes = readings.iter().flatten().map(|it| it.trim_matches('-'));
    match magnitudes.next() {
        None => Finding::Absent,
        Some(first) if magnitudes.any(|other| other != first) => Finding::Ambiguous,
        Some(first) => Sign::agreed(signs).map(|factor| match factor {
            1 => first.to_owned(),
            _ => format!("-{first}"),
        }),
    }
}

/// Whether a model's value is the rules' own, though perhaps still written as it was printed.
fn says_the_same(given: &Value, own: &Value) -> bool {
    let (text, own) = (plain(given), plain(own));
    if let Ok(own) = own.parse::<NaiveDate>() {
        let mut dates = find_dates(&text).into_iter();
        return dates.any(|it| Printed::of(&it).is_some_and(|it| it.may_be(own)));
    }
    match given {
        Value::Number(number) => numbers::canonical(number.as_str()) == *own,
        _ => numbers::in_digits(&text)
            .iter()
            .any(|number| number.readings.iter().any(|it| *it == *own)),
    }
}
