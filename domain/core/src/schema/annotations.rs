//! The `x-` keywords that say what a value is: its unit, its currency, its labels and who chooses it.

use forgium_text::Language;
use forgium_text::units::{UNITS, Unit};
use serde_json::Value;
use strum::VariantNames;

use super::type_of;
use crate::document::{Node, plain};

/// A label is repeated on every row, so it must be short.
pub const MAX_LABEL_CHARACTERS: usize = 80;

const SEPARATORS: [&str; 4] = [",", " ", "|", "\t"];

/// What a number stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::EnumString, strum::VariantNames)]
#[strum(serialize_all = "snake_case")]
pub enum Quantity {
    /// Money in cents, or in whatever its currency's minor unit is.
    MinorCurrency,
    Currency,
    Percent,
    /// 0.05 is 5%.
    Fraction,
    UnixSeconds,
    UnixMilliseconds,
    /// Its digits are never grouped or added up.
    Identifier,
    /// A plain number, whatever its name suggests.
    None,
}

pub fn quantity(schema: &Value) -> Option<Quantity> {
    schema["x-unit"].as_str()?.parse().ok()
}

pub fn unit(schema: &Value) -> Option<&'static Unit> {
    Unit::named(schema["x-unit"].as_str()?)
}

/// An ISO 4217 code, or the name of the property that holds one.
pub fn currency(schema: &Value) -> Option<&str> {
    schema["x-currency"].as_str()
}

pub fn label(schema: &Value, language: Language) -> Option<&str> {
    schema["x-labels"][language.pick("es", "en")].as_str()
}

pub fn enum_label<'a>(schema: &'a Value, code: &str, language: Language) -> Option<&'a str> {
    schema["x-enum-labels"][language.pick("es", "en")][code].as_str()
}

pub fn is_own_text(schema: &Value) -> bool {
    schema["x-own-text"] == true
}

/// Whether an input's value needs no provenance.
pub fn model_chooses(schema: &Value) -> bool {
    schema["x-model-chooses"] == true
}

/// What joins the items of an input into one value of the query.
pub fn separator(schema: &Value) -> Option<&str> {
    schema["x-separator"].as_str()
}

pub(super) fn check_separator(rule: &Node<'_>, schema: &Value) {
    if !SEPARATORS.iter().any(|known| rule.value == known) {
        rule.fault(format!("must be one of {SEPARATORS:?}"));
    } else if type_of(schema) != Some("array") {
        rule.fault("is only for an array, whose items it joins");
    }
}

pub(super) fn check_unit(rule: &Node<'_>, schema: &Value) {
    if quantity(schema).is_none() && unit(schema).is_none() {
        let measures = UNITS.iter().map(|unit| unit.name);
        let names: Vec<_> = Quantity::VARIANTS.iter().copied().chain(measures).collect();
        rule.fault(format!("must be one of {}", names.join(", ")));
    }
}

pub(super) fn check_labels(rule: &Node<'_>) {
    for label in by_language(rule) {
        label.text(MAX_LABEL_CHARACTERS);
    }
}

pub(super) fn check_enum_labels(rule: &Node<'_>, schema: &Value) {
    let options = schema["enum"].as_array();
    for labels in by_language(rule).iter().filter_map(Node::object) {
        for (code, label) in labels.members() {
            label.text(MAX_LABEL_CHARACTERS);
            if options.is_some_and(|options| options.iter().all(|it| plain(it) != code)) {
                label.fault("labels a value that \"enum\" does not list");
            }
        }
    }
}

fn by_language<'a>(rule: &Node<'a>) -> Vec<Node<'a>> {
    let languages = rule.closed_object(Language::VARIANTS);
    let members = languages.iter().flat_map(|languages| languages.members());
    members.map(|(_, labels)| labels).collect()
}
