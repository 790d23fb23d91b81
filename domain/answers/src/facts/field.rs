//! What a schema says about one field's values: by declaration, else by name and description.

use forgium_core::schema::annotations::{self, Quantity};
use forgium_core::schema::type_of;
use forgium_text::currency::{self, Currency};
use forgium_text::terms::Terms;
use forgium_text::units::Unit;
use forgium_text::{FieldLabel, Lexicon, fold, humanise, words};
use serde_json::Value;

use crate::screen::FREE_TEXT;

static MONEY: Lexicon = Lexicon::new(
    "amount importe monto price precio cost costo coste total subtotal balance saldo fee comision debt \
     deuda salary sueldo payment pago charge cargo tax impuesto iva vat refund reembolso premium \
     prima budget presupuesto fare tarifa rent alquiler deposit owed paid revenue cuota expense expensa gasto copay copago deductible",
);
/// A number under one of these is no money, whatever else its name says or stands beside it.
static NOT_MONEY: Lexicon = Lexicon::new(
    "count cantidad qty quantity stock rate tasa ratio rating score puntuacion apr apy percent pct \
     porcentaje lat lon lng latitude longitude weight size page item result point punto",
);
static IDENTIFIER: Lexicon = Lexicon::new(
    "id number numero nro code codigo ref reference folio last4 zip postal cp phone telefono dni cuit \
     year ano anio port version sku legajo",
);
static PERCENT: Lexicon = Lexicon::new("percent percentage pct porcentaje");
static TIMESTAMP: Lexicon = Lexicon::new("at time timestamp ts date fecha created updated expires");
static CURRENCY: Lexicon = Lexicon::new("currency moneda divisa ccy");
static STATE: Lexicon = Lexicon::new("status state estado estatus");
static NAME: Lexicon =
    Lexicon::new("name nombre title titulo subject asunto nickname login username label");
const MINOR_UNITS: &str = "pence, pennies, minor unit*, minor currency, smallest currency, smallest unit, \
    unidad* minima*, unidad* menor*";

/// Whether people type into a field of this name. A `comment` is such a field, and a `comment_id` is not.
pub fn holds_free_text(name: &str) -> bool {
    let field = Field::new(name, &Value::Null, None);
    field.holds_free_text() && !field.holds_identifier()
}

pub type FieldId = usize;

pub struct Field<'a> {
    /// The items of a list have the list's name.
    pub name: &'a str,
    pub schema: &'a Value,
    pub parent: Option<FieldId>,
    pub role: Role,
    label: FieldLabel<'a>,
}

/// The keys of a map are data, so it is read as a list with a row for each entry.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Role {
    Plain,
    /// Such a row. It holds the key, and then the value or the members of the value.
    Entry,
    Key,
    Value,
}

/// What the numbers of a field are.
#[derive(Clone, Copy)]
pub(super) enum Numbers {
    Known(Quantity),
    Measure(&'static Unit),
    /// Money, provided that a currency is known.
    NamedAsMoney,
    /// Nothing says what it is, so it is shown bare, and a model may call it money or not.
    Unexplained,
    /// Unix time, provided that it falls in a plausible year.
    NamedAsTime,
}

impl<'a> Field<'a> {
    pub(super) fn new(name: &'a str, schema: &'a Value, parent: Option<FieldId>) -> Self {
        let label = FieldLabel::of(name, schema);
        Self {
            name,
            schema,
            parent,
            role: Role::Plain,
            label,
        }
    }

    pub fn is_named_with(&self, lexicon: &Lexicon) -> bool {
        self.label.is_named_with(lexicon)
    }

    pub fn holds_currency(&self) -> bool {
        self.is_named_with(&CURRENCY)
    }

    pub fn holds_state(&self) -> bool {
        self.is_named_with(&STATE)
    }

    pub fn holds_name(&self) -> bool {
        self.is_named_with(&NAME)
    }

    pub fn holds_identifier(&self) -> bool {
        let counts = humanise(self.name).starts_with("number of");
        self.is_named_with(&IDENTIFIER) && !counts
    }

    pub fn holds_free_text(&self) -> bool {
        self.is_named_with(&FREE_TEXT) && !self.holds_name()
    }

    pub fn is_named_as_money(&self) -> bool {
        self.is_named_with(&MONEY) && !self.is_named_with(&NOT_MONEY)
    }

    /// The currency that the field itself gives: declared, or in a name such as `price_usd`.
    pub(super) fn own_currency(&self) -> Option<Currency> {
        let declared = annotations::currency(self.schema).filter(|it| it.to_uppercase() == *it);
        let (name, described) = (humanise(self.name).to_uppercase(), self.description());
        let code = words(&name)
            .chain(words(described))
            .find_map(|word| match word {
                "PENCE" | "pence" => Some("GBP"),
                _ => currency::CODES
                    .into_iter()
                    .find(|code| *code == word && word != "PEN"),
            });
        declared.or(code).and_then(Currency::parse)
    }

    /// `inherits_minor_units` is whether the capability or an enclosing object says that all its
    /// amounts are in minor units.
    pub(super) fn numbers(&self, inherits_minor_units: impl FnOnce() -> bool) -> Numbers {
        if let Some(declared) = self.declared_numbers() {
            return declared;
        }
        let (name, described) = (humanise(self.name), Terms::of(self.description()));
        let is_minor = self.says_minor_units()
            || words(&name).any(|word| word == "pence")
            || (self.is_named_as_money() && (name.ends_with(" minor") || inherits_minor_units()));
        let unit = self.named_unit(&name);
        match () {
            () if is_minor => Numbers::Known(Quantity::MinorCurrency),
            () if annotations::currency(self.schema).is_some() => {
                Numbers::Known(Quantity::Currency)
            }
            () if described.has("fraction*, fraccion*") => Numbers::Known(Quantity::Fraction),
            () if self.is_named_with(&PERCENT) || described.has("percent*, porcentaje") => {
                Numbers::Known(Quantity::Percent)
            }
            () if self.holds_identifier() => Numbers::Known(Quantity::Identifier),
            () if self.is_named_with(&TIMESTAMP) && unit.is_none() => Numbers::NamedAsTime,
            () if self.is_named_as_money() && self.may_count_things(&name) => Numbers::Unexplained,
            () if self.is_named_as_money() && (unit.is_none() || name.contains(" per ")) => {
                Numbers::NamedAsMoney
            }
            () => unit.map_or_else(|| self.unnamed_numbers(), Numbers::Measure),
        }
    }

    /// `total_guests` and `payments_left` have a word of money in them, and are counts.
    fn may_count_things(&self, name: &str) -> bool {
        let is_plural = |word: &str| word.ends_with('s') && !word.ends_with("ss");
        type_of(self.schema) == Some("integer") && name.contains(' ') && words(name).any(is_plural)
    }

    /// The plural in the field's name, which says what its numbers count: `guest_passes_left`.
    pub fn counted_words(&self) -> Vec<String> {
        let name = fold(&humanise(self.name));
        let mut named: Vec<_> = words(&name).map(str::to_owned).collect();
        let plural = named
            .iter()
            .position(|word| word.len() > 3 && word.ends_with('s'));
        named.truncate(plural.map_or(0, |at| at + 1));
        named
    }

    pub(super) fn says_minor_units(&self) -> bool {
        self.label.is_in_cents() || Terms::of(self.description()).has(MINOR_UNITS)
    }

    fn declared_numbers(&self) -> Option<Numbers> {
        let measure = || annotations::unit(self.schema).map(Numbers::Measure);
        annotations::quantity(self.schema)
            .map(Numbers::Known)
            .or_else(measure)
    }

    /// The unit in `weight_kg`, or in "Weight, in kg". A `day` or a `month` is a part of a date.
    fn named_unit(&self, name: &str) -> Option<&'static Unit> {
        let is_unit = |word: &str| {
            Unit::spelled(word)
                .filter(|_| !matches!(word, "nights" | "noches"))
                .filter(|it| !it.is_duration() || word.ends_with('s') && word != "mes")
        };
        let described = fold(self.description());
        let after_in = words(&described)
            .zip(words(&described).skip(1))
            .filter(|(word, _)| matches!(*word, "in" | "en"));
        words(name)
            .chain(after_in.map(|(_, unit)| unit))
            .find_map(is_unit)
    }

    fn unnamed_numbers(&self) -> Numbers {
        match type_of(self.schema) == Some("number") && !self.is_named_with(&NOT_MONEY) {
            true => Numbers::Unexplained,
            false => Numbers::Known(Quantity::None),
        }
    }

    fn description(&self) -> &'a str {
        self.schema["description"].as_str().unwrap_or_default()
    }
}

/// Whether a capability's own texts say that its amounts are in minor units.
pub(super) fn says_minor_units(text: &str) -> bool {
    let terms = Terms::of(text);
    terms.has(MINOR_UNITS) || terms.has("in cents, en centavos, en centimos")
}
